#include "studies/report/roofs.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "common/text.hpp"
#include "platforms/machine_file.hpp"

namespace loopcast::report {
namespace {

using Json = nlohmann::ordered_json;

/// Counts, over all nodes.
struct Used {
  double cores = 1, domains = 1;
};

/// In one lane of a vector. A fused instruction runs on a multiplier and counts twice.
double flops_per_cycle(const Core& core) {
  const double slots = std::min(core.float_per_cycle, core.issue_width);
  const double products = std::min(slots, core.multiply.per_cycle);
  const double sums = std::min(slots - products, core.add.per_cycle);
  return (core.fused_multiply_add ? 2 : 1) * products + sums;
}

Used used_by(const Json& point, const Machine& machine) {
  std::set<int> cores, domains;
  for (const Json& thread : point.at("by_thread")) {
    cores.insert(thread.at("core").get<int>());
    domains.insert(thread.at("core").get<int>() / machine.memory.cores_per_domain);
  }
  Used used{static_cast<double>(cores.size()), static_cast<double>(domains.size())};
  if (lower_case(point.at("inputs").at("set").value("pages", "")) == "interleaved")
    used.domains = machine.domains();
  const Json distributed = point.value("distributed", Json());
  if (distributed.is_null()) return used;

  // Each rank numbers its cores from 0, and the ranks of a node lie side by side.
  const double ranks = distributed.at("ranks");
  const double nodes = distributed.value("nodes", std::min<double>(ranks, machine.nodes));
  const double in_node = std::min<double>(std::ceil(ranks / nodes) * used.cores, machine.cores);
  return {std::min(ranks * used.cores, nodes * in_node),
          nodes * std::max(used.domains, std::ceil(in_node / machine.memory.cores_per_domain))};
}

}  // namespace

Json roofs_json(const Json& point) {
  try {
    const Machine machine = with_other_tenants(
        read_machine(parse_document(point.at("inputs").at("machine").dump(), "the machine")));
    const Core& core = machine.core;
    const Memory& memory = machine.memory;
    const Used used = used_by(point, machine);
    const int lanes = std::max(core.vector_bytes / static_cast<int>(sizeof(double)), 1);
    return {{"flops_per_s", used.cores * core.clock_hz * lanes * flops_per_cycle(core)},
            {"bytes_per_s", std::min(used.cores * memory.core_bytes_per_s,
                                     used.domains * memory.domain_bytes_per_s)},
            {"cores", used.cores},
            {"domains", used.domains},
            {"clock_hz", core.clock_hz},
            {"lanes", lanes},
            {"flops_per_cycle", flops_per_cycle(core)},
            {"core_bytes_per_s", memory.core_bytes_per_s},
            {"domain_bytes_per_s", memory.domain_bytes_per_s}};
  } catch (const Error&) {
    return nullptr;
  } catch (const Json::exception&) {
    return nullptr;
  }
}

}  // namespace loopcast::report
