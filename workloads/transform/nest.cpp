#include "workloads/transform/nest.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "workloads/c/effects.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::transform {
namespace {

using ir::Expr;
using ir::ExprPtr;
using ir::Operator;
using ir::Stmt;
using Directive = ir::Directive::Kind;

int depth_of(const Stmt& stmt) {
  int deepest = 0;
  for (const Stmt& child : stmt.body) deepest = std::max(deepest, depth_of(child));
  return deepest + (stmt.kind == Stmt::Kind::Loop ? 1 : 0);
}

std::vector<const Stmt*> steps_of(const Stmt& body) {
  if (body.kind != Stmt::Kind::Block) return {&body};
  if (body.body.size() == 1) return steps_of(body.body[0]);
  std::vector<const Stmt*> steps;
  steps.reserve(body.body.size());
  for (const Stmt& step : body.body) steps.push_back(&step);
  return steps;
}

/// The least and greatest values of expressions over the iterations of a nest.
class Extremes {
 public:
  Extremes(const ir::Program& program, const Stmt& nest)
      : changed_(c::effects_of(program, nest).assigned) {
    ir::for_each_stmt(nest, [&](const Stmt& stmt) { changed_.insert(stmt.variable); });
  }

  void add_counter(int counter, const Range& range) { counters_[counter] = range; }

  bool is_fixed(const ExprPtr& expr) const {
    return !ir::has_side_effects(expr) && !ir::any_expr(expr, [&](const Expr& part) {
      return part.kind == Expr::Kind::Variable && changed_.contains(part.id);
    });
  }

  /// A long; null unless `expr` only rises or only falls with each counter.
  ExprPtr of(const ExprPtr& expr, bool greatest) const {
    if (is_fixed(expr)) return ir::make_cast(ir::long_type(), expr);
    if (!expr->type->is_integer() || expr->type->bytes < 4) return nullptr;
    if (expr->kind == Expr::Kind::Cast) return of(expr->operands[0], greatest);
    if (expr->kind == Expr::Kind::Variable && counters_.contains(expr->id)) {
      const Range& range = counters_.at(expr->id);
      return greatest == (range.step > 0) ? range.last : range.first;
    }
    if (expr->kind == Expr::Kind::Unary && expr->op == Operator::Negate) {
      const ExprPtr operand = of(expr->operands[0], !greatest);
      return operand ? ir::make_unary(Operator::Negate, operand) : nullptr;
    }
    if (expr->kind != Expr::Kind::Binary) return nullptr;
    const Operator op = expr->op;
    const auto is_positive = [&](int side) { return ir::integer_value(expr->operands[side]) > 0; };
    const bool monotonic = op == Operator::Add || op == Operator::Subtract || op == Operator::Min ||
                           op == Operator::Max ||
                           (op == Operator::Multiply && (is_positive(0) || is_positive(1))) ||
                           (op == Operator::Divide && is_positive(1));
    const ExprPtr left = monotonic ? of(expr->operands[0], greatest) : nullptr;
    const ExprPtr right =
        monotonic ? of(expr->operands[1], greatest != (op == Operator::Subtract)) : nullptr;
    return left && right ? ir::make_binary(op, left, right) : nullptr;
  }

 private:
  std::set<int> changed_;
  std::map<int, Range> counters_;
};

}  // namespace

const ir::Directive* Level::sharing() const {
  for (const Stmt* stmt = head; stmt != loop; stmt = stmt->body.data()) {
    if (stmt->directive.kind == Directive::For) return &stmt->directive;
  }
  return nullptr;
}

const Stmt* loop_below(const Stmt& head) {
  if (head.kind != Stmt::Kind::Directive) return head.kind == Stmt::Kind::Loop ? &head : nullptr;
  const ir::Directive& directive = head.directive;
  const bool belongs =
      directive.kind == Directive::For || directive.kind == Directive::Simd || directive.combined;
  return belongs ? loop_below(head.body[0]) : nullptr;
}

std::vector<Level> levels_from(const Stmt& head) {
  std::vector<Level> levels{{&head, loop_below(head)}};
  while (true) {
    const std::vector<const Stmt*> steps = steps_of(levels.back().loop->body[1]);
    auto deepest = steps.end();
    for (auto step = steps.begin(); step != steps.end(); ++step) {
      if (loop_below(**step) != nullptr &&
          (deepest == steps.end() || depth_of(**step) >= depth_of(**deepest)))
        deepest = step;
    }
    if (deepest == steps.end()) return levels;
    const Level next{*deepest, loop_below(**deepest)};
    if (next.sharing() != nullptr || !next.loop->loop.counted) return levels;
    levels.back().before = {steps.begin(), deepest};
    levels.back().after = {deepest + 1, steps.end()};
    levels.push_back(next);
  }
}

const Stmt* find_head(const Stmt& body, int loop) {
  if (const Stmt* below = loop_below(body); below != nullptr && below->loop.id == loop)
    return &body;
  for (const Stmt& child : body.body) {
    if (const Stmt* head = find_head(child, loop)) return head;
  }
  return nullptr;
}

ExprPtr Range::steps_to(const ExprPtr& value) const {
  const ExprPtr span = ir::make_binary(Operator::Subtract, value, first);
  return step == 1
             ? span
             : ir::make_binary(Operator::Divide, span, ir::make_integer(step, ir::long_type()));
}

ExprPtr Range::trips() const {
  return ir::make_binary(Operator::Add, steps_to(last), ir::make_integer(1, ir::long_type()));
}

Range own_range(const Stmt& loop) {
  const ir::CountedLoop& header = *loop.loop.counted;
  Range range{ir::make_cast(ir::long_type(), header.first),
              ir::make_cast(ir::long_type(), header.limit), header.step->integer};
  if (header.compare != Operator::LessEqual && header.compare != Operator::GreaterEqual) {
    range.last = ir::make_binary(range.step > 0 ? Operator::Subtract : Operator::Add, range.last,
                                 ir::make_integer(1, ir::long_type()));
  }
  return range;
}

std::vector<Range> enclosing_ranges(const ir::Program& program, const std::vector<Level>& levels) {
  Extremes extremes(program, *levels[0].loop);
  std::vector<Range> ranges;
  for (const Level& level : levels) {
    const auto& header = level.loop->loop.counted;
    if (!header || !ir::integer_value(header->step)) break;
    const Range own = own_range(*level.loop);
    const bool rising = own.step > 0;
    // A tile must start on one of the loop's own values.
    if (std::abs(own.step) > 1 && !extremes.is_fixed(own.first)) break;
    const Range range{extremes.of(own.first, !rising), extremes.of(own.last, rising), own.step};
    if (!range.first || !range.last ||
        (!rising && !program.variables[header->counter].type->is_signed))
      break;
    ranges.push_back(range);
    extremes.add_counter(header->counter, range);
  }
  return ranges;
}

}  // namespace loopcast::transform
