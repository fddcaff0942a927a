// Simulates C text, or a catalog workload, in the test's own process.
#pragma once

#include <map>
#include <string>

#include "sim/simulate.hpp"

namespace loopcast::test {

using Params = std::map<std::string, long>;

/// `source` is C if it has a brace, and otherwise names a workload.
Point point_of(const std::string& source, const std::string& machine = "generic", int threads = 1,
               const Params& params = {});
Result predict(const std::string& source, const std::string& machine = "generic", int threads = 1,
               const Params& params = {});

/// 0 if it is not among them.
double time_of(const std::vector<Cause>& causes, const std::string& name);
/// Throws if no loop that ran starts on this line.
const LoopResult& loop_at(const Result& result, int line);

}  // namespace loopcast::test
