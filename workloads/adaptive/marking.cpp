// Writes the speculative and the atomic version of a tested loop.
#include <algorithm>

#include "models/policy/runtime.hpp"
#include "workloads/adaptive/calls.hpp"
#include "workloads/adaptive/regions.hpp"
#include "workloads/adaptive/tested_loop.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::adaptive {
namespace {

using ir::Directive;
using ir::Expr;
using ir::ExprPtr;
using ir::Operator;
using ir::Stmt;
using ExprKind = Expr::Kind;
using policy::Use;

ExprPtr with_operands(const Expr& expr, std::vector<ExprPtr> operands) {
  Expr copy = expr;
  copy.operands = std::move(operands);
  return std::make_shared<const Expr>(std::move(copy));
}

/// A statement that adds to, subtracts from or multiplies an element, as `element op= value`. Null
/// for any other.
ExprPtr as_update(const ir::Program& program, const Stmt& stmt) {
  if (stmt.kind != Stmt::Kind::Expression || stmt.expr->kind != ExprKind::Assign) return nullptr;
  const ExprPtr& target = stmt.expr->operands[0];
  ExprPtr value = stmt.expr->operands[1];
  Operator op = stmt.expr->op;
  if (!is_reference(*target) || target->type->is_pointer() ||
      target->type->kind == ir::Type::Kind::Bool)
    return nullptr;
  if (op == Operator::None && value->kind == ExprKind::Binary && !ir::has_side_effects(target)) {
    const auto is_target = [&](int side) {
      const Expr& operand = *value->operands[side];
      return is_reference(operand) &&
             ir::to_text(program, operand) == ir::to_text(program, *target);
    };
    const int side = is_target(0) ? 0 : value->op != Operator::Subtract && is_target(1) ? 1 : -1;
    if (side < 0) return nullptr;
    op = value->op;
    value = ExprPtr(value->operands[1 - side]);
  }
  const bool commutes = op == Operator::Add || op == Operator::Subtract || op == Operator::Multiply;
  const bool truncates = target->type->is_integer() && value->type->is_floating();
  return commutes && !truncates ? ir::make_assign(target, value, op) : nullptr;
}

bool is_written(const Places& places, const TestedLoop& loop, const Expr& expr) {
  return is_reference(expr) && loop.is_shared(expr) && overlaps(places.of(expr), loop.written);
}

class Marker {
 public:
  Marker(ir::Program& program, int function, const Places& places, const TestedLoop& loop, int site)
      : program_(program), function_(function), places_(places), loop_(loop), site_(site) {}

  void mark_loop(Stmt& loop) {
    const ir::CountedLoop& header = *loop.loop.counted;
    const ExprPtr counter =
        ir::make_variable(header.counter, program_.variables[header.counter].type);
    // Times the step, it grows in a falling loop too.
    iteration_ = ir::make_binary(Operator::Multiply, ir::make_cast(ir::long_type(), counter),
                                 ir::make_cast(ir::long_type(), header.step));
    statement(loop.body[1]);
    temporaries_.push_back(std::move(loop.body[1]));
    loop.body[1] = ir::make_block(std::move(temporaries_));
  }

 private:
  void statement(Stmt& stmt) {
    if (is_directive(stmt, Directive::Kind::Atomic) || is_directive(stmt, Directive::Kind::Simd)) {
      bool marked = false;
      ir::for_each_expr(
          stmt, [&](const Expr& part) { marked = marked || is_written(places_, loop_, part); });
      // Neither directive allows calls. A critical section still protects any shared scalar.
      if (marked && stmt.directive.kind == Directive::Kind::Simd) stmt = Stmt(stmt.body[0]);
      if (marked && stmt.kind == Stmt::Kind::Directive &&
          !as_update(program_, ir::sole_statement(stmt.body[0]))) {
        stmt.directive = {.kind = Directive::Kind::Critical, .name = "speculation"};
      } else if (marked && stmt.kind == Stmt::Kind::Directive) {
        stmt = Stmt(stmt.body[0]);
      }
    }
    const ExprPtr update = as_update(program_, stmt);
    if (update && is_written(places_, loop_, *update->operands[0])) {
      stmt.expr = assignment(*update, update->op == Operator::Multiply ? Use::Product : Use::Sum);
    } else if (stmt.expr) {
      stmt.expr = value(stmt.expr);
    }
    if (stmt.loop.advance) stmt.loop.advance = value(stmt.loop.advance);
    for (Stmt& child : stmt.body) statement(child);
  }

  ExprPtr temporary(const ir::TypePtr& type) {
    ExprPtr variable = new_local(program_, function_, "marked", type);
    temporaries_.push_back(ir::make_declare(variable->id, nullptr));
    return variable;
  }

