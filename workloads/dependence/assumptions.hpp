// What the user tells the analysis, as `--assume` and `assume:` spell it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "workloads/workload.hpp"

namespace loopcast::dependence {

enum class AssumptionKind { Condition, Private, Shared, Distinct, Independent, Unique, Increasing };

struct Assumption {
  AssumptionKind kind = AssumptionKind::Condition;
  std::string text;
  Location where;
  /// Its variables stand for any of their name, and are looked up again at each loop.
  ir::ExprPtr condition;
  std::vector<std::string> names;
  int function = -1;  ///< It holds only in this function and in what that calls.
  int loop = -1;      ///< It holds only for this `ir::Loop::id`.

  /// Such a declaration is held only against the loops whose verdicts rest on it.
  bool is_about_iterations() const {
    return kind == AssumptionKind::Private || kind == AssumptionKind::Shared ||
           kind == AssumptionKind::Independent;
  }
  bool is_about_index() const {
    return kind == AssumptionKind::Unique || kind == AssumptionKind::Increasing;
  }
  /// `independent` without names covers them all.
  bool covers(const std::string& name) const;
};

/// Those under `assume` in the workload's file. Throws Error for text that is no assumption, or
/// that names what the program does not have.
std::vector<Assumption> assumptions_of(const Workload& workload);

/// The names under `unknown` in the workload's file.
std::set<std::string> hidden_names(const Workload& workload);

/// `finding` says what holds instead.
Error contradiction(const Assumption& assumption, const std::string& finding);

}  // namespace loopcast::dependence
