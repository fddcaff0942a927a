// Writes expressions with every conversion and every pair of parentheses.
#include "validation/native/c_expressions.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cmath>
#include <utility>

#include "workloads/ir/build.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::native {
namespace {

using ir::Builtin;
using ir::Expr;
using ir::ExprPtr;
using ir::Operator;
using ir::Type;

std::string identifier(std::string name, char kind, int id) {
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  return fmt::format("{}_{}{}", name, kind, id);
}

std::string float_name(std::int64_t bytes) {
  return bytes == 4 ? "float" : bytes == 8 ? "double" : "long double";
}

std::string integer_name(const Type& type) {
  const char* size = type.bytes == 1   ? "char"
                     : type.bytes == 2 ? "short"
                     : type.bytes == 4 ? "int"
                     : type.bytes == 8 ? "long"
                                       : "__int128";
  return fmt::format("{}{}",
                     !type.is_signed   ? "unsigned "
                     : type.bytes == 1 ? "signed "
                                       : "",
                     size);
}

bool allocates(const Expr& expr) {
  return expr.kind == Expr::Kind::Builtin &&
         (expr.builtin == Builtin::Allocate || expr.builtin == Builtin::AllocateZeroed);
}

}  // namespace

std::string ExpressionWriter::variable_name(int id) const {
  return identifier(program_.variables[id].name, 'v', id);
}

std::string ExpressionWriter::function_name(int id) const {
  return identifier(program_.functions[id].name, 'f', id);
}

std::string ExpressionWriter::record_name(int id) const {
  const ir::Record& record = program_.records[id];
  return (record.is_union ? "union " : "struct ") + identifier(record.name, 'r', id);
}

std::string ExpressionWriter::field_name(int record, int field) const {
  return identifier(program_.records[record].fields[field].name, 'm', field);
}

std::string ExpressionWriter::declare(const Type& type, const std::string& name) {
  const std::string qualifiers = type.is_volatile ? "volatile " : "";
  std::string base;
  switch (type.kind) {
    case Type::Kind::Pointer: {
      const std::string inner = "*" + qualifiers + (type.is_restrict ? "__restrict " : "") + name;
      return declare(*type.element, type.element->is_array() ? "(" + inner + ")" : inner);
    }
    case Type::Kind::Array:
      return declare(*type.element,
                     fmt::format("{}[{}]", name, type.extent ? text(type.extent) : ""));
    case Type::Kind::Void:
      base = "void";
      break;
    case Type::Kind::Bool:
      base = "_Bool";
      break;
    case Type::Kind::Integer:
      base = integer_name(type);
      break;
    case Type::Kind::Float:
      base = float_name(type.bytes);
      break;
    case Type::Kind::Complex:
      base = float_name(type.bytes / 2) + " _Complex";
      break;
    case Type::Kind::Record:
      base = record_name(type.record);
      break;
  }
  return qualifiers + base + (name.empty() ? "" : " ") + name;
}

int ExpressionWriter::object_of(int variable) {
  object_by_variable_.resize(program_.variables.size(), -1);
  int& object = object_by_variable_[variable];
  if (object >= 0) return object;
  const ir::Variable& declared = program_.variables[variable];
  const VariableFacts& facts = facts_.variables[variable];
  const bool unset = !declared.initializer && !declared.values;
  const bool argument = declared.storage == ir::Variable::Storage::Argument;
  // A static scalar that is assigned, such as a sum, is meant to start from zero.
  const bool input = declared.storage == ir::Variable::Storage::Static && !facts.prepared &&
                     (declared.type->is_array() || !facts.written);
  const bool callers_array = facts.home == Home::Local && !facts.prepared;
  objects_.push_back({
      .name = declared.name,
      .function = declared.function < 0 ? "" : program_.functions[declared.function].name,
      .type = declared.type,
      .seeds_floats = unset && (argument || input || callers_array),
      .seeds_integers = unset && argument && !facts.prepared && declared.type->is_array(),
      .has_values = declared.values != nullptr,
      .scratch = facts.scratch,
  });
  return object = static_cast<int>(objects_.size()) - 1;
}

