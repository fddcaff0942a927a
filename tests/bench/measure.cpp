#include "tests/bench/measure.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <iterator>
#include <sstream>
#include <stdexcept>

namespace loopcast::bench {
namespace {

double cpu_s() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

std::vector<double> in_child(const std::function<std::vector<double>()>& work) {
  const ForkedResult result = run_forked([&] { return fmt::to_string(fmt::join(work(), " ")); });
  if (result.error) throw Error(*result.error);
  if (!result.ok()) throw std::runtime_error(result.failure);
  std::istringstream numbers(result.value);
  return {std::istream_iterator<double>(numbers), {}};
}

}  // namespace

Case Case::with(const test::Params& changes) const {
  Case changed = *this;
  for (const auto& [name, value] : changes) changed.params[name] = value;
  return changed;
}

Simulation simulate_apart(const Case& one, Fidelity fidelity) {
  const std::vector<double> found = in_child([&] {
    const double start_s = cpu_s();
    Point point = one.point();
    point.settings.fidelity = fidelity;
    const double loaded_s = cpu_s();
    const Result result = simulate(point);
    std::vector<double> numbers{loaded_s - start_s, cpu_s() - loaded_s, result.time_s,
                                result.noise.value_or(0),
                                static_cast<double>(result.counts.accesses)};
    for (const std::uint64_t misses : result.counts.misses)
      numbers.push_back(static_cast<double>(misses));
    return numbers;
  });
  return {found[0], found[1], found[2], found[3], found[4], {found.begin() + 5, found.end()}};
}

/// From a process of its own, so that the peak is this command's.
Usage measure(const std::vector<std::string>& command, const ProcessOptions& options) {
  const std::vector<double> found = in_child([&] {
    const ProcessResult run = run_program(command, options);
    if (!run.ending.ok())
      throw std::runtime_error(command[0] + " " + to_string(run.ending) + ": " + run.err);
    rusage used{};
    getrusage(RUSAGE_CHILDREN, &used);
    return std::vector{
        static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
            1e-6 * static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec),
        static_cast<double>(used.ru_maxrss) / 1024};
  });
  return {found[0], found[1]};
}

void add_row(const std::string& name, std::function<double(benchmark::UserCounters&)> body) {
  const auto run = [body = std::move(body)](benchmark::State& state) {
    for ([[maybe_unused]] auto round : state) {
      try {
        state.SetIterationTime(body(state.counters));
      } catch (const std::exception& failure) {
        state.SkipWithError(failure.what());
        break;
      }
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

std::vector<double> Figures::sorted() const {
  if (values_.empty()) throw std::runtime_error("none of its rows was run");
  std::vector<double> values = values_;
  std::ranges::sort(values);
  return values;
}

double Figures::geometric_mean() const {
  double logs = 0;
  for (const double value : sorted()) logs += std::log(value);
  return std::exp(logs / static_cast<double>(values_.size()));
}

double Figures::median() const {
  const std::vector<double> values = sorted();
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace loopcast::bench
