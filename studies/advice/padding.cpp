#include "studies/advice/padding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/text.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::advice {
namespace {

using ir::Expr;
using ir::ExprPtr;
using ir::Operator;
using ir::TypePtr;
using ExprKind = Expr::Kind;

/// In paddings: a shorter stride is that of a small record, not of a row.
constexpr std::int64_t shortest_row = 8;

Error unsuited() { return {{}, "the edit does not suit this program", ""}; }

const ir::Variable* array_named(const ir::Program& program, const std::string& name) {
  const auto found = std::find_if(
      program.variables.begin(), program.variables.end(), [&](const ir::Variable& variable) {
        return variable.name == name && variable.type->element != nullptr;
      });
  return found == program.variables.end() ? nullptr : &*found;
}

ExprPtr calculated(Operator op, const ExprPtr& left, std::int64_t right) {
  return ir::make_binary(op, ir::make_cast(ir::long_type(), left),
                         ir::make_integer(right, ir::long_type()));
}

/// A copy of `expr` after `change`.
template <class Change>
ExprPtr changed(const ExprPtr& expr, Change change) {
  auto copy = std::make_shared<Expr>(*expr);
  change(*copy);
  return copy;
}

ir::ExprRewriter times(std::int64_t factor) {
  return [=](const ExprPtr& value) { return calculated(Operator::Multiply, value, factor); };
}

/// `value`, with any allocation in it made `larger`.
ExprPtr grown(const ExprPtr& value, const ir::ExprRewriter& larger) {
  return ir::rewrite(value, [&](const ExprPtr& expr) {
    const bool allocates =
        expr->kind == ExprKind::Builtin &&
        (expr->builtin == ir::Builtin::Allocate || expr->builtin == ir::Builtin::AllocateZeroed);
    return allocates
               ? changed(expr, [&](Expr& copy) { copy.operands[0] = larger(copy.operands[0]); })
               : expr;
  });
}

/// Null if the type has no array inside it.
TypePtr row_of(const TypePtr& type) {
  TypePtr row;
  for (TypePtr inner = type->element; inner && inner->is_array(); inner = inner->element)
    row = inner;
  return row;
}

/// Going by type keeps an array, its pointers and the parameters that take it in step.
class RowPadder {
 public:
  RowPadder(const ir::Program& program, TypePtr row, std::int64_t elements)
      : row_(std::move(row)), elements_(elements) {
    // A row of variable length could be any other.
    for (const ir::Variable& variable : program.variables) {
      const TypePtr other = row_of(variable.type);
      any_length_ = any_length_ || (other && other->bytes < 0);
    }
  }

  /// The same pointer if nothing changes.
  TypePtr padded(const TypePtr& type, bool inner = false) const {
    if (!type || !type->element) return type;
    if (inner && type->is_array() && type->extent &&
        ir::same_type(*type->element, *row_->element) &&
        (any_length_ || type->bytes == row_->bytes)) {
      return ir::array_of(type->element, calculated(Operator::Add, type->extent, elements_));
    }
    const TypePtr element = padded(type->element, true);
    if (element == type->element) return type;
    if (type->is_array()) return ir::array_of(element, type->extent);
    auto pointer = std::make_shared<ir::Type>(*type);
    pointer->element = element;
    return pointer;
  }

  void apply(ir::Program& program) const {
    for (const ir::Record& record : program.records) {
      for (const ir::Field& field : record.fields) {
        if (padded(field.type) != field.type) throw unsuited();
      }
    }
    const auto retype = [&](const ExprPtr& expr) {
      return changed(expr, [&](Expr& copy) { adjust(copy); });
    };
    for (ir::Variable& variable : program.variables) {
      if (variable.values && padded(variable.type) != variable.type) throw unsuited();
      variable.type = padded(variable.type);
      variable.declared_type = padded(variable.declared_type);
      if (variable.initializer) variable.initializer = ir::rewrite(variable.initializer, retype);
    }
    for (ir::Function& function : program.functions) {
      function.result = padded(function.result);
      ir::rewrite(function.body, retype);
    }
  }

