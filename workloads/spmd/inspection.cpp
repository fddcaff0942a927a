#include "workloads/spmd/inspection.hpp"

#include <algorithm>
#include <limits>

#include "workloads/ir/walk.hpp"
#include "workloads/spmd/slice.hpp"

namespace loopcast::spmd {
namespace {

/// The last statement of a block, or of the block that ends it.
Stmt& last_of(Stmt& stmt) {
  for (std::size_t at = stmt.body.size(); stmt.kind == Stmt::Kind::Block && at-- > 0;) {
    Stmt& last = last_of(stmt.body[at]);
    if (last.kind != Stmt::Kind::Block) return last;
  }
  return stmt;
}

/// Whether the nest's loop only looks up integers, and then has one block for the ranks they name.
bool is_sieve(const Context& context, const Nest& nest, Stmt& executor,
              const BindingTimes& binding) {
  const Node& root = nest.tree;
  if (executor.kind != Stmt::Kind::Loop || root.reduced || root.stmt->kind != Stmt::Kind::Loop) {
    return false;
  }
  const Node* node = &root.children[1];
  for (; node->guards.empty() && node->any_of.empty(); node = &node->children.back()) {
    if (node->stmt->kind != Stmt::Kind::Block || node->children.empty()) return false;
    for (std::size_t at = 0; at + 1 < node->children.size(); ++at) {
      const Node& before = node->children[at];
      if (!before.references.empty() || !before.guards.empty() || !binding.computes(*before.stmt))
        return false;
    }
  }
  const bool carries = context.has_integer(context.uses(root.stmt->body[1]).carried());
  const Stmt& guarded = last_of(executor.body[1]);
  return !carries && is_contained(context, nest, *root.stmt) && binding.follows(executor) &&
         binding.knows(guarded.expr) && has_call(guarded, Call::Touch);
}

class InspectorWriter {
 public:
  enum class Pass { Count, Fill, Execute };

  /// `sieve` is the id of a loop that has rows for the rank's own iterations only, or -1.
  InspectorWriter(Context& context, bool closed_form, int sieve, Sorting sorting)
      : context_(context),
        code_(context.code),
        closed_form_(closed_form),
        sieve_(sieve),
        sorting_(std::move(sorting)) {}

