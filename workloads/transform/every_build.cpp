#include "workloads/transform/every_build.hpp"

#include <algorithm>

#include "workloads/ir/walk.hpp"

namespace loopcast::transform {
namespace {

using dependence::LoopReport;
using dependence::Verdict;

constexpr std::size_t most_readings = 6;

/// A parameter that replaces one of the file's own definitions is kept only if #if can test it.
OpenProgram read_open(const Workload& workload, bool as_written) {
  OpenProgram file = reread_for_any_input(workload, {.only_macros = as_written});
  const Document* given = workload.resolved.find("params");
  if (!as_written || given == nullptr) return file;
  const Builds builds(file);
  Document kept = *given;
  std::erase_if(kept.items, [&](const Document& param) {
    return builds.outline.defines(param.key) && !builds.numbers().contains(param.key) &&
           !file.text.initial_macros.contains(param.key);
  });
  if (kept.items.size() == given->items.size()) return file;
  file.workload.resolved.set("params", std::move(kept));
  return reread_for_any_input(file.workload, {.only_macros = true});
}

/// Whether `other` lets the loop run in parallel wherever `known` does.
bool serves_as_well(const LoopReport& other, const LoopReport& known) {
  const bool same_guard = known.verdict == Verdict::Unknown && other.guard == known.guard;
  return (other.verdict <= Verdict::Reduction ||
          (other.verdict == Verdict::Unknown && same_guard)) &&
         (other.proviso.empty() || other.guard) &&
         (other.obstacle.empty() ||
          (!other.atomics.empty() &&
           std::ranges::equal(other.atomics, known.atomics, ir::is_same_position)));
}

}  // namespace

EveryBuild::EveryBuild(const Workload& workload, bool as_written)
    : as_written_(as_written),
      file_(read_open(workload, as_written)),
      builds_(file_),
      analysis_(file_.workload, dependence::Scope::AnyCaller) {}

// A hidden macro has to be one literal, and -1 is none.
c::Words EveryBuild::hideable() const {
  c::Words names;
  for (const auto& [name, literal] : builds_.numbers()) {
    if (!literal.starts_with('-')) names.insert(name);
  }
  return names;
}

EveryBuild::Reading* EveryBuild::reading(const c::Words& hidden) {
  if (readings_.contains(hidden)) return &readings_.at(hidden);
  if (readings_.size() >= most_readings && !hidden.empty()) return nullptr;
  Rereading how{.only_macros = as_written_};
  for (const std::string& name : hidden) how.hidden[name] = builds_.numbers().at(name);
  Reading made{hidden.empty() ? file_ : reread_for_any_input(file_.workload, how)};
  made.open = dependence::hidden_names(made.file.workload);
  for (const std::string& name : made.file.text.folded) made.open.erase(name);
  return &readings_.emplace(hidden, std::move(made)).first->second;
}

Proof EveryBuild::judge(Reading& reading, const LoopReport& report, bool alone) {
  const Workload& workload = reading.file.workload;
  const std::vector<ir::FoundLoop> loops = ir::all_loops(workload.program);
  const auto found = std::ranges::find_if(loops, [&](const ir::FoundLoop& each) {
    return each.stmt->loop.label == report.label &&
           is_same_position(each.stmt->position, report.position);
  });
  if (found == loops.end()) return {.report = {.verdict = Verdict::Serial}};
  const int root = alone ? found->function : -1;
  std::unique_ptr<dependence::Analysis>& analysis = reading.analyses[root];
  if (!analysis)
    analysis = std::make_unique<dependence::Analysis>(workload, dependence::Scope::AnyCaller,
                                                      allowance_, root);
  return {analysis.get(), dependence::report_on(*analysis, *found)};
}

Proof EveryBuild::prove(const LoopReport& report) {
  const std::string& function = file_.workload.program.functions[report.function].name;
  Proof best{&analysis_, report, builds_.conditions(report.position, "", reading({})->open)};
  // Returns the macros that its question names.
  const auto attempt = [&](const c::Words& hidden) {
    c::Words asked;
    Reading* const read = best.conditions.size() > 0 ? reading(hidden) : nullptr;
    for (const bool alone : {false, true}) {
      if (read == nullptr) break;
      BuildConditions conditions =
          builds_.conditions(report.position, alone ? function : "", read->open);
      if (conditions.size() >= best.conditions.size()) continue;
      Proof proof = judge(*read, report, alone);
      for (const std::string& word : c::identifiers_in(proof.report.question)) asked.insert(word);
      proof.conditions = std::move(conditions);
      if (serves_as_well(proof.report, report)) best = std::move(proof);
    }
    return asked;
  };
  c::Words hidden = hideable();
  const c::Words asked = attempt(hidden);
  if (std::erase_if(hidden, [&](const std::string& name) { return asked.contains(name); }) > 0)
    attempt(hidden);
  if (!hidden.empty()) attempt({});
  best.conditions.at_loop.insert(best.report.macro_conditions.begin(),
                                 best.report.macro_conditions.end());
  return best;
}

LoopReport EveryBuild::with_defaults_open(const LoopReport& report) {
  c::Words hidden = hideable();
  const Document* params = file_.workload.resolved.find("params");
  std::erase_if(hidden, [&](const std::string& name) {
    return file_.text.initial_macros.contains(name) ||
           (params != nullptr && params->find(name) != nullptr);
  });
  Reading* const read = hidden.empty() ? nullptr : reading(hidden);
  return read != nullptr ? judge(*read, report, false).report : report;
}

}  // namespace loopcast::transform
