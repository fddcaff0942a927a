// Writes the speculative and the atomic version of a tested loop.
#include <algorithm>

#include "models/policy/runtime.hpp"
#include "workloads/adaptive/calls.hpp"
#include "workloads/adaptive/regions.hpp"
#include "workloads/adaptive/tested_loop.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/instrument.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/updates.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::adaptive {
namespace {

using ir::Directive;
using policy::Use;

/// A statement that adds to, subtracts from or multiplies an element, as `element op= value`. Null
/// for any other.
ExprPtr as_update(const ir::Program& program, const Stmt& stmt) {
  const std::optional<ir::Update> update = update_of(program, stmt);
  if (!update || !is_reference(*update->target) ||
      (update->op != Operator::Add && update->op != Operator::Multiply))
    return nullptr;
  if (update->reads.empty()) return stmt.expr;
  // Taking the element out of a longer sum would change how that rounds.
  const Expr& value = *stmt.expr->operands[1];
  if (value.kind != Expr::Kind::Binary || std::ranges::count(value.operands, update->reads[0]) == 0)
    return nullptr;
  return ir::make_assign(update->target,
                         value.operands[value.operands[0] == update->reads[0] ? 1 : 0], value.op);
}

bool is_written(const Places& places, const TestedLoop& loop, const Expr& expr) {
  return is_reference(expr) && loop.is_shared(expr) && overlaps(places.of(expr), loop.written);
}

class Marker : ir::Instrumenter {
 public:
  Marker(const ir::Builder& code, const Places& places, const TestedLoop& loop, int site)
      : Instrumenter(code), places_(places), loop_(loop), site_(site) {}

  void mark_loop(Stmt& loop) {
    // Times the step, it grows in a falling loop too.
    iteration_ = (code_.variable(loop.loop.counted->counter) * loop.loop.counted->step).expr;
    statement(loop.body[1]);
    loop.body[1] = with_temporaries(std::move(loop.body[1]));
  }

 private:
  void statement(Stmt& stmt) {
    const bool is_simd = is_directive(stmt, Directive::Kind::Simd);
    // Neither directive allows calls. A critical section still protects any shared scalar.
    if ((is_simd || is_directive(stmt, Directive::Kind::Atomic)) &&
        ir::any_expr(stmt, [&](const Expr& part) { return is_watched(part, true); })) {
      if (is_simd || as_update(code_.program, ir::sole_statement(stmt.body[0]))) {
        stmt = Stmt(stmt.body[0]);
      } else {
        stmt.directive = {.kind = Directive::Kind::Critical, .name = "speculation"};
      }
    }
    update_ = as_update(code_.program, stmt);
    if (update_ && is_watched(*update_->operands[0], true)) stmt.expr = update_;
    for (ExprPtr* slot : {&stmt.expr, &stmt.loop.advance}) {
      if (*slot) *slot = instrumented(*slot);
    }
    for (Stmt& child : stmt.body) statement(child);
  }

  bool is_watched(const Expr& reference, bool is_assigned) const override {
    return is_written(places_, loop_, reference) &&
           (is_assigned || !loop_.direct.contains(places_.of(reference)));
  }

  Use use_of(const Expr& reference, const Expr* assignment) const {
    if (assignment == nullptr) return Use::Read;
    if (loop_.direct.contains(places_.of(reference))) return Use::Save;
    if (assignment != update_.get())
      return assignment->op == Operator::None ? Use::Write : Use::Modify;
    return assignment->op == Operator::Multiply ? Use::Product : Use::Sum;
  }

  /// *(p = &reference, (mark(p), p))
  Reported report(const ExprPtr& reference, const Expr* assignment, const ExprPtr& pointer,
                  const ExprPtr& taking) override {
    const ir::TypePtr& type = reference->type;
    const std::int64_t code =
        policy::Runtime::code_of(use_of(*reference, assignment),
                                 {static_cast<std::uint8_t>(type->bytes), type->is_floating()});
    const ExprPtr mark = call_hook(Hook::Mark, site_, {iteration_, code, pointer});
    const ExprPtr place =
        ir::make_expr(Expr::Kind::Dereference, type, {sequence(taking, sequence(mark, pointer))});
    return {.place = ir::with_position(place, reference->position)};
  }

  const Places& places_;
  const TestedLoop& loop_;
  int site_;
  ExprPtr iteration_;
  ExprPtr update_;  ///< The statement in hand, if it is an update.
};

void make_atomic(Stmt& stmt, const ir::Program& program,
                 const std::function<bool(const ExprPtr&)>& races) {
  if (is_directive(stmt, Directive::Kind::Atomic) || is_directive(stmt, Directive::Kind::Critical))
    return;
  for (Stmt& child : stmt.body) make_atomic(child, program, races);
  const ExprPtr update = as_update(program, stmt);
  if (!update || !races(update->operands[0])) return;
  stmt.expr = update;
  stmt = make_directive({Directive::Kind::Atomic}, stmt);
}

}  // namespace

Stmt with_atomic_updates(const ir::Program& program, const Places& places, const TestedLoop& loop,
                         Stmt region) {
  Stmt& shared = *shared_loop_of(region);
  make_atomic(shared, program, [&](const ExprPtr& target) {
    return is_written(places, loop, *target) && !loop.direct.contains(places.of(*target)) &&
           !reduces(shared.directive, ir::root_variable(target));
  });
  return region;
}

void drop_array_reductions(const ir::Program& program, Directive& clauses) {
  std::erase_if(clauses.reductions, [&](const ir::Reduction& reduction) {
    return program.variables[reduction.variable].type->element != nullptr;
  });
}

Stmt with_marks(const ir::Builder& code, const Places& places, const TestedLoop& loop, Stmt region,
                int site) {
  Stmt& shared = *shared_loop_of(region);
  shared.directive.simd = false;
  // The speculation takes over the reduction of arrays, so that it can be undone.
  drop_array_reductions(code.program, shared.directive);
  Marker(code, places, loop, site).mark_loop(ir::sole_statement(shared.body[0]));
  return region;
}

void redirect_marked_accesses(ir::Program& program) {
  for (ir::Function& function : program.functions) {
    ir::rewrite(function.body, [](const ExprPtr& expr) {
      if (expr->kind != Expr::Kind::Binary || expr->op != Operator::Comma) return expr;
      const ExprPtr& call = expr->operands[0];
      const bool marks =
          ir::is_builtin(*call, ir::Builtin::Host) && call->id == static_cast<int>(Hook::Mark);
      return marks ? ir::make_cast(expr->type, call) : expr;
    });
  }
}

}  // namespace loopcast::adaptive
