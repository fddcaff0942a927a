#include "sim/read/sampling/gauge.hpp"

#include "models/cache/request.hpp"

namespace loopcast::reading::sampling {

/// The costs only weigh one count's error against another's; no prediction uses them.
Gauge::Gauge(const Machine& machine, int slot_width)
    : levels_(static_cast<int>(machine.caches.size())),
      step_s_(levels_ > 0 ? machine.caches.front().latency_s / 2 : machine.memory.latency_s),
      field_s_(slot_width) {
  constexpr double overlap = 4;
  for (int level = 0; level < levels_; ++level) {
    miss_fields_.push_back(cost::field_of(level, cost::Misses));
    field_s_[miss_fields_.back()] =
        (level + 1 < levels_ ? machine.caches[level + 1].latency_s : machine.memory.latency_s) /
        overlap;
  }
  field_s_[cost::Transfers] = machine.coherence.transfer_s / overlap;
  field_s_[cost::RemoteReads] = machine.memory.interconnect.remote_latency_s / overlap;
  if (!machine.tlb) return;
  miss_fields_.push_back(cost::TlbMisses);
  field_s_[cost::TlbMisses] = machine.tlb->miss_s / overlap;
}

/// The errors of inner loops add up in full, since the same windows tend to err in the same way.
Totals Gauge::doubts_of(const Totals& estimate, const Totals& errors) const {
  Totals doubts;
  for (std::size_t column = 0; column < measures(); ++column)
    doubts.push_back(estimate[measures() + column] + errors[column]);
  doubts.push_back(estimate[Steps]);
  return doubts;
}

int Gauge::cache_of_column(std::size_t column) const {
  return column >= FirstMisses && column < measures() ? static_cast<int>(column - FirstMisses) : -1;
}

int Gauge::cache_of_field(std::size_t field) const {
  if (field == cost::TlbMisses) return std::ssize(miss_fields_) > levels_ ? levels_ : -1;
  if (field >= cost::FixedFields)
    return static_cast<int>(field - cost::FixedFields) / cost::LevelFields;
  return field >= cost::MemoryReads ? levels_ - 1 : -1;
}

}  // namespace loopcast::reading::sampling
