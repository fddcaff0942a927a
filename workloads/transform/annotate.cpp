#include "workloads/transform/annotate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "workloads/transform/directives.hpp"

namespace loopcast::transform {
namespace {

/// Code that sits in a workload file has no other place for the macros that it was given.
std::vector<std::string> defaults_for(const Workload& workload, const Builds& builds) {
  std::vector<std::string> lines;
  const Document* params = workload.resolved.find("params");
  if (params == nullptr || workload.resolved.find("code") == nullptr) return lines;
  for (const Document& param : params->items) {
    if (!workload.constants.contains(param.key) || builds.outline.defines(param.key)) continue;
    lines.push_back(fmt::format("#ifndef {0}\n#define {0} {1}\n#endif", param.key,
                                workload.params.at(param.key)));
  }
  return lines;
}

/// Loops that one team runs, with what their verdicts rest on.
struct ProvenRegion {
  ParallelRegion loops;
  dependence::Analysis* analysis = nullptr;
  BuildConditions conditions;
};

/// Loops stay together only if one analysis, in the same builds, shows that they may.
std::vector<ProvenRegion> prove(const Parallelization& choice, EveryBuild& every,
                                const Directives& directives, std::vector<std::string>& notes) {
  std::vector<ProvenRegion> proven;
  for (const ParallelRegion& region : choice.regions) {
    bool follows = false;
    for (const ParallelLoop& loop : region) {
      Proof proof = every.prove(loop.report);
      if (const std::string obstacle = directives.obstacle(proof); !obstacle.empty()) {
        notes.push_back(fmt::format(
            "{}: could be parallel, but {}",
            to_string(every.workload().program.locate(loop.report.position)), obstacle));
        follows = false;
        continue;
      }
      if (!follows || proven.back().analysis != proof.analysis ||
          proven.back().conditions != proof.conditions ||
          !can_join(proven.back().loops, proof.report))
        proven.push_back({{}, proof.analysis, proof.conditions});
      append(*proof.analysis, proven.back().loops, std::move(proof.report));
      follows = true;
    }
  }
  return proven;
}

}  // namespace

Annotated annotate(const Workload& workload) {
  EveryBuild every(workload, true);
  Directives directives(every.workload(), every.builds());
  const Parallelization choice = choose_directives(every.workload(), every.analysis());
  Annotated result{.notes = choice.notes};
  Parallelization written;
  c::Words tests;
  for (const ProvenRegion& region : prove(choice, every, directives, result.notes)) {
    directives.add(region.analysis->program, region.loops, region.conditions);
    written.regions.push_back(region.loops);
    tests.merge(c::Words(region.conditions.at_start));
    tests.merge(c::Words(region.conditions.at_loop));
    for (const auto& [name, text] : region.conditions.texts)
      tests.insert(fmt::format("{} is {}", name, text));
  }
  result.notes.push_back(summarize(written));
  if (!tests.empty()) {
    result.notes.push_back(fmt::format("the file tests what its directives were checked for: {}",
                                       fmt::join(tests, ", ")));
  }

  const bool counts_lines = std::ranges::any_of(
      workload.program.files,
      [](const ir::SourceFile& file) { return file.text.find("__LINE__") != std::string::npos; });
  rewrite::Revision revision(workload.program.files[0]);
  revision.apply(directives.edits(defaults_for(workload, every.builds()), counts_lines));
  const bool has_own_file = workload.resolved.find("source") != nullptr;
  result.text = has_own_file ? revision.as_saved().value_or(revision.text()) : revision.text();
  return result;
}

}  // namespace loopcast::transform
