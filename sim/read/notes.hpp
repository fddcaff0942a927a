// What a reader should know before trusting a prediction.
#pragma once

#include <string>
#include <vector>

#include "common/result.hpp"
#include "sim/read/program/process.hpp"

namespace loopcast::reading {

std::vector<std::string> notes_on(const Process& process, const Result& result);

}  // namespace loopcast::reading
