// Finds loops and their directives in a main file's text, and makes the small edits of which
// larger ones consist.
#pragma once

#include <optional>
#include <string>

#include "workloads/dependence/report.hpp"
#include "workloads/rewrite/revision.hpp"
#include "workloads/transform/tokens.hpp"

namespace loopcast::rewrite {

/// A counted `for` loop that is written out, with a plain header. The numbers are tokens'.
struct LoopText {
  std::size_t keyword = 0;
  std::size_t body = 0;
  std::optional<std::size_t> after;      ///< None if a macro or an `#if` hides its end.
  std::optional<std::size_t> directive;  ///< The pragma just before it.
};

/// `program` must outlive it.
class Editor : public transform::Tokens {
 public:
  explicit Editor(const ir::Program& edited) : Tokens(edited), program(edited) {}

  const ir::Program& program;

  const ir::Stmt& loop(int id) const;
  std::optional<LoopText> locate(const ir::Stmt& loop) const;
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
  /// A line end, and the indentation of the token's line.
  std::string new_line(std::size_t token) const;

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
  Edit insert_line_before(std::size_t token, const std::string& line) const;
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
  bool starts_line(std::size_t token) const;
};

}  // namespace loopcast::rewrite
