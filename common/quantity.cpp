#include "common/quantity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

#include "common/text.hpp"

namespace loopcast {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

// Each by rising factor. These are the units that are printed; the parsers take more spellings.
constexpr Unit size_units[] = {{"B", 1},        {"KiB", 0x1p10}, {"MiB", 0x1p20},
                               {"GiB", 0x1p30}, {"TiB", 0x1p40}, {"PiB", 0x1p50}};
constexpr Unit time_units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}};
constexpr Unit rate_units[] = {
    {"B/s", 1}, {"kB/s", 1e3}, {"MB/s", 1e6}, {"GB/s", 1e9}, {"TB/s", 1e12}};
constexpr Unit frequency_units[] = {{"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}};
constexpr Unit count_units[] = {{"", 1},    {"k", 1e3},  {"M", 1e6},
                                {"G", 1e9}, {"T", 1e12}, {"P", 1e15}};
constexpr Unit other_time_units[] = {{"ps", 1e-12},     {"nsec", 1e-9}, {"\u00b5s", 1e-6},
                                     {"\u03bcs", 1e-6}, {"usec", 1e-6}, {"msec", 1e-3},
                                     {"sec", 1},        {"second", 1},  {"seconds", 1},
                                     {"min", 60},       {"h", 3600}};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// As `from_chars` wants it: no spaces around, no plus sign, no underscores between digits.
std::string bare_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string bare;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool separator = text[at] == '_' && at > 0 && at + 1 < text.size() &&
                           is_digit(text[at - 1]) && is_digit(text[at + 1]);
    if (!separator) bare += text[at];
  }
  return bare;
}

