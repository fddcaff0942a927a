#include "views/table/markdown.hpp"

#include <algorithm>
#include <cctype>

namespace loopcast {
namespace {

/// Mentions, references and emoji are found after backslashes are taken off. This parts them.
constexpr std::string_view zero_width_space = "&#8203;";

std::string escaped(std::string_view text, std::size_t at) {
  const auto is_word = [&](std::size_t place) {
    return place < text.size() && std::isalnum(static_cast<unsigned char>(text[place])) != 0;
  };
  std::string plain(1, text[at]);
  switch (text[at]) {
    case '&':
      return "&amp;";
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    case '@':
    case '#':
    case '!':
      return plain.append(zero_width_space);
    case '_':
      return is_word(at - 1) && is_word(at + 1) ? plain : "\\_";
    case '.':
      return text.substr(0, at).ends_with("www") ? "\\." : plain;
    case ':': {
      if (text.substr(at).starts_with("://")) return "\\:";
      const std::size_t next = text.find_first_of(": ", at + 1);
      return next != text.npos && text[next] == ':' ? plain.append(zero_width_space) : plain;
    }
    default:
      return plain.find_first_of("\\`*[]|~$") == 0 ? '\\' + plain : plain;
  }
}

}  // namespace

std::string markdown_text(std::string_view text) {
  const std::string line = to_text(std::string(text), Unit::None);
  std::string result;
  for (std::size_t at = 0; at < line.size(); ++at) result += escaped(line, at);
  return result;
}

std::string to_markdown(const Table& table) {
  std::string text = "|", rule = "|";
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const Column& column = table.columns[index];
    const bool is_numeric = std::ranges::any_of(table.rows, [&](const std::vector<Cell>& row) {
      return row[index] != Cell{} && !std::holds_alternative<std::string>(row[index]);
    });
    text += ' ' + markdown_text(column.title.empty() ? column.name : column.title) + " |";
    rule += is_numeric ? "--:|" : "---|";
  }
  text += '\n' + rule + '\n';
  for (const std::vector<Cell>& row : table.rows) {
    text += '|';
    for (std::size_t index = 0; index < row.size(); ++index)
      text += ' ' + markdown_text(to_text(row[index], table.columns[index].unit)) + " |";
    text += '\n';
  }
  return text;
}

}  // namespace loopcast
