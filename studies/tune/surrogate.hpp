// A Gaussian process that guesses the times of untried points from those of tried ones.
#pragma once

#include <memory>
#include <vector>

#include "studies/analysis/algebra.hpp"
#include "studies/tune/search.hpp"

namespace loopcast::tune {

struct Observation {
  std::size_t point = 0;
  double time_s = 0;
};

/// Tells `tune` which points are worth simulating next. The search keeps one, and the `Space` must
/// outlive it. In each step, the search calls `fit` with the times that it knows, and then ranks
/// untried points by their `promise`. A fit replaces the earlier observations, and only the weights
/// of the axes carry over.
class Surrogate {
 public:
  explicit Surrogate(const Space& space);

  /// Fits the process to at least one observation. It also moves each axis's weight one step
  /// towards its most likely value.
  void fit(const std::vector<Observation>& observations);
  /// The expected improvement on the best time seen (Jones, Schonlau and Welch, 1998).
  double promise(std::size_t point) const;

 private:
  double covariance(std::size_t a, std::size_t b) const;
  double factorize();

  const Space& space_;
  std::vector<double> weights_;  ///< By axis: how fast the covariance falls along it.
  std::vector<std::size_t> points_;
  std::vector<double> scores_;  ///< Centred; less is better.
  std::unique_ptr<analysis::Cholesky> system_;
  std::vector<double> whitened_;
  double variance_ = 1;
};

}  // namespace loopcast::tune
