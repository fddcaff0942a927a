#include "workloads/spmd/reductions.hpp"

#include <algorithm>
#include <ranges>

#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

using Operation = distribution::Reduction::Operation;
using Number = distribution::Reduction::Number;

struct Update {
  int variable = -1;
  Operation operation = Operation::Sum;
};

bool same(const ExprPtr& a, const ExprPtr& b) {
  return fingerprint(ir::without_casts(a)) == fingerprint(ir::without_casts(b));
}

std::optional<Operation> operation_of(Operator op) {
  static const std::map<Operator, Operation> operations{
      {Operator::Add, Operation::Sum},          {Operator::Subtract, Operation::Sum},
      {Operator::Multiply, Operation::Product}, {Operator::BitAnd, Operation::BitAnd},
      {Operator::BitOr, Operation::BitOr},      {Operator::BitXor, Operation::BitXor}};
  return operations.contains(op) ? std::optional(operations.at(op)) : std::nullopt;
}

/// What `test ? chosen : other` does to `target`, if it keeps the larger or the smaller.
std::optional<Operation> extreme_of(const ExprPtr& target, const ExprPtr& test,
                                    const ExprPtr& chosen, const ExprPtr& other) {
  if (test->kind != Expr::Kind::Binary || test->op < Operator::Less ||
      test->op > Operator::GreaterEqual || same(chosen, target) == same(other, target)) {
    return {};
  }
  const bool straight = same(test->operands[0], chosen) && same(test->operands[1], other);
  if (!straight && (!same(test->operands[0], other) || !same(test->operands[1], chosen))) return {};
  if (mentions(same(chosen, target) ? other : chosen, {ir::root_variable(target)})) return {};
  return (test->op >= Operator::Greater) == straight ? Operation::Greatest : Operation::Least;
}

/// How `value` combines `target`, which it mentions once, with other things.
std::optional<Operation> combination_of(const ExprPtr& target, const ExprPtr& cast) {
  const ExprPtr& value = ir::without_casts(cast);
  const auto& parts = value->operands;
  if (value->kind == Expr::Kind::Conditional)
    return extreme_of(target, parts[0], parts[1], parts[2]);
  std::optional<Operation> operation;
  if (value->kind == Expr::Kind::Binary) operation = operation_of(value->op);
  if (value->name.starts_with("fmax")) operation = Operation::Greatest;
  if (value->name.starts_with("fmin")) operation = Operation::Least;
  if (!operation || value->type->is_floating() != target->type->is_floating()) return {};
  const Variables root{ir::root_variable(target)};
  const std::size_t side = mentions(parts[0], root) ? 0 : 1;
  if (mentions(parts[1 - side], root) || (side == 1 && value->op == Operator::Subtract)) return {};
  const bool combines =
      same(parts[side], target) || combination_of(target, parts[side]) == operation;
  return combines ? operation : std::nullopt;
}

std::optional<Update> update_of(const Stmt& stmt) {
  const bool tests =
      stmt.kind == Stmt::Kind::If && stmt.body[0].body.size() == 1 && stmt.body[1].body.empty();
  const Stmt& store = tests ? stmt.body[0].body[0] : stmt;
  if (store.kind != Stmt::Kind::Expression || store.expr->kind != Expr::Kind::Assign) return {};
  const ExprPtr& target = store.expr->operands[0];
  const ExprPtr& value = store.expr->operands[1];
  const int root = ir::root_variable(target);
  if (root < 0 || ir::has_side_effects(target) || ir::has_side_effects(value)) return {};
  std::optional<Operation> operation;
  if (store.expr->op == Operator::None) {
    operation =
        tests ? extreme_of(target, stmt.expr, value, target) : combination_of(target, value);
  } else if (!tests && !mentions(value, {root}) &&
             (target->type->is_floating() || !value->type->is_floating())) {
    operation = operation_of(store.expr->op);
  }
  return operation ? std::optional(Update{root, *operation}) : std::nullopt;
}

class Finder {
 public:
  Finder(const Context& context, const Stmt& nest) : context_(context), uses_(context.uses(nest)) {
    visit(nest);
  }

  std::vector<Accumulator> found() {
    std::vector<Accumulator> all;
    for (auto& [variable, accumulator] : candidates_) {
      if (!spoiled_.contains(variable)) all.push_back(std::move(accumulator));
    }
    return all;
  }

