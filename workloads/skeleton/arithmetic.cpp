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

constexpr std::array math_functions{
    MathFunction{"", Cost::Call, nullptr},
    MathFunction{"fabs", Cost::Simple, [](double x, double) { return std::fabs(x); }},
    MathFunction{"floor", Cost::Simple, [](double x, double) { return std::floor(x); }},
    MathFunction{"ceil", Cost::Simple, [](double x, double) { return std::ceil(x); }},
    MathFunction{"trunc", Cost::Simple, [](double x, double) { return std::trunc(x); }},
    MathFunction{"round", Cost::Simple, [](double x, double) { return std::round(x); }},
    MathFunction{"lround", Cost::Simple, [](double x, double) { return std::round(x); }},
    MathFunction{"rint", Cost::Simple, [](double x, double) { return std::rint(x); }},
    MathFunction{"lrint", Cost::Simple, [](double x, double) { return std::rint(x); }},
    MathFunction{"copysign", Cost::Simple, [](double x, double y) { return std::copysign(x, y); }},
    MathFunction{"creal", Cost::Simple, nullptr},
    MathFunction{"cimag", Cost::Simple, nullptr},
    MathFunction{"conj", Cost::Simple, nullptr},
    MathFunction{"fmin", Cost::Choice, [](double x, double y) { return std::fmin(x, y); }},
    MathFunction{"fmax", Cost::Choice, [](double x, double y) { return std::fmax(x, y); }},
    MathFunction{"sqrt", Cost::SquareRoot, [](double x, double) { return std::sqrt(x); }},
    MathFunction{"fmod", Cost::Call, [](double x, double y) { return std::fmod(x, y); }},
    MathFunction{"cbrt", Cost::Call, [](double x, double) { return std::cbrt(x); }},
    MathFunction{"pow", Cost::Call, [](double x, double y) { return std::pow(x, y); }},
    MathFunction{"hypot", Cost::Call, [](double x, double y) { return std::hypot(x, y); }},
    MathFunction{"exp", Cost::Call, [](double x, double) { return std::exp(x); }},
    MathFunction{"exp2", Cost::Call, [](double x, double) { return std::exp2(x); }},
    MathFunction{"log", Cost::Call, [](double x, double) { return std::log(x); }},
    MathFunction{"log2", Cost::Call, [](double x, double) { return std::log2(x); }},
    MathFunction{"log10", Cost::Call, [](double x, double) { return std::log10(x); }},
    MathFunction{"sin", Cost::Call, [](double x, double) { return std::sin(x); }},
    MathFunction{"cos", Cost::Call, [](double x, double) { return std::cos(x); }},
    MathFunction{"tan", Cost::Call, [](double x, double) { return std::tan(x); }},
    MathFunction{"atan", Cost::Call, [](double x, double) { return std::atan(x); }},
    MathFunction{"atan2", Cost::Call, [](double x, double y) { return std::atan2(x, y); }},
    MathFunction{
        "popcount", Cost::Call,
        [](double low, double high) -> double { return std::popcount(joined(low, high)); }},
    MathFunction{
        "ctz", Cost::Call,
        [](double low, double high) -> double { return std::countr_zero(joined(low, high)); }},
    MathFunction{
        "clzl", Cost::Call,
        [](double low, double high) -> double { return std::countl_zero(joined(low, high)); }},
    MathFunction{"clz", Cost::Call,
                 [](double low, double) -> double { return std::countl_zero(joined(0, low)); }},
};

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

std::int64_t evaluate_floating(const Step& step, double a, double b) {
  switch (step.op) {
    case Op::Add:
      return rounded(a + b, step.type);
    case Op::Subtract:
      return rounded(a - b, step.type);
    case Op::Multiply:
      return rounded(a * b, step.type);
    case Op::Divide:
      return rounded(a / b, step.type);
    case Op::Min:
      return rounded(std::min(a, b), step.type);
    case Op::Max:
      return rounded(std::max(a, b), step.type);
    case Op::Negate:
      return rounded(-a, step.type);
    case Op::Less:
      return a < b;
    case Op::LessEqual:
      return a <= b;
    case Op::Equal:
      return a == b;
    case Op::NotEqual:
      return a != b;
    default:
      return rounded(math_function(step.detail).compute(a, b), step.type);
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
  switch (step.op) {
    case Op::Move:
      return a;
    case Op::Select:
      return a != 0 ? b : c;
    case Op::Convert:
      return convert(a, step.from, step.type, trouble);
    case Op::Trips: {
      const std::int64_t trips = trip_count(a, b, c, static_cast<ir::Operator>(step.detail));
      if (trips < 0) trouble = Trouble::Endless;
      return trips;
    }
    default:
      break;
  }
  if (step.type.is_floating()) return evaluate_floating(step, real(a), real(b));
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
