#include "models/cost/memory_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/cost/cache/memory_system.hpp"

namespace loopcast::cost {
namespace {

constexpr int kSequential = static_cast<int>(Pattern::Sequential);
constexpr int kScattered = static_cast<int>(Pattern::Scattered);
constexpr int kChained = static_cast<int>(Pattern::Chained);

double per_byte(double bytes_per_s) { return bytes_per_s > 0 ? 1 / bytes_per_s : 0; }

/// Work and misses overlap well while one dominates, and worst when they are equal.
double overlapped(double a, double b) {
  if (a == 0 || b == 0) return a + b;
  return std::cbrt(a * a * a + b * b * b);
}

}  // namespace

MemoryModel::MemoryModel(const Machine& machine)
    : machine_(machine),
      levels_(static_cast<int>(machine.caches.size())),
      overlapping_(FirstCache + levels_),
      blocking_(FirstCache + levels_) {
  const double first_s = levels_ > 0 ? machine.caches.front().latency_s : 0;
  for (int level = 1; level < levels_; ++level) {
    const CacheLevel& cache = machine.caches[level];
    sources_.push_back({FirstCache + level, std::max(cache.latency_s - first_s, 0.0),
                        per_byte(cache.core_bytes_per_s),
                        static_cast<double>(machine.caches[level - 1].line_bytes)});
  }
  sources_.push_back({MemoryLatency, std::max(machine.memory.latency_s - first_s, 0.0),
                      per_byte(machine.memory.core_bytes_per_s),
                      static_cast<double>(largest_line(machine))});
}

void MemoryModel::add(Pattern pattern, const std::uint64_t* counters) {
  const auto count = [&](int field) { return static_cast<double>(counters[field]); };
  const auto fetched = [&](int level) {
    return count(field_of(level, Misses)) - count(field_of(level, Posted));
  };
  const auto written = [&](int level) {
    return count(field_of(level, WriteBacks)) * machine_.caches[level].line_bytes +
           count(field_of(level, Throughs)) * kWordBytes;
  };
  const int kind = static_cast<int>(pattern);
  idle_ = false;
  // A level's rates cover the whole way to the core, so each line is charged only where it is
  // found.
  for (int level = 1; level < levels_; ++level) {
    Source& source = sources_[level - 1];
    const double parts =
        pattern == Pattern::Sequential ? machine_.caches[level].line_bytes / source.line_bytes : 1;
    source.served[kind] += std::max(fetched(level - 1) - fetched(level) * parts, 0.0);
    source.written_bytes += std::max(written(level - 1) - written(level), 0.0);
  }
  Source& memory = sources_.back();
  memory.served[kind] += count(MemoryReads);
  memory.written_bytes += count(MemoryWrites) * memory.line_bytes + count(MemoryWords) * kWordBytes;

  const Interconnect& links = machine_.memory.interconnect;
  remote_s_[kind] +=
      count(RemoteReads) * links.remote_latency_s + count(Hops) * links.hop_latency_s;
  tlb_misses_[kind] += count(TlbMisses);
  const Coherence& coherence = machine_.coherence;
  const double contended = count(FalseSharing);
  const double stolen = std::min(contended, count(Transfers));
  // A write that takes a dirty line asks for it and for ownership at once.
  contended_s_ += stolen * coherence.transfer_s + (contended - stolen) * coherence.invalidate_s;
  (pattern == Pattern::Chained ? contended_s_ : shared_s_) +=
      (count(Transfers) - stolen) * coherence.transfer_s +
      (count(Invalidations) - contended) * coherence.invalidate_s;
}

void MemoryModel::charge(const Source& source, double overlap) {
  const Core& core = machine_.core;
  const bool is_memory = source.cause == MemoryLatency;
  const int by_rate = is_memory ? MemoryBandwidth : source.cause;
  const double line_s = source.line_bytes * source.byte_s;
  const auto wait = [&](double lines, double latency_s) {
    overlapping_[latency_s > line_s ? source.cause : by_rate] +=
        lines * std::max(latency_s, line_s);
  };
  wait(source.served[kSequential],
       core.prefetch_streams > 0 ? 0 : source.latency_s / core.outstanding_misses);
  wait(source.served[kScattered], source.latency_s / overlap);
  blocking_[source.cause] += source.served[kChained] * source.latency_s;
  overlapping_[by_rate] += source.written_bytes * source.byte_s * machine_.memory.core_write_cost;
}

/// A stream keeps a fixed number of lines in flight, so its rate falls as the latency grows.
void MemoryModel::charge_remote(double overlap) {
  const Source& memory = sources_.back();
  const Core& core = machine_.core;
  double in_flight = memory.latency_s / std::max(memory.line_bytes * memory.byte_s, 1e-15);
  if (core.prefetch_streams == 0) in_flight = std::min(in_flight, core.outstanding_misses);
  overlapping_[RemoteMemory] +=
      remote_s_[kSequential] / std::max(in_flight, 1.0) + remote_s_[kScattered] / overlap;
  blocking_[RemoteMemory] += remote_s_[kChained];
}

double MemoryModel::settle(const CoreTime& core, double* by_cause) {
  by_cause[LoopOverhead] += core.start_s;
  by_cause[Branches] += core.branch_s;
  if (idle_) {
    by_cause[core.bound] += core.busy_s;
    return core.busy_s + core.start_s + core.branch_s;
  }
  const Core& shape = machine_.core;
  for (Source& source : sources_) {
    // Scattered misses overlap only as far as the window holds several of them.
    const double misses = source.served[kScattered];
    const double in_window =
        misses > 0 ? shape.window * misses / std::max(core.instructions, 1.0) : 1;
    const double overlap = std::clamp(in_window, 1.0, std::max(shape.outstanding_misses, 1.0));
    charge(source, overlap);
    if (&source == &sources_.back()) charge_remote(overlap);
    source.served = {};
    source.written_bytes = 0;
  }
  if (const auto& tlb = machine_.tlb) {
    const double independent = tlb_misses_[kSequential] + tlb_misses_[kScattered];
    (tlb->blocking ? blocking_ : overlapping_)[TlbRefill] += independent * tlb->miss_s;
    blocking_[TlbRefill] += tlb_misses_[kChained] * tlb->miss_s;
  }
  overlapping_[CoherenceMisses] += shared_s_ / std::max(shape.outstanding_misses, 1.0);
  blocking_[CoherenceMisses] += contended_s_;

  const double waiting = std::accumulate(overlapping_.begin(), overlapping_.end(), 0.0);
  const double both = shape.window > 0 ? overlapped(core.busy_s, waiting) : core.busy_s + waiting;
  // The larger of the two is charged in full, and the other with what it adds.
  const double waited = waiting > core.busy_s ? waiting : std::max(both - core.busy_s, 0.0);
  by_cause[core.bound] += both - waited;
  double total = both + core.start_s + core.branch_s;
  for (std::size_t cause = 0; cause < blocking_.size(); ++cause) {
    by_cause[cause] +=
        blocking_[cause] + (waiting > 0 ? overlapping_[cause] * (waited / waiting) : 0);
    total += blocking_[cause];
    blocking_[cause] = overlapping_[cause] = 0;
  }
  remote_s_ = tlb_misses_ = {};
  shared_s_ = contended_s_ = 0;
  idle_ = true;
  return total;
}

}  // namespace loopcast::cost
