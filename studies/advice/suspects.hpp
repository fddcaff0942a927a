// What the rules find in a run, and in which order the remedies are worth simulating.
#pragma once

#include "studies/advice/rules.hpp"

namespace loopcast::advice {

struct Suspect {
  const Rule* rule = nullptr;
  Finding finding;
  double stake_s = 0;  ///< The time that its remedies aim at.
};

/// In the order of the rules.
std::vector<Suspect> find_suspects(Study& study);

/// The finding's remedies under its given settings, and last those settings alone.
std::vector<Remedy> trials_of(const Finding& finding);
/// The trials of all. One is as likely as its stake, halved for each alternative before it.
std::vector<Remedy> likeliest_first(const std::vector<Suspect>& suspects);

/// How many simulations cost about nine times what this run did, start-up included. It is judged
/// from counts, so that the advice is the same on any host.
std::size_t affordable_simulations(const Result& run);

}  // namespace loopcast::advice
