#include "workloads/c/source_text.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>

namespace loopcast::c {
namespace {

constexpr std::string_view blanks = " \t\f\v";

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool is_for_the_parser(std::string_view pragma) {
  return is_one_of(pragma, {"once", "pack", "push_macro", "pop_macro"});
}

/// Removes the first word from `text` and returns it.
std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_word_character));
  text.remove_prefix(word.size());
  return word;
}

/// Whether the text at `at` has the form `(...[...])`.
bool holds_array_type(std::string_view text, std::size_t at) {
  at = text.find_first_not_of(blanks, at);
  if (at == std::string_view::npos || text[at] != '(') return false;
  const std::size_t close = find_outside_brackets(text, at + 1, ");");
  return text[text.find_last_not_of(blanks, close - 1)] == ']';
}

/// A no-break space, as in code copied from a web page, would hide a directive. Columns stay.
std::string with_plain_spaces(std::string_view text) {
  std::string plain(text);
  for (std::size_t at = 0; (at = plain.find("\u00a0", at)) != std::string::npos;)
    plain.replace(at, 2, "  ");
  return plain;
}

std::string line_ends(std::string_view text) {
  return std::string(std::ranges::count(text, '\n'), '\n');  // NOLINT(*-braced-init-list)
}

std::optional<std::string> replace_directive(std::string_view line,
                                             const std::map<std::string, std::string>& macros,
                                             PreparedText& prepared) {
  const std::string_view directive = take_word(line);
  const std::string_view rest = line;
  const std::string name(take_word(line));
  if (directive == "define" && macros.contains(name) && !line.starts_with('('))
    return "#define " + name + " " + macros.at(name);
  if (directive != "pragma" || is_for_the_parser(name)) return std::nullopt;
  if (name == "scop")
    prepared.scop_lines.push_back(static_cast<int>(line_ends(prepared.text).size()) + 1);
  for (std::size_t at = 0; at < rest.size(); at = piece_end(rest, at))
    prepared.identifiers.emplace(rest.substr(at, piece_end(rest, at) - at));
  return pragma_marker(rest);
}

}  // namespace

std::size_t piece_end(std::string_view text, std::size_t at) {
  const char first = text[at];
  std::size_t end = at + 1;
  if (text.substr(at, 2) == "/*") {
    end = text.find("*/", at + 2);
    return end == std::string_view::npos ? text.size() : end + 2;
  }
  if (first == '\\') {
    end = text.find_first_not_of(blanks, end);
    return end != std::string_view::npos && text[end] == '\n' ? end + 1 : at + 1;
  }
  if (first == '"' || first == '\'' || text.substr(at, 2) == "//") {
    for (; end < text.size() && text[end] != '\n'; ++end) {
      if (text[end] == first && first != '/') return end + 1;
      if (text[end] == '\\') ++end;
    }
    return std::min(end, text.size());
  }
  while (is_word_character(first) && end < text.size() && is_word_character(text[end])) ++end;
  return end;
}

std::size_t find_outside_brackets(std::string_view text, std::size_t at, std::string_view stops) {
  for (int depth = 0; at < text.size(); at = piece_end(text, at)) {
    const char character = text[at];
    if (depth == 0 && stops.find(character) != std::string_view::npos) break;
    if (character == '(' || character == '[' || character == '{') ++depth;
    if (character == ')' || character == ']' || character == '}') --depth;
  }
  return at;
}

std::string directive_text(std::string_view text, std::size_t& at) {
  std::string line;
  for (++at; at < text.size() && text[at] != '\n';) {
    const std::size_t end = piece_end(text, at);
    if (is_comment(text.substr(at))) {
      line += ' ';
    } else if (text[at] != '\\') {
      line += text.substr(at, end - at);
    }
    at = end;
  }
  return line;
}

std::string pragma_marker(std::string_view pragma) {
  const std::string_view whole = pragma;
  const std::string_view owner = take_word(pragma);
  if (is_for_the_parser(owner)) return "_Pragma(__loopcast_text(" + std::string(whole) + "))";
  if (owner != "omp") return "";
  const std::string arguments = "(" + std::string(pragma) + ")";
  const std::string_view first = take_word(pragma);
  const std::string_view second = take_word(pragma);
  const std::string_view third = take_word(pragma);
  if ((first == "declare" && second == "variant") || (first == "begin" && third == "variant"))
    return "__loopcast_declaration(variant)";
  if (is_one_of(first, {"declare", "begin", "end", "requires", "flush", "nothing", "unroll"}))
    return "";
  if (first == "threadprivate") return "__loopcast_declaration" + arguments;
  const bool stands_alone =
      is_one_of(first, {"barrier", "taskwait", "taskyield", "cancel", "cancellation", "scan"}) ||
      (first == "target" && is_one_of(second, {"update", "enter", "exit"})) ||
      (first == "ordered" && is_one_of(second, {"depend", "doacross"}));
  return "__loopcast_directive" + arguments + (stands_alone ? ";" : "");
}

std::string as_in_gcc(std::string_view word) {
  const bool names_compiler =
      is_one_of(word, {"__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__", "__llvm__"}) ||
      word.starts_with("__clang_");
  return names_compiler ? std::string(word.substr(0, word.size() - 1)) + 'L' : "";
}

PreparedText prepare_text(std::string_view given,
                          const std::map<std::string, std::string>& macros) {
  const std::string plain = with_plain_spaces(given);
  const std::string_view text = plain;
  PreparedText prepared;
  bool at_line_start = true;
  for (std::size_t at = 0; at < text.size();) {
    if (at_line_start && text[at] == '#') {
      std::size_t end = at;
      if (const auto line = replace_directive(directive_text(text, end), macros, prepared)) {
        prepared.text += *line + line_ends(text.substr(at, end - at));
        at = end;
        continue;
      }
    }
    const std::size_t end = piece_end(text, at);
    std::string_view piece = text.substr(at, end - at);
    if (is_word_character(piece[0])) prepared.identifiers.emplace(piece);
    if (blanks.find(piece[0]) == std::string_view::npos && !is_comment(text.substr(at)))
      at_line_start = piece == "\n";
    // The new names are as long as the old, so that columns stay.
    if (piece == "_Pragma") piece = "_PragmL";
    if (piece == "sizeof" && holds_array_type(text, end)) piece = "_SizeL";
    const std::string renamed = as_in_gcc(piece);
    prepared.text += renamed.empty() ? piece : renamed;
    at = end;
  }
  return prepared;
}

void replace_initializer(std::string& text, std::size_t offset, const std::string& value) {
  const std::size_t start = piece_end(text, offset);
  const std::size_t length = find_outside_brackets(text, start, ",;}") - start;
  text.replace(start, length, " = " + value + line_ends(text.substr(start, length)));
}

std::string unquote(std::string_view literal) {
  constexpr std::string_view letters = "abfnrtv";
  constexpr std::string_view controls = "\a\b\f\n\r\t\v";
  std::string bytes;
  for (std::size_t at = literal.find('"') + 1; at + 1 < literal.size(); ++at) {
    if (literal[at] != '\\') {
      bytes += literal[at];
      continue;
    }
    ++at;
    if (literal[at] >= '0' && literal[at] <= '7') {
      bytes += static_cast<char>(std::stoi(std::string(literal.substr(at, 3)), nullptr, 8));
      at += 2;
    } else {
      const std::size_t control = letters.find(literal[at]);
      bytes += control == std::string_view::npos ? literal[at] : controls[control];
    }
  }
  return bytes;
}

}  // namespace loopcast::c
