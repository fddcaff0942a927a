// Which threads a node has, and how many of them are in use.
#pragma once

#include <vector>

#include "sim/node/thread.hpp"

namespace loopcast::node {

/// The source of work makes an empty roster and owns the threads in it. Only the `Team` changes
/// it, as regions start and end. Threads are added and never removed, so a number stays valid.
struct Roster {
  std::vector<Thread*> threads;  ///< By number.
  int active = 1;                ///< Only the first so many may be running.
  bool alone = true;             ///< No thread but the running one is ready.
};

}  // namespace loopcast::node
