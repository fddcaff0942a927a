#include "workloads/c/clause_text.hpp"

#include "common/text.hpp"
#include "workloads/c/source_text.hpp"

namespace loopcast::c {

std::vector<std::string> split_clause(const std::string& text, char separator) {
  std::vector<std::string> parts(1);
  int depth = 0;
  int questions = 0;
  for (const char character : text) {
    if (character == '(' || character == '[') ++depth;
    if (character == ')' || character == ']') --depth;
    if (depth == 0 && character == separator && questions == 0) {
      parts.emplace_back();
      continue;
    }
    if (depth == 0 && character == '?') ++questions;
    if (depth == 0 && character == ':' && questions > 0) --questions;
    parts.back() += character;
  }
  for (std::string& part : parts) part = std::string(trim(part));
  return parts;
}

std::vector<Clause> clauses_of(const std::string& text) {
  std::vector<Clause> clauses;
  int depth = 0;
  bool in_word = false;
  for (const char character : text) {
    if (character == ')') --depth;
    if (depth > 0 && !clauses.empty()) {
      clauses.back().argument += character;
    } else if (is_word_character(character)) {
      if (!in_word) clauses.emplace_back();
      clauses.back().name += character;
    }
    in_word = depth == 0 && is_word_character(character);
    if (character == '(') ++depth;
  }
  return clauses;
}

}  // namespace loopcast::c
