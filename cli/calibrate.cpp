// loopcast calibrate: measures this host and writes its machine file.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "cli/flags.hpp"
#include "common/quantity.hpp"
#include "validation/calibration/calibrate.hpp"
#include "validation/host/compiler.hpp"

namespace loopcast::cli {
namespace {

int run_calibrate(const Arguments& arguments) {
  format_from(arguments);  // Checks -o.
  CalibrationOptions options;
  if (arguments.has("--duration")) {
    options.duration_s = parse_time(arguments.value("--duration"), {"--duration"});
  }
  fmt::print(stderr, "Measuring this host for about {:.0f} s; keep it idle.\n", options.duration_s);
  const bool shows_progress = isatty(STDERR_FILENO) != 0;
  if (shows_progress) options.on_round = [](int round) { fmt::print(stderr, "round {}\r", round); };
  try {
    const Calibration calibration = calibrate(options);
    if (shows_progress) fmt::print(stderr, "\033[K");
    write_output(arguments, calibration.text);
    print_notes(calibration.notes);
    return exit_done;
  } catch (const NativeFailure& failure) {
    fmt::print(stderr, "failed: {}\n", failure.what());
    return exit_failed;
  }
}

}  // namespace

Command calibrate_command() {
  return {.name = "calibrate",
          .summary = "Measure this host with microbenchmarks, and write its machine file",
          .flags = {{"--duration", "TIME",
                     "How long to repeat the benchmarks; each runs at least once (default: 60 s)"},
                    {"-o,--output", "FILE", "Write here instead of to standard output"}},
          .examples = {"loopcast calibrate -o host.yaml"},
          .run = run_calibrate};
}

}  // namespace loopcast::cli
