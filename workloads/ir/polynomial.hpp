// Polynomials with integer coefficients over symbols, for comparing subscripts.
#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace loopcast {

/// Thrown where a coefficient overflows or an analysis reaches its limit of work.
struct TooComplex : std::exception {};

/// A product of symbols in rising order; empty for the constant term.
using Monomial = std::vector<int>;

enum class Coefficients {
  Exact,     ///< What does not fit, or has too many terms, throws TooComplex.
  Wrapping,  ///< Modulo 2^64, as addresses are.
};

/// A symbol is a number, unless `Symbol` is another ordered type.
template <Coefficients Kind, class Symbol = int>
class BasicPolynomial {
 public:
  using Self = BasicPolynomial;
  using Monomial = std::vector<Symbol>;

  BasicPolynomial(std::int64_t constant = 0) { add({}, constant); }
  static Self of_symbol(const Symbol& symbol) { return of_term({symbol}, 1); }
  static Self of_term(const Monomial& monomial, std::int64_t coefficient);

  /// No coefficient is zero.
  const std::map<Monomial, std::int64_t>& terms() const { return terms_; }
  std::int64_t constant_term() const;
  /// The value, if there is no symbol.
  std::optional<std::int64_t> constant() const;
  /// The symbol that this is, or -1.
  int symbol() const
    requires std::integral<Symbol>;
  /// The terms that hold `symbol`, divided by it once.
  Self coefficient(const Symbol& symbol) const { return divide(of_symbol(symbol)).first; }
  /// Quotient and remainder. The quotient takes every term that the divisor's leading one divides.
  std::pair<Self, Self> divide(const Self& divisor) const;
  /// The quotient, if nothing remains.
  std::optional<Self> divide_exactly(const Self& divisor) const;
  std::size_t degree() const;

  friend Self operator+(Self a, const Self& b) {
    for (const auto& [monomial, coefficient] : b.terms_) a.add(monomial, coefficient);
    return a;
  }
  friend Self operator*(const Self& a, const Self& b) { return a.times(b); }
  friend Self operator-(const Self& a) { return a * -1; }
  friend Self operator-(const Self& a, const Self& b) { return a + -b; }
  friend bool operator==(const Self& a, const Self& b) = default;
  friend auto operator<=>(const Self& a, const Self& b) = default;

 private:
  void add(const Monomial& monomial, std::int64_t coefficient);
  Self times(const Self& other) const;

  std::map<Monomial, std::int64_t> terms_;
};

}  // namespace loopcast
