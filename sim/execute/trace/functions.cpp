#include "sim/execute/trace/functions.hpp"

#include <algorithm>

#include "workloads/probes/archive.hpp"
#include "workloads/probes/protocol.hpp"

namespace loopcast::executing {

Functions::Functions(const build::Build& build) : build_(build) {
  for (const probes::Unit& unit : build.units) {
    for (std::uint32_t index = 0; index < unit.functions.size(); ++index)
      keys_.emplace(unit.functions[index].symbol, probes::function_key(unit.number, index));
  }
  for (const build::Symbol& symbol : build.linked.symbols) {
    if (symbol.is_code && keys_.contains(symbol.name)) addresses_.insert(symbol.address);
  }
}

Function& Functions::at(std::uint64_t key) {
  const auto [entry, added] = functions_.try_emplace(key);
  Function& function = entry->second;
  if (!added) return function;
  const auto unit = std::ranges::find(build_.units, key >> 32, &probes::Unit::number);
  const probes::Unit::Entry& found = unit->functions.at(static_cast<std::uint32_t>(key) - 1);
  probes::Unpacker{found.packed}(static_cast<probes::Function&>(function));
  function.key = key;
  function.salt = static_cast<std::uint32_t>(functions_.size());
  function.unit = &*unit;
  function.is_entry = found.is_entry;
  const std::vector<int>& ids = build_.loop_ids[unit - build_.units.begin()];
  for (probes::SiteDescription& site : function.sites)
    site.loop = site.loop < 0 ? -1 : ids[site.loop];
  for (probes::Call& call : function.calls) call.loop = call.loop < 0 ? -1 : ids[call.loop];
  return function;
}

void Functions::find_shared_loops(const Function& caller, int callee, std::set<std::uint64_t>& seen,
                                  std::vector<int>& loops) {
  const auto [first, last] = keys_.equal_range(caller.unit->texts[callee]);
  if (first == last) return;
  // Other units may have functions of their own by the same name.
  const auto own = std::find_if(
      first, last, [&](const auto& entry) { return entry.second >> 32 == caller.key >> 32; });
  const Function& function = at((own != last ? own : first)->second);
  if (!seen.insert(function.key).second) return;
  for (const probes::Call& call : function.calls) {
    if (call.loop >= 0 && std::ranges::count(loops, call.loop) == 0) loops.push_back(call.loop);
    find_shared_loops(function, call.callee, seen, loops);
  }
}

std::vector<int> Functions::shared_loops(const Function& caller, const probes::Call& fork) {
  std::set<std::uint64_t> seen;
  std::vector<int> loops;
  find_shared_loops(caller, fork.callee, seen, loops);
  return loops;
}

}  // namespace loopcast::executing
