#include "cli/backends.hpp"

#include <vector>

#include "sim/simulate.hpp"

namespace loopcast::cli {

std::span<const BackendKind> backend_kinds() {
  static const std::vector<BackendKind> kinds{
  };
  return kinds;
}

}  // namespace loopcast::cli
