#include "workloads/transform/source_layout.hpp"

namespace loopcast::transform {

std::string SourceLayout::obstacle(const ir::Stmt& loop) const {
  if (loop.position.file != 0) return "it is in an included file";
  const Tokens::Place keyword = tokens_.find(loop.position);
  if (keyword && tokens_.at(*keyword) == "while") return "OpenMP needs it written as a for loop";
  if (!keyword || tokens_.at(*keyword) != "for" || tokens_.is_in_parentheses(*keyword))
    return "it is written inside a macro";
  const std::string_view before = tokens_.at(*keyword - 1);
  const bool after_pragma =
      (before.starts_with('#') && contains(before, "pragma") && !contains(before, "scop")) ||
      (before == ")" && tokens_.at(*keyword - 4) == "_Pragma");
  if (after_pragma) return "another pragma applies to it";
  if (!tokens_.has_plain_header(*keyword, loop)) {
    return "OpenMP needs its header written as for (i = first; i < limit; i += step), with "
           "integers";
  }
  return "";
}

bool SourceLayout::are_neighbours(const ir::Stmt& first, const ir::Stmt& second) const {
  const std::size_t keyword = *tokens_.find(first.position);
  const Tokens::Place next = tokens_.find(second.position);
  // A label or a case would end up outside the braces of the region.
  return tokens_.at(keyword - 1) != ":" && tokens_.after_statement(keyword) == next &&
         tokens_.after_statement(*next);
}

bool SourceLayout::starts_statement(const ir::Position& position) const {
  const Tokens::Place first = tokens_.find(position);
  return first && !tokens_.is_in_parentheses(*first) &&
         (contains(";{})", tokens_.at(*first - 1)) || tokens_.at(*first - 1) == "else") &&
         (!is_word(tokens_.at(*first)) || contains("[.-", tokens_.at(*first + 1)));
}

std::size_t SourceLayout::start(const ir::Position& statement) const {
  return tokens_.start(*tokens_.find(statement));
}

std::size_t SourceLayout::end(const ir::Position& loop) const {
  return tokens_.end(*tokens_.after_statement(*tokens_.find(loop)) - 1);
}

}  // namespace loopcast::transform
