#include "models/policy/cross_validation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

namespace loopcast::policy {
namespace {

int most_measured(const Example& example) {
  return example.speedups.empty() ? 1 : example.speedups.rbegin()->first;
}

/// An interpolated speed-up would be a guess, and no ground for a score.
int nearest_measured(const Speedups& speedups, int threads) {
  const auto apart = [&](int count) { return std::abs(std::log(1.0 * count / threads)); };
  int nearest = 1;
  for (const auto& measured : speedups) {
    if (apart(measured.first) < apart(nearest)) nearest = measured.first;
  }
  return nearest;
}

Score score(std::span<const Example> examples, int draws,
            const std::function<int(const Example&)>& choose) {
  Score total;
  for (const Example& example : examples) {
    for (int draw = 0; draw < draws; ++draw) {
      const double reached =
          efficiency(example.speedups, nearest_measured(example.speedups, choose(example)));
      total.efficiency += reached / draws / static_cast<double>(examples.size());
      if (reached > 0.8) (reached == 1 ? total.best : total.good) += 1.0 / draws;
    }
  }
  return total;
}

Score leave_out(std::span<const Example> examples, Method method,
                bool (*together)(const Example&, const Example&)) {
  return score(examples, 1, [&](const Example& judged) {
    Knowledge knowledge(method);
    for (const Example& other : examples) {
      if (!together(judged, other)) knowledge.add(other);
    }
    return knowledge.choose(judged.features, most_measured(judged));
  });
}

}  // namespace

double efficiency(const Speedups& speedups, int threads) {
  const int most = speedups.empty() ? 1 : speedups.rbegin()->first;
  const int best = best_count(speedups, most);
  if (threads == best) return 1;
  const double reached = speedup_at(speedups, threads);
  return reached <= 1 ? 0 : reached / speedup_at(speedups, best);
}

Score score_fixed(std::span<const Example> examples, int threads) {
  return score(examples, 1, [&](const Example&) { return threads; });
}

Score leave_one_out(std::span<const Example> examples, Method method) {
  return leave_out(examples, method, [](const Example& a, const Example& b) { return &a == &b; });
}

Score leave_workload_out(std::span<const Example> examples, Method method) {
  return leave_out(examples, method,
                   [](const Example& a, const Example& b) { return a.workload == b.workload; });
}

Score train_on_some(std::span<const Example> examples, Method method, std::size_t training,
                    int draws, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  return score(examples, draws, [&](const Example& judged) {
    std::vector<const Example*> others;
    for (const Example& other : examples) {
      if (&other != &judged) others.push_back(&other);
    }
    Knowledge knowledge(method);
    // std::shuffle would draw differently with each standard library.
    for (std::size_t at = 0; at < std::min(training, others.size()); ++at) {
      std::swap(others[at], others[at + random() % (others.size() - at)]);
      knowledge.add(*others[at]);
    }
    return knowledge.choose(judged.features, most_measured(judged));
  });
}

}  // namespace loopcast::policy
