#include "sim/spmd/flatten.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "sim/spmd/uses.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

using Kind = Stmt::Kind;
using Storage = ir::Variable::Storage;

constexpr std::size_t most_variables = 200'000;

bool holds(const Stmt& stmt, Kind kind) {
  return stmt.kind == kind ||
         std::ranges::any_of(stmt.body, [&](const Stmt& child) { return holds(child, kind); });
}

/// Turns returns into assignments to `result`; what follows an `if` that returns moves into its
/// arms. False if a loop returns.
bool remove_returns(Stmt& block, const ExprPtr& result) {
  if (block.kind != Kind::Block) block = ir::make_block({block});
  Stmts& body = block.body;
  const auto at =
      std::ranges::find_if(body, [](const Stmt& stmt) { return holds(stmt, Kind::Return); });
  if (at == body.end()) return true;
  Stmt first = *at;
  Stmt rest = ir::make_block({at + 1, body.end()});
  body.erase(at, body.end());
  if (first.kind == Kind::Return) {
    if (first.expr)
      body.push_back(result ? assign(result, first.expr) : ir::make_statement(first.expr));
    return true;
  }
  if (first.kind == Kind::Block) {
    first.body.insert(first.body.end(), rest.body.begin(), rest.body.end());
    return remove_returns(body.emplace_back(std::move(first)), result);
  }
  if (first.kind != Kind::If) return false;
  for (Stmt& arm : body.emplace_back(std::move(first)).body) {
    arm = ir::make_block({arm, rest});
    if (!remove_returns(arm, result)) return false;
  }
  return true;
}

class Flattener {
 public:
  explicit Flattener(Code& code) : code_(code), program_(code.program) {}

  FlatEntry run() {
    const ir::Function entry = program_.functions[program_.entry];
    Stmt body = entry.body;
    Stmts out;
    if (entry.result->kind != ir::Type::Kind::Void) {
      flat_.result = code_.variable("result", entry.result);
      out.push_back(ir::make_declare(flat_.result->id, nullptr));
    }
    if (!remove_returns(body, flat_.result)) {
      throw Error(program_.locate(entry.position),
                  entry.name + " returns from inside a loop, so it cannot be distributed",
                  "leave the loop with break");
    }
    code_.substitute(body, known_values(entry, uses_of(program_, body).written));
    statement(body, out);
    flat_.body = ir::make_block(std::move(out), entry.position);
    simplify(code_, flat_.body);
    strip_directives(flat_.body, {});
    simplify(code_, flat_.body);
    return std::move(flat_);
  }

 private:
  /// The entry's arguments and the globals that are constants, or that point at one array.
  std::map<int, ExprPtr> known_values(const ir::Function& entry, const Variables& written) {
    std::map<int, ExprPtr> values;
    const auto offer = [&](int id, const ExprPtr& value) {
      const ExprPtr& base = ir::without_casts(value);
      if (written.contains(id)) return;
      if (ir::is_literal(value) && value->type->is_integer()) values[id] = value;
      if (base->kind != Expr::Kind::Variable || !base->type->is_array()) return;
      ir::Variable& array = program_.variables[base->id];
      if (array.storage == Storage::Local) return;
      values[id] = ir::decay(code_.variable(base->id));
      if (!ir::same_type(*values[id]->type->element, *program_.variables[id].type->element)) {
        values[id] = ir::make_cast(value->type, values[id]);
      }
    };
    std::map<int, int> changes;
    for (const int function : ir::reachable_functions(program_, program_.driver)) {
      ir::for_each_expr(program_.functions[function].body, [&](const Expr& expr) {
        const bool changing = expr.kind == Expr::Kind::Assign || expr.kind == Expr::Kind::AddressOf;
        if (changing && expr.operands[0]->kind == Expr::Kind::Variable) {
          ++changes[expr.operands[0]->id];
        }
      });
      ir::for_each_stmt(program_.functions[function].body, [&](const Stmt& stmt) {
        if (stmt.kind != Kind::Timed) return;
        ir::for_each_expr(stmt, [&](const Expr& call) {
          if (call.kind != Expr::Kind::Call || call.id != program_.entry) return;
          for (std::size_t at = 0; at < entry.parameters.size(); ++at) {
            offer(entry.parameters[at], call.operands[at]);
          }
        });
      });
    }
    for (int id = 0; id < std::ssize(program_.variables); ++id) {
      const ir::Variable& global = program_.variables[id];
      const bool is_scalar = global.type->is_integer() || global.type->is_pointer();
      if (global.storage == Storage::Static && is_scalar && global.initializer &&
          changes[id] == 0) {
        offer(id, global.initializer);
      }
    }
    for (const Stmt& step : program_.functions[program_.driver].body.body) {
      if (step.kind != Kind::Expression || step.expr->kind != Expr::Kind::Assign) continue;
      const int id = step.expr->operands[0]->id;
      if (id >= 0 && changes[id] == 1) offer(id, step.expr->operands[1]);
    }
    return globals_ = values;
  }

  bool touches_arrays(int function) const {
    bool found = false;
    for (const int reached : ir::reachable_functions(program_, function)) {
      ir::for_each_expr(program_.functions[reached].body, [&](const Expr& expr) {
        found = found || (expr.kind == Expr::Kind::Variable && expr.type->element);
      });
    }
    return found;
  }

