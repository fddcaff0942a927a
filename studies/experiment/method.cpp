#include "studies/experiment/method.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "common/digest.hpp"
#include "common/quantity.hpp"
#include "platforms/machine_file.hpp"
#include "sim/read/cost_trial.hpp"
#include "sim/read/node_run.hpp"
#include "sim/read/program/process.hpp"
#include "studies/experiment/resolve.hpp"
#include "studies/experiment/settings.hpp"
#include "workloads/description.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/load/load_executed.hpp"
#include "workloads/skeleton/skeleton.hpp"

namespace loopcast {
namespace {

/// Beyond so many variants of a program, the rest are taken to be like them.
constexpr std::size_t most_variants = 64;
/// Programs allocate early, so a tenth of a second of reading shows how much.
constexpr double most_room_effort = 1e8;

/// What the description alone allows.
enum class Methods { OnlyRead, Kernel, Either, EitherWithMpi, OnlyExecuted };

Methods methods_for(const PointSpec& spec) {
  const Document description = describe_workload(*spec.find("workload"), spec.program);
  if (obstacle_to_reading(description) != nullptr) return Methods::OnlyExecuted;
  if (description.find("skip") != nullptr || description.find("probabilities") != nullptr)
    return Methods::OnlyRead;
  if (key_for_driver(description) != nullptr || !may_have_main(description))
    return description.find("distribute") != nullptr ? Methods::OnlyRead : Methods::Kernel;
  return may_call_mpi(description) ? Methods::EitherWithMpi : Methods::Either;
}

/// Equal for points that have the same program.
std::string variant_of(const PointSpec& spec) {
  std::string text;
  for (const Document& setting : spec.settings) {
    const std::string_view key = classify(setting.key, setting.where).kind->key;
    if (key == "workload" || key == "params.NAME" || key == "cflags") text += digest_of(setting);
  }
  return text;
}

struct Reading {
  std::optional<Error> refusal;
  std::vector<std::string> guesses;
  std::string entry;  ///< Unless it is `main`.
};

Reading try_reading(Resolver& resolver, const PointSpec& spec) {
  try {
    const Point point{load_machine("generic"), resolver.workload(spec)};
    const Listeners none;
    const std::string& entry = point.workload.program.functions[point.workload.program.entry].name;
    return {.guesses = reading::NodeRun(point, none, {.timed = false}).guesses(),
            .entry = entry == "main" ? "" : entry};
  } catch (const skeleton::Fault&) {
    throw;
  } catch (const Error& error) {
    return {error};
  }
}

/// Throws if `main`, run as it stands, would not get to the code that was read.
void check_main(const ir::Program& program) {
  const int main = ir::find_function(program, "main");
  if (main < 0) throw Error({}, "it has no main", "");
  if (program.needs_arguments) throw Error({}, "it needs arguments, which go after --", "");
  if (!program.functions[main].unsupported &&
      std::ranges::count(ir::reachable_functions(program, main), program.entry) == 0)
    throw Error({}, "main does not call " + program.functions[program.entry].name, "");
}

/// Throws if its data would not fit. The reader holds none of them.
void check_room(Resolver& resolver, const PointSpec& spec) {
  struct Enough : std::exception {};
  const Point point{load_machine("generic"), resolver.workload(spec)};
  Listeners listeners;
  reading::NodeRun run(point, listeners, {.timed = false});
  listeners.progress = [&](const Progress&) {
    if (run.process().budget.effort() > most_room_effort) throw Enough();
  };
  try {
    run.finish();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it has shown what it can.
  }
  const Document* const limit = spec.find("memory_limit");
  const std::uint64_t room = limit != nullptr
                                 ? parse_size(limit->as_text(), limit->where)
                                 : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE) / 4 * 3;
  if (run.process().objects.end() > room)
    throw Error({},
                fmt::format("its data need more memory than {}",
                            limit != nullptr ? "memory_limit allows" : "this host has"),
                "");
}

/// Sweeps tend to grow or to shrink, so only their ends are tried.
bool is_slow_to_read(Resolver& resolver, const std::vector<PointSpec>& variants) {
  return std::ranges::any_of(
      std::set{&variants.front(), &variants.back()}, [&](const PointSpec* spec) {
        return reading::is_slow_to_read({load_machine("generic"), resolver.workload(*spec)});
      });
}

std::string place_and_cause(const Error& error) {
  return one_line({error.where(), error.cause(), ""});
}

void choose_for(const std::vector<PointSpec>& variants, std::string reason,
                const MethodWishes& wishes, WorkloadOptions& chosen) {
  Resolver resolver;
  bool is_readable = true;
  WorkloadOptions executed = chosen;
  executed.automatic = Method::Execute;
  for (const PointSpec& spec : variants) {
    const Reading reading = try_reading(resolver, spec);
    if (reading.refusal && std::exchange(is_readable, false))
      reason = reading.refusal->cause().find("mpi.h") != std::string::npos
                   ? "it calls MPI"
                   : "it cannot be read: " + place_and_cause(*reading.refusal);
    if (reason.empty() && !reading.guesses.empty())
      reason = "reading it needs a guess: " + reading.guesses.front();
    // The time is that of the same function, whichever method gives it.
    if (digest_of(*spec.find("workload")) == digest_of(*variants.front().find("workload"))) {
      if (chosen.entry.empty() && !reading.refusal) executed.entry = reading.entry;
    } else {
      executed.entry = chosen.entry;
    }
  }
  const bool times_part = wishes.is_native && !executed.entry.empty() && executed.entry != "main";
  if (((wishes.rewrites && (!wishes.rereads || reason.empty())) || times_part) && is_readable)
    return;
  if (reason.empty() && is_slow_to_read(resolver, variants))
    reason = "reading it would take longer";
  if (reason.empty()) return;
  try {
    for (PointSpec spec : is_readable ? variants : std::vector<PointSpec>()) {
      check_main(resolver.workload(spec).program);
      check_room(resolver, spec);
      spec.program = executed;
      resolver.resolve(spec);
    }
  } catch (const Error& error) {
    chosen.method_note =
        "the program was read, since it cannot be executed: " + place_and_cause(error);
    return;
  }
  chosen = executed;
  chosen.method_note = "the program was executed, since " + reason;
}

/// A kernel's data are made up, so executing it answers no guess. It is executed only if the reader
/// refuses it. If it cannot be built either, the reader's error stands.
void choose_for_kernel(PointSpec spec, WorkloadOptions& chosen) {
  Resolver resolver;
  const Reading reading = try_reading(resolver, spec);
  if (!reading.refusal) return;
  WorkloadOptions executed = chosen;
  executed.automatic = Method::Execute;
  executed.method_note =
      "the program was executed, since it cannot be read: " + place_and_cause(*reading.refusal);
  spec.program = executed;
  try {
    resolver.workload(spec);
  } catch (const Error&) {
    chosen = executed;  // The run meets this error again, which says what the driver lacks.
    return;
  }
  resolver.resolve(spec);
  chosen = executed;
}

}  // namespace

