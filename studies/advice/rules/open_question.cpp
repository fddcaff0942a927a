// An outer loop stays serial only because the analysis lacks a fact: ask for it.
#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "studies/advice/rules.hpp"
#include "studies/advice/sharing.hpp"
#include "studies/experiment/input.hpp"

namespace loopcast::advice {
namespace {

constexpr std::size_t most_questions = 4;
/// For a run on one thread, where no answer could gain anything.
constexpr int trial_threads = 4;

struct Question {
  std::vector<std::string> answers;
  std::string text;
  Loops loops;
  double time_s = 0;
};

std::vector<Question> questions_of(Study& study) {
  std::vector<Question> questions;
  for (const LoopResult& loop : study.result().loops) {
    if (loop.time_s < least_gain / 3 * study.result().time_s || runs_in_team(study, loop)) continue;
    const dependence::LoopReport* report = study.verdict(loop.id);
    if (report == nullptr || report->verdict != dependence::Verdict::Unknown ||
        report->answers.empty())
      continue;
    auto same = std::find_if(questions.begin(), questions.end(), [&](const Question& other) {
      return other.answers == report->answers;
    });
    if (same == questions.end()) same = questions.insert(same, {report->answers, report->question});
    const auto encloses = [&](const LoopResult* other) {
      return std::ranges::count(enclosing(study.result(), loop), other) > 0;
    };
    if (std::any_of(same->loops.begin(), same->loops.end(), encloses)) continue;
    same->loops.push_back(&loop);
    same->time_s += loop.time_s;
  }
  std::stable_sort(questions.begin(), questions.end(),
                   [](auto& a, auto& b) { return a.time_s > b.time_s; });
  questions.resize(std::min(questions.size(), most_questions));
  return questions;
}

/// With those that the user has given already.
std::string assumptions(const Study& study, const Question& question) {
  Document all = Document::list();
  if (const Document* given = study.spec().find("assume")) {
    all.items = given->kind == Document::Kind::List ? given->items : std::vector{*given};
  }
  for (const std::string& answer : question.answers) all.items.push_back(Document::scalar(answer));
  return "assume=" + value_as_typed(all.items.size() == 1 ? all.items[0] : all);
}

}  // namespace

Findings open_question(Study& study) {
  std::vector<std::string> given;
  if (study.spec().find("ranks") != nullptr && study.threads() == 1) return {};
  if (study.spec().find("threads") == nullptr) {
    given.push_back(
        fmt::format("threads={}", std::min(trial_threads, study.point().machine.cores)));
  }
  const bool automatic = study.spec().find("parallelize") != nullptr &&
                         study.spec().find("parallelize")->text == "auto";
  Findings findings;
  for (const Question& question : questions_of(study)) {
    Remedy unanswered{.sets = given};
    if (!automatic) unanswered.sets.emplace_back("parallelize=auto");
    const double unanswered_s = study.simulate({unanswered})[0].time_s;
    Finding& finding = findings.emplace_back(Finding{
        .places = places_of(question.loops),
        .evidence = fmt::format("{} {} of the run, and {} {}; until that is known, only loops "
                                "further in can be parallel",
                                question.loops.size() > 1 ? "these loops take" : "the loop takes",
                                percent(question.time_s, study.result().time_s),
                                question.loops.size() > 1 ? "are" : "is", question.text),
        .given = given,
        .bears_out = [=](const Result&, const Result& after) {
          return after.time_s < (1 - least_gain) * unanswered_s;
        }});

    const std::string condition =
        fmt::format("if it is true that {}, ", join(question.answers, " and "));
    Remedy answered{condition + "say so with --assume, and let the outer loop be shared out",
                    {assumptions(study, question)}};
    answered.is_conditional = true;
    if (!automatic) answered.sets.emplace_back("parallelize=auto");
    finding.remedies.push_back(answered);
    if (automatic) continue;
    // The user's own directives further in keep parallelize=auto away.
    Reports reports;
    for (const LoopResult* loop : question.loops) reports.push_back(*study.verdict(loop->id));
    Remedy moved = shared_out(study, reports);
    moved.text = condition + moved.text + ", in place of any directive inside";
    moved.sets = {answered.sets[0]};  // Refused if the run's values contradict it.
    moved.is_conditional = true;
    if (!moved.edits.empty()) finding.remedies.push_back(moved);
  }
  return findings;
}

}  // namespace loopcast::advice
