// The probed functions of an executed program.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "models/core/core_model.hpp"
#include "workloads/build/build.hpp"

namespace loopcast::executing {

/// Its loops have the ids of `Build::loops`.
struct Function : probes::Function {
  std::uint64_t key = 0;
  /// Unlike the key, it does not hang on where the sources lie.
  std::uint32_t salt = 0;
  const probes::Unit* unit = nullptr;
  bool is_entry = false;
  /// By the machine's clock, its first cache's latency and its divider's, and by site.
  std::map<std::array<double, 3>, std::vector<std::optional<cost::LoopCost>>> costs;

  Location locate(const probes::Place& place) const {
    return {unit->texts[place.file], place.line};
  }
};

class Functions {
 public:
  explicit Functions(const build::Build& build);

  /// By `probes::function_key`. It stays where it is.
  Function& at(std::uint64_t key);
  bool is_probed(std::uint64_t address) const { return addresses_.contains(address); }
  /// The worksharing loops that the region which this call starts may reach by direct calls.
  std::vector<int> shared_loops(const Function& caller, const probes::Call& fork);

 private:
  void find_shared_loops(const Function& caller, int callee, std::set<std::uint64_t>& seen,
                         std::vector<int>& loops);

  const build::Build& build_;
  std::unordered_map<std::uint64_t, Function> functions_;
  std::unordered_multimap<std::string_view, std::uint64_t> keys_;  ///< By symbol.
  std::unordered_set<std::uint64_t> addresses_;
};

}  // namespace loopcast::executing
