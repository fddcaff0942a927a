#include "workloads/c/counted.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "workloads/c/loop_forms.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/fold.hpp"

namespace loopcast::c {
namespace {

using ir::Expr;
using ir::ExprPtr;
using ir::Operator;
using ir::Stmt;

/// Below the casts that keep an integer's value.
ExprPtr unwidened(const ExprPtr& expr) {
  const bool widens = expr->kind == Expr::Kind::Cast && expr->operands[0]->type->is_integer() &&
                      expr->type->bytes >= expr->operands[0]->type->bytes;
  return widens ? unwidened(expr->operands[0]) : expr;
}

bool is_variable(const ExprPtr& expr, int id) { return unwidened(expr)->is_variable(id); }

void split_commas(const ExprPtr& expr, std::vector<ExprPtr>& out) {
  if (expr->kind != Expr::Kind::Binary || expr->op != Operator::Comma) return out.push_back(expr);
  for (const ExprPtr& operand : expr->operands) split_commas(operand, out);
}

/// The integer variable that `expr` assigns, or -1.
int assigned_integer(const ExprPtr& expr) {
  const bool is_one = expr->kind == Expr::Kind::Assign &&
                      expr->type->kind == ir::Type::Kind::Integer &&
                      expr->operands[0]->kind == Expr::Kind::Variable;
  return is_one ? expr->operands[0]->id : -1;
}

/// The signed step of i += s, i -= s, i = i + s, i = s + i or i = i - s; else null.
ExprPtr step_of(const Expr& advance, int counter) {
  const Expr& sum =
      advance.op == Operator::None ? *ir::without_casts(advance.operands[1]) : advance;
  if (sum.op != Operator::Add && sum.op != Operator::Subtract) return nullptr;
  if (&sum != &advance && sum.kind != Expr::Kind::Binary) return nullptr;
  const bool is_first = is_variable(sum.operands[0], counter);
  if (!is_first && (sum.op != Operator::Add || !is_variable(sum.operands[1], counter)))
    return nullptr;
  ExprPtr step = sum.operands[is_first ? 1 : 0];
  if (!step->type->is_integer()) return nullptr;
  step = ir::make_cast(ir::integer_type(step->type->bytes), step);
  return sum.op == Operator::Add ? step : ir::make_unary(Operator::Negate, step);
}

bool rises(Operator compare) { return compare == Operator::Less || compare == Operator::LessEqual; }
bool is_strict(Operator compare) {
  return compare == Operator::Less || compare == Operator::Greater;
}

Operator mirrored(Operator compare) {
  if (compare == Operator::NotEqual) return compare;
  if (rises(compare)) return is_strict(compare) ? Operator::Greater : Operator::GreaterEqual;
  return is_strict(compare) ? Operator::Less : Operator::LessEqual;
}

struct Bound {
  Operator compare;
  ExprPtr limit;
};

/// From `side compare limit`, where the side is the counter, or the counter and an offset.
std::optional<Bound> bound_on(const ExprPtr& side, Operator compare, const ExprPtr& limit,
                              int counter) {
  if (is_variable(side, counter)) {
    if (limit->type->is_integer()) return Bound{compare, limit};
    if (limit->kind != Expr::Kind::Float || compare == Operator::NotEqual) return std::nullopt;
    const double whole =
        rises(compare) == is_strict(compare) ? std::ceil(limit->real) : std::floor(limit->real);
    return Bound{compare, ir::make_cast(ir::long_type(), ir::make_float(whole))};
  }
  const Expr& sum = *unwidened(side);
  // An unsigned limit could wrap when the offset moves across.
  if (sum.kind != Expr::Kind::Binary || (sum.op != Operator::Add && sum.op != Operator::Subtract) ||
      !sum.type->is_signed || !limit->type->is_signed || !is_variable(sum.operands[0], counter)) {
    return std::nullopt;
  }
  const Operator inverse = sum.op == Operator::Add ? Operator::Subtract : Operator::Add;
  return Bound{compare, ir::make_converted(inverse, limit, sum.operands[1])};
}

std::optional<Bound> bound_of(const ExprPtr& condition, int counter) {
  if (is_variable(condition, counter))
    return Bound{Operator::NotEqual, ir::make_integer(0, condition->type)};
  if (condition->kind != Expr::Kind::Binary) return std::nullopt;
  const ExprPtr& left = condition->operands[0];
  const ExprPtr& right = condition->operands[1];
  if (condition->op != Operator::And) {
    if (!ir::is_comparison(condition->op) || condition->op == Operator::Equal) return std::nullopt;
    const auto bound = bound_on(left, condition->op, right, counter);
    return bound ? bound : bound_on(right, mirrored(condition->op), left, counter);
  }
  auto a = bound_of(left, counter);
  auto b = bound_of(right, counter);
  if (!a || !b || a->compare == Operator::NotEqual || b->compare == Operator::NotEqual ||
      rises(a->compare) != rises(b->compare) ||
      a->limit->type->is_signed != b->limit->type->is_signed) {
    return std::nullopt;
  }
  const bool rising = rises(a->compare);
  if (a->compare != b->compare) {
    if (!is_strict(a->compare)) std::swap(a, b);
    b->limit = ir::make_converted(rising ? Operator::Add : Operator::Subtract, b->limit,
                                  ir::make_integer(1));
  }
  return Bound{a->compare,
               ir::make_converted(rising ? Operator::Min : Operator::Max, a->limit, b->limit)};
}

/// Rules out loops that end only when the counter wraps.
bool approaches(const Bound& bound, const ExprPtr& step) {
  if (bound.compare == Operator::GreaterEqual && !bound.limit->type->is_signed &&
      ir::integer_value(bound.limit) == 0) {
    return false;
  }
  const auto size = ir::integer_value(step);
  return !size || (*size != 0 &&
                   (bound.compare == Operator::NotEqual || rises(bound.compare) == (*size > 0)));
}

class Recognizer {
 public:
  explicit Recognizer(ir::Program& program) : program_(program) {
    for (const ir::Function& function : program.functions)
      exposed_.merge(effects_of(program, function.body).exposed);
  }

