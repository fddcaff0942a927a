// Every total of a run, in plain arrays, so that a stretch of it can be multiplied.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace loopcast::node {

/// Adds `times` more of what has been added to `now` since it was `before`.
template <class Number>
void extrapolate(std::span<Number> now, std::span<const Number> before, std::int64_t times) {
  for (std::size_t index = 0; index < before.size(); ++index)
    now[index] += (now[index] - before[index]) * static_cast<Number>(times);
}

/// A table whose rows are made as they are needed.
template <class Number>
class Rows {
 public:
  Rows() = default;
  Rows(std::size_t rows, std::size_t width) : width_(width), cells_(rows * width) {}

  Number* operator[](std::size_t row) { return &cells_[row * width_]; }
  const Number* operator[](std::size_t row) const { return &cells_[row * width_]; }
  std::span<Number> row(std::size_t row) { return {(*this)[row], width_}; }
  std::span<Number> cells() { return cells_; }
  std::size_t size() const { return cells_.size() / width_; }
  void grow(std::size_t rows) { cells_.resize(std::max(cells_.size(), rows * width_)); }
  /// Gives every row at least so many columns.
  void widen(std::size_t width) {
    if (width <= width_) return;
    Rows wider(size(), std::max(width, 2 * width_));
    for (std::size_t index = 0; index < size(); ++index)
      std::ranges::copy(row(index), wider[index]);
    *this = std::move(wider);
  }
  void extrapolate(const Rows& before, std::int64_t times) {
    node::extrapolate<Number>(cells_, before.cells_, times);
  }

 private:
  std::size_t width_ = 1;
  std::vector<Number> cells_;
};

struct Statistics {
  /// The columns of `sites`. The causes follow, each in seconds summed over threads.
  enum SiteColumn { Elapsed, Useful, FirstCause };
  /// The columns of `threads`. Useful seconds by scope follow.
  enum ThreadColumn { Running, Synchronizing, Forking, FirstScope };

  double clock_s = 0;  ///< When the present phase began.
  Rows<double> sites, threads;
  Rows<double> scopes;  ///< Seconds as the innermost routine.
  Rows<std::uint64_t> counters, slots;
  Rows<std::uint64_t> thread_slots;  ///< By thread: all its slots together.
  Rows<double> thread_accesses;
  Rows<double> shared_executions;  ///< By site.

  void extrapolate(const Statistics& before, std::int64_t times) {
    clock_s += (clock_s - before.clock_s) * static_cast<double>(times);
    for (const auto table : {&Statistics::sites, &Statistics::threads, &Statistics::scopes,
                             &Statistics::thread_accesses, &Statistics::shared_executions})
      (this->*table).extrapolate(before.*table, times);
    for (const auto table : {&Statistics::counters, &Statistics::slots, &Statistics::thread_slots})
      (this->*table).extrapolate(before.*table, times);
  }
};

}  // namespace loopcast::node
