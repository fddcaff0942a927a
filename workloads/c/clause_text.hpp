// Cuts the text of an OpenMP directive into its parts.
#pragma once

#include <string>
#include <vector>

namespace loopcast::c {

/// A word of a directive, with what is in the parentheses after it.
struct Clause {
  std::string name;
  std::string argument;
};

std::vector<Clause> clauses_of(const std::string& text);

/// Splits at the separators that are outside brackets and are not the colon of a ?:.
std::vector<std::string> split_clause(const std::string& text, char separator);

}  // namespace loopcast::c
