// Reads CSV files as people and spreadsheets save them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.hpp"

namespace loopcast {

struct CsvFile {
  struct Row {
    int line = 0;
    std::vector<std::string> cells;  ///< One for each column; empty where there is no value.
  };

  std::string name;
  std::vector<std::string> header;  ///< Each name once.
  std::vector<Row> rows;
  std::vector<std::string> notes;  ///< What was skipped.

  std::optional<std::size_t> column(std::string_view heading) const;
  Location where(const Row& row) const { return {name, row.line}; }
};

/// The separator may be a comma, a semicolon or a tab. Numbers get decimal points, and lose marks
/// between thousands. Blank lines are skipped, and so are comments and a title above the header.
/// Unquoted cells are trimmed, and the ' that keeps a spreadsheet from running a cell is taken off.
CsvFile parse_csv_file(std::string_view text, const std::string& name);
CsvFile read_csv_file(const std::string& path, const Location& named_at = {});

}  // namespace loopcast
