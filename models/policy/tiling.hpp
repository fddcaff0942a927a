// Which tile size a nest runs with.
#pragma once

#include <memory>
#include <vector>

#include "models/policy/schemes.hpp"

namespace loopcast::policy {

inline constexpr std::int64_t untiled = 0;

/// `untiled`, and then trips / 2, trips / 4 and so on, while that is at least 16.
std::vector<std::int64_t> tile_candidates(std::int64_t trips);

/// Chooses among `tile_candidates`. `Conditions::trips` is that of the longest tiled loop.
std::unique_ptr<Policy> make_tiling(Scheme scheme);

}  // namespace loopcast::policy
