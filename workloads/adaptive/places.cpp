#include "workloads/adaptive/places.hpp"

#include <algorithm>
#include <numeric>

#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::adaptive {

using ir::Expr;
using ir::ExprPtr;
using ir::Stmt;
using Sort = Place::Sort;

bool overlaps(const Place& place, const PlaceSet& others) {
  return std::ranges::any_of(others, [&](const Place& other) {
    if (!place.is_memory() || !other.is_memory()) return place == other;
    return (place.id == other.id || place.id < 0 || other.id < 0) &&
           (place.sort == other.sort || place.sort == Sort::Anything ||
            other.sort == Sort::Anything);
  });
}

Places::Places(const ir::Program& program) : program_(program), parents_(program.variables.size()) {
  std::iota(parents_.begin(), parents_.end(), 0);
  for (int id = 0; id < std::ssize(program.variables); ++id) {
    join(*program.variables[id].type, id, program.variables[id].initializer);
  }
  for (const ir::Function& function : program.functions) {
    ir::for_each_stmt(function.body, [&](const Stmt& stmt) {
      if (stmt.kind != Stmt::Kind::Declare) return;
      join(*program.variables[stmt.variable].type, stmt.variable, stmt.expr);
    });
    ir::for_each_expr(function.body, [&](const Expr& expr) {
      if (expr.kind == Expr::Kind::Assign) {
        join(*expr.type, ir::root_variable(expr.operands[0]), expr.operands[1]);
      } else if (expr.kind == Expr::Kind::Call) {
        const std::vector<int>& parameters = program.functions[expr.id].parameters;
        for (std::size_t at = 0; at < std::min(parameters.size(), expr.operands.size()); ++at) {
          join(*expr.operands[at]->type, parameters[at], expr.operands[at]);
        }
      }
    });
  }
}

int Places::family_of(int variable) const {
  while (parents_[variable] != variable) variable = parents_[variable];
  return variable;
}

void Places::add_roots(const Expr& expr, std::vector<int>& roots) const {
  if (expr.kind == Expr::Kind::Variable) return roots.push_back(expr.id);
  if (expr.kind == Expr::Kind::Call) {
    // A local that is returned holds fresh memory or comes from an argument, as a rule.
    ir::for_each_stmt(program_.functions[expr.id].body, [&](const Stmt& stmt) {
      const int root =
          stmt.kind == Stmt::Kind::Return && stmt.expr ? ir::root_variable(stmt.expr) : -1;
      if (root >= 0 && program_.variables[root].storage == ir::Variable::Storage::Static) {
        roots.push_back(root);
      }
    });
  }
  for (const ExprPtr& operand : expr.operands) {
    const bool is_number = operand->type->is_integer() || operand->type->is_floating();
    if (!is_number || expr.kind == Expr::Kind::AddressOf) add_roots(*operand, roots);
  }
}

void Places::join(const ir::Type& type, int variable, const ExprPtr& value) {
  if (variable < 0 || !value || type.is_integer() || type.is_floating()) return;
  std::vector<int> roots;
  add_roots(*value, roots);
  for (const int root : roots) parents_[family_of(root)] = family_of(variable);
}

Place Places::behind(const Expr& pointer) const {
  std::vector<int> roots;
  add_roots(pointer, roots);
  const auto is_kin = [&](int root) { return family_of(root) == family_of(roots[0]); };
  return {Sort::Anything,
          !roots.empty() && std::ranges::all_of(roots, is_kin) ? family_of(roots[0]) : -1};
}

Place Places::of(const Expr& lvalue) const {
  const ir::Type& type = *lvalue.type;
  const bool whole = type.is_record() || type.is_array();
  if (lvalue.kind == Expr::Kind::Variable && !whole) return {Sort::Scalar, lvalue.id};
  Place place = behind(lvalue);
  if (!whole)
    place.sort = type.is_floating()  ? Sort::Floats
                 : type.is_pointer() ? Sort::Pointers
                                     : Sort::Integers;
  return place;
}

PlaceSet Places::read_by(const ExprPtr& expr) const {
  PlaceSet read;
  const auto add = [&](const Expr& part) {
    const bool is_lvalue = part.kind == Expr::Kind::Variable || is_reference(part);
    if (is_lvalue && !part.type->is_array() && !part.type->is_record()) read.insert(of(part));
  };
  const Stmt evaluation{.expr = expr};
  for (const Stmt* code : reached_code(program_, evaluation)) ir::for_each_expr(*code, add);
  return read;
}

std::optional<Place> Places::written_by(const Expr& part) const {
  if (part.kind == Expr::Kind::Assign) return of(*part.operands[0]);
  const bool fills =
      ir::is_builtin(part, ir::Builtin::Fill) || ir::is_builtin(part, ir::Builtin::Copy);
  return fills ? std::optional(behind(*part.operands[0])) : std::nullopt;
}

int holder_of(const Expr& lvalue) {
  if (lvalue.kind == Expr::Kind::Variable) return lvalue.id;
  if (lvalue.kind == Expr::Kind::Member) return holder_of(*lvalue.operands[0]);
  if (lvalue.kind != Expr::Kind::Index) return -1;
  const Expr& base = *lvalue.operands[0];
  const bool decays = base.kind == Expr::Kind::Cast && base.operands[0]->type->is_array();
  return decays ? holder_of(*base.operands[0]) : -1;
}

}  // namespace loopcast::adaptive
