#include "workloads/c/clause_text.hpp"

#include "common/text.hpp"
#include "workloads/c/source_text.hpp"

namespace loopcast::c {

std::vector<std::string> split_clause(const std::string& text, char separator) {
  std::vector<std::string> parts;
  int questions = 0;
  for (std::size_t start = 0, at = 0; at <= text.size(); ++at) {
    at = find_outside_brackets(text, at, std::string{separator, '?', ':'});
    if (at == text.size() || (text[at] == separator && questions == 0)) {
      parts.emplace_back(trim(std::string_view(text).substr(start, at - start)));
      start = at + 1;
    }
    if (text[at] == '?') ++questions;
    if (text[at] == ':' && questions > 0) --questions;
  }
  return parts;
}

std::vector<Clause> clauses_of(const std::string& text) {
  std::vector<Clause> clauses;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    end = text[at] == '(' ? find_outside_brackets(text, at + 1, ")") : piece_end(text, at);
    const std::string piece = text.substr(at, end - at);
    if (is_word_character(piece[0])) clauses.push_back({piece});
    if (piece[0] == '(' && !clauses.empty()) clauses.back().argument += piece.substr(1);
  }
  return clauses;
}

}  // namespace loopcast::c
