#include "studies/comparison/loop_text.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "common/text.hpp"
#include "workloads/c/source_text.hpp"
#include "workloads/executed.hpp"

namespace loopcast::comparison {
namespace {

constexpr std::size_t neighbouring_tokens = 8;

struct Token {
  std::string text;
  std::int64_t lines_above = 0;
};
using Tokens = std::span<const Token>;

std::vector<Token> c_tokens(std::string_view source) {
  std::vector<Token> tokens;
  std::int64_t lines = 0;
  for (std::size_t at = 0; at < source.size();) {
    const std::size_t start = at;
    if (source[at] == '#') c::directive_text(source, at);
    if (at == start) at = c::piece_end(source, at);
    const std::string_view piece = source.substr(start, at - start);
    if (!c::is_comment(piece) && !trim(piece).empty() && piece[0] != '#' && piece[0] != '\\')
      tokens.push_back({std::string(piece), lines});
    lines += std::ranges::count(piece, '\n');
  }
  return tokens;
}

/// Each line that has any tokens ends with a semicolon.
std::vector<Token> fortran_tokens(std::string_view source, bool is_fixed_form) {
  std::vector<Token> tokens;
  for (std::int64_t lines = 0; const std::string_view line : split(source, '\n')) {
    const bool is_comment = is_fixed_form && line.find_first_of("cC*") == 0;
    const std::string code = is_comment ? "" : lower_case(line.substr(0, line.find('!')));
    const std::vector<Token> found = c_tokens(code);
    for (const Token& token : found) tokens.push_back({token.text, lines});
    if (!found.empty()) tokens.push_back({";", lines});
    ++lines;
  }
  return tokens;
}

int bracket_step(const std::string& token) {
  if (token == "(" || token == "{") return 1;
  return token == ")" || token == "}" ? -1 : 0;
}

/// The tokens of the statement that these start with.
std::size_t c_length(Tokens tokens) {
  int depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string& token = tokens[at].text;
    depth += bracket_step(token);
    const bool goes_on = at + 1 < tokens.size() && tokens[at + 1].text == "else";
    if (depth <= 0 && (token == ";" || token == "}") && !goes_on) return at + 1;
  }
  return tokens.size();
}

/// A `do` ends at its `end do`, or with the statement whose number it names. Any other statement
/// is an assignment to a whole array, and ends with its line.
std::size_t fortran_length(Tokens tokens) {
  std::vector<std::string> open;  // What follows each `do`.
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string& token = tokens[at].text;
    const std::string before = at == 0 ? ";" : tokens[at - 1].text;
    const bool is_number = !c::is_identifier(token) && c::is_word_character(token[0]);
    if (token == "enddo" || (token == "do" && before == "end")) {
      const bool is_numbered = at > 1 && tokens[at - (token == "do" ? 2 : 1)].text != ";";
      if (!open.empty() && !is_numbered) open.pop_back();
    } else if (token == "do" && at + 1 < tokens.size()) {
      open.push_back(tokens[at + 1].text);
    } else if (before == ";" && is_number) {
      std::erase(open, token);
    }
    if (token == ";" && open.empty()) return at + 1;
  }
  return tokens.size();
}

std::string joined(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens) text += token.text + ' ';
  return text;
}

std::set<std::string> names_in(Tokens tokens, bool is_fortran) {
  std::set<std::string> names;
  std::set<std::string> common{"for", "while", "do",    "if",     "else",
                               "int", "long",  "float", "auto",   "const",
                               "end", "enddo", "then",  "double", "continue"};
  bool is_in_header = false;
  int depth = 0;
  for (const Token& token : tokens) {
    if (token.text == (is_fortran ? "do" : "for")) {
      is_in_header = true;
      depth = 0;
    }
    depth += bracket_step(token.text);
    if (is_fortran ? token.text == ";" : token.text == ")" && depth == 0) is_in_header = false;
    if (c::is_identifier(token.text)) (is_in_header ? common : names).insert(token.text);
  }
  std::erase_if(names, [&](const std::string& name) { return common.contains(name); });
  return names;
}

}  // namespace

std::optional<LoopText> loop_text(const std::string& file, std::string_view source,
                                  std::int64_t lines_above) {
  const bool is_fortran = language_of(file) == Language::Fortran;
  const std::string name = lower_case(file);
  const std::vector<Token> tokens =
      is_fortran ? fortran_tokens(source, name.ends_with(".f") || name.ends_with(".for"))
                 : c_tokens(source);
  // A loop may be placed at the directive above it.
  auto start = std::ranges::lower_bound(tokens, lines_above, {}, &Token::lines_above);
  if (lines_above < 0 || start == tokens.end()) return std::nullopt;
  // It may also share its line with a label, or with the head of its function.
  for (auto at = start; at != tokens.end() && at->lines_above == start->lines_above; ++at) {
    if (at->text != "for" && at->text != "while" && at->text != "do") continue;
    start = at;
    break;
  }
  const Tokens before(tokens.begin(), start), rest(start, tokens.end());
  const Tokens loop = rest.first(is_fortran ? fortran_length(rest) : c_length(rest));
  const Tokens after = rest.subspan(loop.size());
  return LoopText{joined(loop), joined(before.last(std::min(before.size(), neighbouring_tokens))),
                  joined(after.first(std::min(after.size(), neighbouring_tokens))),
                  names_in(loop, is_fortran)};
}

double likeness(const LoopText& a, const LoopText& b) {
  const auto shared = std::ranges::count_if(
      a.names, [&](const std::string& name) { return b.names.contains(name); });
  if (shared == 0) return 0;
  return 2 * static_cast<double>(shared) / static_cast<double>(a.names.size() + b.names.size());
}

}  // namespace loopcast::comparison