  void write(Stmt& stmt, Pass pass, int loop = -1, const Long& slot = 0) {
    if (!has_call(stmt, Call::Touch)) return;
    if (is_touch(stmt)) {
      const Index probe = stmt.expr->operands[0]->integer;
      const int array = context_.out.communication.probes[probe].array;
      if (pass != Pass::Fill) {
        stmt = {};
      } else if (!context_.arrays[array].shape.in_place) {
        stmt = assign(entry(probe, loop, slot), closed_form_ ? stmt.expr->operands[1] : stmt.expr);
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
    if (stmt.loop.id == sieve_) {
      write_sieve(stmt, pass, out);
    } else {
      write_loop(stmt, pass, loop, slot, out);
    }
    stmt = ir::make_block(std::move(out));
  }

  Stmt reset_totals() const {
    Stmts out;
    for (const auto& [loop, total] : totals_) out.push_back(assign(total, Long(0).expr));
    return ir::make_block(std::move(out));
  }

  Stmt allocate() const {
    Stmts out;
    Long entries = 0;
    for (const auto& [loop, found] : tables_) {
      const Long count = (loop < 0 ? Long(1) : Long(totals_.at(loop))) * std::ssize(found.columns);
      entries = entries + count;
      out.push_back(release(found.pointer));
      out.push_back(ir::allocate(found.pointer, count + 1));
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

  /// The column that has an iteration's counter, or says whether it reads anything remote.
  static constexpr Index own_column = std::numeric_limits<Index>::max();

  ExprPtr total_of(int loop) {
    ExprPtr& total = totals_[loop];
    if (!total) {
      total = code_.variable("slots");
      context_.prologue.push_back(ir::make_declare(total->id, Long(0).expr));
    }
    return total;
  }

  /// `key` is a probe, `own_column`, or -1 less the id of an inner loop.
  ExprPtr entry(Index key, int loop, const Long& slot) {
    auto& [table, columns] = tables_[loop];
    const Index column = columns.try_emplace(key, std::ssize(columns)).first->second;
    if (!table) {
      const bool wide = std::ranges::any_of(context_.arrays, [](const Array& array) {
        return array.shape.layout.elements() > Index{1} << 29;
      });
      table = code_.variable("inspector tables", ir::pointer_to(ir::integer_type(wide ? 8 : 4)));
      context_.prologue.push_back(
          ir::make_declare(table->id, ir::make_cast(table->type, Long(0).expr)));
    }
    return ir::make_index(table, (slot * std::ssize(columns) + column).expr);
  }

  /// The loop's first slot has been moved to `out`, and comes back where it sets only the counter.
  void write_loop(Stmt& stmt, Pass pass, int outer, const Long& outer_slot, Stmts& out) {
    const int id = stmt.loop.id;
    const ExprPtr total = total_of(id);
    ir::CountedLoop& counted = *stmt.loop.counted;
    const ExprPtr counter = code_.variable(counted.counter);
    const Long first = code_.keep("first", counter, out);
    Long base = 0;
    if (outer >= 0 && pass == Pass::Fill)
      out.push_back(assign(entry(-1 - id, outer, outer_slot), total));
    if (outer >= 0 && pass != Pass::Count)
      base = code_.keep("base", entry(-1 - id, outer, outer_slot), out);
    const Long slot = base + (Long(counter) - first) / counted.step;
    Stmt& body = stmt.body[1];
    write(body, pass, id, slot);
    if (id == sorting_.loop && pass == Pass::Fill) {
      body =
          ir::make_block({body, assign(entry(own_column, id, slot), host_call(Call::MetRemote))});
    } else if (id == sorting_.loop && pass == Pass::Execute) {
      const ExprPtr is_due =
          comparison(entry(own_column, id, slot), Operator::Equal, sorting_.late);
      body = ir::make_block({when(is_due, {body})});
    }
    counted.first = ir::make_cast(counter->type, first.expr);
    stmt.body[0] = assign(counter, counted.first);
    if (pass != Pass::Execute)
      body = ir::make_block({body, assign(total, Long(1).expr, Operator::Add)});
    out.push_back(std::move(stmt));
  }

  void write_sieve(Stmt& stmt, Pass pass, Stmts& out) {
    const ExprPtr total = total_of(sieve_);
    const ExprPtr counter = code_.variable(stmt.loop.counted->counter);
    Stmt& guarded = last_of(stmt.body[1]);
    if (pass == Pass::Execute) {
      const ExprPtr slot = code_.variable("slot");
      const ExprPtr own = code_.variable(code_.program.variables[counter->id].name, counter->type);
      write(guarded.body[0], pass, sieve_, slot);
      guarded = Stmt(guarded.body[0]);
      code_.substitute(stmt.body[1], {{counter->id, own}});
      const ExprPtr listed = ir::make_cast(own->type, entry(own_column, sieve_, slot));
      out = {code_.loop(slot, 0, total,
                        {ir::make_declare(own->id, listed), std::move(stmt.body[1])}, stmt)};
      out.back().loop.id = sieve_;
      return;
    }
    write(guarded.body[0], pass, sieve_, total);
    Stmts steps{std::move(guarded.body[0])};
    if (pass == Pass::Fill) steps.push_back(assign(entry(own_column, sieve_, total), counter));
    steps.push_back(assign(total, Long(1).expr, Operator::Add));
    guarded.body[0] = ir::make_block(std::move(steps));
    stmt.body[0] = std::exchange(out[0], {});
    out.push_back(std::move(stmt));
  }

  Context& context_;
  Code& code_;
  const bool closed_form_;
  const int sieve_;
  const Sorting sorting_;
  std::map<int, ExprPtr> totals_;  ///< By loop.
  std::map<int, Table> tables_;    ///< By loop.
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

Inspection write_inspector(Context& context, const Nest& nest, int id, Stmt& executor,
                           const Sorting& sorting) {
  ir::Program& program = context.code.program;
  const BindingTimes binding(program, executor, context.opaque);
  const int sieve = is_sieve(context, nest, executor, binding) ? executor.loop.id : -1;
  Stmt skeleton = skeleton_of(program, executor, binding);
  const Uses uses = uses_of(program, skeleton);
  Inspection inspection;
  std::ranges::set_difference(uses.exposed, uses.declared,
                              std::inserter(inspection.inputs, inspection.inputs.end()));

  using Pass = InspectorWriter::Pass;
  InspectorWriter writer(context, nest.closed_form, sieve, sorting);
  Stmt count = separate(context.code, skeleton);
  Stmt fill = separate(context.code, skeleton);
  writer.write(skeleton, Pass::Fill);  // This only finds how wide each table is.
  writer.write(count, Pass::Count);
  writer.write(fill, Pass::Fill);
  writer.write(executor, Pass::Execute);
  inspection.code = ir::make_block({host_statement(Call::Inspect, {id}), writer.reset_totals(),
                                    std::move(count), writer.allocate(), writer.reset_totals(),
                                    std::move(fill), host_statement(Call::Inspected, {id})});
  ir::change_each_stmt(inspection.code, [&](Stmt& stmt) {
    if (stmt.kind != Stmt::Kind::Loop) return;
    stmt.loop.id = program.loop_count++;
    stmt.loop.label = "inspector:" + std::to_string(stmt.position.line);
  });
  return inspection;
}

}  // namespace loopcast::spmd
