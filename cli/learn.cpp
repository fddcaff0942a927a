// loopcast learn: finds how loops scale, for threads=learned.
#include <fmt/core.h>

#include "cli/backends.hpp"
#include "cli/flags.hpp"
#include "cli/progress.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "studies/experiment/knowledge_file.hpp"
#include "studies/policies/learning.hpp"
#include "validation/host/host.hpp"

namespace loopcast::cli {
namespace {

int learn(const Arguments& arguments) {
  format_from(arguments);
  // -o names the knowledge file, so the table goes to standard output whatever its extension.
  Arguments printing = arguments;
  printing.flags.erase("--output");
  const Format format = format_from(printing);
  const std::string path = arguments.value("--output");
  if (!path.empty()) adaptive::check_knowledge(path);
  const BackendKind& backend = backend_from(arguments);
  const int jobs = jobs_from(arguments);

  const adaptive::Lessons lessons = adaptive::learn_from(
      experiment_from(arguments),
      {backend.run, backend.timed ? static_cast<int>(this_host().cores.size()) : 0},
      [&](const std::vector<PointSpec>& specs, const Backend& probed, Resolver& resolver) {
        return run_with_progress(specs, probed,
                                 {.jobs = backend.timed ? 1 : jobs, .resolver = &resolver});
      });
  print_notes(lessons.notes);
  for (const std::string& failure : lessons.failures) fmt::print(stderr, "failed: {}\n", failure);
  if (lessons.examples.empty() && lessons.failures.empty()) {
    throw Error({arguments.operand}, "there is no parallel loop to learn from",
                "add `#pragma omp parallel for`, or --set parallelize=auto");
  }
  if (!path.empty() && !lessons.examples.empty()) {
    adaptive::update_knowledge(path, [&](adaptive::KnowledgeFile& file) {
      for (const auto& [machine, examples] : lessons.examples) {
        adaptive::add_examples(file[machine], examples);
        print_notes(
            {fmt::format("{}: added {} {} on {}, which now has {} {}", path, examples.size(),
                         examples.size() == 1 ? "loop" : "loops", machine, file[machine].size(),
                         file[machine].size() == 1 ? "category" : "categories")});
      }
    });
  }
  write_output(printing, render(adaptive::cross_validate(lessons), format));
  return lessons.failures.empty() ? exit_done : exit_failed;
}

}  // namespace

Command learn_command() {
  const std::vector<Flag> own{
      {"--backend", loopcast::join(names_of(backend_kinds()), "|"), "How to time the loops"},
      {"--format", "table|csv|json", "The format in which the cross-validation is printed"},
      {"-o,--output", "FILE", "The knowledge file to create or add to"}};
  return {
      .name = "learn",
      .summary = "Learn how many threads loops should get, and cross-validate that",
      .operand = input_operand(),
      .flags = join({experiment_flags(), own}),
      .examples = {"loopcast learn matmul --sweep N=8,16,32,64 --machine xeon-6148 -o known.yaml",
                   "loopcast run jacobi --machine xeon-6148 --set threads=learned --set "
                   "knowledge=known.yaml",
                   "loopcast learn validation/papers/allocation.yaml"},
      .run = learn,
      .checks_output = true};
}

}  // namespace loopcast::cli
