// The one place that includes hwloc.
#include "validation/host/host.hpp"

#include <fmt/core.h>
#include <hwloc.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "common/text.hpp"

namespace loopcast {
namespace {

std::string information(hwloc_obj_t object, const char* name) {
  for (; object != nullptr; object = object->parent) {
    if (const char* text = hwloc_obj_get_info_by_name(object, name)) return std::string(trim(text));
  }
  return "";
}

int cores_in(const Host& host, hwloc_const_cpuset_t set) {
  return static_cast<int>(std::count_if(host.cores.begin(), host.cores.end(),
                                        [&](int core) { return hwloc_bitmap_isset(set, core); }));
}

void add_caches(hwloc_obj_t first_thread, Host& host) {
  for (hwloc_obj_t object = first_thread; object != nullptr; object = object->parent) {
    if (hwloc_obj_type_is_dcache(object->type) == 0 || object->attr->cache.size == 0) continue;
    const auto& cache = object->attr->cache;
    host.caches.push_back({.name = fmt::format("L{}", cache.depth),
                           .size_bytes = cache.size,
                           .ways = std::max(cache.associativity, 0),
                           .line_bytes = cache.linesize > 0 ? static_cast<int>(cache.linesize) : 64,
                           .shared_by = cores_in(host, object->cpuset)});
    // hwloc says "Inclusive=0" of an outer level that only evictions fill.
    const char* inclusive = hwloc_obj_get_info_by_name(object, "Inclusive");
    host.caches.back().victim = cache.depth >= 3 && inclusive != nullptr && *inclusive == '0';
  }
}

using Topology = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)>;

Topology load_topology() {
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  Topology owner(topology, hwloc_topology_destroy);
  hwloc_topology_set_flags(
      topology, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM | HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING);
  if (hwloc_topology_load(topology) != 0) {
    throw Error({}, "hwloc cannot read this host's processors", "check that /sys is mounted");
  }
  return owner;
}

Host discover() {
  const Topology owner = load_topology();
  hwloc_topology_t topology = owner.get();
  Host host;
  hwloc_obj_t first = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0);
  for (hwloc_obj_t thread = first; thread != nullptr; thread = thread->next_cousin) {
    const bool is_sibling = thread->parent->type == HWLOC_OBJ_CORE && thread->sibling_rank > 0;
    (is_sibling ? host.siblings : host.cores).push_back(static_cast<int>(thread->os_index));
  }
  add_caches(first, host);
  host.cores_per_domain = static_cast<int>(host.cores.size());
  hwloc_obj_t domain = nullptr;
  while ((domain = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, domain)) != nullptr) {
    if (hwloc_bitmap_isset(domain->cpuset, first->os_index) == 0) continue;
    host.cores_per_domain = std::min(host.cores_per_domain, cores_in(host, domain->cpuset));
  }

  host.memory_bytes = hwloc_get_root_obj(topology)->total_memory;
  std::string choices;
  std::getline(std::ifstream("/sys/kernel/mm/transparent_hugepage/enabled"), choices);
  if (choices.starts_with("[always]"))
    std::ifstream("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size") >> host.huge_page_bytes;

  host.processor = information(first, "CPUModel");
  if (host.processor.empty()) host.processor = information(first, "Architecture");
  host.identity = fmt::format("{} {} {}", host.processor, host.cores.size(), host.cores_per_domain);
  for (const char* name : {"CPUFamilyNumber", "CPUModelNumber", "CPUStepping", "CPUPart"}) {
    host.identity += " " + information(first, name);
  }
  for (const CacheLevel& cache : host.caches) {
    host.identity += fmt::format(" {}/{}", cache.size_bytes, cache.shared_by);
  }
  return host;
}

}  // namespace

const Host& this_host() {
  static const Host host = discover();
  return host;
}

void interleave_pages() {
  const Topology topology = load_topology();
  const hwloc_const_nodeset_t domains = hwloc_topology_get_topology_nodeset(topology.get());
  if (hwloc_bitmap_weight(domains) > 1 &&
      hwloc_set_membind(topology.get(), domains, HWLOC_MEMBIND_INTERLEAVE,
                        HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET) != 0)
    throw Error({}, "this host does not let pages be interleaved", "drop the setting `pages`");
}

std::vector<int> bind_threads(const Host& host, int threads, Binding bind) {
  const int cores = static_cast<int>(host.cores.size());
  const int places = cores + static_cast<int>(host.siblings.size());
  std::vector<int> bound(threads);
  for (int thread = 0; thread < threads; ++thread) {
    const bool spreads = bind == Binding::Spread && threads <= cores;
    bound[thread] = spreads ? thread * cores / threads : thread % places;
  }
  return bound;
}

std::vector<int> processors_at(const Host& host, const std::vector<int>& places) {
  const int cores = static_cast<int>(host.cores.size());
  std::vector<int> processors;
  processors.reserve(places.size());
  for (const int place : places) {
    processors.push_back(place < cores ? host.cores[place] : host.siblings[place - cores]);
  }
  return processors;
}

std::map<std::string, std::string> openmp_environment(const Host& host,
                                                      const std::vector<int>& places) {
  std::vector<std::string> list;
  for (const int processor : processors_at(host, places))
    list.push_back(fmt::format("{{{}}}", processor));
  return {{"OMP_PLACES", join(list, ",")},
          {"OMP_PROC_BIND", "close"},
          {"OMP_NUM_THREADS", std::to_string(places.size())},
          {"OMP_THREAD_LIMIT", "65536"},
          {"OMP_DYNAMIC", "false"},
          {"OMP_MAX_ACTIVE_LEVELS", "1"}};
}

}  // namespace loopcast
