#include "workloads/c/text_expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <map>
#include <memory>
#include <utility>

#include "workloads/c/source_text.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::c {
namespace {

using ir::ExprPtr;
using ir::Operator;

constexpr std::size_t longest_text = 2000;

class Parser {
 public:
  Parser(std::string_view text, const TextScope& scope, const Location& where)
      : text_(text), rest_(text), scope_(scope), where_(where) {}

  ExprPtr whole() {
    if (text_.size() > longest_text) fail();
    ExprPtr value = conditional();
    if (!peek().empty()) fail();
    return value;
  }

 private:
  [[noreturn]] void fail() const {
    throw Error(where_, fmt::format("cannot read '{}' as an expression", text_.substr(0, 80)),
                "use numbers, names, C's operators, min and max");
  }

  std::string_view peek() {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\n")));
    return rest_;
  }

  bool accept(std::string_view symbol) {
    if (!peek().starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) fail();
  }

  std::string word() {
    peek();
    std::string name(rest_.begin(), std::ranges::find_if_not(rest_, is_word_character));
    rest_.remove_prefix(name.size());
    return name;
  }

  ExprPtr conditional() {
    ExprPtr condition = binary(ir::precedence(Operator::Or));
    if (!accept("?")) return condition;
    const ExprPtr then = conditional();
    expect(":");
    const ExprPtr otherwise = conditional();
    const ir::TypePtr type = ir::common_type(then->type, otherwise->type);
    return ir::make_conditional(condition, ir::make_cast(type, then),
                                ir::make_cast(type, otherwise));
  }

  ExprPtr binary(int loosest) {
    ExprPtr left = unary();
    while (true) {
      Operator op = ir::binary_operator(peek().substr(0, 2));
      if (op == Operator::None) op = ir::binary_operator(peek().substr(0, 1));
      if (ir::precedence(op) < loosest) return left;
      accept(ir::spelling(op));
      left = ir::make_converted(op, left, binary(ir::precedence(op) + 1));
    }
  }

  /// An arithmetic type in parentheses, or null with nothing consumed.
  ir::TypePtr type_name() {
    static const std::map<std::string, ir::TypePtr> types{
        {"char", ir::integer_type(1)},  {"short", ir::integer_type(2)},
        {"int", ir::integer_type()},    {"unsigned", ir::integer_type(4, false)},
        {"signed", ir::integer_type()}, {"long", ir::long_type()},
        {"size_t", ir::size_type()},    {"float", ir::float_type(4)},
        {"double", ir::float_type()}};
    const std::string_view start = rest_;
    ir::TypePtr type;
    if (accept("(")) {
      bool is_unsigned = false;
      for (auto found = types.find(word()); found != types.end(); found = types.find(word())) {
        const bool only_qualifies = found->first == "int" || found->first.ends_with("signed");
        is_unsigned |= found->first == "unsigned";
        if (!type || !only_qualifies) type = found->second;
        if (is_unsigned) type = ir::integer_type(type->bytes, false);
      }
    }
    if (type && accept(")")) return type;
    rest_ = start;
    return nullptr;
  }

  ExprPtr unary() {
    if (peek().starts_with("++")) fail();
    if (accept("+")) return unary();
    for (const Operator op : {Operator::Negate, Operator::Not, Operator::BitNot}) {
      if (!accept(ir::spelling(op))) continue;
      if (op == Operator::Negate && rest_.starts_with('-')) fail();
      const ExprPtr operand = unary();
      if (!operand->type->is_integer()) return ir::make_unary(op, operand);
      const ir::TypePtr promoted = ir::common_type(operand->type, operand->type);
      return ir::make_unary(op, ir::make_cast(promoted, operand));
    }
    if (accept("*")) return pointee(unary());
    if (const ir::TypePtr type = type_name()) return ir::make_cast(type, unary());
    ExprPtr value = primary();
    while (true) {
      if (accept("[")) {
        if (!value->type->element) fail();
        value = ir::make_index(value, conditional());
        expect("]");
      } else if (accept("->")) {
        value = member(pointee(value));
      } else if (accept(".")) {
        value = member(value);
      } else {
        return value;
      }
    }
  }

