#include "workloads/params.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/decimal_marks.hpp"
#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "workloads/c/source_text.hpp"
#include "workloads/c/text_expression.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"

namespace loopcast {
namespace {

/// In any of YAML's three spellings.
std::optional<int> truth_of(const std::string& text) {
  if (text == "true" || text == "True" || text == "TRUE") return 1;
  if (text == "false" || text == "False" || text == "FALSE") return 0;
  return std::nullopt;
}

/// A size such as 32 KiB becomes its bytes. Other ways to write a number that C would misread, or
/// reject far from here, are errors.
std::string as_c_number(const Document& setting) {
  const std::string& text = setting.text;
  const std::size_t end = text.find_first_not_of("0123456789.,' \u00a0\u202f");
  if (text.find_first_of("0123456789") != 0) return text;
  const std::string_view number = trim(std::string_view(text).substr(0, end));
  const std::string rest = end == std::string::npos ? "" : lower_case(text.substr(end));
  const auto refuse = [&](const char* doubt) {
    return Error(
        setting.where, fmt::format("{} is {}, {}", setting.key, in_quotes(text), doubt),
        "write it like 1000, 1e6, 1.5, 1 << 20 or 32 KiB; to try several values, sweep them");
  };
  if (!parse_number(number) ||
      (rest.empty() && has_doubtful_mark(number) && number.ends_with("000")))
    throw refuse("whose separator could be a decimal point or set off thousands");
  if (rest == "k" || rest == "m" || rest == "g")
    throw refuse("which could count in 1000s or in 1024s");
  if (rest.starts_with('^') || rest.starts_with("**")) throw refuse("which is no power in C");
  const bool is_size = rest.size() <= 3 && rest.ends_with('b') && rest.find_first_of("kmgtb") == 0;
  return is_size ? std::to_string(parse_size(text, setting.where)) : text;
}

}  // namespace

void Params::set(Document setting) {
  const std::string name = setting.key;
  if (!c::is_identifier(name)) {
    throw Error(setting.where, "unknown parameter " + in_quotes(name),
                "a parameter is named like a C macro or variable");
  }
  setting.text = std::string(trim(setting.as_text()));
  if (setting.text.empty() || setting.text.find_first_of("\n\r\\#;") != std::string::npos) {
    throw Error(setting.where,
                fmt::format("{} cannot be the value of {}", in_quotes(setting.text), name),
                "give a number, a type or an expression on one line");
  }
  setting.text = as_c_number(setting);
  given_.set(name, std::move(setting));
}

void Params::add_constant(const std::string& name, std::string text) {
  constants_[name] = std::move(text);
}

std::map<std::string, std::string> Params::as_c_text() const {
  std::map<std::string, std::string> texts;
  for (const Document& param : given()) {
    std::string text = param.text;
    const auto whole = parse_integer(text);
    // 2.5e6 is a count, but 2.0 is meant to be floating.
    if (whole &&
        (text.find('.') == std::string::npos || text.find_first_of("eE") != std::string::npos))
      text = std::to_string(*whole);
    if (const auto truth = truth_of(text)) text = std::to_string(*truth);
    const bool has_operator = text.find_first_of("+-*/%<>?&|^") != std::string::npos;
    texts[param.key] = has_operator ? "(" + text + ")" : text;
  }
  return texts;
}

ir::ExprPtr Params::evaluate(const std::string& text, const Location& where,
                             std::vector<std::string>& open) const {
  if (const auto whole = parse_integer(text)) return ir::make_integer(*whole, ir::long_type());
  if (const auto truth = truth_of(text)) return ir::make_integer(*truth);
  c::TextScope scope;
  scope.value = [&](const std::string& name) {
    const Document* param = find(name);
    if (param == nullptr && !constants_.contains(name)) {
      std::vector<std::string_view> names;
      for (const Document& each : given()) names.emplace_back(each.key);
      for (const auto& [each, value] : constants_) names.emplace_back(each);
      throw unknown_name(where, "name", name, names);
    }
    if (std::find(open.begin(), open.end(), name) != open.end()) {
      throw Error(where, in_quotes(name) + " is defined in terms of itself", "give it a number");
    }
    open.push_back(name);
    ir::ExprPtr value = param != nullptr ? evaluate(param->text, param->where, open)
                                         : evaluate(constants_.at(name), where, open);
    open.pop_back();
    return value;
  };
  ir::ExprPtr value = c::parse_expression(text, scope, where);
  if (!ir::is_literal(value)) {
    throw Error(where, in_quotes(text) + " has no value", "look for a division by zero");
  }
  return value;
}

ir::ExprPtr Params::evaluate(const Document& scalar) const {
  std::vector<std::string> open;
  return evaluate(scalar.as_text(), scalar.where, open);
}

std::int64_t Params::integer(const Document& scalar) const {
  const ir::ExprPtr value = evaluate(scalar);
  const auto whole = ir::integer_value(ir::make_cast(ir::long_type(), value));
  if (!whole || value->real != std::floor(value->real)) {
    throw Error(scalar.where, "expected a whole number, but found " + in_quotes(scalar.text),
                "for example: 8, 1000 or 1e6");
  }
  return *whole;
}

std::int64_t Params::integer(const Document& scalar, std::int64_t least, std::int64_t most) const {
  const std::int64_t value = integer(scalar);
  if (value < least || value > most) {
    throw Error(
        scalar.where,
        fmt::format("{} is out of range{}", value, scalar.key.empty() ? "" : " for " + scalar.key),
        fmt::format("use a value from {} to {}", least, most));
  }
  return value;
}

ir::ExprPtr Params::value_for(const Document& scalar, const ir::TypePtr& type) const {
  if (!type->is_integer()) return ir::make_cast(type, evaluate(scalar));
  const std::int64_t bits =
      type->kind == ir::Type::Kind::Bool ? 1 : 8 * type->bytes - (type->is_signed ? 1 : 0);
  const std::int64_t most = bits >= 63 ? INT64_MAX : (std::int64_t{1} << bits) - 1;
  return ir::make_integer(integer(scalar, type->is_signed ? -most - 1 : 0, most), type);
}

bool mentions(const Document& node, const std::string& name) {
  const std::string text = " " + node.text + " ";
  for (auto at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    if (!c::is_word_character(text[at - 1]) && !c::is_word_character(text[at + name.size()]))
      return true;
  }
  return std::any_of(node.items.begin(), node.items.end(),
                     [&](const Document& item) { return mentions(item, name); });
}

}  // namespace loopcast
