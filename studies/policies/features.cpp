#include "studies/policies/features.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "studies/policies/executed.hpp"
#include "studies/policies/prepare.hpp"
#include "studies/policies/sizes.hpp"
#include "workloads/adaptive/places.hpp"
#include "workloads/adaptive/regions.hpp"
#include "workloads/adaptive/work.hpp"
#include "workloads/ir/bounds.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::adaptive {
namespace {

using ir::Expr;
using ir::ExprPtr;
using ir::Operator;
using ir::Stmt;
using ExprKind = Expr::Kind;

// In additions: rough figures for any core.
constexpr double division_operations = 10;
constexpr double math_operations = 40;

/// A region as it is first met in the timed part.
struct Estimate {
  policy::Features features;
  ir::ExprPtr size;
  std::optional<std::int64_t> size_value;  ///< What `features` are for; otherwise for the mean.
  bool may_vary = false;
};

/// Follows the program once, in order, with the values of the integers that are known.
class Estimator {
 public:
  explicit Estimator(const Point& point) : point_(point), program_(point.workload.program) {
    for (int id = 0; id < std::ssize(program_.variables); ++id) {
      assign(id, program_.variables[id].initializer);
    }
    statement(program_.functions[program_.driver].body, 1);
  }

  /// By the region's position.
  std::map<std::tuple<int, int, int>, Estimate> found;

 private:
  struct Enclosing {
    int counter = -1;
    double trips = 1;
    std::map<int, double> streams;
  };
  struct Tally {
    policy::Features features{.depth = 0, .size = 0, .statements = 0};
    Effort effort;
    std::vector<Enclosing> loops;
    std::map<int, double> bytes;  ///< By array.
    int loops_seen = 0;
  };

  std::optional<std::int64_t> value_of(const ExprPtr& expr) const {
    return ir::integer_value(substituted(expr, values_));
  }

  void set(int variable, std::int64_t value) {
    values_[variable] = ir::make_integer(value, program_.variables[variable].type);
  }

  void assign(int variable, const ExprPtr& value) {
    const auto known =
        program_.variables[variable].type->is_integer() ? value_of(value) : std::nullopt;
    values_.erase(variable);
    if (known) set(variable, *known);
    if (program_.variables[variable].type->is_pointer()) targets_[variable] = array_of(value);
    std::set<int> counters;
    add_counters(value, counters);
    counters_[variable] = std::move(counters);
  }

  /// The loop counters that `expr` varies with.
  void add_counters(const ExprPtr& expr, std::set<int>& counters) {
    ir::for_each_expr(expr, [&](const Expr& part) {
      if (part.kind == ExprKind::Variable)
        counters.insert(counters_[part.id].begin(), counters_[part.id].end());
    });
  }

  int array_of(const ExprPtr& address) const {
    const int root = address ? ir::root_variable(address) : -1;
    return targets_.contains(root) ? targets_.at(root) : root;
  }

  /// Of the pair in `a[i][0]` or the struct in `a[i].x`, which comes into the cache whole.
  static std::int64_t unit_bytes(const Expr& reference) {
    constexpr std::int64_t line_bytes = 64;
    const bool fixed = reference.kind == ExprKind::Member ||
                       (reference.kind == ExprKind::Index && ir::is_literal(reference.operands[1]));
    const Expr& whole = *ir::without_casts(reference.operands[0]);
    const bool small =
        !whole.type->is_pointer() && whole.type->bytes > 0 && whole.type->bytes <= line_bytes;
    return (fixed && small ? whole : reference).type->bytes;
  }

  void count_reference(const ExprPtr& reference, double times) {
    ++tally_->features.references;
    tally_->effort.operations += times;
    std::set<int> counters;
    add_counters(reference, counters);
    auto bytes = static_cast<double>(unit_bytes(*reference));
    for (const Enclosing& loop : tally_->loops)
      bytes *= counters.contains(loop.counter) ? loop.trips : 1;
    const int array = array_of(reference);
    if (array >= 0 && program_.variables[array].type->is_array() &&
        program_.variables[array].type->bytes > 0) {
      bytes = std::min<double>(bytes, program_.variables[array].type->bytes);
    }
    tally_->bytes[array] = std::max(tally_->bytes[array], bytes);
    if (!tally_->loops.empty() && counters.contains(tally_->loops.back().counter)) {
      tally_->loops.back().streams[array] += times;
    }
  }

