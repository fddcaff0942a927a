// The settings of a run on several ranks.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "sim/experiment/settings.hpp"

namespace loopcast::spmd {

constexpr int max_ranks = 1 << 20;

/// By Strategy.
inline constexpr std::array<std::string_view, 6> strategy_names{
    "auto", "compiled", "interval", "enumerated", "cyclic", "elementwise"};
/// By distribution::Collective.
inline constexpr std::array<std::string_view, 4> collective_names{"broadcast", "reduce",
                                                                  "allreduce", "allgather"};

/// Rows for the table of settings.
std::vector<SettingKind> rank_setting_kinds();

struct ArrayKey {
  std::string_view name;
  const SettingKind* kind;  ///< The setting distribute.ARRAY.NAME
};

/// What an array's entry under a workload's `distribute` may hold.
std::vector<ArrayKey> array_keys();

}  // namespace loopcast::spmd
