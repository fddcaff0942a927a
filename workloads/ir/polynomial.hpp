// Polynomials with integer coefficients over symbols, for comparing subscripts.
#pragma once

#include <algorithm>
#include <compare>
#include <concepts>
#include <cstdint>
#include <exception>
#include <iterator>
#include <limits>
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
template <Coefficients coefficients, class Symbol = int>
class BasicPolynomial {
 public:
  using Self = BasicPolynomial;
  using Monomial = std::vector<Symbol>;

  BasicPolynomial(std::int64_t constant = 0) { add({}, constant); }
  static Self of_symbol(const Symbol& symbol) { return of_term({symbol}, 1); }
  static Self of_term(const Monomial& monomial, std::int64_t coefficient) {
    Self result;
    result.add(monomial, coefficient);
    return result;
  }

  /// No coefficient is zero.
  const std::map<Monomial, std::int64_t>& terms() const { return terms_; }
  std::int64_t constant_term() const {
    const auto term = terms_.find({});
    return term == terms_.end() ? 0 : term->second;
  }

  /// The value, if there is no symbol.
  std::optional<std::int64_t> constant() const {
    if (terms_.empty()) return 0;
    if (terms_.size() == 1 && terms_.begin()->first.empty()) return terms_.begin()->second;
    return std::nullopt;
  }

  /// The symbol that this is, or -1.
  int symbol() const
    requires std::integral<Symbol>
  {
    if (terms_.size() != 1) return -1;
    const auto& [monomial, coefficient] = *terms_.begin();
    return monomial.size() == 1 && coefficient == 1 ? monomial[0] : -1;
  }

  /// The terms that hold `symbol`, divided by it once.
  Self coefficient(const Symbol& symbol) const { return divide(of_symbol(symbol)).first; }
  /// Quotient and remainder. The quotient takes every term that the divisor's leading one divides.
  std::pair<Self, Self> divide(const Self& divisor) const {
    if (divisor.terms_.empty()) return {0, *this};
    const auto& [leading, factor] = *std::ranges::max_element(
        divisor.terms_,
        [](const auto& a, const auto& b) { return a.first.size() < b.first.size(); });
    Self quotient;
    for (const auto& [monomial, coefficient] : terms_) {
      if (coefficient % factor != 0 ||
          !std::includes(monomial.begin(), monomial.end(), leading.begin(), leading.end())) {
        continue;
      }
      Monomial rest;
      std::set_difference(monomial.begin(), monomial.end(), leading.begin(), leading.end(),
                          std::back_inserter(rest));
      quotient.add(rest, coefficient / factor);
    }
    return {quotient, *this - quotient * divisor};
  }

  /// The quotient, if nothing remains.
  std::optional<Self> divide_exactly(const Self& divisor) const {
    auto [quotient, remainder] = divide(divisor);
    if (remainder != 0) return std::nullopt;
    return quotient;
  }

  std::size_t degree() const {
    std::size_t highest = 0;
    for (const auto& term : terms_) highest = std::max(highest, term.first.size());
    return highest;
  }

  friend Self operator+(Self a, const Self& b) {
    for (const auto& [monomial, coefficient] : b.terms_) a.add(monomial, coefficient);
    return a;
  }
  friend Self operator*(const Self& a, const Self& b) {
    Self product;
    for (const auto& [left, x] : a.terms_) {
      for (const auto& [right, y] : b.terms_) {
        Monomial monomial;
        std::merge(left.begin(), left.end(), right.begin(), right.end(),
                   std::back_inserter(monomial));
        std::int64_t coefficient = 0;
        if (__builtin_mul_overflow(x, y, &coefficient) && coefficients == Coefficients::Exact)
          throw TooComplex();
        product.add(monomial, coefficient);
      }
    }
    return product;
  }

  friend Self operator-(const Self& a) { return a * -1; }
  friend Self operator-(const Self& a, const Self& b) { return a + -b; }
  friend bool operator==(const Self& a, const Self& b) = default;
  friend auto operator<=>(const Self& a, const Self& b) = default;

 private:
  static constexpr std::size_t max_terms = 128;
  static constexpr std::size_t max_degree = 8;

  void add(const Monomial& monomial, std::int64_t coefficient) {
    if (coefficient == 0) return;
    std::int64_t& sum = terms_[monomial];
    // The lowest integer counts too, so that every coefficient can be negated.
    const bool overflows = __builtin_add_overflow(sum, coefficient, &sum) ||
                           sum == std::numeric_limits<std::int64_t>::min();
    if (coefficients == Coefficients::Exact &&
        (overflows || terms_.size() > max_terms || monomial.size() > max_degree)) {
      throw TooComplex();
    }
    if (sum == 0) terms_.erase(monomial);
  }

  std::map<Monomial, std::int64_t> terms_;
};

}  // namespace loopcast
