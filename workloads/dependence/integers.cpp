#include "workloads/dependence/integers.hpp"

#include <algorithm>
#include <cmath>

#include "workloads/ir/build.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::dependence {
namespace {

using ir::Operator;

Range limits_of(const ir::Type& type) {
  if (type.kind == ir::Type::Kind::Bool) return {0, 1};
  const double count = std::exp2(8.0 * type.bytes);
  return type.is_signed ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

/// Whether it has a coefficient such as a hash function's, which is meant to overflow.
bool has_large_coefficient(const Poly& value, const ir::Type& type) {
  const double large = std::exp2(type.bytes > 4 ? 40 : 16);
  return std::any_of(value.terms().begin(), value.terms().end(), [&](const auto& term) {
    const double size = std::abs(static_cast<double>(term.second));
    return size >= (term.first.empty() ? limits_of(type).high / 4 : large);
  });
}

/// Something congruent to `value` modulo the size of `type`.
Poly congruent(const Symbols& symbols, const Poly& value, const ir::Type& type) {
  const bool wide = value.symbol() >= 0 && symbols[value.symbol()].number >= 8 * type.bytes;
  return wide ? unwrapped(symbols, value) : value;
}

/// Floor's remainder, whose bounds the polynomial alone does not show.
Poly modulo(Symbols& symbols, const Poly& value, std::int64_t modulus) {
  return value - symbols.floor(value, modulus) * modulus;
}

Poly opaque(Symbols& symbols, Operator op, const Poly& a, const Poly& b, const ir::Type& type) {
  return symbols.function(std::string(ir::spelling(op)), {a, b},
                          type.is_signed ? type.bytes : -type.bytes, range_of(type));
}

Poly divide(Symbols& symbols, Operator op, const Poly& a, const Poly& b, const ir::Type& type) {
  if (const std::int64_t divisor = b.constant().value_or(0); divisor != 0) {
    const Poly quotient = symbols.quotient(a, std::abs(divisor)) * (divisor < 0 ? -1 : 1);
    return op == Operator::Divide ? quotient : a - quotient * b;
  }
  Poly unknown = opaque(symbols, op, a, b, type);
  if (op == Operator::Divide) return unknown;
  // The periodic neighbour, (i + 1) % n, needs only the first two laps.
  return symbols.select(symbols.within(a, b), a,
                        symbols.select(symbols.within(a - b, b), a - b, unknown));
}

Poly bitwise(Symbols& symbols, Operator op, const Poly& a, const Poly& b, const ir::Type& type) {
  const std::int64_t mask = b.constant().value_or(-1);
  if (a.constant() && b.constant()) {
    const std::int64_t x = *a.constant();
    return op == Operator::BitAnd ? x & mask : op == Operator::BitOr ? x | mask : x ^ mask;
  }
  if (a.constant()) return bitwise(symbols, op, b, a, type);
  if (mask >= 0 && mask < (1LL << 62) && (mask & (mask + 1)) == 0) {
    Poly low_bits = modulo(symbols, congruent(symbols, a, type), mask + 1);
    if (op == Operator::BitAnd) return low_bits;
    return a + mask - low_bits * (op == Operator::BitOr ? 1 : 2);
  }
  return opaque(symbols, op, a, b, type);
}

}  // namespace

Range range_of(const ir::Type& type) {
  if (type.bytes < 4) return limits_of(type);
  return type.is_signed ? Range{} : Range{.low = 0};
}

Poly unwrapped(const Symbols& symbols, const Poly& value) {
  const int symbol = value.symbol();
  return symbol >= 0 && symbols[symbol].kind == Symbol::Kind::Wrap ? symbols[symbol].operands[0]
                                                                   : value;
}

Poly convert(Symbols& symbols, const Poly& value, const ir::Type& type) {
  if (type.kind == ir::Type::Kind::Bool) return symbols.truth(value);
  const int bits = static_cast<int>(8 * type.bytes);
  Poly plain = congruent(symbols, value, type);
  if (const auto known = plain.constant()) {
    const Poly held = ir::wrap_to(type, *known);
    return type.is_signed ? held : symbols.wrap(held, bits);
  }
  const Range bounds = symbols.range(plain);
  const Range limits = limits_of(type);
  if (bounds.low >= limits.low && bounds.high <= limits.high) return plain;
  const auto passes = [&](double end, double most) {
    return std::isfinite(end) ? std::abs(end) > most : has_large_coefficient(plain, type);
  };
  if (bits >= 32 && !passes(bounds.high, limits.high) && !passes(bounds.low, limits.high)) {
    return type.is_signed ? plain : symbols.wrap(plain, bits);
  }
  if (bits > 32) return symbols.function("()", {plain}, type.is_signed ? 1 : 0, range_of(type));
  const std::int64_t lowest = std::llround(limits.low);
  return modulo(symbols, plain - lowest, 1LL << bits) + lowest;
}

Poly calculate(Symbols& symbols, Operator op, const Poly& a, const Poly& b, const ir::Type& type) {
  // Signed overflow is undefined, so only unsigned results are reduced.
  const auto ring = [&](const Poly& value) { return congruent(symbols, value, type); };
  const auto held = [&](const Poly& value) {
    return type.is_signed ? value : convert(symbols, value, type);
  };
  switch (op) {
    case Operator::Add:
      return held(ring(a) + ring(b));
    case Operator::Subtract:
      return held(ring(a) - ring(b));
    case Operator::Multiply:
      return held(ring(a) * ring(b));
    case Operator::Divide:
    case Operator::Remainder:
      return divide(symbols, op, a, b, type);
    case Operator::ShiftLeft:
    case Operator::ShiftRight: {
      const std::int64_t places = b.constant().value_or(-1);
      if (places < 0 || places > 62) return opaque(symbols, op, a, b, type);
      return op == Operator::ShiftLeft ? held(ring(a) * (1LL << places))
                                       : symbols.floor(a, 1LL << places);
    }
    case Operator::BitAnd:
    case Operator::BitOr:
    case Operator::BitXor:
      return bitwise(symbols, op, a, b, type);
    case Operator::Less:
      return symbols.at_least(b, a + 1);
    case Operator::LessEqual:
      return symbols.at_least(b, a);
    case Operator::Greater:
      return symbols.at_least(a, b + 1);
    case Operator::GreaterEqual:
      return symbols.at_least(a, b);
    case Operator::Equal:
      return symbols.equal(a, b);
    case Operator::NotEqual:
      return 1 - symbols.equal(a, b);
    case Operator::And:
      return symbols.both(symbols.truth(a), symbols.truth(b));
    case Operator::Or:
      return symbols.either(symbols.truth(a), symbols.truth(b));
    case Operator::Min:
      return symbols.minimum(a, b);
    case Operator::Max:
      return symbols.maximum(a, b);
    default:
      return opaque(symbols, op, a, b, type);
  }
}

}  // namespace loopcast::dependence