 private:
  void adjust(Expr& expr) const {
    const bool selects = expr.kind == ExprKind::Index || expr.kind == ExprKind::Dereference;
    const TypePtr type =
        selects && expr.type->is_array() ? expr.operands[0]->type->element : padded(expr.type);
    if (expr.kind == ExprKind::Cast && type != expr.type)
      expr.operands[0] = grown(expr.operands[0], times(1 + growth()));
    expr.type = type;
  }

  std::int64_t growth() const {
    return row_->bytes > 0 ? 1 + elements_ * row_->element->bytes / row_->bytes : 1;
  }

  TypePtr row_;
  std::int64_t elements_;
  bool any_length_ = false;
};

/// An array of one dimension, with the parameters that it is passed to.
class FlatArray {
 public:
  FlatArray(const ir::Program& program, const std::string& name) {
    for (int id = 0; id < std::ssize(program.variables); ++id) {
      const ir::Variable& variable = program.variables[id];
      if (variable.name == name && variable.type->element) names_.insert(id);
    }
    for (std::size_t known = 0; known < names_.size();) {
      known = names_.size();
      for (const ir::Function& function : program.functions) {
        ir::for_each_expr(function.body, [&](const Expr& expr) {
          for (std::size_t index = 0; expr.kind == ExprKind::Call && index < expr.operands.size();
               ++index) {
            if (is_named(expr.operands[index]))
              names_.insert(program.functions[expr.id].parameters.at(index));
          }
        });
      }
    }
  }

  /// Whether it is a[i] or a + i.
  bool is_offset(const Expr& expr) const {
    return (expr.kind == ExprKind::Index ||
            (expr.kind == ExprKind::Binary && expr.op == Operator::Add)) &&
           is_named(expr.operands[0]);
  }

  /// Changes every offset, and makes room with `longer`, which takes a length or a size.
  void rearrange(ir::Program& program, const ir::ExprRewriter& offset,
                 const ir::ExprRewriter& longer) const {
    for (const int id : names_) {
      ir::Variable& variable = program.variables[id];
      if (variable.values) throw unsuited();
      if (variable.type->is_array() && variable.type->extent) {
        variable.declared_type = variable.type =
            ir::array_of(variable.type->element, longer(variable.type->extent));
      }
    }
    const auto adjust = [&](Expr& expr) {
      if (expr.kind == ExprKind::Variable && names_.contains(expr.id))
        expr.type = program.variables[expr.id].type;
      if (is_offset(expr)) expr.operands[1] = offset(expr.operands[1]);
      if (expr.kind == ExprKind::Assign && is_named(expr.operands[0]))
        expr.operands[1] = grown(expr.operands[1], longer);
    };
    for (ir::Function& function : program.functions) {
      ir::change_each_stmt(function.body, [&](ir::Stmt& stmt) {
        if (stmt.kind == ir::Stmt::Kind::Declare && stmt.expr && names_.contains(stmt.variable))
          stmt.expr = grown(stmt.expr, longer);
      });
      ir::rewrite(function.body, [&](const ExprPtr& expr) { return changed(expr, adjust); });
    }
  }

 private:
  bool is_named(const ExprPtr& expr) const {
    const ExprPtr& bare = ir::without_casts(expr);
    return bare->kind == ExprKind::Variable && names_.contains(bare->id);
  }

