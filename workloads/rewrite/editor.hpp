// Finds loops and their directives in a main file's text, and makes the small edits of which larger
// ones consist.
#pragma once

#include <optional>
#include <string>

#include "workloads/ir/walk.hpp"
#include "workloads/rewrite/revision.hpp"
#include "workloads/rewrite/tokens.hpp"

namespace loopcast::rewrite {

/// A counted `for` loop that is written out, with a plain header. The numbers are tokens'.
struct LoopText {
  std::size_t keyword = 0;
  std::size_t body = 0;
  std::optional<std::size_t> after;      ///< None if a macro or an `#if` hides its end.
  std::optional<std::size_t> directive;  ///< The pragma just before it.
};

/// Whoever edits a file makes one from the program that was read from it, which must outlive it. It
/// never changes the text: its functions return edits, whose offsets all refer to the text as it
/// was read. The caller collects them and hands them to a `Revision` at once. Further edits need
/// the revised text to be read again, and a new editor.
class Editor : public Tokens {
 public:
  using Tokens::Tokens;

  const ir::Stmt& loop(int id) const { return *loop_with_id(program, id).stmt; }
  /// Why the loop's header cannot be edited or given a directive; empty if it can.
  std::string obstacle(const ir::Stmt& loop) const;
  /// None if there is an obstacle.
  std::optional<LoopText> locate(const ir::Stmt& loop) const;
  /// Whether the token comes first in a statement of a block.
  bool starts_statement(std::size_t token) const;
  std::string header(const LoopText& loop) const {
    return std::string(between(loop.keyword, loop.body));
  }
  bool is_directive(std::size_t token) const { return at(token).starts_with('#'); }
  /// Whether it is an OpenMP directive that has this word.
  bool is_openmp(std::size_t token, std::string_view word = "omp") const;
  /// The tokens in a range that are this name, and no member of a struct.
  std::vector<std::size_t> mentions(std::string_view name, std::size_t first,
                                    std::size_t after) const;
  /// Whether a macro that the range uses has this name in its text, other than as a parameter.
  bool hides_in_macro(std::string_view name, std::size_t first, std::size_t after) const;
  /// That of the token's line.
  std::string indentation(std::size_t token) const { return margin_at(start(token)); }
  std::string new_line(std::size_t token) const { return '\n' + indentation(token); }

  Edit replace(std::size_t first, std::size_t after, std::string with) const {
    return {start(first), end(after - 1), std::move(with)};
  }
  /// With their line, if they have it to themselves.
  Edit remove(std::size_t first, std::size_t after) const;
  Edit insert_before(std::size_t token, std::string words) const {
    return {start(token), start(token), std::move(words)};
  }
  Edit insert_after(std::size_t token, std::string words) const {
    return {end(token), end(token), std::move(words)};
  }
  /// After the token and any comment on its line, as new lines that start with `words`.
  Edit append_lines(std::size_t token, std::string words) const;
  /// Puts whole lines at the start or the end of a token, and splits its line only if it has to.
  /// With `keep_numbers`, a #line directive then gives the text that follows the number that it
  /// had.
  Edit insert_lines(std::size_t offset, std::vector<std::string> lines,
                    bool keep_numbers = false) const;
  Edit insert_line_before(std::size_t token, const std::string& line) const {
    return insert_lines(start(token), {indentation(token) + line});
  }
  Edit add_clause(std::size_t directive, const std::string& clause) const;
  /// Adds the clause in place of any of its kind.
  Edit set_clause(std::size_t directive, const std::string& clause) const;
  /// Takes the names out of the directive's lists of one kind, such as `shared`. A list that is
  /// left empty goes too.
  Edits unlist(std::size_t directive, std::string_view kind,
               const std::vector<std::string>& names) const;
  /// The offset just past a word of the directive.
  std::optional<std::size_t> after_word(std::size_t directive, std::string_view word) const;

 private:
  /// The directive's words and other characters, without blanks and comments.
  std::vector<std::string_view> pieces(std::size_t directive) const;
  std::size_t line_start(std::size_t offset) const {
    return text().substr(0, offset).rfind('\n') + 1;
  }
  /// The blanks with which the line that holds `offset` starts.
  std::string margin_at(std::size_t offset) const;
  bool starts_line(std::size_t offset) const {
    return line_start(offset) + margin_at(offset).size() == offset;
  }
  /// The end of the line, if only blanks and whole comments lie between `offset` and that.
  std::optional<std::size_t> line_end_after(std::size_t offset) const;
};

}  // namespace loopcast::rewrite
