#include "workloads/driver/certain_faults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "workloads/c/effects.hpp"
#include "workloads/driver/fault.hpp"
#include "workloads/driver/flow.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::driver {
namespace {

using ir::Expr;
using ir::ExprPtr;
using ir::Operator;
using ir::Stmt;

/// A tree of calls can be far larger than the program.
constexpr int most_calls = 1000;

/// Every value from `least` to `most` is taken.
struct Span {
  std::int64_t least = 0, most = 0;

  bool is_single() const { return least == most; }
};

/// None if the values would wrap around in the type, or might overflow in a further sum.
std::optional<Span> within(Span span, const ir::Type& type) {
  if (type.kind != ir::Type::Kind::Integer) return std::nullopt;
  const std::int64_t end = std::int64_t{1} << std::min<std::int64_t>(8 * type.bytes - 1, 60);
  if (span.least < (type.is_signed ? -end : 0) || span.most >= end) return std::nullopt;
  return span;
}

bool jumps(const Stmt& root) {
  bool found = false;
  ir::for_each_stmt(root, [&](const Stmt& stmt) {
    found |= stmt.kind == Stmt::Kind::Break || stmt.kind == Stmt::Kind::Continue ||
             stmt.kind == Stmt::Kind::Return;
  });
  return found;
}

class Checker {
 public:
  explicit Checker(ir::Program& program)
      : program_(program), effects_(c::effects_of(program, all_functions(program))) {
    for (int id = 0; id < std::ssize(program.variables); ++id) {
      const ir::Variable& variable = program.variables[id];
      if (variable.storage == ir::Variable::Storage::Static)
        bind(id, span_of(variable.initializer));
    }
  }

  /// Returns whether what follows it is sure to run.
  bool run(const Stmt& stmt) {
    visit(stmt.expr);
    switch (stmt.kind) {
      case Stmt::Kind::Declare:
        bind(stmt.variable, span_of(stmt.expr));
        return true;
      case Stmt::Kind::If:
        if (const auto holds = constant(stmt.expr))
          return run(stmt.body[*holds != 0 ? 0 : 1]) && !ended_;
        return !jumps(stmt);
      case Stmt::Kind::Loop:
        if (stmt.loop.counted) run_counted(*stmt.loop.counted, stmt.body[1]);
        return !jumps(stmt) && !ended_;
      case Stmt::Kind::Break:
      case Stmt::Kind::Continue:
      case Stmt::Kind::Return:
        return false;
      default:
        return !ended_ &&
               std::ranges::all_of(stmt.body, [&](const Stmt& part) { return run(part); }) &&
               stmt.kind != Stmt::Kind::Timed;
    }
  }

 private:
  void bind(int id, std::optional<Span> span) {
    known_.erase(id);
    if (span && !effects_.may_change(id)) known_[id] = *span;
  }

  std::optional<std::int64_t> constant(const ExprPtr& expr) const {
    return ir::integer_value(ir::rewrite(expr, [&](const ExprPtr& part) {
      const auto found = part->kind == Expr::Kind::Variable ? known_.find(part->id) : known_.end();
      if (found == known_.end() || !found->second.is_single()) return ir::fold(part);
      return ir::make_integer(found->second.least, part->type);
    }));
  }

  std::optional<Span> span_of(const ExprPtr& expr) const {
    if (!expr || !expr->type->is_integer()) return std::nullopt;
    if (const auto value = constant(expr)) return within({*value, *value}, *expr->type);
    if (expr->kind == Expr::Kind::Variable && known_.contains(expr->id)) return known_.at(expr->id);
    const bool adds = expr->kind == Expr::Kind::Binary &&
                      (expr->op == Operator::Add || expr->op == Operator::Subtract);
    const auto a =
        adds || expr->kind == Expr::Kind::Cast ? span_of(expr->operands[0]) : std::nullopt;
    if (!a) return std::nullopt;
    if (!adds) return within(*a, *expr->type);
    const auto b = span_of(expr->operands[1]);
    // Two values that both move may move together.
    if (!b || !(a->is_single() || b->is_single())) return std::nullopt;
    return within(expr->op == Operator::Add ? Span{a->least + b->least, a->most + b->most}
                                            : Span{a->least - b->most, a->most - b->least},
                  *expr->type);
  }

