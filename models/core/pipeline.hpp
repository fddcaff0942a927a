// Schedules a loop's instructions on an out-of-order core. Units and chains each give a least time,
// which a core reaches only if its queues hold enough trips to keep the units busy.
#pragma once

#include <map>
#include <vector>

#include "models/core/dataflow.hpp"
#include "models/core/usage.hpp"

namespace loopcast::cost {

/// A cycle-by-cycle model of one loop body on an out-of-order core. The code that works out a
/// loop's `LoopCost` makes one if the core has a `float_queue`, and `core_time` then asks it for
/// the `slowdown`. Each answer is computed once and remembered. The `Core` must outlive this
/// object.
///
/// Instructions enter in order, `issue_width` a cycle, while the `window` has room. Floating-point
/// ones also need room in the `float_queue`. Each starts in the first cycle in which its operands
/// are ready and its unit is free, older ones first. They leave the window in order.
class Pipeline {
 public:
  struct Instruction {
    FlowNode flow;
    Usage usage;
    int part = 0;
  };

  Pipeline(const Core& core, std::vector<Instruction> body) : core_(core), body_(std::move(body)) {}

  /// How many times longer an iteration takes in the steady state than its busiest unit or its
  /// longest chain alone would need. `runs` says which parts of the body are executed.
  double slowdown(const std::vector<bool>& runs);

 private:
  const Core& core_;
  std::vector<Instruction> body_;
  std::map<std::vector<bool>, double> known_;
};

}  // namespace loopcast::cost