int ExpressionWriter::add_allocated(const Expr& pointer) {
  if (!pointer.type->is_pointer() || ir::innermost_element(pointer.type->element)->bytes <= 0) {
    return -1;
  }
  objects_.push_back({.name = assigned_name_.empty() ? "an allocated array" : assigned_name_,
                      .function = function_ < 0 ? "" : program_.functions[function_].name,
                      .type = ir::array_of(pointer.type->element, nullptr),
                      .seeds_floats = true});
  return static_cast<int>(objects_.size()) - 1;
}

std::string ExpressionWriter::text(const ExprPtr& expr) {
  const bool tight = expr->kind == Expr::Kind::Variable || expr->kind == Expr::Kind::Index ||
                     (expr->kind == Expr::Kind::Integer && expr->integer >= 0 &&
                      ir::same_type(*expr->type, *ir::integer_type()));
  const bool decays = expr->kind == Expr::Kind::Cast && expr->operands[0]->type->is_array() &&
                      expr->type->is_pointer();
  return tight || decays ? bare(expr) : "(" + bare(expr) + ")";
}

std::string ExpressionWriter::bare(const ExprPtr& expr) {
  const auto operand = [&](int index) { return text(expr->operands[index]); };
  switch (expr->kind) {
    case Expr::Kind::Integer:
    case Expr::Kind::Float:
      return literal(*expr);
    case Expr::Kind::Variable:
      return facts_.variables[expr->id].home == Home::Local ? "(*" + variable_name(expr->id) + ")"
                                                            : variable_name(expr->id);
    case Expr::Kind::Unary:
      return std::string(ir::spelling(expr->op)) + operand(0);
    case Expr::Kind::Binary: {
      const std::string left = operand(0);
      const std::string right = operand(1);
      if (expr->op != Operator::Min && expr->op != Operator::Max) {
        return fmt::format("{} {} {}", left, ir::spelling(expr->op), right);
      }
      return fmt::format("{0} {2} {1} ? {0} : {1}", left, right,
                         expr->op == Operator::Min ? '<' : '>');
    }
    case Expr::Kind::Assign:
      return assignment(*expr);
    case Expr::Kind::Conditional:
      return fmt::format("{} ? {} : {}", operand(0), operand(1), operand(2));
    case Expr::Kind::Cast:
      return cast(*expr);
    case Expr::Kind::Index:
      return fmt::format("{}[{}]", operand(0), bare(expr->operands[1]));
    case Expr::Kind::Member:
      return operand(0) + "." + field_name(expr->operands[0]->type->record, expr->id);
    case Expr::Kind::Dereference:
      return "*" + operand(0);
    case Expr::Kind::AddressOf:
      return "&" + operand(0);
    case Expr::Kind::Call:
      return call(*expr);
    case Expr::Kind::Builtin:
      return builtin(*expr);
    case Expr::Kind::List:
      return fmt::format("({}){}", declare(*expr->type), initializer(expr));
  }
  return {};
}

std::string ExpressionWriter::initializer(const ExprPtr& expr) {
  if (expr->kind != Expr::Kind::List) return text(expr);
  std::string items;
  for (int at = 0; at < std::ssize(expr->operands); ++at) {
    if (expr->type->is_record()) items += "." + field_name(expr->type->record, at) + " = ";
    items += initializer(expr->operands[at]) + ", ";
  }
  return "{" + items + "}";
}

std::string ExpressionWriter::initializer_of(int variable, const ExprPtr& expr) {
  assigned_name_ = program_.variables[variable].name;
  std::string value = initializer(expr);
  assigned_name_.clear();
  return value;
}

std::string ExpressionWriter::literal(const Expr& expr) {
  const Type& type = *expr.type;
  std::string value;
  if (expr.kind == Expr::Kind::Integer) {
    if (ir::same_type(type, *ir::integer_type()) && expr.integer > INT32_MIN) {
      return std::to_string(expr.integer);
    }
    value = expr.integer == INT64_MIN ? "(-__LONG_MAX__ - 1)" : fmt::format("{}L", expr.integer);
  } else if (std::isfinite(expr.real)) {
    value = fmt::format("{:.17e}", expr.real);
  } else {
    value = std::isnan(expr.real) ? "NAN" : expr.real < 0 ? "-INFINITY" : "INFINITY";
  }
  return fmt::format("({}){}", is_in_scope(type) ? declare(type) : "void *", value);
}

