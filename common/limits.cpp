#include "common/limits.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdlib>

#include "common/quantity.hpp"
#include "common/text.hpp"

namespace loopcast {
namespace limits {

constexpr std::int64_t no_ceiling = 1'000'000'000'000'000'000;

const Limit file_size{"LOOPCAST_MAX_FILE_SIZE", "", 1 << 30, std::int64_t{1} << 50};
const Limit nesting{"LOOPCAST_MAX_NESTING", "levels", 64, 400};  // Readers recurse.
const Limit yaml_values{"LOOPCAST_MAX_YAML_VALUES", "values", 500'000, 1'000'000'000};
const Limit extends{"LOOPCAST_MAX_EXTENDS", "files", 32, 400};
const Limit points{"LOOPCAST_MAX_POINTS", "points", 100'000, 1'000'000'000};
const Limit threads{"LOOPCAST_MAX_THREADS", "threads", 4096, 1 << 16};
const Limit ranks{"LOOPCAST_MAX_RANKS", "ranks", 1 << 20, 1 << 24};
const Limit cache_lines{"LOOPCAST_MAX_CACHE_LINES", "lines", 1 << 26, 1 << 30};
const Limit array_values{"LOOPCAST_MAX_ARRAY_VALUES", "values", 1 << 28, INT32_MAX};
const Limit columns{"LOOPCAST_MAX_COLUMNS", "columns", 500, 100'000};
const Limit work{"LOOPCAST_MAX_WORK", "simulated iterations", 1'000'000'000'000, no_ceiling};
const Limit open_loop{"LOOPCAST_MAX_OPEN_LOOP", "iterations", 200'000'000, no_ceiling};

std::span<const Limit* const> all() {
  static constexpr std::array table{&file_size,    &nesting, &yaml_values, &extends,
                                    &points,       &threads, &ranks,       &cache_lines,
                                    &array_values, &columns, &work,        &open_loop};
  return table;
}

}  // namespace limits

namespace {

std::string amount(const Limit& limit, std::int64_t count) {
  return limit.unit.empty() ? format_size(count) : fmt::format("{} {}", count, limit.unit);
}

}  // namespace

std::int64_t Limit::value() const {
  const char* given = std::getenv(variable);
  if (given == nullptr || *given == '\0') return usual;
  const std::int64_t number = unit.empty()
                                  ? static_cast<std::int64_t>(parse_size(given, {variable}))
                                  : parse_integer(given).value_or(0);
  if (number >= 1 && number <= ceiling) return number;
  throw Error({variable}, "the limit cannot be " + in_quotes(given),
              "give from 1 to " + amount(*this, ceiling));
}

Error Limit::passed(const Location& where, std::string_view subject,
                    std::string_view instead) const {
  return {where, fmt::format("{} passes the limit of {}", subject, amount(*this, value())),
          fmt::format("{}; or, to raise the limit, set {} in the environment", instead, variable)};
}

void Limit::check(double count, const Location& where, std::string_view subject,
                  std::string_view instead) const {
  if (count > static_cast<double>(value())) throw passed(where, subject, instead);
}

}  // namespace loopcast
