// The walker's loops: counters, what a body changes, and induction variables.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "workloads/dependence/integers.hpp"
#include "workloads/dependence/walker.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::dependence {
namespace {

/// Whether the step past the last value could wrap around instead of ending the loop.
bool may_wrap(const ir::Type& type, const Range& beyond, bool rising) {
  return rising ? beyond.high > range_of(type).high : beyond.low < range_of(type).low;
}

/// Whether a counter reaches a limit that is so far `ahead` without wrapping around. A wide one
/// would take billions of iterations to come round, so it is trusted unless it plainly must.
bool meets_limit(const ir::Type& type, const Range& ahead) {
  return (type.bytes < 4 ? ahead.low : ahead.high) >= 0;
}

/// A bound of `counter != limit` for an unsigned counter, which counts round: a falling loop that
/// ends at the type's largest value ends at -1.
Poly before_wrapping(const Symbols& symbols, const Poly& value, const ir::Type& type, bool rising) {
  const Poly plain = unwrapped(symbols, value);
  return !rising && plain == ir::wrap_to(type, -1) ? -1 : plain;
}

/// The part of a value that a loop moves: an integer itself, or a pointer's last subscript.
Poly& moving_part(Value& value) {
  return value.address.steps.empty() ? value.number : value.address.steps.back().index;
}

}  // namespace

void Walker::loop(const ir::Stmt& stmt) {
  const ir::Loop& loop = stmt.loop;
  LoopInstance started{.stmt = &stmt,
                       .parent = loop_,
                       .frame = frame_,
                       .team = team_,
                       .header = next_access(),
                       .reached = current_.alive,
                       .simd = std::exchange(simd_, nullptr),
                       .construct = construct_};
  if (shared_levels_ > 0) {
    --shared_levels_;
    started.directives = team_directives_;
  }
  // What the first slot declares lives until the loop ends.
  if (stmt.body[0].kind == ir::Stmt::Kind::Block) {
    for (const ir::Stmt& step : stmt.body[0].body) execute(step);
  } else {
    execute(stmt.body[0]);
  }
  const int counter = loop.counted ? loop.counted->counter : -1;
  if (counter >= 0) {
    const Access own{.address = address_of(counter),
                     .type = program_.variables[counter].type,
                     .position = stmt.position};
    started.first = load(own).number;
    store(own, {});
  }
  lose_cells([&](const Cell& each) { return effect_of(stmt, each) == LoopEffect::Clobbered; });
  const Environment entry = current_;
  started.values = entry.values;
  started.begin = next_access();
  const int id = loop_ = static_cast<int>(model_.loops.size());
  model_.loops.push_back(std::move(started));

  const std::map<int, Poly> moving = forget_changes(stmt, id);
  const Environment top = current_;
  Jumps outer = std::exchange(jumps_, {});
  const auto test = [&] {
    if (!loop.condition || current_.alive == 0) return;
    const Poly goes_on = condition(*loop.condition);
    jumps_.breaks.push_back(current_);
    current_.alive = symbols_.both(current_.alive, goes_on);
  };
  if (counter >= 0) {
    count(stmt, id);
  } else {
    model_.loops[id].hindrances.push_back({"its number of iterations is not known when it starts"});
    if (!loop.tests_last) test();
  }
  execute(stmt.body[1]);
  join(std::move(jumps_.continues));
  if (counter < 0 && loop.advance && current_.alive != 0) evaluate(*loop.advance);
  if (loop.tests_last) test();
  model_.loops[id].end = next_access();

  const Jumps inner = std::exchange(jumps_, std::move(outer));
  std::vector<Environment> exits{top};
  exits.insert(exits.end(), inner.breaks.begin(), inner.breaks.end());
  exits.insert(exits.end(), inner.returns.begin(), inner.returns.end());
  loop_ = model_.loops[id].parent;
  finish_values(id, entry, moving, exits);
  if (!inner.returns.empty()) {
    const Poly returned = unknown_condition();
    Environment& leaving = jumps_.returns.emplace_back(current_);
    leaving.alive = symbols_.both(entry.alive, returned);
    leaving.values[result_slot] =
        unknown(*program_.functions[model_.frames[frame_].function].result, "");
    current_.alive = symbols_.both(entry.alive, 1 - returned);
  }
  for (const int own : declared_in(stmt.body[0])) current_.values.erase(own);
}

