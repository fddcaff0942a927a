// An integer expression as a constant plus multiples of variables and of parts that are not linear.
#pragma once

#include <functional>

#include "workloads/ir/builder.hpp"
#include "workloads/ir/polynomial.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::ir {

/// A variable, or an expression that is no sum. Two are the same if they are written alike.
struct Atom {
  ExprPtr expr;

  std::strong_ordering operator<=>(const Atom& other) const { return order(expr, other.expr); }
  bool operator==(const Atom& other) const { return order(expr, other.expr) == 0; }
};

/// No term has more than one atom.
using Linear = BasicPolynomial<Coefficients::Wrapping, Atom>;

Linear linear_of(const ExprPtr& expr);
Long value_of(const Linear& linear);

struct Term {
  ExprPtr atom;
  std::int64_t factor = 0;
};

/// All but the constant.
std::vector<Term> terms_of(const Linear& linear);
/// The sum of the terms whose atoms pass the test.
Linear terms_where(const Linear& linear, const std::function<bool(const ExprPtr&)>& test);
std::int64_t factor_of(const Linear& linear, int variable);
/// Less the variable's own term. Other atoms may still mention it.
Linear without(const Linear& linear, int variable);
bool mentions(const Linear& linear, const Variables& variables);

}  // namespace loopcast::ir
