#include "workloads/spmd/flatten.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "workloads/ir/directives.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/spmd/constant_loops.hpp"
#include "workloads/spmd/pointers.hpp"
#include "workloads/spmd/simplify.hpp"

namespace loopcast::spmd {
namespace {

using Kind = Stmt::Kind;
using Storage = ir::Variable::Storage;

constexpr std::size_t most_variables = 200'000;

/// Turns returns into assignments to `result`; what follows an `if` that returns moves into its
/// arms. False if a loop returns.
bool remove_returns(Stmt& block, const ExprPtr& result) {
  if (block.kind != Kind::Block) block = ir::make_block({block});
  Stmts& body = block.body;
  const auto at =
      std::ranges::find_if(body, [](const Stmt& stmt) { return has_stmt(stmt, Kind::Return); });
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

/// The driver, and what it calls other than through the entry.
std::vector<int> preparing_functions(const ir::Program& program) {
  std::vector<int> found{program.driver};
  for (std::size_t at = 0; at < found.size(); ++at) {
    ir::for_each_expr(program.functions[found[at]].body, [&](const Expr& expr) {
      const bool calls = expr.kind == Expr::Kind::Call && expr.id != program.entry;
      if (calls && std::ranges::count(found, expr.id) == 0) found.push_back(expr.id);
    });
  }
  return found;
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
    Variables written = uses_of(program_, body).written;
    written.merge(effects_of(program_, body).exposed);
    for (const auto& [id, value] : known_values(entry)) {
      if (!written.contains(id)) globals_[id] = value;
      if (written.contains(id) && value->type->is_pointer()) {
        out.push_back(assign(code_.variable(id), value));
      }
    }
    code_.substitute(body, globals_);
    statement(body, out);
    // This keeps the result's assignments from looking idle.
    if (flat_.result) out.push_back({.kind = Kind::Return, .expr = flat_.result});
    flat_.body = ir::make_block(std::move(out), entry.position);
    const auto first_block = static_cast<int>(program_.variables.size());
    simplify(code_, flat_.body);
    split_structs(code_, flat_.body, first_block);
    simplify(code_, flat_.body);
    unroll_alternating_loops(code_, flat_.body);
    simplify(code_, flat_.body);
    resolve_pointers(code_, flat_.body);
    simplify(code_, flat_.body);
    flat_.row_tables = resolve_row_tables(code_, flat_.body);
    strip_directives(flat_.body, {});
    simplify(code_, flat_.body);
    ir::change_each_stmt(flat_.body, [&](Stmt& stmt) {
      if (stmt.kind != Kind::Return) return;
      stmt = flat_.result->type->is_pointer() ? Stmt{} : assign(flat_.result, stmt.expr);
    });
    return std::move(flat_);
  }

 private:
  /// The entry's arguments and the globals that start as constants, or as pointers to an array.
  std::map<int, ExprPtr> known_values(const ir::Function& entry) {
    std::map<int, ExprPtr> values;
    const auto offer = [&](int id, const ExprPtr& value) {
      const ExprPtr& base = ir::without_casts(value);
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
    for (const int function : preparing_functions(program_)) {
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
    return values;
  }

  bool touches_arrays(int function) const {
    const auto has_elements = [](const Expr& expr) { return expr.type->element != nullptr; };
    return std::ranges::any_of(reached_code(program_, program_.functions[function].body),
                               [&](const Stmt* code) { return ir::any_expr(*code, has_elements); });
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
    auto copy = std::make_shared<Expr>(*expr);
    for (std::size_t at = 0; at < (short_circuits(*expr) ? 1 : copy->operands.size()); ++at) {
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

  /// In a = allocate(n), the block goes by the name a, and not by that of the callee's pointer.
  void name_after_target(const Stmt& stmt, std::size_t first_inlined) {
    const int target = definition_of(stmt).variable;
    if (target < 0 || !program_.variables[target].type->is_pointer()) return;
    for (std::size_t id = first_inlined; id < program_.variables.size(); ++id) {
      ir::Variable& inlined = program_.variables[id];
      if (ir::same_type(*inlined.type, *program_.variables[target].type)) {
        inlined.name = program_.variables[target].name;
      }
    }
  }

  void statement(Stmt stmt, Stmts& out) {
    if (stmt.kind == Kind::Block) {
      for (Stmt& child : stmt.body) statement(std::move(child), out);
      return;
    }
    const std::size_t known = program_.variables.size();
    if (stmt.expr) stmt.expr = expression(stmt.expr, out, stmt.kind == Kind::Expression);
    name_after_target(stmt, known);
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
    if (any_stmt(construct.body[0], ir::involves_team) || construct.body[0].body.empty()) return;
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
