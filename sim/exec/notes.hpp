// What a reader should know before trusting a prediction.
#pragma once

#include <string>
#include <vector>

#include "common/result.hpp"
#include "sim/exec/state.hpp"
#include "sim/point.hpp"

namespace loopcast::exec {

std::vector<std::string> notes_on(const Point& point, const State& state, const Result& result);

}  // namespace loopcast::exec
