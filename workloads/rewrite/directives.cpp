#include "workloads/rewrite/directives.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::rewrite {
namespace {

/// Removes the OpenMP directives inside the loop that have one of these words. It goes by lines, so
/// the end of the loop need not be plain to see.
void remove_inside(const Editor& editor, const ir::Stmt& loop, const LoopText& text, Edits& edits,
                   std::initializer_list<std::string_view> words) {
  std::size_t end = editor.start(text.keyword);
  for (int line = loop.position.line; line <= loop.loop.last_line && end != std::string::npos;
       ++line)
    end = editor.text().find('\n', end + 1);
  for (std::size_t token = text.body; token < editor.size() && editor.start(token) < end; ++token) {
    const auto has = [&](std::string_view word) { return editor.is_openmp(token, word); };
    if (std::ranges::any_of(words, has)) edits.push_back(editor.remove(token, token + 1));
  }
}

}  // namespace

std::vector<std::string> clauses_of(
    const ir::Program& program, const ir::Directive& scoping,
    const std::function<std::string(const ir::Reduction&)>& length_of) {
  std::vector<std::string> all;
  const auto list = [&](const char* clause, std::vector<int> ids) {
    std::ranges::sort(ids);
    if (!ids.empty()) all.push_back(fmt::format("{}({})", clause, names_in_text(program, ids)));
  };
  list("private", scoping.privates);
  list("firstprivate", scoping.first_privates);
  list("lastprivate", scoping.last_privates);
  for (const ir::Reduction& each : scoping.reductions) {
    const std::string section =
        each.length ? fmt::format("[{}:{}]", each.first ? to_text(program, *each.first) : "0",
                                  length_of ? length_of(each) : to_text(program, *each.length))
                    : "";
    all.push_back(fmt::format("reduction({}: {}{})", spelling(each.op),
                              program.variables[each.variable].name, section));
  }
  return all;
}

std::string reduction_clauses(const ir::Program& program,
                              const std::vector<ir::Reduction>& reductions) {
  return join(clauses_of(program, {.reductions = reductions}), " ");
}

std::string scoping_clauses(const ir::Program& program, const ir::Directive& scoping) {
  std::string text;
  for (const std::string& clause : clauses_of(program, scoping)) text += ' ' + clause;
  return text;
}

Edits share_out(const Editor& editor, const dependence::LoopReport& loop) {
  const ir::Stmt& stmt = editor.loop(loop.loop);
  const std::optional<LoopText> text = editor.locate(stmt);
  if (!text || text->directive) return {};
  Edits edits{editor.insert_line_before(
      text->keyword, "#pragma omp parallel for" + scoping_clauses(editor.program, loop.scoping))};
  remove_inside(editor, stmt, *text, edits, {"parallel", "for", "barrier"});
  return edits;
}

Edits reduce_instead(const Editor& editor, int loop, const std::vector<ir::Reduction>& reductions) {
  const ir::Stmt& stmt = editor.loop(loop);
  const std::optional<LoopText> text = editor.locate(stmt);
  if (!text || !text->directive) return {};
  std::vector<std::string> names;
  names.reserve(reductions.size());
  for (const ir::Reduction& each : reductions)
    names.push_back(editor.program.variables[each.variable].name);
  Edits edits = editor.unlist(*text->directive, "shared", names);
  edits.push_back(
      editor.add_clause(*text->directive, reduction_clauses(editor.program, reductions)));
  remove_inside(editor, stmt, *text, edits, {"critical", "atomic"});
  return edits;
}

Edits ask_for_vectors(const Editor& editor, const dependence::LoopReport& loop) {
  const std::optional<LoopText> text = editor.locate(editor.loop(loop.loop));
  if (!text) return {};
  if (!text->directive) {
    return {editor.insert_line_before(
        text->keyword, "#pragma omp simd" + scoping_clauses(editor.program, loop.scoping))};
  }
  const std::optional<std::size_t> offset = editor.after_word(*text->directive, "for");
  if (!offset || editor.is_openmp(*text->directive, "simd")) return {};
  return {{*offset, *offset, " simd"}};
}

Edits set_clause(const Editor& editor, int loop, const std::string& clause) {
  const std::optional<LoopText> text = editor.locate(editor.loop(loop));
  const char* const construct = clause.starts_with("num_threads") ? "parallel" : "for";
  if (!text || !text->directive || !editor.is_openmp(*text->directive, construct)) return {};
  return {editor.set_clause(*text->directive, clause)};
}

}  // namespace loopcast::rewrite
