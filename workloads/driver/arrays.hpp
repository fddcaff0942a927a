// Makes the arrays that the driver passes or points globals at, with their extents and values.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "workloads/data/matrix.hpp"
#include "workloads/ir/program.hpp"
#include "workloads/params.hpp"

namespace loopcast::driver {

/// What a workload says about the program's arrays.
struct ArrayData {
  Document descriptions = Document::map();  ///< Its `arrays`.
  std::map<std::string, GivenValues> from_matrix;
  std::uint64_t seed = 1;

  /// Each name with where it is written.
  std::map<std::string, Location> names() const;
};

class ArrayMaker {
 public:
  /// Statements that must run before the arrays are used go to `steps`.
  ArrayMaker(ir::Program& program, const ArrayData& data, const Params& params,
             std::vector<ir::Stmt>& steps)
      : program_(program), data_(data), params_(params), steps_(steps) {}

  /// A new Argument for the pointer variable `like` to point at. `declared` is its type as written,
  /// with constant extents; an outermost one that neither it nor the workload gives stays unknown.
  ir::ExprPtr make(int like, const ir::TypePtr& declared);
  /// Gives an array that exists the values that the workload has for its name.
  void fill(int array);

 private:
  std::vector<std::int64_t> given_extents(const std::string& name) const;
  ir::ExprPtr add_argument(const std::string& name, const ir::TypePtr& type,
                           const ir::Position& position);
  ir::ExprPtr make_rows(const ir::Variable& like, const ir::TypePtr& pointer,
                        std::vector<std::int64_t> extents);
  void point_at_rows(const ir::ExprPtr& table, const ir::ExprPtr& rows, std::int64_t row_length);

  ir::Program& program_;
  const ArrayData& data_;
  const Params& params_;
  std::vector<ir::Stmt>& steps_;
};

}  // namespace loopcast::driver
