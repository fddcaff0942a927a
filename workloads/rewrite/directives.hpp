// Edits that add, change or remove OpenMP directives. Each gives none if the text does not allow
// it.
#pragma once

#include "workloads/rewrite/editor.hpp"

namespace loopcast::rewrite {

/// Such as "reduction(+:sum) reduction(max:top[0:8])".
std::string reduction_clauses(const ir::Program& program,
                              const std::vector<ir::Reduction>& reductions);
/// Such as " private(j) reduction(+:sum)"; empty for none.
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
