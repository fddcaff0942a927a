// Makes types, expressions and statements. New expressions take their first operand's position.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::ir {

TypePtr void_type();
TypePtr integer_type(std::int64_t bytes = 4, bool is_signed = true);
TypePtr long_type();
TypePtr size_type();
TypePtr float_type(std::int64_t bytes = 8);
TypePtr pointer_to(TypePtr element);
/// `extent` may be null for unknown.
TypePtr array_of(TypePtr element, ExprPtr extent);
/// The type of an element or member of something volatile.
TypePtr as_volatile(const Type& type);

/// What is left of `type` below all its array dimensions.
TypePtr innermost_element(TypePtr type);
/// Ignores qualifiers, and takes extents that are not constant as equal.
bool same_type(const Type& a, const Type& b);
/// `value` as a variable of the integer `type` would hold it.
std::int64_t wrap_to(const Type& type, std::int64_t value);

/// A copy that differs in one member, as in `copy_with(call, &Expr::id, 3)`.
template <class Value>
ExprPtr copy_with(const ExprPtr& expr, Value Expr::* member, std::type_identity_t<Value> value) {
  auto copy = std::make_shared<Expr>(*expr);
  (*copy).*member = std::move(value);
  return copy;
}

ExprPtr make_expr(Expr::Kind kind, TypePtr type, std::vector<ExprPtr> operands,
                  Operator op = Operator::None);
ExprPtr make_integer(std::int64_t value, TypePtr type = integer_type());
ExprPtr make_float(double value, TypePtr type = float_type());
ExprPtr make_variable(int id, TypePtr type);
ExprPtr make_variable(const Program& program, int id, const Position& position = {});
/// Adds it to the program, declared with the type that it has, and returns a use at its position.
ExprPtr append_variable(Program& program, Variable variable);
/// Folds literals, and returns `operand` itself if it has this type already.
ExprPtr make_cast(TypePtr type, ExprPtr operand);
/// Folds literals.
ExprPtr make_unary(Operator op, ExprPtr operand);
/// Folds integer literals. A comparison is an int; anything else has the type of `left`, and the
/// caller converts the operands.
ExprPtr make_binary(Operator op, ExprPtr left, ExprPtr right);
ExprPtr make_assign(const ExprPtr& target, ExprPtr value, Operator op = Operator::None);
/// An array as a pointer to its first element; anything else as it is.
ExprPtr decay(const ExprPtr& expr);
ExprPtr make_index(const ExprPtr& array_or_pointer, ExprPtr index);
/// sizeof, as arithmetic where the type has variable extents. Null if an extent is unknown.
ExprPtr size_of(const TypePtr& type);

bool is_comparison(Operator op);
/// The value of an Integer literal; `expr` may be null.
std::optional<std::int64_t> integer_value(const ExprPtr& expr);
/// What is below all the casts around `expr`.
const ExprPtr& without_casts(const ExprPtr& expr);

Stmt make_block(std::vector<Stmt> body, Position position = {});
Stmt make_statement(ExprPtr expr);
Stmt make_declare(int variable, ExprPtr value, Position position = {});
Stmt make_if(ExprPtr condition, Stmt then, Stmt otherwise = {});

}  // namespace loopcast::ir
