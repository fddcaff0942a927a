// What a run must observe to check the assumptions that the analysis has to take on trust.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "workloads/dependence/assumptions.hpp"

namespace loopcast::dependence {

/// One assumption at one loop. Its rule applies to each execution of the loop by itself.
struct Watch {
  enum class Rule {
    Holds,        ///< `condition` is true when the loop starts.
    Unique,       ///< The references read no value at two places.
    Increasing,   ///< They read no smaller value at a later place.
    Apart,        ///< Those of different groups touch no common place.
    Independent,  ///< No iteration touches a place that another writes.
    Unread,       ///< No iteration reads a place that another writes.
    Private,      ///< No iteration reads what an earlier one left.
  };

  Rule rule = Rule::Holds;
  const ir::Stmt* loop = nullptr;
  ir::ExprPtr condition;
  std::map<std::string, ir::ExprPtr> terms;  ///< The condition's values, by the user's words.
  std::map<const ir::Expr*, std::string> references;  ///< Each with its group.
};

struct Watched {
  Assumption assumption;
  std::vector<Watch> watches;
};

/// Leaves out the assumptions that need no watching. The result points into `workload`.
std::vector<Watched> watches_for(const Workload& workload);

}  // namespace loopcast::dependence
