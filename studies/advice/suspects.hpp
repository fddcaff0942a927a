// What the rules suspect, and the order in which their remedies are worth simulating.
#pragma once

#include "studies/advice/rules.hpp"

namespace loopcast::advice {

struct Suspect {
  const Rule* rule = nullptr;
  Finding finding;
  double stake_s = 0;  ///< The time that its remedies aim at.

  double weight() const { return rule->weight * finding.weight; }
};

/// In the order of the rules. With `only_readers`, those of the rules that need the reader.
std::vector<Suspect> find_suspects(Study& study, bool only_readers = false);
/// Each remedy under the finding's settings, and last those settings alone.
std::vector<Remedy> trials_of(const Finding& finding);
/// The trials of all. A finding's first remedy comes by its stake, and each later one by half the
/// last one's.
std::vector<Remedy> likeliest_first(const std::vector<Suspect>& suspects);

/// How many remedies may be simulated when no time budget says.
struct Allowance {
  std::size_t first = 0;      ///< For the user's own point.
  std::size_t each_step = 0;  ///< For each later step of the plan.
  std::size_t later = 0;      ///< For all of those together.
};

/// For an executed program, they cost about nine times what its run did.
Allowance affordable_simulations(const Result& run);

}  // namespace loopcast::advice
