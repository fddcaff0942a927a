#include "workloads/ir/polynomial.hpp"

#include <algorithm>
#include <iterator>
#include <limits>

#include "workloads/ir/linear.hpp"

namespace loopcast {
namespace {

constexpr std::size_t max_terms = 128;
constexpr std::size_t max_degree = 8;

}  // namespace

template <Coefficients Kind, class Symbol>
auto BasicPolynomial<Kind, Symbol>::of_term(const Monomial& monomial, std::int64_t coefficient)
    -> Self {
  Self result;
  result.add(monomial, coefficient);
  return result;
}

template <Coefficients Kind, class Symbol>
void BasicPolynomial<Kind, Symbol>::add(const Monomial& monomial, std::int64_t coefficient) {
  if (coefficient == 0) return;
  std::int64_t& sum = terms_[monomial];
  // The lowest integer counts too, so that every coefficient can be negated.
  const bool overflows = __builtin_add_overflow(sum, coefficient, &sum) ||
                         sum == std::numeric_limits<std::int64_t>::min();
  if (Kind == Coefficients::Exact &&
      (overflows || terms_.size() > max_terms || monomial.size() > max_degree)) {
    throw TooComplex();
  }
  if (sum == 0) terms_.erase(monomial);
}

template <Coefficients Kind, class Symbol>
std::int64_t BasicPolynomial<Kind, Symbol>::constant_term() const {
  const auto term = terms_.find({});
  return term == terms_.end() ? 0 : term->second;
}

template <Coefficients Kind, class Symbol>
std::optional<std::int64_t> BasicPolynomial<Kind, Symbol>::constant() const {
  if (terms_.empty()) return 0;
  if (terms_.size() == 1 && terms_.begin()->first.empty()) return terms_.begin()->second;
  return std::nullopt;
}

template <Coefficients Kind, class Symbol>
int BasicPolynomial<Kind, Symbol>::symbol() const
  requires std::integral<Symbol>
{
  if (terms_.size() != 1) return -1;
  const auto& [monomial, coefficient] = *terms_.begin();
  return monomial.size() == 1 && coefficient == 1 ? monomial[0] : -1;
}

template <Coefficients Kind, class Symbol>
std::size_t BasicPolynomial<Kind, Symbol>::degree() const {
  std::size_t highest = 0;
  for (const auto& term : terms_) highest = std::max(highest, term.first.size());
  return highest;
}

template <Coefficients Kind, class Symbol>
auto BasicPolynomial<Kind, Symbol>::divide(const Self& divisor) const -> std::pair<Self, Self> {
  if (divisor.terms_.empty()) return {0, *this};
  const auto& [leading, factor] = *std::ranges::max_element(
      divisor.terms_, [](const auto& a, const auto& b) { return a.first.size() < b.first.size(); });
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

template <Coefficients Kind, class Symbol>
auto BasicPolynomial<Kind, Symbol>::divide_exactly(const Self& divisor) const
    -> std::optional<Self> {
  auto [quotient, remainder] = divide(divisor);
  if (remainder != 0) return std::nullopt;
  return quotient;
}

template <Coefficients Kind, class Symbol>
auto BasicPolynomial<Kind, Symbol>::times(const Self& other) const -> Self {
  Self product;
  for (const auto& [left, x] : terms_) {
    for (const auto& [right, y] : other.terms_) {
      Monomial monomial;
      std::merge(left.begin(), left.end(), right.begin(), right.end(),
                 std::back_inserter(monomial));
      std::int64_t coefficient = 0;
      if (__builtin_mul_overflow(x, y, &coefficient) && Kind == Coefficients::Exact)
        throw TooComplex();
      product.add(monomial, coefficient);
    }
  }
  return product;
}

template class BasicPolynomial<Coefficients::Exact>;
template class BasicPolynomial<Coefficients::Wrapping>;
template class BasicPolynomial<Coefficients::Wrapping, ir::Atom>;

}  // namespace loopcast
