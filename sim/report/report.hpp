// One HTML page, with nothing to fetch, that draws whatever a results file holds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/experiment/runner.hpp"
#include "sim/output/saved.hpp"

namespace loopcast::report {

/// Near the start of every report.
constexpr std::string_view mark = R"(<meta name="generator" content="loopcast">)";

/// What results do not hold, and one point is run again for. The JSON is empty where it is unknown.
struct CloseUp {
  std::string timeline_json;
  std::string advice_json;
  std::string without_advice;  ///< What to say if that list is empty.
  std::vector<std::string> notes;
};

/// The row that the report opens on: the fastest run of the largest problem. None if all failed.
std::optional<std::size_t> focus_of(const SavedResults& results);

/// Runs the point with a timeline and, unless the backend is timed, finds advice for it.
CloseUp look_closer(const PointSpec& spec, const Backend& backend, const RunOptions& options);
/// The same for a simulated row of JSON results, if its inputs still give its time.
CloseUp look_closer(const SavedResults& results, std::size_t row, const Backend& simulator,
                    const RunOptions& options);

std::string html_report(const SavedResults& results, const CloseUp& close_up);

}  // namespace loopcast::report
