#include "workloads/rewrite/tokens.hpp"

#include <algorithm>

#include "workloads/c/source_text.hpp"
#include "workloads/ir/build.hpp"

namespace loopcast::rewrite {
namespace {

bool opens(std::string_view token) { return token == "(" || token == "[" || token == "{"; }
bool closes(std::string_view token) { return token == ")" || token == "]" || token == "}"; }

}  // namespace

bool is_word(std::string_view token) { return !token.empty() && c::is_word_character(token[0]); }

Tokens::Tokens(const ir::Program& read)
    : program(read), text_(program.files[0].text), line_starts_{0} {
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
    if (contains(" \t\f\v\n\\", piece.substr(0, 1)) || c::is_comment(piece)) continue;
    if (piece == ")") parentheses = std::max(parentheses - 1, 0);
    tokens_.push_back({piece, parentheses});
    if (piece == "(") ++parentheses;
  }
}

Tokens::Place Tokens::find(const ir::Position& position) const {
  const std::size_t line = position.line - program.files[0].first_line;
  if (position.file != 0 || line >= line_starts_.size()) return std::nullopt;
  const std::size_t offset = std::min(line_starts_[line] + position.column - 1, text_.size());
  const auto start_of = [&](const Token& each) { return offset_of(each.text.begin()); };
  const auto token = std::ranges::lower_bound(tokens_, offset, {}, start_of);
  if (token == tokens_.end() || start_of(*token) != offset) return std::nullopt;
  return token - tokens_.begin();
}

Tokens::Place Tokens::after_brackets(std::size_t open) const {
  if (!opens(at(open))) return std::nullopt;
  int depth = 0;
  for (std::size_t token = open; token < tokens_.size(); ++token) {
    // The arms of an #if need not each close what they open.
    if (at(token).starts_with('#') && !contains(at(token), "pragma")) break;
    depth += opens(at(token)) ? 1 : closes(at(token)) ? -1 : 0;
    if (depth == 0) return token + 1;
  }
  return std::nullopt;
}

Tokens::Place Tokens::after_statement(std::size_t first) const {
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

bool Tokens::has_plain_header(std::size_t keyword, const ir::Stmt& loop) const {
  const std::string& counter = program.variables[loop.loop.counted->counter].name;
  const ir::Expr& condition = *loop.loop.condition;
  const Place end = after_brackets(keyword + 1);
  if (!end || !ir::is_comparison(condition.op) || !condition.operands[0]->type->is_integer())
    return false;
  std::vector<std::vector<std::string_view>> slots(1);
  for (std::size_t token = keyword + 2; token + 1 < *end;) {
    if (at(token) == ",") return false;
    if (at(token) == ";") slots.emplace_back();
    if (at(token) != ";") slots.back().push_back(at(token));
    token = opens(at(token)) ? *after_brackets(token) : token + 1;
  }
  if (slots.size() != 3 || slots[1].size() < 3 || std::ranges::count(slots[2], counter) == 0)
    return false;
  const auto named = std::ranges::find_if_not(slots[0], is_word);
  if (named == slots[0].begin() || named == slots[0].end() || *named != "=" || named[-1] != counter)
    return false;
  const std::vector<std::string_view>& test = slots[1];
  return (test.front() == counter && contains("<>!", test[1])) ||
         (test.back() == counter && contains("<>=", test[test.size() - 2]));
}

}  // namespace loopcast::rewrite
