#include "workloads/spmd/pointers.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/spmd/constant_loops.hpp"

namespace loopcast::spmd {
namespace {

using Kind = Stmt::Kind;

constexpr int no_array = -1;
/// Enough for all the orders of four buffers.
constexpr std::size_t most_versions = 24;
constexpr std::size_t most_states = 4096;

/// By pointer: the array that it holds.
using PointsTo = std::map<int, int>;
using PointsToSet = std::set<PointsTo>;

/// The definition of a pointer, with no casts on its value; its variable is -1 for anything else.
ir::Definition move_of(const ir::Program& program, const Stmt& stmt) {
  const auto [id, value] = definition_of(stmt);
  if (id < 0 || !program.variables[id].type->is_pointer() ||
      (stmt.kind == Kind::Declare && program.variables[id].storage != ir::Variable::Storage::Local))
    return {};
  return {id, value ? ir::without_casts(value) : nullptr};
}

/// Whether the value is no array, an array's start, or one of `pointers`, whichever way it goes.
bool is_traceable(const ExprPtr& value, const Variables& pointers) {
  if (!value || ir::integer_value(value) == 0) return true;
  if (value->kind == Expr::Kind::Conditional) {
    return is_traceable(ir::without_casts(value->operands[1]), pointers) &&
           is_traceable(ir::without_casts(value->operands[2]), pointers);
  }
  return value->kind == Expr::Kind::Variable &&
         (value->type->is_array() || pointers.contains(value->id));
}

Variables traceable_pointers(const ir::Program& program, const Stmt& body) {
  std::vector<ir::Definition> moves;
  Variables spoiled;
  for (const int id : uses_of(program, body).exposed) {
    if (program.variables[id].storage != ir::Variable::Storage::Local) spoiled.insert(id);
  }
  std::set<const Expr*> plain;
  ir::for_each_stmt(body, [&](const Stmt& stmt) {
    const ir::Definition move = move_of(program, stmt);
    if (move.variable < 0) return;
    moves.push_back(move);
    if (stmt.kind == Kind::Expression) plain.insert(stmt.expr.get());
  });
  ir::for_each_expr(body, [&](const Expr& expr) {
    const bool changes = expr.kind == Expr::Kind::Assign || expr.kind == Expr::Kind::AddressOf;
    if (changes && !plain.contains(&expr) && expr.operands[0]->kind == Expr::Kind::Variable) {
      spoiled.insert(expr.operands[0]->id);
    }
    if (expr.kind != Expr::Kind::Call) return;
    Uses inside = uses_of(program, program.functions[expr.id].body);
    spoiled.merge(inside.read);
    spoiled.merge(inside.written);
  });
  Variables pointers;
  for (const ir::Definition& move : moves) {
    if (!spoiled.contains(move.variable)) pointers.insert(move.variable);
  }
  for (std::size_t before = 0; before != pointers.size();) {
    before = pointers.size();
    for (const ir::Definition& move : moves) {
      if (!is_traceable(move.value, pointers)) pointers.erase(move.variable);
    }
  }
  return pointers;
}

/// The different things that `states` say of just these pointers.
PointsToSet restricted(const PointsToSet& states, const Variables& pointers) {
  PointsToSet parts;
  for (PointsTo state : states) {
    std::erase_if(state, [&](const auto& entry) { return !pointers.contains(entry.first); });
    parts.insert(std::move(state));
  }
  return parts;
}

/// Follows all that the pointers may hold through the program. Each has an integer tag that says at
/// run time which array it holds.
class Resolver {
 public:
  Resolver(Code& code, Variables pointers) : code_(code), pointers_(std::move(pointers)) {}

  void run(Stmt& body) {
    PointsTo start;
    Stmts out;
    for (const int id : pointers_) {
      start[id] = no_array;
      tags_[id] = code_.variable("buffer");
      out.push_back(ir::make_declare(tags_[id]->id, Long(no_array).expr));
    }
    // Without their declarations, the pointers keep their identities in unrolled copies.
    ir::change_each_stmt(body, [&](Stmt& stmt) {
      if (stmt.kind != Kind::Declare || !pointers_.contains(stmt.variable)) return;
      stmt = assign(code_.variable(stmt.variable), stmt.expr ? stmt.expr : ir::make_integer(0));
    });
    PointsToSet jumped;
    flow(body, {start}, jumped, true);
    body.body.insert(body.body.begin(), out.begin(), out.end());
  }

 private:
  Uses uses(const Stmt& stmt) const { return uses_of(code_.program, stmt); }

  /// The states after `stmt`. Those at a break or a continue go to `jumped`.
  PointsToSet flow(Stmt& stmt, PointsToSet states, PointsToSet& jumped, bool rewrites) {
    if (const Uses own = uses(stmt); !overlap(own.written, pointers_)) {
      if (own.jumps) jumped.insert(states.begin(), states.end());
      if (rewrites) write_versions(stmt, restricted(states, own.read));
      return states;
    }
    if (const auto move = move_of(code_.program, stmt); pointers_.contains(move.variable)) {
      if (!move.value || move.value->kind != Expr::Kind::Conditional)
        return flow_move(stmt, move, states, rewrites);
      const auto arm = [&](int at) {
        return ir::make_block({assign(code_.variable(move.variable), move.value->operands[at])});
      };
      stmt = ir::make_if(move.value->operands[0], arm(1), arm(2));
    }
    if (stmt.kind == Kind::Loop) return flow_loop(stmt, std::move(states), jumped, rewrites);
    if (rewrites) choose_in_header(stmt, states);
    if (stmt.kind == Kind::If) {
      PointsToSet after = flow(stmt.body[0], states, jumped, rewrites);
      after.merge(flow(stmt.body[1], states, jumped, rewrites));
      return limited(std::move(after), most_states, stmt);
    }
    for (Stmt& child : stmt.body) states = flow(child, std::move(states), jumped, rewrites);
    return states;
  }

