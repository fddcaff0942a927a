// Polynomials with integer factors over numbered atoms, for comparing subscripts symbolically.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace loopcast::skeleton {

struct Polynomial {
  using Product = std::vector<int>;  ///< Sorted atoms; empty for the constant term.

  std::map<Product, std::int64_t> terms;  ///< No factor is 0.

  static Polynomial constant(std::int64_t value) { return Polynomial().add({}, value); }
  static Polynomial atom(int number) { return Polynomial().add({number}, 1); }

  Polynomial& add(const Product& product, std::int64_t factor) {
    std::int64_t& sum = terms[product];
    __builtin_add_overflow(sum, factor, &sum);
    if (sum == 0) terms.erase(product);
    return *this;
  }

  std::int64_t constant_term() const {
    const auto term = terms.find({});
    return term == terms.end() ? 0 : term->second;
  }

  std::optional<std::int64_t> as_constant() const {
    if (terms.size() > (constant_term() != 0 ? 1U : 0U)) return {};
    return constant_term();
  }

  template <class Test>
  bool any_atom(Test&& test) const {
    return std::any_of(terms.begin(), terms.end(), [&](const auto& term) {
      return std::any_of(term.first.begin(), term.first.end(), test);
    });
  }

  friend Polynomial operator+(Polynomial sum, const Polynomial& other) {
    for (const auto& [product, factor] : other.terms) sum.add(product, factor);
    return sum;
  }

  friend Polynomial operator*(const Polynomial& left, const Polynomial& right) {
    Polynomial result;
    for (const auto& [a, a_factor] : left.terms) {
      for (const auto& [b, b_factor] : right.terms) {
        Product product(a.size() + b.size());
        std::merge(a.begin(), a.end(), b.begin(), b.end(), product.begin());
        std::int64_t factor = 0;
        __builtin_mul_overflow(a_factor, b_factor, &factor);
        result.add(product, factor);
      }
    }
    return result;
  }

  friend Polynomial operator-(const Polynomial& left, const Polynomial& right) {
    return left + right * constant(-1);
  }
  friend bool operator==(const Polynomial& left, const Polynomial& right) {
    return left.terms == right.terms;
  }
};

}  // namespace loopcast::skeleton
