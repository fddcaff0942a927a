// The rule for when an estimate has settled.
#include "validation/native/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "validation/host/strain.hpp"
#include "validation/statistics.hpp"

namespace loopcast::native {
namespace {

constexpr std::size_t fewest_processes = 3;
constexpr std::size_t most_processes = 9;
constexpr double budget_s = 3;
constexpr double patience_s = 8;
constexpr double settled_noise = 0.02;
/// Past the budget, a third run is made only if the first two disagree by more than this.
constexpr double tolerable_noise = 0.05;

}  // namespace

void Runs::add(const std::vector<std::vector<double>>& rows, double least) {
  all_.emplace_back();
  strains_.emplace_back();
  for (const std::vector<double>& row : rows) {
    all_.back().push_back(row.at(0));
    strains_.back().push_back(row.at(1));
  }
  least_ = least;
}

Timings Runs::calm() const {
  Timings calm;
  for (std::size_t process = 0; process < all_.size(); ++process) {
    std::vector<double> times;
    for (std::size_t at = 0; at < all_[process].size(); ++at) {
      if (is_calm(strains_[process][at], least_)) times.push_back(all_[process][at]);
    }
    if (!times.empty()) calm.push_back(std::move(times));
  }
  return calm;
}

Estimate estimate(const Timings& timings) {
  std::vector<double> by_process;
  for (const std::vector<double>& times : timings) by_process.push_back(lower_quartile(times));
  const double time_s = lower_quartile(by_process);
  const std::vector<double>& spread = timings.size() > 1 ? by_process : timings[0];
  const double typical =
      spread.size() == 2 ? std::max(spread[0], spread[1]) : quantile(spread, 0.5);
  return {time_s, time_s > 0 ? typical / time_s - 1 : 0};
}

Estimate estimate(const Runs& runs) {
  const Timings calm = runs.calm();
  const Estimate of_all = estimate(runs.all());
  if (calm.empty()) return of_all;
  const Estimate of_calm = estimate(calm);
  return of_calm.time_s <= of_all.time_s ? of_calm : of_all;
}

std::optional<Estimate> confirmed(const Timings& timings, double probed_s, double spent_s) {
  const double time_s = estimate(timings).time_s;
  const double difference = std::abs(probed_s / time_s - 1);
  if (2 * spent_s < budget_s || difference > tolerable_noise) return std::nullopt;
  return Estimate{time_s, difference};
}

bool wants_more(const Timings& timings, double spent_s) {
  std::size_t runs = 0;
  for (const std::vector<double>& times : timings) runs += times.size();
  if (runs < 2) return true;
  const double noise = estimate(timings).noise;
  if (spent_s > budget_s) return runs < 3 && noise > tolerable_noise;
  return timings.size() < fewest_processes ||
         (timings.size() < most_processes && noise > settled_noise);
}

bool wants_more(const Runs& runs, double spent_s) {
  const Timings calm = runs.calm();
  const auto processes = static_cast<double>(runs.all().size());
  // The readings at its two ends say little about a long run.
  if (spent_s * fewest_processes > budget_s * processes) return wants_more(runs.all(), spent_s);
  if (calm.size() < fewest_processes) return spent_s < patience_s;
  return wants_more(calm, spent_s);
}

}  // namespace loopcast::native
