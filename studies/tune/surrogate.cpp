#include "studies/tune/surrogate.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numbers>
#include <numeric>

namespace loopcast::tune {
namespace {

/// Times jump where a count divides evenly or a cache fills, so some of their variance is noise.
constexpr double noise = 0.01;
/// Scores are log(log(time / best) + this), which spreads out the times near the best.
constexpr double resolution = 0.1;
constexpr double least_weight = 0.03;
constexpr double most_weight = 16;
/// The deviation of a weight's logarithm before any point is seen.
constexpr double weight_prior = 1.5;

}  // namespace

Surrogate::Surrogate(const Space& space) : space_(space), weights_(space.positions.size(), 1) {}

/// The product of an exponential kernel for each axis, which assumes no smoothness.
double Surrogate::covariance(std::size_t a, std::size_t b) const {
  double sum = 0;
  for (std::size_t axis = 0; axis < weights_.size(); ++axis) {
    const int first = space_.points[a][axis];
    const int second = space_.points[b][axis];
    if (first == second) continue;
    const double x = space_.positions[axis][first];
    const double y = space_.positions[axis][second];
    // Unordered levels branch off the middle of the axis, which keeps the kernel positive definite.
    const auto from_middle = [](double position) {
      return std::isnan(position) ? 0.25 : std::abs(position - 0.5);
    };
    sum += weights_[axis] * (std::isnan(x + y) ? from_middle(x) + from_middle(y) : std::abs(x - y));
  }
  return std::exp(-sum);
}

/// Returns the logarithm of the weights' posterior probability, but for a constant.
double Surrogate::factorize() {
  const std::size_t count = points_.size();
  std::vector<double> matrix(count * count, 1 + noise);
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      matrix[a * count + b] = matrix[b * count + a] = covariance(points_[a], points_[b]);
    }
  }
  system_ = std::make_unique<analysis::Cholesky>(matrix, count);
  whitened_ = system_->whiten(scores_);
  variance_ = analysis::dot(whitened_, whitened_) / static_cast<double>(count) + 1e-12;
  double penalty = static_cast<double>(count) * std::log(variance_) + system_->log_determinant();
  for (const double weight : weights_) penalty += std::pow(std::log(weight) / weight_prior, 2);
  return -penalty / 2;
}

void Surrogate::fit(const std::vector<Observation>& observations) {
  assert(!observations.empty());
  double best_s = INFINITY, worst_s = 0;
  for (const Observation& seen : observations) {
    best_s = std::min(best_s, seen.time_s);
    if (std::isfinite(seen.time_s)) worst_s = std::max(worst_s, seen.time_s);
  }
  points_.clear();
  scores_.clear();
  for (const Observation& seen : observations) {
    const double ratio = std::min(seen.time_s, 2 * worst_s) / best_s;
    points_.push_back(seen.point);
    scores_.push_back(
        std::log(std::log(std::isfinite(ratio) ? std::max(ratio, 1.0) : 1) + resolution));
  }
  const double mean =
      std::accumulate(scores_.begin(), scores_.end(), 0.0) / static_cast<double>(scores_.size());
  for (double& score : scores_) score -= mean;

  double best = factorize();
  for (double& weight : weights_) {
    const double start = weight;
    double kept = start;
    for (const double factor : {0.5, 2.0}) {
      weight = std::clamp(start * factor, least_weight, most_weight);
      if (const double likelihood = factorize(); likelihood > best) {
        best = likelihood;
        kept = weight;
      }
    }
    weight = kept;
  }
  factorize();
}

double Surrogate::promise(std::size_t point) const {
  assert(system_ != nullptr);  // Otherwise there has been no `fit`.
  std::vector<double> covariances;
  covariances.reserve(points_.size());
  for (const std::size_t other : points_) covariances.push_back(covariance(point, other));
  const std::vector<double> whitened = system_->whiten(covariances);
  const double deviation =
      std::sqrt(variance_ * std::max(1 + noise - analysis::dot(whitened, whitened), noise));
  const double z =
      (*std::min_element(scores_.begin(), scores_.end()) - analysis::dot(whitened, whitened_)) /
      deviation;
  using std::numbers::pi, std::numbers::sqrt2;
  return deviation * (z * std::erfc(-z / sqrt2) / 2 + std::exp(-z * z / 2) / std::sqrt(2 * pi));
}

}  // namespace loopcast::tune
