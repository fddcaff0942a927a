// The walker's statements and branches.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "workloads/dependence/walker.hpp"

namespace loopcast::dependence {
namespace {

using ir::Stmt;

/// A value that has passed through more branches than this is forgotten.
constexpr int max_height = 5;

bool same_shape(const Address& a, const Address& b) {
  const auto alike = [](const Step& x, const Step& y) {
    return x.stride == y.stride && x.record == y.record && (x.record == -1 || x.index == y.index);
  };
  return a.region == b.region && a.row == b.row && std::ranges::equal(a.steps, b.steps, alike);
}

bool same_place(const Access& a, const Access& b) {
  return a.bytes == b.bytes && same_shape(a.address, b.address) &&
         std::ranges::equal(a.address.steps, b.address.steps, {}, &Step::index, &Step::index);
}

}  // namespace

void Walker::execute(const Stmt& stmt) {
  if (current_.alive == 0) return;
  const auto jump = [&](std::vector<Environment>& target) {
    target.push_back(current_);
    current_.alive = 0;
  };
  const auto leave = [&](LoopInstance& left, const char* keyword) {
    left.exact = false;
    left.hindrances.push_back(
        {fmt::format("it may leave early, by the {} on line {}", keyword, stmt.position.line)});
  };
  switch (stmt.kind) {
    case Stmt::Kind::Block:
    case Stmt::Kind::Timed:
      for (const Stmt& step : stmt.body) execute(step);
      for (const Stmt& step : stmt.body) {
        if (step.kind == Stmt::Kind::Declare) end_life(step.variable);
      }
      return;
    case Stmt::Kind::Expression:
      evaluate(*stmt.expr);
      return;
    case Stmt::Kind::Declare: {
      const bool listed = stmt.expr && stmt.expr->kind == Expr::Kind::List;
      declare(stmt.variable,
              stmt.expr && !listed ? std::optional(evaluate(*stmt.expr)) : std::nullopt,
              stmt.position);
      if (listed) initialize(*stmt.expr, address_of(stmt.variable), address_of(stmt.variable));
      return;
    }
    case Stmt::Kind::If:
      return branch(
          condition(*stmt.expr), [&] { execute(stmt.body[0]); }, [&] { execute(stmt.body[1]); });
    case Stmt::Kind::Loop:
      return loop(stmt);
    case Stmt::Kind::Break:
      leave(model_.loops[loop_], "break");
      return jump(jumps_.breaks);
    case Stmt::Kind::Continue:
      return jump(jumps_.continues);
    case Stmt::Kind::Return: {
      const Value result = stmt.expr ? evaluate(*stmt.expr) : Value{};
      current_.values[result_slot] = result;
      for (int id = loop_; id >= 0 && model_.loops[id].frame == frame_;
           id = model_.loops[id].parent)
        leave(model_.loops[id], "return");
      return jump(jumps_.returns);
    }
    case Stmt::Kind::Directive:
      return directive(stmt);
  }
}

void Walker::declare(int id, const std::optional<Value>& value, const ir::Position& position) {
  const ir::Variable& variable = program_.variables[id];
  regions_[id] = new_region({.name = variable.name, .variable = id}).region;
  if (value) {
    store({.address = address_of(id), .type = variable.type, .position = position}, *value);
  }
  if (survey_.tracks(id)) set_value(id, value.value_or(unknown(*variable.type, variable.name)));
}

void Walker::end_life(int variable) {
  current_.values.erase(variable);
  lose_cells_of(variable);
}

// `place` is where the list lies in `whole`, or empty inside an array or a union. Only its pointers
// count as accesses.
void Walker::initialize(const Expr& list, const Address& whole,
                        const std::optional<Address>& place) {
  const bool of_struct =
      place && list.type->is_record() && !program_.records[list.type->record].is_union;
  for (std::size_t index = 0; index < list.operands.size(); ++index) {
    const Expr& element = *list.operands[index];
    std::optional<Address> field = of_struct ? place : std::nullopt;
    if (field) {
      field->steps.push_back({.index = program_.records[list.type->record].fields[index].offset,
                              .record = list.type->record});
    }
    if (element.kind == Expr::Kind::List) {
      initialize(element, whole, field);
      continue;
    }
    const Value value = evaluate(element);
    if (field) remember({.address = *field, .type = element.type}, value);
    if (!element.type->is_pointer() && !element.type->is_record()) continue;
    record_store(
        {.address = whole, .type = element.type, .certain = false, .position = list.position},
        value);
  }
}

void Walker::branch(const Poly& chosen, const std::function<void()>& then,
                    const std::function<void()>& otherwise) {
  if (chosen.constant()) return chosen == 1 ? then() : otherwise();
  const Environment before = current_;
  const int begin = next_access();
  const Poly reached[] = {symbols_.both(before.alive, chosen),
                          symbols_.both(before.alive, 1 - chosen)};
  current_.alive = reached[0];
  then();
  Environment first = std::exchange(current_, before);
  const int middle = next_access();
  current_.alive = reached[1];
  otherwise();
  const bool no_jump = first.alive == reached[0] && current_.alive == reached[1];
  current_ = merge(std::move(first), std::move(current_), chosen);
  if (!no_jump) return;
  current_.alive = before.alive;
  summarize_writes(begin, middle, chosen);
}

void Walker::summarize_writes(int begin, int middle, const Poly& chosen) {
  const auto writes = [&](int from, int to, const Poly& arm) {
    const Poly guard = symbols_.both(current_.alive, arm);
    std::vector<Access> found;
    for (int number = from; number < to; ++number) {
      const Access& access = model_.accesses[number];
      if (access.write && access.certain && access.loop == loop_ && access.guard == guard)
        found.push_back(access);
    }
    return found;
  };
  const auto others = writes(middle, next_access(), 1 - chosen);
  if (others.empty()) return;
  for (Access& write : writes(begin, middle, chosen)) {
    const auto matches = [&](const Access& other) { return same_place(write, other); };
    if (std::ranges::none_of(others, matches)) continue;
    write.summary = true;
    write.guard = 1;
    write.stored = -1;
    record(std::move(write));
  }
}

Walker::Environment Walker::merge(Environment a, Environment b, const Poly& first_chosen) {
  if (a.alive == 0) return b;
  if (b.alive == 0) return a;
  const auto select = [&](const Poly& x, const Poly& y) {
    const Poly chosen = symbols_.select(first_chosen, x, y);
    return x == y || symbols_.height(chosen) <= max_height
               ? chosen
               : symbols_.fresh(Symbol::Kind::Unknown, "", loop_);
  };
  Environment merged{.alive = symbols_.either(a.alive, b.alive)};
  for (auto& [variable, value] : a.values) {
    const auto found = b.values.find(variable);
    if (found == b.values.end()) continue;
    Address& address = value.address;
    const Address& other = found->second.address;
    if (value.parts != found->second.parts) value.parts.clear();
    value.number = select(value.number, found->second.number);
    if (address.region < 0) {
      address = other;
    } else if (same_shape(address, other)) {
      for (std::size_t at = 0; at < other.steps.size(); ++at) {
        address.steps[at].index = select(address.steps[at].index, other.steps[at].index);
      }
      if (address.frame != other.frame) address.frame = -1;
      address.named_at = std::min(address.named_at, other.named_at);
    } else if (other.region >= 0) {
      const int family = static_cast<int>(model_.regions.size());
      address = new_region({.kind = Region::Kind::Choice,
                            .name = name_of(variable),
                            .origins = {address.region, other.region},
                            .family = families_.try_emplace(first_chosen, family).first->second});
    }
    merged.values[variable] = std::move(value);
  }
  return merged;
}

void Walker::join(std::vector<Environment> others) {
  for (; !others.empty(); others.pop_back()) {
    const Poly chosen = others.back().alive;
    current_ = merge(std::move(others.back()), std::move(current_), chosen);
  }
}

}  // namespace loopcast::dependence
