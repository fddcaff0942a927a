#include "studies/advice/patch.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "studies/experiment/input.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/rewrite/directives.hpp"

namespace loopcast::advice {
namespace {

/// For a setting `loops.LABEL.schedule` or `loops.LABEL.threads`; none for any other.
rewrite::Edits as_clause(const ir::Program& program, const Document& setting) {
  const std::vector<std::string_view> parts = split(setting.key, '.');
  if (parts.size() != 3 || parts[0] != "loops" || (parts[2] != "schedule" && parts[2] != "threads"))
    return {};
  const ir::FoundLoop found = ir::find_loop(program, parts[1]);
  if (found.stmt == nullptr) return {};
  return rewrite::set_clause(rewrite::Editor(program), found.stmt->loop.id,
                             (parts[2] == "threads" ? "num_threads(" : "schedule(") +
                                 join(split(setting.text, ','), ", ") + ')');
}

/// Makes the steps again on the user's own point, as edits to its text alone.
class Writer {
 public:
  Writer(const Variant& original, Resolver& resolver)
      : resolver_(resolver), variant(original.with({.sets = {"method=read"}})) {}

  /// `step` was found in the text that the steps before it have left. So clauses wait for the end.
  void add(const Cure& step) {
    const Remedy& remedy = step.remedy();
    Remedy kept{.edits = remedy.edits};
    for (const std::string& set : remedy.sets) {
      if (!as_clause(program(), parse_set(set)).empty()) kept.sets.push_back(set);
    }
    if (kept.edits.empty() && kept.sets.empty()) return;
    advice.push_back(step.advice);
    variant = variant.with(kept);
  }

  void write_clauses(const PointSpec& users) {
    for (const Document& setting : std::vector(variant.spec.settings)) {
      const Document* const given = users.find(setting.key);
      if (given != nullptr && given->text == setting.text) continue;
      variant = variant.with({.edits = as_clause(program(), setting)});
    }
  }

 private:
  const ir::Program& program() { return resolver_.workload(variant.spec).program; }

  Resolver& resolver_;

 public:
  Variant variant;
  std::vector<Advice> advice;
};

}  // namespace

Patch patch_for(const Variant& original, const std::vector<Cure>& steps,
                const std::vector<Cure>& cures, const Backend& backend, RunOptions options) {
  Resolver resolver;
  options.resolver = &resolver;
  options.deadline = {};
  options.describe = false;
  Writer writer(original, resolver);
  const PointSpec unchanged = writer.variant.spec;
  try {
    resolver.workload(unchanged);
  } catch (const Error&) {
    return {};
  }
  for (const Cure& step : steps) {
    if (step.remedy().is_conditional) break;
    writer.add(step);
  }
  for (const Cure& cure : cures) {
    if (writer.advice.empty() && !cure.remedy().is_conditional) writer.add(cure);
  }
  if (writer.advice.empty()) return {};
  writer.write_clauses(unchanged);
  const std::string diff = writer.variant.revision.patch();
  const std::vector<PointResult> runs =
      run_points({unchanged, writer.variant.spec}, backend, options);
  return {diff, writer.advice, runs.at(0).result.time_s, runs.at(1).result.time_s};
}

}  // namespace loopcast::advice
