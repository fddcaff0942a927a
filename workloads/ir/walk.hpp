// Visits, searches and rewrites statements and expressions. Parents come before their children.
#pragma once

#include <array>
#include <compare>
#include <functional>
#include <set>
#include <string_view>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::ir {

using Variables = std::set<int>;  ///< By id.
using ExprVisitor = std::function<void(const Expr&)>;
/// Returns the replacement for an expression, or the expression itself.
using ExprRewriter = std::function<ExprPtr(const ExprPtr&)>;

void for_each_stmt(const Stmt& root, const std::function<void(const Stmt&)>& visit);
/// `change` may replace a statement's children; the new ones are then visited.
void change_each_stmt(Stmt& root, const std::function<void(Stmt&)>& change);
bool any_stmt(const Stmt& root, const std::function<bool(const Stmt&)>& test);
/// Whether `root` is, or has below it, a statement of this kind.
bool has_stmt(const Stmt& root, Stmt::Kind kind);

/// What a statement evaluates by itself, without its children and its clauses. Some are null.
inline std::array<ExprPtr, 3> own_exprs(const Stmt& stmt) {
  return {stmt.expr, stmt.loop.condition, stmt.loop.advance};
}

/// `root` may be null. The extents inside types are not visited.
void for_each_expr(const ExprPtr& root, const ExprVisitor& visit);
/// Every expression that runs, once: a loop's `counted` repeats its header and is left out.
void for_each_expr(const Stmt& root, const ExprVisitor& visit);
bool any_expr(const ExprPtr& root, const std::function<bool(const Expr&)>& test);
bool any_expr(const Stmt& root, const std::function<bool(const Expr&)>& test);
bool mentions(const ExprPtr& root, const Variables& variables);
bool mentions(const Stmt& root, const Variables& variables);
Variables declared_in(const Stmt& root);

/// Whether the type passes the test, or any element or field at any depth does.
bool has_part(const Program& program, const Type& type,
              const std::function<bool(const Type&)>& test);

/// A statement that does nothing but declare a variable, or assign one with a plain `=`.
struct Definition {
  int variable = -1;  ///< -1 for any other statement.
  ExprPtr value;      ///< Null where a declaration gives none.
};
Definition definition_of(const Stmt& stmt);

/// An order in which two expressions are equal if they are written alike.
std::strong_ordering order(const ExprPtr& a, const ExprPtr& b);

/// `expr` itself if these are its operands already.
ExprPtr with_operands(const ExprPtr& expr, std::vector<ExprPtr> operands);
/// Operands first. Parts that do not change stay shared.
ExprPtr rewrite(const ExprPtr& root, const ExprRewriter& change);
/// Rewrites every expression below `root`, those of `counted` and of clauses included.
void rewrite(Stmt& root, const ExprRewriter& change);
/// Calls `change` on each expression of the statement itself, with those of `counted` and of
/// clauses.
void change_own_exprs(Stmt& stmt, const ExprRewriter& change);
/// Parents first. Where `change` gives an expression, that replaces the whole subtree.
ExprPtr replace(const ExprPtr& root, const ExprRewriter& change);

/// Whether it is a ?:, an && or an ||, whose later operands may not be evaluated.
inline bool short_circuits(const Expr& expr) {
  return expr.kind == Expr::Kind::Conditional || expr.op == Operator::And ||
         expr.op == Operator::Or;
}
/// Whether it is an element or a field, rather than a variable or a whole row.
bool is_reference(const Expr& expr);
/// Whether it assigns, or calls anything but libm and OpenMP's queries.
bool has_side_effects(const ExprPtr& expr);

/// `function` and all that it calls, directly or not, in the order first met; none for -1.
std::vector<int> reachable_functions(const Program& program, int function);
/// The functions that `code` calls, directly or not.
std::set<int> callees(const Program& program, const Stmt& code);
/// `code`, and then the bodies of its `callees`.
std::vector<const Stmt*> reached_code(const Program& program, const Stmt& code);
/// -1 if there is none.
int find_function(const Program& program, std::string_view name);

inline bool is_same_position(const Position& a, const Position& b) {
  return a.file == b.file && a.line == b.line && a.column == b.column;
}

struct FoundLoop {
  int function = -1;
  const Stmt* stmt = nullptr;
};

/// Every loop, function by function in source order.
std::vector<FoundLoop> all_loops(const Program& program);
/// By C label, "function:line" or a bare line of the main file; the outermost where several match.
/// `stmt` is null if none does.
FoundLoop find_loop(const Program& program, std::string_view name);
/// There must be a loop with this `Loop::id`.
FoundLoop loop_with_id(const Program& program, int id);

}  // namespace loopcast::ir
