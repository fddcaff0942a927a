// The main file's own text, before preprocessing, as tokens that the program's statements point to.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::rewrite {

/// A token is a word, a string, one other character or a whole directive, and goes by its number.
/// Comments are none. `program` must outlive this.
class Tokens {
 public:
  using Place = std::optional<std::size_t>;

  explicit Tokens(const ir::Program& read);

  const ir::Program& program;

  std::string_view text() const { return text_; }
  std::size_t size() const { return tokens_.size(); }
  /// Empty past either end.
  std::string_view at(std::size_t token) const {
    return token < tokens_.size() ? tokens_[token].text : "";
  }
  /// Offsets in the text.
  std::size_t offset_of(const char* place) const { return place - text_.data(); }
  std::size_t start(std::size_t token) const { return offset_of(tokens_[token].text.begin()); }
  std::size_t end(std::size_t token) const { return start(token) + at(token).size(); }
  /// From the token `first` up to the token `after`, with the comments between.
  std::string_view between(std::size_t first, std::size_t after) const {
    return first < after ? text_.substr(start(first), end(after - 1) - start(first)) : "";
  }
  bool is_in_parentheses(std::size_t token) const { return tokens_[token].parentheses > 0; }

  /// None unless a token of the main file starts there.
  Place find(const ir::Position& position) const;
  /// None where a macro or an `#if` hides the end.
  Place after_brackets(std::size_t open) const;
  Place after_statement(std::size_t first) const;
  /// Whether the header after this `for`, which is that of the counted `loop`, is `[type] i = a; i
  /// < b; step` with integers, as OpenMP needs it.
  bool has_plain_header(std::size_t keyword, const ir::Stmt& loop) const;

 private:
  struct Token {
    std::string_view text;
    int parentheses = 0;  ///< How many are open around it.
  };

  std::string_view text_;
  std::vector<std::size_t> line_starts_;
  std::vector<Token> tokens_;
};

bool is_word(std::string_view token);
inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace loopcast::rewrite