  ExprPtr pointee(const ExprPtr& pointer) const {
    if (!pointer->type->element) fail();
    return ir::make_expr(ir::Expr::Kind::Dereference, pointer->type->element, {ir::decay(pointer)});
  }

  ExprPtr member(const ExprPtr& base) {
    if (!base->type->is_record() || scope_.records == nullptr) fail();
    const std::string name = word();
    const std::vector<ir::Field>& fields = (*scope_.records)[base->type->record].fields;
    const auto field = std::ranges::find(fields, name, &ir::Field::name);
    if (field == fields.end()) fail();
    return std::make_shared<const ir::Expr>(ir::Expr{.kind = ir::Expr::Kind::Member,
                                                     .type = field->type,
                                                     .id = static_cast<int>(field - fields.begin()),
                                                     .operands = {base}});
  }

  ExprPtr number() {
    const std::string digits(rest_);
    char* integer_end = nullptr;
    char* real_end = nullptr;
    const double real = std::strtod(digits.c_str(), &real_end);
    errno = 0;
    const std::int64_t integer = std::strtoll(digits.c_str(), &integer_end, 0);
    const bool is_real = real_end > integer_end;
    if (real_end == digits.c_str() || (!is_real && errno != 0)) fail();
    const std::string_view literal =
        rest_.substr(0, std::max(real_end, integer_end) - digits.c_str());
    rest_.remove_prefix(literal.size());
    const std::string_view suffix = rest_.substr(0, rest_.find_first_not_of("uUlLfF"));
    rest_.remove_prefix(suffix.size());
    if (!is_real && !scope_.typed_as_in_c) return ir::make_integer(integer, ir::long_type());
    if (!is_real) {
      const bool is_unsigned = suffix.find_first_of("uU") != std::string_view::npos ||
                               (literal.starts_with('0') && integer >> 31 == 1);
      const bool is_long = suffix.find_first_of("lL") != std::string_view::npos ||
                           integer >> (is_unsigned ? 32 : 31) != 0;
      return ir::make_integer(integer, ir::integer_type(is_long ? 8 : 4, !is_unsigned));
    }
    if (scope_.typed_as_in_c) return ir::make_float(real);
    // 1e6 is how people write a count.
    const bool is_count = literal.find('.') == std::string_view::npos && real == std::floor(real);
    return is_count ? ir::make_cast(ir::long_type(), ir::make_float(real)) : ir::make_float(real);
  }

  ExprPtr primary() {
    if (accept("(")) {
      ExprPtr inner = conditional();
      expect(")");
      return inner;
    }
    if (peek().empty()) fail();
    if (std::isdigit(static_cast<unsigned char>(rest_[0])) != 0 || rest_[0] == '.') return number();
    const std::string name = word();
    if (name.empty()) fail();
    if (name == "sizeof") {
      const ir::TypePtr type = type_name();
      ExprPtr size = ir::size_of(type ? type : unary()->type);
      if (!size) fail();
      return size;
    }
    if (!accept("(")) return scope_.value(name);
    std::vector<ExprPtr> arguments;
    while (!accept(")")) {
      if (!arguments.empty()) expect(",");
      arguments.push_back(conditional());
    }
    if ((name == "min" || name == "max") && arguments.size() == 2) {
      return ir::make_converted(name == "min" ? Operator::Min : Operator::Max, arguments[0],
                                arguments[1]);
    }
    if (!scope_.call) fail();
    return scope_.call(name, std::move(arguments));
  }

  std::string_view text_;
  std::string_view rest_;
  const TextScope& scope_;
  const Location& where_;
};

}  // namespace

ExprPtr parse_expression(std::string_view text, const TextScope& scope, const Location& where) {
  return Parser(text, scope, where).whole();
}

}  // namespace loopcast::c
