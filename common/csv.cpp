#include "common/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/quantity.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"

namespace loopcast {
namespace {

class Records {
 public:
  Records(std::string_view text, const std::string& name) : text_(text), name_(name) {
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
    } else {
      separator_ = commonest_separator();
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

  /// A tab or a semicolon wins a tie, since a heading may well hold a comma.
  char commonest_separator() const {
    std::string unquoted;
    bool quoted = false;
    for (const char c : text_) {
      if (c == '\n' && !quoted) break;
      quoted = quoted != (c == '"');
      if (!quoted) unquoted += c;
    }
    const auto count = [&](char c) { return std::count(unquoted.begin(), unquoted.end(), c); };
    char best = ',';
    for (const char other : {';', '\t'}) {
      if (count(other) > 0 && count(other) >= count(best)) best = other;
    }
    return best;
  }

  std::string cell() {
    while (take(' ')) continue;
    std::string value;
    if (take('"')) {
      const Location start{name_, line_};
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
  const std::string& name_;
  char separator_ = ',';
  int line_ = 1;
};

void use_decimal_point(std::string& cell) {
  const std::size_t comma = cell.find(',');
  if (comma == std::string::npos) return;
  std::string changed = cell;
  changed[comma] = '.';
  if (parse_number(changed)) cell = changed;
}

}  // namespace

std::optional<std::size_t> CsvFile::column(std::string_view heading) const {
  const auto found = std::find(header.begin(), header.end(), heading);
  if (found == header.end()) return std::nullopt;
  return found - header.begin();
}

CsvFile parse_csv_file(std::string_view text, const std::string& name) {
  Records records(text, name);
  std::optional<CsvFile::Row> header = records.next();
  if (!header) throw Error({name}, "the file is empty", "give a header line, and then the rows");
  CsvFile file{name, std::move(header->cells)};
  while (file.header.back().empty()) file.header.pop_back();
  std::set<std::string> seen;
  for (std::size_t column = 0; column < file.header.size(); ++column) {
    std::string& heading = file.header[column];
    if (heading.empty()) heading = fmt::format("column {}", column + 1);
    if (!seen.insert(heading).second) {
      throw Error(file.where(*header), "two columns are headed " + in_quotes(heading),
                  "the first line must give each column a name of its own");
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
                  "remove any title above the header, give each column a cell, and put a cell that "
                  "holds the separator in double quotes");
    }
    if (records.separator() != ',') {
      std::for_each(row->cells.begin(), row->cells.end(), use_decimal_point);
    }
    file.rows.push_back(std::move(*row));
  }
  return file;
}

CsvFile read_csv_file(const std::string& path, const Location& named_at) {
  return parse_csv_file(read_text_file(path, named_at), path);
}

}  // namespace loopcast
