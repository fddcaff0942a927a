#include "workloads/c/openmp_rules.hpp"

#include <fmt/core.h>

#include <array>

#include "workloads/c/counted.hpp"

namespace loopcast::c {
namespace {

using ir::Stmt;
using DirectiveKind = ir::Directive::Kind;

const char* word_for(DirectiveKind kind) {
  constexpr std::array words{"parallel", "for",    "simd",     "barrier",
                             "single",   "master", "critical", "atomic"};
  return words.at(static_cast<std::size_t>(kind));
}

/// The first directive that needs the whole team, where `outer` gives it only one thread.
const Stmt* find_misplaced(const Stmt& stmt, DirectiveKind outer) {
  if (stmt.kind == Stmt::Kind::Directive) {
    const DirectiveKind kind = stmt.directive.kind;
    if (kind == DirectiveKind::Parallel || kind > DirectiveKind::Atomic ||
        stmt.directive.makes_tasks)
      return nullptr;
    if (kind == DirectiveKind::For || kind == DirectiveKind::Single ||
        kind == DirectiveKind::Barrier)
      return &stmt;
    if (kind == DirectiveKind::Master &&
        (outer == DirectiveKind::For || outer == DirectiveKind::Single))
      return &stmt;
  }
  for (const Stmt& child : stmt.body) {
    if (const Stmt* found = find_misplaced(child, outer)) return found;
  }
  return nullptr;
}

}  // namespace

std::optional<Error> broken_rule(const ir::Program& program, const Stmt& construct) {
  const DirectiveKind kind = construct.directive.kind;
  if (kind > DirectiveKind::Atomic) return std::nullopt;
  const bool is_loop = construct.directive.takes_loop();
  const Stmt* body = construct.body.data();
  for (int depth = 0; is_loop && depth < construct.directive.collapse; ++depth)
    body = &body->body[1];
  const std::string outer =
      fmt::format("the `omp {}` of line {}", word_for(kind), construct.position.line);
  for (const auto& [word, way] : {std::pair("return", Stmt::Kind::Return),
                                  {"break", Stmt::Kind::Break},
                                  {"continue", Stmt::Kind::Continue}}) {
    const Stmt* const jump = find_jump(*body, way);
    if (jump == nullptr || (is_loop && way == Stmt::Kind::Continue)) continue;
    return Error(program.locate(jump->position),
                 fmt::format("this `{}` leaves {}, which OpenMP forbids", word, outer),
                 is_loop ? "put the condition in the loop's bound, or skip the remaining "
                           "iterations with a flag and `continue`"
                         : "set a flag here, and test it after the construct");
  }
  const Stmt* inner = kind == DirectiveKind::Parallel ? nullptr : find_misplaced(*body, kind);
  if (inner == nullptr) return std::nullopt;
  return Error(program.locate(inner->position),
               fmt::format("this `omp {}` is directly inside {}, which OpenMP forbids",
                           word_for(inner->directive.kind), outer),
               is_loop && inner->directive.kind == DirectiveKind::For
                   ? "remove it, or share out both loops with collapse(2)"
                   : "move it out of that construct, or remove it");
}

}  // namespace loopcast::c
