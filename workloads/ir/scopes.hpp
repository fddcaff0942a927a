// Which routines and loops a timeline and a profile tell apart. Both backends ask here.
#pragma once

#include <vector>

#include "common/timeline.hpp"
#include "workloads/ir/program.hpp"

namespace loopcast {

struct Scopes {
  std::vector<Scope> list;
  std::vector<int> of_function;  ///< By function: an index into `list`, or -1.
  std::vector<int> of_loop;      ///< By `ir::Loop::id`: an index into `list`, or -1.
};

/// Among what the timed part reaches: the entry; every parallel loop; every routine that holds a
/// loop and never runs inside a parallel region; and such a routine's outermost serial loops. A
/// routine that is called for each element or row of some array is left out with its serial loops,
/// because its events would outnumber everything else. The functions in `also` are marked unless
/// they run inside a parallel region.
Scopes choose_scopes(const ir::Program& program, const std::vector<int>& also = {});

}  // namespace loopcast
