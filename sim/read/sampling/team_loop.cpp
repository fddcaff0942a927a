#include "sim/read/sampling/team_loop.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

namespace loopcast::reading::sampling {

TeamLoop::TeamLoop(Context& context, const LoopCode& loop, std::vector<Thread*> threads,
                   Rounds* rounds, bool synchronized)
    : context_(context),
      loop_(loop),
      threads_(std::move(threads)),
      rounds_(rounds),
      synchronized_(synchronized),
      leads_s_(threads_.size()) {}

std::int64_t TeamLoop::left() const {
  if (rounds_ != nullptr) return rounds_->stop();
  std::int64_t fewest = std::numeric_limits<std::int64_t>::max();
  for (const Thread* thread : threads_) fewest = std::min(fewest, thread->registers[loop_.left]);
  return fewest;
}

void TeamLoop::release() {
  if (rounds_ != nullptr) return rounds_->stop_at(0);
  const std::int64_t fewest = left();
  for (Thread* thread : threads_) {
    std::int64_t* const r = thread->registers.data();
    r[loop_.floor] = 0;
    r[loop_.window] = std::max<std::int64_t>(r[loop_.left] - fewest - 1, 0);
  }
}

Moment TeamLoop::now() {
  Moment moment{.left = left(),
                .effort = static_cast<double>(context_.process.turn) * turn_effort,
                .placed_pages = context_.node.homes.placed_pages(),
                .effort_ns = context_.process.budget.effort_per_work()};
  for (Thread& thread : context_.process.threads) {
    moment.effort += static_cast<double>(thread.work);
    const std::vector<double> own = context_.fillings(thread);
    moment.fillings.resize(own.size());
    std::ranges::transform(own, moment.fillings, moment.fillings.begin(), std::ranges::max);
  }
  return moment;
}

void TeamLoop::go(std::int64_t left, std::int64_t stop, bool places) {
  context_.process.extrapolation.sample.places_only = places;
  for (const Thread& thread : context_.process.threads)
    context_.member(thread).placing = places ? &loop_ : nullptr;
  if (rounds_ != nullptr) {
    rounds_->jump_to(left);
    return rounds_->stop_at(stop);
  }
  const std::int64_t skipped = this->left() - left;
  for (Thread* thread : threads_) {
    jump(loop_, *thread, skipped);
    stop_at(loop_, *thread, thread->registers[loop_.left] - (left - stop));
  }
}

template <class Visit>
void TeamLoop::for_each_row(Visit&& visit) {
  Statistics& stats = context_.node.stats;
  visit(stats.slots.cells());
  visit(stats.counters.cells());
  for (auto* table : {&stats.sites, &stats.scopes, &stats.shared_executions}) visit(table->cells());
  for (std::size_t thread = 0; thread < stats.threads.size(); ++thread) {
    visit(stats.threads.row(thread));
    visit(stats.thread_slots.row(thread));
    visit(stats.thread_accesses.row(thread));
  }
}

double TeamLoop::time_of(std::size_t index) const {
  return context_.node.stats.clock_s + context_.node.clocks.now(threads_[index]->number) +
         leads_s_[index];
}

/// A thread that took longer over one window must not hold a lock against the others' next.
void TeamLoop::level_clocks() {
  double earliest_s = std::numeric_limits<double>::infinity();
  for (const Thread* thread : threads_)
    earliest_s = std::min(earliest_s, context_.node.clocks.now(thread->number));
  for (std::size_t index = 0; index < threads_.size(); ++index) {
    leads_s_[index] += context_.node.clocks.now(threads_[index]->number) - earliest_s;
    context_.set_clock(threads_[index]->number, earliest_s);
  }
}

void TeamLoop::open() {
  opened_ = read();
  opened_s_ = context_.node.stats.clock_s;
}

/// The gauge's columns, each thread's time, and the statistics.
Totals TeamLoop::read() {
  context_.node.team.settle();
  if (!synchronized_ && !shares_work()) level_clocks();
  Totals totals = context_.totals();
  totals[Cost] = 0;
  for (std::size_t index = 0; index < threads_.size(); ++index)
    totals[Seconds] += totals.emplace_back(time_of(index)) / static_cast<double>(threads_.size());
  for_each_row([&](auto row) {
    for (const auto cell : row) totals.push_back(static_cast<double>(cell));
  });
  return totals;
}

int TeamLoop::cache_of(std::size_t column) const {
  const Gauge& gauge = context_.gauge;
  const std::size_t first_slot = gauge.columns() + threads_.size();
  if (column < first_slot) return gauge.cache_of_column(column);
  if (column - first_slot >= context_.node.stats.slots.cells().size()) return -1;
  return gauge.cache_of_field((column - first_slot) % context_.process.port.slot_width);
}

void TeamLoop::close(Totals estimate, const Totals& errors) {
  const Totals present = read();
  const Gauge& gauge = context_.gauge;
  const Totals doubts = gauge.doubts_of(estimate, errors);
  for (std::size_t index = 0; index < doubts.size(); ++index) {
    const std::size_t column = gauge.measures() + index;
    context_.member(*threads_.front()).doubts[index] +=
        opened_[column] + doubts[index] - present[column];
  }
  estimate.resize(present.size());
  add_to(estimate, opened_);
  std::size_t column = gauge.columns();
  for (const Thread* thread : threads_) {
    // Threads that share the work stay as far apart as they are now.
    const double time_s =
        shares_work() ? present[column] + estimate[Seconds] - present[Seconds] : estimate[column];
    context_.set_clock(thread->number, std::max(time_s - opened_s_, 0.0));
    ++column;
  }
  context_.node.stats.clock_s = opened_s_;
  for_each_row([&]<class Number>(std::span<Number> row) {
    for (Number& cell : row) {
      const double total = estimate[column++];
      cell = static_cast<Number>(std::is_integral_v<Number> ? std::round(total) : total);
    }
  });
}

}  // namespace loopcast::reading::sampling
