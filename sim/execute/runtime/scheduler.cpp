#include "sim/execute/runtime/scheduler.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cassert>
#include <cstring>

#include "common/limits.hpp"
#include "models/memory/paging.hpp"
#include "sim/execute/process/host_cycles.hpp"

namespace loopcast::executing {
namespace {

/// So many words of records hold many periods of a loop, and fit into the host's second cache.
constexpr std::size_t record_words = 1 << 14;
constexpr std::int64_t tracing_floor = -(std::int64_t{1} << 62);
constexpr double shortest_played_phase = 100e-6;
constexpr std::uint64_t short_turn = 1 << 12, most_unsearched_turns = 32;
constexpr std::uint64_t work_between_reports = 1 << 24;
/// A variable that one turn updates less often is not worth queueing for.
constexpr std::uint64_t fewest_queued_updates = 2;

/// Far more than a native run has, which costs nothing while it is not touched.
std::uint64_t stack_bytes(bool is_first, int threads, const Arena& arena) {
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  const std::uint64_t all = std::min<std::uint64_t>(
      {addresses.rlim_cur / 8, std::max<std::uint64_t>(arena.limit() / 128, 16 << 20),
       std::uint64_t{16} << 30});
  const std::uint64_t own = is_first ? 1 << 30 : std::min<std::uint64_t>(all / threads, 128 << 20);
  return round_up(std::clamp<std::uint64_t>(own, 1 << 20, all), Arena::page_size);
}

bool uses_several_cores(const Point& point) {
  const auto asks = [](const auto& entry) { return entry.second.threads > 1; };
  return point.settings.threads > 1 || point.build->mentions("omp_set_num_threads") ||
         point.build->mentions("__kmpc_push_num_threads") ||
         point.workload.executed->environment.contains("OMP_NUM_THREADS") ||
         std::ranges::any_of(point.settings.loops, asks);
}

}  // namespace

Scheduler::Scheduler(const Point& point, std::span<const Point> following,
                     const Listeners& listeners, Arena& arena, void (*body)())
    : point_(point),
      listeners_(listeners),
      arena_(arena),
      body_(body),
      tree(point, [this]() -> node::Thread& { return add_thread(); }),
      node(point, tree, roster, port, extrapolation, uses_several_cores(point), true),
      sampler(point, tree, roster, node.homes),
      followers(following, tree, uses_several_cores(point)),
      tracer_(point, following, tree, arena),
      current_(&threads.front()),
      records_(record_words + probes::most_words) {
  tree.on_growth = [this] {
    node.grow();
    followers.grow();
  };
  on_each_node(
      [](node::Node& on, node::Thread&) { on.clocks.shortest_played_s = shortest_played_phase; });
  const auto samplers = static_cast<int>(following.size()) + 1;
  sampler.share(samplers, true);
  for (Followers::Follower& follower : followers.all()) follower.sampler.share(samplers, false);
  node.start(true);
  control() = {
      .link = tree.first_link(), .cursor = records_.data(), .full = records_.data() + record_words};
}

node::Thread& Scheduler::add_thread() {
  const bool is_first = threads.empty();
  Thread& thread = threads.emplace_back();
  const std::uint64_t bytes = stack_bytes(
      is_first, std::max(point_.settings.threads, static_cast<int>(threads.size())), arena_);
  const std::uint64_t guard = arena_.take(guard_bytes + bytes, false);
  if (guard == 0)
    throw Error({}, "this host has no room for the stack of another thread", "use fewer threads");
  mprotect(pointer_to(guard), guard_bytes, PROT_NONE);
  thread.stack = guard + guard_bytes;
  thread.fiber.prepare(thread.stack, bytes, body_);
  tree.array_map.add(thread.stack - Arena::base, bytes, tree.array_map.named("(stack)"), false);
  return thread;
}

void Scheduler::run() {
  node.team.next();
  host_.switch_to(current_->fiber);
}

void Scheduler::stop() {
  Fiber abandoned;
  abandoned.switch_to(host_);
  __builtin_unreachable();
}

void Scheduler::resume(Frame& frame) {
  tree.reopen(frame);
  if (!std::exchange(paused_, false)) return;
  // Short turns show again whether the threads fight over lines.
  const bool is_in_window = sampler.traces() && !sampler.peeks();
  if (!std::exchange(is_in_window_, is_in_window) && is_in_window)
    on_each_node([&](node::Node& on, node::Thread&) { on.turns.reset(roster.active); });
  node.begin_turn(*current_, tree.activity, arena_.size());
  memory_ =
      followers.begin_turn(*current_, arena_.size(), sampler.traces() ? port.memory : nullptr);
  traced_ = memory_ != nullptr;
  tracer_.select(current_->core, memory_);
  const auto length_on = [&](const node::Node& on, const node::CacheSampler& its) {
    const std::uint64_t longest = its.longest_turn();
    if (!its.traces()) return longest - node.team.work_in_phase(current_->number) % longest;
    return its.peeks() ? longest : std::min(longest, on.turns.length(current_->number));
  };
  const std::uint64_t length = followers.shortest(length_on(node, sampler), length_on);
  control().floor = traced_ ? tracing_floor : 0;
  control().budget = first_budget_ = control().floor + static_cast<std::int64_t>(length);
  if (point_.machine.core.subnormal_cycles > 0) subnormals_.arm();
  if (current_->foreign_calls > 0) current_->foreign_since = host_cycles();
}

void Scheduler::drain() {
  if (control().cursor != records_.data())
    tracer_.take(records_.data(), std::exchange(control().cursor, records_.data()), traced_,
                 nullptr);
}

/// Asking the host costs more than a short turn does. So after each search that finds nothing, one
/// more short turn goes without.
double Scheduler::place_pages(std::uint64_t work) {
  if (node.homes.domains() == 1 && !cost::has_page_faults(point_.machine.memory)) return 0;
  if (work < short_turn && arena_.size() == searched_size_ &&
      unsearched_turns_++ < std::min(vain_searches_, most_unsearched_turns))
    return 0;
  std::uint64_t pages = 0;
  double faults_s = 0;
  arena_.find_touched([&](std::uint64_t page, std::uint64_t range_bytes) {
    faults_s += page_faults_.seconds(page, range_bytes, current_->number, node.team.phase());
    ++pages;
    if (node.homes.domains() == 1) return;
    on_each_node([&](node::Node& on, node::Thread& thread) {
      on.homes.touch(page, on.homes.domain_of(thread.core));
    });
  });
  vain_searches_ = pages > 0 ? 0 : vain_searches_ + 1;
  unsearched_turns_ = 0;
  searched_size_ = arena_.size();
  return faults_s;
}

/// What a turn costs beside its counts.
void Scheduler::charge(node::Node& on, node::Thread& thread, const node::Segment& turn,
                       double faults_s, std::optional<double> subnormals) {
  using Share = node::Segment::Share;
  if (faults_s > 0 && !turn.shares.empty()) {
    on.clocks.spend(thread.number, faults_s,
                    std::ranges::max(turn.shares, {}, &Share::traffic).site, cost::PageFaults,
                    ThreadState::Running);
  }
  if (subnormals && !turn.shares.empty()) {
    const int site = std::ranges::max(turn.shares, {}, &Share::seconds).site;
    const Core& core = on.machine().core;
    subnormal_sites.insert(site);
    on.clocks.spend(thread.number, *subnormals * core.subnormal_cycles / core.clock_hz, site,
                    cost::Subnormals, ThreadState::Running);
  }
  for (const Updates& updates : updates_)
    on.locks.queue_updates(thread, updates.address, static_cast<double>(updates.count),
                           turn.seconds, updates.site);
}

void Scheduler::extend() {
  port.memory->extend(arena_.size());
  for (Followers::Follower& follower : followers.all()) follower.port.memory->extend(arena_.size());
}

void Scheduler::pause() {
  if (std::exchange(paused_, true)) return;
  Thread& thread = *current_;
  if (thread.foreign_calls > 0) thread.foreign_cycles += host_cycles() - thread.foreign_since;
  drain();
  if (traced_) memory_->finish();
  const auto work = static_cast<std::uint64_t>(first_budget_ - control().budget);
  const double faults_s = place_pages(work) + std::exchange(early_faults_s_, 0);
  tree.collect([this](Frame& frame) {
    for (const probes::Update& update : frame.function->updates) {
      const std::uint64_t count = std::exchange(frame.words[update.word + 1], 0);
      if (count >= fewest_queued_updates && roster.active > 1)
        updates_.push_back({tree.site_of(frame, update.site), frame.words[update.word], count});
    }
  });
  if (must_stop) {
    if (!tree.activity.touched.empty()) stopped_at = tree.place_of(tree.activity.touched.back());
    stop();
  }
  thread.work += work;
  followers.copy_turn(thread);
  const node::CacheSampler::Turn traced{work, static_cast<double>(tracer_.take_effort()),
                                        node.team.is_level(thread, sampler.longest_turn()),
                                        work < short_turn && control().budget < control().floor};
  node::CacheSampler::Turn own = traced;
  own.effort += static_cast<double>(node.effort() - taken_effort_);
  taken_effort_ = node.effort();
  sampler.review(thread, tree.activity, own);
  const node::Segment& turn = node.end_turn(thread, tree.activity, work);
  if (on_turn) on_turn(thread, turn);
  const std::optional<double> subnormals =
      subnormals_.end_turn(turn.floats, thread.is_in_pending_loop);
  charge(node, thread, turn, faults_s, subnormals);
  followers.end_turn(thread, traced,
                     [&](node::Node& on, node::Thread& its, const node::Segment& timed) {
                       charge(on, its, timed, faults_s, subnormals);
                     });
  followers.share_windows(sampler);
  updates_.clear();
  wake_spinners();
  report(work);
}

void Scheduler::report(std::uint64_t work) {
  all_work_ += work;
  if (all_work_ < next_report_) return;
  next_report_ = all_work_ + work_between_reports;
  limits::work.check(static_cast<double>(all_work_), tree.caller_of(control().link), "the run",
                     "check that it ends, or make the problem smaller");
  if (!listeners_.progress) return;
  double accesses = 0;
  for (const Thread& thread : threads) accesses += *node.stats.thread_accesses[thread.number];
  listeners_.progress({.accesses = static_cast<std::uint64_t>(accesses)});
}

void Scheduler::block() {
  assert(paused_ || roster.active == 1);
  auto& next = static_cast<Thread&>(node.team.next());
  if (&next == current_) return;
  assert(paused_);
  std::uint64_t* const link = control().link;
  std::string own;
  for (const std::span<char> local : library_locals) {
    own.append(local.begin(), local.end());
    std::ranges::fill(local, 0);
  }
  std::exchange(current_, &next)->fiber.switch_to(next.fiber);
  control().link = link;
  for (std::size_t at = 0; const std::span<char> local : library_locals)
    at += own.copy(local.data(), local.size(), at);
}

void Scheduler::await_order(bool hardly_matters) {
  pause();
  if (roster.active == 1) return;
  if (!hardly_matters) followers.give_up();
  node.team.race();
  if (node.team.is_next(*current_)) return;
  node.team.ready(*current_);
  block();
}

/// A call costs less once some of the team have finished, and no longer compete.
int Scheduler::kind_of_call(int site) const {
  constexpr int steps = 8;
  const node::Group& team = *current_->group;
  return site * (steps + 1) + (team.arrived * steps + team.size() - 1) / team.size();
}

std::optional<double> Scheduler::run_ahead(int site) {
  const int kind = kind_of_call(site);
  if (traced_ || sampler.traces() || node.clocks.timeline != nullptr || !run_ahead_.suits(kind))
    return std::nullopt;
  followers.give_up();
  run_ahead_.disturb(roster.active, node.clocks.now(current_->number));
  if (++current_->calls_ahead % RunAhead::calls_per_check == 0) await_order();
  return run_ahead_.seconds(kind);
}

void Scheduler::yield(Frame& frame) {
  pause();
  if (current_->uninterruptible == 0 && !node.team.is_next(*current_)) {
    node.team.ready(*current_);
    block();
  }
  resume(frame);
}

/// The loop has counted all its trips, and will really run once they have all been simulated.
void Scheduler::walk_in_turns(PendingLoop& loop) {
  const std::int64_t work = loop.probe->work;
  loop.counter() -= loop.left;
  control().budget += loop.left * work;
  if (tracer_.runs_wild(loop)) return;
  while (loop.left > 0) {
    const std::int64_t trips = std::min((control().budget - control().floor) / work + 1, loop.left);
    loop.counter() += trips;
    control().budget -= trips * work;
    if (traced_) tracer_.walk(loop, trips);
    loop.done += trips;
    loop.left -= trips;
    current_->is_in_pending_loop = true;
    if (control().budget < control().floor) yield(*loop.frame);
  }
  current_->is_in_pending_loop = false;
}

void Scheduler::tick() {
  subnormals_.pause();
  const bool over = control().budget < control().floor;
  PendingLoop loop;
  Frame* const frame =
      tracer_.take(records_.data(), std::exchange(control().cursor, records_.data()), traced_,
                   over ? &loop : nullptr);
  if (loop.probe != nullptr) walk_in_turns(loop);
  if (control().budget < control().floor) yield(*frame);
  if (point_.machine.core.subnormal_cycles > 0) subnormals_.watch();
}

void Scheduler::spin(const node::Call& call) {
  pause();
  followers.give_up();
  node.team.race();
  node.team.wait(*current_, call);
  spinners_.push_back(current_);
  block();
}

/// The changed line then has to come from the core that wrote it.
void Scheduler::wake_spinners() {
  const double published_s = std::exchange(current_->published_s, -1);
  std::erase_if(spinners_, [&](Thread* spinner) {
    const auto is_same = [](const Thread::Watch& watch) {
      return std::memcmp(watch.address, watch.seen.data(), watch.seen.size()) == 0;
    };
    if (std::ranges::all_of(spinner->watches, is_same)) return false;
    const double written_s = published_s >= 0 ? published_s : node.clocks.now(current_->number);
    node.team.wake(
        *spinner,
        std::max(written_s, node.clocks.now(spinner->number)) + point_.machine.coherence.transfer_s,
        cost::Locks);
    return true;
  });
}

}  // namespace loopcast::executing