  /// `shared_levels`: so many loops from here down are under an OpenMP directive.
  void visit(Stmt& stmt, ir::Function& function, int shared_levels) {
    if (stmt.kind == Stmt::Kind::Loop && shared_levels <= 0) {
      move_step_out_of_condition(stmt);
      count_serial_pointer(program_, stmt);
    }
    if (stmt.kind != Stmt::Kind::Loop) {
      const bool shares = stmt.directive.takes_loop();
      if (shares) count_shared_pointer(program_, stmt);
      for (Stmt& child : stmt.body) visit(child, function, shares ? stmt.directive.collapse : 0);
      if (shares && !stmt.body[0].loop.counted)
        stmt.directive = {.kind = ir::Directive::Kind::Other, .name = "its loop is not counted"};
      return;
    }
    stmt.loop.id = program_.loop_count++;
    std::vector<Stmt> before;
    recognize(stmt, shared_levels > 0, before);
    if (shared_levels > 0 && (!stmt.loop.counted || !before.empty()) && !function.unsupported) {
      function.unsupported =
          Error(program_.locate(stmt.position),
                "this OpenMP loop does not count an integer from one bound to another",
                "write it as for (i = first; i < limit; i += step)");
    }
    visit(stmt.body[1], function, shared_levels - 1);
    if (before.empty()) return;
    const ir::Position position = stmt.position;
    before.push_back(std::move(stmt));
    stmt = ir::make_block(std::move(before), position);
  }

