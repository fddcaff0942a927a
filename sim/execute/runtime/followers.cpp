#include "sim/execute/runtime/followers.hpp"

#include <fmt/core.h>

#include <bit>

namespace loopcast::executing {

/// It has what the tracer and the search for fresh pages know of a machine.
std::string following_key(const Machine& machine) {
  const Memory& memory = machine.memory;
  const auto way_bytes = static_cast<std::uint64_t>(cost::way_bytes(machine));
  return fmt::format("{} {} {} {} {} {} {} {} {} {}", machine.caches.size(),
                     cost::first_line(machine), cost::largest_line(machine),
                     std::has_single_bit(way_bytes) ? 1 : way_bytes, machine.domains() > 1,
                     memory.page_bytes, memory.page_fault_s, memory.huge_page_bytes,
                     memory.huge_page_fault_s, memory.nontemporal_cost > 0);
}

Followers::Follower::Follower(const Point& given, CallTree& tree, bool several_cores)
    : point(given),
      node(given, tree, roster, port, extrapolation, several_cores, true),
      sampler(given, tree, roster, node.homes) {
  activity.slots.reserve(tree.activity.slots.capacity());  // The caches point into them.
  node.start(true);
}

Followers::Followers(std::span<const Point> points, CallTree& tree, bool several_cores)
    : tree_(tree) {
  for (const Point& point : points) followers_.emplace_back(point, tree, several_cores);
  grow();
}

void Followers::grow() {
  for (Follower& follower : followers_) {
    follower.activity.slots.resize(tree_.activity.slots.size());
    follower.node.grow();
  }
}

void Followers::add_threads(const node::Roster& leader) {
  for (Follower& follower : followers_) {
    for (std::size_t number = follower.threads.size(); number < leader.threads.size(); ++number) {
      follower.roster.threads.push_back(&follower.threads.emplace_back(
          node::Thread{.number = static_cast<int>(number), .core = leader.threads[number]->core}));
    }
  }
}

cost::MemorySystem* Followers::begin_turn(const node::Thread& thread, std::uint64_t end,
                                          cost::MemorySystem* leader) {
  if (is_giving_up_) followers_.clear();
  fan_out_.members.clear();
  for (Follower& follower : followers_) {
    follower.node.begin_turn(follower.threads[thread.number], follower.activity, end);
    if (follower.sampler.traces()) fan_out_.members.push_back(follower.port.memory);
  }
  if (fan_out_.members.empty()) return leader;
  if (leader != nullptr) fan_out_.members.push_back(leader);
  return &fan_out_;
}

void Followers::copy_turn(const node::Thread& thread) {
  if (is_giving_up_) return;
  const node::Activity& from = tree_.activity;
  for (Follower& follower : followers_) {
    node::Activity& to = follower.activity;
    to.counters.resize(from.counters.size());
    to.is_touched.resize(from.is_touched.size());
    to.touched = from.touched;
    for (const int index : from.touched) {
      const node::Site& site = tree_.sites[index];
      to.counters[site.entries] = from.counters[site.entries];
      for (const node::Part& part : site.parts)
        to.counters[part.counter] = from.counters[part.counter];
    }
    follower.threads[thread.number].work = thread.work;
  }
}

void Followers::end_turn(
    const node::Thread& thread, const node::CacheSampler::Turn& turn,
    const std::function<void(node::Node&, node::Thread&, const node::Segment&)>& then) {
  if (is_giving_up_) return;
  for (Follower& follower : followers_) {
    node::Thread& own = follower.threads[thread.number];
    node::CacheSampler::Turn its = turn;
    const std::uint64_t effort = follower.node.effort();
    its.effort += static_cast<double>(effort - std::exchange(follower.taken_effort, effort));
    follower.sampler.review(own, follower.activity, its);
    then(follower.node, own, follower.node.end_turn(own, follower.activity, turn.work));
  }
}

void Followers::share_windows(node::CacheSampler& leader) {
  if (followers_.empty()) return;
  bool any = leader.take_opening();
  for (Follower& follower : followers_) any |= follower.sampler.take_opening();
  if (!any) return;
  leader.join_window();
  for (Follower& follower : followers_) follower.sampler.join_window();
}

}  // namespace loopcast::executing
