#include "workloads/transform/source_layout.hpp"

#include <algorithm>

#include "workloads/c/source_text.hpp"
#include "workloads/ir/build.hpp"

namespace loopcast::transform {
namespace {

bool is_comment(std::string_view piece) {
  return piece.starts_with("//") || piece.starts_with("/*");
}
bool is_word(std::string_view token) { return !token.empty() && c::is_word_character(token[0]); }
bool opens(std::string_view token) { return token == "(" || token == "[" || token == "{"; }
bool closes(std::string_view token) { return token == ")" || token == "]" || token == "}"; }
bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace

SourceLayout::SourceLayout(const ir::Program& program)
    : program_(program), text_(program.files[0].text), line_starts_{0} {
  for (std::size_t offset = 0; offset < text_.size(); ++offset) {
    if (text_[offset] == '\n') line_starts_.push_back(offset + 1);
  }
  int parentheses = 0;
  for (std::size_t offset = 0; offset < text_.size();) {
    std::size_t next = c::piece_end(text_, offset);
    while (text_[offset] == '#' && next < text_.size() && text_[next] != '\n')
      next = c::piece_end(text_, next);
    const std::string_view piece = text_.substr(offset, next - offset);
    offset = next;
    if (has(" \t\f\v\n\\", piece.substr(0, 1)) || is_comment(piece)) continue;
    if (piece == ")") parentheses = std::max(parentheses - 1, 0);
    tokens_.push_back({piece, parentheses});
    if (piece == "(") ++parentheses;
  }
}

SourceLayout::Place SourceLayout::find(const ir::Position& position) const {
  const std::size_t line = position.line - program_.files[0].first_line;
  if (position.file != 0 || line >= line_starts_.size()) return std::nullopt;
  const std::size_t offset = std::min(line_starts_[line] + position.column - 1, text_.size());
  const auto token = std::partition_point(tokens_.begin(), tokens_.end(), [&](const Token& each) {
    return each.text.data() < text_.data() + offset;
  });
  return token != tokens_.end() && token->text.data() == text_.data() + offset
             ? Place(token - tokens_.begin())
             : std::nullopt;
}

SourceLayout::Place SourceLayout::after_brackets(std::size_t open) const {
  if (!opens(at(open))) return std::nullopt;
  int depth = 0;
  for (std::size_t token = open; token < tokens_.size(); ++token) {
    // The arms of an #if need not each close what they open.
    if (at(token).starts_with('#') && !has(at(token), "pragma")) break;
    depth += opens(at(token)) ? 1 : closes(at(token)) ? -1 : 0;
    if (depth == 0) return token + 1;
  }
  return std::nullopt;
}

SourceLayout::Place SourceLayout::after_statement(std::size_t first) const {
  const std::string_view word = at(first);
  if (word == "{") return after_brackets(first);
  if (word == "for" || word == "while" || word == "switch" || word == "if") {
    const Place body = after_brackets(first + 1);
    const Place next = body ? after_statement(*body) : std::nullopt;
    return next && word == "if" && at(*next) == "else" ? after_statement(*next + 1) : next;
  }
  for (Place token = first; token && *token < tokens_.size();) {
    const std::string_view own = at(*token);
    if (own == ";") return *token + 1;
    // A macro may stand for a loop, or for a statement with its semicolon.
    const bool follows_operand =
        *token > first && (is_word(at(*token - 1)) || at(*token - 1) == ")");
    if (own == "{" || closes(own) || own.starts_with('#') || (is_word(own) && follows_operand))
      break;
    token = opens(own) ? after_brackets(*token) : *token + 1;
  }
  return std::nullopt;
}

// OpenMP takes only `[type] i = a; i < b; step`, with the comparison either way round.
bool SourceLayout::has_plain_header(std::size_t keyword, const std::string& counter) const {
  const Place end = after_brackets(keyword + 1);
  if (!end) return false;
  std::vector<std::vector<std::string_view>> slots(1);
  for (std::size_t token = keyword + 2; token + 1 < *end;) {
    if (at(token) == ",") return false;
    if (at(token) == ";") slots.emplace_back();
    if (at(token) != ";") slots.back().push_back(at(token));
    token = opens(at(token)) ? *after_brackets(token) : token + 1;
  }
  if (slots.size() != 3 || slots[1].size() < 3 ||
      std::count(slots[2].begin(), slots[2].end(), counter) == 0)
    return false;
  const auto named = std::find_if(slots[0].begin(), slots[0].end(),
                                  [](std::string_view token) { return !is_word(token); });
  if (named == slots[0].begin() || named == slots[0].end() || *named != "=" || named[-1] != counter)
    return false;
  const std::vector<std::string_view>& test = slots[1];
  return (test.front() == counter && has("<>!", test[1])) ||
         (test.back() == counter && has("<>=", test[test.size() - 2]));
}

std::string SourceLayout::obstacle(const ir::Stmt& loop) const {
  if (loop.position.file != 0) return "it is in an included file";
  const Place keyword = find(loop.position);
  if (keyword && at(*keyword) == "while") return "OpenMP needs it written as a for loop";
  if (!keyword || at(*keyword) != "for" || tokens_[*keyword].parentheses > 0)
    return "it is written inside a macro";
  const std::string_view before = at(*keyword - 1);
  const bool after_pragma =
      (before.starts_with('#') && has(before, "pragma") && !has(before, "scop")) ||
      (before == ")" && at(*keyword - 4) == "_Pragma");
  if (after_pragma) return "another pragma applies to it";
  const ir::Expr& condition = *loop.loop.condition;
  const ir::Variable& counter = program_.variables[loop.loop.counted->counter];
  if (!ir::is_comparison(condition.op) || !condition.operands[0]->type->is_integer() ||
      !has_plain_header(*keyword, counter.name)) {
    return "OpenMP needs its header written as for (i = first; i < limit; i += step), with "
           "integers";
  }
  return "";
}

bool SourceLayout::are_neighbours(const ir::Stmt& first, const ir::Stmt& second) const {
  const std::size_t keyword = *find(first.position);
  const Place next = find(second.position);
  // A label or a case would end up outside the braces of the region.
  return at(keyword - 1) != ":" && after_statement(keyword) == next && after_statement(*next);
}

bool SourceLayout::starts_statement(const ir::Position& position) const {
  const Place first = find(position);
  return first && tokens_[*first].parentheses == 0 &&
         (has(";{})", at(*first - 1)) || at(*first - 1) == "else") &&
         (!is_word(at(*first)) || has("[.-", at(*first + 1)));
}

std::size_t SourceLayout::start(const ir::Position& statement) const {
  return at(*find(statement)).data() - text_.data();
}

std::size_t SourceLayout::end(const ir::Position& loop) const {
  return at(*after_statement(*find(loop)) - 1).data() + 1 - text_.data();
}

}  // namespace loopcast::transform
