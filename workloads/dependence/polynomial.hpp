// Polynomials with integer coefficients over numbered symbols: the values that the analysis tracks.
#pragma once

#include <compare>
#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace loopcast::dependence {

/// Thrown where a coefficient overflows or a work limit is reached. The verdict is then unknown.
struct TooComplex : std::exception {};

/// A product of symbols in rising order; empty for the constant term.
using Monomial = std::vector<int>;

class Poly {
 public:
  Poly(std::int64_t constant = 0) { add({}, constant); }
  static Poly of_symbol(int symbol) { return of_term({symbol}, 1); }
  static Poly of_term(const Monomial& monomial, std::int64_t coefficient);

  /// No coefficient is zero.
  const std::map<Monomial, std::int64_t>& terms() const { return terms_; }
  std::optional<std::int64_t> constant() const;
  /// The symbol that this is, or -1.
  int symbol() const;
  /// The terms that hold `symbol`, divided by it once.
  Poly coefficient(int symbol) const;
  /// Quotient and remainder. The quotient takes every term that the divisor's leading one divides.
  std::pair<Poly, Poly> divide(const Poly& divisor) const;
  /// The quotient, if nothing remains.
  std::optional<Poly> divide_exactly(const Poly& divisor) const;
  std::size_t degree() const;

  friend Poly operator+(Poly a, const Poly& b);
  friend Poly operator*(const Poly& a, const Poly& b);
  friend Poly operator-(const Poly& a) { return a * -1; }
  friend Poly operator-(const Poly& a, const Poly& b) { return a + -b; }
  friend bool operator==(const Poly& a, const Poly& b) = default;
  friend auto operator<=>(const Poly& a, const Poly& b) = default;

 private:
  void add(const Monomial& monomial, std::int64_t coefficient);

  std::map<Monomial, std::int64_t> terms_;
};

}  // namespace loopcast::dependence
