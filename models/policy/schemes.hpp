// The three general schemes of Voss and Eigenmann, "Dynamically Adaptive Parallel Programs".
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "models/policy/policy.hpp"

namespace loopcast::policy {

/// Verifies that an optimization applies, and then runs with it or without. It verifies again when
/// the inputs or the trip count change.
class BinarySelection final : public Policy {
 public:
  enum Value : std::int64_t { Without, With, Verify };

  Choice decide(const Conditions& conditions) override;
  /// Any verdict but Conflict passes.
  void observe(const Observation& observation) override;

 private:
  Conditions verified_;
  std::optional<bool> passed_;
};

enum class Scheme {
  Kary,       ///< Tries every candidate, and keeps the fastest.
  Iterative,  ///< Steps on until a candidate is slower than the one before, and keeps that one.
};

/// One search among candidates, in their order. Of equals, the first wins.
class Search {
 public:
  /// There must be a candidate.
  Search(Scheme scheme, std::vector<std::int64_t> candidates);

  Choice choice() const;
  /// Of `choice()`; ignored once the search has settled.
  void report(double cost);

 private:
  Scheme scheme_;
  std::vector<std::int64_t> candidates_;
  std::size_t next_ = 0;
  std::size_t best_ = 0;
  double best_cost_ = 0;
};

/// k-ary selection and iterative modification. There is one search for each team size and each
/// power of two of the trip count, so a loop that returns to an earlier size has no new trials.
/// Changed inputs start all of them afresh.
class Selection final : public Policy {
 public:
  using Candidates = std::function<std::vector<std::int64_t>(const Conditions&)>;

  Selection(Scheme scheme, Candidates candidates);
  Selection(Scheme scheme, std::vector<std::int64_t> candidates);
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;

  Choice decide(const Conditions& conditions) override;
  void observe(const Observation& observation) override;

 private:
  using Key = std::pair<int, int>;

  Scheme scheme_;
  Candidates candidates_;
  std::map<Key, Search> searches_;
  Search* current_ = nullptr;
  Key key_;
  std::uint64_t inputs_ = 0;
  double work_ = 1;
};

/// Equal for trip counts that round to the same power of two.
int size_class(std::int64_t trips);

}  // namespace loopcast::policy
