// Commas and points in numbers, which mean different things in different countries.
#pragma once

#include <string_view>

#include "common/csv.hpp"

namespace loopcast {

/// Whether it is like 1,500 or 1.500, where the mark could be decimal or set off thousands.
bool has_doubtful_mark(std::string_view number);

/// Rewrites the numbers of a table with a decimal point and no marks between thousands. Only a
/// number like 1,500 or 1.500 can be read in two ways. Its point is decimal if the file is
/// separated by commas or has none in its numbers. Its comma is decimal if the file is separated
/// by semicolons and has no point in its numbers. Otherwise this throws.
void use_decimal_points(CsvFile& file, char separator);

}  // namespace loopcast
