#include "workloads/spmd/elementwise.hpp"

#include <algorithm>

#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

/// Brings the elements that one statement reads to the rank `to`; to all ranks if that is null.
class Fetcher {
 public:
  Fetcher(Context& context, ExprPtr to) : context_(context), to_(std::move(to)) {}

  void add(const Access& access, bool local, Stmts& out) {
    const Owners owners = context_.owners_of(access);
    if (local || owners.empty()) {
      elements[access.expr.get()] = context_.element(access, context_.place(access));
      return;
    }
    distribution::ArrayShape& shape = context_.arrays[access.array].shape;
    const Index scratch = shape.box_elements() + slots_[access.array]++;
    if (!shape.in_place) shape.scratch = std::max(shape.scratch, slots_[access.array]);
    const ExprPtr place = context_.code.variable("place");
    out.push_back(ir::make_declare(place->id, Long(scratch).expr));
    Stmts steps;
    const Long from = context_.code.keep("owner", context_.rank_of(owners), steps);
    const ExprPtr owns = comparison(context_.rank, Operator::Equal, from);
    steps.push_back(
        when(shape.in_place ? nullptr : owns, {assign(place, context_.place(access).expr)}));
    if (to_) {
      const Index first = std::exchange(is_first_, false) ? 1 : 0;
      steps.push_back(
          when(comparison(from, Operator::NotEqual, to_),
               {when(owns, {host_statement(Call::Send, {access.array, place, to_})}),
                when(comparison(context_.rank, Operator::Equal, to_),
                     {host_statement(Call::Receive, {access.array, place, from, first})})}));
    } else {
      steps.push_back(host_statement(Call::Broadcast, {access.array, place, from}));
    }
    out.push_back(when(access.conditional ? in_bounds(access) : nullptr, std::move(steps)));
    elements[access.expr.get()] = context_.element(access, place);
  }

  Elements elements;

 private:
  ExprPtr in_bounds(const Access& access) const {
    ExprPtr test;
    for (int at = 0; at < std::ssize(access.subscripts); ++at) {
      const Long index = value_of(access.subscripts[at]);
      test = both(test,
                  both(comparison(index, Operator::GreaterEqual, 0),
                       comparison(index, Operator::Less, context_.axis(access.array, at).extent)));
    }
    return test;
  }

  Context& context_;
  ExprPtr to_;
  std::map<int, Index> slots_;
  bool is_first_ = true;
};

/// Under a guard, `to` is the rank that computes, and `binding` what the others work out too.
Stmt write(Context& context, const Node& node, ExprPtr to, const BindingTimes* binding) {
  Stmts out;
  std::optional<BindingTimes> own;
  if (!node.guards.empty()) {
    to = context.code.keep("owner", context.rank_of(node.guards), out).expr;
    binding = &own.emplace(context.code.program, *node.stmt, context.opaque);
  }
  const bool is_loop = node.stmt->kind == Stmt::Kind::Loop;
  Stmts test;
  Fetcher fetcher(context, to);
  for (const Reference& reference : node.references) {
    fetcher.add(reference.access, reference.local, is_loop ? test : out);
  }
  Stmt stmt = with_elements(*node.stmt, fetcher.elements, node.children.empty());
  for (const Node& child : node.children) stmt.body.push_back(write(context, child, to, binding));
  if (is_loop) stmt = with_test(context, std::move(stmt), std::move(test));
  if (to && node.children.empty() && stmt.expr &&
      (node.accumulates || !binding->computes(*node.stmt))) {
    if (stmt.kind == Stmt::Kind::Declare && stmt.expr->kind == Expr::Kind::List) {
      out.push_back(std::move(stmt));
      return ir::make_block(std::move(out));
    }
    if (stmt.kind == Stmt::Kind::Declare) {
      out.push_back(ir::make_declare(stmt.variable, nullptr, stmt.position));
      stmt = assign(context.code.variable(stmt.variable), stmt.expr);
    }
    stmt = when(comparison(context.rank, Operator::Equal, to), {std::move(stmt)});
  }
  out.push_back(std::move(stmt));
  return out.size() == 1 ? std::move(out[0]) : ir::make_block(std::move(out));
}

}  // namespace

Stmt write_elementwise(Context& context, const Nest& nest) {
  context.out.uniform = false;
  return write(context, nest.tree, nullptr, nullptr);
}

Elements broadcast_reads(Context& context, const ExprPtr& expr, Stmts& out) {
  Fetcher fetcher(context, nullptr);
  for (const Access& access : context.accesses(expr)) {
    if (access.writes) {
      throw Error(context.code.program.locate(expr->position),
                  "a distributed element is assigned inside a condition or a loop's header",
                  "give the assignment a statement of its own");
    }
    fetcher.add(access, false, out);
  }
  return std::move(fetcher.elements);
}

Stmt with_test(const Context& context, Stmt loop, Stmts test) {
  if (test.empty()) return loop;
  if (loop.loop.counted && !mentions(loop.loop.condition, context.opaque)) {
    test.push_back(std::move(loop));
    return ir::make_block(std::move(test));
  }
  const bool tests_last = std::exchange(loop.loop.tests_last, false);
  if (mentions(loop.loop.advance, context.opaque) ||
      (tests_last && context.uses(loop.body[1]).jumps)) {
    throw Error(context.code.program.locate(loop.position),
                "this loop's header reads distributed data in a way that cannot be followed",
                "read them into a variable in the loop's body");
  }
  const ExprPtr condition = std::exchange(loop.loop.condition, nullptr);
  test.push_back(
      ir::make_if(condition, {}, {.kind = Stmt::Kind::Break, .position = loop.position}));
  test.insert(tests_last ? test.begin() : test.end(), std::move(loop.body[1]));
  loop.body[1] = ir::make_block(std::move(test));
  loop.loop.counted.reset();
  return loop;
}

}  // namespace loopcast::spmd
