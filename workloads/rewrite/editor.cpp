#include "workloads/rewrite/editor.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "common/text.hpp"
#include "workloads/c/source_text.hpp"

namespace loopcast::rewrite {

std::string Editor::obstacle(const ir::Stmt& loop) const {
  if (loop.position.file != 0) return "it is in an included file";
  const Place keyword = find(loop.position);
  if (keyword && at(*keyword) == "while") return "OpenMP needs it written as a for loop";
  if (!keyword || at(*keyword) != "for" || is_in_parentheses(*keyword))
    return "it is written inside a macro";
  const std::size_t before = *keyword - 1;
  if ((is_directive(before) && after_word(before, "pragma") && !contains(at(before), "scop") &&
       !is_openmp(before)) ||
      (at(before) == ")" && at(before - 3) == "_Pragma"))
    return "another pragma applies to it";
  if (loop.loop.counted && has_plain_header(*keyword, loop)) return "";
  return "OpenMP needs its header written as for (i = first; i < limit; i += step), with integers";
}

std::optional<LoopText> Editor::locate(const ir::Stmt& loop) const {
  if (!obstacle(loop).empty()) return {};
  const std::size_t keyword = *find(loop.position);
  return LoopText{keyword, *after_brackets(keyword + 1), after_statement(keyword),
                  is_openmp(keyword - 1) ? Place(keyword - 1) : std::nullopt};
}

bool Editor::starts_statement(std::size_t token) const {
  return !is_in_parentheses(token) && contains(";{}", at(token - 1));
}

std::vector<std::string_view> Editor::pieces(std::size_t directive) const {
  const std::string_view whole = at(directive);
  std::vector<std::string_view> all;
  for (std::size_t offset = 0; offset < whole.size();) {
    const std::size_t next = c::piece_end(whole, offset);
    const std::string_view piece = whole.substr(offset, next - offset);
    offset = next;
    if (!trim(piece).empty() && !c::is_comment(piece) && !piece.starts_with('\\'))
      all.push_back(piece);
  }
  return all;
}

std::optional<std::size_t> Editor::after_word(std::size_t directive, std::string_view word) const {
  const std::vector<std::string_view> all = pieces(directive);
  const auto found = std::ranges::find(all, word);
  if (found == all.end()) return {};
  return offset_of(found->end());
}

bool Editor::is_openmp(std::size_t token, std::string_view word) const {
  return is_directive(token) && after_word(token, "pragma") && after_word(token, "omp") &&
         after_word(token, word);
}

std::vector<std::size_t> Editor::mentions(std::string_view name, std::size_t first,
                                          std::size_t after) const {
  std::vector<std::size_t> found;
  for (std::size_t token = first; token < after; ++token) {
    const bool is_member = at(token - 1) == "." || (at(token - 1) == ">" && at(token - 2) == "-");
    if (is_directive(token) ? after_word(token, name).has_value() : at(token) == name && !is_member)
      found.push_back(token);
  }
  return found;
}

bool Editor::hides_in_macro(std::string_view name, std::size_t first, std::size_t after) const {
  std::set<std::string_view> used, hidden;
  for (std::size_t token = first; token < after; ++token) used.insert(at(token));
  for (std::size_t known = 0; std::exchange(known, used.size()) != used.size();) {
    for (std::size_t token = 0; token < first; ++token) {
      if (!is_directive(token)) continue;
      const std::vector<std::string_view> all = pieces(token);
      if (all.size() < 4 || all[1] != "define" || !used.contains(all[2])) continue;
      const bool has_parameters = all[3] == "(" && all[2].end() == all[3].begin();
      const auto body = has_parameters ? std::ranges::find(all, ")") : all.begin() + 3;
      for (auto piece = body; piece != all.end(); ++piece) {
        if (std::find(all.begin() + 3, body, *piece) == body) hidden.insert(*piece);
      }
    }
    used.insert(hidden.begin(), hidden.end());
  }
  return hidden.contains(name);
}

std::string Editor::margin_at(std::size_t offset) const {
  const std::string_view line = text().substr(line_start(offset));
  return std::string(line.substr(0, line.find_first_not_of(" \t")));
}

std::optional<std::size_t> Editor::line_end_after(std::size_t offset) const {
  for (; offset < text().size() && text()[offset] != '\n'; offset = c::piece_end(text(), offset)) {
    const std::string_view piece = text().substr(offset, c::piece_end(text(), offset) - offset);
    if (!c::is_comment(piece) && !trim(piece).empty()) return {};
  }
  return offset;
}

Edit Editor::remove(std::size_t first, std::size_t after) const {
  Edit edit = replace(first, after, "");
  const std::size_t line_end = std::min(text().find('\n', edit.end), text().size() - 1);
  if (starts_line(edit.begin) && trim(text().substr(edit.end, line_end + 1 - edit.end)).empty())
    edit = {line_start(edit.begin), line_end + 1};
  return edit;
}

Edit Editor::append_lines(std::size_t token, std::string words) const {
  const std::size_t offset = line_end_after(end(token)).value_or(end(token));
  return {offset, offset, std::move(words)};
}

Edit Editor::insert_lines(std::size_t offset, std::vector<std::string> lines,
                          bool keep_numbers) const {
  const std::optional<std::size_t> line_end = line_end_after(offset);
  const auto number =
      1 + std::ranges::count(text().substr(0, line_end ? *line_end + 1 : offset), '\n');
  if (keep_numbers) lines.push_back("#line " + std::to_string(number));
  const std::string added = join(lines, "\n");
  if (line_end) return {*line_end, *line_end, '\n' + added};
  if (starts_line(offset)) return {line_start(offset), line_start(offset), added + '\n'};
  return {text().find_last_not_of(" \t", offset - 1) + 1, offset,
          '\n' + added + '\n' + margin_at(offset)};
}

Edit Editor::add_clause(std::size_t directive, const std::string& clause) const {
  const std::size_t offset = offset_of(pieces(directive).back().end());
  return {offset, offset, ' ' + clause};
}

Edit Editor::set_clause(std::size_t directive, const std::string& clause) const {
  const std::vector<std::string_view> all = pieces(directive);
  const auto name = std::ranges::find(all, std::string_view(clause).substr(0, clause.find('(')));
  int depth = 0;
  for (auto piece = name; piece != all.end(); ++piece) {
    depth += *piece == "(" ? 1 : 0;
    if (*piece == ")" && --depth == 0)
      return {offset_of(name->begin()), offset_of(piece->end()), clause};
  }
  return add_clause(directive, clause);
}

Edits Editor::unlist(std::size_t directive, std::string_view kind,
                     const std::vector<std::string>& names) const {
  const std::vector<std::string_view> all = pieces(directive);
  Edits edits;
  for (auto word = all.begin(); word + 1 != all.end(); ++word) {
    const auto close = std::find(word, all.end(), ")");
    if (*word != kind || word[1] != "(" || close == all.end()) continue;
    std::vector<std::string> kept(word + 2, close);
    std::erase(kept, ",");
    if (std::erase_if(kept, [&](auto& name) { return std::ranges::count(names, name) > 0; }) == 0)
      continue;
    // Commas between clauses are optional, so those on both sides can go.
    const std::string_view before = word[word[-1] == "," ? -2 : -1];
    const std::string_view last = close + 1 != all.end() && close[1] == "," ? close[1] : *close;
    edits.push_back(
        kept.empty() ? Edit{offset_of(before.end()), offset_of(last.end())}
                     : Edit{offset_of(word[1].end()), offset_of(close->begin()), join(kept, ", ")});
  }
  return edits;
}

}  // namespace loopcast::rewrite