// The limit and the step are read inside the loop, as C reads them again in every iteration.
void Walker::count(const ir::Stmt& stmt, int id) {
  const ir::CountedLoop& header = *stmt.loop.counted;
  const ir::Variable& variable = program_.variables[header.counter];
  const Poly counter = symbols_.fresh(Symbol::Kind::Counter, variable.name, id);
  const Poly step = unwrapped(symbols_, evaluate(*header.step).number);
  const std::int64_t stride = step.constant().value_or(0);
  const bool rising =
      header.compare == Operator::NotEqual
          ? stride > 0
          : header.compare == Operator::Less || header.compare == Operator::LessEqual;
  const int sign = rising ? 1 : -1;
  const bool counts_round = header.compare == Operator::NotEqual &&
                            !(variable.type->is_signed && header.limit->type->is_signed);
  const auto bound = [&](const Poly& value) {
    return counts_round ? before_wrapping(symbols_, value, *variable.type, rising) : value;
  };
  // Only a loop that ends at -1 can start there and so be empty.
  const bool ends_below_zero = ir::integer_value(header.limit).value_or(1) != 0;
  const Poly first = model_.loops[id].first =
      ends_below_zero ? bound(model_.loops[id].first) : model_.loops[id].first;
  const Poly started = symbols_.at_least(counter * sign, first * sign);
  const Poly reached = std::exchange(current_.alive, symbols_.both(current_.alive, started));
  const bool inclusive =
      header.compare == Operator::LessEqual || header.compare == Operator::GreaterEqual;
  const Poly last = bound(evaluate(*header.limit).number) - (inclusive ? 0 : sign);
  current_.alive = reached;

  LoopInstance& instance = model_.loops[id];
  const Range beyond = symbols_.range(last + step);
  const Poly ahead = (last + sign - first) * sign;
  const bool regular =
      survey_.tracks(header.counter) && (!step.constant() || stride * sign > 0) &&
      (header.compare == Operator::NotEqual
           ? std::abs(stride) == 1 && meets_limit(*variable.type, symbols_.range(ahead))
           : !may_wrap(*variable.type, beyond, rising)) &&
      !survey_.changes_in(stmt).variables.contains(header.counter);
  if (!regular) {
    instance.hindrances.push_back(
        {fmt::format("its counter {} may wrap around or be changed from elsewhere, so the number "
                     "of iterations is not known when it starts",
                     variable.name)});
    store({.address = address_of(header.counter), .type = variable.type, .certain = false}, {});
    if (survey_.tracks(header.counter)) {
      set_value(header.counter, unknown(*variable.type, variable.name));
    }
    return;
  }
  instance.counter = counter.symbol();
  instance.rising = rising;
  // A signed counter that is compared as unsigned does not start below zero.
  instance.exact = stride != 0 && (!variable.type->is_signed || header.limit->type->is_signed ||
                                   symbols_.range(first).low >= 0);
  instance.last = last;
  instance.step = step;
  instance.bounds = symbols_.both(started, symbols_.at_least(last * sign, counter * sign));
  if (std::abs(stride) > 1) {
    const Poly steps = symbols_.floor((counter - first) * sign, std::abs(stride));
    instance.bounds = symbols_.both(instance.bounds, symbols_.equal(counter, first + steps * step));
  }
  symbols_[instance.counter].range = {
      std::max(symbols_.range(rising ? first : last).low, range_of(*variable.type).low),
      symbols_.range(rising ? last : first).high};
  current_.alive = symbols_.both(reached, instance.bounds);
  current_.values[header.counter] = {counter};
}

Walker::LoopEffect Walker::effect_of(const ir::Stmt& loop, const Cell& target) const {
  const auto found = loop_effects_.find({&loop, target.field});
  return found == loop_effects_.end() ? LoopEffect::Invariant : found->second;
}

