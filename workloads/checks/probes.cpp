#include "workloads/checks/probes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "workloads/ir/build.hpp"
#include "workloads/ir/builder.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/instrument.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::checks {
namespace {

using dependence::Watch;
using ir::Expr;
using ir::ExprPtr;
using ir::Stmt;

ExprPtr tell(Report report, const std::vector<ir::Long>& arguments) {
  return ir::make_host_call(static_cast<int>(report), "watch", arguments);
}

class Prober : ir::Instrumenter {
 public:
  Prober(const std::vector<Watch>& watches, Probed& result, int function)
      : Instrumenter({result.program, function}), watches_(watches), result_(result) {}

  Stmt probed(const Stmt& body) { return with_temporaries(statement(body)); }

 private:
  Stmt statement(const Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::Directive)
      return stmt.body.empty() ? Stmt{} : statement(stmt.body[0]);
    Stmt copy = stmt;
    for (ExprPtr* slot : {&copy.expr, &copy.loop.condition, &copy.loop.advance}) {
      if (*slot) *slot = instrumented(*slot);
    }
    for (std::size_t at = 0; at < stmt.body.size(); ++at) copy.body[at] = statement(stmt.body[at]);
    if (stmt.kind != Stmt::Kind::Loop) return copy;
    if (copy.loop.condition != stmt.loop.condition || copy.loop.advance != stmt.loop.advance ||
        copy.body[0].expr != stmt.body[0].expr) {
      copy.loop.counted.reset();
    }
    std::vector<Stmt> before, after;
    for (int number = 0; number < std::ssize(watches_); ++number) {
      const Watch& watch = watches_[number];
      if (watch.loop != &stmt) continue;
      if (watch.rule == Watch::Rule::Holds) {
        std::vector<ir::Long> values{number, watch.condition};
        for (const auto& term : watch.terms) values.emplace_back(term.second);
        before.push_back(ir::make_statement(tell(Report::Test, values)));
        continue;
      }
      before.push_back(ir::make_statement(tell(Report::Enter, {number})));
      after.push_back(ir::make_statement(tell(Report::Leave, {number})));
      const ExprPtr iterate =
          tell(Report::Iterate, {number, code_.variable(stmt.loop.counted->counter)});
      copy.body[1] = ir::make_block({ir::make_statement(iterate), std::move(copy.body[1])});
    }
    before.push_back(std::move(copy));
    before.insert(before.end(), after.begin(), after.end());
    return ir::make_block(std::move(before), stmt.position);
  }

  bool is_watched(const Expr& reference, bool /*is_assigned*/) const override {
    return std::ranges::any_of(
        watches_, [&](const Watch& each) { return each.references.contains(&reference); });
  }

  Reported report(const ExprPtr& reference, const Expr* assignment, const ExprPtr& pointer,
                  const ExprPtr& taking) override {
    Probe probe{.text = fmt::format("{} on line {}", ir::to_text(result_.program, *reference),
                                    reference->position.line),
                .reads = assignment == nullptr || assignment->op != ir::Operator::None,
                .writes = assignment != nullptr};
    bool shows_value = false;
    for (int number = 0; number < std::ssize(watches_); ++number) {
      const Watch& each = watches_[number];
      const auto found = each.references.find(reference.get());
      if (found == each.references.end()) continue;
      probe.groups.emplace_back(number, found->second);
      shows_value |= each.rule == Watch::Rule::Unique || each.rule == Watch::Rule::Increasing;
    }
    const int number = static_cast<int>(result_.probes.size());
    result_.probes.push_back(std::move(probe));
    // A variable has no address, and its number serves as one.
    if (!pointer) return {tell(Report::Touch, {number, -1 - reference->id, 0}), reference};
    const ExprPtr place = ir::with_position(
        ir::make_expr(Expr::Kind::Dereference, reference->type, {pointer}), reference->position);
    const ir::Long value = shows_value ? ir::Long(place) : 0;
    return {sequence(taking, tell(Report::Touch, {number, pointer, value})), place};
  }

  const std::vector<Watch>& watches_;
  Probed& result_;
};

}  // namespace

Probed add_probes(const ir::Program& program, const std::vector<Watch>& watches) {
  Probed result{program};
  for (int id = 0; id < std::ssize(program.functions); ++id)
    result.program.functions[id].body =
        Prober(watches, result, id).probed(program.functions[id].body);
  return result;
}

}  // namespace loopcast::checks
