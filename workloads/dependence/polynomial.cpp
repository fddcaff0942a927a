#include "workloads/dependence/polynomial.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

namespace loopcast::dependence {
namespace {

constexpr std::size_t max_terms = 128;
constexpr std::size_t max_degree = 8;

}  // namespace

Poly Poly::of_term(const Monomial& monomial, std::int64_t coefficient) {
  Poly result;
  result.add(monomial, coefficient);
  return result;
}

void Poly::add(const Monomial& monomial, std::int64_t coefficient) {
  if (coefficient == 0) return;
  std::int64_t& sum = terms_[monomial];
  // The lowest integer is refused too, so that every coefficient can be negated.
  if (__builtin_add_overflow(sum, coefficient, &sum) ||
      sum == std::numeric_limits<std::int64_t>::min() || terms_.size() > max_terms ||
      monomial.size() > max_degree) {
    throw TooComplex();
  }
  if (sum == 0) terms_.erase(monomial);
}

std::optional<std::int64_t> Poly::constant() const {
  if (terms_.empty()) return 0;
  if (terms_.size() == 1 && terms_.begin()->first.empty()) return terms_.begin()->second;
  return std::nullopt;
}

int Poly::symbol() const {
  if (terms_.size() != 1) return -1;
  const auto& [monomial, coefficient] = *terms_.begin();
  return monomial.size() == 1 && coefficient == 1 ? monomial[0] : -1;
}

Poly Poly::coefficient(int symbol) const { return divide(of_symbol(symbol)).first; }

std::size_t Poly::degree() const {
  std::size_t highest = 0;
  for (const auto& term : terms_) highest = std::max(highest, term.first.size());
  return highest;
}

std::pair<Poly, Poly> Poly::divide(const Poly& divisor) const {
  if (divisor.terms_.empty()) return {0, *this};
  const auto& [leading, factor] = *std::max_element(
      divisor.terms_.begin(), divisor.terms_.end(),
      [](const auto& a, const auto& b) { return a.first.size() < b.first.size(); });
  Poly quotient;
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

std::optional<Poly> Poly::divide_exactly(const Poly& divisor) const {
  auto [quotient, remainder] = divide(divisor);
  if (remainder != 0) return std::nullopt;
  return quotient;
}

Poly operator+(Poly a, const Poly& b) {
  for (const auto& [monomial, coefficient] : b.terms_) a.add(monomial, coefficient);
  return a;
}

Poly operator*(const Poly& a, const Poly& b) {
  Poly product;
  for (const auto& [left, x] : a.terms_) {
    for (const auto& [right, y] : b.terms_) {
      Monomial monomial;
      std::merge(left.begin(), left.end(), right.begin(), right.end(),
                 std::back_inserter(monomial));
      std::int64_t coefficient = 0;
      if (__builtin_mul_overflow(x, y, &coefficient)) throw TooComplex();
      product.add(monomial, coefficient);
    }
  }
  return product;
}

}  // namespace loopcast::dependence
