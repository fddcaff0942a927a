// Reads statements. One that cannot be modelled marks its function, and the rest is still read.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "workloads/c/counted.hpp"
#include "workloads/c/library.hpp"
#include "workloads/c/nesting.hpp"
#include "workloads/c/reader.hpp"
#include "workloads/ir/directives.hpp"

namespace loopcast::c {
namespace {

bool mentions_argument_count(CXCursor condition, CXCursor function) {
  const CXCursor count = clang_Cursor_getArgument(function, 0);
  return name_of(function) == "main" && !is_null(count) &&
         any_part(condition, [&](CXCursor part) { return CursorEqual()(named_by(part), count); });
}

/// Whether a statement ends by leaving the program, or by calling a function that does.
bool gives_up(CXCursor statement, bool in_main = true, int calls_left = 2) {
  if (kind_of(statement) == CXCursor_CompoundStmt) {
    const std::vector<CXCursor> steps = children(statement);
    return !steps.empty() && gives_up(steps.back(), in_main, calls_left);
  }
  if (kind_of(statement) != CXCursor_CallExpr)
    return in_main && kind_of(statement) == CXCursor_ReturnStmt;
  const CXCursor callee = clang_getCursorDefinition(clang_getCursorReferenced(statement));
  if (is_null(callee)) return name_of(statement) == "exit" || name_of(statement) == "abort";
  return calls_left > 0 && kind_of(callee) == CXCursor_FunctionDecl &&
         gives_up(children(callee).back(), false, calls_left - 1);
}

/// Which slots of each `for` are filled, in the text that clang prints for a function.
std::vector<std::array<bool, 3>> filled_slots(std::string_view text) {
  constexpr std::string_view opening = "for (";
  std::vector<std::array<bool, 3>> loops;
  for (std::size_t at = 0; at < text.size(); at = piece_end(text, at)) {
    if (!text.substr(at).starts_with(opening)) continue;
    std::size_t start = at + opening.size();
    for (bool& filled : loops.emplace_back()) {
      const std::size_t end = find_outside_brackets(text, start, ";)");
      filled = text.find_first_not_of(' ', start) < end;
      start = end + 1;
    }
  }
  return loops;
}

}  // namespace

Stmt Reader::statement(CXCursor cursor) {
  std::vector<Stmt> steps;
  const std::size_t outer_scope = scope_.size();
  append(cursor, steps);
  scope_.resize(outer_scope);
  return as_statement(std::move(steps), cursor);
}

Stmt Reader::as_statement(std::vector<Stmt> steps, CXCursor cursor) {
  if (steps.size() == 1) return std::move(steps[0]);
  return ir::make_block(std::move(steps), position(cursor));
}

void Reader::append(CXCursor cursor, std::vector<Stmt>& out) {
  const Nesting nesting(depth_);
  std::vector<Stmt> outer_hoisted = std::exchange(hoisted_, {});
  const int outer_conditional_depth = std::exchange(conditional_depth_, 0);
  std::vector<Stmt> steps;
  try {
    if (nesting.is_too_deep())
      throw error(cursor,
                  "statements are nested too deeply here, past the fixed limit of 1000 levels",
                  "use fewer levels");
    append_unguarded(cursor, steps);
  } catch (const Error& problem) {
    defer(problem);
    if (!program_.functions[function_].unread) program_.functions[function_].unread = problem;
    steps.push_back(ir::make_statement(
        ir::make_skipped("code that cannot be modelled", ir::void_type(), position(cursor))));
  }
  for (Stmt& step : hoisted_) out.push_back(std::move(step));
  for (Stmt& step : steps) out.push_back(std::move(step));
  hoisted_ = std::move(outer_hoisted);
  conditional_depth_ = outer_conditional_depth;
}

// What lies between omp_set_lock(&lock) and omp_unset_lock(&lock) is a critical section.
void Reader::append_all(std::span<const CXCursor> cursors, std::vector<Stmt>& out) {
  // The name of a lock in a struct or an array is that of the field or the array.
  const auto lock_of = [](CXCursor call, const std::string& deed) -> std::string {
    if (kind_of(call) != CXCursor_CallExpr || clang_Cursor_getNumArguments(call) != 1 ||
        (name_of(call) != "omp_" + deed + "_lock" && name_of(call) != "omp_" + deed + "_nest_lock"))
      return "";
    CXCursor lock = unwrapped(clang_Cursor_getArgument(call, 0));
    while (kind_of(lock) == CXCursor_UnaryOperator || kind_of(lock) == CXCursor_ArraySubscriptExpr)
      lock = unwrapped(children(lock)[0]);
    return name_of(lock);
  };
  for (auto next = cursors.begin(); next != cursors.end(); ++next) {
    const std::string lock = lock_of(*next, "set");
    const auto releases = [&](CXCursor each) { return lock_of(each, "unset") == lock; };
    const auto release = lock.empty() ? cursors.end() : std::find_if(next, cursors.end(), releases);
    if (release == cursors.end()) {
      append(*next, out);
      continue;
    }
    const CXCursor address = unwrapped(clang_Cursor_getArgument(*next, 0));
    const CXCursor named =
        kind_of(address) == CXCursor_UnaryOperator ? unwrapped(children(address)[0]) : address;
    if (name_of(*next) != "omp_set_lock" || kind_of(named) != CXCursor_DeclRefExpr) {
      auto [cause, remedy] = explain_unknown_call(name_of(*next));
      defer(error(*next, std::move(cause), std::move(remedy)));
    }
    std::vector<Stmt> held;
    append_all({next + 1, release}, held);
    for (Stmt& step : held) {  // Its variables outlive the section.
      if (step.kind != Stmt::Kind::Declare || (step.expr && step.expr->kind == Expr::Kind::List))
        continue;
      out.push_back(ir::make_declare(step.variable, nullptr, step.position));
      const ExprPtr target = variable(step.variable, step.position);
      step = step.expr ? ir::make_statement(ir::make_assign(target, step.expr)) : Stmt{};
    }
    out.push_back(
        ir::make_directive({.kind = ir::Directive::Kind::Critical, .name = lock, .is_lock = true},
                           ir::make_block(std::move(held), position(*next))));
    next = release;
  }
}

void Reader::append_unguarded(CXCursor cursor, std::vector<Stmt>& out) {
  const std::vector<CXCursor> parts = children(cursor);
  const auto add = [&](Stmt::Kind kind, ExprPtr expr = nullptr) {
    out.push_back({.kind = kind, .position = position(cursor), .expr = std::move(expr)});
  };
  switch (kind_of(cursor)) {
    case CXCursor_NullStmt:
      return;
    case CXCursor_CompoundStmt: {
      const std::size_t outer_scope = scope_.size();
      add(Stmt::Kind::Block);
      append_all(parts, out.back().body);
      return scope_.resize(outer_scope);
    }
    case CXCursor_DeclStmt:
      for (const CXCursor declaration : parts) read_declaration(declaration, out);
      return;
    case CXCursor_IfStmt:
      return out.push_back(branch(cursor));
    case CXCursor_SwitchStmt:
      return out.push_back(switch_statement(cursor));
    case CXCursor_WhileStmt:
    case CXCursor_ForStmt:
    case CXCursor_DoStmt: {
      const auto text = directive_text(cursor);
      return out.push_back(text ? directive(cursor, *text) : loop(cursor));
    }
    case CXCursor_BreakStmt:
      return add(Stmt::Kind::Break);
    case CXCursor_ContinueStmt:
      return add(Stmt::Kind::Continue);
    case CXCursor_ReturnStmt:
      return add(Stmt::Kind::Return, parts.empty() ? nullptr : expression(parts[0]));
    case CXCursor_LabelStmt: {
      append(parts[0], out);
      Stmt* labelled = out.empty() ? nullptr : &out.back();
      while (labelled != nullptr && labelled->kind == Stmt::Kind::Directive)
        labelled = labelled->body.data();
      if (labelled != nullptr && labelled->kind == Stmt::Kind::Loop)
        labelled->loop.label = name_of(cursor);
      return;
    }
    case CXCursor_UnexposedStmt:  // One with attributes.
      if (!parts.empty()) append(parts.back(), out);
      return;
    case CXCursor_GotoStmt:
    case CXCursor_IndirectGotoStmt:
      throw error(cursor, "goto cannot be modelled", "use break, continue or return");
    case CXCursor_GCCAsmStmt:
      throw error(
          cursor, "inline assembly cannot be modelled",
          "write it in C, or put it in a function and name that under `skip` in a workload file");
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
      throw error(cursor, "a case label inside another statement cannot be modelled",
                  "put every label directly in the switch");
    default:
      if (kind_of(unwrapped(cursor)) == CXCursor_StmtExpr)
        return append(children(unwrapped(cursor))[0], out);
      add(Stmt::Kind::Expression, expression(cursor));
  }
}

Stmt Reader::branch(CXCursor cursor) {
  const std::vector<CXCursor> parts = children(cursor);
  const auto arm = [&](std::size_t index) {
    return index < parts.size() ? statement(parts[index]) : Stmt{};
  };
  const ExprPtr condition = expression(parts[0]);
  if (const auto holds = ir::integer_value(condition)) {
    std::size_t taken = *holds != 0 ? 1 : 2;
    // A usage check would end the program, which has no arguments; parameters stand for them.
    if (taken < parts.size() && mentions_argument_count(parts[0], definitions_[function_]) &&
        gives_up(parts[taken])) {
      taken = 3 - taken;
      program_.needs_arguments = true;
    }
    return arm(taken);
  }
  Stmt then = arm(1);
  Stmt choice = ir::make_if(condition, std::move(then), arm(2));
  choice.position = position(cursor);
  return choice;
}

// libclang leaves out the empty slots, and tokens would not show those inside a macro.
std::array<bool, 3> Reader::for_slots(CXCursor cursor) {
  const std::size_t filled = children(cursor).size() - 1;
  if (filled == 0 || filled == 3) return {filled == 3, filled == 3, filled == 3};
  const CXCursor function = definitions_[function_];
  std::vector<CXCursor> loops;
  for_each_below(function, [&](CXCursor part) {
    if (kind_of(part) == CXCursor_ForStmt) loops.push_back(part);
    return true;
  });
  const auto slots = filled_slots(take(clang_getCursorPrettyPrinted(function, nullptr)));
  for (std::size_t index = 0; index < loops.size() && loops.size() == slots.size(); ++index) {
    if (clang_equalLocations(clang_getCursorLocation(loops[index]),
                             clang_getCursorLocation(cursor)) != 0) {
      return slots[index];
    }
  }
  throw error(cursor, "cannot tell the parts of this loop's header apart", "fill in all three");
}

Stmt Reader::loop(CXCursor cursor) {
  const std::vector<CXCursor> parts = children(cursor);
  const std::size_t outer_scope = scope_.size();
  const bool tests_last = kind_of(cursor) == CXCursor_DoStmt;
  Stmt stmt{.kind = Stmt::Kind::Loop, .position = position(cursor), .body = {Stmt{}, Stmt{}}};
  stmt.loop.tests_last = tests_last;
  stmt.loop.last_line = unit_.locate(clang_getRangeEnd(clang_getCursorExtent(cursor))).line;
  stmt.loop.label = fmt::format("{}:{}", program_.functions[function_].name, stmt.position.line);
  const auto slots =
      kind_of(cursor) == CXCursor_ForStmt ? for_slots(cursor) : std::array{false, true, false};
  auto next = parts.begin() + (tests_last ? 1 : 0);
  if (slots[0]) {
    std::vector<Stmt> first;
    append(*next++, first);
    stmt.body[0] = as_statement(std::move(first), cursor);
  }
  {
    const Nesting repeated(conditional_depth_);
    if (slots[1]) stmt.loop.condition = expression(*next++);
    if (slots[2]) stmt.loop.advance = expression(*next++);
  }
  stmt.body[1] = statement(tests_last ? parts[0] : parts.back());
  scope_.resize(outer_scope);
  // do { ... } while (0) wraps a macro's statements, and is no loop.
  if (tests_last && ir::integer_value(stmt.loop.condition) == 0 &&
      !jumps_out(stmt.body[1], Stmt::Kind::Break) &&
      !jumps_out(stmt.body[1], Stmt::Kind::Continue)) {
    return std::move(stmt.body[1]);
  }
  return stmt;
}

}  // namespace loopcast::c
