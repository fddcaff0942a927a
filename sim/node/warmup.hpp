// Tells when the caches hold what they would hold if nothing had been skipped.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "models/cache/homes.hpp"
#include "sim/node/roster.hpp"

namespace loopcast::node {

/// The `CacheSampler` reports each turn's misses, by cache: to `skip` if they were estimated, and
/// to `trace` if they were simulated. Effort is in about nanoseconds of the host's, and counts from
/// the start of the sampler's present phase.
class Warmup {
 public:
  /// Small caches are warmed for up to this effort, and large ones for longer.
  static constexpr double usual_effort = 5e7;

  Warmup(const Machine& machine, const Roster& roster, const cost::Homes& homes);

  void begin_skipping() { std::ranges::fill(missed_, 0); }
  void begin_tracing() { std::ranges::fill(taken_, 0); }
  void skip(std::span<const double> misses);
  void trace(int core, std::span<const double> misses);

  bool is_warm(double effort) const;
  bool is_filling(double effort) const;

 private:
  int copies_of(std::size_t level) const;
  double lines_in(std::size_t level) const;
  double margin(std::size_t level) const;
  double lines_to_fill(std::size_t level) const;
  double longest_warming() const;

  const Machine& machine_;
  const Roster& roster_;
  const cost::Homes& homes_;
  std::vector<double> missed_, taken_;  ///< Lines by cache: while skipping, and while tracing.
  /// By cache and by copy: the lines taken in since there have been so many `threads_`.
  std::vector<std::vector<double>> filled_;
  std::size_t threads_ = 0;
};

}  // namespace loopcast::node
