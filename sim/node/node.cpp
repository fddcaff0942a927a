#include "sim/node/node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "sim/node/summary.hpp"

namespace loopcast::node {
namespace {

constexpr std::size_t most_other_causes = 8;

}  // namespace

Node::Node(const Point& point, Source& source, Roster& roster, MemoryPort& port,
           Extrapolation& extrapolation, bool several_cores, bool use_engine)
    : point_(point),
      source_(source),
      roster_(roster),
      port_(port),
      extrapolation_(extrapolation),
      several_cores_(several_cores),
      causes_(cost::cause_names.begin(), cost::cause_names.end()),
      waivers_(point, source),
      homes(point.machine, several_cores, point.settings.seed, point.settings.interleaves_pages),
      stats(empty_stats()),
      meter(point, source, roster, port, extrapolation, stats, waivers_),
      clocks(point.machine, homes, source, roster, extrapolation, stats, waivers_, use_engine),
      turns(point.machine),
      team(point, source, roster, port, extrapolation, stats, clocks, turns),
      worksharing(point, extrapolation, stats, clocks, team),
      locks(point.machine.runtime, roster, clocks, team),
      untimed_(cost::make_untimed_memory(homes)) {
  for (const CacheLevel& level : point.machine.caches) causes_.push_back(level.name);
  port.memory = untimed_.get();
  port.slot_width = slot_width(point.machine);
}

Statistics Node::empty_stats() const {
  const std::size_t threads = roster_.threads.size();
  const std::size_t causes = cost::FirstCache + point_.machine.caches.size() + most_other_causes;
  const auto width = static_cast<std::size_t>(slot_width(point_.machine));
  return {.sites = {source_.sites.size(), Statistics::FirstCause + causes},
          .threads = {threads, Statistics::FirstScope + source_.scopes.size()},
          .scopes = {source_.scopes.size(), 1},
          .counters = {static_cast<std::size_t>(source_.counters), 1},
          .slots = {source_.slots.size(), width},
          .thread_slots = {threads, width},
          .thread_accesses = {threads, 1},
          .shared_executions = {source_.sites.size(), 1}};
}

void Node::grow() {
  stats.sites.grow(source_.sites.size());
  stats.shared_executions.grow(source_.sites.size());
  stats.threads.widen(Statistics::FirstScope + source_.scopes.size());
  stats.scopes.grow(source_.scopes.size());
  stats.counters.grow(source_.counters);
  stats.slots.grow(source_.slots.size());
}

void Node::start(bool caches) {
  assert(!in_turn_);
  catch_up();
  worksharing.forget();
  stats = empty_stats();
  ++extrapolation_.disturbances;
  if (!caches) return;
  const auto make = point_.settings.fidelity == Fidelity::Reference ? cost::make_reference_memory
                                                                    : cost::make_fast_memory;
  earlier_effort_ = effort();
  memory_ = make(point_.machine, homes, several_cores_);
  port_.memory = memory_.get();
}

void Node::begin_turn(const Thread& thread, Activity& activity, std::uint64_t end, bool traced) {
  assert(thread.number < roster_.active);
  in_turn_ = true;
  const bool places_only = thread.sample.places_only || extrapolation_.sample.places_only;
  port_.memory = memory_ && traced && !places_only ? memory_.get() : untimed_.get();
  if (memory_) memory_->extend(end);
  activity.domain_bytes.resize(2 * static_cast<std::size_t>(homes.domains()));
  const cost::Tally tally{activity.slots.data(), port_.slot_width, activity.domain_bytes.data()};
  port_.memory->select(thread.core, tally);
  if (port_.memory == memory_.get()) memory_->count_updates(point_.machine.core.window, tally);
}

const Segment& Node::end_turn(Thread& thread, Activity& activity, std::uint64_t work) {
  assert(in_turn_);
  in_turn_ = false;
  const bool passed_by_caches = memory_ && port_.memory != memory_.get();
  const Segment& segment = meter.read(thread, activity);
  clocks.run(thread.number, segment, activity.domain_bytes);
  if (!passed_by_caches) turns.observe(thread.number, work, segment);
  if (clocks.overdue()) team.settle();
  return segment;
}

void Node::catch_up() {
  clocks.settle();
  clocks.restart();
}

int Node::cause_named(std::string_view name) {
  auto cause = std::ranges::find(causes_, name);
  if (cause == causes_.end()) cause = causes_.emplace(cause, name);
  assert(causes_.size() <= cost::FirstCache + point_.machine.caches.size() + most_other_causes);
  return static_cast<int>(cause - causes_.begin());
}

Result Node::result() {
  Result result = summarize(point_, source_, roster_, stats, causes_);
  result.fidelity = point_.settings.fidelity == Fidelity::Reference ? "reference" : "exact";
  if (point_.settings.waived.any())
    result.notes.emplace_back(
        "`without` leaves costs out, so this time is a lower bound, not a prediction");
  if (clocks.shared_by_formula) {
    result.notes.emplace_back(
        "in some short or crowded parallel regions, the threads' competition for memory bandwidth "
        "was approximated, as if they all ran at the same time");
  }
  if (std::ssize(roster_.threads) >
      std::int64_t{point_.machine.cores} * point_.machine.core.hardware_threads)
    result.notes.push_back(fmt::format("{} threads take turns on {} cores", roster_.threads.size(),
                                       point_.machine.cores));
  return result;
}

}  // namespace loopcast::node
