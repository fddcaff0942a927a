#include "models/policy/tiling.hpp"

namespace loopcast::policy {

std::vector<std::int64_t> tile_candidates(std::int64_t trips) {
  constexpr std::int64_t smallest = 16;
  std::vector<std::int64_t> sizes{untiled};
  // Rounding up keeps a last, nearly empty tile from appearing.
  for (std::int64_t size = trips - trips / 2; size >= smallest; size -= size / 2) {
    sizes.push_back(size);
  }
  return sizes;
}

std::unique_ptr<Policy> make_tiling(Scheme scheme) {
  return std::make_unique<Selection>(
      scheme, [](const Conditions& conditions) { return tile_candidates(conditions.trips); });
}

}  // namespace loopcast::policy
