// This host as hwloc reports it, within the processors that this process may use.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "platforms/machine.hpp"
#include "workloads/point.hpp"

namespace loopcast {

struct Host {
  std::string processor;  ///< Its model's name.
  std::string identity;   ///< Differs between hosts that need calibrations of their own.
  /// The system's number of one hardware thread of each core, neighbours together.
  std::vector<int> cores;
  /// The cores' other hardware threads.
  std::vector<int> siblings;
  /// Shapes only. `ways` is 0 where it is not reported.
  std::vector<CacheLevel> caches;
  int cores_per_domain = 1;
  std::uint64_t memory_bytes = 0;
  std::uint64_t huge_page_bytes =
      0;  ///< If the system gives such pages to programs that do not ask.
};

const Host& this_host();

/// Has this process, and those that it starts, spread their new pages over all NUMA domains.
void interleave_pages();

/// By thread: an index into `Host::cores` followed by `Host::siblings`.
std::vector<int> bind_threads(const Host& host, int threads, Binding bind);

/// The system's numbers of the processors at these places.
std::vector<int> processors_at(const Host& host, const std::vector<int>& places);

/// The environment in which an OpenMP program runs one thread at each of these places.
std::map<std::string, std::string> openmp_environment(const Host& host,
                                                      const std::vector<int>& places);

}  // namespace loopcast
