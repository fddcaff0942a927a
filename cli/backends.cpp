#include "cli/backends.hpp"

#include <vector>

#include "validation/native/native.hpp"

namespace loopcast::cli {

std::span<const BackendKind> backend_kinds() {
  static const std::vector<BackendKind> kinds{
      {"sim", "Predict, by simulating the machine", predict},
      {"native", "Measure, by building the program and running it on this host", run_native, true},
  };
  return kinds;
}

}  // namespace loopcast::cli
