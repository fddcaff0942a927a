// Random loop nests, and a plain interpreter that finds their dependences by running them.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "workloads/ir/program.hpp"

namespace loopcast::test {

/// C with the functions f0(int n), f1(int n) and so on. Subscripts stay in bounds for n up to 7.
std::string random_nests(unsigned seed, int functions);

/// By variable and element.
using Memory = std::map<std::pair<int, std::int64_t>, std::int64_t>;

/// The variables on which two iterations of a loop met.
struct Meetings {
  std::set<int> any;   ///< One of the two wrote.
  std::set<int> flow;  ///< The later read what the earlier wrote.
};

struct Trial {
  Memory globals;                    ///< The elements that were written, at the end.
  std::map<int, Meetings> meetings;  ///< By loop id.
};

/// Calls the function with `n`. The iterations of an `omp for` run backwards, each with its own
/// copies of variables, and a loop marked `nowait` runs after the next one.
Trial try_out(const ir::Program& program, int function, int n);

}  // namespace loopcast::test
