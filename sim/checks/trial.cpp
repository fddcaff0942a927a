#include "sim/checks/trial.hpp"

#include <fmt/core.h>

#include <exception>
#include <optional>

#include "common/text.hpp"
#include "platforms/machine_file.hpp"
#include "sim/checks/observer.hpp"
#include "sim/read/node_run.hpp"
#include "sim/read/program/process.hpp"
#include "workloads/dependence/report.hpp"

namespace loopcast::checks {
namespace {

// A trial stops after about a second: at so many reports, or so many million loop iterations.
constexpr int most_reports = 4'000'000;
constexpr int most_heartbeats = 400;

struct TooLong : std::exception {};

/// The line of a branch that the simulator takes at random, before the watched loop has ended for
/// the last time; or 0. What follows such a branch may never happen with the real data.
int random_branch_before(const skeleton::Skeleton& skeleton, int watch) {
  int first = 0;
  int found = 0;
  skeleton::for_each_node(skeleton.nodes, [&](const skeleton::Node& node) {
    for (const skeleton::Step& step : node.steps) {
      if (step.op != skeleton::Op::Chance || first > 0) continue;
      const std::int64_t share = skeleton.constants[step.b].value_or(1);
      if (share > 0 && share < skeleton::certain) first = step.position.line;
    }
    if (node.kind == skeleton::Node::Kind::Signal && node.signal == skeleton::Signal::Host &&
        node.detail != static_cast<int>(Report::Touch) &&
        skeleton.constants[node.arguments[0]] == watch) {
      found = first;
    }
  });
  return found;
}

/// A note, or nothing if the assumption held throughout.
std::string try_one(const Workload& workload, const dependence::Watched& watched) {
  const Probed probed = add_probes(workload.program, watched.watches);
  Point point{load_machine("generic"), workload};
  point.workload.program = probed.program;
  int heartbeats = 0;
  const Listeners listeners{.progress = [&](const Progress&) {
    if (++heartbeats > most_heartbeats) throw TooLong();
  }};
  const std::string name = "the assumption " + in_quotes(watched.assumption.text);
  Finding finding;
  int random_line = 0;
  try {
    reading::NodeRun run(point, listeners, {.timed = false});
    Observer observer(probed, watched.watches);
    for (int reports = 0; finding.watch < 0; ++reports) {
      const std::optional<reading::HostCall> call = run.resume();
      if (!call) return "";
      if (reports == most_reports) throw TooLong();
      finding = observer.hear(static_cast<Report>(call->id), call->arguments);
    }
    random_line = random_branch_before(run.process().skeleton, finding.watch);
  } catch (const TooLong&) {
    return name + " holds in the first part of the run; the rest is too long to check";
  } catch (const Error& error) {
    return fmt::format("{} could not be checked: {}", name, error.cause());
  }
  const std::string text =
      fmt::format("in the loop on line {}, {}", watched.watches[finding.watch].loop->position.line,
                  finding.text);
  if (random_line == 0) throw dependence::contradiction(watched.assumption, text);
  return fmt::format("{} rests on the data of the branch on line {}; with that taken at random, {}",
                     name, random_line, text);
}

}  // namespace

std::vector<std::string> try_assumptions(const Workload& workload) {
  std::vector<std::string> notes;
  for (const dependence::Watched& watched : dependence::watches_for(workload)) {
    if (std::string note = try_one(workload, watched); !note.empty())
      notes.push_back(std::move(note));
  }
  return notes;
}

void vet(Workload& workload) {
  std::vector<std::string> found = try_assumptions(workload);
  for (const dependence::Race& race : dependence::find_races(workload))
    found.push_back(dependence::warning_for(workload.program, race));
  std::vector<std::string>& notes = workload.program.notes;
  std::erase_if(notes, [](const std::string& note) {
    return note.starts_with("the assumption '") || note.find(" has a race: ") != std::string::npos;
  });
  notes.insert(notes.end(), found.begin(), found.end());
}

}  // namespace loopcast::checks
