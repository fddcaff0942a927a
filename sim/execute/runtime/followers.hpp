// Other machines, on which the one execution of a program is timed too.
//
// The *leader's* clocks order the threads. Each follower has a node of its own, with its own
// caches, sampler and clocks, and is told of every turn and of every call of the runtime in that
// order. This holds while the order hardly matters, as it does with static schedules, barriers and
// a few locks. Once anything else makes the threads race, the followers *give up*, and the leader
// goes on alone.
#pragma once

#include <deque>
#include <list>
#include <span>

#include "models/cache/fan_out.hpp"
#include "sim/execute/trace/call_tree.hpp"
#include "sim/node/cache_sampler.hpp"

namespace loopcast::executing {

/// Equal for machines that can follow each other, if their settings differ only in the caches, the
/// memory or the clock.
std::string following_key(const Machine& machine);

/// The other points of a sweep that share this execution. The `Scheduler` owns the object, which is
/// empty in an ordinary run.
///
/// For each turn the scheduler calls `begin_turn`, then `copy_turn` before the leader's meter
/// clears the counts, and then `end_turn` and `share_windows`. Calls of the runtime are repeated
/// through `mirror`. After the run, each follower's node gives a result, unless the followers
/// `have_given_up`. Giving up is final, and the sweep then runs those points again.
class Followers {
 public:
  struct Follower {
    Follower(const Point& given, CallTree& tree, bool several_cores);

    const Point& point;
    std::deque<node::Thread> threads = std::deque<node::Thread>(1);
    node::Roster roster{{&threads.front()}};
    node::MemoryPort port;
    node::Extrapolation extrapolation;
    node::Node node;
    node::CacheSampler sampler;
    node::Activity activity;
    std::uint64_t taken_effort = 0;
  };

  Followers(std::span<const Point> points, CallTree& tree, bool several_cores);

  std::list<Follower>& all() { return followers_; }
  void give_up() { is_giving_up_ = true; }
  bool have_given_up() const { return is_giving_up_; }

  /// Does on each follower what has just been done on the leader, as `act(node, thread)`.
  template <class Act>
  void mirror(const node::Thread& thread, Act&& act) {
    if (is_giving_up_) return;
    for (Follower& follower : followers_) {
      act(follower.node, follower.threads[thread.number]);
      follower.node.team.forget_order();
    }
  }
  /// After the leader has made a team, and before that is mirrored.
  void add_threads(const node::Roster& leader);
  void grow();

  /// Returns where the turn's accesses are to go: to the leader's memory if it is given, and to
  /// those of the followers that trace. Null if to none.
  cost::MemorySystem* begin_turn(const node::Thread& thread, std::uint64_t end,
                                 cost::MemorySystem* leader);
  /// The least of the leader's value and of `length(node, sampler)` for each follower.
  template <class Length>
  std::uint64_t shortest(std::uint64_t leaders, Length&& length) {
    for (Follower& follower : followers_)
      leaders = std::min(leaders, length(follower.node, follower.sampler));
    return leaders;
  }
  /// Gives each the counts of the turn, before the leader's sampler and meter use them up.
  void copy_turn(const node::Thread& thread);
  /// Times the turn, and tells each one's result to `then(node, thread, segment)`.
  void end_turn(const node::Thread& thread, const node::CacheSampler::Turn& turn,
                const std::function<void(node::Node&, node::Thread&, const node::Segment&)>& then);
  /// Tracing is only shared if all trace at once, so a window that one opens is opened by all.
  void share_windows(node::CacheSampler& leader);

 private:
  CallTree& tree_;
  std::list<Follower> followers_;
  cost::FanOut fan_out_;
  bool is_giving_up_ = false;
};

}  // namespace loopcast::executing
