// The limits that turn a slip into a quick error, and the environment variables that raise them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "common/error.hpp"

namespace loopcast {

struct Limit {
  const char* variable;
  std::string_view unit;  ///< What it counts; empty for bytes.
  std::int64_t usual;
  std::int64_t ceiling;  ///< The most that the code is made for.

  /// The variable's value if it is set, and else the usual one.
  std::int64_t value() const;
  /// "SUBJECT passes the limit of N UNIT", with `instead` and the variable as the remedy.
  Error passed(const Location& where, std::string_view subject, std::string_view instead) const;
  /// Throws that if `count` is above the limit.
  void check(double count, const Location& where, std::string_view subject,
             std::string_view instead) const;
};

namespace limits {

extern const Limit file_size, nesting, yaml_values, extends, points, threads, ranks, cache_lines,
    array_values, columns, work, open_loop;

std::span<const Limit* const> all();

}  // namespace limits
}  // namespace loopcast
