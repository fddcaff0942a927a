#include "tests/support/program.hpp"

#include <stdexcept>

#include "common/process.hpp"
#include "tests/support/paths.hpp"

namespace loopcast::test {
namespace {

std::vector<std::vector<std::string>> parse_records(const std::string& text) {
  std::vector<std::vector<std::string>> records;
  std::vector<std::string> fields(1);
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      quoted = !quoted;
      if (quoted && at > 0 && text[at - 1] == '"') fields.back() += c;
    } else if (quoted || (c != ',' && c != '\n')) {
      fields.back() += c;
    } else if (c == ',') {
      fields.emplace_back();
    } else {
      records.push_back(fields);
      fields = {""};
    }
  }
  return records;
}

}  // namespace

Outcome run_loopcast(const std::vector<std::string>& arguments) {
  std::vector<std::string> command{program_path()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const ProcessResult result = run_program(command, {.folder = source_dir()});
  return {result.ending.status, result.out, result.err};
}

std::vector<CsvRow> parse_csv(const std::string& text) {
  const auto records = parse_records(text);
  std::vector<CsvRow> rows;
  for (std::size_t record = 1; record < records.size(); ++record) {
    CsvRow& row = rows.emplace_back();
    for (std::size_t column = 0; column < records[record].size(); ++column) {
      row[records[0].at(column)] = records[record][column];
    }
    if (row.size() != records[0].size()) throw std::runtime_error("ragged CSV:\n" + text);
  }
  return rows;
}

std::vector<CsvRow> loopcast_csv(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--format", "csv"});
  const Outcome outcome = run_loopcast(arguments);
  if (outcome.status != 0) throw std::runtime_error("loopcast failed: " + outcome.err);
  return parse_csv(outcome.out);
}

}  // namespace loopcast::test
