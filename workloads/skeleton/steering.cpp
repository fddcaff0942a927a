#include "workloads/skeleton/steering.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace loopcast::skeleton {
namespace {

/// How a value follows the counter, from best to worst.
enum class Trend { Still, Smooth, Kinked, Jagged, Arbitrary };

class Followers {
 public:
  /// Without a `skeleton`, no operand is known to be a constant.
  Followers(const Node& loop, const Skeleton* skeleton) {
    if (loop.loop.counted()) trends_[loop.loop.counter] = Trend::Smooth;
    for (const Node& node : loop.body) {
      if (node.is(Signal::NextChunk) && loop.loop.deals())
        trends_[node.a] = trends_[node.b] = Trend::Smooth;
    }
    const auto is_periodic = [&](const Step& step) {
      const std::int64_t length = skeleton != nullptr ? skeleton->modulus_of(step) : 0;
      return length > 0 && loop.loop.period <= longest_short_period &&
             loop.loop.period % length == 0;
    };
    const auto is_curved = [&](const Step& step) {
      return curved_.contains(step.a) || curved_.contains(step.b) || curved_.contains(step.c) ||
             !(keeps_straight(step) || is_periodic(step));
    };
    for (bool changed = true; std::exchange(changed, false);) {
      for_each_step(loop.body, [&](const Step& step) {
        const Trend read = std::max({of(step.a), of(step.b), of(step.c)});
        if (!step.needed || step.result == no_register || read == Trend::Still) return;
        if (is_curved(step)) changed |= curved_.insert(step.result).second;
        const bool by_constant =
            skeleton != nullptr && step.b != no_register && skeleton->constants[step.b];
        const Trend trend = std::max(read, through(step.op, by_constant));
        if (trend <= of(step.result)) return;
        trends_[step.result] = trend;
        changed = true;
      });
    }
  }

  Trend of(Register source) const {
    const auto found = trends_.find(source);
    return found == trends_.end() ? Trend::Still : found->second;
  }

  /// Whether it is linear in the counter between a few places at which it jumps or bends.
  bool is_piecewise_linear(Register source) const { return !curved_.contains(source); }

 private:
  bool keeps_straight(const Step& step) const {
    if (step.type.is_floating() || step.from.is_floating()) return false;
    if (step.op == Op::Multiply) return of(step.a) == Trend::Still || of(step.b) == Trend::Still;
    if (step.op == Op::Convert) return step.type.bytes >= 4;
    return step.op <= Op::Subtract || step.op == Op::Field ||
           (step.op >= Op::Min && step.op <= Op::Select);
  }

  static Trend through(Op op, bool by_constant) {
    if (op <= Op::Multiply || op == Op::Negate || op == Op::Convert || op == Op::Field ||
        op == Op::Trips)
      return Trend::Smooth;
    if (by_constant && (op == Op::Divide || op == Op::ShiftLeft || op == Op::ShiftRight))
      return Trend::Smooth;
    if (op == Op::Min || op == Op::Max) return Trend::Kinked;
    return op == Op::Load || op == Op::Select ? Trend::Arbitrary : Trend::Jagged;
  }

  std::map<Register, Trend> trends_;
  std::set<Register> curved_;
};

int depth_of(const std::vector<Node>& nodes) {
  int depth = 0;
  for (const Node& node : nodes) {
    depth = std::max({depth, depth_of(node.other),
                      depth_of(node.body) + (node.kind == Node::Kind::Loop ? 1 : 0)});
  }
  return depth;
}

}  // namespace

bool moves_tiles(const Node& loop) {
  const Followers followers(loop, nullptr);
  const auto moves = [&](Register source) { return followers.of(source) != Trend::Still; };
  bool smooth = true;
  bool has_tile = false;
  for_each_node(loop.body, [&](const Node& node) {
    for (const Step& step : node.steps)
      smooth &= !step.needed || (followers.of(step.result) <= Trend::Kinked &&
                                 (step.op != Op::Store || !(moves(step.a) || moves(step.b))));
    if (node.kind == Node::Kind::Loop && node.loop.counted()) {
      has_tile |= moves(node.loop.limit);
      smooth &= moves(node.loop.counter) == moves(node.loop.limit) && !moves(node.loop.step);
    } else {
      for_each_input(node, [&](Register input) { smooth &= !moves(input); });
    }
  });
  return smooth && has_tile;
}

Regularity regularity_of(const Skeleton& skeleton, const Node& loop) {
  const Followers followers(loop, &skeleton);
  Regularity worst = Regularity::Regular;
  const auto check = [&](Register source, Trend most) {
    if (followers.of(source) <= most) return;
    worst = std::max(worst, followers.is_piecewise_linear(source) ? Regularity::Piecewise
                                                                  : Regularity::Irregular);
  };
  for_each_node(loop.body, [&](const Node& node) {
    const bool is_test = node.kind == Node::Kind::If || node.loop.condition != no_register;
    for_each_input(node,
                   [&](Register input) { check(input, is_test ? Trend::Still : Trend::Kinked); });
    if (followers.of(node.loop.condition) != Trend::Still) worst = Regularity::Irregular;
    for (const Step& step : node.steps) {
      if (skeleton.is_cached(step)) check(step.a, Trend::Jagged);
    }
  });
  return worst;
}

bool is_plain(const Node& loop) {
  constexpr int max_levels = 8;
  const auto runs_to_end = [](const Loop& one) { return !one.exits && one.fixed_limit; };
  bool plain = runs_to_end(loop.loop) && depth_of(loop.body) < max_levels;
  for_each_node(loop.body, [&](const Node& node) {
    plain &= node.kind != Node::Kind::Signal && !node.on_data && runs_to_end(node.loop);
    for (const Step& step : node.steps) {
      plain &= !step.needed || is_pure(step.op) || step.op == Op::Load || step.op == Op::Chance ||
               step.op == Op::Declare || (step.op >= Op::ThreadNumber && step.op <= Op::MaxThreads);
    }
  });
  return plain;
}

}  // namespace loopcast::skeleton
