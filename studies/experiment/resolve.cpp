#include "studies/experiment/resolve.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/digest.hpp"
#include "common/process.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "platforms/machine_file.hpp"
#include "sim/checks/trial.hpp"
#include "sim/execute/execute.hpp"
#include "sim/read/survey.hpp"
#include "studies/experiment/input.hpp"
#include "studies/experiment/settings.hpp"
#include "workloads/build/build.hpp"
#include "workloads/build/flags.hpp"
#include "workloads/description.hpp"
#include "workloads/load/load.hpp"
#include "workloads/load/load_executed.hpp"
#include "workloads/spmd/arrays.hpp"

namespace loopcast {
namespace {

/// What is kept makes every fork slower.
constexpr std::size_t most_kept = 256;

SettingKey key_of(const Document& setting) { return classify(setting.key, setting.where); }

void add_fingerprint(std::string& text, const Document& node) {
  text += node.key + '\0' + node.text + '\0' + node.folder + static_cast<char>(node.kind) + '(';
  for (const Document& item : node.items) add_fingerprint(text, item);
  text += ')';
}

/// Equal for two points if the settings that `matters` picks are.
std::string fingerprint(const PointSpec& spec, bool (*matters)(const SettingKind&)) {
  std::string text;
  for (const Document& setting : spec.settings) {
    if (matters(*key_of(setting).kind)) add_fingerprint(text, setting);
  }
  return text;
}

bool shapes_machine(const SettingKind& kind) { return kind.key.starts_with("machine"); }
bool transforms(const SettingKind& kind) { return kind.stage == Stage::Transform; }
bool shapes_workload(const SettingKind& kind) {
  return kind.key == "seed" || (kind.stage == Stage::Load && !shapes_machine(kind));
}

std::string workload_fingerprint(const PointSpec& spec) {
  const WorkloadOptions& options = spec.program;
  return fingerprint(spec, shapes_workload) + (options.must_run ? '1' : '0') + options.entry +
         '\0' + options.setup + '\0' + join(options.defines, "\n") + '\0' +
         join(options.include_dirs, "\n") + '\0' + join(options.link, "\n") + '\0' +
         (options.arguments ? join(*options.arguments, "\n") + '\n' : "") +
         static_cast<char>(options.automatic) + options.edited_text.value_or("");
}

/// A bare name is taken for a parameter, so only the program can show it to be a misspelt setting.
void blame_misspelt_setting(const PointSpec& spec, const Error& error) {
  std::vector<std::string_view> keys;
  for (const SettingKind& kind : setting_kinds()) keys.push_back(kind.key);
  for (const Document& setting : spec.settings) {
    if (key_of(setting).name != setting.key ||
        to_string(setting.where) != to_string(error.where()) ||
        !error.cause().starts_with("unknown parameter " + in_quotes(setting.key))) {
      continue;
    }
    const auto nearest = nearest_name(setting.key, keys);
    throw Error(setting.where, "unknown setting or parameter " + in_quotes(setting.key),
                nearest && !error.remedy().starts_with("did you mean")
                    ? "did you mean '" + *nearest + "'? `loopcast list settings` shows them all"
                    : error.remedy() + "; `loopcast list settings` shows the settings");
  }
}

Workload read_program(const Document& source, const WorkloadOptions& options) {
  Workload workload = load_workload(source, options);
  spmd::distribution_of(workload);  // Its keys are checked even if no point has several ranks.
  if (options.must_run) checks::vet(workload);
  return workload;
}

/// Names what a key of a workload gives to its program. The user may never have typed the key,
/// since `args` can come from `--` and `stdin` from a redirection.
std::string what_key_gives(const std::string& key) {
  if (key == "args") return "command-line arguments";
  if (key == "stdin") return "standard input";
  return key == "environment" ? "environment variables" : "a working folder";
}

Workload load_by_method(const Document& source, const WorkloadOptions& options) {
  if (options.method == Method::Read || !options.must_run) return read_program(source, options);
  Document description = describe_workload(source, options);
  const Document* const obstacle = obstacle_to_reading(description);
  const bool is_chosen = options.method == Method::Auto && obstacle == nullptr;
  if (options.method == Method::Auto && obstacle != nullptr && !options.may_execute)
    throw Error(obstacle->where,
                "this program has to be executed, which the library does only when asked",
                "set method=execute");
  Workload workload;
  if (is_chosen && options.automatic == Method::Read) {
    workload = read_program(source, options);
  } else if (obstacle == nullptr &&
             (key_for_driver(description) != nullptr || !may_have_main(description))) {
    Point kernel{load_machine("generic"), load_kernel(source, options)};
    if (needs_survey(kernel)) survey(kernel);
    workload = load_executed(std::move(description), options, &kernel.workload);
  } else {
    const bool is_single_c =
        obstacle != nullptr && !obstacle->key.starts_with("source") && obstacle->key != "program";
    const std::string key = is_single_c && options.method == Method::Auto ? obstacle->key : "";
    workload = load_executed(std::move(description), options);
    if (!key.empty())
      workload.program.notes.push_back(
          "the program was executed, since the reader cannot give it " + what_key_gives(key));
  }
  if (is_chosen && !options.method_note.empty())
    workload.program.notes.push_back(options.method_note);
  return workload;
}

Workload load_program(const PointSpec& spec, const std::vector<std::string>& flags) {
  WorkloadOptions options = spec.program;
  options.compiler_flags = flags;
  options.method = method_of(spec);
  for (const Document& setting : spec.settings) {
    const SettingKey key = key_of(setting);
    if (key.kind->key == "seed") options.seed = setting.as_integer();
    if (key.kind->key == "params.NAME") options.params.push_back(make_setting(key.name, setting));
  }
  try {
    return load_by_method(*spec.find("workload"), options);
  } catch (const Error& error) {
    blame_misspelt_setting(spec, error);
    throw;
  }
}

/// A rank has its share of a node, and by default a node to itself while there are enough.
int cores_for_each_rank(const Point& point) {
  const RankSettings& ranks = point.settings.ranks;
  const int least = (ranks.count + point.machine.nodes - 1) / point.machine.nodes;
  const int sharing = std::min(std::max(ranks.per_node, least), ranks.count);
  return std::clamp(point.machine.cores / sharing, 1, max_threads);
}

}  // namespace

const Resolver::LoadedMachine& Resolver::machine(const PointSpec& spec) {
  const std::string key = fingerprint(spec, shapes_machine);
  if (const auto found = machines_.find(key); found != machines_.end()) return found->second;
  const Document* named = spec.find("machine");
  Document document = resolve_machine(named != nullptr ? *named : Document::scalar("generic"));
  for (const Document& setting : spec.settings) {
    const SettingKey field = key_of(setting);
    if (field.kind->key == "machine.PATH") override_machine(document, field.name, setting);
  }
  Machine machine = read_machine(document);
  if (machines_.size() == most_kept) machines_.clear();
  std::string digest = digest_of(document);
  return machines_[key] = {std::move(document), std::move(machine), std::move(digest)};
}

std::vector<std::string> Resolver::reading_flags(const PointSpec& spec) {
  const Core& core = machine(spec).machine.core;
  const Document* const given = spec.find("cflags");
  return build::flags_for_reading(
      split_words(given != nullptr ? given->as_text() : core.compiler_flags), core);
}

const Workload& Resolver::workload(const PointSpec& spec) {
  const std::vector<std::string> flags = reading_flags(spec);
  const std::string key = workload_fingerprint(spec) + join(flags, "\n");
  if (const auto found = workloads_.find(key); found != workloads_.end()) return found->second;
  return workloads_.emplace(key, load_program(spec, flags)).first->second;
}

/// Each step is kept, since points that differ in a later one share the earlier, costly ones.
Point Resolver::transformed(const PointSpec& spec) {
  std::vector<std::pair<const Document*, std::string>> steps;
  std::string key;
  for (const SettingKind& kind : setting_kinds()) {
    if (!transforms(kind)) continue;
    for (const Document& setting : spec.settings) {
      if (key_of(setting).kind != &kind) continue;
      if (key.empty())
        key = fingerprint(spec, shapes_machine) + workload_fingerprint(spec) +
              join(reading_flags(spec), "\n");
      add_fingerprint(key, setting);
      steps.emplace_back(&setting, key);
    }
  }
  std::size_t done = steps.size();
  while (done > 0 && !transformed_.contains(steps[done - 1].second)) --done;
  Point point = done > 0 ? transformed_.at(steps[done - 1].second)
                         : Point{machine(spec).machine, workload(spec)};
  for (; done < steps.size(); ++done) {
    const SettingKey named = key_of(*steps[done].first);
    named.kind->apply(point, named.name, *steps[done].first);
    if (transformed_.size() < most_kept) transformed_.emplace(steps[done].second, point);
  }
  return point;
}

Method method_of(const PointSpec& spec) {
  const Document* const given = spec.find("method");
  return given != nullptr
             ? static_cast<Method>(choice_of(*given, "method", {"auto", "read", "execute"}))
             : Method::Auto;
}

/// Machines that a compiler cannot tell apart share a build.
Point Resolver::built(const PointSpec& spec) {
  for (const Document& setting : spec.settings) {
    if (!needs_reader(setting, true)) continue;
    throw Error(setting.where,
                in_quotes(setting.key) + " is for a program that is read, and this one is executed",
                "leave it out; or put the loops into one C file, and use method=read");
  }
  Point point{machine(spec).machine, workload(spec)};
  if (const Document* flags = spec.find("cflags")) point.settings.cflags = flags->as_text();
  const Core& core = point.machine.core;
  const std::string key =
      fmt::format("{}\n{}\n{}\n{} {} {}\n{}", point.settings.cflags.has_value(),
                  point.settings.cflags.value_or(""), core.compiler_flags, core.vector_bytes,
                  core.fused_multiply_add, core.unsigned_char, workload_fingerprint(spec));
  if (builds_.size() == most_kept) builds_.clear();
  if (!builds_.contains(key)) builds_[key] = executing::build_for(point, usable_cores());
  point.build = builds_.at(key);
  if (const Document* ranks = spec.find("ranks");
      ranks != nullptr && needs_reader(*ranks, point.build->calls_mpi()))
    throw Error(
        ranks->where,
        "'ranks' is for a program that calls MPI or is read, and this one is executed without MPI",
        "build it with MPI; or put the loops into one C file, and use method=read");
  return point;
}

Point Resolver::resolve(const PointSpec& spec) {
  machine(spec);  // Its errors come first.
  Point point = workload(spec).executed ? built(spec) : transformed(spec);
  for (const Document& setting : spec.settings) {
    const SettingKey key = key_of(setting);
    if (key.kind->stage == Stage::Run) key.kind->apply(point, key.name, setting);
    if (key.kind->key == setting.key && point.workload.params.contains(setting.key)) {
      point.workload.program.notes.push_back(
          in_quotes(setting.key) + " is a setting; the program's own is params." + setting.key);
    }
  }
  if (point.settings.all_threads) point.settings.threads = cores_for_each_rank(point);
  return point;
}

bool Resolver::is_costly(const PointSpec& spec) const {
  if (workloads_.size() < most_kept) return false;
  const std::string key = workload_fingerprint(spec);
  const auto found = workloads_.lower_bound(key);
  return found == workloads_.end() || !found->first.starts_with(key);
}

Document Resolver::describe(const PointSpec& spec) {
  Document file = Document::map();
  file.set("format", Document::scalar("1"));
  file.set("machine", machine_file(spec)).erase("sources");
  file.set("workload", workload(spec).resolved);
  Document& set = file.set("set", Document::map());
  if (workload(spec).executed || !spec.program.method_note.empty() ||
      method_of(spec) == Method::Read)
    set.set("method", Document::scalar(workload(spec).executed ? "execute" : "read"));
  for (const Document& setting : spec.settings) {
    if (key_of(setting).kind->stage != Stage::Load) set.set(setting.key, setting);
  }
  return file;
}

}  // namespace loopcast
