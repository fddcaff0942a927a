// The columns that all totals begin with: the measures, their standard errors, and how many of the
// steps were estimated. An estimate of an outer loop thus takes in the errors of those inside it.
#pragma once

#include <span>
#include <vector>

#include "platforms/machine.hpp"
#include "sim/read/sampling/sampled_loop.hpp"

namespace loopcast::reading::sampling {

class Gauge {
 public:
  Gauge(const Machine& machine, int slot_width);

  std::size_t measures() const { return FirstMisses + miss_fields_.size(); }
  /// The columns after the measures.
  std::size_t doubts() const { return measures() + 1; }
  std::size_t columns() const { return measures() + doubts(); }

  /// The measures but `Seconds`, of counters and of rows of slots, followed by `doubts`.
  template <class Number>
  Totals read(std::span<const Number> counters, std::span<const Number> slots,
              std::span<const double> doubts) const {
    Totals totals(measures());
    for (const Number count : counters) totals[Steps] += static_cast<double>(count);
    totals[Cost] = totals[Steps] * step_s_;
    for (std::size_t row = 0; row < slots.size(); row += field_s_.size()) {
      for (std::size_t field = 0; field < field_s_.size(); ++field)
        totals[Cost] += static_cast<double>(slots[row + field]) * field_s_[field];
      for (std::size_t cache = 0; cache < miss_fields_.size(); ++cache)
        totals[FirstMisses + cache] += static_cast<double>(slots[row + miss_fields_[cache]]);
    }
    totals.insert(totals.end(), doubts.begin(), doubts.end());
    return totals;
  }

  /// The doubts of an estimate that has these errors of its own.
  Totals doubts_of(const Totals& estimate, const Totals& errors) const;
  /// The cache whose misses one of its columns, or a field of a slot, depends on; or -1.
  int cache_of_column(std::size_t column) const;
  int cache_of_field(std::size_t field) const;

 private:
  int levels_;
  std::vector<int> miss_fields_;
  double step_s_;
  std::vector<double> field_s_;
};

}  // namespace loopcast::reading::sampling
