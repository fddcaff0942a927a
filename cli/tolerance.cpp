#include "cli/tolerance.hpp"

#include <fmt/core.h>

#include "common/quantity.hpp"
#include "common/text.hpp"

namespace loopcast::cli {

std::optional<double> tolerance_from(const Arguments& arguments) {
  if (!arguments.has("--tolerance")) return std::nullopt;
  const std::string given = arguments.value("--tolerance");
  const std::string_view text = trim(given);
  const bool is_percent = text.ends_with('%');
  const auto number = parse_number(trim(text.substr(0, text.size() - (is_percent ? 1 : 0))));
  if (number && *number > 1 && !is_percent) {
    throw Error({"--tolerance"}, in_quotes(given) + " could be a percentage or a share",
                fmt::format("write {}% or {}%", text, format_number(100 * *number)));
  }
  if (number && *number >= 0) return is_percent ? *number / 100 : *number;
  throw Error({"--tolerance"}, in_quotes(given) + " is not a tolerance",
              "give a percentage such as 15%, or a share such as 0.15");
}

}  // namespace loopcast::cli
