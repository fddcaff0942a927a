// Scalars that a tiled nest carries across its innermost loop, as `sum` in a matrix product.
// Between that loop's tiles each waits in a temporary array, with an element for every outer
// iteration.
#pragma once

#include <vector>

#include "workloads/ir/nest.hpp"
#include "workloads/transform/tiling.hpp"

namespace loopcast::transform {

/// All are empty if nothing is carried.
struct Carried {
  std::vector<ir::Stmt> allocate, release;  ///< For before and after the nest.
  std::vector<ir::Stmt> save, restore;      ///< For the body of the loop around the innermost one.
};

Carried carry_scalars(ir::Program& program, const TileableNest& nest, const ir::Level& outermost);

}  // namespace loopcast::transform
