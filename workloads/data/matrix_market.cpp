// Reads the Matrix Market exchange format (Boisvert, Pozo and Remington, NISTIR 5935, 1996).
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

#include "common/decimal_marks.hpp"
#include "common/limits.hpp"
#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "workloads/data/matrix.hpp"

namespace loopcast {
namespace {

class Lines {
 public:
  Lines(std::string_view text, const std::string& file) : rest_(text), where_{file} {}

  const Location& where() const { return where_; }
  const std::vector<std::string_view>& words() const { return words_; }

  /// Moves to the next line that holds words; false at the end.
  bool advance() {
    words_.clear();
    while (words_.empty() && !rest_.empty()) {
      std::string_view line = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
      ++where_.line;
      for (line = trim(line); !line.empty(); line = trim(line.substr(words_.back().size()))) {
        words_.push_back(line.substr(0, line.find_first_of(" \t")));
      }
    }
    return !words_.empty();
  }

  bool advance_to_data() {
    while (advance()) {
      if (!words_[0].starts_with('%')) return true;
    }
    return false;
  }

  std::int64_t number(std::size_t index, const char* meaning, std::int64_t least,
                      std::int64_t most) const {
    const std::string_view word = index < words_.size() ? words_[index] : "";
    std::int64_t value = 0;
    const auto [end, failure] = std::from_chars(word.begin(), word.end(), value);
    if (failure != std::errc() || end != word.end())  // Such as 1.0e+00, from a numerical package.
      value = has_doubtful_mark(word) ? -1 : parse_integer(word).value_or(-1);
    if (value < least || value > most) {
      throw Error(where_,
                  fmt::format("expected {}, but found {}", meaning,
                              word.empty() ? "nothing" : in_quotes(word)),
                  fmt::format("it is a whole number from {} to {}", least, most));
    }
    return value;
  }

 private:
  std::string_view rest_;
  Location where_;
  std::vector<std::string_view> words_;
};

/// Returns whether the file holds only one triangle.
bool read_banner(Lines& lines) {
  if (!lines.advance() || lines.words().size() != 5 ||
      lower_case(lines.words()[0]) != "%%matrixmarket") {
    throw Error(lines.where(), "this is not a Matrix Market file",
                "its first line is like '%%MatrixMarket matrix coordinate real general'");
  }
  const auto choice = [&](int index, const char* kind,
                          const std::vector<std::string_view>& choices) {
    std::string word = lower_case(lines.words()[index]);
    if (std::find(choices.begin(), choices.end(), word) == choices.end())
      throw unknown_name(lines.where(), kind, word, choices);
    return word;
  };
  choice(1, "object", {"matrix"});
  if (choice(2, "format", {"coordinate", "array"}) == "array") {
    throw Error(lines.where(), "this matrix is dense, so it has no index arrays",
                "use a file in coordinate format");
  }
  choice(3, "field", {"real", "double", "integer", "complex", "pattern"});
  return choice(4, "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"}) !=
         "general";
}

}  // namespace

SparsePattern read_matrix_market(std::string_view text, const std::string& file) {
  Lines lines(text, file);
  const bool is_mirrored = read_banner(lines);
  lines.advance_to_data();
  const std::int64_t rows = lines.number(0, "the number of rows", 0, INT64_MAX);
  const std::int64_t columns = lines.number(1, "the number of columns", is_mirrored ? rows : 0,
                                            is_mirrored ? rows : INT64_MAX);
  const std::int64_t promised = lines.number(2, "the number of entries", 0, INT64_MAX);
  limits::array_values.check(static_cast<double>(std::max({rows, columns, promised})),
                             lines.where(), "the matrix", "use a smaller one");

  std::vector<std::pair<std::int32_t, std::int32_t>> entries;
  std::int64_t found = 0;
  for (; found <= promised && lines.advance_to_data(); ++found) {
    const auto row = static_cast<std::int32_t>(lines.number(0, "a row", 1, rows) - 1);
    const auto column = static_cast<std::int32_t>(lines.number(1, "a column", 1, columns) - 1);
    entries.emplace_back(row, column);
    if (is_mirrored) entries.emplace_back(column, row);
  }
  if (found != promised) {
    throw Error(lines.where(),
                fmt::format("the size line promises {} entries, but the file has {}", promised,
                            found > promised ? "more" : std::to_string(found)),
                "check that the file is whole, or correct the size line");
  }
  std::sort(entries.begin(), entries.end());
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());

  SparsePattern pattern{columns, std::vector<std::int64_t>(rows + 1)};
  pattern.column_indices.reserve(entries.size());
  for (const auto& [row, column] : entries) {
    ++pattern.row_starts[row + 1];
    pattern.column_indices.push_back(column);
  }
  std::partial_sum(pattern.row_starts.begin(), pattern.row_starts.end(),
                   pattern.row_starts.begin());
  return pattern;
}

}  // namespace loopcast