  void run_counted(const ir::CountedLoop& loop, const Stmt& body) {
    const auto first = span_of(loop.first), limit = span_of(loop.limit), step = span_of(loop.step);
    if (!first || !limit || !step || !first->is_single() || !limit->is_single() ||
        !step->is_single())
      return;
    const bool rises = loop.compare == Operator::Less || loop.compare == Operator::LessEqual;
    const bool falls = loop.compare == Operator::Greater || loop.compare == Operator::GreaterEqual;
    const std::int64_t last = limit->least + (loop.compare == Operator::Less ? -1 : 0) +
                              (loop.compare == Operator::Greater ? 1 : 0);
    const bool runs = (rises && first->least <= last) || (falls && first->least >= last);
    if (!runs) return;
    const bool takes_all = step->least == (rises ? 1 : -1) && !jumps(body);
    known_[loop.counter] =
        takes_all ? Span{std::min(first->least, last), std::max(first->least, last)} : *first;
    run(body);
    known_.erase(loop.counter);
  }

  void visit(const ExprPtr& expr, bool is_address = false) {
    if (!expr) return;
    const bool chooses = expr->kind == Expr::Kind::Conditional || expr->op == Operator::And ||
                         expr->op == Operator::Or;
    for (const ExprPtr& operand : expr->operands) {
      visit(operand, expr->kind == Expr::Kind::AddressOf);
      if (chooses) return;
    }
    if (expr->op == Operator::Divide || expr->op == Operator::Remainder) check_divisor(*expr);
    if (expr->kind == Expr::Kind::Index && !is_address) check_row(*expr);
    ended_ |= ir::is_builtin(*expr, ir::Builtin::Exit);
    if (expr->kind != Expr::Kind::Call || ++calls_ > most_calls) return;
    const ir::Function& callee = program_.functions[expr->id];
    if (callee.parameters.size() != expr->operands.size()) return;
    for (std::size_t at = 0; at < callee.parameters.size(); ++at)
      bind(callee.parameters[at], span_of(expr->operands[at]));
    run(callee.body);
  }

  void check_divisor(const Expr& division) const {
    const auto divisor = span_of(division.operands[1]);
    if (ended_ || !divisor || divisor->least > 0 || divisor->most < 0) return;
    throw Fault(program_.locate(division.position),
                "an integer is divided by zero in " + ir::to_text(program_, division),
                "check the divisor and the parameters");
  }

  void check_row(const Expr& access) {
    const ExprPtr& base = access.operands[0];
    if (noted_ || base->kind != Expr::Kind::Cast) return;
    const Expr& row = *base->operands[0];
    if (row.kind != Expr::Kind::Index || !row.type->is_array() ||
        row.type->element->bytes != access.type->bytes)
      return;
    const auto length = span_of(row.type->extent), index = span_of(access.operands[1]);
    if (!length || !index || !length->is_single() ||
        (index->least >= 0 && index->most < length->least))
      return;
    noted_ = true;
    program_.notes.push_back(
        fmt::format("{}: {} is out of bounds, at element {} of a row of {}; it is taken to run on "
                    "into the neighbouring rows",
                    to_string(program_.locate(access.position)), ir::to_text(program_, access),
                    index->least < 0 ? index->least : index->most, length->least));
  }

  ir::Program& program_;
  c::Effects effects_;
  std::map<int, Span> known_;
  int calls_ = 0;
  bool ended_ = false;  ///< The program has called exit.
  bool noted_ = false;
};

}  // namespace

void check_certain_faults(ir::Program& program) {
  Checker(program).run(program.functions[program.driver].body);
}

}  // namespace loopcast::driver
