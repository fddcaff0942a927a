#include "studies/report/notable_runs.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "common/quantity.hpp"

namespace loopcast::report {
namespace {

/// A run with this share of another's accesses solves the same problem.
constexpr double same_size = 0.98;
/// A run with this share of the ideal speed-up gives no cause to look at it.
constexpr double sound_scaling = 0.9;

constexpr std::size_t most_cheap_runs = 12;
/// Of all runs together, in accesses of a program that is read.
constexpr double most_cheap_cost = 2e8;
constexpr double executed_access_cost = 20, message_cost = 1000;

double figure(const SavedResults& results, std::size_t row, std::string_view column,
              double otherwise = 0) {
  return parse_number(SavedRow{&results, row}.cell(column)).value_or(otherwise);
}

std::vector<std::size_t> finished_rows(const SavedResults& results) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < results.cells.rows.size(); ++row) {
    if (SavedRow{&results, row}.cell("status") != "failed") rows.push_back(row);
  }
  return rows;
}

/// The row's settings other than its threads and ranks.
std::vector<std::string> curve_of(const SavedResults& results, std::size_t row) {
  std::vector<std::string> settings;
  for (std::size_t column = 0; column < results.cells.column("status").value_or(0); ++column) {
    const std::string& name = results.cells.header[column];
    if (name != "threads" && name != "ranks")
      settings.push_back(results.cells.rows[row].cells[column]);
  }
  return settings;
}

/// A run's share of the ideal speed-up is taken over the like run on the fewest cores, if they
/// solve one problem, and its parallel efficiency stands in otherwise.
std::optional<std::size_t> worst_scaling(const SavedResults& results,
                                         const std::vector<std::size_t>& rows,
                                         const std::vector<int>& problems) {
  const auto cores = [&](std::size_t row) {
    return figure(results, row, "threads", 1) * figure(results, row, "ranks", 1);
  };
  const auto core_s = [&](std::size_t row) { return cores(row) * figure(results, row, "time_s"); };
  std::map<std::vector<std::string>, std::size_t> baselines;
  for (const std::size_t row : rows) {
    std::size_t& baseline = baselines.try_emplace(curve_of(results, row), row).first->second;
    if (cores(row) < cores(baseline)) baseline = row;
  }
  std::optional<std::size_t> worst;
  double least = sound_scaling;
  for (const std::size_t row : rows) {
    const std::size_t baseline = baselines.at(curve_of(results, row));
    const double share = baseline != row && problems[baseline] == problems[row]
                             ? core_s(baseline) / core_s(row)
                             : figure(results, row, "parallel_efficiency", 1);
    if (share < least) {
      least = share;
      worst = row;
    }
  }
  return worst;
}

}  // namespace

std::vector<int> problems_of(const SavedResults& results) {
  std::vector<std::pair<double, std::size_t>> sizes;
  for (const std::size_t row : finished_rows(results))
    sizes.emplace_back(figure(results, row, "accesses"), row);
  std::ranges::sort(sizes, std::greater());
  std::vector<int> problems(results.cells.rows.size());
  int problem = 0;
  double most = sizes.empty() ? 0 : sizes[0].first;
  for (const auto& [accesses, row] : sizes) {
    if (accesses < same_size * most) {
      ++problem;
      most = accesses;
    }
    problems[row] = problem;
  }
  return problems;
}

std::vector<NotableRun> notable_runs(const SavedResults& results) {
  const std::vector<std::size_t> rows = finished_rows(results);
  if (rows.empty()) return {};
  const std::vector<int> problems = problems_of(results);
  std::vector<std::size_t> largest = rows;
  std::erase_if(largest, [&](std::size_t row) { return problems[row] > 0; });
  const auto time_s = [&](std::size_t row) { return figure(results, row, "time_s"); };
  const std::string among = largest.size() < rows.size() ? " of the largest" : "";

  std::vector<NotableRun> notable;
  const auto add = [&](std::size_t row, const std::string& role) {
    if (std::ranges::find(notable, row, &NotableRun::row) == notable.end())
      notable.push_back({row, role});
  };
  add(std::ranges::min(largest, {}, time_s), "fastest" + among);
  add(std::ranges::max(largest, {}, time_s), "slowest" + among);
  if (const auto worst = worst_scaling(results, rows, problems)) add(*worst, "scales worst");
  return notable;
}

std::vector<std::size_t> cheap_runs(const SavedResults& results) {
  std::vector<std::size_t> rows = finished_rows(results);
  double cost = 0;
  for (const std::size_t row : rows) {
    const bool executed = SavedRow{&results, row}.cell("method") == "execute";
    cost += figure(results, row, "accesses") * (executed ? executed_access_cost : 1) +
            figure(results, row, "messages") * message_cost;
  }
  if (rows.size() > most_cheap_runs || cost > most_cheap_cost) rows.clear();
  return rows;
}

}  // namespace loopcast::report
