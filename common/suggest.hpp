// What to say about a name that is not known: the nearest one, and the choices.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.hpp"

namespace loopcast {

/// The choice that `name` is most likely a slip for, if any is close. Case is ignored.
std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string_view>& choices);

/// "unknown KIND 'NAME'", with the remedy "did you mean 'X'? the choices are A, B, C".
Error unknown_name(const Location& where, std::string_view kind, std::string_view name,
                   const std::vector<std::string_view>& choices);

/// The `name` of each row of a table, as choices. The views point into the table.
template <class Table>
std::vector<std::string_view> names_of(const Table& table) {
  std::vector<std::string_view> names;
  names.reserve(std::size(table));
  for (const auto& row : table) names.emplace_back(row.name);
  return names;
}

/// The row of `table` whose `name` this is; throws `unknown_name` if there is none.
template <class Table>
const auto& find_named(const Table& table, std::string_view name, std::string_view kind,
                       const Location& where) {
  for (const auto& row : table)
    if (row.name == name) return row;
  throw unknown_name(where, kind, name, names_of(table));
}

}  // namespace loopcast
