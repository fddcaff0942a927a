// Before each innermost loop, puts copies of it that a forked process repeats and times. They sit
// in the same function, with bounds as constant as the loop's own, so they compile to its code.
// The loop around it is timed too, since a compiler may vectorize or interleave that one instead.
#include "validation/native/c_sampled.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "workloads/ir/build.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::native {
namespace {

using ir::Expr;
using ir::Operator;
using ir::Stmt;
using Kind = ir::Directive::Kind;

/// A shorter loop is unrolled or merged with its neighbours, and has no time of its own.
constexpr int fewest_iterations = 16;
/// Up to this length the whole loop is timed too, overlapping its next execution as it really does.
constexpr int most_whole_iterations = 4096;
/// Clipping keeps the remainder by this, on which vectorized code depends.
constexpr int vector_multiple = 32;
constexpr int clipped_iterations[] = {64, 256, 1024};
/// With more inner iterations than this, a clipped nest has left the cache.
constexpr int most_nest_iterations = 1 << 19;

/// The only loop inside this one; null if there are none or several.
const Stmt* sole_inner_loop(const Stmt& loop) {
  std::vector<const Stmt*> inner;
  ir::for_each_stmt(loop.body[1], [&](const Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::Loop) inner.push_back(&stmt);
  });
  return inner.size() == 1 ? inner[0] : nullptr;
}

/// Otherwise, as in a triangle, its first rows are unlike the rest.
bool is_rectangular(const Stmt& outer, const Stmt& inner) {
  const ir::Variables counter{outer.loop.counted->counter};
  return inner.loop.counted && !ir::mentions(inner.loop.counted->first, counter) &&
         !ir::mentions(inner.loop.counted->limit, counter);
}

class SampledWriter : public StatementWriter {
 public:
  using StatementWriter::StatementWriter;

 private:
  bool is_straight(const Stmt& body, bool is_callee, const Stmt* allowed = nullptr) const {
    bool straight = true;
    ir::for_each_stmt(body, [&](const Stmt& inner) {
      const bool leaves =
          inner.kind == Stmt::Kind::Break || (inner.kind == Stmt::Kind::Return && !is_callee);
      straight = straight && !leaves && (inner.kind != Stmt::Kind::Loop || &inner == allowed) &&
                 inner.kind != Stmt::Kind::Directive;
    });
    ir::for_each_expr(body, [&](const Expr& expr) {
      if (expr.kind == Expr::Kind::Call) {
        straight = straight && is_straight(program_.functions[expr.id].body, true);
      } else if (expr.kind == Expr::Kind::Builtin) {
        straight =
            straight && (expr.builtin < ir::Builtin::Allocate || expr.builtin > ir::Builtin::Copy);
      }
    });
    return straight;
  }

  bool can_sample(const Stmt& loop) const {
    if (!facts_.timed[function_] || loop.kind != Stmt::Kind::Loop || !loop.loop.counted) {
      return false;
    }
    const ir::CountedLoop& header = *loop.loop.counted;
    const Stmt* inner = sole_inner_loop(loop);
    if (inner != nullptr && !is_rectangular(loop, *inner)) return false;
    return !ir::has_side_effects(header.first) && !ir::has_side_effects(header.limit) &&
           !ir::has_side_effects(header.step) && is_straight(loop.body[1], false, inner);
  }

  bool combines(const Stmt& shared_loop) const override { return !can_sample(shared_loop.body[0]); }

  void serial_loop(const Stmt& stmt) override {
    if (in_sample_) return natural_loop(stmt, counts_ ? "++lc_inner;" : "");
    if (can_sample(stmt)) sample(stmt, nullptr);
    enclosing_.push_back(&stmt);
    natural_loop(stmt, "");
    enclosing_.pop_back();
  }

