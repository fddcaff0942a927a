// Scalars that a tiled nest carries across its innermost loop, as `sum` in a matrix product.
// Between that loop's tiles each waits in a temporary array, with an element for every outer
// iteration.
#pragma once

#include <vector>

#include "workloads/ir/builder.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/transform/tiling.hpp"

namespace loopcast::transform {

class Carried {
 public:
  Carried(ir::Program& program, const TileableNest& nest, const ir::Level& outermost);

  // Each of these appends its statements to `out`: none if nothing is carried.
  void allocate(std::vector<ir::Stmt>& out) const;
  void release(std::vector<ir::Stmt>& out) const;
  /// In the body of the loop around the innermost one.
  void save(std::vector<ir::Stmt>& out) const;
  void restore(std::vector<ir::Stmt>& out) const;

 private:
  struct Scalar {
    ir::ExprPtr variable, array;
  };

  /// Run by one thread, where a whole team meets the nest.
  ir::Stmt once(std::vector<ir::Stmt> steps, bool shares_arrays) const;

  std::vector<Scalar> scalars_;
  ir::Long index_ = 0, count_ = 1;
  ir::Position position_;
  bool in_team_;
};

}  // namespace loopcast::transform
