#include "sim/read/program/shape.hpp"

#include <algorithm>

namespace loopcast::reading {

bool uses_several_cores(const Point& point, const skeleton::Skeleton& skeleton) {
  const auto asks = [](const auto& entry) { return entry.second.threads > 1; };
  return skeleton.forks && (point.settings.threads > 1 || skeleton.sets_thread_count ||
                            std::ranges::any_of(point.settings.loops, asks));
}

}  // namespace loopcast::reading