 private:
  bool can_accumulate(int variable) const {
    const ir::TypePtr& type = context_.code.program.variables[variable].type;
    const ir::TypePtr element = ir::innermost_element(type);
    return type->bytes > 0 && element->bytes <= 8 && !uses_.declared.contains(variable) &&
           !context_.opaque.contains(variable) &&
           (element->kind == ir::Type::Kind::Integer || element->kind == ir::Type::Kind::Float);
  }

  /// The owner of an element that is assigned beside the update, or else of one that is read.
  std::optional<Owners> anchor(const Stmt& update) const {
    Variables changing = uses_.written;
    for (const Stmt* loop : loops_) {
      if (loop->loop.counted) changing.erase(loop->loop.counted->counter);
    }
    std::optional<Owners> owners;
    const auto search = [&](const Stmt& scope, bool writes) {
      ir::for_each_stmt(scope, [&](const Stmt& stmt) {
        for (const Access& access : context_.accesses(stmt.expr)) {
          const Owners candidate = context_.owners_of(access);
          const bool fixed = std::ranges::all_of(candidate, [&](const Owner& owner) {
            return owner.subscript.varying(changing).terms.empty();
          });
          if (!owners && fixed && access.writes == writes && !access.conditional)
            owners = candidate;
        }
      });
    };
    for (const auto& loop : std::views::reverse(loops_)) {
      search(loop->body[1], true);
      search(update, false);
      search(loop->body[1], false);
    }
    return owners;
  }

  void visit(const Stmt& stmt) {
    const auto update = update_of(stmt);
    if (const auto owners =
            update && can_accumulate(update->variable) ? anchor(stmt) : std::nullopt) {
      const ir::TypePtr& type = context_.code.program.variables[update->variable].type;
      const ir::TypePtr element = ir::innermost_element(type);
      const Number number = element->is_floating() ? Number::Float
                            : element->is_signed   ? Number::Signed
                                                   : Number::Unsigned;
      const Accumulator first{
          update->variable,
          {update->operation, number, element->bytes, type->bytes / element->bytes}};
      Accumulator& accumulator = candidates_.try_emplace(update->variable, first).first->second;
      accumulator.updates[&stmt] = *owners;
      Variables others = context_.uses(stmt).read;
      if (accumulator.reduction.operation == update->operation) others.erase(update->variable);
      spoiled_.merge(others);
      return;
    }
    for (const ExprPtr& expr : {stmt.expr, stmt.loop.condition, stmt.loop.advance}) {
      Uses uses = uses_of(context_.code.program, expr);
      spoiled_.merge(uses.read);
      spoiled_.merge(uses.written);
    }
    if (stmt.kind == Stmt::Kind::Loop) loops_.push_back(&stmt);
    for (const Stmt& child : stmt.body) visit(child);
    if (stmt.kind == Stmt::Kind::Loop) loops_.pop_back();
  }

  const Context& context_;
  const Uses uses_;
  std::vector<const Stmt*> loops_;
  std::map<int, Accumulator> candidates_;
  Variables spoiled_;
};

Stmt fill(Code& code, const ExprPtr& target, Index value, const Stmt& like) {
  if (!target->type->is_array()) return assign(target, Long(value).expr);
  const ExprPtr index = code.variable("index");
  return code.loop(index, Index{0}, target->type->extent,
                   {fill(code, ir::make_index(target, index), value, like)}, like);
}

}  // namespace

std::vector<Accumulator> find_accumulators(const Context& context, const Stmt& nest) {
  return Finder(context, nest).found();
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
    before.push_back(when(compare(context.rank, Operator::NotEqual, Index{0}),
                          {fill(code, total, operation == Operation::Product ? 1 : 0, nest)}));
  }
  const bool is_array = total->type->is_array();
  const ExprPtr buffer = is_array ? total : code.array("reduction buffers", total->type, 1);
  const ExprPtr slot = ir::make_index(buffer, ir::make_integer(0));
  const bool native = context.target == Target::Native;
  auto& reductions = context.out.communication.reductions;
  if (!is_array) after.push_back(assign(slot, total));
  after.push_back(host_statement(
      Call::Reduce, {std::ssize(reductions), native ? Long(ir::decay(buffer)) : Index{0}}));
  if (!native) after.push_back(forget(buffer));
  if (!is_array) after.push_back(assign(total, slot));
  reductions.push_back(accumulator.reduction);
}

}  // namespace loopcast::spmd
