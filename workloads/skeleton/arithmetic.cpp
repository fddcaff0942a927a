#include "workloads/skeleton/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace loopcast::skeleton {
namespace {

using Cost = MathFunction::Cost;
using Kind = Scalar::Kind;
__extension__ using Wide = __int128;

/// The functions of an integer's bits get its two halves, each of which a double can hold.
std::uint64_t joined(double low, double high) {
  return static_cast<std::uint64_t>(high) << 32 | static_cast<std::uint64_t>(low);
}

constexpr auto math_functions = std::to_array<MathFunction>({
    {"", Cost::Call, nullptr},
    {"fabs", Cost::Simple, [](double x, double) { return std::fabs(x); }},
    {"floor", Cost::Simple, [](double x, double) { return std::floor(x); }},
    {"ceil", Cost::Simple, [](double x, double) { return std::ceil(x); }},
    {"trunc", Cost::Simple, [](double x, double) { return std::trunc(x); }},
    {"round", Cost::Simple, [](double x, double) { return std::round(x); }},
    {"lround", Cost::Simple, [](double x, double) { return std::round(x); }},
    {"rint", Cost::Simple, [](double x, double) { return std::rint(x); }},
    {"lrint", Cost::Simple, [](double x, double) { return std::rint(x); }},
    {"copysign", Cost::Simple, [](double x, double y) { return std::copysign(x, y); }},
    {"creal", Cost::Simple, nullptr},
    {"cimag", Cost::Simple, nullptr},
    {"conj", Cost::Simple, nullptr},
    {"fmin", Cost::Choice, [](double x, double y) { return std::fmin(x, y); }},
    {"fmax", Cost::Choice, [](double x, double y) { return std::fmax(x, y); }},
    {"sqrt", Cost::SquareRoot, [](double x, double) { return std::sqrt(x); }},
    {"fmod", Cost::Call, [](double x, double y) { return std::fmod(x, y); }},
    {"cbrt", Cost::Call, [](double x, double) { return std::cbrt(x); }},
    {"pow", Cost::Call, [](double x, double y) { return std::pow(x, y); }},
    {"hypot", Cost::Call, [](double x, double y) { return std::hypot(x, y); }},
    {"exp", Cost::Call, [](double x, double) { return std::exp(x); }},
    {"exp2", Cost::Call, [](double x, double) { return std::exp2(x); }},
    {"log", Cost::Call, [](double x, double) { return std::log(x); }},
    {"log2", Cost::Call, [](double x, double) { return std::log2(x); }},
    {"log10", Cost::Call, [](double x, double) { return std::log10(x); }},
    {"sin", Cost::Call, [](double x, double) { return std::sin(x); }},
    {"cos", Cost::Call, [](double x, double) { return std::cos(x); }},
    {"tan", Cost::Call, [](double x, double) { return std::tan(x); }},
    {"atan", Cost::Call, [](double x, double) { return std::atan(x); }},
    {"atan2", Cost::Call, [](double x, double y) { return std::atan2(x, y); }},
    {"popcount", Cost::Call,
     [](double low, double high) -> double { return std::popcount(joined(low, high)); }},
    {"ctz", Cost::Call,
     [](double low, double high) -> double { return std::countr_zero(joined(low, high)); }},
    {"clzl", Cost::Call,
     [](double low, double high) -> double { return std::countl_zero(joined(low, high)); }},
    {"clz", Cost::Call,
     [](double low, double) -> double { return std::countl_zero(joined(0, low)); }},
});

double real(std::int64_t bits) { return std::bit_cast<double>(bits); }

std::int64_t convert(std::int64_t value, Scalar from, Scalar to, Trouble& trouble) {
  if (to.is_floating()) {
    const Wide whole =
        from.kind == Kind::Unsigned ? Wide{static_cast<std::uint64_t>(value)} : value;
    return rounded(from.is_floating() ? real(value) : static_cast<double>(whole), to);
  }
  if (from.is_floating()) {
    if (!(std::fabs(real(value)) < 0x1p63)) {
      trouble = Trouble::Overflow;
      return 0;
    }
    value = static_cast<std::int64_t>(real(value));
  }
  const std::int64_t result = wrap(value, to);
  if (result != value) trouble = Trouble::Wrapped;
  return result;
}

double evaluate_floating(const Step& step, double a, double b) {
  switch (step.op) {
    case Op::Add:
      return a + b;
    case Op::Subtract:
      return a - b;
    case Op::Multiply:
      return a * b;
    case Op::Divide:
      return a / b;
    case Op::Min:
      return std::min(a, b);
    case Op::Max:
      return std::max(a, b);
    case Op::Negate:
      return -a;
    default:
      return math_function(step.detail).compute(a, b);
  }
}

}  // namespace

std::int64_t rounded(double value, Scalar type) {
  return std::bit_cast<std::int64_t>(type.bytes == 4 ? double{static_cast<float>(value)} : value);
}

std::int64_t trip_count(std::int64_t first, std::int64_t limit, std::int64_t step,
                        ir::Operator compare) {
  using ir::Operator;
  Wide distance = Wide{limit} - first;
  if (compare == Operator::Greater || compare == Operator::GreaterEqual ||
      (compare == Operator::NotEqual && step < 0)) {
    distance = -distance;
    step = -step;
  }
  if (compare == Operator::NotEqual && distance != 0 &&
      (distance < 0 || step == 0 || distance % step != 0)) {
    return -1;
  }
  if (compare == Operator::LessEqual || compare == Operator::GreaterEqual) ++distance;
  if (distance <= 0) return 0;
  if (step <= 0 || distance > std::numeric_limits<std::int64_t>::max()) return -1;
  const auto span = static_cast<std::int64_t>(distance);
  return step == 1 ? span : (span - 1) / step + 1;
}

std::int64_t evaluate(const Step& step, std::int64_t a, std::int64_t b, std::int64_t c,
                      Trouble& trouble) {
  if (step.op == Op::Move) return a;
  if (step.op == Op::Select) return a != 0 ? b : c;
  if (step.op == Op::Convert) return convert(a, step.from, step.type, trouble);
  if (step.op == Op::Trips) {
    const std::int64_t trips = trip_count(a, b, c, static_cast<ir::Operator>(step.detail));
    if (trips < 0) trouble = Trouble::Endless;
    return trips;
  }
  if (step.type.is_floating()) {
    return is_comparison(step.op)
               ? ir::compare(real(a), operators[static_cast<int>(step.op)], real(b))
               : rounded(evaluate_floating(step, real(a), real(b)), step.type);
  }
  if (step.op == Op::Math) {
    return static_cast<std::int64_t>(
        math_function(step.detail)
            .compute(static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(a >> 32)));
  }
  return ir::compute(operators[static_cast<int>(step.op == Op::Field ? Op::Add : step.op)],
                     step.type.bytes, step.type.kind != Kind::Unsigned, a, b, trouble);
}

int find_math_function(std::string_view name) {
  if (name.starts_with("__builtin_")) name.remove_prefix(10);
  for (std::size_t row = 1; row < math_functions.size(); ++row) {
    const std::string_view known = math_functions[row].name;
    if (!name.starts_with(known)) continue;
    const std::string_view suffix = name.substr(known.size());
    if (suffix.empty() || suffix == "f" || suffix == "l" || (suffix == "ll" && known != "clz"))
      return static_cast<int>(row);
  }
  return 0;
}

const MathFunction& math_function(int row) { return math_functions[row]; }

}  // namespace loopcast::skeleton
