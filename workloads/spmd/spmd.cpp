#include "workloads/spmd/spmd.hpp"

#include <algorithm>

#include "common/suggest.hpp"
#include "models/distribution/collectives.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/spmd/addresses.hpp"
#include "workloads/spmd/flatten.hpp"
#include "workloads/spmd/nest.hpp"
#include "workloads/spmd/translator.hpp"

namespace loopcast::spmd {
namespace {

using Storage = ir::Variable::Storage;

/// What the caller of the entry may look at. A global that counts a loop is taken to be scratch.
Variables results_of(const ir::Program& program, const FlatEntry& flat) {
  Variables results;
  for (int id = 0; id < std::ssize(program.variables); ++id) {
    if (program.variables[id].storage != Storage::Local) results.insert(id);
  }
  if (flat.result) results.insert(flat.result->id);
  // A pointer that is still there may lead to any array.
  ir::for_each_expr(flat.body, [&](const Expr& expr) {
    if (expr.kind == Expr::Kind::AddressOf) results.insert(ir::root_variable(expr.operands[0]));
  });
  ir::for_each_stmt(flat.body, [&](const Stmt& stmt) {
    if (stmt.loop.counted) results.erase(stmt.loop.counted->counter);
  });
  return results;
}

/// A distributed array that the entry declares must exist before it starts and after it ends.
void make_static(ir::Program& program, Stmt& body, const std::vector<Array>& arrays) {
  ir::change_each_stmt(body, [&](Stmt& stmt) {
    if (std::ranges::count(arrays, stmt.variable, &Array::variable) == 0) return;
    ir::Variable& variable = program.variables[stmt.variable];
    if (variable.storage == Storage::Local) {
      variable.initializer =
          stmt.expr ? stmt.expr : ir::make_expr(Expr::Kind::List, variable.type, {});
    }
    variable.storage = Storage::Static;
    stmt = {};
  });
}

Stmts write_prologue(Context& context) {
  Stmts out = std::move(context.prologue);
  for (Index at = 0; at < std::ssize(context.arrays); ++at) {
    const ExprPtr& local = context.storage[at];
    const ExprPtr whole = context.code.variable(context.arrays[at].variable);
    if (context.target == Target::Native) {
      out.push_back(host_statement(Call::Bind, {at, ir::decay(local), ir::decay(whole)}));
    } else if (local->id != whole->id) {
      out.push_back(forget(local));
    }
  }
  out.push_back(host_statement(Call::Begin));
  return out;
}

Spmd write(const Point& point, Target target, const ir::Program& program, const FlatEntry& flat,
           std::vector<Array>& arrays) {
  const RankSettings& settings = point.settings.ranks;
  Spmd out{.program = program, .communication = {.ranks = settings.count}};
  Context context(out, arrays);
  const auto strategy = std::ranges::find(strategy_names, settings.strategy.value_or("auto"));
  context.strategy = static_cast<Strategy>(strategy - strategy_names.begin());
  context.target = target;
  context.overlaps = settings.overlap;
  context.takes_shortcuts =
      target == Target::Simulation && point.settings.fidelity != Fidelity::Reference;
  context.liveness = find_liveness(program, flat.body, results_of(program, flat));
  context.parallel = flat.parallel;
  Stmt work = translate(context, flat.body);
  if (point.settings.threads > 1) share_out(context, work);
  Stmts body = write_prologue(context);
  body.push_back(std::move(work));
  body.push_back(host_statement(Call::End));
  if (flat.result) body.push_back({.kind = Stmt::Kind::Return, .expr = flat.result});
  out.program.functions[program.entry].body = ir::make_block(std::move(body), flat.body.position);
  return out;
}

}  // namespace

bool is_distributed(const Point& point) {
  const RankSettings& settings = point.settings.ranks;
  return settings.count > 1 || settings.strategy ||
         std::ranges::any_of(distribution_of(point).items,
                             [](const Document& entry) { return entry.find("mode") != nullptr; });
}

Spmd distribute(const Point& point, Target target) {
  ir::Program program = point.workload.program;
  const Location where = program.locate(program.functions[program.entry].position);
  if (point.plan) {
    throw Error(where, "adaptive policies cannot run on ranks", "use fixed settings, or one rank");
  }
  if (distribution_of(point).items.empty() && point.settings.ranks.count > 1) {
    throw Error(where, "no array is distributed, so every rank would do all the work",
                "give a layout, as in --set 'distribute.A.layout=BLOCK,*', or under `distribute` "
                "in a workload file");
  }
  Code code(program);
  FlatEntry flat = flatten_entry(code);
  std::vector<std::string> notes;
  std::vector<Array> arrays = choose_arrays(point, program, flat, notes);
  spell_out_subscripts(code, flat.body, arrays);
  make_static(program, flat.body, arrays);
  group_after_lookups(program, arrays, flat.body);
  write(point, target, program, flat, arrays);
  Spmd out = write(point, target, program, flat, arrays);
  out.notes.insert(out.notes.begin(), notes.begin(), notes.end());
  for (const Array& array : arrays) {
    out.communication.arrays.push_back(array.shape);
    out.layouts.push_back({array.name, array.layout_text, array.grid_text});
  }
  for (const auto& [collective, name] : point.settings.ranks.algorithms) {
    const auto at = std::ranges::find(collective_names, collective) - collective_names.begin();
    if (at == std::ssize(collective_names)) continue;  // Distributed arrays need no others.
    const auto choices = distribution::algorithms_of(static_cast<distribution::Collective>(at));
    out.communication.algorithms.at(at) =
        static_cast<int>(&find_named(choices, name, "algorithm", {}) - choices.data());
  }
  return out;
}

}  // namespace loopcast::spmd