 private:
  void recognize(Stmt& stmt, bool is_shared, std::vector<Stmt>& before) const {
    // Several declarations in one Block would end their scope with it.
    if (stmt.body[0].kind == Stmt::Kind::Block) before = std::exchange(stmt.body[0].body, {});
    if (!stmt.loop.condition || stmt.loop.tests_last) return;
    Stmt body = stmt.body[1];
    if (body.kind != Stmt::Kind::Block) body = ir::make_block({body}, stmt.position);
    const bool continues = jumps_out(body, Stmt::Kind::Continue);
    std::vector<ExprPtr> advances;
    if (stmt.loop.advance) {
      split_commas(stmt.loop.advance, advances);
    } else if (!continues && !body.body.empty() &&
               body.body.back().kind == Stmt::Kind::Expression) {
      split_commas(body.body.back().expr, advances);
      body.body.pop_back();
    }
    if (advances.size() > 1 && continues) return;
    for (auto advance = advances.begin(); advance != advances.end(); ++advance) {
      const int counter = assigned_integer(*advance);
      const auto reads_counter = [&](const ExprPtr& later) {
        return effects_of(program_, later).mentioned.contains(counter);
      };
      if (counter < 0 || std::any_of(advance + 1, advances.end(), reads_counter)) continue;
      const ExprPtr step = step_of(**advance, counter);
      const auto bound = bound_of(stmt.loop.condition, counter);
      if (!step || !bound || !approaches(*bound, step)) continue;
      // A signed counter that is compared as unsigned is huge once it has fallen below zero.
      if (!is_shared && (*advance)->type->is_signed && !bound->limit->type->is_signed &&
          !rises(bound->compare) && bound->compare != Operator::NotEqual &&
          (ir::integer_value(step) != -1 || !is_strict(bound->compare)))
        continue;
      Stmt whole = body;
      for (const ExprPtr& other : advances) {
        if (other != *advance) whole.body.push_back(ir::make_statement(other));
      }
      // OpenMP reads the limit and the step once, whatever the body does.
      if (!is_steady(counter, ir::make_binary(Operator::Comma, step, bound->limit),
                     is_shared ? Stmt{} : whole))
        continue;
      if (advances.size() > 1 || !stmt.loop.advance) stmt.body[1] = std::move(whole);
      stmt.loop.advance = *advance;
      stmt.loop.counted = {counter, first_value(stmt, (*advance)->operands[0], before),
                           bound->compare, bound->limit, step};
      return;
    }
  }

  /// Whether `body` leaves the counter and the variables of `header` alone.
  bool is_steady(int counter, const ExprPtr& header, const Stmt& body) const {
    ir::Effects read = effects_of(program_, header);
    if (!read.is_pure || !read.mentioned.insert(counter).second) return false;
    const ir::Effects done = effects_of(program_, body);
    return std::ranges::none_of(read.mentioned, [&](int id) {
      return done.may_change(id) || (done.stores_through_pointer && exposed_.contains(id));
    });
  }

  /// Leaves only a plain setting of the counter in the first slot.
  ExprPtr first_value(Stmt& stmt, const ExprPtr& counter, std::vector<Stmt>& before) const {
    Stmt& slot = stmt.body[0];
    if (slot.kind != Stmt::Kind::Block) {
      std::vector<ExprPtr> steps;
      if (slot.kind == Stmt::Kind::Expression) split_commas(slot.expr, steps);
      for (const ExprPtr& step : steps) before.push_back(ir::make_statement(step));
      if (steps.empty()) before.push_back(slot);
      slot = Stmt{};
    }
    // The setting may pass later steps that neither see nor change what it uses.
    for (auto step = before.rbegin(); step != before.rend(); ++step) {
      const bool declares = step->kind == Stmt::Kind::Declare;
      if (!step->expr) continue;
      const bool is_plain =
          declares || (assigned_integer(step->expr) >= 0 && step->expr->op == Operator::None);
      if (!is_plain) break;
      const int target = declares ? step->variable : assigned_integer(step->expr);
      ExprPtr value = declares ? step->expr : step->expr->operands[1];
      const ir::Effects effects = effects_of(program_, value);
      if (!effects.is_pure || effects.mentioned.contains(counter->id)) break;
      if (target != counter->id) continue;
      if (step != before.rbegin() && !ir::is_literal(value)) break;
      slot = std::move(*step);
      before.erase(std::next(step).base());
      return value;
    }
    return counter;
  }

  ir::Program& program_;
  std::set<int> exposed_;
};

}  // namespace

void find_counted_loops(ir::Program& program) {
  Recognizer recognizer(program);
  for (ir::Function& function : program.functions) recognizer.visit(function.body, function, 0);
}

const Stmt* find_jump(const Stmt& stmt, Stmt::Kind jump) {
  if (stmt.kind == jump) return &stmt;
  if (stmt.kind == Stmt::Kind::Loop && jump != Stmt::Kind::Return) return nullptr;
  for (const Stmt& child : stmt.body) {
    if (const Stmt* found = find_jump(child, jump)) return found;
  }
  return nullptr;
}

}  // namespace loopcast::c
