#include "sim/execute/mpi/traffic.hpp"

namespace loopcast::executing {
namespace {

/// A loop goes into the first stream for which it would ask at least so many times the memory's
/// bandwidth, if all neighbours ran it too.
constexpr std::array least_demands{2.4, 1.2, 0.6, 0.15};
/// A stream that asks for less is not worth playing.
constexpr double least_busy = 1e-6;

}  // namespace

MemoryTraffic::MemoryTraffic(const Machine& machine, int threads, int sharers)
    : machine_(machine),
      sharers_(sharers),
      bytes_per_s_(
          machine.memory.domain_bytes_per_s *
          std::ceil(1.0 * std::min(threads, machine.cores) / machine.memory.cores_per_domain)) {}

/// The sites share the turn's traffic by their misses in the last cache.
void MemoryTraffic::add(const Thread& thread, const node::Segment& turn) {
  if (sharers_ == 1 || bytes_per_s_ <= 0) return;
  const auto count = [&](int field) {
    return static_cast<double>(turn.counts[field]) * turn.weight;
  };
  const double line = cost::largest_line(machine_);
  const double bytes =
      count(cost::MemoryReads) * line +
      (count(cost::MemoryWrites) * line + count(cost::MemoryWords) * cost::word_bytes) *
          machine_.memory.domain_write_cost;
  const std::size_t levels = machine_.caches.size();
  const bool has_misses = !turn.share_misses.empty() && turn.share_misses.back() > 0;
  double before = 0;
  for (std::size_t index = 0; index < turn.shares.size() && turn.seconds > 0; ++index) {
    const node::Segment::Share& share = turn.shares[index];
    const double until = has_misses
                             ? static_cast<double>(turn.share_misses[(index + 1) * levels - 1]) /
                                   static_cast<double>(turn.share_misses.back())
                             : before + share.seconds / turn.seconds;
    Use& use = uses_[share.site];
    use.seconds += share.seconds / thread.peers;
    use.busy_s += (until - std::exchange(before, until)) * bytes / bytes_per_s_;
  }
}

bool MemoryTraffic::describe(Port& port) {
  port.streams = {};
  for (auto& [site, use] : uses_) {
    // The rank's own threads have already held each other up.
    const double seconds = std::max(use.seconds, use.busy_s);
    const auto least = std::ranges::find_if(
        least_demands, [&](double demand) { return use.busy_s * sharers_ > demand * seconds; });
    use.stream =
        least == least_demands.end() ? -1 : static_cast<int>(least - least_demands.begin());
    if (use.stream < 0) continue;
    port.streams.at(use.stream).alone_s += seconds;
    port.streams.at(use.stream).busy_s += use.busy_s;
  }
  bool any = false;
  for (Port::Stream& stream : port.streams) {
    if (stream.busy_s * sharers_ < least_busy) stream = {};
    any |= stream.busy_s > 0;
  }
  return any;
}

void MemoryTraffic::settle(const Port& port,
                           const std::function<void(int site, double delay_s)>& delay) {
  for (const auto& [site, use] : uses_) {
    if (use.stream < 0) continue;
    const Port::Stream& stream = port.streams.at(use.stream);
    if (stream.delay_s > 0) delay(site, stream.delay_s * use.busy_s / stream.busy_s);
  }
  uses_.clear();
}

}  // namespace loopcast::executing
