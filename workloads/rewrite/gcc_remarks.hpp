// Asks this host's GCC what it does to a program's loops by itself. Nothing is run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workloads/point.hpp"

namespace loopcast::rewrite {

/// Lines of the main file.
struct GccRemarks {
  std::vector<int> interchanged, vectorized;
};

/// For `text` in place of the main file of the point, which is read, under its flags but for those
/// that name a processor. None if there is no GCC, or if it refuses the text.
std::optional<GccRemarks> ask_gcc(const Point& point, const std::string& text);

}  // namespace loopcast::rewrite
