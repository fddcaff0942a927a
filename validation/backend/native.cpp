// One native point: the serial reference, the checked run, repetitions, and the breakdown.
#include "validation/backend/native.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "common/text.hpp"
#include "studies/policies/prepare.hpp"
#include "validation/host/compiler.hpp"
#include "validation/host/host.hpp"
#include "validation/host/load.hpp"
#include "validation/host/strain.hpp"
#include "validation/mpi/mpi_run.hpp"
#include "validation/native/breakdown.hpp"
#include "validation/native/estimate.hpp"
#include "validation/native/output_check.hpp"
#include "validation/native/policies.hpp"
#include "validation/unchanged/unchanged.hpp"

namespace loopcast {
namespace native {
namespace {

/// How long one process goes on repeating a short run.
constexpr double process_budget_s = 0.1;
/// Ranks spend much of theirs on dealing out and gathering the arrays.
constexpr double ranks_budget_s = 0.6;

class Measurement {
 public:
  Measurement(const Point& point, Result& result, const Ranks* ranks = nullptr)
      : point_(point), result_(result), plain_(point, Probes::None, ranks) {}

  /// Ranks keep their own profile, which is in the report that this gives.
  Report measure_on_ranks() {
    const bool has_cores = point_.settings.ranks.count <= std::ssize(this_host().cores);
    if (has_cores) budget_s_ = ranks_budget_s;
    Report first = checked_run();
    note_data(first);
    Runs runs;
    add_run(first, runs);
    while (has_cores && wants_more(runs, spent_s_)) add_run(run(plain_, {}), runs);
    const Estimate settled = estimate(runs);
    result_.time_s = settled.time_s;
    result_.noise = settled.noise;
    return first;
  }

  void measure(Timeline* timeline) {
    const Facts& facts = plain_.code().facts;
    const bool has_team = largest_team(point_.settings) > 1 || facts.sets_threads;
    const Report first =
        point_.original || (facts.has_regions && has_team) ? checked_run() : first_run(plain_, {});
    const std::optional<Point> own = as_written(point_);
    if (!own) note_data(first);  // Otherwise no time comes from a run with seeded values.
    if (point_.plan) adaptive::report(*point_.plan, decisions_of(*point_.plan, first), result_);
    Runs runs;
    add_run(first, runs);
    const Breakdown breakdown(point_,
                              {.small_values = small_values_,
                               .fresh_pages = own.has_value(),
                               .budget_s = process_budget_s},
                              timeline);
    std::optional<Estimate> settled = confirmed(runs.all(), breakdown.time_s(), spent_s_);
    if (own) {
      const Result measured = run_unchanged(*own, {});
      settled = {measured.time_s, *measured.noise};
    } else if (!settled) {
      // There is no use in waiting for calm beside this system's own work, or our own threads.
      const bool has_cores = largest_team(point_.settings) <= std::ssize(this_host().cores);
      while (has_cores && !is_busy() ? wants_more(runs, spent_s_)
                                     : wants_more(runs.all(), spent_s_))
        add_run(run(plain_, {}), runs);
      settled = estimate(runs);
    }
    result_.time_s = settled->time_s;
    result_.noise = settled->noise;
    breakdown.add_to(result_);
    if (is_busy() || runs.calm().empty()) {
      result_.notes.emplace_back(
          "other work shared the cores of a native run, so its time may be too long");
    }
  }

 private:
  bool is_busy() const { return foreign_s_ > busy_cores * spent_s_; }

  std::vector<int> places() const {
    return bind_threads(this_host(), largest_team(point_.settings), point_.settings.bind);
  }

  void add_run(const Report& report, Runs& runs) const {
    const std::vector<std::vector<double>> rows = report.all("time");
    const auto strain = [](const std::vector<double>& row) { return row.at(1); };
    runs.add(rows, least_strain(places(), strain(std::ranges::min(rows, {}, strain))));
  }

  Report run(const Executable& executable, Launch launch) {
    launch.small_values = small_values_;
    if (launch.serial) return executable.run(launch);
    launch.budget_s = budget_s_;
    const LoadMeter load(processors_at(this_host(), places()));
    Report report = executable.run(launch);
    spent_s_ += load.elapsed_s();
    foreign_s_ += load.foreign_cores() * load.elapsed_s();
    return report;
  }

