// One parallel region of a model: which threads make each shared reference, and between which
// barriers.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "workloads/dependence/view.hpp"

namespace loopcast::dependence {

/// A reference to shared memory, at an address that the analysis can follow.
struct Touch {
  Reference reference;
  /// The `for`, `section`, `single` or `master` around it. Null where every thread makes it.
  const Construct* construct = nullptr;
  bool writes = false;
  std::uint64_t locks = 0;  ///< All of them, if it is part of a `reduction` clause's combining.
  bool selective = false;   ///< It is under a condition on which the threads may differ.
  bool by_number = false;   ///< They differ on it only by their numbers.
  int phase = 0;            ///< How many barriers come before it in the text.
  int waits = 0;            ///< How many loops that wait for a flag do, unless it is that flag.
};

class Team {
 public:
  /// `region` is a `parallel` among the model's constructs.
  Team(Context& context, const Construct& region);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  /// By region, in program order, without repetitions.
  std::map<int, std::vector<Touch>> touches;

  /// With induction variables in terms of counters, and memory that the team leaves alone as a
  /// function of its address.
  Poly resolved(const Poly& value) { return resolve_(value); }
  /// Whether the threads pass no barrier from `last`, in one iteration of the instance `loop`, to
  /// `first` in the next.
  bool meet_round(int loop, const Touch& last, const Touch& first) const;

 private:
  struct Barrier {
    int place = 0;  ///< The number of the access that follows it.
    int loop = -1;
    int flag = -1;  ///< The region that it reads, if it is a loop that waits for a flag.
  };

  void find_barriers();
  void add(int number);
  bool has_copies(int region, const Construct* construct) const;
  bool is_common(const Poly& value, bool but_for_numbers = false);
  std::optional<Poly> resolve(int symbol);

  Model& model_;
  const ir::Program& program_;
  const Construct& region_;
  std::vector<const Construct*> constructs_;
  std::vector<Barrier> barriers_;
  std::set<int> written_;  ///< Regions.
  std::set<int> agreed_;   ///< Leaves on which a barrier hangs, so that all threads agree on them.
  std::set<std::vector<Poly>> seen_;
  Substitution resolve_{model_.symbols, [this](int symbol) { return resolve(symbol); }};
};

}  // namespace loopcast::dependence
