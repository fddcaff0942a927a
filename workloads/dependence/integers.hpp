// C's integer arithmetic on polynomials, with its conversions and unsigned wrap-around.
#pragma once

#include "workloads/dependence/symbols.hpp"
#include "workloads/ir/expr.hpp"

namespace loopcast::dependence {

/// What can be said of an unknown value of this type. Wide types get no upper bound.
Range range_of(const ir::Type& type);

/// `value` as a variable of `type` holds it. A sum of unknown sizes with modest coefficients is
/// taken not to overflow 32 bits; anything that is known to be able to is reduced.
Poly convert(Symbols& symbols, const Poly& value, const ir::Type& type);

/// `value` before it wrapped around below zero: a subscript or a size cannot have done so.
Poly unwrapped(const Symbols& symbols, const Poly& value);

/// a op b, computed in `type`. The logical operators do not short-circuit.
Poly calculate(Symbols& symbols, ir::Operator op, const Poly& a, const Poly& b,
               const ir::Type& type);

}  // namespace loopcast::dependence
