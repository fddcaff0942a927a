// Finds the mentions of distributed elements in an expression.
#include <fmt/core.h>

#include <algorithm>

#include "workloads/ir/fold.hpp"
#include "workloads/spmd/arrays.hpp"

namespace loopcast::spmd {
namespace {

class AccessFinder {
 public:
  AccessFinder(const ir::Program& program, const std::vector<Array>& arrays)
      : program_(program), arrays_(arrays) {}

  /// `how` says what happens to the value of `expr`, if that is an element or a part of one.
  void visit(const ExprPtr& expr, const Access& how) {
    if (expr->position.line > 0) position_ = expr->position;
    if (match(expr, how)) return;
    const Access read{.conditional = how.conditional};
    const auto array = std::ranges::find(arrays_, expr->id, &Array::variable);
    if (expr->kind == Expr::Kind::Variable && array != arrays_.end()) refuse(*array);
    if (expr->kind == Expr::Kind::Call) check_call(expr);
    const bool is_part = expr->kind == Expr::Kind::Member || expr->kind == Expr::Kind::Index ||
                         (expr->kind == Expr::Kind::Cast && expr->operands[0]->type->is_array());
    const std::size_t before = found.size();
    for (std::size_t at = 0; at < expr->operands.size(); ++at) {
      Access next = at == 0 && is_part ? how : read;
      next.conditional = how.conditional || (short_circuits(*expr) && at > 0);
      if (at == 0 && expr->kind == Expr::Kind::Assign) {
        next.writes = true;
        next.reads = expr->op != Operator::None;
      }
      visit(expr->operands[at], next);
    }
    if (expr->kind == Expr::Kind::AddressOf && found.size() > before &&
        arrays_[found.back().array].variable == ir::root_variable(expr)) {
      refuse(arrays_[found.back().array]);
    }
  }

  std::vector<Access> found;

 private:
  [[noreturn]] void refuse(const Array& array) const {
    throw Error(
        program_.locate(position_),
        fmt::format("'{}' is distributed, but is reached here through a pointer", array.name),
        "use subscripts in place of a pointer that moves or is stored in a struct, and give the "
        "pointer the array's own type");
  }

  void check_call(const ExprPtr& call) const {
    const Uses uses = uses_of(program_, call);
    for (const Array& array : arrays_) {
      if (!uses.read.contains(array.variable) || mentions(call, {array.variable})) continue;
      throw Error(program_.locate(call->position),
                  fmt::format("{} uses the distributed '{}', and cannot be inlined here",
                              program_.functions[call->id].name, array.name),
                  "call it in a statement of its own, and do not return from inside its loops");
    }
  }

  bool match(const ExprPtr& expr, Access access) {
    std::vector<ExprPtr> subscripts;
    std::vector<Index> sizes;
    const Expr* base = expr.get();
    while (base->kind == Expr::Kind::Index || base->kind == Expr::Kind::Dereference) {
      const bool indexed = base->kind == Expr::Kind::Index;
      subscripts.insert(subscripts.begin(), indexed ? base->operands[1] : ir::make_integer(0));
      sizes.insert(sizes.begin(), base->type->bytes);
      base = ir::without_casts(base->operands[0]).get();
    }
    const auto array = std::ranges::find(arrays_, base->id, &Array::variable);
    if (base->kind != Expr::Kind::Variable || array == arrays_.end()) return false;
    if (subscripts.size() != array->extents.size()) return false;
    Index bytes = array->shape.layout.elements() * array->shape.element_bytes;
    Linear element;
    for (std::size_t at = 0; at < subscripts.size(); ++at) {
      bytes /= array->extents[at];
      if (sizes[at] != bytes) refuse(*array);
      visit(subscripts[at], {.conditional = access.conditional});
      access.subscripts.push_back(linear_of(subscripts[at]));
      element = element * array->extents[at] + access.subscripts.back();
    }
    if (array->shape.layout.axes.size() == 1) access.subscripts = {element};
    access.expr = expr;
    access.array = static_cast<int>(array - arrays_.begin());
    found.push_back(std::move(access));
    return true;
  }

  const ir::Program& program_;
  const std::vector<Array>& arrays_;
  ir::Position position_;  ///< The latest that is known.
};

}  // namespace

std::vector<Access> accesses_in(const ir::Program& program, const std::vector<Array>& arrays,
                                const Stmt& root) {
  AccessFinder finder(program, arrays);
  ir::for_each_stmt(root, [&](const Stmt& stmt) {
    if (stmt.expr) finder.visit(stmt.expr, {});
  });
  return std::move(finder.found);
}

}  // namespace loopcast::spmd
