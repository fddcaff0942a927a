// Runs the built program as a user would, and reads what it prints.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace loopcast::test {

using CsvRow = std::map<std::string, std::string>;

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// It runs in the checkout, so that "examples/heat.c" names an example.
Outcome run_loopcast(const std::vector<std::string>& arguments);

/// A row for each line after the header, by column name.
std::vector<CsvRow> parse_csv(const std::string& text);

/// Adds `--format csv`, and throws with the program's message unless it exits with status 0.
std::vector<CsvRow> loopcast_csv(std::vector<std::string> arguments);

}  // namespace loopcast::test
