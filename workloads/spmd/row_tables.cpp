// Tables of row pointers, as in a[i] = malloc(m * sizeof(double)) or a[i] = data + i * m.
#include <algorithm>
#include <ranges>

#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/spmd/constant_loops.hpp"
#include "workloads/spmd/pointers.hpp"
#include "workloads/spmd/simplify.hpp"

namespace loopcast::spmd {
namespace {

/// An entry of a table, with the subscripts from the outermost on.
struct Entry {
  int table = -1;
  std::vector<ExprPtr> subscripts;
};

/// `table` is -1 if the expression is something else. (table + n)[i] is table[n + i].
Entry entry_of(const ExprPtr& expr) {
  if (!expr->type->is_pointer()) return {};
  Entry entry;
  ExprPtr base = expr;
  while (base->kind == Expr::Kind::Index && (base == expr || base->type->is_array())) {
    Long subscript = base->operands[1];
    base = ExprPtr(ir::without_casts(base->operands[0]));
    if (base->kind == Expr::Kind::Binary && base->op == Operator::Add) {
      subscript = subscript + base->operands[1];
      base = ExprPtr(ir::without_casts(base->operands[0]));
    }
    entry.subscripts.insert(entry.subscripts.begin(), subscript.expr);
  }
  if (base->kind == Expr::Kind::Variable && base->type->is_array()) entry.table = base->id;
  return entry;
}

/// The statement that sets every entry of a table, one in each iteration of `loops`.
struct Filling {
  Stmt* stmt = nullptr;
  int table = -1;
  LoopChain loops;
};

void find_fillings(const ir::Program& program, Stmt& stmt, LoopChain loops,
                   std::vector<Filling>& found) {
  if (stmt.kind == Stmt::Kind::Loop) {
    const auto steps = constant_steps(program, stmt);
    if (!steps || steps->first != 0 || steps->step != 1) return;
    loops.push_back(&stmt);
  }
  if (stmt.kind == Stmt::Kind::If && !loops.empty()) return;
  for (Stmt& child : stmt.body) find_fillings(program, child, loops, found);
  if (stmt.kind != Stmt::Kind::Expression || stmt.expr->kind != Expr::Kind::Assign) return;
  const Entry entry = entry_of(stmt.expr->operands[0]);
  const auto counts = [](const ExprPtr& subscript, const Stmt* loop) {
    const ExprPtr& plain = ir::without_casts(subscript);
    return plain->kind == Expr::Kind::Variable && plain->id == loop->loop.counted->counter;
  };
  if (entry.table >= 0 && stmt.expr->op == Operator::None &&
      std::ranges::equal(entry.subscripts, loops, counts)) {
    found.push_back({&stmt, entry.table, loops});
  }
}

/// Whether the table is used only by entry, and its entries are assigned just `stores` times.
bool is_plain(const Stmt& body, int table, int stores) {
  int others = 0;
  ir::for_each_expr(body, [&](const Expr& expr) {
    if (expr.kind == Expr::Kind::Variable && expr.id == table) ++others;
    if (expr.kind == Expr::Kind::Index && entry_of(std::make_shared<Expr>(expr)).table == table) {
      --others;
    }
    const bool changes = expr.kind == Expr::Kind::Assign || expr.kind == Expr::Kind::AddressOf;
    if (changes && entry_of(expr.operands[0]).table == table) --stores;
  });
  return others == 0 && stores == 0;
}

/// What the entries hold, in terms of the loops' counters; null if that is not known.
ExprPtr row_of(Code& code, const Filling& filling) {
  const ExprPtr& value = filling.stmt->expr->operands[1];
  ir::TypePtr type = array_type_of_block(value, value->type);
  if (!type) {
    Variables free = uses_of(code.program, value).read;
    for (const Stmt* loop : filling.loops) free.erase(loop->loop.counted->counter);
    const bool is_fixed = std::ranges::all_of(
        free, [&](int id) { return code.program.variables[id].type->is_array(); });
    const bool is_row = ir::root_variable(value) >= 0 && !reads_memory(value);
    return is_fixed && is_row && !ir::has_side_effects(value) ? value : nullptr;
  }
  for (const Stmt* loop : std::views::reverse(filling.loops)) {
    const Index count = constant_steps(code.program, *loop)->count;
    if (count < 1 || count > ir::largest_array_bytes / type->bytes) return nullptr;
    type = ir::array_of(type, Long(count).expr);
  }
  const ir::Variable table = code.program.variables[filling.table];
  ExprPtr row = code.array(table.name, type->element, type->extent->integer);
  code.program.variables.back().function = table.function;
  for (const Stmt* loop : filling.loops) {
    row = ir::make_index(row, code.variable(loop->loop.counted->counter));
  }
  return ir::decay(row);
}

/// `is_own` says that the filling is in `body`, and not among the driver's preparations.
bool remove_table(Code& code, Stmt& body, const Filling& filling, bool is_own,
                  std::map<std::string, int>& names) {
  if (!uses_of(code.program, body).read.contains(filling.table)) return false;
  const ExprPtr row =
      is_plain(body, filling.table, is_own ? 1 : 0) ? row_of(code, filling) : nullptr;
  if (!row) return false;
  if (is_own) *filling.stmt = {};
  ir::rewrite(body, [&](const ExprPtr& expr) {
    const Entry entry = entry_of(expr);
    if (entry.table != filling.table) return expr;
    std::map<int, ExprPtr> values;
    for (std::size_t at = 0; at < filling.loops.size(); ++at) {
      const ExprPtr counter = code.variable(filling.loops[at]->loop.counted->counter);
      values[counter->id] = ir::make_cast(counter->type, entry.subscripts[at]);
    }
    return ir::with_position(ir::make_cast(expr->type, substituted(row, values)), expr->position);
  });
  for (auto& [name, array] : names) array = array == filling.table ? ir::root_variable(row) : array;
  names[code.program.variables[filling.table].name] = ir::root_variable(row);
  return true;
}

bool remove_next_table(Code& code, Stmt& body, std::map<std::string, int>& names) {
  Stmt driver = code.program.functions[code.program.driver].body;
  for (Stmt* root : {&body, &driver}) {
    std::vector<Filling> fillings;
    find_fillings(code.program, *root, {}, fillings);
    for (const Filling& filling : fillings) {
      if (remove_table(code, body, filling, root == &body, names)) return true;
    }
  }
  return false;
}

}  // namespace

std::map<std::string, int> resolve_row_tables(Code& code, Stmt& body) {
  std::map<std::string, int> names;
  while (remove_next_table(code, body, names)) simplify(code, body);
  return names;
}

}  // namespace loopcast::spmd
