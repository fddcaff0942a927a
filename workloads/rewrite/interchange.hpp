// Swaps two loops of a nest in the user's text.
#pragma once

#include "workloads/dependence/report.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/rewrite/editor.hpp"

namespace loopcast::rewrite {

struct Interchange {
  Edits edits;
  bool splits = false;  ///< The statements round the inner loop get loops of their own.
  std::string sum;      ///< A variable that gives way to the element that it is stored in,
  std::string element;  ///< which is this.
};

/// Swaps the first and the last of `levels`, of which only two may have statements between them.
/// None unless their bounds, the text and the dependences allow it.
std::optional<Interchange> interchange(const Workload& workload, dependence::Scope scope,
                                       const std::vector<ir::Level>& levels);

/// Whether an access inside moves by a shorter step in the loop `outer` than in `inner`.
bool walks_across(const ir::Stmt& outer, const ir::Stmt& inner);

}  // namespace loopcast::rewrite
