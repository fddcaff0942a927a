// Where the loops of the main file lie in its text, and whether a directive can stand before them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::transform {

/// `program` must outlive it.
class SourceLayout {
 public:
  explicit SourceLayout(const ir::Program& program);

  /// Why `#pragma omp for` cannot be written before the loop; empty if it can.
  std::string obstacle(const ir::Stmt& loop) const;
  /// Whether only comments lie between the two loops, and the end of the second is plain to see.
  bool are_neighbours(const ir::Stmt& first, const ir::Stmt& second) const;

  /// Whether an update that is written out, not made by a macro, starts here.
  bool starts_statement(const ir::Position& position) const;

  /// Offsets in the text, for a statement that has no obstacle; `end` for one of two neighbours.
  std::size_t start(const ir::Position& statement) const;
  std::size_t end(const ir::Position& loop) const;

 private:
  struct Token {
    std::string_view text;  ///< A word, a string, one other character or a whole directive.
    int parentheses = 0;    ///< How many are open around it.
  };
  using Place = std::optional<std::size_t>;  ///< The number of a token.

  std::string_view at(std::size_t token) const {
    return token < tokens_.size() ? tokens_[token].text : "";
  }
  Place find(const ir::Position& position) const;
  Place after_brackets(std::size_t open) const;
  Place after_statement(std::size_t first) const;
  bool has_plain_header(std::size_t keyword, const std::string& counter) const;

  const ir::Program& program_;
  std::string_view text_;
  std::vector<std::size_t> line_starts_;
  std::vector<Token> tokens_;
};

}  // namespace loopcast::transform