  static double operations_of(const Expr& expr) {
    if (ir::is_builtin(expr, ir::Builtin::Math)) {
      const bool simple = expr.name.ends_with("abs") || expr.name.starts_with("fabs") ||
                          expr.name.starts_with("fm");
      return simple ? 1 : expr.name.starts_with("sqrt") ? division_operations : math_operations;
    }
    if (expr.op == Operator::Divide || expr.op == Operator::Remainder) return division_operations;
    return expr.op == Operator::None ? 0 : 1;
  }

  /// Subscript arithmetic counts for nothing, since compilers reduce it.
  void expression(const ExprPtr& expr, double times, bool in_subscript = false) {
    if (!expr) return;
    for (const ExprPtr& operand : expr->operands)
      expression(operand, times, in_subscript || is_reference(*expr));
    if (tally_ && !in_subscript) tally_->effort.operations += times * operations_of(*expr);
    if (tally_ && is_reference(*expr) && !expr->type->is_record()) count_reference(expr, times);
    if (expr->kind == ExprKind::Assign && expr->operands[0]->kind == ExprKind::Variable) {
      const ExprPtr& target = expr->operands[0];
      const ExprPtr& value = expr->operands[1];
      assign(target->id,
             expr->op == Operator::None ? value : ir::make_binary(expr->op, target, value));
    } else if (expr->kind == ExprKind::Call) {
      const ir::Function& callee = program_.functions[expr->id];
      for (std::size_t at = 0; at < std::min(callee.parameters.size(), expr->operands.size());
           ++at) {
        assign(callee.parameters[at], expr->operands[at]);
      }
      statement(callee.body, times);
    }
  }

  double counted_trips(int loop) {
    if (!counted_) {
      Point serial{point_.machine, point_.workload};
      counted_ = run_apart(std::move(serial), {}, {}).loops;
    }
    const auto found_loop = std::ranges::find(*counted_, loop, &LoopResult::id);
    if (found_loop == counted_->end() || found_loop->executions == 0) return 0;
    return static_cast<double>(found_loop->iterations) /
           static_cast<double>(found_loop->executions);
  }

  void loop(const Stmt& stmt, double times, int shared_levels) {
    const auto& header = stmt.loop.counted;
    const auto known = header ? value_of(ir::trips_of(*header).expr) : std::nullopt;
    statement(stmt.body[0], 0);
    if (header) {
      const auto first = value_of(header->first);
      const auto step = value_of(header->step);
      values_.erase(header->counter);
      if (known && first && step) set(header->counter, *first + *known / 2 * *step);
      counters_[header->counter].insert(header->counter);
    }
    if (!tally_) {
      for (const int changed : ir::effects_of(program_, stmt).assigned)
        counters_[changed].insert(changed);
      const bool before = std::exchange(repeats_, repeats_ || known.value_or(2) > 1);
      statement(stmt.body[1], times);
      repeats_ = before;
      return;
    }

    const double trips = known ? static_cast<double>(*known) : counted_trips(stmt.loop.id);
    policy::Features& features = tally_->features;
    tally_->loops.push_back({header ? header->counter : -1, trips});
    features.depth = std::max<double>(features.depth, std::ssize(tally_->loops));
    tally_->effort.operations += times * trips;
    if (shared_levels > 0) shared_trips_ *= trips;
    if (shared_levels == 1) features.trips = std::max(features.trips, shared_trips_);
    const int seen = ++tally_->loops_seen;
    statement(stmt.body[1], times * trips, std::max(shared_levels - 1, 0));
    if (tally_->loops_seen == seen) features.size += times * trips;
    tally_->effort.streams.push_back(std::move(tally_->loops.back().streams));
    tally_->loops.pop_back();
  }

  void region(const Stmt& stmt) {
    const ExprPtr size = size_before(program_, stmt);
    const auto size_value = value_of(size);
    std::set<int> counters;
    add_counters(size, counters);
    tally_.emplace();
    statement(stmt.body[0], 1);
    policy::Features features = tally_->features;
    features.arrays = static_cast<double>(tally_->bytes.size());
    for (const auto& array : tally_->bytes) features.footprint += array.second;
    tally_->effort.footprint = features.footprint;
    tally_->effort.repeats = repeats_;
    features.work = estimate_work(point_, tally_->effort);
    const auto [entry, is_first] =
        found.try_emplace({stmt.position.file, stmt.position.line, stmt.position.column},
                          Estimate{features, size, size_value});
    if (entry->second.size_value == 0 && size_value != 0)  // An empty execution shows nothing.
      entry->second = {features, size, size_value, true};
    entry->second.may_vary |= !counters.empty() || size_value != entry->second.size_value ||
                              (!size_value && (repeats_ || !is_first));
    tally_.reset();
  }

