#include "workloads/ir/print.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace loopcast::ir {
namespace {

struct OperatorText {
  std::string_view spelling;
  int binding;  ///< Higher binds tighter.
};

constexpr int assign_binding = 2;
constexpr int conditional_binding = 3;
constexpr int prefix_binding = 14;
constexpr int postfix_binding = 15;

/// In the order of `Operator`.
constexpr std::array<OperatorText, 25> operators{{
    {"", 0},     {"+", 12}, {"-", 12}, {"*", 13}, {"/", 13}, {"%", 13},  {"<<", 11},
    {">>", 11},  {"&", 8},  {"|", 6},  {"^", 7},  {"<", 10}, {"<=", 10}, {">", 10},
    {">=", 10},  {"==", 9}, {"!=", 9}, {"&&", 5}, {"||", 4}, {",", 1},   {"min", 15},
    {"max", 15}, {"-", 14}, {"~", 14}, {"!", 14},
}};

/// In parentheses if it binds less tightly than `context`.
std::string text_within(const Program& program, const Expr& expr, int context) {
  const auto part = [&](int index, int binding) {
    return text_within(program, *expr.operands[index], binding);
  };
  const auto list = [&] {
    std::string joined;
    for (const ExprPtr& operand : expr.operands)
      joined += (joined.empty() ? "" : ", ") + text_within(program, *operand, assign_binding);
    return joined;
  };
  const auto bound = [&](int binding, const std::string& inner) {
    return binding < context ? "(" + inner + ")" : inner;
  };
  const auto [symbol, binding] = operators[static_cast<std::size_t>(expr.op)];
  switch (expr.kind) {
    case Expr::Kind::Integer:
      return std::to_string(expr.integer);
    case Expr::Kind::Float:
      return fmt::format("{}", expr.real);
    case Expr::Kind::Variable:
      return program.variables[expr.id].name;
    case Expr::Kind::Unary:
      return bound(binding, std::string(symbol) + part(0, binding + 1));
    case Expr::Kind::Binary:
      if (binding == postfix_binding) return fmt::format("{}({})", symbol, list());
      return bound(binding,
                   fmt::format("{}{}{} {}", part(0, binding), expr.op == Operator::Comma ? "" : " ",
                               symbol, part(1, binding + 1)));
    case Expr::Kind::Assign:
      if (expr.yields_old) return fmt::format("{0}{1}{1}", part(0, postfix_binding), symbol);
      return bound(assign_binding, fmt::format("{} {}= {}", part(0, prefix_binding), symbol,
                                               part(1, assign_binding)));
    case Expr::Kind::Conditional:
      return bound(conditional_binding,
                   fmt::format("{} ? {} : {}", part(0, conditional_binding + 1),
                               part(1, assign_binding), part(2, conditional_binding)));
    case Expr::Kind::Cast:
      return part(0, context);
    case Expr::Kind::Index:
      return fmt::format("{}[{}]", part(0, postfix_binding), part(1, 0));
    case Expr::Kind::Member: {
      const Expr& base = *expr.operands[0];
      const std::string field = name_of_target(program, expr);
      if (base.kind != Expr::Kind::Dereference) return part(0, postfix_binding) + "." + field;
      return text_within(program, *base.operands[0], postfix_binding) + "->" + field;
    }
    case Expr::Kind::Dereference:
      return bound(prefix_binding, "*" + part(0, prefix_binding));
    case Expr::Kind::AddressOf:
      return bound(prefix_binding, "&" + part(0, prefix_binding));
    case Expr::Kind::Call:
      return fmt::format("{}({})", program.functions[expr.id].name, list());
    case Expr::Kind::Builtin:
      return fmt::format("{}({})", expr.name, list());
    case Expr::Kind::List:
      return "{" + list() + "}";
  }
  return {};
}

std::string float_name(std::int64_t bytes) {
  return bytes == 2 ? "_Float16" : bytes == 4 ? "float" : bytes == 8 ? "double" : "long double";
}

std::string base_name(const Program& program, const Type& type) {
  switch (type.kind) {
    case Type::Kind::Bool:
      return "_Bool";
    case Type::Kind::Integer:
      return std::string(type.is_signed ? "" : "unsigned ") + (type.bytes == 1   ? "char"
                                                               : type.bytes == 2 ? "short"
                                                               : type.bytes == 4 ? "int"
                                                               : type.bytes == 8 ? "long"
                                                                                 : "__int128");
    case Type::Kind::Float:
      return float_name(type.bytes);
    case Type::Kind::Complex:
      return float_name(type.bytes / 2) + " _Complex";
    case Type::Kind::Record: {
      const Record& record = program.records[type.record];
      return (record.is_union ? "union " : "struct ") + record.name;
    }
    default:
      return "void";
  }
}

}  // namespace

Operator binary_operator(std::string_view spelling) {
  const auto op = static_cast<Operator>(
      std::ranges::find(operators, spelling, &OperatorText::spelling) - operators.begin());
  return op <= Operator::Comma ? op : Operator::None;
}

std::string name_of_target(const Program& program, const Expr& target) {
  if (target.kind == Expr::Kind::Variable) return program.variables[target.id].name;
  if (target.kind == Expr::Kind::Member)
    return program.records[target.operands[0]->type->record].fields[target.id].name;
  return target.operands.empty() ? "" : name_of_target(program, *target.operands[0]);
}

int precedence(Operator op) { return operators[static_cast<std::size_t>(op)].binding; }

std::string_view spelling(Operator op) { return operators[static_cast<std::size_t>(op)].spelling; }

std::string to_text(const Program& program, const Expr& expr) {
  return text_within(program, expr, 0);
}

std::string to_text(const Program& program, const Type& type, const std::string& name) {
  if (type.is_pointer()) {
    return to_text(program, *type.element,
                   type.element->is_array() ? "(*" + name + ")" : "*" + name);
  }
  if (type.is_array()) {
    const std::string extent = type.extent ? to_text(program, *type.extent) : "";
    return to_text(program, *type.element, name + "[" + extent + "]");
  }
  return base_name(program, type) + (name.empty() ? "" : " ") + name;
}

std::string names_in_text(const Program& program, const std::vector<int>& variables) {
  std::string text;
  for (const int id : variables) text += (text.empty() ? "" : ", ") + program.variables[id].name;
  return text;
}

}  // namespace loopcast::ir
