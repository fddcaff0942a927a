#include "sim/read/page_faults.hpp"

#include <algorithm>

#include "models/memory/paging.hpp"

namespace loopcast::reading {

PageFaults::PageFaults(Process& process) : process_(process), fresh_(process.code.arrays.size()) {
  for (const gcc::Loop& site : process.code.sites) {
    for (const gcc::Part& part : site.parts) {
      for (const skeleton::Step* step : part.steps) {
        if (step->op == skeleton::Op::Allocate) allocating_[step->detail].push_back(part.counter);
      }
    }
  }
}

/// A block that comes back may still be in the simulated caches, though hardly in the first.
void PageFaults::add(int storage, double bytes, std::uint64_t block_bytes) {
  const skeleton::Storage& own = process_.skeleton.storage[storage];
  const auto array = std::ranges::find(process_.code.arrays, own.name);
  if (array == process_.code.arrays.end() || bytes <= 0) return;
  Fresh& fresh = fresh_[array - process_.code.arrays.begin()];
  fresh.bytes += bytes;
  fresh.byte_s = cost::fault_byte_s(process_.machine.memory, block_bytes);
  if (own.origin == skeleton::Storage::Origin::Heap && !process_.machine.caches.empty())
    fresh.field = cost::field_of(0, cost::Misses);
}

void PageFaults::start() {
  counts_ = cost::has_page_faults(process_.machine.memory);
  process_.fresh.allocations.clear();
  if (!counts_ || process_.program.functions[process_.program.entry].name != "main") return;
  for (const auto& [storage, bytes] : process_.objects.bytes_by_storage()) {
    const skeleton::Storage& own = process_.skeleton.storage[storage];
    if (own.origin == skeleton::Storage::Origin::Static && !own.given)
      add(storage, static_cast<double>(bytes), bytes);
  }
}

std::vector<std::pair<int, double>> PageFaults::take(const Thread& thread) {
  std::vector<std::pair<int, double>> due;
  if (!counts_) return due;
  process_.port.memory->finish();
  // Iterations that were skipped allocated as the last one did.
  for (auto& [storage, made] : process_.fresh.allocations) {
    if (made.count == 0) continue;
    std::uint64_t runs = 0;
    for (const int counter : allocating_[storage]) runs += thread.counters[counter];
    const std::uint64_t skipped = runs - std::min(runs, std::exchange(made.count, 0));
    const std::uint64_t bytes =
        std::exchange(made.fresh_bytes, 0) + skipped * made.last_fresh_bytes;
    add(storage, static_cast<double>(bytes),
        made.last_fresh_bytes > 0 ? made.last_fresh_bytes : bytes);
  }
  const double times = process_.extrapolation.sample.weight;
  for (const int site : thread.touched) {
    double seconds = 0;
    for (const int slot : process_.code.sites[site].slots) {
      Fresh& fresh = fresh_[process_.code.slots[slot].array];
      if (fresh.bytes <= 0 || times == 0) continue;
      const int line = fresh.field == cost::MemoryReads ? cost::largest_line(process_.machine)
                                                        : cost::first_line(process_.machine);
      const auto lines = static_cast<double>(
          thread.slots[static_cast<std::size_t>(slot) * process_.port.slot_width + fresh.field]);
      const double touched = std::min(fresh.bytes, lines * line * thread.sample.weight * times);
      fresh.bytes -= touched;
      seconds += touched * fresh.byte_s / times;
    }
    if (seconds > 0) due.emplace_back(site, seconds);
  }
  process_.fresh.untouched_bytes = 0;
  for (const Fresh& fresh : fresh_)
    process_.fresh.untouched_bytes += static_cast<std::uint64_t>(fresh.bytes);
  return due;
}

}  // namespace loopcast::reading
