#include "models/memory/memory_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "models/cache/memory_system.hpp"

namespace loopcast::cost {
namespace {

constexpr int sequential = static_cast<int>(Pattern::Sequential);
constexpr int strided_index = static_cast<int>(Pattern::Strided);
constexpr int piled = static_cast<int>(Pattern::Piled);
constexpr int scattered = static_cast<int>(Pattern::Scattered);
constexpr int chained = static_cast<int>(Pattern::Chained);

constexpr double pipelined_look_ups = 8;
/// With so many lines from memory for each walk, its entry has left the inner caches since its last
/// use.
constexpr double cold_walk_lines = 8;

double per_byte(double bytes_per_s) { return bytes_per_s > 0 ? 1 / bytes_per_s : 0; }

/// Work and misses overlap well while one dominates, and worst when they are equal.
double norm_of(const std::array<double, 3>& parts, double norm) {
  double powers = 0;
  for (const double part : parts) powers += norm == 3 ? part * part * part : std::pow(part, norm);
  return norm == 3 ? std::cbrt(powers) : std::pow(powers, 1 / norm);
}

/// In a vectorized outer loop, neighbouring columns share their visits to a line or a page.
double visits(double misses, const CoreTime& core) {
  return std::max(misses / core.sharing, std::min(misses, core.least_visits));
}

}  // namespace

MemoryModel::MemoryModel(const Machine& machine)
    : machine_(machine),
      levels_(static_cast<int>(machine.caches.size())),
      transfer_s_(machine.coherence.transfer_s),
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

/// A line is taken to come from any other thread alike.
void MemoryModel::set_team(int threads, int copies) {
  const Coherence& coherence = machine_.coherence;
  const double far =
      copies > 1 && coherence.far_transfer_s > 0 ? (1 - 1.0 / copies) * threads / (threads - 1) : 0;
  transfer_s_ = std::lerp(coherence.transfer_s, coherence.far_transfer_s, far);
}

void MemoryModel::add(const Slot& slot, const std::uint64_t* counters) {
  const bool is_spread = slot.pile_bytes > 0 && !is_piled(slot.pile_bytes, way_bytes(machine_));
  const Pattern pattern = is_spread ? Pattern::Strided : slot.pattern;
  const auto count = [&](int field) { return static_cast<double>(counters[field]); };
  const auto fetched = [&](int level) {
    return count(field_of(level, Misses)) - count(field_of(level, Posted));
  };
  const auto written = [&](int level) {
    return count(field_of(level, WriteBacks)) * machine_.caches[level].line_bytes +
           count(field_of(level, Throughs)) * word_bytes;
  };
  const int kind = static_cast<int>(pattern);
  idle_ = false;
  if (pattern == Pattern::Nontemporal) {
    overlapping_[MemoryBandwidth] += count(MemoryWrites) * sources_.back().line_bytes *
                                     sources_.back().byte_s * machine_.memory.nontemporal_cost;
    return;
  }
  updates_s_ += count(UpdateLinks) * slot.update_cycles / machine_.core.clock_hz;
  // A level's rates cover the whole way to the core, so each line is charged only where it is
  // found.
  for (int level = 1; level < levels_; ++level) {
    Source& source = sources_[level - 1];
    const double parts =
        pattern == Pattern::Sequential ? machine_.caches[level].line_bytes / source.line_bytes : 1;
    source.served[kind] += std::max(fetched(level - 1) - fetched(level) * parts, 0.0);
    source.written_bytes += written(level - 1) - written(level);
  }
  Source& memory = sources_.back();
  memory.served[kind] += count(MemoryReads);
  memory.written_bytes += count(MemoryWrites) * memory.line_bytes + count(MemoryWords) * word_bytes;

  const Interconnect& links = machine_.memory.interconnect;
  remote_s_[kind] +=
      count(RemoteReads) * links.remote_latency_s + count(Hops) * links.hop_latency_s;
  tlb_misses_[kind] += count(TlbMisses);
  if (machine_.tlb) {  // The last level takes look-ups one after another, but is pipelined.
    const double served_s =
        std::max(count(FirstTlbMisses) - count(TlbMisses), 0.0) * machine_.tlb->first_miss_s;
    pattern == Pattern::Chained ? blocking_[TlbRefill] += served_s
                                : first_tlb_s_ += served_s / pipelined_look_ups;
  }
  const Coherence& coherence = machine_.coherence;
  const double contended = count(FalseSharing);
  const double stolen = std::min(contended, count(Transfers));
  // A write that takes a dirty line asks for it and for ownership at once.
  (slot.writes_in_place ? contended_s_ : shared_s_) +=
      stolen * transfer_s_ + (contended - stolen) * coherence.invalidate_s;
  (pattern == Pattern::Chained ? contended_s_ : shared_s_) +=
      (count(Transfers) - stolen) * transfer_s_ +
      (count(Invalidations) - contended) * coherence.invalidate_s;
}

/// Misses that leap overlap only as far as the window holds several of them.
MemoryModel::ByPattern MemoryModel::overlaps(const ByPattern& misses, const CoreTime& core,
                                             double most) const {
  most = std::max(most, 1.0);
  const auto in_window = [&](double count) {
    return std::clamp(machine_.core.window * count / std::max(core.instructions, 1.0), 1.0, most);
  };
  const double leaping = misses[strided_index] + misses[piled] + misses[scattered];
  // Strided misses come in bursts, somewhere between evenly spread and one in every iteration.
  const double strided = in_window(std::max(leaping, std::sqrt(leaping * core.trips)));
  // A line on its way holds a place in its set, of which only about half can be spared.
  const double in_one_set = levels_ > 0 ? std::max(machine_.caches.front().ways / 2.0, 1.0) : 1;
  return {most, strided, std::min(strided, in_one_set), in_window(leaping), 1};
}

void MemoryModel::charge(Source& source, const CoreTime& core) {
  const bool is_memory = source.cause == MemoryLatency;
  const int by_rate = is_memory ? MemoryBandwidth : source.cause;
  const double line_s = source.line_bytes * source.byte_s;
  for (const int pattern : {strided_index, piled})
    source.served[pattern] = visits(source.served[pattern], core);
  ByPattern overlap = overlaps(source.served, core, machine_.core.outstanding_misses);
  for (const int pattern : {strided_index, piled})
    overlap[pattern] = std::min(overlap[pattern] + machine_.core.prefetch_leaps,
                                std::max(overlap[pattern], machine_.core.outstanding_misses));
  // A stream keeps as many lines in flight as its rate needs, so a longer way slows it in
  // proportion.
  double streamed = std::max(source.latency_s / std::max(line_s, 1e-15), 1.0);
  if (const Core& own = machine_.core; own.prefetch_depth > 0 && own.prefetch_streams > 0) {
    // Beyond the prefetcher's lines, it has only those whose loads the core has reached.
    double reached = own.window / std::max(core.instructions, 1.0);
    if (own.float_queue > 0)
      reached = std::min(reached, own.float_queue / std::max(core.floats, 1.0));
    streamed = std::min(streamed, own.prefetch_depth + reached * source.served[sequential]);
  }
  overlap[sequential] =
      machine_.core.prefetch_streams > 0 ? streamed : std::min(overlap[sequential], streamed);
  for (const int pattern : {sequential, strided_index, piled, scattered}) {
    const double latency_s = source.latency_s / overlap[pattern];
    overlapping_[latency_s > 1.001 * line_s ? source.cause : by_rate] +=
        source.served[pattern] * std::max(latency_s, line_s);
    if (is_memory) overlapping_[RemoteMemory] += remote_s_[pattern] / overlap[pattern];
  }
  blocking_[source.cause] += source.served[chained] * source.latency_s;
  if (is_memory) blocking_[RemoteMemory] += remote_s_[chained];
  // A write-back counts for whichever reference evicts it, so only the site's sum means anything.
  overlapping_[by_rate] +=
      std::max(source.written_bytes, 0.0) * source.byte_s * machine_.memory.core_write_cost;
  source.served = {};
  source.written_bytes = 0;
}

/// Returns the time of the page walks that go on beside other work.
double MemoryModel::translation_s(const CoreTime& core, double from_memory) {
  const Tlb& tlb = *machine_.tlb;
  tlb_misses_[strided_index] =
      visits(tlb_misses_[strided_index] + std::exchange(tlb_misses_[piled], 0), core);
  if (tlb.blocking) {
    blocking_[TlbRefill] +=
        std::accumulate(tlb_misses_.begin(), tlb_misses_.end(), 0.0) * tlb.miss_s;
    return 0;
  }

  const double walks = tlb_misses_[strided_index] + tlb_misses_[scattered] + tlb_misses_[chained];
  const double cold =
      levels_ > 2 ? std::min(from_memory / std::max(cold_walk_lines * walks, 1.0), 1.0) : 0;
  // A walk is a chain of loads, which hit the second cache, or the last if they are cold.
  const double cold_s =
      cold > 0 ? cold * tlb.miss_s *
                     (machine_.caches.back().latency_s / machine_.caches[1].latency_s - 1)
               : 0;
  blocking_[TlbRefill] += tlb_misses_[chained] * (tlb.miss_s + cold_s);
  const ByPattern overlap = overlaps(tlb_misses_, core, tlb.walkers);
  const double streams = machine_.core.prefetch_streams > 0 ? 0 : tlb_misses_[sequential];
  // Without a stride to run ahead on, a line is asked for only after its walk.
  overlapping_[TlbRefill] += tlb_misses_[scattered] / overlap[scattered] * (tlb.miss_s + cold_s) +
                             tlb_misses_[strided_index] / overlap[strided_index] * cold_s;
  return (streams + tlb_misses_[strided_index] / overlap[strided_index]) * tlb.miss_s;
}

double MemoryModel::settle(CoreTime core, double* by_cause) {
  if (const double updates_s = std::exchange(updates_s_, 0); updates_s > core.busy_s) {
    core.busy_s = updates_s;
    core.bound = Dependences;
  }
  occupied_s_ = core.units_s;
  by_cause[LoopOverhead] += core.start_s;
  by_cause[Branches] += core.branch_s;
  by_cause[LibraryCalls] += core.library_s;
  double total = core.start_s + core.branch_s + core.library_s;
  if (std::exchange(idle_, true)) {
    by_cause[core.bound] += core.busy_s;
    return total + core.busy_s;
  }
  const ByPattern& far = sources_.back().served;
  const double from_memory = std::accumulate(far.begin(), far.end(), 0.0);
  for (Source& source : sources_) charge(source, core);
  overlapping_[CoherenceMisses] += shared_s_ / std::max(machine_.core.outstanding_misses, 1.0);
  blocking_[CoherenceMisses] += contended_s_;

  // Of work, lines and page walks, the longest is charged in full, and the others share what they
  // add.
  const double walks_s =
      machine_.tlb ? translation_s(core, from_memory) + std::exchange(first_tlb_s_, 0) : 0;
  const double lines_s = std::accumulate(overlapping_.begin(), overlapping_.end(), 0.0);
  occupied_s_ = std::max(occupied_s_, lines_s);
  const auto overlapped = [&](const std::array<double, 3>& times) {
    return norm_of(times, machine_.core.overlap);
  };
  std::array<double, 3> parts{core.busy_s, lines_s, walks_s};
  const double sum = parts[0] + parts[1] + parts[2];
  const double near = core.uneven_share;
  const double even_s = core.busy_s - core.uneven_s;
  const double all =
      machine_.core.window == 0 ? sum
      : core.uneven_s == 0
          ? overlapped(parts)
          : overlapped({near * even_s + core.uneven_s, near * lines_s, near * walks_s}) +
                (1 - near) * overlapped({even_s, lines_s, walks_s});
  const auto* const longest = std::ranges::max_element(parts);
  const double share = sum > *longest ? std::max(all - *longest, 0.0) / (sum - *longest) : 0;
  for (double& part : parts) {
    if (&part != longest) part *= share;
    total += part;
  }
  by_cause[core.bound] += parts[0];
  by_cause[TlbRefill] += parts[2];
  for (std::size_t cause = 0; cause < blocking_.size(); ++cause) {
    by_cause[cause] +=
        blocking_[cause] + (lines_s > 0 ? overlapping_[cause] * (parts[1] / lines_s) : 0);
    total += blocking_[cause];
    blocking_[cause] = overlapping_[cause] = 0;
  }
  remote_s_ = tlb_misses_ = {};
  shared_s_ = contended_s_ = 0;
  return total;
}

}  // namespace loopcast::cost
