// Arithmetic on named numbers, which turns a published column into one of our figures.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/error.hpp"

namespace loopcast {

/// Numbers, names, + - * / and parentheses. A name with other characters than letters, digits and
/// underscores goes in square brackets: `[time (ms)] / 1000`.
class Formula {
 public:
  /// Throws Error at `where`.
  Formula(const std::string& text, Location where);

  const Location& where() const { return where_; }
  std::vector<std::string> names() const;
  double evaluate(const std::function<double(const std::string&)>& value_of) const;

 private:
  class Parser;
  struct Step {
    char symbol = 0;  ///< An operator, or 0 for an operand.
    double number = 0;
    std::string name;
  };

  std::vector<Step> steps_;  ///< Each operator follows its operands.
  Location where_;
};

}  // namespace loopcast