  PointsToSet flow_move(Stmt& stmt, const ir::Definition& move, const PointsToSet& states,
                        bool rewrites) {
    const int source = move.value && move.value->kind == Expr::Kind::Variable ? move.value->id : -1;
    PointsToSet after;
    std::set<int> arrays;
    for (PointsTo state : states) {
      arrays.insert(state[move.variable] = pointers_.contains(source) ? state[source] : source);
      after.insert(std::move(state));
    }
    if (rewrites) {
      stmt = assign(tags_.at(move.variable),
                    arrays.size() == 1 ? Long(*arrays.begin()).expr : tags_.at(source));
    }
    return after;
  }

  PointsToSet flow_loop(Stmt& loop, PointsToSet states, PointsToSet& outer_jumped, bool rewrites) {
    const Index period = rewrites ? period_of(loop, states) : 1;
    if (period == 1) return settle(loop, std::move(states), rewrites);
    loop = unroll(code_, loop, period);
    for (Stmt& part : loop.body) {
      states = part.kind == Kind::Loop ? settle(part, std::move(states), true)
                                       : flow(part, std::move(states), outer_jumped, true);
    }
    return states;
  }

  /// Goes round the loop until no new state turns up.
  PointsToSet settle(Stmt& loop, PointsToSet states, bool rewrites) {
    PointsToSet jumped;
    states = flow(loop.body[0], std::move(states), jumped, rewrites);
    for (std::size_t before = 0; before != states.size();) {
      before = states.size();
      states.merge(flow(loop.body[1], states, jumped, false));
      states.merge(jumped);
      states = limited(std::move(states), most_states, loop);
    }
    if (!rewrites) return states;
    choose_in_header(loop, states);
    flow(loop.body[1], states, jumped, true);
    return states;
  }

  /// After how many iterations the pointers that the body needs are back in place; 1 if unknown.
  Index period_of(Stmt& loop, PointsToSet states) {
    if (!can_unroll(code_.program, loop)) return 1;
    const Variables needed = uses(loop.body[1]).exposed;
    const PointsToSet start = restricted(states, needed);
    PointsToSet jumped;
    for (Index period = 1; start.size() == 1 && period <= longest_period; ++period) {
      states = flow(loop.body[1], std::move(states), jumped, false);
      if (restricted(states, needed) == start) return period;
    }
    return 1;
  }

  PointsToSet limited(PointsToSet states, std::size_t most, const Stmt& stmt) const {
    if (states.size() <= most) return states;
    throw Error(code_.program.locate(stmt.position),
                fmt::format("the pointers here may hold their arrays in over {} ways", most),
                "give each array its own name, or make them the rows of one array");
  }

  ExprPtr value_of(int pointer, int array) const {
    const ExprPtr start = array == no_array ? Long(0).expr : ir::decay(code_.variable(array));
    return ir::make_cast(code_.variable(pointer)->type, start);
  }

  ExprPtr holds(int pointer, int array) const {
    return comparison(tags_.at(pointer), Operator::Equal, array);
  }

  /// A header cannot have versions, so there the choice is an expression.
  void choose_in_header(Stmt& stmt, const PointsToSet& states) {
    std::map<int, ExprPtr> values;
    for (const int id : pointers_) {
      for (const PointsTo& state : restricted(states, {id})) {
        const ExprPtr value = value_of(id, state.at(id));
        ExprPtr& choice = values[id];
        choice = choice ? ir::make_conditional(holds(id, state.at(id)), value, choice) : value;
      }
    }
    Stmts children = std::exchange(stmt.body, {});
    code_.substitute(stmt, values);
    stmt.body = std::move(children);
  }

  void write_versions(Stmt& stmt, PointsToSet states) {
    if (states.begin()->empty()) return;
    states = limited(std::move(states), most_versions, stmt);
    Stmts out;
    if (states.size() > 1 && stmt.kind == Kind::Declare) {
      if (stmt.expr->kind == Expr::Kind::List) return choose_in_header(stmt, states);
      out.push_back(ir::make_declare(stmt.variable, nullptr, stmt.position));
      stmt = assign(code_.variable(stmt.variable), stmt.expr);
    }
    std::optional<Stmt> chain;
    for (const PointsTo& state : states) {
      Stmt version = chain ? code_.copy(stmt) : stmt;
      std::map<int, ExprPtr> values;
      ExprPtr test;
      for (const auto& [pointer, array] : state) {
        values[pointer] = value_of(pointer, array);
        test = both(test, holds(pointer, array));
      }
      code_.substitute(version, values);
      if (chain) version = ir::make_if(test, ir::make_block({version}), ir::make_block({*chain}));
      version.position = stmt.position;
      chain = std::move(version);
    }
    out.push_back(std::move(*chain));
    stmt = out.size() == 1 ? std::move(out[0]) : ir::make_block(std::move(out));
  }

  Code& code_;
  const Variables pointers_;
  std::map<int, ExprPtr> tags_;
};

}  // namespace

void resolve_pointers(Code& code, Stmt& body) {
  Variables pointers = traceable_pointers(code.program, body);
  if (!pointers.empty()) Resolver(code, std::move(pointers)).run(body);
}

}  // namespace loopcast::spmd
