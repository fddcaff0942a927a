#include "sim/read/sampling/thread_loop.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <utility>

namespace loopcast::reading::sampling {

void ThreadLoop::collect(Context& context, Thread& thread) {
  Context::Member& member = context.member(thread);
  if (member.open == nullptr) return;
  context.process.port.memory->finish();
  const auto counts = context.process.counts_of(*member.open, thread);
  for (int part = 0; const auto kept : context.process.counts_of(*member.open, member.discarded))
    std::ranges::transform(kept, counts[part++], kept.begin(), std::plus());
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
  member_.discarded.counters.resize(thread_.counters.size());
  member_.discarded.slots.resize(thread_.slots.size());
  member_.discarded.domain_bytes.resize(thread_.domain_bytes.size());
  member_before_ = member_;
  before_ = thread_;
  if (member_.open == nullptr) member_.open = &loop_;
  thread_.sample.weight = 0;
}

Totals ThreadLoop::read() {
  const auto kept = context_.process.counts_of(loop_, member_.discarded);
  const auto counts = context_.process.counts_of(loop_, thread_);
  std::array<Totals, 3> sums;
  for (std::size_t part = 0; part < sums.size(); ++part)
    std::ranges::transform(kept[part], counts[part], std::back_inserter(sums[part]), std::plus());
  Totals totals = context_.gauge.read<double>(sums[0], sums[1], member_.doubts);
  for (const Totals& part : sums) totals.insert(totals.end(), part.begin(), part.end());
  return totals;
}

int ThreadLoop::cache_of(std::size_t column) const {
  const Gauge& gauge = context_.gauge;
  const std::size_t first_slot = gauge.columns() + loop_.counters.size();
  if (column < first_slot) return gauge.cache_of_column(column);
  const auto width = static_cast<std::size_t>(context_.process.port.slot_width);
  const bool in_slots = column - first_slot < loop_.slots.size() * width;
  return gauge.cache_of_field(in_slots ? (column - first_slot) % width
                                       : std::size_t{cost::MemoryReads});
}

void ThreadLoop::close(Totals estimate, const Totals& errors) {
  member_ = std::move(member_before_);
  add_to(member_.doubts, context_.gauge.doubts_of(estimate, errors));
  auto next = estimate.begin() + static_cast<std::ptrdiff_t>(context_.gauge.columns());
  // The memory and the interpreter point into these, so they must stay where they are.
  std::ranges::copy(before_.counters, thread_.counters.begin());
  std::ranges::copy(before_.slots, thread_.slots.begin());
  std::ranges::copy(before_.domain_bytes, thread_.domain_bytes.begin());
  for (const auto counts : context_.process.counts_of(loop_, thread_)) {
    for (std::uint64_t& count : counts) count += std::llround(*next++);
  }
  for (const int site : before_.touched) thread_.touch(site);
  const auto& sites = context_.process.code.sites;
  for (int site = loop_.site; site < std::ssize(sites) && sites[site].entries < loop_.counters.end;
       ++site)
    thread_.touch(site);
  thread_.sample.is_made_up = true;
  if (member_.open == nullptr) thread_.sample.weight = 1;
}

}  // namespace loopcast::reading::sampling