  /// Gives the variable that holds the result, or the call itself where it has to stay.
  ExprPtr inline_call(const ExprPtr& call, Stmts& out) {
    const ir::Function callee = program_.functions[call->id];
    if (!touches_arrays(call->id) || callee.parameters.size() != call->operands.size()) return call;
    if (program_.variables.size() > most_variables) {
      throw Error(program_.locate(call->position), "too many calls to inline them all",
                  "distribute one part at a time with --entry");
    }
    const bool has_value = callee.result->kind != ir::Type::Kind::Void;
    const ExprPtr result = has_value ? code_.variable(callee.name, callee.result) : nullptr;
    Stmt body = callee.body;
    if (!remove_returns(body, result)) return call;
    if (result) out.push_back(ir::make_declare(result->id, nullptr));
    code_.substitute(body, globals_);
    const auto fresh = code_.rename(body, callee.parameters);
    Stmt arguments;
    for (std::size_t at = 0; at < callee.parameters.size(); ++at) {
      arguments.body.push_back(ir::make_declare(fresh.at(callee.parameters[at])->id,
                                                call->operands[at], call->position));
    }
    code_.substitute(arguments, fresh);  // The casts to rows of variable length name parameters.
    out.push_back(std::move(arguments));
    statement(body, out);
    return result ? result : ir::make_integer(0);
  }

  /// Moves the calls and assignments that are certain to happen into `out`, except the outermost.
  ExprPtr expression(const ExprPtr& expr, Stmts& out, bool outermost = false) {
    if (!ir::has_side_effects(expr)) return expr;
    if (expr->kind == Expr::Kind::Binary && expr->op == Operator::Comma) {
      statement(ir::make_statement(expr->operands[0]), out);
      return expression(expr->operands[1], out, outermost);
    }
    const bool chooses = expr->kind == Expr::Kind::Conditional || expr->op == Operator::And ||
                         expr->op == Operator::Or;
    auto copy = std::make_shared<Expr>(*expr);
    for (std::size_t at = 0; at < (chooses ? 1 : copy->operands.size()); ++at) {
      copy->operands[at] = expression(copy->operands[at], out);
    }
    ExprPtr made = copy;
    if (made->kind == Expr::Kind::Call) made = inline_call(made, out);
    const bool acts = made->kind == Expr::Kind::Assign ||
                      ir::is_builtin(*made, ir::Builtin::Random) ||
                      (made->kind == Expr::Kind::Call && !uses_of(program_, made).written.empty());
    if (outermost || !acts || made->type->kind == ir::Type::Kind::Void) return made;
    const bool assigns = made->kind == Expr::Kind::Assign;
    if (assigns && !made->yields_old) out.push_back(ir::make_statement(made));
    ExprPtr value = code_.variable("value", made->type);
    out.push_back(ir::make_declare(value->id, assigns ? made->operands[0] : made, made->position));
    if (assigns && made->yields_old) out.push_back(ir::make_statement(made));
    return value;
  }

  void statement(Stmt stmt, Stmts& out) {
    if (stmt.kind == Kind::Block) {
      for (Stmt& child : stmt.body) statement(std::move(child), out);
      return;
    }
    if (stmt.expr) stmt.expr = expression(stmt.expr, out, stmt.kind == Kind::Expression);
    if (stmt.kind == Kind::Expression && !ir::has_side_effects(stmt.expr)) return;
    // Printing is skipped, so the elements that it would print need not travel.
    if (stmt.kind == Kind::Expression &&
        ir::is_builtin(*ir::without_casts(stmt.expr), ir::Builtin::Skipped) &&
        uses_of(program_, stmt.expr).written.empty()) {
      return;
    }
    if (stmt.kind == Kind::Loop && !loop_ids_.insert(stmt.loop.id).second) {
      stmt.loop.id = program_.loop_count++;
    }
    for (Stmt& child : stmt.body) {
      Stmts inner;
      statement(std::move(child), inner);
      child = ir::make_block(std::move(inner));
    }
    out.push_back(std::move(stmt));
  }

  /// `region` has the private variables of the parallel region around `stmt`.
  void strip_directives(Stmt& stmt, ir::Directive region) {
    if (stmt.kind == Kind::Directive) {
      const ir::Directive& own = stmt.directive;
      const auto take = [&](auto member) {
        (region.*member).insert((region.*member).end(), (own.*member).begin(), (own.*member).end());
      };
      take(&ir::Directive::privates);
      take(&ir::Directive::first_privates);
      take(&ir::Directive::last_privates);
      take(&ir::Directive::reductions);
      if (own.kind == ir::Directive::Kind::For) share_out(stmt, region);
      stmt = ir::make_block(std::move(stmt.body));
    }
    for (Stmt& child : stmt.body) strip_directives(child, region);
  }

  /// A loop with a critical section or the like stays serial.
  void share_out(const Stmt& construct, ir::Directive clauses) {
    bool plain = true;
    ir::for_each_stmt(construct.body[0], [&](const Stmt& inner) {
      plain = plain &&
              (inner.kind != Kind::Directive || inner.directive.kind == ir::Directive::Kind::Simd);
    });
    if (!plain) return;
    clauses.kind = ir::Directive::Kind::For;
    clauses.schedule = construct.directive.schedule;
    clauses.chunk = construct.directive.chunk;
    flat_.parallel[construct.body[0].body.back().loop.id] = std::move(clauses);
  }

  Code& code_;
  ir::Program& program_;
  FlatEntry flat_;
  std::map<int, ExprPtr> globals_;
  std::set<int> loop_ids_;
};

}  // namespace

FlatEntry flatten_entry(Code& code) { return Flattener(code).run(); }

}  // namespace loopcast::spmd
