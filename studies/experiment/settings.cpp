#include "studies/experiment/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "common/limits.hpp"
#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "models/policy/schedule.hpp"
#include "studies/experiment/loop_label.hpp"
#include "studies/experiment/policy_settings.hpp"
#include "studies/experiment/rank_settings.hpp"
#include "studies/experiment/transforms.hpp"
#include "workloads/c/source_text.hpp"
#include "workloads/description.hpp"
#include "workloads/driver/entry.hpp"
#include "workloads/load/load.hpp"

namespace loopcast {
namespace {

using Name = const std::string&;
using Value = const Document&;

constexpr std::uint64_t max_gap_bytes = std::uint64_t{1} << 40;

int thread_count(Value value) {
  limits::threads.check(parse_number(value.text).value_or(0), value.where, "the team",
                        "use fewer threads");
  return static_cast<int>(integer_in(value, "threads", 1, limits::threads.value()));
}

void set_threads(Point& point, Name /*name*/, Value value) {
  const std::string word = lower_case(trim(value.as_text()));
  point.settings.learned_threads = word == "learned";
  point.settings.all_threads = word == "all";
  if (word != "learned" && word != "all") point.settings.threads = thread_count(value);
}

std::int64_t chunk_size(Value value) {
  return integer_in(value, "the chunk", 1, std::numeric_limits<int>::max());
}

std::uint64_t gap_size(Value value) {
  const std::uint64_t bytes = parse_size(value.as_text(), value.where);
  if (bytes <= max_gap_bytes) return bytes;
  throw Error(value.where, "the gap is larger than the limit of " + format_size(max_gap_bytes),
              "give a smaller size");
}

/// As OMP_SCHEDULE has it: a kind, and perhaps a comma and a chunk.
void set_schedule(LoopSettings& settings, Value value) {
  const std::vector<std::string_view> kinds = names_of(policy::schedule_kinds());
  const std::string& text = value.as_text();
  if (parse_integer(text)) {
    throw Error(value.where, in_quotes(text) + " is not a schedule",
                "sweep `chunk` by itself, or quote the pair: --sweep 'schedule=\"dynamic,4\"'");
  }
  const std::size_t comma = text.find(',');
  const Document kind = Document::scalar(text.substr(0, comma), value.where);
  settings.schedule = kinds[choice_of(kind, "schedule", kinds)];
  if (comma == std::string::npos) return;
  settings.chunk = chunk_size(Document::scalar(text.substr(comma + 1), value.where));
}

LoopSettings& loop_settings(Point& point, Name label, Value value) {
  const LabelledLoop found = labelled_loop(point, label, value.where);
  if (!found.shared_out)
    point.workload.program.notes.push_back("loop " + label +
                                           " has no `omp for`, so its settings change nothing");
  return point.settings.loops[found.id];
}

void set_without(Point& point, Name label, Value value) {
  Costs costs;
  for (const Document& item : one_or_more(&value)) {
    if (lower_case(trim(item.as_text())) == "none") continue;
    costs.set(choice_of(item, "cost", {cost_names.begin(), cost_names.end()}));
  }
  if (costs.none()) return;
  Waived& waived = point.settings.waived;
  (label.empty() ? waived.everywhere
                 : waived.in_loops[labelled_loop(point, label, value.where).id]) |= costs;
}

void set_time_limit(Point& point, Name /*name*/, Value value) {
  point.settings.time_limit_s = parse_time(value.as_text(), value.where);
  if (*point.settings.time_limit_s > 0) return;
  throw Error(value.where, "the time limit is zero", "give a time such as 30 s");
}

void set_offset(Point& point, Name array, Value value) {
  std::vector<std::string_view> arrays;
  for (const ir::Variable& variable : point.workload.program.variables) {
    const bool listed = std::find(arrays.begin(), arrays.end(), variable.name) != arrays.end();
    if (!listed && (variable.type->is_array() || variable.type->is_pointer())) {
      arrays.emplace_back(variable.name);
    }
  }
  if (std::find(arrays.begin(), arrays.end(), array) == arrays.end()) {
    throw unknown_name(value.where, "array", array, arrays);
  }
  point.settings.placement.offset_bytes[array] = gap_size(value);
}

void set_instrument(Point& point, Name /*name*/, Value value) {
  if (point.workload.executed) return;  // All its functions are marked.
  for (const Document& name : one_or_more(&value)) {
    point.settings.instrumented.push_back(driver::named_function(point.workload.program, name));
  }
}

void set_probability(Point& point, Name line, Value value) {
  Document entries = Document::map();
  entries.set(line, value);
  for (const auto& [number, probability] : read_probabilities(entries, point.workload.program)) {
    point.workload.probabilities[number] = probability;
  }
}

/// A key of the table, around its upper-case part.
struct Pattern {
  std::string_view before, name, after;

