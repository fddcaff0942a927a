// Measures this host with microbenchmarks, and keeps the machine file that describes it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/document.hpp"
#include "validation/calibration/figures.hpp"

namespace loopcast {

struct CalibrationOptions {
  double duration_s = 60;  ///< No further round starts that would end much later than this.
  std::function<void(int round)> on_round;  ///< Before each, from 1.
};

struct Calibration {
  std::string text;  ///< A machine file.
  std::vector<std::string> notes;
};

/// Also replaces the cached calibration. Throws NativeFailure if a benchmark cannot run.
Calibration calibrate(const CalibrationOptions& options = {});

/// Where the calibration of this host and compiler is kept; the file may not exist yet.
std::string cached_calibration_path();

namespace calibration {

/// The findings as a machine file with its `sources`. Throws Error if it would not load.
Document machine_file_of(const Findings& found);

}  // namespace calibration
}  // namespace loopcast
