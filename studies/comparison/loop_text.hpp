// What a loop says, apart from where it stands and how it is laid out.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace loopcast::comparison {

/// The texts are tokens with a space after each, and have no comments or directives.
struct LoopText {
  std::string statement;  ///< The loop, with all that is inside it.
  std::string before;     ///< The few tokens next to it.
  std::string after;
  /// What it works on: its words, but for keywords, numbers, and the counters and bounds of loops.
  std::set<std::string> names;
};

/// The loop that has `lines_above` it in `source`, if that has such a line. The name of the `file`
/// tells Fortran from C and C++.
std::optional<LoopText> loop_text(const std::string& file, std::string_view source,
                                  std::int64_t lines_above);

/// The share of their names that two loops have in common (Dice's coefficient), from 0 to 1.
double likeness(const LoopText& a, const LoopText& b);

}  // namespace loopcast::comparison
