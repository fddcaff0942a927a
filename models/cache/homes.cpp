#include "models/cache/homes.hpp"

#include <array>
#include <bit>
#include <utility>

#include "models/cache/memory_system.hpp"

namespace loopcast::cost {

namespace {

/// Most requests have one of a few slots and kinds. Each pass counts those that are like the first,
/// and moves the others to the front.
void count_alike(std::span<Request> requests, const Tally& tally) {
  constexpr Request tag_mask = slot_mask | kind_mask;
  static_assert(read_kind == 0 && write_kind == 1 && write_back_kind == 4);
  static constexpr std::array<std::uint8_t, 8> fields{MemoryReads, MemoryWords, 0, 0, MemoryWrites};
  static constexpr std::array<std::uint8_t, 8> counts{1, 1, 0, 0, 1};
  const auto count = [tally](Request request, std::uint64_t times) {
    tally.of(request)[fields[request & kind_mask]] += times * counts[request & kind_mask];
  };
  for (bool pays = true; pays && !requests.empty();) {
    const Request first = requests.front();
    std::size_t others = 0;
#pragma GCC unroll 4
    for (const Request request : requests) {
      requests[others] = request;
      others += ((request ^ first) & tag_mask) != 0 ? 1 : 0;
    }
    count(first, requests.size() - others);
    pays = 2 * others < requests.size();
    requests = requests.first(others);
  }
  for (const Request request : requests) count(request, 1);
}

std::pair<Request, std::uint64_t> counted(Request request) { return {request, 1}; }
std::pair<Request, std::uint64_t> counted(const Run& run) {
  return {run.request, count_of(run.lines)};
}

}  // namespace

Homes::Homes(const Machine& machine, bool several_cores, std::uint64_t seed, bool interleaves)
    : domains_(several_cores ? machine.domains() : 1),
      interleaves_(interleaves),
      cores_per_domain_(machine.memory.cores_per_domain),
      page_shift_(std::countr_zero(machine.memory.large_page_bytes())),
      line_bytes_(largest_line(machine)),
      topology_(machine.memory.interconnect, domains_) {
  for (const CacheLevel& level : machine.caches) {
    frames_.push_back({is_scattered(machine, level) ? seed << 44 | 1 : 0,
                       page_shift_ - std::countr_zero(static_cast<unsigned>(level.line_bytes))});
  }
}

template <class Item>
void Homes::serve_by_domain(std::span<const Item> items, int core, const Tally& tally) {
  const int own = domain_of(core);
  int last_home = own;
  int hops = 0;
  for (const Item& item : items) {
    const auto [request, count] = counted(item);
    const Request kind = request & kind_mask;
    if (kind != read_kind && kind != write_kind && kind != write_back_kind) continue;
    std::uint64_t* const counters = tally.of(request);
    counters[kind == read_kind    ? MemoryReads
             : kind == write_kind ? MemoryWords
                                  : MemoryWrites] += count;
    if (domains_ == 1) continue;

    const int home = touch(request >> address_shift, own);
    tally.domain_bytes[2 * home + (kind == read_kind ? 0 : 1)] +=
        count * (kind == write_kind ? word_bytes : line_bytes_);
    if (home == own || kind == write_kind) continue;
    if (home != last_home) hops = topology_.route(own, home).hops;
    last_home = home;
    counters[kind == read_kind ? RemoteReads : RemoteWrites] += count;
    if (kind == read_kind) counters[Hops] += count * hops;
  }
}

void Homes::serve(std::span<Request> requests, int core, const Tally& tally) {
  domains_ == 1 ? count_alike(requests, tally) : serve_by_domain<Request>(requests, core, tally);
}

void Homes::serve(std::span<const Run> runs, int core, const Tally& tally) {
  serve_by_domain(runs, core, tally);
}

}  // namespace loopcast::cost
