// What the rules of `advise` look at, and what they propose.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/causes.hpp"
#include "studies/experiment/resolve.hpp"
#include "studies/experiment/runner.hpp"
#include "workloads/dependence/report.hpp"

namespace loopcast::advice {

/// One change, which is simulated before it is believed.
struct Remedy {
  std::string text;                  ///< What to do, with the exact edit if it is one.
  std::vector<std::string> sets;     ///< KEY=VALUE
  std::function<void(Point&)> edit;  ///< Does to the program what `text` says. May throw Error.
};

struct Finding {
  std::vector<Location> places;  ///< The main one first.
  std::string evidence;
  std::vector<Remedy> remedies;  ///< Alternatives, the simplest first. The best is reported.
  /// Settings that the run and each remedy are compared under, if not just the user's.
  std::vector<std::string> given;
  /// Whether a remedy helped for the reason that the evidence gives; null if any gain will do.
  std::function<bool(const Result& before, const Result& after)> bears_out;
  /// The remedies take ever fewer cores, and help if they cost no time.
  bool frees_cores = false;
};

using Loops = std::vector<const LoopResult*>;

/// The least share of the run that is worth a change.
constexpr double least_gain = 0.03;

class Study {
 public:
  /// `run` is the point's result, which is `ok`. `options` has a resolver.
  Study(PointResult run, Backend backend, RunOptions options, std::size_t most_simulations);

  const PointSpec& spec() const { return *run_.spec; }
  const Point& point() const { return point_; }
  const ir::Program& program() const { return point_.workload.program; }
  const PointResult& run() const { return run_; }
  const Result& result() const { return run_.result; }
  int threads() const { return point_.settings.threads; }
  /// Of the outermost cache, which is what threads share.
  int line_bytes() const;
  /// Null for a loop that the analysis has no report on.
  const dependence::LoopReport* verdict(int loop);

  /// A result for each remedy, which is not `ok` if it cannot be applied, or if the study has run
  /// out of time or simulations before its turn. None is simulated twice.
  std::vector<Result> simulate(const std::vector<Remedy>& remedies);
  bool has_simulated(const Remedy& remedy) const;
  std::size_t simulations() const { return results_.size() - 1; }

  /// The parallel loops that spend at least `share` of their time on these causes: the costliest
  /// few alone, and then all together.
  std::vector<Loops> losing(Causes causes, double share) const;
  /// Such as "imbalance takes 41% of the loop's 3.2 ms".
  std::string loss_in_words(const std::string& what, const Loops& loops, Causes causes) const;

 private:
  PointResult run_;
  Backend backend_;
  RunOptions options_;
  std::size_t most_simulations_;
  Point point_;
  std::optional<std::vector<dependence::LoopReport>> verdicts_;
  std::map<std::string, Result> results_;
};

/// The time spent waiting for anything past the first cache.
double memory_time(const Result& result, const std::vector<Cause>& all);
std::string percent(double part, double whole);
std::vector<Location> places_of(const Loops& loops);
/// Null if the loop did not run.
const LoopResult* loop_result(const Result& result, int id);
/// The deepest loop with over half the largest `amount` of any; null if none has any.
const LoopResult* innermost_with(const Result& result,
                                 const std::function<double(const LoopResult&)>& amount);
/// Iterations in one execution.
std::int64_t trip_count(const LoopResult& loop);

/// For `Finding::bears_out`: at least half the gain comes off this cause.
std::function<bool(const Result&, const Result&)> mostly_by_cutting(std::string_view cause);

/// Gives each of the loops this OpenMP schedule, such as "dynamic,4".
Remedy with_schedule(const Loops& loops, const std::string& schedule);
/// Runs the loops on one thread, and on more, up to half of `threads`.
std::vector<Remedy> with_fewer_threads(const Loops& loops, int threads);

}  // namespace loopcast::advice