  /// If seeded values lead to infinities or NaN, the small kind is used from here on.
  Report first_run(const Executable& executable, const Launch& launch) {
    Report report = run(executable, launch);
    if (report.all("nonfinite").empty() || report.all("seeded").empty()) return report;
    small_values_ = true;
    return run(executable, launch);
  }

  Report checked_run() {
    Point original;
    std::optional<Executable> untransformed;
    if (point_.original) {
      original = {point_.machine, point_.workload, {.seed = point_.settings.seed}};
      original.workload.program = *point_.original;
      original.settings.cflags = point_.settings.cflags;
      original.settings.time_limit_s = point_.settings.time_limit_s;
      survey(original);
      untransformed.emplace(original, Probes::None);
    }
    const ScratchFolder scratch;
    const Output serial{untransformed ? *untransformed : plain_, scratch.file("serial")};
    const Output variant{plain_, scratch.file("variant")};
    first_run(serial.executable, {.serial = true, .output = serial.path});
    Report report = run(plain_, {.output = variant.path});
    if (!find_difference(serial, variant)) return report;

    const Output rounded_up{serial.executable, scratch.file("rounded")};
    run(serial.executable, {.serial = true, .rounds_up = true, .output = rounded_up.path});
    const auto difference = find_difference(serial, variant, &rounded_up);
    if (!difference) return report;
    if (!plain_.code().facts.knows_its_threads) {
      throw NativeFailure(
          fmt::format("the output differs from the serial run's: {}; look for a "
                      "race with `loopcast loops`",
                      *difference));
    }
    result_.notes.push_back(
        *difference + "; that may be intended, since the program's data depend on its threads");
    return report;
  }

  std::string names(const Report& report, std::string_view word) const {
    std::set<std::string> found;
    for (const double object : report.firsts(word)) {
      found.insert(plain_.code().objects.at(static_cast<std::size_t>(object)).name);
    }
    return join(std::vector<std::string>(found.begin(), found.end()), ", ");
  }

  void note_data(const Report& report) {
    if (!report.all("exited").empty())
      result_.notes.emplace_back("the native run ended where the program called exit");
    if (const std::string seeded = names(report, "seeded"); !seeded.empty()) {
      result_.notes.push_back("seeded values stand in for what the program leaves unset: " +
                              seeded);
    }
    if (const std::string nonfinite = names(report, "nonfinite"); !nonfinite.empty()) {
      result_.notes.push_back("infinities or NaN arose in " + nonfinite +
                              ", which may change the time; give the data with --setup");
    }
  }

  const Point& point_;
  Result& result_;
  Executable plain_;
  bool small_values_ = false;
  double spent_s_ = 0;
  double budget_s_ = process_budget_s;
  double foreign_s_ = 0;  ///< What others took from our cores in that time.
};

}  // namespace
}  // namespace native

Result run_native(const Point& point, const Listeners& listeners) {
  if (point.settings.waived.any())
    throw Error({}, "a native run cannot leave a cost out", "drop the setting `without`");
  if (point.settings.interleaves_pages) interleave_pages();
  const auto cores = static_cast<int>(this_host().cores.size());
  try {
    if (point.workload.executed)
      return native::run_unchanged(
          adaptive::needs_plan(point) ? adaptive::prepare(point, {run_native, cores}) : point,
          listeners);
  } catch (const NativeFailure& failure) {
    return {.ok = false, .failure = failure.what(), .fidelity = "native"};
  }
  Point surveyed = point;
  Result result{.fidelity = "native"};
  result.counts.accesses = survey(surveyed);
  if (point.settings.all_threads)
    surveyed.settings.threads = std::max(cores / point.settings.ranks.count, 1);
  if (adaptive::needs_plan(point)) surveyed = adaptive::prepare(surveyed, {run_native, cores});
  const int threads = native::largest_team(surveyed.settings);
  if (threads > cores) {
    result.notes.push_back(fmt::format("{} threads shared this host's {} {}", threads, cores,
                                       cores == 1 ? "core" : "cores"));
  }
  try {
    if (spmd::is_distributed(point)) {
      const mpi::MpiRun run(surveyed, listeners.timeline != nullptr);
      run.add_report(native::Measurement(run.point(), result, &run.ranks()).measure_on_ranks(),
                     listeners.timeline, result);
    } else {
      native::Measurement(surveyed, result).measure(listeners.timeline);
    }
  } catch (const NativeFailure& failure) {
    return {.ok = false, .failure = failure.what(), .fidelity = "native"};
  }
  return result;
}

}  // namespace loopcast
