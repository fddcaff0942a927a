#include "studies/tune/search.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "studies/tune/surrogate.hpp"

namespace loopcast::tune {
namespace {

/// Fixed, so that the answer does not depend on the number of jobs.
constexpr std::size_t batch_size = 4;
constexpr std::size_t most_candidates = 1000;
/// Fitting takes cubic time.
constexpr std::size_t most_fitted = 200;

class Search {
 public:
  Search(const Space& space, std::uint64_t seed, const Evaluate& evaluate)
      : space_(space),
        evaluate_(evaluate),
        random_(seed),
        surrogate_(space),
        untried_(space.points.size()) {
    std::iota(untried_.begin(), untried_.end(), 0);
  }

  std::size_t tried() const { return seen_.size(); }
  bool is_stopped() const { return is_stopped_; }

  /// Each next point has the levels that have been used least, as in a Latin hypercube.
  void start(std::size_t count) {
    std::vector<std::vector<int>> uses;
    uses.reserve(space_.positions.size());
    for (const auto& levels : space_.positions) uses.emplace_back(levels.size());
    const auto use_of = [&](std::size_t point) {
      int sum = 0;
      for (std::size_t axis = 0; axis < uses.size(); ++axis)
        sum += uses[axis][space_.points[point][axis]];
      return sum;
    };
    std::vector<std::size_t> batch;
    while (batch.size() < count) {
      const std::vector<std::size_t> sample =
          batch.empty() ? std::vector<std::size_t>{0} : sample_of(20);
      take(*std::min_element(sample.begin(), sample.end(),
                             [&](auto a, auto b) { return use_of(a) < use_of(b); }),
           batch);
      for (std::size_t axis = 0; axis < uses.size(); ++axis)
        ++uses[axis][space_.points[batch.back()][axis]];
    }
    run(batch);
  }

  /// Half of a batch differs from the best point in one setting, which finds the dips that the
  /// surrogate smooths over. The rest comes from anywhere.
  void step(std::size_t count) {
    std::vector<Observation> fitted = seen_;
    for (std::size_t next = most_fitted / 2; next < most_fitted && fitted.size() > most_fitted;
         ++next) {
      std::swap(fitted[next], fitted[next + random_() % (fitted.size() - next)]);
    }
    fitted.resize(std::min(fitted.size(), most_fitted));
    surrogate_.fit(fitted);

    std::vector<std::size_t> batch, near;
    for (const std::size_t point : untried_) {
      if (differences(point, seen_[0].point) <= 1 && near.size() < most_candidates)
        near.push_back(point);
    }
    take_most_promising(near, count / 2, batch);
    take_most_promising(sample_of(most_candidates), count, batch);
    run(batch);
  }

 private:
  std::size_t differences(std::size_t a, std::size_t b) const {
    const std::vector<int>& levels = space_.points[a];
    return std::inner_product(levels.begin(), levels.end(), space_.points[b].begin(),
                              std::size_t{0}, std::plus(), std::not_equal_to());
  }

  std::vector<std::size_t> sample_of(std::size_t count) {
    count = std::min(count, untried_.size());
    for (std::size_t next = 0; next < count; ++next) {
      std::swap(untried_[next], untried_[next + random_() % (untried_.size() - next)]);
    }
    return {untried_.begin(), untried_.begin() + static_cast<std::ptrdiff_t>(count)};
  }

  void take(std::size_t point, std::vector<std::size_t>& batch) {
    batch.push_back(point);
    std::erase(untried_, point);
  }

  void take_most_promising(const std::vector<std::size_t>& candidates, std::size_t until,
                           std::vector<std::size_t>& batch) {
    std::vector<std::pair<double, std::size_t>> ranked;
    ranked.reserve(candidates.size());
    for (const std::size_t point : candidates)
      ranked.emplace_back(-surrogate_.promise(point), point);
    std::sort(ranked.begin(), ranked.end());
    for (std::size_t rank = 0; rank < ranked.size() && batch.size() < until; ++rank)
      take(ranked[rank].second, batch);
  }

  void run(const std::vector<std::size_t>& batch) {
    const std::vector<double> times = evaluate_(batch);
    is_stopped_ = times.size() < batch.size();
    if (is_stopped_) return;
    for (std::size_t index = 0; index < batch.size(); ++index)
      seen_.push_back({batch[index], times[index]});
    std::stable_sort(seen_.begin(), seen_.end(),
                     [](const auto& a, const auto& b) { return a.time_s < b.time_s; });
  }

  const Space& space_;
  const Evaluate& evaluate_;
  std::mt19937_64 random_;
  Surrogate surrogate_;
  std::vector<std::size_t> untried_;
  std::vector<Observation> seen_;  ///< Fastest first.
  bool is_stopped_ = false;
};

}  // namespace

void search(const Space& space, std::size_t budget, std::uint64_t seed, const Evaluate& evaluate,
            bool may_stop) {
  if (budget >= space.points.size() && !may_stop) {
    std::vector<std::size_t> all(space.points.size());
    std::iota(all.begin(), all.end(), 0);
    evaluate(all);
    return;
  }
  Search search(space, seed, evaluate);
  search.start(std::min(budget, std::clamp<std::size_t>(budget / 5, batch_size, most_fitted / 2)));
  while (search.tried() < budget && !search.is_stopped())
    search.step(std::min(batch_size, budget - search.tried()));
}

}  // namespace loopcast::tune
