// Commas and points in numbers, which mean different things in different countries.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/csv.hpp"

namespace loopcast {

/// Whether it is like 1,500 or 1.500, where the mark could be decimal or set off thousands.
bool has_doubtful_mark(std::string_view number);

/// Rewrites the numbers of a table with a decimal point and no marks between thousands. A column
/// shows which mark is decimal, or else the rest of the file does. Throws where neither does.
void use_decimal_points(CsvFile& file, char separator);

/// Throws if the commas of a list seem to be inside numbers, as in `1,000` or `0,5, 1,5`. Each item
/// keeps any space that followed its comma.
void refuse_split_numbers(const std::vector<std::string>& items, const Location& where);

/// For a comma between digits that cannot be told from a separator.
Error comma_in_number(std::string_view number, const Location& where);

}  // namespace loopcast
