#include "workloads/spmd/addresses.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>

#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/spmd/constant_loops.hpp"

namespace loopcast::spmd {
namespace {

/// So many bytes, or elements, from the start of an array.
struct Place {
  int variable = -1;
  Linear offset;
};

std::optional<Place> place_of(const ExprPtr& lvalue);

std::optional<Place> target_of(const ExprPtr& pointer) {
  if (pointer->type->is_array()) return place_of(pointer);
  if (!pointer->type->is_pointer()) return {};
  if (pointer->kind == Expr::Kind::Cast) return target_of(pointer->operands[0]);
  if (pointer->kind == Expr::Kind::AddressOf) return place_of(pointer->operands[0]);
  const bool moves = pointer->op == Operator::Add || pointer->op == Operator::Subtract;
  const Index bytes = pointer->type->element->bytes;
  if (pointer->kind != Expr::Kind::Binary || !moves || bytes <= 0) return {};
  auto place = target_of(pointer->operands[0]);
  const Index step = pointer->op == Operator::Add ? bytes : -bytes;
  if (place) place->offset = place->offset + linear_of(pointer->operands[1]) * step;
  return place;
}

std::optional<Place> place_of(const ExprPtr& lvalue) {
  if (lvalue->kind == Expr::Kind::Variable) {
    return lvalue->type->is_array() ? std::optional(Place{lvalue->id}) : std::nullopt;
  }
  if (lvalue->kind == Expr::Kind::Dereference) return target_of(lvalue->operands[0]);
  if (lvalue->kind != Expr::Kind::Index || lvalue->type->bytes <= 0) return {};
  auto place = target_of(lvalue->operands[0]);
  if (place) place->offset = place->offset + linear_of(lvalue->operands[1]) * lvalue->type->bytes;
  return place;
}

/// In elements of the expression's own type.
std::optional<Place> element_of(const ExprPtr& expr) {
  const auto place = is_reference(*expr) && expr->type->bytes > 0 ? place_of(expr) : std::nullopt;
  const auto elements = place ? place->offset.divide_exactly(expr->type->bytes) : std::nullopt;
  return elements ? std::optional(Place{place->variable, *elements}) : std::nullopt;
}

/// Whether it has a subscript for each of these extents, and steps through them as they lie.
bool is_spelled_out(const ExprPtr& expr, const std::vector<Index>& extents) {
  const Expr* base = expr.get();
  Index bytes = expr->type->bytes;
  for (std::size_t at = extents.size(); at-- > 0; bytes *= extents[at]) {
    if (base->kind != Expr::Kind::Index || base->type->bytes != bytes) return false;
    base = ir::without_casts(base->operands[0]).get();
  }
  return base->kind == Expr::Kind::Variable;
}

class Speller {
 public:
  Speller(Code& code, const std::vector<Array>& arrays) : code_(code), arrays_(arrays) {}

  void visit(Stmt& stmt) {
    expand_library_call(stmt);
    if (stmt.kind == Stmt::Kind::Loop) split_into_rows(stmt);
    change_own_exprs(stmt, [&](const ExprPtr& own) {
      return ir::rewrite(own, [&](const ExprPtr& expr) { return spelled_out(expr); });
    });
    const bool is_loop = stmt.kind == Stmt::Kind::Loop;
    for (Stmt& child : stmt.body) {
      if (is_loop && &child == &stmt.body[1]) loops_.push_back(&stmt);
      visit(child);
    }
    if (is_loop) loops_.pop_back();
  }

 private:
  const Array* array_of(int variable) const {
    const auto found = std::ranges::find(arrays_, variable, &Array::variable);
    return found == arrays_.end() ? nullptr : &*found;
  }

  ir::TypePtr element_type(const Array& array) const {
    return ir::innermost_element(code_.variable(array.variable)->type);
  }

  /// The element of a distributed array that `expr` is, if it lacks its subscripts.
  std::optional<Place> hidden_element(const ExprPtr& expr) const {
    const Array* array = array_of(ir::root_variable(expr));
    const bool hides = array != nullptr && ir::same_type(*expr->type, *element_type(*array)) &&
                       !is_spelled_out(expr, array->extents);
    return hides ? element_of(expr) : std::nullopt;
  }

  /// The quotient and the remainder. They are linear where the bounds of the loops show that the
  /// short strides stay inside one row.
  std::pair<Linear, Linear> divide(const Linear& offset, Index row) const {
    const auto [rows, rest] = offset.divide(row);
    const ir::Range range = range_in(rest, loops_);
    const double carry = std::floor(range.low / row);
    if (range.is_finite() && carry == std::floor(range.high / row)) {
      return {rows + static_cast<Index>(carry), rest - static_cast<Index>(carry) * row};
    }
    return {linear_of((value_of(offset) / row).expr), linear_of((value_of(offset) % row).expr)};
  }

