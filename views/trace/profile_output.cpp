// Builds a profile's tables, and lays them out for people and for scripts.
#include "views/trace/profile_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"

namespace loopcast {
namespace {

using Json = nlohmann::ordered_json;

struct BreakdownKind {
  std::string_view name;
  Breakdown by;
};

constexpr std::array<BreakdownKind, 3> breakdowns{
    {{"thread", Breakdown::Thread}, {"routine", Breakdown::Routine}, {"run", Breakdown::Run}}};

template <class T>
std::vector<T> operator+(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<Column> thread_columns() { return {{"app"}, {"task"}, {"thread"}}; }

std::vector<Cell> cells_of(const ThreadProfile& thread) {
  return {std::int64_t{thread.app}, std::int64_t{thread.task}, std::int64_t{thread.thread}};
}

std::vector<Column> spread_columns() {
  return {{"mean_s", Unit::Seconds, "useful\nmean"},
          {"min_s", Unit::Seconds, "min"},
          {"max_s", Unit::Seconds, "max"},
          {"stddev_s", Unit::Seconds, "std. dev."},
          {"load_balance", Unit::Share, "load\nbalance"}};
}

std::vector<Cell> cells_of(const Spread& spread) {
  return {spread.mean, spread.minimum, spread.maximum, spread.deviation, spread.balance()};
}

Table run_table(const Profile& profile) {
  const Efficiencies figures = efficiencies_of(profile);
  return {std::vector<Column>{{"time_s"}} + spread_columns() +
              std::vector<Column>{{"communication_efficiency"}, {"parallel_efficiency"}},
          {std::vector<Cell>{profile.time_s} + cells_of(figures.useful_s) +
           std::vector<Cell>{figures.communication, figures.parallel}}};
}

Table thread_table(const Profile& profile) {
  Table table{thread_columns()};
  for (const char* name :
       {"running_s", "synchronization_s", "fork_join_s", "communication_s", "other_s", "idle_s"}) {
    table.columns.push_back({name, Unit::ExactSeconds});
  }
  for (const ThreadProfile& thread : profile.threads) {
    table.rows.push_back(cells_of(thread) +
                         std::vector<Cell>{thread.running_s, thread.synchronization_s,
                                           thread.fork_join_s, thread.communication_s,
                                           thread.other_s, thread.idle_s});
  }
  return table;
}

/// One row a routine.
Table routine_table(const Profile& profile) {
  Table table{std::vector<Column>{{"routine"},
                                  {"exclusive_s", Unit::Seconds, "exclusive\ntime"},
                                  {"share", Unit::Share}} +
              spread_columns()};
  for (const RoutineResult& routine : profile.routines) {
    const double share = profile.time_s > 0 ? routine.time_s / profile.time_s : 0;
    table.rows.push_back(std::vector<Cell>{routine.name, routine.time_s, share} +
                         cells_of(spread_of(routine.useful_s)));
  }
  return table;
}

Table routine_and_thread_table(const Profile& profile) {
  Table table = routine_table(profile);
  const std::vector<Column> added =
      thread_columns() + std::vector<Column>{{"running_s"}, {"useful", Unit::Share}};
  table.columns.insert(table.columns.begin() + 1, added.begin(), added.end());
  const auto routines = std::exchange(table.rows, {});
  for (std::size_t routine = 0; routine < routines.size(); ++routine) {
    for (std::size_t thread = 0; thread < profile.threads.size(); ++thread) {
      const RoutineResult& own = profile.routines[routine];
      const auto cells =
          cells_of(profile.threads[thread]) +
          std::vector<Cell>{own.useful_s[thread],
                            own.time_s > 0 ? own.useful_s[thread] / own.time_s : 0.0};
      auto& row = table.rows.emplace_back(routines[routine]);
      row.insert(row.begin() + 1, cells.begin(), cells.end());
    }
  }
  return table;
}

std::string run_text(const Profile& profile) {
  const Efficiencies figures = efficiencies_of(profile);
  const Spread& useful = figures.useful_s;
  return fmt::format(
      "Time                      {}\n"
      "Useful time of a thread   mean {}, min {}, max {}, std. dev. {}\n"
      "Load balance              {:.1f}%\n"
      "Communication efficiency  {:.1f}%\n"
      "Parallel efficiency       {:.1f}%\n",
      format_time(profile.time_s), format_time(useful.mean), format_time(useful.minimum),
      format_time(useful.maximum), format_time(useful.deviation), 100 * figures.load_balance,
      100 * figures.communication, 100 * figures.parallel);
}

/// Leaves out the states that no thread was in.
std::string thread_text(const Profile& profile) {
  Table table = thread_table(profile);
  for (std::size_t column = table.columns.size() - 1; column > thread_columns().size(); --column) {
    const auto is_zero = [&](const auto& row) { return std::get<double>(row[column]) == 0; };
    if (!std::all_of(table.rows.begin(), table.rows.end(), is_zero)) continue;
    table.columns.erase(table.columns.begin() + column);
    for (auto& row : table.rows) row.erase(row.begin() + column);
  }
  return to_text(table);
}

/// A row for each thread and a column for each routine, in as many blocks as the width demands.
std::string matrix_text(const Profile& profile) {
  constexpr std::size_t thread_width = 20;
  const std::size_t number_width = to_text(profile.time_s, Unit::ExactSeconds).size();
  std::string text = "Useful seconds by thread and routine\n";
  for (auto routine = profile.routines.begin(); routine != profile.routines.end();) {
    Table table{thread_columns()};
    for (const ThreadProfile& thread : profile.threads) table.rows.push_back(cells_of(thread));
    for (std::size_t width = thread_width; routine != profile.routines.end(); ++routine) {
      width += 2 + std::max(number_width, text_width(routine->name));
      if (width > line_width && table.columns.size() > thread_columns().size()) break;
      table.columns.push_back({to_text(routine->name, Unit::None), Unit::ExactSeconds});
      for (std::size_t i = 0; i < table.rows.size(); ++i) {
        table.rows[i].emplace_back(routine->useful_s[i]);
      }
    }
    text += "\n" + to_text(table);
  }
  return text;
}

std::string text_of(const Profile& profile, Breakdown by) {
  if (by == Breakdown::Run) return run_text(profile);
  if (by == Breakdown::Thread) return thread_text(profile) + "\n" + run_text(profile);
  return to_text(routine_table(profile)) + "\n" + matrix_text(profile) + "\n" + run_text(profile);
}

Json records_of(const Table& table) { return Json::parse(to_json(table)); }

Json json_of(const Profile& profile) {
  Json json = records_of(run_table(profile))[0];
  json["by_thread"] = records_of(thread_table(profile));
  Json& routines = json["by_routine"] = records_of(routine_table(profile));
  for (std::size_t i = 0; i < profile.routines.size(); ++i) {
    routines[i]["running_s"] = profile.routines[i].useful_s;
  }
  json["notes"] = profile.notes + profile.routine_notes;
  return json;
}

std::string document(const Json& body) {
  Json json{{"format", 1}, {"version", LOOPCAST_VERSION}};
  json.update(body);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// A varied key gives way to a figure of the same name, as in the results table.
Table apart_from(Table labels, const std::vector<Column>& figures) {
  for (Column& label : labels.columns) {
    const auto same = [&](const Column& figure) { return figure.name == label.name; };
    if (std::any_of(figures.begin(), figures.end(), same)) label.name.insert(0, "set.");
  }
  return labels;
}

}  // namespace

std::vector<std::string_view> breakdown_names() { return names_of(breakdowns); }

Breakdown breakdown_named(std::string_view name) {
  return find_named(breakdowns, lower_case(name), "breakdown", {"--by"}).by;
}

Table profile_table(const Profile& profile, Breakdown by) {
  if (by == Breakdown::Run) return run_table(profile);
  return by == Breakdown::Thread ? thread_table(profile) : routine_and_thread_table(profile);
}

std::string render_profile(const Profile& profile, Breakdown by, Format format) {
  if (format == Format::Json) return document(json_of(profile));
  return format == Format::Csv ? to_csv(profile_table(profile, by)) : text_of(profile, by);
}

std::string render_profiles(const Table& labels, const std::vector<Profile>& profiles, Breakdown by,
                            Format format) {
  if (format == Format::Json) {
    Json points = records_of(apart_from(labels, run_table({}).columns));
    for (std::size_t i = 0; i < profiles.size(); ++i) points[i].update(json_of(profiles[i]));
    return document({{"points", points}});
  }
  if (format == Format::Csv) {
    const std::vector<Column> figures = profile_table({}, by).columns;
    Table table{apart_from(labels, figures).columns + figures};
    for (std::size_t i = 0; i < profiles.size(); ++i) {
      for (const auto& row : profile_table(profiles[i], by).rows) {
        table.rows.push_back(labels.rows[i] + row);
      }
    }
    return to_csv(table);
  }
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    const std::string label = describe_row(labels, i);
    texts.push_back((label.empty() ? "" : label + "\n\n") + text_of(profiles[i], by));
  }
  return join(texts, "\n");
}

}  // namespace loopcast
