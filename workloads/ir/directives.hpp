// Makes OpenMP directives, and answers questions about their clauses.
#pragma once

#include <algorithm>
#include <set>
#include <utility>

#include "workloads/ir/stmt.hpp"

namespace loopcast::ir {

inline bool is_directive(const Stmt& stmt, Directive::Kind kind) {
  return stmt.kind == Stmt::Kind::Directive && stmt.directive.kind == kind;
}

/// Whether it is any directive but `simd`.
inline bool involves_team(const Stmt& stmt) {
  return stmt.kind == Stmt::Kind::Directive && stmt.directive.kind != Directive::Kind::Simd;
}

/// It takes the position of `body`.
inline Stmt make_directive(Directive directive, Stmt body) {
  Stmt made{
      .kind = Stmt::Kind::Directive, .position = body.position, .directive = std::move(directive)};
  made.body.push_back(std::move(body));
  return made;
}

/// `clauses` is a For.
inline Stmt make_parallel_for(Directive clauses, Stmt loop) {
  return make_directive({.combined = true}, make_directive(std::move(clauses), std::move(loop)));
}

/// Whether a `private`, `firstprivate` or `lastprivate` clause names the variable.
inline bool privatizes(const Directive& clauses, int variable) {
  return std::ranges::count(clauses.privates, variable) > 0 ||
         std::ranges::count(clauses.first_privates, variable) > 0 ||
         std::ranges::count(clauses.last_privates, variable) > 0;
}

inline bool reduces(const Directive& clauses, int variable) {
  return std::ranges::count(clauses.reductions, variable, &Reduction::variable) > 0;
}

/// All that it privatizes or reduces.
inline std::set<int> copied_variables(const Directive& clauses) {
  std::set<int> ids;
  for (const auto* list : {&clauses.privates, &clauses.first_privates, &clauses.last_privates})
    ids.insert(list->begin(), list->end());
  for (const Reduction& reduction : clauses.reductions) ids.insert(reduction.variable);
  return ids;
}

}  // namespace loopcast::ir
