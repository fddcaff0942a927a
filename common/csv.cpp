#include "common/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "common/decimal_marks.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"

namespace loopcast {
namespace {

using Row = CsvFile::Row;

/// The header, and enough rows to know it by, are among the first so many records.
constexpr std::size_t records_to_judge_by = 40;

class Records {
 public:
  /// A line such as "sep=;" overrides `separator`.
  Records(std::string_view text, const std::string& name, char separator)
      : text_(text), name_(&name), separator_(separator) {
    // A comment has a space after its mark or no separator, which tells it from "#threads,time".
    for (;; skip_line()) {
      const std::string_view line = trim(first_line());
      const bool comment = line.starts_with("# ") ||
                           (line.starts_with('#') && line.find_first_of(",;\t") == line.npos);
      if (text_.empty() || !(line.empty() || comment)) break;
    }
    if (first_line().size() == 5 && lower_case(first_line()).starts_with("sep=")) {
      separator_ = text_[4];
      skip_line();
    }
  }

  char separator() const { return separator_; }

  /// The next record that has any value.
  std::optional<CsvFile::Row> next() {
    while (!text_.empty()) {
      CsvFile::Row row{line_};
      do {
        row.cells.push_back(cell());
      } while (take(separator_));
      skip_line();
      const auto is_empty = [](const std::string& cell) { return cell.empty(); };
      if (!std::all_of(row.cells.begin(), row.cells.end(), is_empty)) return row;
    }
    return std::nullopt;
  }

 private:
  std::string_view first_line() const { return text_.substr(0, text_.find('\n')); }

  void skip_line() {
    text_.remove_prefix(std::min(first_line().size() + 1, text_.size()));
    ++line_;
  }

  bool take(char wanted) {
    if (!text_.starts_with(wanted)) return false;
    text_.remove_prefix(1);
    return true;
  }

  std::string cell() {
    while (take(' ')) continue;
    std::string value;
    if (take('"')) {
      const Location start{*name_, line_};
      do {
        const std::size_t end = text_.find('"');
        if (end == std::string_view::npos) {
          throw Error(start, "this quotation mark is never closed",
                      "close it, or check whether the file was cut short");
        }
        line_ += static_cast<int>(std::count(text_.begin(), text_.begin() + end, '\n'));
        value += text_.substr(0, end + 1);
        text_.remove_prefix(end + 1);
      } while (take('"'));
      value.pop_back();
    }
    const std::string stops{separator_, '\n'};
    const std::size_t end = std::min(text_.find_first_of(stops), text_.size());
    value += trim(text_.substr(0, end));
    text_.remove_prefix(end);
    if (value.starts_with('\'') && trim(value.substr(1)).find_first_of("=+-@") == 0) {
      value.erase(0, 1);
    }
    return value;
  }

  std::string_view text_;
  const std::string* name_;
  char separator_;
  int line_ = 1;
};

std::size_t filled(const Row& row) { return row.cells.size() - std::ranges::count(row.cells, ""); }

/// Up to its last cell that has a value.
std::size_t width(const Row& row) {
  std::size_t count = row.cells.size();
  while (row.cells[count - 1].empty()) --count;
  return count;
}

/// The first record, unless a later one without numbers is fuller than all before it, which are
/// then a title. A saved data frame leaves its first heading empty.
std::size_t find_header(const std::vector<Row>& records) {
  const auto is_number = [](const std::string& cell) {
    return !cell.empty() && parse_number(cell.substr(0, cell.find(',')));
  };
  std::size_t header = 0, fullest = 0;
  for (std::size_t at = 0; at + 1 < records.size(); ++at) {
    const Row& row = records[at];
    const bool only_adds_label = records[header].cells[0].empty() &&
                                 width(row) == width(records[header]) && filled(row) == fullest + 1;
    const bool names_more = at > 0 && filled(row) > fullest && !only_adds_label;
    if (names_more && std::ranges::none_of(row.cells, is_number)) header = at;
    fullest = std::max(fullest, filled(row));
  }
  return header;
}

/// How the start of a file reads with one separator.
struct Reading {
  Records records;
  std::size_t titles = 0;  ///< Records above the header.
  std::size_t columns = 0;
  bool is_regular = false;  ///< The rows have the header's cells.
};

Reading read_with(char separator, std::string_view text, const std::string& name) {
  Reading reading{Records(text, name, separator)};
  std::vector<Row> start;
  try {
    for (Records ahead = reading.records; start.size() < records_to_judge_by;) {
      std::optional<Row> row = ahead.next();
      if (!row) break;
      start.push_back(std::move(*row));
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is met again if this reading wins.
  }
  if (start.empty()) return reading;
  reading.titles = find_header(start);
  reading.columns = width(start[reading.titles]);
  reading.is_regular =
      reading.columns > 1 &&
      std::all_of(start.begin() + static_cast<std::ptrdiff_t>(reading.titles), start.end(),
                  [&](const Row& row) {
                    return row.cells.size() >= reading.columns && width(row) <= reading.columns;
                  });
  return reading;
}

/// A tab or a semicolon wins a tie, since a heading may well hold a comma.
Reading best_reading(std::string_view text, const std::string& name) {
  const std::array readings{read_with('\t', text, name), read_with(';', text, name),
                            read_with(',', text, name)};
  return *std::ranges::max_element(readings, {}, [](const Reading& reading) {
    return std::tuple(reading.is_regular, reading.columns > 1,
                      -static_cast<int>(reading.is_regular ? reading.titles : 0), reading.columns);
  });
}

}  // namespace

std::optional<std::size_t> CsvFile::column(std::string_view heading) const {
  const auto found = std::find(header.begin(), header.end(), heading);
  if (found == header.end()) return std::nullopt;
  return found - header.begin();
}

CsvFile parse_csv_file(std::string_view text, const std::string& name) {
  Reading reading = best_reading(text, name);
  Records& records = reading.records;
  for (std::size_t title = 0; title < reading.titles; ++title) records.next();
  std::optional<CsvFile::Row> header = records.next();
  if (!header) throw Error({name}, "the file is empty", "give a header line, and then the rows");
  CsvFile file{name, std::move(header->cells)};
  if (reading.titles > 0) {
    file.notes.push_back(to_string(file.where(*header)) +
                         " is taken for the header, and what is above it for a title");
  }
  while (file.header.back().empty()) file.header.pop_back();
  std::set<std::string> seen;
  for (std::size_t column = 0; column < file.header.size(); ++column) {
    std::string& heading = file.header[column];
    if (heading.empty()) heading = fmt::format("column {}", column + 1);
    if (!seen.insert(heading).second) {
      throw Error(file.where(*header), "two columns are headed " + in_quotes(heading),
                  "the header must give each column a name of its own");
    }
  }
  while (std::optional<CsvFile::Row> row = records.next()) {
    while (row->cells.size() > file.header.size() && row->cells.back().empty()) {
      row->cells.pop_back();
    }
    if (row->cells.size() != file.header.size()) {
      throw Error(file.where(*row),
                  fmt::format("this row has {} cells, and the header {}", row->cells.size(),
                              file.header.size()),
                  "give each column a cell, put a cell that holds the separator in double quotes, "
                  "and start a title or a remark with '# ' above the header");
    }
    file.rows.push_back(std::move(*row));
  }
  use_decimal_points(file, records.separator());
  return file;
}

CsvFile read_csv_file(const std::string& path, const Location& named_at) {
  return parse_csv_file(read_text_file(path, named_at), path);
}

}  // namespace loopcast
