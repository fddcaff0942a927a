#include "workloads/spmd/reductions.hpp"

#include <algorithm>
#include <ranges>

#include "workloads/ir/fold.hpp"
#include "workloads/ir/updates.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

using Operation = distribution::Reduction::Operation;
using Number = distribution::Reduction::Number;

distribution::Reduction reduction_of(const ir::TypePtr& type, Operator op) {
  static const std::map<Operator, Operation> operations{
      {Operator::Add, Operation::Sum},       {Operator::Multiply, Operation::Product},
      {Operator::Min, Operation::Least},     {Operator::Max, Operation::Greatest},
      {Operator::BitAnd, Operation::BitAnd}, {Operator::BitOr, Operation::BitOr},
      {Operator::BitXor, Operation::BitXor}};
  const ir::TypePtr element = ir::innermost_element(type);
  const Number number = element->is_floating() ? Number::Float
                        : element->is_signed   ? Number::Signed
                                               : Number::Unsigned;
  return {operations.at(op), number, element->bytes, type->bytes / element->bytes};
}

/// The variable that the statement updates, if it does no more with that, and changes nothing else;
/// or else -1.
int accumulated_variable(const Stmt& stmt, const ir::Update& update) {
  const int root = ir::root_variable(update.target);
  Index uses = 0, effects = 0;
  ir::for_each_expr(stmt, [&](const Expr& expr) {
    uses += expr.kind == Expr::Kind::Variable && expr.id == root ? 1 : 0;
    if (expr.kind == Expr::Kind::Assign)
      effects += std::ranges::count_if(expr.operands, ir::has_side_effects);
  });
  return uses == 1 + std::ssize(update.reads) && effects == 0 ? root : -1;
}

bool can_accumulate(const Context& context, const Uses& nest, int variable) {
  const ir::TypePtr& type = context.code.program.variables[variable].type;
  const ir::TypePtr element = ir::innermost_element(type);
  return type->bytes > 0 && element->bytes <= 8 && !nest.declared.contains(variable) &&
         !context.opaque.contains(variable) &&
         (element->kind == ir::Type::Kind::Integer || element->kind == ir::Type::Kind::Float);
}

/// The owner of an element that is assigned beside the update, or else of one that is read.
std::optional<Owners> find_anchor(const Context& context, const Stmt& update,
                                  const LoopChain& loops, Variables changing) {
  for (const Stmt* loop : loops) {
    if (loop->loop.counted) changing.erase(loop->loop.counted->counter);
  }
  const auto moves = [&](const Owner& owner) { return mentions(owner.subscript, changing); };
  std::optional<Owners> owners;
  const auto search = [&](const Stmt& scope, bool writes) {
    for (const Access& access : context.accesses_below(scope)) {
      const Owners candidate = context.owners_of(access);
      if (!owners && access.writes == writes && !access.conditional &&
          std::ranges::none_of(candidate, moves))
        owners = candidate;
    }
  };
  for (const auto& loop : std::views::reverse(loops)) {
    search(loop->body[1], true);
    search(update, false);
    search(loop->body[1], false);
  }
  return owners;
}

Stmt fill(Code& code, const ExprPtr& target, Index value, const Stmt& like) {
  if (!target->type->is_array()) return assign(target, Long(value).expr);
  const ExprPtr index = code.variable("index");
  return code.loop(index, 0, target->type->extent,
                   {fill(code, ir::make_index(target, index), value, like)}, like);
}

}  // namespace

std::vector<Accumulator> find_accumulators(const Context& context, const Stmt& nest) {
  const ir::Program& program = context.code.program;
  const Uses whole = context.uses(nest);
  std::map<int, Accumulator> candidates;
  Variables spoiled;
  ir::descend(nest, [&](const Stmt& stmt, const LoopChain& loops) {
    const auto update = update_of(program, stmt);
    const int variable = update ? accumulated_variable(stmt, *update) : -1;
    const bool suits = variable >= 0 && can_accumulate(context, whole, variable);
    const auto owners = suits ? find_anchor(context, stmt, loops, whole.written) : std::nullopt;
    if (!owners) {
      for (const ExprPtr& expr : own_exprs(stmt)) {
        spoiled.merge(context.uses(expr).read);
        spoiled.merge(context.uses(expr).written);
      }
      return true;
    }
    const Accumulator own{variable, reduction_of(program.variables[variable].type, update->op)};
    Accumulator& accumulator = candidates.try_emplace(variable, own).first->second;
    accumulator.updates[&stmt] = *owners;
    Variables others = context.uses(stmt).read;
    if (accumulator.reduction.operation == own.reduction.operation) others.erase(variable);
    spoiled.merge(others);
    return false;
  });
  std::vector<Accumulator> all;
  for (auto& [variable, accumulator] : candidates) {
    if (!spoiled.contains(variable)) all.push_back(std::move(accumulator));
  }
  return all;
}

Stmt forget(const ExprPtr& target) {
  if (target->type->is_array()) return forget(ir::make_index(target, ir::make_integer(0)));
  if (!target->type->is_integer()) return {};
  return assign(target, ir::make_builtin(ir::Builtin::Skipped, "another rank", target->type));
}

void write_reduction(Context& context, const Accumulator& accumulator, const Stmt& nest,
                     Stmts& before, Stmts& after) {
  Code& code = context.code;
  const ExprPtr total = code.variable(accumulator.variable);
  const Operation operation = accumulator.reduction.operation;
  // With the other operations, it does no harm that every rank starts from the old value.
  if (operation == Operation::Sum || operation == Operation::Product ||
      operation == Operation::BitXor) {
    before.push_back(when(comparison(context.rank, Operator::NotEqual, 0),
                          {fill(code, total, operation == Operation::Product ? 1 : 0, nest)}));
  }
  const bool is_array = total->type->is_array();
  const ExprPtr buffer = is_array ? total : code.array("reduction buffers", total->type, 1);
  const ExprPtr slot = ir::make_index(buffer, ir::make_integer(0));
  const bool native = context.target == Target::Native;
  auto& reductions = context.out.communication.reductions;
  if (!is_array) after.push_back(assign(slot, total));
  after.push_back(
      host_statement(Call::Reduce, {std::ssize(reductions), native ? Long(ir::decay(buffer)) : 0}));
  if (!native) after.push_back(forget(buffer));
  if (!is_array) after.push_back(assign(total, slot));
  reductions.push_back(accumulator.reduction);
}

}  // namespace loopcast::spmd
