// Where a result says that time is lost.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/causes.hpp"
#include "common/error.hpp"

namespace loopcast::advice {

using Loops = std::vector<const LoopResult*>;
using Amount = std::function<double(const LoopResult&)>;

/// The least share of the run that is worth a change.
constexpr double least_gain = 0.03;

/// The time spent waiting for anything past the first cache.
double memory_time(const Result& result, const std::vector<Cause>& all);
/// The time that the core's own units and their latencies take.
double core_time(const std::vector<Cause>& all);
/// Causes are means over all threads, so those of a serial loop look small. This is the time that
/// passes while its working threads spend `mean_s` of that mean.
double elapsed(const LoopResult& loop, double mean_s);

std::string percent(double part, double whole);
std::vector<Location> places_of(const Loops& loops);
/// Null if the loop did not run.
const LoopResult* loop_result(const Result& result, int id);
/// The loop itself, and then each one around it.
Loops enclosing(const Result& result, const LoopResult& loop);
bool is_innermost(const Result& result, const LoopResult& loop);
/// The deepest loop with over half the largest `amount` of any; null if none has any.
const LoopResult* innermost_with(const Result& result, const Amount& amount);
/// Up to three loops that lose most, none inside another, each as far inside as the loss allows.
/// None unless they lose `share` of the run together.
Loops losing_most(const Result& result, const Amount& lost_s, double share);
double sum_over(const Loops& loops, const Amount& amount);
/// What its working threads spend most time on.
const std::string& main_cause(const LoopResult& loop);
/// Iterations in one execution.
std::int64_t trip_count(const LoopResult& loop);

/// For `Finding::bears_out`: at least half the gain comes off this cause.
std::function<bool(const Result&, const Result&)> mostly_by_cutting(std::string_view cause);

}  // namespace loopcast::advice
