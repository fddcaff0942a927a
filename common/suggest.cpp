#include "common/suggest.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"

namespace loopcast {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours that turn one into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector table(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t i = 0; i <= from.size(); ++i) {
    for (std::size_t j = 0; j <= to.size(); ++j) {
      std::size_t& cell = table[i][j];
      cell = i + j;
      if (i == 0 || j == 0) continue;
      cell = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                       table[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        cell = std::min(cell, table[i - 2][j - 2] + 1);
    }
  }
  return table.back().back();
}

}  // namespace

std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string_view>& choices) {
  constexpr std::size_t longest = 200;
  const std::string typed = lower_case(name.substr(0, longest));
  std::optional<std::string> nearest;
  std::pair<bool, std::size_t> best{true, longest};
  for (const std::string_view choice : choices) {
    const std::string known = lower_case(choice.substr(0, longest));
    const std::size_t distance = edit_distance(typed, known);
    const std::size_t shorter = std::min(typed.size(), known.size());
    const bool slip = distance < shorter && distance <= std::max<std::size_t>(1, known.size() / 3);
    const bool part = shorter >= 3 && (known.find(typed) != std::string::npos ||
                                       typed.find(known) != std::string::npos);
    const std::pair rank{!slip, distance};
    if ((slip || part) && rank < best) {
      best = rank;
      nearest = choice;
    }
  }
  return nearest;
}

Error unknown_name(const Location& where, std::string_view kind, std::string_view name,
                   const std::vector<std::string_view>& choices) {
  constexpr std::size_t most_listed = 40;
  std::string remedy;
  if (const auto nearest = nearest_name(name, choices))
    remedy = fmt::format("did you mean '{}'? ", *nearest);
  if (choices.empty()) {
    remedy = "there are none to choose from here";
  } else {
    auto listed = choices;
    listed.resize(std::min(choices.size(), most_listed));
    remedy +=
        (choices.size() == 1 ? "the only choice is " : "the choices are ") + join(listed, ", ");
    if (choices.size() > most_listed)
      remedy += fmt::format(" and {} more", choices.size() - most_listed);
  }
  return {where, fmt::format("unknown {} {}", kind, in_quotes(name)), remedy};
}

}  // namespace loopcast
