#include "validation/unchanged/steering.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <iomanip>
#include <set>
#include <sstream>

#include "sim/execute/trace/functions.hpp"
#include "workloads/adaptive/plan.hpp"
#include "workloads/probes/protocol.hpp"

namespace loopcast::native {
namespace {

/// As libomp numbers them.
int kind_of(const std::string& schedule) {
  return schedule == "static" ? 34 : schedule == "dynamic" ? 35 : 36;
}

std::string loop_rule(const Point& point, int loop) {
  if (point.plan && point.plan->schedule_site(loop) >= 0) return fmt::format("{} 0 0", loop);
  int kind = 0;
  std::int64_t chunk = 0;
  const auto own = point.settings.loops.find(loop);
  for (const LoopSettings& given :
       {point.settings.all_loops,
        own != point.settings.loops.end() ? own->second : LoopSettings()}) {
    if (given.schedule) std::tie(kind, chunk) = std::pair(kind_of(*given.schedule), 0);
    chunk = given.chunk.value_or(chunk);
  }
  return kind == 0 && chunk == 0 ? "" : fmt::format("-1 {} {}", kind, chunk);
}

std::string region_rule(const Point& point, const std::vector<int>& loops) {
  int set_threads = 0;
  for (const int loop : loops) {
    if (point.settings.loops.contains(loop))
      set_threads = point.settings.loops.at(loop).threads.value_or(set_threads);
  }
  const bool is_planned =
      point.plan && !loops.empty() && point.plan->regions.contains(loops.front());
  if (!is_planned && set_threads == 0) return "";
  const policy::RegionRule rule =
      is_planned ? point.plan->regions.at(loops.front()) : policy::RegionRule();
  const bool is_probe =
      rule.site >= 0 && point.plan->sites[rule.site].kind == policy::DecisionPoint::Kind::Probe;
  return fmt::format("{} {:d} {} {} {} {:d}", rule.threads, rule.serial, rule.site, rule.guard,
                     set_threads, is_probe);
}

}  // namespace

bool changes_loops(const Point& point) {
  const LoopSettings& all = point.settings.all_loops;
  return point.plan || all.schedule || all.chunk || !point.settings.loops.empty();
}

std::string encode_steering(const Point& point) {
  executing::Functions functions(*point.build);
  std::set<std::string> lines;
  for (const probes::Unit& unit : point.build->units) {
    for (std::uint32_t index = 0; index < unit.functions.size(); ++index) {
      const executing::Function& function = functions.at(probes::function_key(unit.number, index));
      for (const probes::Call& call : function.calls) {
        const std::string rule = call.forks != 0
                                     ? region_rule(point, functions.shared_loops(function, call))
                                 : call.loop >= 0 ? loop_rule(point, call.loop)
                                                  : "";
        if (rule.empty()) continue;
        const std::string file = std::filesystem::path(unit.texts[call.place.file]).filename();
        std::ostringstream line;
        line << (call.forks != 0 ? "region " : "loop ")
             << std::quoted(fmt::format("{}:{}", file, call.place.line)) << ' ' << rule;
        lines.insert(line.str());
      }
    }
  }
  return fmt::format("{}", fmt::join(lines, " "));
}

}  // namespace loopcast::native
