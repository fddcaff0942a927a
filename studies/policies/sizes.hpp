// Regions whose size differs between executions, as on the levels of a multigrid.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "workloads/point.hpp"

namespace loopcast::adaptive {

/// A long that can be evaluated just before the region: the iterations of its innermost loops. A
/// loop whose trip count is not known there counts as one iteration.
ir::ExprPtr size_before(const ir::Program& program, const ir::Stmt& region);

/// The executions of a region whose sizes have the same highest bit.
struct SizeClass {
  std::int64_t least = 0;
  double executions = 0;
  double size = 0, trips = 0;  ///< Means.
};

/// Runs the program without caches or clocks. Both maps are by index in `find_regions`; the first
/// holds `size_before`. Classes are in rising order.
std::map<int, std::vector<SizeClass>> survey_sizes(const Point& point,
                                                   const std::map<int, ir::ExprPtr>& sizes);

}  // namespace loopcast::adaptive
