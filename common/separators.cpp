#include "common/separators.hpp"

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

/// The marks that some number shows to be decimal, since it can be read in no other way.
struct Evidence {
  bool point = false, comma = false;

  /// 0 unless just one is.
  char decimal() const { return point == comma ? '\0' : point ? '.' : ','; }
};

Evidence evidence_in(const CsvFile& file, std::size_t column) {
  Evidence found;
  for (const CsvFile::Row& row : file.rows) {
    const auto number = marked(row.cells[column]);
    if (!number) continue;
    const bool point = number->read('.').has_value(), comma = number->read(',').has_value();
    found.point |= point && !comma;
    found.comma |= comma && !point;
  }
  return found;
}

/// The decimal mark by which to read a number that could be read by either; 0 if it is in doubt.
char decimal_for(const Marked& number, Evidence column, Evidence file, char separator) {
  if (column.decimal() != 0) return column.decimal();
  const bool has_comma = number.body.find(',') != std::string::npos;
  if (!has_comma) return file.comma && separator != ',' ? '\0' : '.';
  // Where commas part the cells, a spreadsheet's decimal mark is the point; with semicolons, the
  // comma.
  if (separator == ',') return file.decimal() == '.' ? '.' : '\0';
  return !file.point && (file.comma || separator == ';') ? ',' : '\0';
}

}  // namespace

bool has_doubtful_mark(std::string_view number) {
  const std::size_t mark = number.find_first_of(".,");
  return mark != std::string_view::npos && mark + 4 == number.size() &&
         is_grouped(number, number[mark]);
}

void use_decimal_points(CsvFile& file, char separator) {
  std::vector<Evidence> columns;
  Evidence all;
  for (std::size_t column = 0; column < file.header.size(); ++column) {
    const Evidence& found = columns.emplace_back(evidence_in(file, column));
    all = {all.point || found.point, all.comma || found.comma};
  }
  for (CsvFile::Row& row : file.rows) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      std::string& cell = row.cells[column];
      const auto number = marked(cell);
      if (!number) continue;
      const auto by_point = number->read('.'), by_comma = number->read(',');
      if (by_point && by_comma && by_point != by_comma) {
        const char decimal = decimal_for(*number, columns[column], all, separator);
        if (decimal == 0) {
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

Error comma_in_number(std::string_view number, const Location& where) {
  return {
      where,
      fmt::format("the comma in {} could be a decimal point, set off thousands or part two values",
                  in_quotes(number)),
      "write numbers like 1500 or 1.5, and put a space after a comma between values"};
}

void refuse_split_numbers(const std::vector<std::string>& items, const Location& where) {
  const auto is_joined = [&](std::size_t at) {
    return at > 0 && at < items.size() && is_digits(trim(items[at - 1])) &&
           !items[at - 1].ends_with(' ') && starts_with_digit(items[at]);
  };
  const bool others_are_spaced =
      items.size() > 2 &&
      std::any_of(items.begin() + 1, items.end(), [](auto& item) { return item.starts_with(' '); });
  for (std::size_t at = 1; at < items.size(); ++at) {
    if (!is_joined(at)) continue;
    const bool is_group = items[at].size() == 3 && items[at][0] == '0' && is_digits(items[at]);
    if (is_group || (others_are_spaced && !is_joined(at - 1) && !is_joined(at + 1)))
      throw comma_in_number(std::string(trim(items[at - 1])) + "," + items[at], where);
  }
}

}  // namespace loopcast
