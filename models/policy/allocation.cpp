#include "models/policy/allocation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

namespace loopcast::policy {
namespace {

struct Weight {
  double Features::* feature;
  double nearest;
  double rescaled;
};

/// A weight of 1 is the worth of a factor of two, or in the paper's four counts, of one more.
constexpr std::array feature_weights{
    Weight{&Features::depth, 2, 0.5},    Weight{&Features::size, 2, 0},
    Weight{&Features::arrays, 1, 0},     Weight{&Features::statements, 2, 0},
    Weight{&Features::references, 1, 0}, Weight{&Features::trips, 0, 0.1},
    Weight{&Features::work, 0, 1},       Weight{&Features::footprint, 0, 0.5},
};

/// Loops closer than this are one category.
constexpr double category_radius = 0.25;
constexpr std::size_t neighbours = 5;

double distance(Method method, const Features& a, const Features& b) {
  double sum = 0;
  for (const Weight& weight : feature_weights) {
    const double factor = method == Method::Nearest ? weight.nearest : weight.rescaled;
    if (factor == 0) continue;
    const double x = a.*weight.feature;
    const double y = b.*weight.feature;
    const bool counts = method == Method::Nearest && weight.feature != &Features::size;
    const double apart = factor * (counts ? x - y : std::log2((1 + x) / (1 + y)));
    sum += apart * apart;
  }
  return std::sqrt(sum);
}

/// The distance and index of up to `count` categories, nearest first.
std::vector<std::pair<double, std::size_t>> nearest(Method method,
                                                    const std::vector<Category>& categories,
                                                    const Features& features, std::size_t count) {
  std::vector<std::pair<double, std::size_t>> found;
  found.reserve(categories.size());
  for (std::size_t at = 0; at < categories.size(); ++at) {
    found.emplace_back(distance(method, categories[at].features, features), at);
  }
  count = std::min(count, found.size());
  std::ranges::partial_sort(found, found.begin() + static_cast<std::ptrdiff_t>(count));
  found.resize(count);
  return found;
}

/// The busiest thread's share of the iterations.
double largest_share(double trips, int threads) {
  trips = std::max(1.0, std::round(trips));
  return std::ceil(trips / threads) / trips;
}

/// The speed-ups that `features` would have with the category's overheads. An overhead is what a
/// team took beyond its share of the serial time.
std::vector<double> rescaled_speedups(const Category& category, const Features& features,
                                      int most_threads) {
  const double growth = (1 + features.work) / (1 + category.features.work);
  Speedups overheads;
  for (const auto& [threads, speedup] : category.speedups) {
    overheads[threads] = 1 / speedup - largest_share(category.features.trips, threads);
  }
  overheads[1] = 0;
  std::vector<double> speedups(most_threads + 1);
  const int most = std::min(most_threads, overheads.rbegin()->first);
  for (int threads = 1; threads <= most; ++threads) {
    const double overhead = speedup_at(overheads, threads);
    const double share = largest_share(features.trips, threads);
    // What more caches gain is a part of the work, and does not shrink as the loop grows.
    speedups[threads] =
        1 / std::max(share / 4, share + (overhead < 0 ? overhead : overhead / growth));
  }
  return speedups;
}

}  // namespace

Knowledge::Knowledge(Method method, std::vector<Category> categories)
    : method_(method), categories_(std::move(categories)) {}

void Knowledge::add(const Example& example) {
  const auto found = nearest(method_, categories_, example.features, 1);
  if (found.empty() || found[0].first > category_radius) {
    categories_.push_back({{example.name}, 1, example.features, example.speedups});
    return;
  }
  Category& category = categories_[found[0].second];
  const double part = 1.0 / ++category.examples;
  for (const Weight& weight : feature_weights) {
    double& mean = category.features.*weight.feature;
    mean += part * (example.features.*weight.feature - mean);
  }
  for (const auto& [threads, speedup] : example.speedups) {
    double& mean = category.speedups.try_emplace(threads, speedup).first->second;
    mean += part * (speedup - mean);
  }
  if (std::ranges::count(category.loops, example.name) == 0) category.loops.push_back(example.name);
}

int Knowledge::choose(const Features& features, int most_threads) const {
  most_threads = std::max(most_threads, 1);
  const auto found = nearest(method_, categories_, features, neighbours);
  if (found.empty()) return most_threads;
  if (method_ == Method::Nearest) {
    // Equally near categories, as on both sides of a size, count as one: their geometric mean.
    Speedups product = categories_[found[0].second].speedups;
    for (std::size_t at = 1; at < found.size() && found[at].first <= 1.01 * found[0].first; ++at) {
      for (auto& [threads, speedup] : product)
        speedup *= speedup_at(categories_[found[at].second].speedups, threads);
    }
    return best_count(product, most_threads);
  }
  // Each neighbour votes for every count, with the share of its best speed-up that the count has.
  std::vector<double> votes(most_threads + 1);
  for (const auto& [apart, index] : found) {
    const std::vector<double> speedups =
        rescaled_speedups(categories_[index], features, most_threads);
    const double weight = 1 / (category_radius + apart * apart) / std::ranges::max(speedups);
    for (int threads = 1; threads <= most_threads; ++threads) {
      votes[threads] += weight * speedups[threads];
    }
  }
  return static_cast<int>(std::ranges::max_element(votes) - votes.begin());
}

double speedup_at(const Speedups& speedups, int threads) {
  const auto above = speedups.lower_bound(threads);
  if (above != speedups.end() && above->first == threads) return above->second;
  const auto [count, speedup] =
      above == speedups.begin() ? Speedups::value_type{1, 1.0} : *std::prev(above);
  if (above == speedups.end()) return speedup;
  return speedup + (above->second - speedup) * (threads - count) / (above->first - count);
}

int best_count(const Speedups& speedups, int most_threads) {
  int best = 1;
  for (const auto& measured : speedups) {
    const int threads = std::min(measured.first, most_threads);
    if (speedup_at(speedups, threads) > speedup_at(speedups, best)) best = threads;
  }
  return best;
}

}  // namespace loopcast::policy
