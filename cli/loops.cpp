// loopcast loops: which loops are parallel, and why the others are not.
#include <fmt/core.h>

#include <algorithm>

#include "cli/flags.hpp"
#include "common/text.hpp"
#include "sim/checks/trial.hpp"
#include "workloads/transform/verdicts.hpp"

namespace loopcast::cli {
namespace {

using dependence::LoopReport;

std::string names(const ir::Program& program, const ir::Directive& scoping) {
  std::vector<std::string_view> found;
  for (const auto* ids : {&scoping.privates, &scoping.first_privates, &scoping.last_privates}) {
    for (const int id : *ids) {
      const std::string& name = program.variables[id].name;
      if (std::find(found.begin(), found.end(), name) == found.end()) found.emplace_back(name);
    }
  }
  return loopcast::join(found, " ");
}

Table table_of(const ir::Program& program, const std::vector<LoopReport>& reports, Format format) {
  Table table{.columns = {{"function"}, {"line"}, {"verdict"}, {"reason"}}};
  if (format != Format::Table) {
    table.columns.insert(table.columns.end(),
                         {{"label"}, {"file"}, {"private"}, {"assume"}, {"race"}});
  }
  for (const LoopReport& report : reports) {
    std::vector<Cell>& row = table.rows.emplace_back();
    row = {program.functions[report.function].name, std::int64_t{report.position.line},
           std::string(to_string(report.verdict)),
           report.race.empty() ? report.reason : "marked parallel, but has a race: " + report.race};
    if (format == Format::Table) continue;
    row.insert(row.end(), {report.label, program.files[report.position.file].name,
                           names(program, report.scoping), loopcast::join(report.answers, "; "),
                           !report.race.empty()});
  }
  return table;
}

int loops(const Arguments& arguments) {
  const Format format = format_from(arguments);
  const Workload workload = workload_from(arguments);
  const std::vector<std::string> trial = checks::try_assumptions(workload);
  const transform::Verdicts verdicts = transform::judge_loops(workload);
  write_output(arguments, render(table_of(verdicts.program, verdicts.reports, format), format));
  for (const std::string& warning : verdicts.warnings) fmt::print(stderr, "warning: {}\n", warning);
  print_notes(trial);
  print_notes(verdicts.notes);
  return exit_done;
}

}  // namespace

Command loops_command() {
  return {
      .name = "loops",
      .summary = "Say which loops are parallel, and why the others are not",
      .operand = c_file_operand(),
      .flags = join({c_file_flags(), output_flags()}),
      .examples = {"loopcast loops examples/sequential.c", "loopcast loops bt --assume 'N > 5'"},
      .run = loops};
}

}  // namespace loopcast::cli
