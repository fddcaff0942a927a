#include "studies/report/close_ups.hpp"

#include <algorithm>
#include <chrono>

#include "studies/report/notable_runs.hpp"

namespace loopcast::report {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double further_executions = 10, least_further_s = 3;
/// Once the timelines take so much of the page, only notable runs get one.
constexpr std::size_t most_timeline_bytes = 4 << 20;

bool executes(const SavedRow& row) {
  return row.cell("method") == "execute" || row.cell("fidelity") == "native";
}

Deadline after_first(const CloseUp& first, Clock::duration taken) {
  const double taken_s = std::chrono::duration<double>(taken).count();
  const double each_s = taken_s / static_cast<double>(std::max<std::size_t>(first.simulations, 1));
  return Deadline(std::max({least_further_s, taken_s, further_executions * each_s}));
}

}  // namespace

CloseUps take_close_ups(const SavedResults& results, const Deadline& deadline,
                        const std::function<CloseUp(std::size_t row, const Deadline&)>& look) {
  const std::vector<NotableRun> notable = notable_runs(results);
  std::vector<std::size_t> rows;
  rows.reserve(notable.size());
  for (const NotableRun& run : notable) rows.push_back(run.row);
  for (const std::size_t row : cheap_runs(results)) {
    if (std::ranges::find(rows, row) == rows.end()) rows.push_back(row);
  }

  CloseUps close_ups;
  Deadline all = deadline;
  std::size_t timeline_bytes = 0;
  const Clock::time_point start = Clock::now();
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const bool is_notable = at < notable.size();
    if (at > 0 && (was_interrupted() || deadline.has_passed())) break;
    if (!is_notable && (all.has_passed() || timeline_bytes > most_timeline_bytes)) break;
    const Deadline own(all.left_s() / static_cast<double>(is_notable ? notable.size() - at : 1));
    CloseUp& close_up = close_ups[rows[at]] = look(rows[at], own);
    timeline_bytes += close_up.timeline_json.size();
    if (deadline.has_budget() || was_interrupted()) continue;
    if (own.has_passed() && !close_up.timeline_json.empty()) {
      close_up.notes = {
          "the report's runs after the first had little time, so their advice may lack remedies; "
          "--time-budget gives them more"};
    }
    if (at == 0 && executes({&results, rows[0]})) all = after_first(close_up, Clock::now() - start);
  }
  return close_ups;
}

}  // namespace loopcast::report
