// loopcast compare: sets two results files side by side, and fails on a slow-down.
#include <fmt/core.h>

#include <array>

#include "cli/flags.hpp"
#include "cli/tolerance.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "studies/comparison/output.hpp"

namespace loopcast::cli {
namespace {

constexpr const char* example = "loopcast compare old.json new.json --tolerance 5%";

struct ComparisonPrinter {
  std::string_view name;
  std::string_view extension;
  std::string (*print)(const comparison::Comparison& found);
};

constexpr std::array<ComparisonPrinter, 4> printers{
    {{"table", ".table", comparison::comparison_text},
     {"csv", ".csv", comparison::comparison_csv},
     {"json", ".json", comparison::comparison_json},
     {"markdown", ".md", comparison::comparison_markdown}}};

const ComparisonPrinter& printer_from(const Arguments& arguments) {
  if (arguments.has("--format"))
    return find_named(printers, lower_case(arguments.value("--format")), "format", {"--format"});
  const std::string output = lower_case(arguments.value("--output"));
  for (const ComparisonPrinter& printer : printers) {
    if (output.ends_with(printer.extension) || output.ends_with('.' + std::string(printer.name)))
      return printer;
  }
  return printers[0];
}

int compare(const Arguments& arguments) {
  if (arguments.operands.size() != 2) {
    throw Error({}, fmt::format("compare takes two files, not {}", arguments.operands.size()),
                fmt::format("for example: {}", example));
  }
  const ComparisonPrinter& printer = printer_from(arguments);
  const std::optional<double> tolerance = tolerance_from(arguments);
  const SavedResults before = read_saved(arguments.operands[0]);
  const comparison::Comparison found =
      comparison::compare(before, read_saved(arguments.operands[1]), tolerance);
  write_output(arguments, printer.print(found));
  std::vector<std::string> notes = found.notes;
  if (const std::size_t failed = found.count(comparison::Verdict::Failed); failed > 0)
    notes.push_back(fmt::format("{} of the new points failed, and cannot be compared", failed));
  if (!tolerance && found.count(comparison::Verdict::Slower) > 0)
    notes.emplace_back("a slow-down fails only with --tolerance");
  for (std::string& note : notes) note = to_text(note, Unit::None);  // They quote the files.
  print_notes(notes);
  if (found.passed()) return exit_done;
  fmt::print(stderr, "failed: {}\n", comparison::headline(found));
  return exit_failed;
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .summary = "Set two results side by side, by point and by loop, and catch a slow-down",
          .operand = {"OLD NEW", "Results as JSON or CSV; only JSON has the loops", true, true},
          .flags = {{"--tolerance", "CHANGE",
                     "Exit with status 1 if a point is slower by more, such as 5%"},
                    {"--format", loopcast::join(names_of(printers), "|"), output_flags()[0].help},
                    output_flags()[1]},
          .examples = {example, "loopcast compare old.json new.json -o comment.md"},
          .run = compare};
}

}  // namespace loopcast::cli
