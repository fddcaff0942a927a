#include "workloads/transform/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/transform/every_build.hpp"

namespace loopcast::transform {
namespace {

using dependence::LoopReport;
using dependence::Verdict;

constexpr std::size_t most_questions = 5;

/// A verdict that only a macro's default makes true becomes a question about that macro.
void doubt_defaults(EveryBuild& every, LoopReport& report) {
  const LoopReport open = every.with_defaults_open(report);
  if (open.verdict <= Verdict::Reduction) return;

  bool is_about_macros = !open.answers.empty();
  for (const std::string& word : c::identifiers_in(join(open.answers, " ")))
    is_about_macros &= every.builds().numbers().contains(word);
  if (is_about_macros) {
    report.verdict = Verdict::Unknown;
    report.question = open.question;
    report.answers = open.answers;
    report.reason = open.reason;
    return;
  }
  const std::string& function = every.workload().program.functions[report.function].name;
  const c::Words tests = every.builds().conditions(report.position, function, {}).at_loop;
  if (!tests.empty()) report.reason += fmt::format("; checked for {}", fmt::join(tests, ", "));
}

/// Loops with the same answers make one question, which weighs what the outermost of them do.
void ask(const ir::Program& program, const std::vector<LoopReport>& reports,
         std::vector<std::string>& notes) {
  struct Question {
    std::vector<std::string> answers, lines;
    std::set<int> covered;  ///< Its loops and all inside them, those of their callees included.
    double share = 0;
  };
  std::vector<Question> questions;
  for (const LoopReport& report : reports) {
    if (report.verdict != Verdict::Unknown || report.answers.empty()) continue;
    const auto settles_it = [&](const Question& other) {
      return other.covered.contains(report.loop) &&
             std::ranges::all_of(report.answers, [&](const std::string& answer) {
               return std::ranges::count(other.answers, answer) > 0;
             });
    };
    if (std::ranges::any_of(questions, settles_it)) continue;
    auto question = std::ranges::find(questions, report.answers, &Question::answers);
    if (question == questions.end()) question = questions.insert(question, {report.answers});
    question->lines.push_back(std::to_string(report.position.line));
    for (const ir::Stmt* code : reached_code(program, *loop_with_id(program, report.loop).stmt))
      ir::for_each_stmt(*code,
                        [&](const ir::Stmt& stmt) { question->covered.insert(stmt.loop.id); });
    question->share += report.share;
  }
  std::ranges::stable_sort(questions, std::greater(), &Question::share);
  for (std::size_t at = 0; at < std::min(questions.size(), most_questions); ++at) {
    const Question& question = questions[at];
    notes.push_back(fmt::format(
        "if it is true, add --assume '{}' (line{} {}; about {:.0f}% of the work)",
        fmt::join(question.answers, "' --assume '"), question.lines.size() > 1 ? "s" : "",
        join(question.lines, ", "), 100 * std::min(question.share, 1.0)));
  }
  if (questions.size() > most_questions)
    notes.push_back(fmt::format(
        "less hangs on {} other questions; `--format csv` has them in its `assume` column",
        questions.size() - most_questions));
}

/// With the overruns.
std::vector<std::string> warnings_for(dependence::Analysis& analysis,
                                      std::vector<LoopReport>& reports) {
  const ir::Program& program = analysis.program;
  std::set<std::pair<int, std::string>> by_line;
  for (const dependence::Race& race : dependence::all_races(analysis, reports))
    by_line.emplace(race.position.line, dependence::warning_for(program, race));
  for (const dependence::Context* context : analysis.contexts()) {
    for (const dependence::Overrun& overrun : context->overruns)
      by_line.emplace(
          overrun.position.line,
          fmt::format("{}: {}", to_string(program.locate(overrun.position)), overrun.text));
  }
  std::vector<std::string> warnings;
  warnings.reserve(by_line.size());
  for (const auto& entry : by_line) warnings.push_back(entry.second);
  return warnings;
}

}  // namespace

Verdicts judge_loops(const Workload& workload) {
  EveryBuild every(workload, false);
  Verdicts found{.program = every.workload().program,
                 .reports = dependence::report_on_all(every.analysis())};
  c::Words tests;
  for (LoopReport& report : found.reports) {
    if (report.verdict <= Verdict::Reduction) doubt_defaults(every, report);
    if (report.verdict > Verdict::Reduction) continue;
    if (!report.proviso.empty())
      report.reason += "; going by the parameters' extents, as it is " + report.proviso;
    const std::string& function = found.program.functions[report.function].name;
    tests.merge(every.builds().conditions(report.position, function, {}).at_start);
  }
  dependence::Analysis own_calls(every.workload(), dependence::Scope::File, every.allowance());
  found.warnings = warnings_for(own_calls, found.reports);
  found.notes = dependence::unchecked_constructs(own_calls);
  if (!tests.empty())
    found.notes.push_back(
        fmt::format("code that #if leaves out was not checked: the verdicts are for {}",
                    fmt::join(tests, ", ")));
  if (found.reports.empty()) found.notes.push_back(found.program.files[0].name + " has no loops");
  ask(found.program, found.reports, found.notes);
  return found;
}

}  // namespace loopcast::transform
