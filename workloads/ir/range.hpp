// Interval arithmetic on integer values.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace loopcast::ir {

/// The least and the greatest that an integer may be. An end that is not known is infinite.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  bool is_finite() const { return std::isfinite(low) && std::isfinite(high); }
};

inline Range operator*(const Range& a, const Range& b) {
  const auto product = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] = std::minmax({product(a.low, b.low), product(a.low, b.high),
                                        product(a.high, b.low), product(a.high, b.high)});
  return {low, high};
}

/// The least range that holds both.
inline Range hull(const Range& a, const Range& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

/// The range of a `BasicPolynomial`, given that of each symbol.
template <class Polynomial, class RangeOfSymbol>
Range range_over(const Polynomial& value, const RangeOfSymbol& range_of_symbol) {
  Range sum{0, 0};
  for (const auto& [monomial, coefficient] : value.terms()) {
    Range term{static_cast<double>(coefficient), static_cast<double>(coefficient)};
    for (const auto& symbol : monomial) term = term * range_of_symbol(symbol);
    sum = {sum.low + term.low, sum.high + term.high};
  }
  return sum;
}

}  // namespace loopcast::ir
