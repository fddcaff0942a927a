// Sets of integer values of symbols, decided by isl. No other file of the project sees isl.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "workloads/dependence/symbols.hpp"

struct isl_ctx;
struct isl_set;
struct isl_pw_aff;

namespace loopcast::dependence {

/// Every operation throws TooComplex once the solver's work limit is reached.
class Set {
 public:
  /// Takes ownership.
  explicit Set(isl_set* set);

  bool empty() const;
  Set operator&(const Set& other) const;
  Set operator-(const Set& other) const;
  /// The values of the other symbols for which some values of the chosen ones are in the set.
  Set without(const std::function<bool(int symbol)>& chosen) const;
  /// A superset that is described without divisions.
  Set widened() const;
  /// As a union of intersections of inequalities `p >= 0`. The set must hold no divisions.
  std::vector<std::vector<Poly>> inequalities() const;
  /// A member, by symbol, with each of `small` as near zero as the ones before it allow.
  std::map<int, std::int64_t> sample(const std::vector<int>& small) const;

 private:
  friend class Solver;
  isl_set* copy() const;

  std::shared_ptr<isl_set> set_;
};

/// Each `Context` has one, which must outlive its sets. Work comes in rounds: `allow` starts one,
/// then come the questions, and `used` ends it. What it has translated for isl is kept for later
/// rounds.
class Solver {
 public:
  explicit Solver(Symbols& symbols);

  /// Allows so many more of isl's operations, counted from now.
  void allow(unsigned long operations);
  /// About how many of those have been used.
  unsigned long used();
  /// Where `condition` holds, with every unknown in the range of its type.
  Set where(const Poly& condition);
  bool possible(const Poly& condition) { return condition != 0 && !where(condition).empty(); }

 private:
  using Value = std::shared_ptr<isl_pw_aff>;

  Set holds(const Poly& condition);
  Value constant(std::int64_t number);
  Value value(const Poly& poly);
  Value value_of_symbol(int symbol);

  Symbols& symbols_;
  std::shared_ptr<isl_ctx> context_;
  std::map<int, Set> conditions_;
  std::map<int, Value> values_;
  bool is_in_round_ = false;
};

}  // namespace loopcast::dependence
