// One HTML page, with nothing to fetch, that draws whatever a results file holds.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "views/report/page.hpp"
#include "views/results/saved.hpp"

namespace loopcast::report {

/// What results do not hold, and a point is run again for. The JSON is empty where it is unknown.
struct CloseUp {
  std::string timeline_json;
  std::string advice_json;
  /// Rows like those of the advice. Each is a step, applied on top of those before it.
  std::string plan_json;
  std::string without_advice;      ///< What to say if the list of advice is empty.
  std::vector<std::string> notes;  ///< What is missing, and why.
  std::size_t simulations = 0;     ///< That it took.
};

using CloseUps = std::map<std::size_t, CloseUp>;  ///< By row.

/// Those of all the runs, each once.
std::vector<std::string> notes_of(const CloseUps& close_ups);

struct ReportOptions {
  CloseUps close_ups;
  /// The row that the page opens on, in place of the first of `notable_runs`.
  std::optional<std::size_t> focus;
  /// The shell command that gives a row the close-up that it lacks; empty if none would.
  std::function<std::string(std::size_t row)> command_for;
};

/// The name that such a command gives its page: "sweep-3.html" for the third row of "sweep.html".
std::string page_for_row(const std::string& page, std::size_t row);

std::string html_report(const SavedResults& results, const ReportOptions& options);

}  // namespace loopcast::report
