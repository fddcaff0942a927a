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
  bool is_bound = false;  ///< It was simulated by leaving a cost out, so it gains at most that.

  /// The share of the time that it saves.
  double gain() const { return 1 - after_s / before_s; }
};

/// The edits to the source that can be written out.
struct Patch {
  std::string diff;                  ///< Empty if there are none.
  std::vector<Advice> advice;        ///< What it follows.
  double before_s = 0, after_s = 0;  ///< Simulated without and with it.
};

struct Consultation {
  PointResult run;
  std::vector<Advice> advice;  ///< The best first. Each was simulated alone.
  std::vector<Advice> plan;    ///< Each was simulated on top of those before it.
  std::size_t remedies_tried = 0;
  /// Faults that the rules suspect, and for which no remedy was simulated. The likeliest first.
  std::vector<Advice> untried;
  std::vector<std::string> notes;
  std::function<Patch()> make_patch;  ///< It simulates the patched program too.
};

/// Runs the point first, to its end whatever the time budget. Throws Error if that fails.
Consultation advise(const PointSpec& spec, const Backend& backend, RunOptions options);
/// For a point that has been run. Remedies are simulated, the likeliest first, until the deadline
/// of `options`. If that has no budget, they may cost about nine times what the point did.
Consultation advise(const PointResult& run, const Backend& backend, RunOptions options);

Table advice_table(const std::vector<Advice>& all);
std::string advice_text(const Consultation& consultation);
std::string patch_text(const Patch& patch, const std::string& path);
/// What to say in place of an empty list.
std::string without_advice(const Consultation& consultation);

}  // namespace loopcast::advice
