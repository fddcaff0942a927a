// Finds what to change in one point, and keeps what the simulator shows to help.
#pragma once

#include <string>
#include <vector>

#include "studies/experiment/runner.hpp"
#include "views/table/table.hpp"

namespace loopcast::advice {

struct Advice {
  std::string rule;
  std::vector<Location> places;
  std::string evidence;
  std::string remedy;
  std::vector<std::string> sets;  ///< What tries the remedy without an edit; may be empty.
  double before_s = 0;
  double after_s = 0;

  /// The share of the time that it saves.
  double gain() const { return 1 - after_s / before_s; }
};

struct Consultation {
  PointResult run;
  std::vector<Advice> advice;  ///< The largest gain first. Each was simulated alone.
  std::size_t remedies_tried = 0;
  /// Faults that the rules suspect, and for which no remedy was simulated. The likeliest first.
  std::vector<Advice> untried;
  std::vector<std::string> notes;
};

/// Runs the point first, to its end whatever the time budget. Throws Error if that fails.
Consultation advise(const PointSpec& spec, const Backend& backend, RunOptions options);
/// For a point that has been run. Remedies are simulated, the likeliest first, until the deadline
/// of `options`. If that has no budget, they may cost about nine times what the point did.
Consultation advise(const PointResult& run, const Backend& backend, RunOptions options);

Table advice_table(const Consultation& consultation);
std::string advice_text(const Consultation& consultation);
/// What to say in place of an empty list.
std::string without_advice(const Consultation& consultation);

}  // namespace loopcast::advice
