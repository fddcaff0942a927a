// What can be read off a program's text before any value is followed: who changes which variable.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::dependence {

/// The variables that a piece of code, or anything that it calls, assigns by name.
struct Changes {
  /// True for a variable that is only ever moved along, as in `p += 2` or `p = p + 1`.
  std::map<int, bool> variables;
  std::set<std::pair<int, std::int64_t>> fields;  ///< By record and offset.
  bool calls_unseen_code = false;
};

/// `Analysis` makes one before any model, and all its models share it. It points into the program.
class Survey {
 public:
  explicit Survey(const ir::Program& source);

  const ir::Program& program;
  /// The references that make up each `ir::Update`, with its operator.
  std::map<const ir::Expr*, ir::Operator> updates;
  bool reads_errno = false;
  /// Some of its code may run before or after `main`: a constructor, or a function for `atexit`.
  bool acts_outside_main = false;
  std::set<int> allocated;  ///< Static pointers that are only ever given fresh memory.
  /// By record and offset: the fields that a pointer to something else than their struct can reach.
  std::set<std::pair<int, std::int64_t>> exposed_fields;
  std::vector<int> assignments;  ///< By variable; a parameter or an initializer counts as one.

  /// Whether the analysis follows its value. This and the next two are false for -1.
  bool tracks(int variable) const;
  bool is_static(int variable) const {
    return variable >= 0 && program.variables[variable].storage == ir::Variable::Storage::Static;
  }
  bool may_be_pointed_to(int variable) const {
    return address_taken_.contains(variable) && !contained_.contains(variable);
  }
  /// In the iterations of a loop, or in the body of a directive.
  const Changes& changes_in(const ir::Stmt& stmt) const;

 private:
  void find_exposed_fields(const ir::Expr& expr);
  void find_contained();
  void find_updates(const ir::Stmt& stmt);
  void note_conversion(const ir::Expr& cast);
  void expose(const ir::TypePtr& type);

  std::set<int> address_taken_;  ///< Every array too.
  std::set<int> contained_;      ///< The local arrays that are only ever subscripted.
  mutable std::map<const ir::Stmt*, Changes> changes_;
};

/// Whether `expr` stands for code that the front end left out and that could do anything.
bool is_unseen_code(const ir::Expr& expr);

}  // namespace loopcast::dependence