  /// An lvalue that is not itself read: only what its address is computed from.
  ExprPtr address(const ExprPtr& lvalue) {
    std::vector<ExprPtr> operands;
    const bool addresses = lvalue->kind == ExprKind::Member || lvalue->kind == ExprKind::AddressOf;
    operands.reserve(lvalue->operands.size());
    for (const ExprPtr& operand : lvalue->operands)
      operands.push_back(addresses ? address(operand) : value(operand));
    return operands == lvalue->operands ? lvalue : with_operands(*lvalue, std::move(operands));
  }

  ExprPtr value(const ExprPtr& expr) {
    if (expr->kind == ExprKind::Assign && is_written(places_, loop_, *expr->operands[0])) {
      return assignment(*expr, expr->op == Operator::None ? Use::Write : Use::Modify);
    }
    const bool marks =
        is_written(places_, loop_, *expr) && !loop_.direct.contains(places_.of(*expr));
    return marks ? marked(expr, Use::Read) : address(expr);
  }

  /// C does not say which side of an assignment comes first, and the marks must.
  ExprPtr assignment(const Expr& assign, Use use) {
    if (loop_.direct.contains(places_.of(*assign.operands[0]))) use = Use::Save;
    const ExprPtr right = temporary(assign.operands[1]->type);
    return ir::make_binary(Operator::Comma, ir::make_assign(right, value(assign.operands[1])),
                           with_operands(assign, {marked(assign.operands[0], use), right}));
  }

  /// *(p = &reference, (mark(p), p))
  ExprPtr marked(const ExprPtr& reference, Use use) {
    const ir::TypePtr& type = reference->type;
    const ExprPtr pointer = temporary(ir::pointer_to(type));
    const ExprPtr taken = ir::make_expr(ExprKind::AddressOf, pointer->type, {address(reference)});
    const std::int64_t code = policy::Runtime::code_of(
        use, {static_cast<std::uint8_t>(type->bytes), type->is_floating()});
    const ExprPtr mark = call_hook(Hook::Mark, site_, {iteration_, long_value(code), pointer});
    const ExprPtr both = ir::make_binary(Operator::Comma, ir::make_assign(pointer, taken),
                                         ir::make_binary(Operator::Comma, mark, pointer));
    return ir::with_position(ir::make_expr(ExprKind::Dereference, type, {both}),
                             reference->position);
  }

  ir::Program& program_;
  int function_;
  const Places& places_;
  const TestedLoop& loop_;
  int site_;
  ExprPtr iteration_;
  std::vector<Stmt> temporaries_;
};

void make_atomic(Stmt& stmt, const ir::Program& program,
                 const std::function<bool(const ExprPtr&)>& races) {
  if (is_directive(stmt, Directive::Kind::Atomic) || is_directive(stmt, Directive::Kind::Critical))
    return;
  for (Stmt& child : stmt.body) make_atomic(child, program, races);
  const ExprPtr update = as_update(program, stmt);
  if (!update || !races(update->operands[0])) return;
  stmt = {.kind = Stmt::Kind::Directive,
          .position = stmt.position,
          .body = {ir::make_statement(update)},
          .directive = {.kind = Directive::Kind::Atomic}};
}

}  // namespace

Stmt with_atomic_updates(const ir::Program& program, const Places& places, const TestedLoop& loop,
                         Stmt region) {
  Stmt& shared = *shared_loop_of(region);
  make_atomic(shared, program, [&](const ExprPtr& target) {
    const auto& reductions = shared.directive.reductions;
    return is_written(places, loop, *target) && !loop.direct.contains(places.of(*target)) &&
           std::ranges::count(reductions, ir::root_variable(target), &ir::Reduction::variable) == 0;
  });
  return region;
}

Stmt with_marks(ir::Program& program, int function, const Places& places, const TestedLoop& loop,
                Stmt region, int site) {
  Stmt& shared = *shared_loop_of(region);
  shared.directive.simd = false;
  // The speculation takes over the reduction of arrays, so that it can be undone.
  std::erase_if(shared.directive.reductions, [&](const ir::Reduction& reduction) {
    const ir::Type& type = *program.variables[reduction.variable].type;
    return type.is_array() || type.is_pointer();
  });
  Marker(program, function, places, loop, site).mark_loop(ir::sole_statement(shared.body[0]));
  return region;
}

void redirect_marked_accesses(ir::Program& program) {
  for (ir::Function& function : program.functions) {
    ir::rewrite(function.body, [](const ExprPtr& expr) {
      if (expr->kind != ExprKind::Binary || expr->op != Operator::Comma) return expr;
      const ExprPtr& call = expr->operands[0];
      const bool marks =
          ir::is_builtin(*call, ir::Builtin::Host) && call->id == static_cast<int>(Hook::Mark);
      return marks ? ir::make_cast(expr->type, call) : expr;
    });
  }
}

}  // namespace loopcast::adaptive
