// `core=measured`: times loop bodies in cache on this host, and simulates the rest.

#include <algorithm>

#include "validation/host/compiler.hpp"
#include "validation/native/executable.hpp"
#include "validation/native/native.hpp"

namespace loopcast {
namespace {

struct Sample {
  double iteration_s = 0;
  double weight = 0;  ///< The iterations that it stands for.
};

double weighted_median(std::vector<Sample> samples) {
  std::sort(samples.begin(), samples.end(),
            [](const Sample& a, const Sample& b) { return a.iteration_s < b.iteration_s; });
  double remaining = 0;
  for (const Sample& sample : samples) remaining += sample.weight / 2;
  for (const Sample& sample : samples) {
    remaining -= sample.weight;
    if (remaining <= 0) return sample.iteration_s;
  }
  return samples.back().iteration_s;
}

}  // namespace

std::map<int, double> measure_iterations(const Point& point) {
  Point surveyed = point;
  survey(surveyed);
  const native::Executable sampled(surveyed, native::Probes::Samples);
  std::map<int, std::vector<Sample>> samples;
  for (const std::vector<double>& row : sampled.run({.serial = true}).all("sample")) {
    samples[static_cast<int>(row[0])].push_back({row[2], row[1]});
  }
  std::map<int, double> iteration_s;
  for (const auto& [loop, taken] : samples) iteration_s[loop] = weighted_median(taken);
  return iteration_s;
}

Result predict(const Point& point, const Listeners& listeners) {
  if (point.settings.core != CoreSource::Measured) return simulate(point, listeners);
  Point measured = point;
  // The model must take the program to be built as the timed loops were.
  measured.settings.cflags = point.settings.cflags.value_or(native::default_cflags);
  try {
    measured.settings.measured_iteration_s = measure_iterations(measured);
  } catch (const NativeFailure& failure) {
    return {.ok = false, .failure = failure.what()};
  }
  Result result = simulate(measured, listeners);
  result.fidelity += "+measured";
  result.notes.emplace_back(
      measured.settings.measured_iteration_s.empty()
          ? "core=measured: no innermost loop could be timed by itself, so all are modelled"
          : "core=measured: innermost loops were timed on this host with their data in cache; "
            "caches, memory, threads and very short loops are simulated");
  return result;
}

}  // namespace loopcast
