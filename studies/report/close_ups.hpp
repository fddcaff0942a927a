// Shares out the time of a report among the runs that get a close-up.
#pragma once

#include <functional>

#include "common/deadline.hpp"
#include "studies/report/report.hpp"

namespace loopcast::report {

/// Calls `look` for each of `notable_runs`, and then for `cheap_runs` while there is time.
///
/// A notable run gets an equal share of what is left of the budget. If there is no budget and the
/// program has to be executed, the runs after the first share the time of about ten executions,
/// which is what the advice on one run may cost.
CloseUps take_close_ups(const SavedResults& results, const Deadline& deadline,
                        const std::function<CloseUp(std::size_t row, const Deadline&)>& look);

}  // namespace loopcast::report
