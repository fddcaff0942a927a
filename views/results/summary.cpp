// The text format of results: what a person wants to see first.
#include <fmt/core.h>

#include <algorithm>

#include "common/counters.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"
#include "views/results/hot_loops.hpp"
#include "views/results/ranks.hpp"
#include "views/results/results.hpp"

namespace loopcast {
namespace {

constexpr std::size_t most_causes = 4;
constexpr double least_cause_share = 0.02;
constexpr std::size_t least_name_width = 16;
constexpr std::size_t widest_array_name = 16;
constexpr std::size_t most_guesses = 5;

Cell share(double part, double whole) { return whole > 0 ? Cell{part / whole} : Cell{}; }

Cell main_cause(const std::vector<Cause>& causes) {
  return causes.empty() ? Cell{} : Cell{causes[0].name};
}

/// Cuts the middle out, at whole characters.
std::string shortened(const std::string& text, std::size_t width) {
  if (text_width(text) <= width) return text;
  const auto starts_character = [&](std::size_t at) { return (text[at] & 0xC0) != 0x80; };
  std::size_t head = (width - 2) / 2;
  std::size_t tail = text.size() - (width - 2 - head);
  while (!starts_character(head)) --head;
  while (tail < text.size() && !starts_character(tail)) ++tail;
  return text.substr(0, head) + ".." + text.substr(tail);
}

/// Breaks a chain of loops such as "main:18 > relax:17* > 18" into lines of at most `width`. Lines
/// end only between loops, so a name is cut only if it would not fit on a line of its own.
std::vector<std::string> chain_lines(const std::string& chain, std::size_t width) {
  std::vector<std::string> lines;
  for (std::size_t start = 0, end = 0; start < chain.size(); start = end) {
    end = std::min(chain.find(" > ", start + 1), chain.size());
    const std::string link = shortened(chain.substr(start, end - start), width);
    if (lines.empty() || text_width(lines.back() + link) > width) lines.emplace_back();
    lines.back() += link;
  }
  return lines;
}

std::size_t widest_line(const Table& table) {
  const std::string text = to_text(table);
  std::size_t width = 0;
  for (const auto line : split(text, '\n')) width = std::max(width, text_width(line));
  return width;
}

void drop_column(Table& table, std::size_t column) {
  table.columns.erase(table.columns.begin() + column);
  for (auto& row : table.rows) row.erase(row.begin() + column);
}

void drop_empty_columns(Table& table) {
  for (std::size_t column = table.columns.size(); column-- > 0;) {
    const auto is_known = [&](const auto& row) { return row[column] != Cell{}; };
    if (std::none_of(table.rows.begin(), table.rows.end(), is_known)) drop_column(table, column);
  }
}

void add_miss_columns(Table& table, const std::vector<std::string>& levels) {
  for (const std::string& level : levels)
    table.columns.push_back({level + "\nmisses", Unit::Count});
  table.columns.push_back({"TLB\nmisses", Unit::Count});
}

void add_miss_cells(std::vector<Cell>& row, const std::vector<std::string>& levels,
                    const Result& result, const Counts& counts) {
  for (const std::string& level : levels) row.push_back(at_level(result, counts.misses, level));
  row.push_back(result.counts.tlb_misses > 0 ? Cell{counts.tlb_misses} : Cell{});
}

/// Such as "matmul (N=512) on generic, 4 threads", with only what all the points share.
std::string title(const std::vector<PointResult>& points) {
  const PointResult& first = points[0];
  const auto shared = [&](const auto& part) {
    return std::all_of(points.begin(), points.end(),
                       [&](const PointResult& point) { return part(point) == part(first); });
  };
  std::string text =
      shared([](const auto& p) { return p.workload; }) ? first.workload : "Workloads";
  std::vector<std::string> params;
  for (const auto& param : first.params) {
    const auto value = [&](const PointResult& point) {
      return point.params.contains(param.first) ? point.params.at(param.first) : "";
    };
    if (shared(value)) params.push_back(param.first + "=" + param.second);
  }
  if (const std::string list = join(params, ", "); !list.empty() && list.size() <= line_width / 2) {
    text += " (" + list + ")";
  }
  if (is_measured(first.result)) {
    text += " on this host";
  } else if (shared([](const auto& p) { return p.machine; })) {
    text += " on " + first.machine;
  }
  const auto add_count = [&](int count, const char* what) {
    text += fmt::format(", {} {}{}", count, what, count == 1 ? "" : "s");
  };
  const auto ranks = [](const PointResult& point) {
    return point.result.distributed ? point.result.distributed->ranks : 0;
  };
  if (std::ranges::none_of(points, [](const PointResult& point) { return point.result.ok; }))
    return to_text(text, Unit::None) + "\n\n";  // Only a result tells what the run had.
  const bool on_ranks = std::ranges::any_of(points, ranks);
  if (on_ranks && shared(ranks)) add_count(ranks(first), "rank");
  if (shared([](const auto& p) { return p.threads; }) && (!on_ranks || first.threads > 1)) {
    add_count(first.threads, "thread");
    if (on_ranks) text += " a rank";
  }
  return to_text(text, Unit::None) + "\n\n";
}

std::string guesses_text(const std::vector<std::string>& guesses, const std::string& indent) {
  std::string text;
  for (std::size_t index = 0; index < std::min(guesses.size(), most_guesses); ++index)
    text += indent + to_text(guesses[index], Unit::None) + "\n";
  if (guesses.size() > most_guesses)
    text +=
        fmt::format("{}and {} more, which the notes give\n", indent, guesses.size() - most_guesses);
  return text;
}

std::string headline(const PointResult& point) {
  const Result& result = point.result;
  std::string text;
  const auto line = [&](const char* name, const std::string& value) {
    text += fmt::format("{:<16}{}\n", name, value);
  };
  line(is_measured(result) ? "Measured time" : "Predicted time",
       format_time(result.time_s) +
           (result.noise ? fmt::format(" (noise {:.1f}%)", 100 * *result.noise) : "") +
           (result.guesses.empty() ? "" : ", if these guesses hold:"));
  text += guesses_text(result.guesses, std::string(16, ' '));
  std::vector<std::string> causes;
  for (const Cause& cause : result.causes) {
    if (causes.size() == most_causes || cause.time_s <= least_cause_share * result.time_s) break;
    causes.push_back(cause.name + " " + to_text(share(cause.time_s, result.time_s), Unit::Share));
  }
  if (!causes.empty()) line("Bound by", join(causes, ", "));
  if ((point.threads > 1 || result.distributed) && has_efficiency(result))
    line("Efficiency", to_text(result.parallel_efficiency, Unit::Share));
  if (!is_measured(result) && result.time_s > 0) {
    const auto rate = [&](double amount) {
      return fmt::format("{}", std::stod(fmt::format("{:.2e}", amount / result.time_s / 1e9)));
    };
    line("Rates", fmt::format("{} GFLOP/s, {} GB/s to and from memory", rate(result.flops),
                              rate(static_cast<double>(result.counts.memory_bytes))));
  }
  return text;
}

std::string loops_text(const PointResult& point) {
  const Result& result = point.result;
  const std::vector<HotLoop> loops = hot_loops(result);
  if (loops.empty()) return "";
  Table table{{{"loop"}, {"time", Unit::Seconds}, {"share", Unit::Share}, {"eff.", Unit::Share}}};
  add_miss_columns(table, result.levels);
  table.columns.push_back({"worst\narray"});
  table.columns.push_back({"main\ncause"});
  for (const HotLoop& hot : loops) {
    const LoopResult& loop = *hot.outermost;
    auto& row = table.rows.emplace_back();
    row = {std::string("loop"), loop.time_s, share(loop.time_s, result.time_s),
           point.threads > 1 ? share(loop.useful_s, loop.time_s) : Cell{}};
    add_miss_cells(row, result.levels, result, loop.counts);
    row.push_back(loop.arrays.empty() ? Cell{} : shortened(loop.arrays[0].name, widest_array_name));
    row.push_back(main_cause(loop.causes));
  }
  drop_empty_columns(table);

  const std::size_t needed = widest_line(table) - text_width("loop") + least_name_width;
  for (auto& row : table.rows) {
    auto* const array = std::get_if<std::string>(&row[row.size() - 2]);
    if (array != nullptr && needed > line_width)
      *array = shortened(*array,
                         widest_array_name - std::min(needed - line_width, widest_array_name / 2));
  }

  // The names get whatever width the figures leave.
  const std::size_t figures = widest_line(table);
  const std::size_t room =
      std::max(least_name_width, line_width + text_width("loop") - std::min(figures, line_width));
  bool starred = false;
  Table named{table.columns};
  for (std::size_t row = 0; row < loops.size(); ++row) {
    const std::size_t indent = std::min<std::size_t>(2 * loops[row].depth, room / 2);
    std::vector<Cell> cells = table.rows[row];
    for (const std::string& line : chain_lines(loops[row].name, room - indent)) {
      cells[0] = std::string(indent, ' ') + line;
      named.rows.push_back(cells);
      std::ranges::fill(cells, Cell{});  // The figures stand only on the first line.
    }
    starred = starred || loops[row].name.find('*') != std::string::npos;
  }
  return "\n" + to_text(named) + (starred ? "\n* parallel loop\n" : "");
}

/// The last decision of each policy for each loop.
std::string decisions_text(const Result& result) {
  Table table{{{"loop"}, {"policy"}, {"trials"}, {"last choice"}}};
  for (const Decision& decision : result.decisions) {
    auto row = std::ranges::find_if(table.rows, [&](const auto& cells) {
      return cells[0] == Cell{decision.loop} && cells[1] == Cell{decision.policy};
    });
    if (row == table.rows.end())
      row = table.rows.insert(row, {decision.loop, decision.policy, std::uint64_t{0}, Cell{}});
    std::get<std::uint64_t>((*row)[2]) += decision.trial ? decision.executions : 0;
    (*row)[3] = decision.choice;
  }
  return table.rows.empty() ? "" : "\n" + to_text(table);
}

std::string sweep_text(const Table& labels, const std::vector<PointResult>& points) {
  const std::vector<std::string> levels = levels_of(points);
  const bool threaded = std::any_of(points.begin(), points.end(), [](const PointResult& point) {
    return point.threads > 1 || point.result.distributed;
  });
  const bool measured = std::any_of(points.begin(), points.end(),
                                    [](const auto& point) { return is_measured(point.result); });
  const auto best = std::min_element(points.begin(), points.end(), [](auto& a, auto& b) {
    return a.result.ok != b.result.ok ? a.result.ok : a.result.time_s < b.result.time_s;
  });

  Table table = labels;
  table.columns.insert(table.columns.end(),
                       {{measured ? "measured\ntime" : "predicted\ntime", Unit::Seconds},
                        {" "},
                        {"noise", Unit::Share},
                        {"eff.", Unit::Share},
                        {"messages", Unit::Count}});
  add_miss_columns(table, levels);
  table.columns.push_back({"bound by"});
  for (std::size_t index = 0; index < points.size(); ++index) {
    const Result& result = points[index].result;
    auto& row = table.rows[index];
    if (!result.ok) {
      row.emplace_back("failed");
      row.resize(table.columns.size());
      continue;
    }
    row.emplace_back(result.time_s);
    row.push_back(&points[index] == &*best ? Cell{"*"} : Cell{});
    row.push_back(result.noise ? Cell{*result.noise} : Cell{});
    row.push_back(threaded && has_efficiency(result) ? Cell{result.parallel_efficiency} : Cell{});
    row.push_back(result.distributed ? Cell{result.distributed->traffic.messages} : Cell{});
    add_miss_cells(row, levels, result, result.counts);
    row.push_back(main_cause(result.causes));
  }
  drop_empty_columns(table);
  // Where the settings take up the line, the misses are left to CSV and JSON.
  if (widest_line(table) > line_width) {
    for (std::size_t column = table.columns.size(); column-- > 0;) {
      if (table.columns[column].unit == Unit::Count && table.columns[column].name != "messages")
        drop_column(table, column);
    }
  }
  const std::string fastest = "\n* fastest: " + describe_row(labels, best - points.begin()) + "\n";
  std::vector<std::string> guesses;
  for (const PointResult& point : points) {
    for (const std::string& guess : point.result.guesses) {
      if (std::ranges::count(guesses, guess) == 0) guesses.push_back(guess);
    }
  }
  return to_text(table) + (best->result.ok ? fastest : "") +
         (guesses.empty() ? ""
                          : "\nThe times rest on these guesses:\n" + guesses_text(guesses, "  "));
}

}  // namespace

std::string results_headline(const PointResult& point) { return title({point}) + headline(point); }

std::string results_text(const Table& labels, const std::vector<PointResult>& points) {
  if (points.empty()) return "No points\n";
  if (points.size() > 1) return title(points) + sweep_text(labels, points);
  const PointResult& point = points.at(0);
  return title(points) + (point.result.ok ? headline(point) + ranks_text(point.result) +
                                                loops_text(point) + decisions_text(point.result)
                                          : "Failed\n");
}

}  // namespace loopcast
