// Edits that add, change or remove OpenMP directives. Each gives none if the text does not allow
// it.
#pragma once

#include <functional>

#include "workloads/dependence/report.hpp"
#include "workloads/rewrite/editor.hpp"

namespace loopcast::rewrite {

/// The data-sharing clauses, such as "private(i, j)" and "reduction(max: top[0:8])". If `length_of`
/// is given, it writes the length of a section.
std::vector<std::string> clauses_of(
    const ir::Program& program, const ir::Directive& scoping,
    const std::function<std::string(const ir::Reduction&)>& length_of = {});
/// Such as "reduction(+: sum) reduction(max: top[0:8])".
std::string reduction_clauses(const ir::Program& program,
                              const std::vector<ir::Reduction>& reductions);
/// Such as " private(j) reduction(+: sum)"; empty for none.
std::string scoping_clauses(const ir::Program& program, const ir::Directive& scoping);

/// Puts `omp parallel for` on the loop, and takes out the teams inside it.
Edits share_out(const Editor& editor, const dependence::LoopReport& loop);
/// Takes `critical` and `atomic` out of a shared-out loop, which gets these reductions instead.
Edits reduce_instead(const Editor& editor, int loop, const std::vector<ir::Reduction>& reductions);
/// Makes it an `omp simd` loop.
Edits ask_for_vectors(const Editor& editor, const dependence::LoopReport& loop);
/// Gives a loop's directive a clause such as "schedule(guided)", in place of any of its kind.
Edits set_clause(const Editor& editor, int loop, const std::string& clause);

}  // namespace loopcast::rewrite
