// Finds the references that two iterations of a loop make to one place, and how sure that is.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "workloads/dependence/view.hpp"

namespace loopcast::dependence {

enum class ConflictKind {
  Conditional,  ///< It depends on values that are fixed when the loop starts.
  Subscript,    ///< It depends on values that change in the loop and are not followed.
  Aliased,      ///< It depends on where pointers point.
  Certain,      ///< It happens once the loops are long enough and the branches go that way.
};

struct Conflict {
  ConflictKind kind = ConflictKind::Conditional;
  const Reference* first = nullptr;
  const Reference* second = nullptr;
  bool proven = false;        ///< Certain, with no branch on unknown data in the way.
  bool by_input = false;      ///< Conditional, and certain for some command line.
  bool spoils_copy = false;   ///< It makes a private copy wrong, even on one thread.
  std::string text, example;  ///< The second if `by_input`.
  /// Conditional: the fixed values for which it may happen, and those that make the loops long.
  std::optional<Set> when, long_loops;
  std::set<int> index_regions;  ///< Subscript: the arrays that those values come from.
};

/// Whether `a` and `b` are parts of updates that may be made in any order.
bool commute(const Reference& a, const Reference& b);

class Conflicts {
 public:
  /// Says whether a pair of references is of interest.
  using Filter = std::function<bool(const Reference&, const Reference&)>;

  /// The loop must be counted.
  explicit Conflicts(View& view);

  /// Those among the references to one region. The list ends at the first that is proven.
  std::vector<Conflict> within(int region, const Filter& wanted);
  /// Where `a` is made up to so many iterations after `b`; 0 for any number.
  Set follows_within(std::int64_t iterations);
  /// `a` and `b` refer to one region. `only` limits the instances of `a`.
  std::optional<Conflict> between(const Reference& a, const Reference& b,
                                  const std::optional<Set>& only = std::nullopt);
  /// One for each pair of regions that may share memory, of which one is written.
  std::vector<Conflict> across_regions(bool trusts_extents = true);

 private:
  bool plainly_apart(const Reference& a, const Reference& b) const;
  std::string doubt_about_rows(const Reference& a, const Reference& b, const Poly& ordered);
  std::set<int> obscure_leaves(const Poly& place);
  bool ignores_the_counter(const Reference& a, const Reference& b);
  Set certain_instances(const Reference& a, const Reference& b, const Poly& both_run);
  Set long_loops(const Reference& a, const Reference& b);
  /// The values, of what is fixed when the loop starts, that some member has.
  Set fixed_values(const Set& instances) const;
  std::string witness(const Reference& a, const Reference& b, const Set& instances);

  View& view_;
  Symbols& symbols_ = view_.symbols;
  Substitution other_ = other_iteration(symbols_, view_.loop);
  Poly counter_ = Poly::of_symbol(view_.instance.counter);
  Poly twin_ = other_(counter_);
  Poly step_ = view_.resolved(view_.instance.step) * view_.instance.sign();
};

}  // namespace loopcast::dependence
