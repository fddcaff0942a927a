#include "cli/backends.hpp"

#include <vector>

#include "sim/simulate.hpp"

namespace loopcast::cli {

std::span<const BackendKind> backend_kinds() {
  static const std::vector<BackendKind> kinds{
      {"sim", "Predict, by simulating the machine", simulate},
  };
  return kinds;
}

}  // namespace loopcast::cli
