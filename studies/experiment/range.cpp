#include "studies/experiment/range.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "common/limits.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"
#include "studies/experiment/experiment.hpp"
#include "studies/experiment/keys.hpp"

namespace loopcast {
namespace {

/// Hides the rounding of repeated steps, so that 0.1..0.3:0.1 ends with 0.3.
constexpr int digits = 12;

struct Dimension {
  double (*parse)(std::string_view text);
  std::string (*print)(double value);
};

const std::array<Dimension, 5> dimensions{{
    {[](std::string_view text) {
       const auto number = parse_number(text);
       return number ? *number : throw Error({}, "", "");
     },
     [](double value) {
       return value == std::round(value) ? fmt::format("{:.0f}", value + 0.0)
                                         : fmt::format("{:.{}g}", value, digits);
     }},
    {[](std::string_view text) { return static_cast<double>(parse_size(text, {})); },
     [](double value) { return format_exact_size(std::llround(value)); }},
    {[](std::string_view text) { return parse_time(text, {}); },
     [](double value) { return format_time(value, digits); }},
    {[](std::string_view text) { return parse_rate(text, {}); },
     [](double value) { return format_rate(value, digits); }},
    {[](std::string_view text) { return parse_frequency(text, {}); },
     [](double value) { return format_frequency(value, digits); }},
}};

std::optional<double> read(const Dimension& dimension, std::string_view text) {
  try {
    return dimension.parse(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

struct SweepBounds {
  std::string from, to, step, factor;
};

bool starts_as_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('-')) text.remove_prefix(1);
  return text.find_first_of("0123456789") == 0;
}

SweepBounds parts_of(const Document& value) {
  if (value.kind == Document::Kind::Map) {
    value.allow_keys(names_of(range_keys));
    const auto optional = [&](const char* key) {
      return value.find(key) != nullptr ? value.find(key)->as_text() : "";
    };
    return {value.require("from").as_text(), value.require("to").as_text(), optional("step"),
            optional("factor")};
  }
  const std::string& text = value.text;
  const std::size_t dots = text.find("..");
  const std::size_t colon = std::min(text.find(':', dots), text.size());
  SweepBounds range{text.substr(0, dots), text.substr(dots + 2, colon - dots - 2)};
  const std::string_view step =
      trim(std::string_view(text).substr(std::min(colon + 1, text.size())));
  if (step.find_first_of("xX*") == 0) {
    range.factor = step.size() > 1 ? step.substr(1) : step;
  } else {
    range.step = step;
  }
  return range;
}

void write_out(const Document& value, std::vector<Document>& items) {
  const auto refuse = [&](const std::string& cause) {
    return Error(value.where, cause, "write a range as 1..8, 100..1000:100 or 16KiB..1MiB:x2");
  };
  SweepBounds range = parts_of(value);
  if (!range.step.empty() && !range.factor.empty()) {
    throw refuse("the range has both a step and a factor");
  }
  const Dimension* dimension = nullptr;
  for (const Dimension& candidate : dimensions) {
    if (dimension == nullptr && read(candidate, range.from) && read(candidate, range.to) &&
        (range.step.empty() || read(candidate, range.step))) {
      dimension = &candidate;
    }
  }
  if (dimension == nullptr) throw refuse("the range's ends and step are not numbers of one kind");
  const bool plain = dimension == dimensions.data();
  const double from = dimension->parse(range.from);
  const double to = dimension->parse(range.to);
  const bool geometric = !range.factor.empty();
  if (!geometric && range.step.empty() && !plain) throw refuse("a range with units needs a step");

  // The ends say which way the range runs.
  double step = range.step.empty() ? 1 : std::abs(dimension->parse(range.step));
  if (geometric) {
    const double factor = parse_number(range.factor).value_or(0);
    if (factor <= 0 || from <= 0 || to <= 0) {
      throw refuse("a geometric range needs positive ends and a positive factor");
    }
    step = std::abs(std::log(factor));
  }
  if (step == 0) throw refuse("the range never moves");
  const double span = geometric ? std::log(to / from) : to - from;
  const double steps = std::floor(std::abs(span) / step + 1e-9);
  limits::points.check(steps + 1 + static_cast<double>(items.size()), value.where, "the range",
                       "take a larger step, as in 1..1000000:1000 or 1..1000000:x2");
  step = std::copysign(step, span);
  const bool whole = plain && parse_integer(range.from) && parse_integer(range.to) &&
                     range.from.find('.') == std::string::npos;
  std::string last;
  for (int index = 0; index <= steps; ++index) {
    double number = geometric ? from * std::exp(index * step) : from + index * step;
    if (geometric && whole) number = std::round(number);
    if (!geometric && std::abs(number) < 1e-9 * std::abs(step)) number = 0;
    if (std::string text = dimension->print(number); text != last) {
      items.push_back(Document::scalar(text, value.where));
      last = std::move(text);
    }
  }
}

}  // namespace

std::optional<double> magnitude_of(std::string_view text) {
  if (const auto number = parse_number(text)) return number;
  if (!starts_as_number(text)) return std::nullopt;
  for (const Dimension& dimension : dimensions) {
    if (const auto number = read(dimension, text)) return number;
  }
  return std::nullopt;
}

bool is_range(const Document& value) {
  if (value.kind == Document::Kind::Map) return value.find("from") != nullptr;
  const std::size_t dots = value.text.find("..");
  return dots != std::string::npos && starts_as_number(value.text) &&
         starts_as_number(value.text.substr(dots + 2));
}

Document with_ranges_written_out(const Document& values) {
  if (values.kind != Document::Kind::List && !is_range(values)) return values;
  Document list = Document::list(values.where);
  list.key = values.key;
  for (const Document& item : is_range(values) ? std::vector{values} : values.items) {
    if (is_range(item)) {
      write_out(item, list.items);
    } else {
      list.items.push_back(item);
    }
  }
  return list;
}

}  // namespace loopcast
