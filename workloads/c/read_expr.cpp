// Reads expressions. Types that involve arrays come from the operands: libclang shows an array
// parameter with its declared type, and a variable extent not at all.
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "workloads/c/nesting.hpp"
#include "workloads/c/reader.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::c {
namespace {

bool is_cheap(const ExprPtr& expr) {
  return !ir::has_side_effects(expr) && !ir::any_expr(expr, [](const Expr& part) {
    return part.kind == Expr::Kind::Index || part.kind == Expr::Kind::Dereference ||
           (part.type->is_floating() && !part.operands.empty());
  });
}

/// Whether a struct can reach another of its kind through `type`.
bool links_to(const ir::Program& program, const ir::Type& type, int record, std::set<int>& seen) {
  if (type.element) return links_to(program, *type.element, record, seen);
  if (!type.is_record() || type.record == record) return type.is_record();
  if (!seen.insert(type.record).second) return false;
  return std::ranges::any_of(program.records[type.record].fields, [&](const ir::Field& field) {
    return links_to(program, *field.type, record, seen);
  });
}

bool is_link(const ir::Program& program, const Expr& value) {
  const Expr* field = &value;
  while (field->kind == Expr::Kind::Index || field->kind == Expr::Kind::Cast)
    field = field->operands[0].get();
  std::set<int> seen;
  return value.type->is_pointer() && field->kind == Expr::Kind::Member &&
         links_to(program, *value.type, field->operands[0]->type->record, seen);
}

}  // namespace

ExprPtr Reader::expression(CXCursor cursor) {
  const Nesting nesting(depth_);
  if (nesting.is_too_deep()) {
    throw error(cursor, "this expression is nested too deeply, past the fixed limit of 1000 levels",
                "split it into several statements");
  }
  ExprPtr expr = hidden_constant(cursor);
  if (!expr) expr = unplaced_expression(cursor);
  return expr->position.line > 0 ? expr : ir::with_position(expr, position(cursor));
}

ExprPtr Reader::unplaced_expression(CXCursor cursor) {
  switch (kind_of(cursor)) {
    case CXCursor_ParenExpr:
      return expression(children(cursor)[0]);
    case CXCursor_DeclRefExpr:
      return reference(cursor);
    case CXCursor_UnexposedExpr:
      return implicit_cast(cursor);
    case CXCursor_UnaryOperator:
      return unary(cursor);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
      return binary(cursor);
    case CXCursor_ConditionalOperator:
      return conditional(cursor);
    case CXCursor_CallExpr:
      return ir::with_position(call(cursor), position(cursor));
    case CXCursor_StmtExpr:
      return statement_expression(cursor);
    case CXCursor_StringLiteral:
      return string_variable(cursor);
    case CXCursor_CompoundLiteralExpr:
      return compound_literal(cursor);
    case CXCursor_CStyleCastExpr:
      return ir::make_cast(written_type(cursor, clang_getCursorType(cursor)),
                           expression(children(cursor).back()));
    case CXCursor_ArraySubscriptExpr: {
      const std::vector<CXCursor> parts = children(cursor);
      ExprPtr base = expression(parts[0]);
      ExprPtr index = expression(parts[1]);
      if (index->type->is_pointer()) std::swap(base, index);
      return is_skipped(base) ? dereference(base) : ir::make_index(base, index);
    }
    case CXCursor_MemberRefExpr: {
      const ExprPtr base = expression(children(cursor)[0]);
      if (is_skipped(base)) return copy_with(base, &Expr::type, type_of(cursor));
      const ExprPtr whole = base->type->is_pointer() ? dereference(base) : base;
      if (ExprPtr field = member(whole, name_of(cursor))) return field;
      break;
    }
    case CXCursor_ImaginaryLiteral: {
      const ExprPtr part = expression(children(cursor)[0]);
      return ir::make_builtin(ir::Builtin::Math, "__builtin_complex", type_of(cursor),
                              {ir::make_float(0, part->type), part});
    }
    case CXCursor_UnaryExpr:  // sizeof or _Alignof
      if (ExprPtr size = constant(cursor); size && hidden_.empty()) return size;
      for (const CXCursor part : children(cursor)) {
        const CXType measured = clang_getCursorType(part);
        const bool may_be_hidden =
            !hidden_.empty() && source_.any_input &&
            clang_getCanonicalType(measured).kind == CXType_ConstantArray &&
            ir::integer_value(constant(cursor)) == clang_Type_getSizeOf(measured) &&
            kind_of(unwrapped(part)) != CXCursor_StringLiteral &&
            kind_of(named_by(part)) != CXCursor_ParmDecl;
        if (!has_variable_extent(measured) && !may_be_hidden) continue;
        std::vector<CXCursor> none;
        return ir::size_of(kind_of(part) == CXCursor_TypeRef
                               ? variable_length_type(measured, none, cursor)
                               : expression(part)->type);
      }
      if (ExprPtr size = constant(cursor)) return size;
      break;
    case CXCursor_GenericSelectionExpr:
      if (ExprPtr value = constant(cursor)) return value;
      throw error(cursor, "_Generic cannot be modelled", "write the chosen expression itself");
    default:
      if (ExprPtr value = constant(cursor)) return value;
  }
  throw error(cursor, "this kind of expression cannot be modelled", "write it in plain C99");
}

