#include "workloads/dependence/solver.hpp"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/ctx.h>
#include <isl/id.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include <cassert>
#include <climits>
#include <cmath>
#include <string>

// A symbol is one of isl's parameters, named by its number. isl's functions consume their arguments
// and pass a null on, so a chain of calls needs checking only at its end.

namespace loopcast::dependence {
namespace {

template <class Object>
std::shared_ptr<Object> own(Object* object, Object* (*release)(Object*)) {
  if (object == nullptr) throw TooComplex();
  return {object, release};
}

std::int64_t to_integer(isl_val* raw) {
  const auto value = own(raw, isl_val_free);
  if (isl_val_cmp_si(raw, LONG_MAX) > 0 || isl_val_cmp_si(raw, -LONG_MAX) < 0) throw TooComplex();
  return isl_val_get_num_si(raw);
}

std::vector<int> symbols_of(isl_set* set) {
  std::vector<int> symbols(isl_set_dim(set, isl_dim_param));
  for (unsigned index = 0; index < symbols.size(); ++index) {
    symbols[index] = std::stoi(isl_set_get_dim_name(set, isl_dim_param, index));
  }
  return symbols;
}

isl_pw_aff* copy_of(const std::shared_ptr<isl_pw_aff>& value) {
  return isl_pw_aff_copy(value.get());
}

isl_set* everything(isl_ctx* context) {
  return isl_set_universe(isl_space_params_alloc(context, 0));
}

}  // namespace

// One of isl's operations takes far longer on a set of very many pieces.
Set::Set(isl_set* set) : set_(own(set, isl_set_free)) {
  constexpr int most_pieces = 256;
  if (isl_set_n_basic_set(set) > most_pieces) throw TooComplex();
}

isl_set* Set::copy() const { return isl_set_copy(set_.get()); }

bool Set::empty() const {
  const isl_bool answer = isl_set_is_empty(set_.get());
  if (answer == isl_bool_error) throw TooComplex();
  return answer == isl_bool_true;
}

Set Set::operator&(const Set& other) const { return Set(isl_set_intersect(copy(), other.copy())); }

Set Set::operator-(const Set& other) const { return Set(isl_set_subtract(copy(), other.copy())); }

Set Set::without(const std::function<bool(int)>& chosen) const {
  const std::vector<int> symbols = symbols_of(set_.get());
  isl_set* set = copy();
  for (unsigned index = symbols.size(); index-- > 0;) {
    if (chosen(symbols[index])) set = isl_set_project_out(set, isl_dim_param, index, 1);
  }
  return Set(set);
}

Set Set::widened() const { return Set(isl_set_coalesce(isl_set_remove_divs(copy()))); }

std::vector<std::vector<Poly>> Set::inequalities() const {
  const std::vector<int> symbols = symbols_of(set_.get());
  const auto parts = own(isl_set_get_basic_set_list(set_.get()), isl_basic_set_list_free);
  std::vector<std::vector<Poly>> result;
  for (int index = 0; index < isl_basic_set_list_size(parts.get()); ++index) {
    const auto part = own(isl_basic_set_list_get_at(parts.get(), index), isl_basic_set_free);
    if (isl_basic_set_dim(part.get(), isl_dim_div) != 0) continue;
    const auto rows = own(isl_basic_set_get_constraint_list(part.get()), isl_constraint_list_free);
    result.emplace_back();
    for (int at = 0; at < isl_constraint_list_size(rows.get()); ++at) {
      const auto row = own(isl_constraint_list_get_at(rows.get(), at), isl_constraint_free);
      Poly sum = to_integer(isl_constraint_get_constant_val(row.get()));
      for (int column = 0; column < std::ssize(symbols); ++column) {
        isl_val* factor = isl_constraint_get_coefficient_val(row.get(), isl_dim_param, column);
        sum = sum + Poly::of_term({symbols[column]}, to_integer(factor));
      }
      result.back().push_back(sum);
      if (isl_constraint_is_equality(row.get()) == isl_bool_true) result.back().push_back(-sum);
    }
  }
  return result;
}

std::map<int, std::int64_t> Set::sample(const std::vector<int>& small) const {
  const std::vector<int> symbols = symbols_of(set_.get());
  Set narrowed = *this;
  for (const int symbol : small) {
    const int index =
        isl_set_find_dim_by_name(set_.get(), isl_dim_param, std::to_string(symbol).c_str());
    if (index < 0) continue;
    for (const int bound : {0, 1, 2, 3, 4, 8, 64}) {
      isl_set* above = isl_set_lower_bound_si(narrowed.copy(), isl_dim_param, index, 0);
      const Set trial(isl_set_upper_bound_si(above, isl_dim_param, index, bound));
      if (trial.empty()) continue;
      narrowed = trial;
      break;
    }
  }
  const auto point = own(isl_set_sample_point(narrowed.copy()), isl_point_free);
  std::map<int, std::int64_t> values;
  for (int index = 0; index < std::ssize(symbols); ++index) {
    values[symbols[index]] =
        to_integer(isl_point_get_coordinate_val(point.get(), isl_dim_param, index));
  }
  return values;
}

Solver::Solver(Symbols& symbols) : symbols_(symbols), context_(isl_ctx_alloc(), isl_ctx_free) {
  isl_options_set_on_error(context_.get(), ISL_ON_ERROR_CONTINUE);
}

void Solver::allow(unsigned long operations) {
  is_in_round_ = true;
  isl_ctx_reset_error(context_.get());
  isl_ctx_reset_operations(context_.get());
  isl_ctx_set_max_operations(context_.get(), operations);
}

// isl does not say, but any allocation fails once the count has reached the limit.
unsigned long Solver::used() {
  assert(is_in_round_);
  is_in_round_ = false;
  constexpr int halvings = 14;
  isl_ctx* const context = context_.get();
  unsigned long low = 0, high = isl_ctx_get_max_operations(context);
  for (int step = 0; step < halvings && high - low > 1; ++step) {
    const unsigned long middle = (low + high) / 2;
    isl_ctx_set_max_operations(context, middle);
    isl_val* const probe = isl_val_zero(context);
    (probe == nullptr ? low : high) = middle;
    isl_val_free(probe);
  }
  return high;
}

Solver::Value Solver::constant(std::int64_t number) {
  isl_ctx* context = context_.get();
  return own(isl_pw_aff_val_on_domain(everything(context), isl_val_int_from_si(context, number)),
             isl_pw_aff_free);
}

Solver::Value Solver::value(const Poly& poly) {
  Value sum = constant(0);
  for (const auto& [monomial, coefficient] : poly.terms()) {
    const Value factor = monomial.empty()       ? constant(1)
                         : monomial.size() == 1 ? value_of_symbol(monomial[0])
                                                : value_of_symbol(symbols_.product(monomial));
    isl_val* scale = isl_val_int_from_si(context_.get(), coefficient);
    sum = own(isl_pw_aff_add(copy_of(sum), isl_pw_aff_scale_val(copy_of(factor), scale)),
              isl_pw_aff_free);
  }
  return sum;
}

Solver::Value Solver::value_of_symbol(int symbol) {
  if (const auto found = values_.find(symbol); found != values_.end()) return found->second;
  using Kind = Symbol::Kind;
  isl_ctx* context = context_.get();
  const Symbol& entry = symbols_[symbol];
  const auto choose = [&](const Poly& condition, const Value& then, const Value& otherwise) {
    const Set chosen = holds(condition);
    return isl_pw_aff_union_add(isl_pw_aff_intersect_params(copy_of(then), chosen.copy()),
                                isl_pw_aff_subtract_domain(copy_of(otherwise), chosen.copy()));
  };
  isl_pw_aff* result = nullptr;
  if (entry.is_leaf()) {
    isl_id* name = isl_id_alloc(context, std::to_string(symbol).c_str(), nullptr);
    result = isl_pw_aff_param_on_domain_id(everything(context), name);
  } else if (entry.kind == Kind::Quotient || entry.kind == Kind::Floor) {
    const Value dividend = value(entry.operands[0]);
    const Value divisor = constant(entry.number);
    result = entry.kind == Kind::Quotient
                 ? isl_pw_aff_tdiv_q(copy_of(dividend), copy_of(divisor))
                 : isl_pw_aff_floor(isl_pw_aff_div(copy_of(dividend), copy_of(divisor)));
  } else if (entry.kind == Kind::Wrap) {
    const Value plain = value(entry.operands[0]);
    isl_val* modulus = isl_val_2exp(isl_val_int_from_si(context, entry.number));
    const Value raised = own(isl_pw_aff_add_constant_val(copy_of(plain), modulus), isl_pw_aff_free);
    result = choose(symbols_.at_least(entry.operands[0], 0), plain, raised);
  } else if (entry.kind == Kind::Select) {
    result = choose(entry.operands[0], value(entry.operands[1]), value(entry.operands[2]));
  } else {
    result = choose(Poly::of_symbol(symbol), constant(1), constant(0));
  }
  return values_[symbol] = own(result, isl_pw_aff_free);
}

Set Solver::holds(const Poly& condition) {
  if (condition == 1) return Set(everything(context_.get()));
  if (condition == 0) return Set(isl_set_empty(isl_space_params_alloc(context_.get(), 0)));
  const int symbol = condition.symbol();
  if (symbol < 0) return holds(1) - holds(1 - condition);
  if (const auto found = conditions_.find(symbol); found != conditions_.end()) return found->second;
  const Symbol& entry = symbols_[symbol];
  const Set set = entry.kind == Symbol::Kind::And
                      ? holds(entry.operands[0]) & holds(entry.operands[1])
                      : Set(isl_pw_aff_nonneg_set(copy_of(value(entry.operands[0]))));
  const Set simple =
      isl_set_n_basic_set(set.set_.get()) > 1 ? Set(isl_set_coalesce(set.copy())) : set;
  return conditions_.emplace(symbol, simple).first->second;
}

Set Solver::where(const Poly& condition) {
  assert(is_in_round_);
  Set set = holds(condition);
  for (const int symbol : symbols_of(set.set_.get())) {
    if (!symbols_[symbol].is_opaque()) continue;
    const auto [low, high] = symbols_[symbol].range;
    const Poly unknown = Poly::of_symbol(symbol);
    if (std::isfinite(low)) set = set & holds(symbols_.at_least(unknown, std::llround(low)));
    if (std::isfinite(high)) set = set & holds(symbols_.at_least(std::llround(high), unknown));
  }
  return set;
}

}  // namespace loopcast::dependence