void choose_method(Experiment& experiment, const MethodWishes& wishes) {
  std::map<std::string, Methods> by_workload;
  std::set<std::string> seen;
  std::vector<PointSpec> variants;
  std::optional<PointSpec> kernel;
  std::string reason = wishes.to_execute;
  try {
    for (PointSpec& spec : expand(experiment)) {
      if (method_of(spec) != Method::Auto) continue;
      const auto [entry, added] = by_workload.try_emplace(digest_of(*spec.find("workload")));
      const Methods methods = added ? entry->second = methods_for(spec) : entry->second;
      if (methods == Methods::OnlyExecuted) {
        if (reason.empty()) reason = "the experiment's other programs are";
        continue;
      }
      const auto is_readers = [&](const Document& setting) {
        return needs_reader(setting, methods == Methods::EitherWithMpi);
      };
      if (methods == Methods::OnlyRead || std::ranges::any_of(spec.settings, is_readers)) return;
      if (methods == Methods::Kernel) kernel = spec;
      if (!seen.insert(variant_of(spec)).second) continue;
      // The last is kept too, since sweeps tend to grow.
      (variants.size() < most_variants ? variants.emplace_back() : variants.back()) =
          std::move(spec);
    }
    if (kernel && by_workload.size() == 1) choose_for_kernel(*kernel, experiment.program);
    if (!kernel && !variants.empty()) choose_for(variants, reason, wishes, experiment.program);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the run meets it again, and reports it.
  }
}

}  // namespace loopcast