std::string ExpressionWriter::assignment(const Expr& expr) {
  const std::string target = text(expr.operands[0]);
  const std::string_view symbol = ir::spelling(expr.op);
  if (expr.yields_old) return fmt::format("{0}{1}{1}", target, symbol);
  std::string outer =
      std::exchange(assigned_name_, ir::name_of_target(program_, *expr.operands[0]));
  const std::string value = text(expr.operands[1]);
  assigned_name_ = std::move(outer);
  return fmt::format("{} {}= {}", target, symbol, value);
}

/// Whether the extents of `type` can be written in the current function.
bool ExpressionWriter::is_in_scope(const Type& type) const {
  const bool foreign = ir::any_expr(type.extent, [&](const Expr& expr) {
    if (expr.kind != Expr::Kind::Variable) return false;
    const ir::Variable& variable = program_.variables[expr.id];
    return variable.function != function_ && facts_.variables[expr.id].home == Home::Stack;
  });
  return !foreign && (!type.element || is_in_scope(*type.element));
}

std::string ExpressionWriter::cast(const Expr& expr) {
  const ExprPtr& operand = expr.operands[0];
  if (operand->type->is_array() && expr.type->is_pointer() &&
      ir::same_type(*operand->type->element, *expr.type->element)) {
    return text(operand);
  }
  std::string value;
  const bool untyped = operand->type->is_pointer() && operand->type->element->bytes <= 1 &&
                       !operand->type->element->is_array();
  if (allocates(*operand)) {
    value = allocation(*operand, add_allocated(expr));
  } else if (operand->kind == Expr::Kind::Call && untyped && expr.type->is_pointer()) {
    value = fmt::format("({{ void *lc_block = {}; lc_identify({}, lc_block); lc_block; }})",
                        text(operand), add_allocated(expr));
  } else {
    value = text(operand);
  }
  return fmt::format("(({}){})", is_in_scope(*expr.type) ? declare(*expr.type) : "void *", value);
}

std::string ExpressionWriter::list(const std::vector<ExprPtr>& operands) {
  std::string items;
  for (const ExprPtr& operand : operands) items += (items.empty() ? "" : ", ") + text(operand);
  return items;
}

std::string ExpressionWriter::call(const Expr& expr) {
  std::string arguments;
  for (const ExprPtr& operand : expr.operands) {
    if (!arguments.empty()) arguments += ", ";
    // The IR does not convert an argument to a type whose extents are the callee's parameters.
    arguments += (operand->type->is_pointer() ? "(void *)" : "") + text(operand);
  }
  return fmt::format("{}({})", function_name(expr.id), arguments);
}

std::string ExpressionWriter::allocation(const Expr& expr, int object) {
  return fmt::format("lc_allocate({}, {}, {:d})", object, text(expr.operands[0]),
                     expr.builtin == Builtin::AllocateZeroed);
}

/// The real call would use its arguments, and would need the tests that lead to it.
std::string ExpressionWriter::skipped(const Expr& expr) {
  std::string kept = "LC_KEEP(0); ";
  for (const ExprPtr& operand : expr.operands) {
    kept +=
        fmt::format("{{ __auto_type lc_value = {}; LC_KEEP_WHOLE(lc_value); }} ", text(operand));
  }
  const bool whole = expr.type->is_record() || expr.type->is_array();
  return fmt::format("({{ {}({}){}; }})", kept, declare(*expr.type), whole ? "{}" : "0");
}

std::string ExpressionWriter::builtin(const Expr& expr) {
  if (allocates(expr)) return allocation(expr, -1);
  if (expr.builtin == Builtin::Skipped) return skipped(expr);
  const std::string arguments = list(expr.operands);
  switch (expr.builtin) {
    case Builtin::Free:
      return fmt::format("lc_free({})", arguments);
    case Builtin::Fill:
      return fmt::format("memset({})", arguments);
    case Builtin::Copy:
      return fmt::format("{}({})", expr.name == "memcpy" ? "memcpy" : "memmove", arguments);
    case Builtin::ThreadNumber:
      return "omp_get_thread_num()";
    case Builtin::ThreadCount:
      return "omp_get_num_threads()";
    case Builtin::MaxThreads:
      return expr.name == "omp_get_num_procs" ? "omp_get_num_procs()" : "omp_get_max_threads()";
    case Builtin::SetThreadCount:
      return fmt::format("omp_set_num_threads({})", arguments);
    case Builtin::Exit:
      return "lc_exit()";
    default:
      return fmt::format("{}({})", expr.name, arguments);
  }
}

}  // namespace loopcast::native
