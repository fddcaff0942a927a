// Lowering: OpenMP's data-sharing and reduction clauses.
#include <algorithm>
#include <limits>
#include <utility>

#include "workloads/ir/build.hpp"
#include "workloads/skeleton/arithmetic.hpp"
#include "workloads/skeleton/lowering.hpp"

namespace loopcast::skeleton {
namespace {

using ir::Operator;

/// The runtime's own copying goes through the caches, but is none of the source's accesses.
const Reference by_runtime{.counted = false};

Register identity(Builder& out, Operator op, Scalar type) {
  const bool is_signed = type.kind == Scalar::Kind::Signed;
  const std::int64_t most = is_signed
                                ? std::numeric_limits<std::int64_t>::max() >> (64 - 8 * type.bytes)
                                : wrap(-1, type);
  const double infinity = std::numeric_limits<double>::infinity();
  switch (op) {
    case Operator::Multiply:
    case Operator::And:
      return out.constant(1.0, type);
    case Operator::BitAnd:
      return out.constant(wrap(-1, type));
    case Operator::Min:
      return type.is_floating() ? out.constant(infinity, type) : out.constant(most);
    case Operator::Max:
      return type.is_floating() ? out.constant(-infinity, type)
                                : out.constant(is_signed ? -most - 1 : 0);
    default:
      return out.constant(0);
  }
}

}  // namespace

void Lowering::copy(const Place& to, const Place& from, const ir::TypePtr& type) {
  if (!type->is_array()) return write(to, read(from, type, by_runtime), type, by_runtime);
  const ir::TypePtr element = ir::innermost_element(type);
  const Register count = out_.compute_long(Op::Divide, size_of(type), size_of(element));
  for_each_element(count, true, [&](Register index) {
    copy(element_at(to.address, element, index), element_at(from.address, element, index), element);
  });
}

Lowering::Section Lowering::reduced_elements(const ir::Reduction& reduction) {
  const ir::TypePtr& type = program_.variables[reduction.variable].type;
  const ir::TypePtr element = ir::innermost_element(type->element);
  const auto elements = [&](const ir::TypePtr& whole) {
    return out_.compute_long(Op::Divide, size_of(whole), size_of(element));
  };
  if (!reduction.length) return {element, out_.constant(0), elements(type)};
  const Register first = reduction.first ? hidden(reduction.first) : out_.constant(0);
  return {element, out_.compute_long(Op::Multiply, first, elements(type->element)),
          out_.compute_long(Op::Multiply, hidden(reduction.length), elements(type->element))};
}

void Lowering::start_reduction(const ir::Reduction& reduction) {
  const ir::TypePtr& type = program_.variables[reduction.variable].type;
  if (!type->element) {
    places_[reduction.variable] = create(reduction.variable);
    return write(places_[reduction.variable], {identity(out_, reduction.op, scalar_of(*type))},
                 type);
  }
  const Section section = reduced_elements(reduction);
  const ir::TypePtr& element = section.element;
  const int storage = add_storage(reduction.variable, Storage::Origin::Local);
  skeleton_.storage[storage].in_registers = false;
  const Register bytes = out_.compute_long(Op::Multiply, section.count, size_of(element));
  const Register own = out_.act(Op::Declare, pointer_scalar, true, bytes, storage);
  for_each_element(section.count, true, [&](Register index) {
    write(element_at(own, element, index), {identity(out_, reduction.op, scalar_of(*element))},
          element, by_runtime);
  });
  const Register start = advance(own, element, section.first, true);
  if (type->is_array()) {
    places_[reduction.variable] = {.address = start};
  } else {
    bind(reduction.variable, {start});
  }
}

Lowering::Bindings Lowering::privatize(const ir::Directive& directive,
                                       const std::vector<int>& counters) {
  Bindings saved;
  const auto save = [&](int variable) { return saved.emplace(variable, places_[variable]).second; };
  for (const int variable : counters) save(variable);
  for (const int variable : directive.first_privates) {
    const bool constant = !uses_.assigned.contains(variable) && !lives_in_memory(variable);
    if (constant || !uses_.mentioned.contains(variable) || !save(variable)) continue;
    places_[variable] = create(variable);
    copy(places_[variable], saved.at(variable), program_.variables[variable].type);
  }
  for (const auto* list : {&directive.privates, &directive.last_privates}) {
    for (const int variable : *list) {
      if (save(variable)) places_[variable] = create(variable);
    }
  }
  for (const auto& reduction : directive.reductions) {
    if (uses_.mentioned.contains(reduction.variable) && save(reduction.variable))
      start_reduction(reduction);
  }
  return saved;
}

/// Each worker keeps one copy of a threadprivate array for the whole run; the master has the
/// original.
void Lowering::privatize_thread_privates(Bindings& saved) {
  for (const int variable : uses_.mentioned) {
    const ir::Variable& source = program_.variables[variable];
    if (!source.thread_private || !lives_in_memory(variable)) continue;
    saved.emplace(variable, places_[variable]);
    const auto [entry, added] = thread_private_storage_.try_emplace(variable, -1);
    if (added) entry->second = add_storage(variable, Storage::Origin::Local);
    const int storage = entry->second;
    skeleton_.storage[storage].zeroed = true;
    const Register address = out_.variable();
    out_.assign(address, places_[variable].address, pointer_scalar);
    out_.branch(out_.act(Op::ThreadNumber, int_scalar, true), [&] {
      out_.assign(address,
                  out_.act(Op::Declare, pointer_scalar, true, size_of(source.type), storage),
                  pointer_scalar);
    });
    places_[variable] = {.address = address};
  }
  const auto starts_set = [&](int id) {
    return program_.variables[id].thread_private && program_.variables[id].initializer;
  };
  if (std::ranges::none_of(uses_.mentioned, starts_set)) return;
  out_.branch(
      has_thread_privates_, [] {},
      [&] {
        const bool before = std::exchange(out_.costless, true);
        // As for any static, the rest is zero already.
        const auto frames = std::exchange(frames_, {});
        for (const int id : uses_.mentioned) {
          if (starts_set(id))
            initialize(Place(places_[id]), program_.variables[id].type,
                       program_.variables[id].initializer);
        }
        frames_ = frames;
        out_.costless = before;
        out_.assign(has_thread_privates_, out_.constant(1), int_scalar);
      });
}

void Lowering::combine(const ir::Directive& directive, const Bindings& saved, int loop_id,
                       bool in_team) {
  int scalars = 0;
  for (const auto& reduction : directive.reductions) {
    const auto entry = saved.find(reduction.variable);
    if (entry == saved.end()) continue;
    const ir::TypePtr& type = program_.variables[reduction.variable].type;
    const auto fold = [&](const Place& total, const Place& part, const ir::TypePtr& element) {
      Register own = read(part, element, by_runtime).front();
      Register others = read(total, element, by_runtime).front();
      Operator op = reduction.op == Operator::Subtract ? Operator::Add : reduction.op;
      if (op == Operator::And || op == Operator::Or) {
        op = op == Operator::And ? Operator::Multiply : Operator::Max;
        for (Register* value : {&own, &others}) {
          const Scalar kind = scalar_of(*element);
          *value = out_.convert(out_.compute(Op::NotEqual, kind, *value, out_.constant(0)),
                                int_scalar, kind);
        }
      } else if (element->kind == ir::Type::Kind::Bool && op == Operator::Add) {
        op = Operator::Max;
      }
      write(total, {apply(op, element, others, own)}, element, by_runtime);
    };
    if (!type->element) {
      fold(entry->second, places_[reduction.variable], type);
      ++scalars;
      continue;
    }
    const Register total = read(entry->second, type).front();
    const Register part = read(places_[reduction.variable], type).front();
    const Section section = reduced_elements(reduction);
    const ir::TypePtr& element = section.element;
    const auto fold_all = [&] {
      const Register to = advance(total, element, section.first);
      const Register from = advance(part, element, section.first);
      for_each_element(section.count, false, [&](Register index) {
        fold(element_at(to, element, index), element_at(from, element, index), element);
      });
    };
    in_team ? locked({"reduction"}, fold_all) : fold_all();
  }
  if (scalars == 0 || !in_team) return;
  out_.act(Op::Flush, long_scalar, false);
  out_.signal(Signal::Reduce, scalars).charged_loop = loop_id;
}

void Lowering::copy_out(const ir::Directive& directive, const Bindings& saved) {
  for (const auto& [variable, original] : saved) {
    if (std::ranges::count(directive.last_privates, variable) > 0 &&
        uses_.mentioned.contains(variable))
      copy(original, places_[variable], program_.variables[variable].type);
  }
}

void Lowering::restore(const Bindings& saved) {
  for (const auto& [variable, original] : saved) places_[variable] = original;
}

}  // namespace loopcast::skeleton
