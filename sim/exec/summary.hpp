// Turns a run's books into its result.
#pragma once

#include <string>
#include <vector>

#include "common/result.hpp"
#include "sim/exec/books.hpp"
#include "sim/exec/meter.hpp"
#include "sim/scopes.hpp"

namespace loopcast::exec {

/// `causes` names the columns of `books.sites` from `FirstCause` on.
Result summarize(const Point& point, const State& state, const Books& books, const Meter& meter,
                 const Scopes& scopes, const std::vector<std::string>& causes);

}  // namespace loopcast::exec
