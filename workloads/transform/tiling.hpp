// Tiles loop nests, where the dependences allow it.
#pragma once

#include <string>
#include <vector>

#include "workloads/dependence/tiling_form.hpp"
#include "workloads/ir/bounds.hpp"
#include "workloads/workload.hpp"

namespace loopcast::transform {

/// A nest that may be tiled with any size. It stays valid while other nests are tiled.
struct TileableNest {
  int function = -1;
  std::string label;       ///< Of the outermost loop.
  std::vector<int> loops;  ///< By `ir::Loop::id`, outermost first.
  /// By loop: bounds that hold in every iteration, and that can be evaluated before the nest.
  std::vector<ir::Bounds> bounds;
  /// The outermost loop is an OpenMP loop. It then stays whole, inside the loops over tiles.
  bool shared = false;
  dependence::TilingForm form;
  /// A long: the most iterations that a tiled loop spans. It can be evaluated just before the nest.
  ir::ExprPtr extent;
};

/// The nests of two or more loops that the entry reaches. None lies inside another.
std::vector<TileableNest> find_tileable_nests(const Workload& workload);

/// The nest that starts at this loop. Throws an Error at the loop that says why there is none.
TileableNest tileable_nest(const Workload& workload, int loop);

/// Replaces the nest, with its directives, by a Block, which it returns. `size` is any integer
/// expression, evaluated once as the Block starts; 0 or less makes one tile of everything. The
/// nest's loops keep their ids and labels.
ir::Stmt& tile_nest(ir::Program& program, const TileableNest& nest, const ir::ExprPtr& size);

}  // namespace loopcast::transform
