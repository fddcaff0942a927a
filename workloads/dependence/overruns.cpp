#include "workloads/dependence/overruns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "workloads/dependence/extremes.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::dependence {
namespace {

/// Whether the loops' bounds take the subscript past that end, whatever other sizes there are. A
/// branch may still keep it inside.
bool passes_end(Model& model, const Step& step, bool upper) {
  Symbols& symbols = model.symbols;
  std::set<Poly> signs;
  const auto end =
      extreme(model, step.index, 0, upper, signs, [](const Poly& same) { return same; });
  if (!end) return false;
  const Poly beyond = upper ? *end - *step.extent : -*end - 1;
  if (const auto known = beyond.constant()) return *known >= 0;
  // As in j < 2 * m, for rows of m.
  const std::set<int> sizes = symbols.leaves(*step.extent);
  return std::ranges::all_of(beyond.terms(), [&](const auto& term) {
    return term.first.empty() || (term.second > 0 && sizes.contains(term.first[0]));
  });
}

}  // namespace

void find_overruns(const ir::Program& program, Model& model, Solver& solver,
                   std::vector<Overrun>& found) {
  Symbols& symbols = model.symbols;
  const auto is_data = [](const Symbol& leaf) { return leaf.is_opaque() && leaf.home >= 0; };
  for (Access& access : model.accesses) {
    std::vector<Step>& steps = access.address.steps;
    for (std::size_t at = 1; at < steps.size() && access.expr != nullptr; ++at) {
      Step& step = steps[at];
      // An array at the end of a struct is often longer than it says.
      if (!step.declared || !step.extent || steps[at - 1].record != -1) continue;
      for (const bool upper : {false, true}) {
        if (!passes_end(model, step, upper)) continue;
        const Poly outside =
            upper ? symbols.at_least(step.index, *step.extent) : symbols.at_least(-1, step.index);
        const Poly happens =
            symbols.all({access.guard, symbols.at_least(*step.extent, 1), outside});
        if (!solver.possible(happens)) continue;
        step.declared = false;
        if (symbols.any_leaf(happens, is_data)) continue;
        found.push_back({access.position,
                         fmt::format("a subscript of {} {} its row, and so reaches into the {} one",
                                     ir::to_text(program, *access.expr),
                                     upper ? "runs past the end of" : "falls below the start of",
                                     upper ? "next" : "previous")});
      }
    }
  }
}

}  // namespace loopcast::dependence
