// The verdict on a loop at one place in the tree of calls.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "workloads/dependence/questions.hpp"
#include "workloads/dependence/report.hpp"

namespace loopcast::dependence {

struct Judgement {
  Verdict verdict = Verdict::Parallel;
  std::string cause;  ///< Of a serial or an unknown verdict.
  std::vector<Question> questions;
  ir::Directive scoping{ir::Directive::Kind::For};
  std::vector<std::string> reductions;  ///< Such as "sum into s".
  std::string obstacle;
  std::string scattered;  ///< An obstacle that a run-time test, or else `atomics`, would remove.
  std::string unnamed;    ///< One that only `atomics` would remove.
  std::set<const ir::Expr*> atomics;  ///< The targets of the updates in those two.
  std::vector<Question> remedies;     ///< What would show that those updates never meet.
  bool is_indirect = false;           ///< Some of its conflicts hang on the values in index arrays.
  bool testable = false;
  /// Only for any caller. What the verdict takes on trust from the extents of parameters, and the
  /// test at run time that would settle that and all its questions.
  std::vector<Question> provisos;
  std::optional<std::vector<std::string>> guard;
  std::set<const Assumption*> relied_on;  ///< The declarations that set a conflict aside.
  /// The declarations that would set aside a conflict that is proven, each with that conflict.
  std::vector<std::pair<const Assumption*, std::string>> refuted;
};

/// The variables in `copied` get a copy in each thread even if they need none here, since one
/// directive serves every call. Throws TooComplex.
Judgement judge(View& view, const std::set<int>& copied = {});

}  // namespace loopcast::dependence