  void directive(const Stmt& stmt) override {
    const Stmt* shared = is_directive(stmt, Kind::Parallel) ? combined_loop(stmt) : &stmt;
    const bool has_loop = shared != nullptr &&
                          (is_directive(*shared, Kind::For) || is_directive(*shared, Kind::Simd));
    if (has_loop && shared == &stmt && can_sample(stmt.body[0])) sample(stmt.body[0], &stmt);
    const bool encloses =
        has_loop && (!can_sample(shared->body[0]) || sole_inner_loop(shared->body[0]) != nullptr);
    if (encloses) enclosing_.push_back(shared->body.data());
    StatementWriter::directive(stmt);
    if (encloses) enclosing_.pop_back();
  }

  struct Scalars {
    std::set<int> assigned;
    std::set<int> carried;  ///< Read before they are assigned.
  };

  /// The scalars from outside that the loop's body assigns.
  Scalars scalars_of(const Stmt& loop) const {
    Scalars scalars;
    std::set<int> seen = ir::declared_in(loop);
    const std::set<int> declared = seen;
    ir::for_each_expr(loop.body[1], [&](const Expr& expr) {
      if (expr.kind == Expr::Kind::Variable) seen.insert(expr.id);
      if (expr.kind != Expr::Kind::Assign) return;
      const Expr& target = *expr.operands[0];
      if (target.kind != Expr::Kind::Variable || target.type->is_record()) return;
      if (declared.contains(target.id) || !scalars.assigned.insert(target.id).second) return;
      const bool reads_itself = ir::mentions(expr.operands[1], {target.id});
      if (seen.contains(target.id) || expr.op != Operator::None || reads_itself) {
        scalars.carried.insert(target.id);
      }
    });
    return scalars;
  }

  /// A sum that the enclosing loop never sets again chains one execution to the next.
  bool chains(const Stmt& loop, int variable) const {
    if (!program_.variables[variable].type->is_floating() || enclosing_.empty()) return false;
    const auto count = [&](const Stmt& root) {
      int assignments = 0;
      ir::for_each_stmt(root,
                        [&](const Stmt& inner) { assignments += inner.variable == variable; });
      ir::for_each_expr(root, [&](const Expr& expr) {
        assignments +=
            expr.kind == Expr::Kind::Assign && root_variable(*expr.operands[0]) == variable;
      });
      return assignments;
    };
    return count(*enclosing_.back()) == count(loop);
  }

  void declare_bounds(const ir::CountedLoop& header, bool is_shared) {
    line(fmt::format("long lc_first = {}, lc_limit = {}, lc_step = {};", c_.text(header.first),
                     c_.text(header.limit), c_.text(header.step)));
    // A thread learns its share of the iterations only at run time.
    if (is_shared) line("LC_OPAQUE(lc_first); LC_OPAQUE(lc_limit);");
    const bool inclusive =
        header.compare == Operator::LessEqual || header.compare == Operator::GreaterEqual;
    line(fmt::format("long lc_trips = lc_step ? (lc_limit - lc_first + lc_step{}) / lc_step : 0;",
                     inclusive ? "" : " - (lc_step > 0 ? 1 : -1)"));
  }

  void sample(const Stmt& loop, const Stmt* directive) {
    const Scalars scalars = scalars_of(loop);
    const bool is_shared = directive != nullptr && is_directive(*directive, Kind::For);
    line("{");
    statement(loop.body[0]);
    ir::CountedLoop header = *loop.loop.counted;
    header.first = ir::make_variable(header.counter, program_.variables[header.counter].type);
    declare_bounds(header, is_shared);
    line(fmt::format("if (lc_trips >= {0} && (lc_until[{1}] -= lc_trips) < 0 && lc_sample({1})) {{",
                     fewest_iterations, loop.loop.id));
    for (const int id : scalars.assigned) {
      const std::string name = c_.variable_name(id);
      line(fmt::format("__auto_type lc_old_{} = {};", id, name));
      if (is_shared) line(fmt::format("__auto_type {} = lc_old_{};", name, id));
    }
    const Stmt* inner = sole_inner_loop(loop);
    in_sample_ = true;
    inner != nullptr ? nest_trials(loop, directive, scalars)
                     : loop_trials(loop, directive, scalars);
    in_sample_ = false;
    line(fmt::format("lc_sample_end({});", (inner != nullptr ? *inner : loop).loop.id));
    line("}");
    line("}");
  }

