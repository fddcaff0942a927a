#include "workloads/c/outline.hpp"

#include <algorithm>
#include <utility>

#include "common/text.hpp"
#include "workloads/c/source_text.hpp"

namespace loopcast::c {
namespace {

/// `words` starts with the directive's name.
void add_condition(const std::vector<std::string>& words, Conditional& conditional) {
  for (std::size_t at = 1; at < words.size(); ++at) {
    if (words[at] == "defined") continue;
    conditional.tested.insert(words[at]);
    if (!words[0].ends_with("def") && words[at - 1] != "defined")
      conditional.compared.insert(words[at]);
  }
}

}  // namespace

std::vector<std::string> identifiers_in(std::string_view text) {
  std::vector<std::string> found;
  for (std::size_t at = 0; at < text.size(); at = piece_end(text, at)) {
    std::string piece(text.substr(at, piece_end(text, at) - at));
    if (is_identifier(piece)) found.push_back(std::move(piece));
  }
  return found;
}

Outline::Outline(const std::vector<ir::SourceFile>& files) : words_(files.size()) {
  for (int file = 0; file < std::ssize(files); ++file) scan(files[file].text, file);
}

void Outline::scan(std::string_view text, int file) {
  std::vector<Conditional> open;
  const std::size_t known_macros = macros.size();
  int line = 1;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    end = text[at] == '#' ? at : piece_end(text, at);
    const std::string piece =
        text[at] == '#' ? directive_text(text, end) : std::string(text.substr(at, end - at));
    const LineRange lines{
        file, line, line + static_cast<int>(std::ranges::count(text.substr(at, end - at), '\n'))};
    line = lines.last;
    if (text[at] == '#') {
      add_directive(piece, lines, open);
    } else if (!trim(piece).empty() && !is_comment(piece)) {
      if (is_identifier(piece)) words_[file].emplace(line, piece);
      for (Conditional& around : open) {
        around.has_code = true;
        if (is_identifier(piece)) around.mentioned.insert(piece);
      }
    }
  }
  if (file == 0 || conditionals.empty() || known_macros == macros.size()) return;

  // An include guard is the last conditional to end. It tests the header's first macro, which no
  // code uses.
  const Conditional& last = conditionals.back();
  const MacroDefinition& first = macros[known_macros];
  if (last.lines.file != file || last.tested != Words{first.name} ||
      !last.lines.overlaps(first.lines) || words_in({file, 0, line}).contains(first.name) ||
      (last.defined.size() == 1 && !last.has_code))
    return;
  conditionals.pop_back();
  for (std::size_t at = known_macros; at < macros.size(); ++at) {
    macros[at].conditional = std::ranges::any_of(conditionals, [&](const Conditional& each) {
      return each.lines.overlaps(macros[at].lines);
    });
  }
}

void Outline::add_directive(std::string_view text, const LineRange& lines,
                            std::vector<Conditional>& open) {
  const std::vector<std::string> words = identifiers_in(text);
  if (words.empty()) return;
  const std::string& name = words[0];
  if (name.starts_with("if")) open.push_back({.lines = lines});
  if (name.starts_with("if") || name.starts_with("el") || name == "endif") {
    if (open.empty()) return;
    add_condition(words, open.back());
    if (name != "endif") return;
    open.back().lines.last = lines.last;
    conditionals.push_back(std::move(open.back()));
    return open.pop_back();
  }
  const bool changes_macro = words.size() > 1 && (name == "define" || name == "undef");
  const Words rest(words.begin() + (changes_macro ? 2 : 1), words.end());
  if (changes_macro && name == "define") macros.push_back({words[1], rest, lines, !open.empty()});
  if (changes_macro && name == "undef") undefined.insert(words[1]);
  if (name == "pragma") {
    for (const std::string& word : rest) words_[lines.file].emplace(lines.first, word);
  }
  for (Conditional& around : open) {
    if (changes_macro) around.defined.insert(words[1]);
    if (name == "define" || name == "pragma") around.mentioned.insert(rest.begin(), rest.end());
    around.has_code |= name == "pragma";
    around.includes_file |= name == "include" && text.find('<') == std::string_view::npos;
  }
}

Words Outline::words_in(const LineRange& lines) const {
  Words found;
  const auto& all = words_[lines.file];
  for (auto word = all.lower_bound(lines.first); word != all.upper_bound(lines.last); ++word)
    found.insert(word->second);
  return found;
}

Words Outline::expanded(Words words) const {
  for (std::size_t known = 0; std::exchange(known, words.size()) < words.size();) {
    for (const MacroDefinition& macro : macros) {
      if (words.contains(macro.name)) words.insert(macro.body.begin(), macro.body.end());
    }
  }
  return words;
}

bool Outline::defines(const std::string& name) const {
  return std::ranges::find(macros, name, &MacroDefinition::name) != macros.end();
}

}  // namespace loopcast::c