// Returns, by variable, the unknown that stands for an integer or for a moving pointer's position.
std::map<int, Poly> Walker::forget_changes(const ir::Stmt& stmt, int id) {
  const Changes& changes = survey_.changes_in(stmt);
  const int family = static_cast<int>(model_.regions.size());
  std::map<int, Poly> moving;
  for (auto& [variable, value] : current_.values) {
    const Region choice{.kind = Region::Kind::Choice,
                        .name = name_of(variable),
                        .origins = {value.address.region},
                        .family = family};
    if (variable < result_slot && effect_of(stmt, cell(variable)) == LoopEffect::Repointed)
      value.address = new_region(choice);
    if (variable < 0) continue;
    const ir::Variable& declared = program_.variables[variable];
    const auto change = changes.variables.find(variable);
    const bool exposed =
        changes.calls_unseen_code && survey_.is_static(variable) && !declared.is_const;
    if (change == changes.variables.end() && !exposed) continue;
    if (declared.type->is_integer()) {
      moving[variable] = value.number = unknown(*declared.type, declared.name).number;
    } else if (!exposed && change->second && value.address.region >= 0) {
      value.address = advance(value.address, 0, *declared.type->element);
      moving[variable] = moving_part(value) =
          symbols_.fresh(Symbol::Kind::Unknown, declared.name, id);
    } else {
      value.address = new_region(choice);
    }
  }
  return moving;
}

// `exits` are the states in which the loop can be left, the first being that at its top.
void Walker::finish_values(int id, const Environment& entry, const std::map<int, Poly>& moving,
                           const std::vector<Environment>& exits) {
  Environment bottom = std::exchange(current_, entry);
  const LoopInstance& instance = model_.loops[id];
  const std::int64_t stride = instance.counter >= 0 ? instance.step.constant().value_or(0) : 0;
  std::optional<Poly> trips;
  if (instance.exact && symbols_.home(instance.last) < id)
    trips = symbols_.maximum(symbols_.floor(instance.span(), std::abs(stride)) + 1, 0);
  const int family = static_cast<int>(model_.regions.size());
  for (const int slot : live_cells()) {
    const auto lacks = [&](const Environment& state) { return !state.values.contains(slot); };
    if (lacks(bottom) || std::ranges::any_of(exits, lacks)) current_.values.erase(slot);
  }
  for (auto& [variable, value] : current_.values) {
    if (variable == result_slot) continue;
    const std::string name = name_of(variable);
    const ir::Type& type = variable < 0 ? *cell(variable).type : *program_.variables[variable].type;
    const int region = exits[0].values.at(variable).address.region;
    if (instance.stmt->loop.counted && variable == instance.stmt->loop.counted->counter) {
      value = trips ? Value{instance.first + *trips * stride} : unknown(type, name);
      if (trips && !type.is_signed) value.number = convert(symbols_, value.number, type);
    } else if (const auto moved = moving.find(variable); moved != moving.end()) {
      if (region >= 0) value.address = advance(value.address, 0, *type.element);
      const Poly start = moving_part(value);
      const Poly change = moving_part(bottom.values[variable]) - moved->second;
      const bool induction = stride != 0 && bottom.alive != 0 && symbols_.home(change) < id;
      if (induction) {
        const Poly distance =
            (Poly::of_symbol(instance.counter) - instance.first) * instance.sign();
        symbols_[moved->second.symbol()].definition =
            start + change * symbols_.floor(distance, std::abs(stride));
      }
      moving_part(value) = induction && trips
                               ? start + change * *trips
                               : symbols_.fresh(Symbol::Kind::Unknown, name, loop_,
                                                symbols_[moved->second.symbol()].range);
    } else if (region != value.address.region) {
      model_.regions[region].origins.push_back(bottom.values[variable].address.region);
      Region after{.kind = Region::Kind::Choice, .name = name, .family = family};
      for (const Environment& exit : exits)
        after.origins.push_back(exit.values.at(variable).address.region);
      value.address = new_region(std::move(after));
    }
  }
}

}  // namespace loopcast::dependence
