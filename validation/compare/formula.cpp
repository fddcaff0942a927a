// Recursive descent into postfix steps.
#include "validation/compare/formula.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "common/text.hpp"

namespace loopcast {

class Formula::Parser {
 public:
  Parser(std::string_view text, Formula& formula) : text_(text), rest_(text), formula_(formula) {}

  void parse() {
    constexpr std::size_t longest = 1000;
    if (text_.size() > longest) fail("it has over 1000 characters");
    sum();
    if (!trim(rest_).empty()) fail("an operator is missing before " + in_quotes(trim(rest_)));
  }

 private:
  [[noreturn]] void fail(const std::string& why) const {
    throw Error(formula_.where_, "cannot read the formula " + in_quotes(text_) + ": " + why,
                "use numbers, columns, + - * / and parentheses, as in \"[time (ms)] / 1000\"");
  }

  /// The next character, consumed, if it is one of these; otherwise 0.
  char take(std::string_view symbols) {
    rest_ = trim(rest_);
    if (rest_.empty() || symbols.find(rest_[0]) == std::string_view::npos) return 0;
    return std::exchange(rest_, rest_.substr(1))[0];
  }

  void sum() {
    product();
    while (const char symbol = take("+-")) {
      product();
      formula_.steps_.push_back({symbol});
    }
  }

  void product() {
    operand();
    while (const char symbol = take("*/")) {
      operand();
      formula_.steps_.push_back({symbol});
    }
  }

  void operand() {
    if (take("(") != 0) {
      sum();
      if (take(")") == 0) fail("a parenthesis is left open");
      return;
    }
    Step& step = formula_.steps_.emplace_back();
    std::size_t length = 0;
    if (take("[") != 0) {
      length = rest_.find(']') + 1;
      if (length < 2) fail("a square bracket is left open or empty");
      step.name = rest_.substr(0, length - 1);
    } else if (!rest_.empty() && std::isalpha(static_cast<unsigned char>(rest_[0])) != 0) {
      const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
      length = std::find_if_not(rest_.begin(), rest_.end(), is_in_name) - rest_.begin();
      step.name = rest_.substr(0, length);
    } else {
      const auto read = std::from_chars(rest_.data(), rest_.data() + rest_.size(), step.number);
      if (read.ec != std::errc()) fail("a number or a name is missing");
      length = read.ptr - rest_.data();
    }
    rest_.remove_prefix(length);
  }

  std::string_view text_, rest_;
  Formula& formula_;
};

Formula::Formula(const std::string& text, Location where) : where_(std::move(where)) {
  Parser(text, *this).parse();
}

std::vector<std::string> Formula::names() const {
  std::vector<std::string> names;
  for (const Step& step : steps_) {
    if (!step.name.empty()) names.push_back(step.name);
  }
  return names;
}

double Formula::evaluate(const std::function<double(const std::string&)>& value_of) const {
  std::vector<double> stack;
  for (const Step& step : steps_) {
    if (step.symbol == 0) {
      stack.push_back(step.name.empty() ? step.number : value_of(step.name));
      continue;
    }
    const double right = stack.back();
    stack.pop_back();
    double& left = stack.back();
    left = step.symbol == '+'   ? left + right
           : step.symbol == '-' ? left - right
           : step.symbol == '*' ? left * right
                                : left / right;
  }
  return stack.back();
}

}  // namespace loopcast
