// Visits, searches and rewrites statements and expressions. Parents come before their children.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::ir {

using ExprVisitor = std::function<void(const Expr&)>;
/// Returns the replacement for an expression, or the expression itself.
using ExprRewriter = std::function<ExprPtr(const ExprPtr&)>;

void for_each_stmt(const Stmt& root, const std::function<void(const Stmt&)>& visit);
/// `change` may replace a statement's children; the new ones are then visited.
void change_each_stmt(Stmt& root, const std::function<void(Stmt&)>& change);

/// `root` may be null. The extents inside types are not visited.
void for_each_expr(const ExprPtr& root, const ExprVisitor& visit);
/// Every expression that runs, once: a loop's `counted` repeats its header and is left out.
void for_each_expr(const Stmt& root, const ExprVisitor& visit);
bool any_expr(const ExprPtr& root, const std::function<bool(const Expr&)>& test);

/// Operands first. Parts that do not change stay shared.
ExprPtr rewrite(const ExprPtr& root, const ExprRewriter& change);
/// Rewrites every expression below `root`, those of `counted` and of clauses included.
void rewrite(Stmt& root, const ExprRewriter& change);

/// Whether it assigns, or calls anything but libm and OpenMP's queries.
bool has_side_effects(const ExprPtr& expr);

/// `function` and all that it calls, directly or not, in the order first met.
std::vector<int> reachable_functions(const Program& program, int function);
/// -1 if there is none.
int find_function(const Program& program, std::string_view name);

struct FoundLoop {
  int function = -1;
  const Stmt* stmt = nullptr;
};

/// Every loop, function by function in source order.
std::vector<FoundLoop> all_loops(const Program& program);
/// By C label, "function:line" or a bare line of the main file; the outermost where several
/// match. `stmt` is null if none does.
FoundLoop find_loop(const Program& program, std::string_view name);

}  // namespace loopcast::ir
