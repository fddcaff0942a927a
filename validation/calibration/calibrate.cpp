// Repeats rounds of benchmarks for as long as it may, and watches for other work on the host.
#include "validation/calibration/calibrate.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <sstream>

#include "common/text_file.hpp"
#include "platforms/machine_file.hpp"
#include "validation/host/cache_folder.hpp"
#include "validation/host/compiler.hpp"

namespace loopcast {
namespace {

constexpr int most_rounds = 40;
constexpr double most_foreign_cores = 0.25;
constexpr double most_noise = 0.1;

double now_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// What other programs, and a hypervisor, have taken from our cores. Only differences mean
/// anything.
double foreign_time_s(const Host& host) {
  std::vector<int> ours = host.cores;
  ours.insert(ours.end(), host.siblings.begin(), host.siblings.end());
  double ticks = 0;
  std::ifstream file("/proc/stat");
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string name;
    double user = 0, nice = 0, system = 0, idle = 0, wait = 0, hard = 0, soft = 0, stolen = 0;
    words >> name >> user >> nice >> system >> idle >> wait >> hard >> soft >> stolen;
    const auto is_named = [&](int core) { return name == fmt::format("cpu{}", core); };
    if (std::any_of(ours.begin(), ours.end(), is_named)) ticks += user + nice + system + stolen;
  }
  double seconds = ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
  for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage used{};
    getrusage(who, &used);
    for (const timeval& time : {used.ru_utime, used.ru_stime}) {
      seconds -= static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
    }
  }
  return seconds;
}

}  // namespace

Document calibration::machine_file_of(const Findings& found) {
  Document file = describe(found.machine);
  // One host shows neither, so they stay as they are in generic.
  file.erase("network");
  file.erase("variation");
  Document& sources = file.set("sources", Document::map());
  for (const auto& [path, source] : found.sources) sources.set(path, Document::scalar(source));
  read_machine(resolve_machine(file));
  return file;
}

std::string cached_calibration_path() {
  const std::uint64_t key =
      content_hash(this_host().identity + compiler_version() + LOOPCAST_VERSION);
  return cache_folder("hosts") / fmt::format("{:016x}.yaml", key);
}

Calibration calibrate(const CalibrationOptions& options) {
  const Host& host = this_host();
  const std::string cached = cached_calibration_path();
  calibration::Bench bench(calibration::host_probe(host));
  calibration::Findings found;
  const double start_s = now_s();
  const double foreign_before_s = foreign_time_s(host);
  int rounds = 0;
  do {
    ++rounds;
    if (options.on_round) options.on_round(rounds);
    found = calibration::measure_machine(host, bench);
    bench.next_round();
  } while (rounds < most_rounds &&
           (now_s() - start_s) * (rounds + 0.5) / rounds < options.duration_s);

  const double foreign_cores = (foreign_time_s(host) - foreign_before_s) / (now_s() - start_s);
  const bool busy = foreign_cores > most_foreign_cores;
  if (busy || bench.noise() > most_noise) {
    found.notes.push_back(
        (busy ? fmt::format("this host was busy: other work took {:.1f} cores", foreign_cores)
              : fmt::format("this host is noisy: repeats differed by {:.0f}%",
                            100 * bench.noise())) +
        ", so the figures may be too slow; run `loopcast calibrate` again when it is quiet");
  }
  found.machine.description = fmt::format(
      "{}, calibrated in {}{}", host.processor,
      rounds == 1 ? "one round"
                  : fmt::format("{} rounds with {:.1f}% noise", rounds, 100 * bench.noise()),
      busy ? ", while busy" : "");
  Calibration result{to_yaml(calibration::machine_file_of(found)), found.notes};
  write_file(cached, result.text);
  return result;
}

}  // namespace loopcast
