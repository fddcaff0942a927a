#include "workloads/adaptive/calls.hpp"

#include <array>

#include "workloads/ir/build.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::adaptive {

ExprPtr call_hook(Hook hook, int site, std::vector<Long> arguments) {
  constexpr std::array names{"lc_policy_decide", "lc_policy_observe", "lc_policy_changed",
                             "lc_policy_mark", "lc_policy_conflicts"};
  const int id = static_cast<int>(hook);
  arguments.insert(arguments.begin(), site);
  return ir::make_host_call(id, names.at(id - static_cast<int>(Hook::Decide)), arguments);
}

void surround(Stmt& stmt, int site, const Circumstances& circumstances, const ExprPtr& choice) {
  const auto& [trips, threads, inputs, work] = circumstances;
  const auto either = [](const ExprPtr& given, int usual) { return given ? Long(given) : usual; };
  const ExprPtr decide =
      call_hook(Hook::Decide, site,
                {either(trips, 1), either(threads, 0), either(inputs, 0), either(work, 0)});
  const ir::Position position = stmt.position;
  std::vector<Stmt> parts;
  parts.push_back(choice ? ir::make_declare(choice->id, decide, position)
                         : ir::make_statement(decide));
  parts.push_back(std::move(stmt));
  parts.push_back(ir::make_statement(call_hook(Hook::Observe, site)));
  stmt = ir::make_block(std::move(parts), position);
}

bool is_known_before(const ir::Program& program, const ExprPtr& expr, const Stmt& stmt) {
  const auto asks_the_team = [](const Expr& part) {
    return part.kind == Expr::Kind::Builtin && part.builtin != ir::Builtin::Math;
  };
  return is_invariant(program, expr, stmt) && !ir::any_expr(expr, asks_the_team);
}

}  // namespace loopcast::adaptive
