#include "sim/spmd/inspection.hpp"

#include <algorithm>

#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::spmd {
namespace {

bool is_touch(const Stmt& stmt) {
  return stmt.kind == Stmt::Kind::Expression && is_call(*stmt.expr, Call::Touch);
}

/// What is left of the executor with only its Touches, and the integers that it knows.
Stmt slice(const Stmt& stmt, const Foresight& foresight) {
  Stmts out;
  ir::for_each_expr(stmt.expr, [&](const Expr& expr) {
    if (is_call(expr, Call::Touch)) out.push_back(ir::make_statement(std::make_shared<Expr>(expr)));
  });
  if (foresight.computes(stmt)) out.push_back(stmt);
  const bool keeps = stmt.kind == Stmt::Kind::Loop
                         ? foresight.follows(stmt)
                         : stmt.kind == Stmt::Kind::If && foresight.knows(stmt.expr);
  if (keeps) out.push_back(stmt);
  if (keeps) out.back().body.clear();
  if (stmt.kind == Stmt::Kind::Loop && !keeps) return {};
  for (const Stmt& child : stmt.body)
    (keeps ? out.back().body : out).push_back(slice(child, foresight));
  return ir::make_block(std::move(out));
}

/// Whether it holds a Touch or sets a `needed` variable. With `prune`, the parts that do not go.
bool matters(const ir::Program& program, Stmt& stmt, Variables& needed, bool prune) {
  bool found =
      is_touch(stmt) || (stmt.body.empty() && overlap(uses_of(program, stmt).written, needed));
  const bool is_loop = stmt.kind == Stmt::Kind::Loop;
  for (std::size_t at = stmt.body.size(); at-- > (is_loop ? 1 : 0);) {
    found = matters(program, stmt.body[at], needed, prune) || found;
  }
  if (found) {
    for (const ExprPtr& expr : {stmt.expr, stmt.loop.condition, stmt.loop.advance}) {
      needed.merge(uses_of(program, expr).read);
    }
    if (is_loop) needed.merge(uses_of(program, stmt.body[0]).read);
  } else if (prune) {
    stmt = {};
  }
  return found;
}

class InspectorWriter {
 public:
  enum class Pass { Count, Fill, Execute };

  explicit InspectorWriter(Context& context) : context_(context), code_(context.code) {}

  void write(Stmt& stmt, Pass pass, int loop, const Long& slot) {
    if (!has_call(stmt, Call::Touch)) return;
    if (is_touch(stmt)) {
      const bool kept = !context_.arrays[probe_of(*stmt.expr).array].shape.in_place;
      if (pass != Pass::Fill) {
        stmt = {};
      } else if (kept) {
        stmt = assign(entry(stmt.expr->operands[0]->integer, loop, slot), stmt.expr);
      }
      return;
    }
    stmt.expr = replace(stmt.expr, [&](const ExprPtr& expr) -> ExprPtr {
      if (!is_call(*expr, Call::Touch)) return nullptr;
      return Long(entry(expr->operands[0]->integer, loop, slot)).expr;
    });
    if (stmt.kind != Stmt::Kind::Loop) {
      for (Stmt& child : stmt.body) write(child, pass, loop, slot);
      return;
    }
    Stmts out{std::exchange(stmt.body[0], {})};
    write(out[0], pass, loop, slot);
    write_loop(stmt, pass, loop, slot, out);
    stmt = ir::make_block(std::move(out));
  }

  Stmt reset_totals() const {
    Stmts out;
    for (const auto& [loop, total] : totals_) out.push_back(assign(total, Long(Index{0}).expr));
    return ir::make_block(std::move(out));
  }

  Stmt allocate() const {
    Stmts out;
    Long entries = Index{0};
    for (const auto& [loop, found] : tables_) {
      const ExprPtr& table = found.pointer;
      const Long count = (loop < 0 ? Long(1) : Long(totals_.at(loop))) * std::ssize(found.columns);
      entries = entries + count;
      const ExprPtr bytes =
          ir::make_cast(ir::size_type(), ((count + 1) * table->type->element->bytes).expr);
      const ExprPtr old = ir::make_cast(ir::pointer_to(ir::void_type()), table);
      out.push_back(
          ir::make_statement(ir::make_builtin(ir::Builtin::Free, "free", ir::void_type(), {old})));
      out.push_back(
          assign(table, ir::make_builtin(ir::Builtin::Allocate, "malloc", old->type, {bytes})));
    }
    out.insert(out.begin(), host_statement(Call::Reserve, {entries}));
    return ir::make_block(std::move(out));
  }

 private:
  /// A row for each iteration of one loop, so that the executor reads one stream.
  struct Table {
    ExprPtr pointer;
    std::map<Index, Index> columns;
  };