  ExprPtr spelled_out(const ExprPtr& expr) const {
    auto place = hidden_element(expr);
    if (!place) return expr;
    const std::vector<Index>& extents = array_of(place->variable)->extents;
    std::vector<Linear> subscripts(extents.size());
    ir::TypePtr row = expr->type;
    for (std::size_t at = extents.size(); at-- > 1;) {
      std::tie(place->offset, subscripts[at]) = divide(place->offset, extents[at]);
      row = ir::array_of(row, Long(extents[at]).expr);
    }
    subscripts[0] = place->offset;
    const ExprPtr whole = ir::with_position(code_.variable(place->variable), expr->position);
    ExprPtr made = ir::make_cast(ir::pointer_to(row), ir::decay(whole));
    for (const Linear& subscript : subscripts)
      made = ir::make_index(made, value_of(subscript).expr);
    return made;
  }

  void expand_library_call(Stmt& stmt) {
    if (stmt.kind != Stmt::Kind::Expression) return;
    const ExprPtr call = ir::without_casts(stmt.expr);
    const bool copies = ir::is_builtin(*call, ir::Builtin::Copy);
    if (!copies && !ir::is_builtin(*call, ir::Builtin::Fill)) return;
    const int to = ir::root_variable(call->operands[0]);
    const int from = copies ? ir::root_variable(call->operands[1]) : -1;
    const Array* array = array_of(to) != nullptr ? array_of(to) : array_of(from);
    if (array == nullptr || (to == from && call->name != "memcpy")) return;
    const ir::TypePtr element = element_type(*array);
    const auto count = linear_of(call->operands[2]).divide_exactly(element->bytes);
    if (!count) return;
    if (!copies && (element->is_record() || ir::integer_value(call->operands[1]) != 0)) return;
    const ExprPtr index = code_.variable("index");
    const auto at = [&](const ExprPtr& pointer) {
      const ExprPtr start = ir::make_cast(ir::pointer_to(element), pointer);
      return ir::make_index(ir::with_position(start, stmt.position), index);
    };
    stmt.loop.label = call->name + ":" + std::to_string(stmt.position.line);
    Stmt body = assign(at(call->operands[0]), copies ? at(call->operands[1]) : call->operands[1]);
    stmt = code_.loop(index, 0, value_of(*count), {std::move(body)}, stmt);
  }

  /// How many iterations make one row of an array that the loop runs across; 0 for none.
  Index row_length(const Stmt& loop, const Steps& steps) const {
    Index length = 0;
    ir::for_each_expr(loop.body[1], [&](const Expr& expr) {
      if (!is_reference(expr)) return;
      const auto place = hidden_element(std::make_shared<Expr>(expr));
      const Index stride = place ? factor_of(place->offset, loop.loop.counted->counter) : 0;
      if (stride <= 0) return;
      const std::vector<Index>& extents = array_of(place->variable)->extents;
      Index pitch = 1;
      for (std::size_t at = extents.size(); pitch <= stride && at-- > 1;) pitch *= extents[at];
      const Index count = pitch % stride == 0 ? pitch / stride : 0;
      if (count > 1 && steps.count > count && steps.first % count == 0 &&
          steps.count % count == 0) {
        length = count;
      }
    });
    return length;
  }

  void split_into_rows(Stmt& loop) {
    const auto steps = constant_steps(code_.program, loop);
    const Index length = steps && steps->step == 1 ? row_length(loop, *steps) : 0;
    if (length == 0) return;
    const ExprPtr counter = code_.variable(loop.loop.counted->counter);
    const ExprPtr row = code_.variable("row");
    const ExprPtr column = code_.variable("column");
    const Long value = Long(row) * length + column + steps->first;
    Stmt body = loop.body[1];
    code_.substitute(body, {{counter->id, ir::make_cast(counter->type, value.expr)}});
    Stmt rows = code_.loop(row, 0, steps->count / length,
                           {code_.loop(column, 0, length, std::move(body.body), loop)}, loop);
    rows.loop.id = loop.loop.id;
    loop = ir::make_block({std::move(rows), leave_counter(code_, loop)}, loop.position);
  }

  Code& code_;
  const std::vector<Array>& arrays_;
  LoopChain loops_;
};

}  // namespace

std::vector<Index> strides_in(const Stmt& body, int variable) {
  std::set<Index, std::greater<>> strides;
  ir::for_each_expr(body, [&](const Expr& expr) {
    if (!is_reference(expr)) return;
    const auto place = element_of(std::make_shared<Expr>(expr));
    if (!place || place->variable != variable) return;
    for (const auto& term : terms_of(place->offset)) strides.insert(std::abs(term.factor));
  });
  strides.erase(1);
  return {strides.begin(), strides.end()};
}

void spell_out_subscripts(Code& code, Stmt& body, const std::vector<Array>& arrays) {
  Speller(code, arrays).visit(body);
}

}  // namespace loopcast::spmd