  explicit Pattern(std::string_view key) {
    constexpr std::string_view capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const std::size_t start = std::min(key.find_first_of(capitals), key.size());
    const std::size_t end = std::min(key.find_first_not_of(capitals, start), key.size());
    before = key.substr(0, start);
    name = key.substr(start, end - start);
    after = key.substr(end);
  }

  /// The user's part of `key`, if it has this pattern.
  std::optional<std::string_view> match(std::string_view key) const {
    if (name.empty()) return key == before ? std::optional(name) : std::nullopt;
    const std::size_t fixed = before.size() + after.size();
    if (key.size() <= fixed || !key.starts_with(before) || !key.ends_with(after)) return {};
    return key.substr(before.size(), key.size() - fixed);
  }
};

/// The table's keys with the user's own names filled in, so that a slip can be compared to them.
Error unknown_key(const std::string& key, const Location& where) {
  const std::size_t first = key.find('.');
  const std::size_t last = key.rfind('.');
  std::vector<std::string> keys;
  for (const SettingKind& kind : setting_kinds()) {
    const Pattern pattern(kind.key);
    std::string name(pattern.name);
    if (!name.empty() && first != std::string::npos && first + 1 < key.size()) {
      if (pattern.after.empty()) name = key.substr(first + 1);
      if (!pattern.after.empty() && last > first) name = key.substr(first + 1, last - first - 1);
    }
    keys.push_back(fmt::format("{}{}{}", pattern.before, name, pattern.after));
  }
  auto nearest = nearest_name(key, {keys.begin(), keys.end()});
  if (key.starts_with("caches.") || key.starts_with("memory.")) nearest = "machine." + key;
  return {where, "unknown setting " + in_quotes(key),
          (nearest ? "did you mean '" + *nearest + "'? " : "") +
              "`loopcast list settings` shows them all"};
}

}  // namespace

std::span<const SettingKind> setting_kinds() {
  static const std::vector<SettingKind> kinds{
      {"machine", "a catalog name or a file", "The machine", Stage::Load, nullptr, "generic"},
      {"workload", "a catalog name, a workload file, a source or a built program", "The program",
       Stage::Load},
      {"method", "auto, read, execute",
       "Whether to predict one C file from its source (read), or to compile and run the program "
       "(execute)",
       Stage::Load, nullptr, "auto"},
      {"machine.PATH", "as in a machine file, or null",
       "A field of the machine, such as machine.caches.L1.size", Stage::Load},
      {"params.NAME", "a number, a type or an expression",
       "A parameter of the program, such as a macro or an argument of the entry; `params.` may be "
       "left off",
       Stage::Load},
      {"assume", "a fact such as n > 5, or a list",
       "Facts that the dependence analysis may take as true", Stage::Transform, set_assume},
      {"parallelize", "none, auto", "Whether to make the outermost safe loops parallel",
       Stage::Transform, set_parallelize, "none"},
      {"loops.LABEL.tile", "as tile", "The tiling of the nest that starts at one loop",
       Stage::Transform, set_tile},
      {"tile", "none, a size, k-ary, iterative, predicted",
       "The tile size, or the policy that chooses it, for every nest that can safely be tiled",
       Stage::Transform, set_tile, "none"},
      {"threads", "1 to 4096, all, or learned", "The number of OpenMP threads", Stage::Run,
       set_threads, "1"},
      {"bind", "close, spread",
       "Whether threads run on neighbouring cores or are spaced over the node", Stage::Run,
       [](Point& point, Name, Value value) {
         point.settings.bind = static_cast<Binding>(choice_of(value, "bind", {"close", "spread"}));
       },
       "close"},
      {"pages", "first-touch, interleaved", "Which NUMA domain each page lies in", Stage::Run,
       [](Point& point, Name, Value value) {
         point.settings.interleaves_pages =
             choice_of(value, "pages", {"first-touch", "interleaved"}) == 1;
       },
       "first-touch"},
      {"schedule", schedule_names(),
       "The schedule of every parallel loop; a value such as dynamic,4 also sets the chunk size",
       Stage::Run,
       [](Point& point, Name, Value value) { set_schedule(point.settings.all_loops, value); }},
      {"chunk", "a count", "The chunk size, which is how many iterations a thread gets at a time",
       Stage::Run,
       [](Point& point, Name, Value value) { point.settings.all_loops.chunk = chunk_size(value); }},
      {"pool", "kept, per-loop", "Whether threads are reused, or created for each parallel region",
       Stage::Run,
       [](Point& point, Name, Value value) {
         point.settings.pool =
             static_cast<ThreadPool>(choice_of(value, "pool", {"kept", "per-loop"}));
       },
       "kept"},
      {"loops.LABEL.schedule", "as schedule",
       "The schedule of one loop. LABEL is its C label, FUNCTION:LINE or LINE", Stage::Run,
       [](Point& point, Name label, Value value) {
         set_schedule(loop_settings(point, label, value), value);
       }},
      {"loops.LABEL.chunk", "as chunk", "The chunk size of one loop", Stage::Run,
       [](Point& point, Name label, Value value) {
         loop_settings(point, label, value).chunk = chunk_size(value);
       }},
      {"loops.LABEL.threads", "as threads",
       "The number of threads in the parallel region around one loop", Stage::Run,
       [](Point& point, Name label, Value value) {
         loop_settings(point, label, value).threads = thread_count(value);
       }},
      {"padding", "a size", "A gap to leave in memory after every array", Stage::Run,
       [](Point& point, Name, Value value) {
         point.settings.placement.padding_bytes = gap_size(value);
       },
       "0"},
      {"offset.ARRAY", "a size", "How far to move one array up in memory", Stage::Run, set_offset,
       "0"},
      {"probability.LINE", "0 to 1",
       "How often the condition on that line is true, if the reader cannot evaluate it", Stage::Run,
       set_probability},
      {"cflags", "GCC's flags, such as -O3 -march=native",
       "The compiler flags, in place of those in the machine file", Stage::Run,
       [](Point& point, Name, Value value) { point.settings.cflags = value.as_text(); }},
      {"core", "model, measured", "Whether loop bodies are modelled, or timed on this host",
       Stage::Run,
       [](Point& point, Name, Value value) {
         point.settings.core =
             static_cast<CoreSource>(choice_of(value, "core", {"model", "measured"}));
       },
       "model"},
      {"fidelity", "auto, exact, sampled, reference",
       "Whether every memory access is simulated (exact) or only a sample (sampled); auto samples "
       "only long runs, and reference is a slow check on exact",
       Stage::Run,
       [](Point& point, Name, Value value) {
         point.settings.fidelity = static_cast<Fidelity>(
             choice_of(value, "fidelity", {"auto", "exact", "reference", "sampled"}));
       },
       "auto"},
      {"without", "a cost such as divides, or a list",
       "Costs to set to zero, which shows the most that removing them could gain", Stage::Run,
       set_without, "none"},
      {"loops.LABEL.without", "as without", "Costs to set to zero inside one loop", Stage::Run,
       set_without},
      {"instrument", "a function, or a list", "Extra routines to record in profiles and traces",
       Stage::Run, set_instrument},
      {"probe", "a time", "A tracer's overhead to simulate for each call of a recorded routine",
       Stage::Run,
       [](Point& point, Name, Value value) {
         point.settings.probe_s = parse_time(value.as_text(), value.where);
       },
       "0 s"},
      {"seed", "an integer", "The random seed for generated index arrays and uncertain branches",
       Stage::Run,
       [](Point& point, Name, Value value) { point.settings.seed = value.as_integer(); }, "1"},
      {"time_limit", "a time",
       "A point fails if its simulation, or one native process, takes longer than this", Stage::Run,
       set_time_limit},
      {"memory_limit", "a size", "A point fails if it uses more of the host's memory than this",
       Stage::Run,
       [](Point& point, Name, Value value) {
         if (point.settings.memory_limit_bytes.emplace(parse_size(value.as_text(), value.where)) >=
             1 << 20)
           return;
         throw Error(value.where, "the memory limit is under 1 MiB", "give a size such as 2 GiB");
       }},
  };
  static const std::vector<SettingKind> all = [] {
    std::vector<SettingKind> rows = with_policy_settings(kinds);
    for (const SettingKind& row : spmd::rank_setting_kinds()) rows.push_back(row);
    return rows;
  }();
  return all;
}

SettingKey classify(const std::string& key, const Location& where) {
  for (const SettingKind& kind : setting_kinds()) {
    if (const auto name = Pattern(kind.key).match(key)) return {&kind, std::string(*name)};
  }
  if (c::is_identifier(key)) return classify("params." + key, where);
  throw unknown_key(key, where);
}

bool needs_reader(const Document& setting, bool calls_mpi) {
  constexpr std::array<std::string_view, 12> keys{"assume",
                                                  "parallelize",
                                                  "tile",
                                                  "loops.LABEL.tile",
                                                  "padding",
                                                  "offset.ARRAY",
                                                  "probability.LINE",
                                                  "core",
                                                  "probe",
                                                  "dependence_test",
                                                  "loops.LABEL.dependence_test",
                                                  "ranks"};
  const SettingKind& kind = *classify(setting.key, setting.where).kind;
  return std::ranges::count(keys, kind.key) > 0 && !(calls_mpi && kind.key == "ranks") &&
         (kind.otherwise.empty() || lower_case(trim(setting.text)) != kind.otherwise);
}

bool same_key(std::string_view a, std::string_view b) {
  if (a.size() < b.size()) std::swap(a, b);
  constexpr std::string_view prefix = "params.";
  if (!a.starts_with(prefix) || a.substr(prefix.size()) != b) return a == b;
  const auto kinds = setting_kinds();
  return std::none_of(kinds.begin(), kinds.end(), [&](const auto& kind) { return kind.key == b; });
}

std::int64_t integer_in(const Document& value, std::string_view what, std::int64_t least,
                        std::int64_t most) {
  const auto number = parse_integer(trim(value.as_text()));
  if (number && *number >= least && *number <= most) return *number;
  const bool is_list = value.text.find(',') != std::string::npos;
  throw Error(value.where, fmt::format("{} cannot be {}", what, in_quotes(value.text)),
              is_list ? "give one whole number; to try several, sweep them"
                      : fmt::format("give a whole number from {} to {}", least, most));
}

std::size_t choice_of(const Document& value, std::string_view what,
                      const std::vector<std::string_view>& choices) {
  const auto found = std::find(choices.begin(), choices.end(), lower_case(trim(value.as_text())));
  if (found == choices.end()) throw unknown_name(value.where, what, value.text, choices);
  return found - choices.begin();
}

}  // namespace loopcast