  const distribution::Probe& probe_of(const Expr& touch) const {
    return context_.out.plan.probes[touch.operands[0]->integer];
  }

  /// `key` is a probe, or -1 less the id of an inner loop.
  ExprPtr entry(Index key, int loop, const Long& slot) {
    auto& [table, columns] = tables_[loop];
    const Index column = columns.try_emplace(key, std::ssize(columns)).first->second;
    if (!table) {
      const bool wide = std::ranges::any_of(context_.arrays, [](const Array& array) {
        return array.shape.layout.elements() > Index{1} << 29;
      });
      table = code_.variable("inspector tables", ir::pointer_to(ir::integer_type(wide ? 8 : 4)));
      context_.prologue.push_back(
          ir::make_declare(table->id, ir::make_cast(table->type, Long(Index{0}).expr)));
    }
    return ir::make_index(table, (slot * std::ssize(columns) + column).expr);
  }

  /// The loop's first slot has been moved to `out`, and comes back where it sets only the counter.
  void write_loop(Stmt& stmt, Pass pass, int outer, const Long& outer_slot, Stmts& out) {
    const int id = stmt.loop.id;
    ExprPtr& total = totals_[id];
    if (!total) {
      total = code_.variable("slots");
      context_.prologue.push_back(ir::make_declare(total->id, Long(Index{0}).expr));
    }
    ir::CountedLoop& counted = *stmt.loop.counted;
    const ExprPtr counter = code_.variable(counted.counter);
    const Long first = code_.keep("first", counter, out);
    Long base = Index{0};
    if (outer >= 0 && pass == Pass::Fill)
      out.push_back(assign(entry(-1 - id, outer, outer_slot), total));
    if (outer >= 0 && pass != Pass::Count)
      base = code_.keep("base", entry(-1 - id, outer, outer_slot), out);
    write(stmt.body[1], pass, id, base + (Long(counter) - first) / counted.step);
    counted.first = ir::make_cast(counter->type, first.expr);
    stmt.body[0] = assign(counter, counted.first);
    if (pass != Pass::Execute) {
      stmt.body[1] =
          ir::make_block({std::move(stmt.body[1]), assign(total, Long(1).expr, Operator::Add)});
    }
    out.push_back(std::move(stmt));
  }

  Context& context_;
  Code& code_;
  std::map<int, ExprPtr> totals_;  ///< By loop.
  std::map<int, Table> tables_;    ///< Likewise.
};

/// So that the executor finds the variables as they were, and the loops are reported apart.
Stmt separate(Code& code, Stmt stmt) {
  const Uses uses = uses_of(code.program, stmt);
  std::vector<int> outer;
  for (const int id : uses.written) {
    if (id >= 0 && !uses.declared.contains(id)) outer.push_back(id);
  }
  const auto fresh = code.rename(stmt, outer);
  Stmts out;
  for (const int id : outer) {
    out.push_back(ir::make_declare(fresh.at(id)->id,
                                   uses.exposed.contains(id) ? code.variable(id) : nullptr));
  }
  out.push_back(std::move(stmt));
  return ir::make_block(std::move(out));
}

}  // namespace

Inspection write_inspector(Context& context, int nest, Stmt& executor) {
  ir::Program& program = context.code.program;
  Stmt skeleton = slice(executor, Foresight(program, executor, context.opaque));
  Variables needed;
  for (std::size_t before = 0; before != needed.size() + 1;) {
    before = needed.size() + 1;
    matters(program, skeleton, needed, false);
  }
  matters(program, skeleton, needed, true);
  const Uses uses = uses_of(program, skeleton);
  Inspection inspection;
  std::ranges::set_difference(uses.exposed, uses.declared,
                              std::inserter(inspection.inputs, inspection.inputs.end()));

  using Pass = InspectorWriter::Pass;
  InspectorWriter writer(context);
  Stmt count = separate(context.code, skeleton);
  Stmt fill = separate(context.code, skeleton);
  writer.write(skeleton, Pass::Fill, -1, Index{0});  // This only finds how wide each table is.
  writer.write(count, Pass::Count, -1, Index{0});
  writer.write(fill, Pass::Fill, -1, Index{0});
  writer.write(executor, Pass::Execute, -1, Index{0});
  inspection.code = ir::make_block({host_statement(Call::Inspect, {nest}), writer.reset_totals(),
                                    std::move(count), writer.allocate(), writer.reset_totals(),
                                    std::move(fill), host_statement(Call::Inspected, {nest})});
  ir::change_each_stmt(inspection.code, [&](Stmt& stmt) {
    if (stmt.kind != Stmt::Kind::Loop) return;
    stmt.loop.id = program.loop_count++;
    stmt.loop.label = "inspector:" + std::to_string(stmt.position.line);
  });
  return inspection;
}

}  // namespace loopcast::spmd
