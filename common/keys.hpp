// A row in a table of the keys that a mapping may have. A reader checks a file against such a
// table, and the file's JSON Schema is made from it.
#pragma once

#include <span>
#include <string_view>

#include "common/suggest.hpp"

namespace loopcast {

enum class Holds {
  Value,          ///< A number or a text.
  Values,         ///< One, or a list.
  Section,        ///< A mapping with the row's `keys`.
  NamedValues,    ///< A mapping from names of the user's to values.
  NamedLists,     ///< A mapping from the user's names to one value or a list.
  NamedSections,  ///< A mapping from the user's names to sections.
  Other,          ///< It has a reader of its own, and a rule of its own in studies/schema.
};

struct Key {
  std::string_view name;
  Holds holds;
  std::string_view help;
  std::span<const Key> (*keys)() = nullptr;
  bool required = false;
};

inline constexpr Key format_key{"format", Holds::Other, "The version of the file format"};

/// For `Key::keys`.
template <const auto& rows>
std::span<const Key> keys_in() {
  return rows;
}

}  // namespace loopcast
