#include "sim/read/sampling/thread_loop.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace loopcast::reading::sampling {
namespace {

using Counts = std::vector<std::uint64_t>;

Indices slot_cells(const LoopCode& loop, const Process& process) {
  return {loop.slots.begin * process.port.slot_width, loop.slots.end * process.port.slot_width};
}

Indices all_of(const Counts& counts) { return {0, static_cast<int>(counts.size())}; }

Totals sums(const Counts& a, const Counts& b, Indices range) {
  Totals totals;
  for (int at = range.begin; at < range.end; ++at)
    totals.push_back(static_cast<double>(a[at] + b[at]));
  return totals;
}

}  // namespace

void ThreadLoop::collect(Context& context, const Thread& thread) {
  Context::Member& member = context.member(thread);
  if (member.open == nullptr) return;
  context.process.port.memory->finish();
  const auto add = [](Counts& kept, const Counts& counts, Indices range) {
    for (int at = range.begin; at < range.end; ++at) kept[at] += counts[at];
  };
  add(member.counters, thread.counters, member.open->counters);
  add(member.slots, thread.slots, slot_cells(*member.open, context.process));
  add(member.domain_bytes, thread.domain_bytes, all_of(thread.domain_bytes));
}

void ThreadLoop::release() {
  thread_.registers[loop_.floor] = 0;
  thread_.registers[loop_.window] = beyond_;
}

Moment ThreadLoop::now() {
  return {.left = thread_.registers[loop_.left] - beyond_,
          .effort = static_cast<double>(thread_.work),
          .turns = static_cast<double>(context_.process.turn) / context_.process.roster.active,
          .fillings = context_.fillings(thread_),
          .placed_pages = context_.node.homes.placed_pages(),
          .effort_ns = context_.process.budget.effort_per_work()};
}

void ThreadLoop::go(std::int64_t left, std::int64_t stop, bool places) {
  jump(loop_, thread_, thread_.registers[loop_.left] - beyond_ - left);
  stop_at(loop_, thread_, beyond_ + stop);
  thread_.sample.is_made_up |= std::exchange(thread_.sample.places_only, places);
  member_.placing = places ? &loop_ : nullptr;
}

/// Threads that have done exactly the same work take their turns side by side. They must stay so,
/// to find each other's lines in a shared cache or to fight over them.
std::int64_t ThreadLoop::agreed(int question, std::int64_t choice) {
  if (context_.process.roster.active == 1) return choice;
  if (std::exchange(context_.choices_s, context_.node.stats.clock_s) != context_.node.stats.clock_s)
    context_.choices.clear();
  return context_.choices
      .try_emplace({&loop_, question, context_.node.team.work_in_phase(thread_.number)}, choice)
      .first->second;
}

void ThreadLoop::open() {
  member_.counters.resize(thread_.counters.size());
  member_.slots.resize(thread_.slots.size());
  member_.domain_bytes.resize(thread_.domain_bytes.size());
  member_before_ = member_;
  counters_ = thread_.counters;
  slots_ = thread_.slots;
  domain_bytes_ = thread_.domain_bytes;
  touched_ = thread_.touched;
  if (member_.open == nullptr) member_.open = &loop_;
  thread_.sample.weight = 0;
}

Totals ThreadLoop::read() {
  const Totals counters = sums(member_.counters, thread_.counters, loop_.counters);
  const Totals slots = sums(member_.slots, thread_.slots, slot_cells(loop_, context_.process));
  const Totals bytes = sums(member_.domain_bytes, thread_.domain_bytes, all_of(domain_bytes_));
  Totals totals = context_.gauge.read<double>(counters, slots, member_.doubts);
  for (const Totals* part : {&counters, &slots, &bytes})
    totals.insert(totals.end(), part->begin(), part->end());
  return totals;
}

int ThreadLoop::cache_of(std::size_t column) const {
  const Gauge& gauge = context_.gauge;
  const std::size_t first_slot = gauge.columns() + loop_.counters.end - loop_.counters.begin;
  if (column < first_slot) return gauge.cache_of_column(column);
  const auto width = static_cast<std::size_t>(context_.process.port.slot_width);
  const bool in_slots = column - first_slot < (loop_.slots.end - loop_.slots.begin) * width;
  return gauge.cache_of_field(in_slots ? (column - first_slot) % width
                                       : std::size_t{cost::MemoryReads});
}

void ThreadLoop::close(Totals estimate, const Totals& errors) {
  member_ = std::move(member_before_);
  const Totals doubts = context_.gauge.doubts_of(estimate, errors);
  std::ranges::transform(member_.doubts, doubts, member_.doubts.begin(), std::plus());
  auto next = estimate.begin() + static_cast<std::ptrdiff_t>(context_.gauge.columns());
  // The memory and the interpreter point into these, so they must stay where they are.
  const auto restore = [&](Counts& counts, const Counts& before, Indices range) {
    std::ranges::copy(before, counts.begin());
    for (int at = range.begin; at < range.end; ++at) counts[at] += std::llround(*next++);
  };
  restore(thread_.counters, counters_, loop_.counters);
  restore(thread_.slots, slots_, slot_cells(loop_, context_.process));
  restore(thread_.domain_bytes, domain_bytes_, all_of(domain_bytes_));
  for (const int site : touched_) thread_.touch(site);
  const auto& sites = context_.process.code.sites;
  for (int site = loop_.site; site < std::ssize(sites) && sites[site].entries < loop_.counters.end;
       ++site)
    thread_.touch(site);
  thread_.sample.is_made_up = true;
  if (member_.open == nullptr) thread_.sample.weight = 1;
}

}  // namespace loopcast::reading::sampling
