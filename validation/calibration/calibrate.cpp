// Repeats rounds of benchmarks for as long as it may, and watches for other work on the host.
#include "validation/calibration/calibrate.hpp"

#include <fmt/core.h>

#include "common/digest.hpp"
#include "common/scratch_folder.hpp"
#include "common/text_file.hpp"
#include "platforms/fields.hpp"
#include "platforms/machine_file.hpp"
#include "validation/host/compiler.hpp"
#include "validation/host/load.hpp"
#include "validation/host/strain.hpp"
#include "validation/mpi/ping_pong.hpp"

namespace loopcast {
namespace {

constexpr int most_rounds = 40;
constexpr double most_noise = 0.1, most_disturbed = 0.1;
/// Waiting for calm may stretch the duration so far.
constexpr double most_delay = 1.5;

void measure_messages(const Host& host, calibration::Findings& found) {
  if (host.cores.size() < 2) return;
  const auto lacks = [&](const std::string& why) {
    found.notes.push_back("messages between ranks were not measured: " + why);
  };
  try {
    found.machine.network.node = mpi::fit_transport(mpi::ping_pong());
    found.sources["network.node"] = "measured: MPI ping-pong between two ranks, by size";
  } catch (const Error& error) {
    lacks(error.cause());
  } catch (const NativeFailure& failure) {
    lacks(failure.what());
  }
}

}  // namespace

Document calibration::machine_file_of(const Findings& found) {
  Document file = describe(found.machine);
  // One host shows only the messages inside a node, so the rest stays as it is in generic.
  std::erase_if(file.find("network")->items,
                [](const Document& item) { return item.key != "node"; });
  if (!found.sources.contains("network.node")) file.erase("network");
  if (!found.sources.contains("variation")) file.erase("variation");
  Document& sources = file.set("sources", Document::map());
  for (const auto& [path, source] : found.sources) sources.set(path, Document::scalar(source));
  read_machine(resolve_machine(file));
  return file;
}

std::string cached_calibration_path() {
  const std::string key = digest_of(this_host().identity + compiler_version() + LOOPCAST_VERSION +
                                    std::to_string(machine_fields().size()));
  return cache_folder("hosts") / (key + ".yaml");
}

Calibration calibrate(const CalibrationOptions& options) {
  const Host& host = this_host();
  const std::string cached = cached_calibration_path();
  calibration::Probe probe = calibration::host_probe(host);
  calibration::Findings found;
  std::vector<int> processors = host.cores;
  processors.insert(processors.end(), host.siblings.begin(), host.siblings.end());
  const LoadMeter load(processors);
  forget_strains();
  calibration::Bench bench(std::move(probe), [&] {
    return load.elapsed_s() < most_delay * options.duration_s && load.foreign_cores() <= busy_cores;
  });
  int rounds = 0;
  do {
    ++rounds;
    if (options.on_round) options.on_round(rounds);
    found = calibration::measure_machine(host, bench);
    bench.next_round();
  } while (rounds < most_rounds && load.elapsed_s() * (rounds + 0.5) / rounds < options.duration_s);

  const double foreign_cores = load.foreign_cores();
  const bool busy = foreign_cores > busy_cores;
  const auto warn = [&](const std::string& why) {
    found.notes.push_back(
        why + ", so the figures may be too slow; run `loopcast calibrate` again when it is quiet");
  };
  if (busy) {
    warn(fmt::format("this host was busy: other work took {:.1f} cores", foreign_cores));
  } else if (bench.disturbed() > most_disturbed) {
    warn(fmt::format("this host was busy: {:.0f}% of the benchmarks never had a core to themselves",
                     100 * bench.disturbed()));
  } else if (bench.noise() > most_noise) {
    warn(fmt::format("this host is noisy: repeats differed by {:.0f}%", 100 * bench.noise()));
  }
  measure_messages(host, found);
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
