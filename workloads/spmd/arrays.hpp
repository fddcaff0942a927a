// The distributed arrays of a program, and the references to their elements.
#pragma once

#include <string>
#include <vector>

#include "workloads/point.hpp"
#include "workloads/spmd/flatten.hpp"
#include "workloads/spmd/layouts.hpp"
#include "workloads/spmd/uses.hpp"

namespace loopcast::spmd {

struct Array {
  int variable = -1;
  std::string name;
  std::vector<Index> extents;  ///< As declared, or as the `shape` that it was given.
  std::string layout_text, grid_text;
  distribution::ArrayShape shape;
  bool inspected = false;  ///< It needs room for elements outside its box.
};

/// By array, a mapping of what the workload file says. Throws for an unknown key.
Document distribution_of(const Workload& workload);
/// The workload's `distribute`, with the settings laid over it.
Document distribution_of(const Point& point);

/// Those that the entry mentions. What was decided for the user goes to `notes`. An argument that
/// was only as long as the run reaches grows to fill its shape.
std::vector<Array> choose_arrays(const Point& point, ir::Program& program, const FlatEntry& flat,
                                 std::vector<std::string>& notes);

/// One mention of an element.
struct Access {
  ExprPtr expr;
  int array = 0;
  std::vector<Linear> subscripts;  ///< By axis.
  bool reads = true, writes = false;
  bool conditional = false;  ///< It is in an arm of ?:, && or ||, and may be out of bounds.
};

/// Inner ones first. Throws Error if an array is used in any other way than by element.
std::vector<Access> accesses_in(const ir::Program& program, const std::vector<Array>& arrays,
                                const Stmt& root);

}  // namespace loopcast::spmd