  /// It runs so many `times` in one execution of its region.
  void statement(const Stmt& stmt, double times, int shared_levels = 0) {
    if (stmt.kind == Stmt::Kind::Loop) return loop(stmt, times, shared_levels);
    if (stmt.kind == Stmt::Kind::Timed) timed_ = true;
    if (is_directive(stmt, ir::Directive::Kind::Parallel) && timed_ && !tally_) return region(stmt);
    if (is_directive(stmt, ir::Directive::Kind::For)) {
      shared_levels = stmt.directive.collapse;
      shared_trips_ = 1;
    }
    expression(stmt.expr, times);
    if (stmt.kind == Stmt::Kind::Declare) assign(stmt.variable, stmt.expr);
    if (tally_ && stmt.expr && times > 0) ++tally_->features.statements;
    // Outside a region, a branch that is known not to be taken must not change the values.
    if (const auto taken = stmt.kind == Stmt::Kind::If && !tally_ && !timed_ ? value_of(stmt.expr)
                                                                             : std::nullopt) {
      return statement(stmt.body[*taken != 0 ? 0 : 1], times);
    }
    for (const Stmt& child : stmt.body)
      statement(child, stmt.kind == Stmt::Kind::If ? times / 2 : times, shared_levels);
  }

  const Point& point_;
  const ir::Program& program_;
  std::map<int, ExprPtr> values_;          ///< By variable: a literal.
  std::map<int, std::set<int>> counters_;  ///< By variable: those that its value varies with.
  std::map<int, int> targets_;             ///< By pointer: its array, or -1.
  bool timed_ = false;
  bool repeats_ = false;
  std::optional<Tally> tally_;  ///< Inside a region.
  double shared_trips_ = 1;
  std::optional<std::vector<LoopResult>> counted_;
};

/// Work and footprint are taken to grow as the iterations do.
void add_sizes(const Estimate& estimate, const std::vector<SizeClass>& classes,
               RegionFeatures& region) {
  SizeClass sum;
  for (const SizeClass& one : classes) {
    sum.executions += one.executions;
    sum.size += one.executions * one.size;
    sum.trips += one.executions * one.trips;
  }
  const SizeClass mean{.size = sum.size / sum.executions, .trips = sum.trips / sum.executions};
  const double known = estimate.size_value ? static_cast<double>(*estimate.size_value) : mean.size;
  if (known <= 0) return;
  const auto scaled = [&](const SizeClass& one) {
    policy::Features features = estimate.features;
    for (double* part : {&features.size, &features.work, &features.footprint})
      *part *= one.size / known;
    // Only a region that is one shared loop has a trip count as it starts.
    features.trips = mean.trips > 1 ? one.trips : std::clamp(one.size, 1.0, features.trips);
    return features;
  };
  region.features = scaled(mean);
  region.size = estimate.size;
  for (const SizeClass& one : classes) region.by_size.push_back({one.least, scaled(one)});
}

}  // namespace

std::vector<RegionFeatures> features_of(const Point& point) {
  if (point.build) return executed_features(point);
  const auto found = Estimator(point).found;
  ir::Program program = point.workload.program;
  std::vector<RegionFeatures> all;
  std::map<int, const Estimate*> estimates;
  std::map<int, ExprPtr> varying;
  for (const Region& region : find_regions(program)) {
    const ir::Position& at = region.stmt->position;
    const auto features = found.find({at.file, at.line, at.column});
    const bool is_free = !region.loops.empty() && !region.stmt->directive.thread_count &&
                         !setting_of(point.settings, region.loops, &LoopSettings::threads);
    const int index = static_cast<int>(all.size());
    all.push_back({region.label});
    if (!is_free || features == found.end()) continue;
    const Estimate& estimate = *(estimates[index] = &features->second);
    all.back().features = estimate.features;
    if (estimate.may_vary) varying[index] = estimate.size;
  }
  for (const auto& [index, classes] : survey_sizes(point, varying))
    add_sizes(*estimates.at(index), classes, all[index]);
  return all;
}

}  // namespace loopcast::adaptive
