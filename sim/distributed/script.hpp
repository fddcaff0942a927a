// What one rank does, in order. Its control flow never hangs on when messages come, so its work is
// simulated once, alone, and the network is then played against that.
#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "common/result.hpp"
#include "models/distribution/inspector.hpp"
#include "sim/node/listeners.hpp"
#include "workloads/point.hpp"
#include "workloads/spmd/spmd.hpp"

namespace loopcast::distributed {

using distribution::Index;

struct ScriptStep {
  enum class Kind : std::uint8_t {
    Compute,
    Inspect,  ///< `seconds` in the program's own inspector code.
    Enter,
    Leave,
    Start,  ///< `what` is an Instance; `other` is 1 if its schedule has to be built.
    Finish,
    Send,       ///< Of array `what`, to rank `other`.
    Receive,    ///< Of array `what`, from rank `other`.
    Broadcast,  ///< Of array `what`, from rank `other` to all.
    Reduce,     ///< `what` is a reduction.
    Repeat,     ///< The last `other` events happen `times` more; `what` is their loop.
  };

  Kind kind = Kind::Compute;
  bool first = false;  ///< Receive: it is its statement's first read.
  int nest = -1;
  int what = 0, other = 0;
  double seconds = 0;
  Index times = 0;
};

/// An exchange, with all that decides its schedule.
struct Instance {
  int exchange = 0;
  std::vector<Index> arguments;
  int inspection = 0;  ///< How many times its nest had been inspected before; 0 if it needs none.

  auto operator<=>(const Instance&) const = default;
};

using Inspected = std::map<int, distribution::Needs>;

struct Script {
  std::vector<ScriptStep> events;
  std::vector<std::vector<Inspected>> inspections;  ///< By nest, in order.
  Result work;                                      ///< Without communication.
  int ranks = 0;                                    ///< How many follow this script.
};

/// The work of all ranks in a run with distributed arrays. `record_scripts` makes it by simulating
/// each rank alone, and it does not change afterwards. `replay` can then play it against the
/// network several times, for instance once to count the messages and once to time them.
struct Scripts {
  std::vector<Script> scripts;
  std::vector<int> of_rank;
  std::vector<Instance> instances;

  const Script& of(int rank) const { return scripts[of_rank[rank]]; }
};

/// `node` has the program that each rank runs, and its part of a node. With `reuse`, ranks that run
/// the same loop bounds share one script.
Scripts record_scripts(const spmd::Spmd& spmd, const Point& node, const Listeners& listeners,
                       bool reuse);

}  // namespace loopcast::distributed