  std::set<int> names_;
};

/// From i * n + j, i * (n + elements) + j. The length of a row is the factor without a counter.
ExprPtr with_longer_rows(const ExprPtr& offset, const std::set<int>& counters,
                         std::int64_t elements) {
  const auto counts = [&](const ExprPtr& factor) {
    return ir::any_expr(factor, [&](const Expr& part) {
      return part.kind == ExprKind::Variable && counters.contains(part.id);
    });
  };
  return changed(offset, [&](Expr& expr) {
    if (expr.kind == ExprKind::Cast || expr.op == Operator::Add || expr.op == Operator::Subtract) {
      for (ExprPtr& term : expr.operands) term = with_longer_rows(term, counters, elements);
    } else if (expr.op == Operator::Multiply &&
               counts(expr.operands[0]) != counts(expr.operands[1])) {
      ExprPtr& length = expr.operands[counts(expr.operands[0]) ? 1 : 0];
      if (ir::integer_value(length).value_or(INT64_MAX) < shortest_row * elements) return;
      length = ir::make_binary(Operator::Add, length, ir::make_integer(elements, length->type));
    }
  });
}

ir::ExprRewriter longer_rows_in(const ir::Program& program, std::int64_t elements) {
  std::set<int> counters;
  for (const ir::FoundLoop& found : ir::all_loops(program)) {
    if (found.stmt->loop.counted) counters.insert(found.stmt->loop.counted->counter);
  }
  return [=](const ExprPtr& old) { return with_longer_rows(old, counters, elements); };
}

std::optional<Remedy> padded_flat_rows(const ir::Program& program, const std::string& name,
                                       std::int64_t elements) {
  const ir::ExprRewriter offset = longer_rows_in(program, elements);
  const FlatArray array(program, name);
  std::string example;
  for (const ir::Function& function : program.functions) {
    ir::for_each_expr(function.body, [&](const Expr& expr) {
      if (!example.empty() || !array.is_offset(expr)) return;
      Expr padded = expr;
      padded.operands[1] = offset(expr.operands[1]);
      if (ir::to_text(program, padded) != ir::to_text(program, expr))
        example = ir::to_text(program, padded);
    });
  }
  if (example.empty()) return std::nullopt;
  return Remedy{
      fmt::format("pad each row of {} by {} elements, as in `{}`, and allocate that much more",
                  name, elements, example),
      {},
      [=](Point& point) {
        ir::Program& edited = point.workload.program;
        FlatArray(edited, name)
            .rearrange(edited, longer_rows_in(edited, elements), [](const ExprPtr& length) {
              return calculated(Operator::Divide,
                                calculated(Operator::Multiply, length, shortest_row + 1),
                                shortest_row);
            });
      }};
}

}  // namespace

std::optional<Remedy> padded_rows(const ir::Program& program, const std::string& array,
                                  std::int64_t bytes) {
  const ir::Variable* variable = array_named(program, array);
  if (variable == nullptr) return std::nullopt;
  const TypePtr row = row_of(variable->type);
  const std::int64_t element_bytes = (row ? row : variable->type)->element->bytes;
  if (element_bytes <= 0 || (row && !row->extent)) return std::nullopt;
  const std::int64_t elements = (bytes + element_bytes - 1) / element_bytes;
  if (!row) return padded_flat_rows(program, array, elements);
  const RowPadder padder(program, row, elements);
  std::vector<std::string> names;
  for (const ir::Variable& other : program.variables) {
    if (padder.padded(other.type) != other.type &&
        std::count(names.begin(), names.end(), other.name) == 0) {
      names.push_back(other.name);
    }
  }
  const TypePtr declared = variable->declared_type ? variable->declared_type : variable->type;
  return Remedy{
      fmt::format("pad each row of {} by {} element{}, as in `{}`", join(names, ", "), elements,
                  elements == 1 ? "" : "s", ir::to_text(program, *padder.padded(declared), array)),
      {},
      [padder](Point& point) { padder.apply(point.workload.program); }};
}

std::optional<Remedy> spaced_elements(const ir::Program& program, const std::string& array,
                                      std::int64_t bytes) {
  const ir::Variable* variable = array_named(program, array);
  if (variable == nullptr || row_of(variable->type) || variable->type->element->bytes <= 0)
    return std::nullopt;
  const std::int64_t factor =
      (bytes + variable->type->element->bytes - 1) / variable->type->element->bytes;
  return Remedy{
      fmt::format("pad {0} so that each element has a cache line: make it {1} times as long and "
                  "write {0}[{1} * i] "
                  "for {0}[i]; or work in a private variable",
                  array, factor),
      {},
      [=](Point& point) {
        FlatArray(point.workload.program, array)
            .rearrange(point.workload.program, times(factor), times(factor));
      }};
}

}  // namespace loopcast::advice
