// Expressions and types as C text, for messages. Casts are hidden, so it is not for compiling.
#pragma once

#include <string>
#include <string_view>

#include "workloads/ir/program.hpp"

namespace loopcast::ir {

/// "+", "<=", "min" and so on.
std::string_view spelling(Operator op);
/// The binary operator with this spelling; None if there is no such one.
Operator binary_operator(std::string_view spelling);
/// C's precedence. A higher one binds more tightly.
int precedence(Operator op);

/// The variable or member that an lvalue is named after: `a` for a[i], `x` for p->x.
std::string name_of_target(const Program& program, const Expr& target);

/// With no more parentheses than it needs: "a[i * (n + 1)]".
std::string to_text(const Program& program, const Expr& expr);

/// "double (*)[8]", or with a name the declaration "double (*a)[8]".
std::string to_text(const Program& program, const Type& type, const std::string& name = "");

/// "i, j".
std::string names_in_text(const Program& program, const std::vector<int>& variables);

}  // namespace loopcast::ir
