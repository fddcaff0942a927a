// An experiment's `measured:`: a CSV file, and what its columns mean.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/csv.hpp"
#include "common/document.hpp"
#include "validation/compare/formula.hpp"

namespace loopcast {

struct MeasuredFigure {
  Document name;  ///< Its `key` is a result column.
  Formula formula;
};

struct MeasuredFile {
  CsvFile csv;                              ///< Without the rows that `where` leaves out.
  std::map<std::string, std::string> keys;  ///< From a column to the setting that it holds.
  std::vector<std::string> ignored;         ///< Columns.
  std::vector<MeasuredFigure> figures;
  std::vector<Document> fitted;  ///< Mappings from columns, and `figure`, to values.

  bool is_fitted(const CsvFile::Row& row, const std::string& figure) const;
  /// None for an empty cell. Throws Error unless it is a number, or in a column of seconds a time,
  /// that is not negative.
  std::optional<double> number(const CsvFile::Row& row, std::size_t column) const;
};

/// `section` is the file's name, or a mapping.
MeasuredFile read_measured_file(const Document& section);
Document measured_file_name(const Document& section);

/// The same for all ways of writing one value of a setting: 1e3 and 1000, 1 MiB and 1024K.
std::string canonical_value(std::string_view text);

}  // namespace loopcast
