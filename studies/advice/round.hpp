// One round of advice: simulates what the rules suspect, and ranks what helps.
#pragma once

#include "studies/advice/advise.hpp"
#include "studies/advice/suspects.hpp"

namespace loopcast::advice {

/// A remedy that helps.
struct Cure {
  Advice advice;
  Suspect suspect;  ///< With that one remedy.
  Variant variant;  ///< With the remedy made.
  Result result;    ///< The variant's.

  const Remedy& remedy() const { return suspect.finding.remedies.front(); }
};

struct Round {
  std::vector<Cure> cures;
  std::vector<Advice> untried;
  std::size_t simulations = 0;
  std::vector<std::string> notes;

  /// Simulates the remedies of `suspects`, which are the study's, and adds those that help.
  void judge(Study& study, const std::vector<Suspect>& suspects);
  /// Puts the best first, and drops each cure that adds nothing to a better one.
  void rank();
};

}  // namespace loopcast::advice
