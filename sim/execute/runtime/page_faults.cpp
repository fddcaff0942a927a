#include "sim/execute/runtime/page_faults.hpp"

#include "models/memory/paging.hpp"
#include "sim/execute/process/arena.hpp"

namespace loopcast::executing {

double PageFaults::seconds(std::uint64_t offset, std::uint64_t range_bytes, int thread,
                           std::uint64_t phase) {
  constexpr std::size_t remembered = 4;
  const double huge_share = cost::huge_share(memory_, range_bytes);
  const double small_s = (1 - huge_share) * memory_.page_fault_s * Arena::page_size /
                         static_cast<double>(memory_.page_bytes);
  if (huge_share == 0) return small_s;
  HugePage& page = huge_pages_[offset / memory_.huge_page_bytes];
  if (page.touched.empty() || page.touched.contains(offset)) page = {.phase = phase};
  if (page.touched.size() < remembered) page.touched.insert(offset);
  const bool waits = page.phase == phase && page.threads.insert(thread).second;
  return small_s + (waits ? huge_share * memory_.huge_page_fault_s : 0);
}

}  // namespace loopcast::executing