template <class Number, class... Base>
std::optional<Number> convert(const std::string& text, Base... base) {
  Number value{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, base...);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

/// A number and the unit after it.
class Quantity {
 public:
  Quantity(std::string_view text, const Location& where, std::string_view kind,
           std::string_view remedy)
      : text_(text), where_(where), kind_(kind), remedy_(remedy) {
    std::string plain = bare_number(text);
    for (const std::string_view space : {"\t", "\u00a0", "\u202f"}) {
      for (auto at = plain.find(space); at != std::string::npos; at = plain.find(space, at + 1))
        plain.replace(at, space.size(), " ");
    }
    if (plain.find(',') != std::string::npos)
      reject("a comma in it could be a decimal point or set off thousands");
    const auto result = std::from_chars(plain.data(), plain.data() + plain.size(), number_);
    if (result.ec != std::errc() || !std::isfinite(number_)) reject("it must start with a number");
    if (number_ < 0) reject("it is negative");
    unit_ = result.ptr;
    std::erase(unit_, ' ');
  }

  const std::string& unit() const { return unit_; }

  /// The number times its unit's factor, if the unit had one.
  double times(std::optional<double> factor) const {
    if (!factor) reject(unit_.empty() ? "it has no unit" : "its unit is " + in_quotes(unit_));
    if (!std::isfinite(number_ * *factor)) reject("it is too large");
    return number_ * *factor;
  }

  double clock(double clock_hz) const {
    if (clock_hz <= 0) reject("there is no clock here to count cycles by");
    return clock_hz;
  }

  [[noreturn]] void reject(std::string_view reason) const {
    throw Error(where_, fmt::format("{} is not a {}: {}", in_quotes(text_), kind_, reason),
                std::string(remedy_));
  }

 private:
  std::string_view text_;
  const Location& where_;
  std::string_view kind_;
  std::string_view remedy_;
  double number_ = 0;
  std::string unit_;
};

std::optional<double> factor_of(std::span<const Unit> units, std::string_view name) {
  for (const Unit& unit : units)
    if (lower_case(unit.name) == lower_case(name)) return unit.factor;
  return std::nullopt;
}

bool is_cycles(std::string_view unit) {
  const std::string name = lower_case(unit);
  return name == "cycles" || name == "cycle" || name == "cy";
}

/// The bytes in a unit such as "MB", "KiB" or "Gbit". A prefix without an "i" steps by `step`.
std::optional<double> bytes_in(std::string_view unit, double step) {
  double factor = 1;
  const auto prefix = std::string_view("kmgtp").find(lower_case(unit.substr(0, 1)));
  if (!unit.empty() && prefix != std::string_view::npos) {
    const bool binary = lower_case(unit.substr(1, 1)) == "i";
    factor = std::pow(binary ? 1024 : step, prefix + 1);
    unit.remove_prefix(binary ? 2 : 1);
  }
  const std::string name = lower_case(unit);
  if (unit == "B" || name == "byte" || name == "bytes") return factor;
  if (unit == "b" || name == "bit" || name == "bits") return factor / 8;
  return std::nullopt;
}

std::string format_in(std::span<const Unit> units, double value, int digits) {
  // Going by the rounded number keeps 999.9 ms from being printed as 1000 ms.
  const auto rounded = [&](const Unit& unit) {
    return parse_number(fmt::format("{:.{}g}", std::abs(value) / unit.factor, digits)).value_or(0);
  };
  const Unit* chosen = &units.front();
  for (const Unit& unit : units)
    if (value == 0 ? unit.factor == 1 : rounded(unit) >= 1) chosen = &unit;
  const std::string number = format_number(value / chosen->factor, digits);
  return chosen->name.empty() ? number : fmt::format("{} {}", number, chosen->name);
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  const auto value = convert<double>(bare_number(text));
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  const std::string bare = bare_number(text);
  if (bare.starts_with("0x") && !bare.starts_with("0x-"))
    return convert<std::int64_t>(bare.substr(2), 16);
  if (const auto exact = convert<std::int64_t>(bare, 10)) return exact;
  const auto value = convert<long double>(bare);
  if (!value || *value != std::floor(*value) || std::abs(*value) >= 0x1p63L) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

std::uint64_t parse_size(std::string_view text, const Location& where) {
  const Quantity size(text, where, "size", "write it like 64 B, 32 KiB or 27.5 MiB");
  auto factor = bytes_in(size.unit(), 1024);
  if (!factor) factor = bytes_in(size.unit() + "B", 1024);
  if (factor && size.unit().ends_with('b'))
    size.reject("a small b is a bit, and a capital B is a byte");
  const double bytes = size.times(factor);
  if (bytes >= 0x1p63) size.reject("it is too large");
  if (*factor <= 1 && bytes != std::floor(bytes)) size.reject("it is not a whole number of bytes");
  return std::llround(bytes);
}

double parse_time(std::string_view text, const Location& where, double clock_hz) {
  const Quantity time(text, where, "time",
                      clock_hz > 0 ? "write it like 80 ns, 2.5 us or 4 cycles"
                                   : "write it like 80 ns, 2.5 us, 10 ms or 3 s");
  if (is_cycles(time.unit())) return time.times(1) / time.clock(clock_hz);
  const auto factor = factor_of(time_units, time.unit());
  return time.times(factor ? factor : factor_of(other_time_units, time.unit()));
}

double parse_rate(std::string_view text, const Location& where, double clock_hz) {
  const Quantity rate(text, where, "rate",
                      clock_hz > 0 ? "write it like 12.8 GB/s, 100 Gb/s or 32 B/cycle"
                                   : "write it like 12.8 GB/s or 100 Gb/s");
  std::string unit = rate.unit();
  if (unit.ends_with("ps")) unit.replace(unit.size() - 2, 1, "/");  // Gbps
  const auto parts = split(unit, '/');
  if (parts.size() != 2) return rate.times(std::nullopt);
  if (parts[0].size() > 1 && parts[0].ends_with('b') && parts[0] == lower_case(parts[0]) &&
      parts[0] != "kb")
    rate.reject("in small letters it could mean bytes (B) or bits (b)");
  const auto bytes = bytes_in(parts[0], 1000);
  if (bytes && is_cycles(parts[1])) return rate.times(*bytes * rate.clock(clock_hz));
  const std::string period = lower_case(parts[1]);
  return rate.times(period == "s" || period == "sec" ? bytes : std::nullopt);
}

double parse_frequency(std::string_view text, const Location& where) {
  const Quantity frequency(text, where, "frequency", "write it like 195 MHz or 2.4 GHz");
  return frequency.times(factor_of(frequency_units, frequency.unit()));
}

std::string format_number(double value, int digits) {
  // Whole digits are all kept: 1024 is not printed as 1020 or as 1.02e+03.
  if (std::abs(value) >= std::pow(10, digits) - 0.5 && std::abs(value) < 1e15)
    return fmt::format("{:.0f}", value);
  return fmt::format("{:.{}g}", value, digits);
}

std::string format_time(double seconds, int digits) {
  return format_in(time_units, seconds, digits);
}

std::string format_size(std::uint64_t bytes, int digits) {
  return format_in(size_units, static_cast<double>(bytes), digits);
}

std::string format_rate(double bytes_per_second, int digits) {
  return format_in(rate_units, bytes_per_second, digits);
}

std::string format_frequency(double hertz, int digits) {
  return format_in(frequency_units, hertz, digits);
}

std::string format_count(double count, int digits) { return format_in(count_units, count, digits); }

std::string format_exact_size(std::uint64_t bytes) {
  std::string text = fmt::format("{} B", bytes);
  for (const Unit& unit : std::span(size_units).subspan(1)) {
    const auto quarter = static_cast<std::uint64_t>(unit.factor) / 4;
    if (bytes >= 4 * quarter && bytes % quarter == 0)
      text = fmt::format("{} {}", static_cast<double>(bytes) / unit.factor, unit.name);
  }
  return text;
}

}  // namespace loopcast
