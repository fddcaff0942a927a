// The part of an executor that finds out which elements it reads.
#pragma once

#include "workloads/spmd/uses.hpp"

namespace loopcast::spmd {

/// A binding-time analysis of a nest. An inspector can work out ahead of the nest the integers that
/// hang on none of its data.
class BindingTimes {
 public:
  /// Nothing in the `opaque` arrays is known.
  BindingTimes(const ir::Program& program, const Stmt& nest, Variables opaque);

  bool knows(const ExprPtr& expr) const;
  bool knows(int variable) const { return !unknown_.contains(variable); }
  /// Whether it knows every value of the loop's counter, breaks apart.
  bool follows(const Stmt& loop) const;
  /// Whether the statement does nothing but give a known scalar its value.
  bool computes(const Stmt& stmt) const;

 private:
  void spread(const Stmt& stmt, bool certain);

  const ir::Program& program_;
  Variables unknown_;
};

bool is_touch(const Stmt& stmt);

/// Each Touch as a statement, with only the loops, tests and integers that lead to it.
Stmt skeleton_of(const ir::Program& program, const Stmt& executor, const BindingTimes& binding);

}  // namespace loopcast::spmd
