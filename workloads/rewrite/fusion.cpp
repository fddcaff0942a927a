#include "workloads/rewrite/fusion.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "workloads/c/counted.hpp"
#include "workloads/dependence/neighbours.hpp"
#include "workloads/ir/nest.hpp"

namespace loopcast::rewrite {
namespace {

using ir::Stmt;

struct Member {
  const Stmt* loop = nullptr;
  LoopText text;
  std::string counter;
  dependence::LoopReport report;

  std::size_t first_token() const { return text.directive.value_or(text.keyword); }
};

std::optional<Member> member_for(const Editor& editor, const Stmt& step,
                                 const std::function<bool(int)>& is_wanted) {
  const bool is_wrapped = step.kind == Stmt::Kind::Block && step.body.size() == 1;
  const Stmt* const loop = ir::loop_below(is_wrapped ? step.body[0] : step);
  if (loop == nullptr || !is_wanted(loop->loop.id)) return {};
  const std::optional<LoopText> text = editor.locate(*loop);
  if (!text || !text->after || c::jumps_out(loop->body[1], Stmt::Kind::Continue) ||
      (text->directive && editor.is_openmp(*text->directive, "collapse")))
    return {};
  return Member{loop, *text, editor.program.variables[loop->loop.counted->counter].name};
}

/// Without the counter. Two that are spelled alike stay alike whatever the macros are.
std::vector<std::string_view> header_words(const Editor& editor, const Member& member) {
  std::vector<std::string_view> words;
  for (std::size_t token = member.text.keyword; token < member.text.body; ++token)
    words.push_back(editor.at(token) == member.counter ? "" : editor.at(token));
  return words;
}

bool follows(const Editor& editor, dependence::Analysis& analysis, std::vector<Member>& run,
             Member& next, int function) {
  const Member& first = run.front();
  const auto words = [&](const Member& member) {
    return split_words(member.text.directive ? editor.at(*member.text.directive) : "");
  };
  if (run.back().text.after != next.first_token() || words(first) != words(next) ||
      header_words(editor, first) != header_words(editor, next))
    return false;
  if (next.counter != first.counter) {
    const std::vector<std::size_t> own =
        editor.mentions(next.counter, next.text.body, *next.text.after);
    if (editor.at(next.text.keyword + 2) == next.counter ||
        editor.hides_in_macro(first.counter, next.text.body, *next.text.after) ||
        editor.hides_in_macro(next.counter, next.text.body, *next.text.after) ||
        !editor.mentions(first.counter, next.text.body, *next.text.after).empty() ||
        std::ranges::any_of(own, [&](std::size_t token) { return editor.is_directive(token); }))
      return false;
  }
  if (run.size() == 1) run.front().report = report_on(analysis, {function, first.loop});
  next.report = report_on(analysis, {function, next.loop});
  return std::ranges::all_of(
      run, [&](const Member& earlier) { return may_fuse(analysis, earlier.report, next.report); });
}

/// A body that declares something keeps its braces.
bool loses_braces(const Editor& editor, const Member& member) {
  const Stmt& body = member.loop->body[1];
  return editor.at(member.text.body) == "{" && body.kind != Stmt::Kind::Declare &&
         std::ranges::none_of(body.body, [](const Stmt& step) {
           return step.kind == Stmt::Kind::Declare ||
                  (step.kind == Stmt::Kind::Block && !step.body.empty() &&
                   step.body[0].kind == Stmt::Kind::Declare);
         });
}

Fusion fuse(const Editor& editor, const std::vector<Member>& run) {
  const Member& first = run.front();
  const std::string line = editor.new_line(first.text.keyword);
  Fusion made;
  Edits& edits = made.edits;
  for (const Member& member : run) {
    made.loops.push_back(member.loop->loop.id);
    const bool is_bare = !loses_braces(editor, member);
    const std::size_t content = member.text.body + (is_bare ? 0 : 1), last = *member.text.after - 1;
    const bool shares_line = !contains(editor.between(content - 1, content + 1), "\n");
    if (&member == &first) {
      if (is_bare) edits.push_back(editor.insert_after(content - 1, " {"));
      if (shares_line)
        edits.push_back({editor.end(content - 1), editor.start(content), line + "  "});
    } else {
      if (member.text.directive)
        edits.push_back(editor.remove(*member.text.directive, member.text.keyword));
      edits.push_back(shares_line
                          ? Edit{editor.start(member.text.keyword), editor.start(content), "  "}
                          : editor.remove(member.text.keyword, content));
      for (const std::size_t use : editor.mentions(member.counter, content, last)) {
        if (member.counter != first.counter)
          edits.push_back(editor.replace(use, use + 1, first.counter));
      }
    }
    if (&member != &run.back() && !is_bare) edits.push_back(editor.remove(last, last + 1));
    if (&member == &run.back() && is_bare) edits.push_back(editor.append_lines(last, line + "}"));
  }
  return made;
}

}  // namespace

std::vector<Fusion> find_fusions(dependence::Analysis& analysis,
                                 const std::function<bool(int)>& is_wanted) {
  std::vector<Fusion> found;
  const Editor editor(analysis.program);
  std::vector<Member> run;
  const auto end_run = [&] {
    if (run.size() > 1) found.push_back(fuse(editor, run));
    run.clear();
  };
  for (int function = 0; function < std::ssize(analysis.program.functions); ++function) {
    ir::for_each_stmt(analysis.program.functions[function].body, [&](const Stmt& stmt) {
      if (stmt.kind != Stmt::Kind::Block) return;
      for (const Stmt& step : stmt.body) {
        std::optional<Member> next = member_for(editor, step, is_wanted);
        if (next && !run.empty() && !follows(editor, analysis, run, *next, function)) end_run();
        next ? run.push_back(*next) : end_run();
      }
      end_run();
    });
  }
  return found;
}

}  // namespace loopcast::rewrite
