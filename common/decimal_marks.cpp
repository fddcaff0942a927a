#include "common/decimal_marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "common/quantity.hpp"
#include "common/text.hpp"

namespace loopcast {
namespace {

constexpr std::string_view digits = "0123456789";

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of(digits) == std::string_view::npos;
}

bool starts_with_digit(std::string_view text) { return is_digits(text.substr(0, 1)); }

/// Whether `mark` parts it into thousands, as in 12,345,678.
bool is_grouped(std::string_view text, char mark) {
  const auto groups = split(text, mark);
  return groups.size() > 1 && std::ranges::all_of(groups, is_digits) && groups[0].size() <= 3 &&
         groups[0][0] != '0' && std::all_of(groups.begin() + 1, groups.end(), [](auto group) {
           return group.size() == 3;
         });
}

char other_mark(char mark) { return mark == ',' ? '.' : ','; }

/// A cell that holds a number with a mark in it, and perhaps a sign, an exponent and a unit.
struct Marked {
  std::string sign, body, rest;

  /// The cell in plain form if `decimal` is the decimal mark; none if it cannot be.
  std::optional<std::string> read(char decimal) const {
    const auto parts = split(body, decimal);
    std::string whole(parts[0]);
    for (const char mark : {other_mark(decimal), ' ', '\''}) {
      if (is_grouped(whole, mark)) std::erase(whole, mark);
    }
    if (parts.size() > 2 || !is_digits(whole) || (parts.size() == 2 && !is_digits(parts[1])))
      return std::nullopt;
    return sign + whole + (parts.size() == 2 ? "." + std::string(parts[1]) : "") + rest;
  }
};

std::optional<Marked> marked(std::string cell) {
  const std::size_t start = cell.starts_with('-') || cell.starts_with('+') ? 1 : 0;
  if (!starts_with_digit(std::string_view(cell).substr(start))) return std::nullopt;
  for (const std::string_view space : {"\u00a0", "\u202f"}) {
    for (std::size_t at = 0; (at = cell.find(space, at)) != std::string::npos;)
      cell.replace(at, space.size(), " ");
  }
  const std::size_t end =
      cell.find_last_of(digits, cell.find_first_not_of("0123456789.,' ", start)) + 1;
  Marked number{cell.substr(0, start), cell.substr(start, end - start), cell.substr(end)};
  const bool is_unit = number.rest.find_first_of("0123456789.,") == std::string::npos;
  if (is_digits(number.body) || !(is_unit || parse_number("1" + number.rest))) return std::nullopt;
  return number;
}

/// The mark that is decimal in a number like 1,500 or 1.500; 0 if the file leaves it in doubt.
char decimal_mark(const CsvFile& file, char separator) {
  if (separator == ',') return '.';
  std::string numbers;
  for (const CsvFile::Row& row : file.rows) {
    for (const std::string& cell : row.cells) {
      const auto number = marked(cell);
      if (number && (number->read('.') || number->read(','))) numbers += number->body;
    }
  }
  if (numbers.find(',') == std::string::npos) return '.';
  return separator == ';' && numbers.find('.') == std::string::npos ? ',' : '\0';
}

}  // namespace

bool has_doubtful_mark(std::string_view number) {
  const std::size_t mark = number.find_first_of(".,");
  return mark != std::string_view::npos && mark + 4 == number.size() &&
         is_grouped(number, number[mark]);
}

void use_decimal_points(CsvFile& file, char separator) {
  const char decimal = decimal_mark(file, separator);
  for (CsvFile::Row& row : file.rows) {
    for (std::string& cell : row.cells) {
      const auto number = marked(cell);
      if (!number) continue;
      const auto by_point = number->read('.'), by_comma = number->read(',');
      if (by_point && by_comma && by_point != by_comma) {
        if (number->body.find(decimal) == std::string::npos) {
          throw Error(
              file.where(row),
              fmt::format("the separator in {} could be a decimal point or set off thousands",
                          in_quotes(cell)),
              "save the numbers without thousands separators, and with decimal points");
        }
        cell = decimal == '.' ? *by_point : *by_comma;
      } else if (by_point) {
        cell = *by_point;
      } else if (by_comma && separator != ',') {  // Or "1,0" may well be a list.
        cell = *by_comma;
      }
    }
  }
}

}  // namespace loopcast