  /// A clipped loop is fenced: its repeats must not overlap where the real, long loop cannot.
  void loop_trials(const Stmt& loop, const Stmt* directive, const Scalars& scalars) {
    for (const int clip : clipped_iterations) {
      line(fmt::format("if (lc_trips >= {}) {{", clip + vector_multiple));
      line(fmt::format("const long lc_kept = {} + lc_trips % {};", clip, vector_multiple));
      trials(loop, directive, scalars, "lc_kept", true);
      line("}");
    }
    line(fmt::format("if (lc_trips <= {}) {{", most_whole_iterations));
    line("const long lc_kept = lc_trips;");
    trials(loop, directive, scalars, "lc_kept", false);
    line("}");
  }

  /// A first pass counts the inner iterations, among which the time is divided.
  void nest_trials(const Stmt& loop, const Stmt* directive, const Scalars& scalars) {
    line(fmt::format("const long lc_kept = lc_trips < {0} ? lc_trips : {0} + lc_trips % {0};",
                     vector_multiple));
    line("long lc_inner = 0;");
    counts_ = true;
    clipped_loop(loop);
    counts_ = false;
    line(fmt::format("if (lc_inner >= {} * lc_kept && lc_inner <= {}) {{", fewest_iterations,
                     most_nest_iterations));
    trials(loop, directive, scalars, "lc_inner", false);
    line("}");
  }

  void clipped_loop(const Stmt& loop) {
    const ir::CountedLoop& header = *loop.loop.counted;
    const ir::Type& type = *program_.variables[header.counter].type;
    const std::string counter = c_.variable_name(header.counter);
    const auto step = ir::integer_value(header.step);
    const bool falls = header.compare == Operator::Greater ||
                       header.compare == Operator::GreaterEqual || (step && *step < 0);
    line(fmt::format(
        "for ({0} = lc_first; {1} {2} ({3})(lc_first + lc_kept * lc_step); {1} += {4}) {{",
        c_.declare(type, counter), counter, falls ? '>' : '<', c_.declare(type),
        c_.text(header.step)));
    statement(loop.body[1]);
    line("}");
  }

  void trials(const Stmt& loop, const Stmt* directive, const Scalars& scalars,
              const char* iterations, bool fenced) {
    line(fmt::format("for (long lc_left; (lc_left = lc_trial({}, {:d}));) while (lc_left--) {{",
                     iterations, fenced));
    for (const int id : scalars.assigned) {
      if (!chains(loop, id)) line(fmt::format("{} = lc_old_{};", c_.variable_name(id), id));
    }
    line(fenced ? "LC_FENCE();" : "LC_BARRIER();");
    if (directive != nullptr &&
        (directive->directive.simd || is_directive(*directive, Kind::Simd))) {
      Stmt simd = *directive;
      simd.directive.first_privates.clear();
      std::erase(simd.directive.last_privates, loop.loop.counted->counter);
      line("#pragma omp simd" + data_clauses(simd));
    }
    clipped_loop(loop);
    for (const int id : scalars.carried) line(fmt::format("LC_KEEP({});", c_.variable_name(id)));
    line("}");
  }

  std::vector<const Stmt*> enclosing_;  ///< The loops around the statement being written.
  bool in_sample_ = false;
  bool counts_ = false;  ///< In the pass that counts a nest's inner iterations.
};

}  // namespace

std::unique_ptr<StatementWriter> make_sampled_writer(ExpressionWriter& expressions,
                                                     const Settings& settings) {
  return std::make_unique<SampledWriter>(expressions, settings);
}

}  // namespace loopcast::native