ExprPtr Reader::constant(CXCursor cursor) {
  const std::unique_ptr<void, void (*)(CXEvalResult)> value(clang_Cursor_Evaluate(cursor),
                                                            clang_EvalResult_dispose);
  if (!value) return nullptr;
  const CXEvalResultKind kind = clang_EvalResult_getKind(value.get());
  if (kind == CXEval_Int)
    return ir::make_integer(clang_EvalResult_getAsLongLong(value.get()), type_of(cursor));
  if (kind != CXEval_Float) return nullptr;
  return ir::make_float(clang_EvalResult_getAsDouble(value.get()), type_of(cursor));
}

ExprPtr Reader::reference(CXCursor cursor) {
  const CXCursor target = named_by(cursor);
  if (kind_of(target) == CXCursor_EnumConstantDecl) return constant(cursor);
  if (kind_of(target) == CXCursor_FunctionDecl) {
    defer(error(cursor,
                fmt::format("'{}' is used as a function pointer, which cannot be modelled",
                            name_of(cursor)),
                "call the function by its name"));
    return ir::make_skipped(name_of(cursor), ir::pointer_to(ir::void_type()));
  }
  if (unreadable_.contains(target)) throw Error(unreadable_.at(target));
  if (variables_.contains(target)) return variable(variables_.at(target));
  if (!is_in_system_header(target)) {
    throw error(cursor, fmt::format("the declaration of '{}' could not be read", name_of(cursor)),
                "");
  }
  return ir::make_skipped(name_of(cursor), type_of(cursor));  // stderr, optarg
}

ExprPtr Reader::implicit_cast(CXCursor cursor) {
  const std::vector<CXCursor> parts = children(cursor);
  const bool is_cast = parts.size() == 1 && clang_equalRanges(clang_getCursorExtent(cursor),
                                                              clang_getCursorExtent(parts[0])) != 0;
  if (!is_cast) {  // offsetof, va_arg and the like
    if (ExprPtr value = constant(cursor)) return value;
    if (parts.size() == 4)
      throw error(cursor, "a ?: without its middle cannot be modelled",
                  "write the first operand twice");
    throw error(cursor, "this kind of expression cannot be modelled", "write it in plain C99");
  }
  const auto known = known_values_.find(named_by(cursor));
  ExprPtr operand = known != known_values_.end()
                        ? ir::with_position(known->second, position(cursor))
                        : expression(parts[0]);
  if (operand->type->is_array()) return ir::decay(operand);
  if (is_link(program_, *operand)) {
    defer(error(cursor,
                "this follows a pointer from one struct to the next, and pointer chasing cannot be "
                "modelled",
                "keep the nodes in an array and link them by index"));
  }
  const CXType target = canonical_type(cursor);
  if (has_variable_extent(target) ||
      (has_variable_rows(*operand->type) && target.kind == CXType_Pointer &&
       clang_getPointeeType(target).kind == CXType_ConstantArray) ||
      target.kind == CXType_ConstantArray || target.kind == CXType_IncompleteArray ||
      target.kind == CXType_FunctionProto) {
    return operand;  // Whatever takes the value converts it.
  }
  return ir::make_cast(type(target, cursor), operand);
}

// Null if there is no such field, even inside a member without a name.
ExprPtr Reader::member(const ExprPtr& base, const std::string& name) const {
  if (!base->type->is_record()) return nullptr;
  const std::vector<ir::Field>& fields = program_.records[base->type->record].fields;
  for (int id = 0; id < std::ssize(fields); ++id) {
    if (fields[id].name != name && !fields[id].name.starts_with("unnamed_")) continue;
    const TypePtr& own = fields[id].type;
    const TypePtr seen = base->type->is_volatile ? ir::as_volatile(*own) : own;
    ExprPtr field = copy_with(ir::make_expr(Expr::Kind::Member, seen, {base}), &Expr::id, id);
    if (fields[id].name == name) return field;
    if (ExprPtr inner = member(field, name)) return inner;
  }
  return nullptr;
}

// ({ int a = x, b = y; a < b ? a : b; }) becomes x < y ? x : y where x and y cost nothing to
// repeat, so that it can bound a counted loop. Otherwise it becomes (a = x, b = y, ...).
ExprPtr Reader::statement_expression(CXCursor cursor) {
  Stmt block = statement(children(cursor)[0]);
  const bool assigns = ir::any_expr(block, [](const Expr& part) {
    return part.kind == Expr::Kind::Assign || part.kind == Expr::Kind::AddressOf ||
           part.kind == Expr::Kind::Call;
  });
  ExprPtr value;
  for (const Stmt& step : block.body) {
    const bool declares = step.kind == Stmt::Kind::Declare;
    if (declares ? program_.variables[step.variable].type->is_array()
                 : step.kind != Stmt::Kind::Expression) {
      throw error(cursor,
                  "a statement expression with branches, loops or arrays cannot be modelled",
                  "make it a function");
    }
    ExprPtr next = step.expr;
    if (declares && next && !assigns && is_cheap(next)) {
      ir::rewrite(block, [&](const ExprPtr& part) {
        return part->is_variable(step.variable) ? next : part;
      });
      continue;
    }
    if (declares) hoisted_.push_back(ir::make_declare(step.variable, nullptr, step.position));
    if (!next) continue;
    if (declares) next = ir::make_assign(variable(step.variable, step.position), next);
    value = value ? ir::make_binary(Operator::Comma, value, next) : next;
  }
  return value ? ir::rewrite(value, ir::fold) : ir::make_integer(0);
}

}  // namespace loopcast::c
