// loopcast tune: searches the settings, and prints the best ready to paste.
#include "studies/tune/tune.hpp"

#include <fmt/core.h>

#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "common/quantity.hpp"
#include "studies/experiment/input.hpp"
#include "studies/experiment/labels.hpp"
#include "validation/backend/native.hpp"
#include "validation/compare/validate.hpp"

namespace loopcast::cli {
namespace {

constexpr int default_top = 5;

std::vector<PointResult> confirm(const std::vector<PointResult>& best) {
  std::vector<PointSpec> specs;
  specs.reserve(best.size());
  for (const PointResult& point : best) specs.push_back(*point.spec);
  return run_with_progress(specs, run_native, {.timed = true, .tolerant = true});
}

void add_measured(Table& table, const std::vector<PointResult>& measured) {
  if (measured.empty()) return;
  table.columns.push_back({"measured_s", Unit::Seconds, "measured\nhere"});
  table.columns.push_back({"noise", Unit::Share});
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    const Result* result =
        row < measured.size() && measured[row].result.ok ? &measured[row].result : nullptr;
    table.rows[row].push_back(result != nullptr ? Cell{result->time_s} : Cell{});
    table.rows[row].push_back(result != nullptr && result->noise ? Cell{*result->noise} : Cell{});
  }
}

std::string flags_of(const tune::Tuning& tuning, const PointResult& point) {
  const std::string flags = as_flags(tune::choices_of(tuning.experiment, *point.spec));
  return flags.empty() ? "(no change)" : flags;
}

std::string text_of(const tune::Tuning& tuning, const std::vector<PointResult>& best,
                    const std::vector<PointResult>& measured) {
  Table table = label_table(tuning.experiment, best);
  table.columns.insert(
      table.columns.end(),
      {{"predicted\ntime", Unit::Seconds}, {"over\nbest", Unit::Change}, {"bound by"}});
  for (std::size_t row = 0; row < best.size(); ++row) {
    const Result& result = best[row].result;
    table.rows[row].insert(table.rows[row].end(),
                           {result.time_s, result.time_s / best[0].result.time_s - 1,
                            result.causes.empty() ? "" : result.causes[0].name});
  }
  add_measured(table, measured);
  const double best_s = best[0].result.time_s;
  std::string text =
      fmt::format("{} on {}: tried {} of {} points\n\n{}\nBest: {}",
                  to_text(best[0].workload, Unit::None), to_text(best[0].machine, Unit::None),
                  tuning.tried.size(), tuning.space, to_text(table), format_time(best_s));
  if (tuning.plain_s > 0) {
    const std::string plain = fmt::format("the plain run on {} thread{}", best[0].threads,
                                          best[0].threads == 1 ? "" : "s");
    text += tuning.plain_s > best_s ? fmt::format(", {} times as fast as the {} of {}",
                                                  format_number(tuning.plain_s / best_s),
                                                  format_time(tuning.plain_s), plain)
                                    : ", which is no faster than " + plain;
  }
  text += "\n  " + flags_of(tuning, best[0]) + '\n';
  const PointResult* fastest = nullptr;
  for (const PointResult& point : measured) {
    if (point.result.ok && (fastest == nullptr || point.result.time_s < fastest->result.time_s))
      fastest = &point;
  }
  if (fastest == nullptr) return text;
  return text + fmt::format("Best of these on this host: {}\n  {}\n",
                            format_time(fastest->result.time_s), flags_of(tuning, *fastest));
}

Table best_table(const tune::Tuning& tuning, const std::vector<PointResult>& best) {
  Table table = label_table(tuning.experiment, best);
  table.columns.insert(table.columns.end(), {{"time_s"}, {"flags"}});
  for (std::size_t row = 0; row < best.size(); ++row) {
    table.rows[row].insert(
        table.rows[row].end(),
        {best[row].result.time_s, as_flags(tune::choices_of(tuning.experiment, *best[row].spec))});
  }
  return table;
}

int search(const Arguments& arguments) {
  const Format format = format_from(arguments);
  const Deadline deadline = deadline_from(arguments);
  const auto budget = integer_from(arguments, "--budget", 1, max_points, 0);
  const auto top =
      static_cast<std::size_t>(integer_from(arguments, "--top", 1, max_points, default_top));
  const Experiment experiment = experiment_from(
      arguments, {.rewrites = !arguments.has("--sweep"), .is_native = arguments.has("--confirm")});
  RunOptions options{.jobs = times_this_host(expand(experiment)) ? 1 : jobs_from(arguments),
                     .describe = format == Format::Json,
                     .deadline = deadline};
  show_progress(options);
  pass_deadlines_on_interrupt();
  const tune::Tuning tuning = tune::tune(experiment, predict, budget, std::exchange(options, {}));

  const bool is_cut_short = deadline.has_passed();
  if (tuning.tried.empty()) throw Error({}, "interrupted before any point had ended", "");

  std::vector<PointResult> best;
  std::vector<std::string> failures;
  for (const PointResult& point : tuning.tried) {
    if (!point.result.ok) failures.push_back(point.result.failure);
    if (point.result.ok && best.size() < top) best.push_back(point);
  }
  if (best.empty()) {
    fmt::print(stderr, "failed: every point that was tried; the first: {}\n", failures.at(0));
    return exit_failed;
  }
  const std::vector<PointResult> measured =
      arguments.has("--confirm") && !was_interrupted() ? confirm(best) : std::vector<PointResult>{};
  Table table = results_table(tuning.experiment, tuning.tried);
  add_measured(table, measured);
  if (format == Format::Table) {
    write_output(arguments, text_of(tuning, best, measured));
  } else {
    write_output(arguments,
                 format == Format::Csv
                     ? to_csv(table)
                     : results_json(table, tuning.tried, {{"best", best_table(tuning, best)}}));
  }

  std::vector<std::string> notes = best[0].result.notes;
  int status = exit_done;
  for (const PointResult& point : measured) {
    notes.insert(notes.end(), point.result.notes.begin(), point.result.notes.end());
    if (point.result.ok) continue;
    fmt::print(stderr, "failed: natively, {}: {}\n", flags_of(tuning, point), point.result.failure);
    status = exit_failed;
  }
  if (format != Format::Table)
    notes.push_back(fmt::format("tried {} of {} points; the fastest comes first",
                                tuning.tried.size(), tuning.space));
  if (is_cut_short) notes.push_back(why_stopped() + ", so there may be faster points");
  if (!failures.empty())
    notes.push_back(fmt::format("{} points failed; the first: {}", failures.size(), failures[0]));
  print_notes(notes);
  return status;
}

}  // namespace

Command tune_command() {
  std::vector<Flag> flags =
      join({experiment_flags(),
            {{"--budget", "N", "Points to simulate (default: a fifth of all, but from 24 to 200)"},
             time_budget_flag(),
             {"--top", "N", "How many of the best to show (default: 5)"},
             {"--confirm", "", "Also time the best points in native runs"}},
            output_flags()});
  std::erase_if(flags, [](const Flag& flag) { return flag.name == "--repeats"; });
  return {.name = "tune",
          .summary = "Search threads, schedules, tiles and layouts for the fastest",
          .operand = input_operand(),
          .flags = flags,
          .examples = {"loopcast tune examples/pairs.yaml --machine examples/workstation.yaml",
                       "loopcast tune matmul --sweep threads=1..16 --sweep tile=8..256:x2 --budget "
                       "30 --confirm"},
          .run = search};
}

}  // namespace loopcast::cli
