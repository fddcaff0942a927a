// Edits C text before clang reads it. No edit moves a line.
//
// libclang hides the statements under OpenMP directives. So each directive becomes a marker in
// plain C, `while (__loopcast_omp("parallel for")) statement`, whose text the preprocessor expands.
#pragma once

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace loopcast::c {

inline constexpr std::string_view marker_function = "__loopcast_omp";

struct PreparedText {
  std::string text;
  std::vector<int> scop_lines;
  std::set<std::string> identifiers;  ///< Outside comments and strings.
};

/// Turns directives into markers, and gives each `#define` of one of `macros` its new value.
/// `_Pragma` and the `sizeof` of an array type are renamed, for the prelude to define.
PreparedText prepare_text(std::string_view given, const std::map<std::string, std::string>& macros);

/// The system's headers must see clang's macros, and the user's text GCC's. So there, a macro that
/// tells the two apart goes by this name, which is as long. It is empty for any other word.
std::string as_in_gcc(std::string_view word);

/// The directive after the # at `at`, without comments and splices. Moves `at` to its end.
std::string directive_text(std::string_view text, std::size_t& at);

/// What stands for a pragma with this text: a marker, or nothing.
std::string pragma_marker(std::string_view pragma);

/// Makes `value` the initializer of the constant or enumerator whose name starts at `offset`.
void replace_initializer(std::string& text, std::size_t offset, const std::string& value);

/// The bytes of a string literal as clang prints it.
std::string unquote(std::string_view literal);

/// The end of the comment, string, word, line splice or single character that starts at `at`.
std::size_t piece_end(std::string_view text, std::size_t at);

/// The first of `stops` from `at` on that is outside any brackets opened since; else the end.
std::size_t find_outside_brackets(std::string_view text, std::size_t at, std::string_view stops);

inline bool is_comment(std::string_view piece) {
  return piece.starts_with("//") || piece.starts_with("/*");
}
inline bool is_word_character(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return std::isalnum(byte) != 0 || character == '_' || byte >= 0x80;
}
inline bool is_identifier(const std::string& name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, is_word_character);
}

}  // namespace loopcast::c
