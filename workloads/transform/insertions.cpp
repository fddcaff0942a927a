#include "workloads/transform/insertions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "common/text.hpp"
#include "common/text_file.hpp"
#include "workloads/c/source_text.hpp"

namespace loopcast::transform {
namespace {

constexpr std::string_view blanks = " \t";

/// Whether nothing but whole comments follows on the line.
bool is_line_end(std::string_view text, std::size_t offset) {
  for (; offset < text.size() && text[offset] != '\n'; offset = c::piece_end(text, offset)) {
    const std::string_view piece = text.substr(offset, c::piece_end(text, offset) - offset);
    if (c::is_comment(piece) ? piece.find('\n') != std::string_view::npos : !trim(piece).empty())
      return false;
  }
  return true;
}

/// The bytes of the workload's C file; empty if it has none, or if its lines are not the text's.
std::string saved_bytes(const Workload& workload) {
  const Document* source = workload.resolved.find("source");
  if (source == nullptr) return "";
  std::ifstream file(source->text, std::ios::binary);
  std::string bytes{std::istreambuf_iterator<char>(file), {}};
  const std::string& text = workload.program.files[0].text;
  const bool alike =
      bytes.find('\0') == std::string::npos &&
      std::count(bytes.begin(), bytes.end(), '\n') == std::count(text.begin(), text.end(), '\n');
  return alike ? bytes : "";
}

}  // namespace

std::string indentation(std::string_view text, std::size_t offset) {
  const std::size_t start = text.substr(0, offset).rfind('\n') + 1;
  return std::string(text.substr(start, text.find_first_not_of(blanks, start) - start));
}

std::string with_insertions(const Workload& workload, std::vector<std::string> preamble,
                            const Insertions& insertions, bool keep_numbers) {
  const std::string_view text = workload.program.files[0].text;
  const std::string bytes = saved_bytes(workload);
  const std::vector<std::string_view> lines = split(text, '\n');
  std::vector<std::string_view> saved = bytes.empty() ? lines : split(bytes, '\n');
  const std::string ending = saved.front().ends_with('\r') ? "\r\n" : "\n";
  std::string result(bytes.starts_with(byte_order_mark) ? byte_order_mark : "");
  saved.front().remove_prefix(result.size());
  if (keep_numbers && !preamble.empty()) preamble.emplace_back("#line 1");
  for (const std::string& line : preamble) result += line + ending;
  auto next = insertions.begin();
  for (std::size_t number = 0; number < lines.size(); ++number) {
    const std::size_t start = lines[number].data() - text.data();
    const std::size_t end = start + lines[number].size();
    std::size_t written = start;
    std::string after;
    for (; next != insertions.end() && next->first <= end; ++next) {
      std::string added = join(next->second, ending) + ending;
      if (keep_numbers)
        added +=
            fmt::format("#line {}{}", number + (is_line_end(text, next->first) ? 2 : 1), ending);
      const std::string_view before = text.substr(written, next->first - written);
      if (is_line_end(text, next->first)) {
        after += added;
      } else if (trim(before).empty()) {
        result += added;
      } else {
        result += (written > start ? indentation(text, start) : "") +
                  std::string(before.substr(0, before.find_last_not_of(blanks) + 1));
        result += ending + added;
        written = text.find_first_not_of(blanks, next->first);
      }
    }
    if (written == start) {
      result += saved[number];
    } else {
      result += indentation(text, start) + std::string(text.substr(written, end - written)) +
                ending.substr(0, ending.size() - 1);
    }
    if (number + 1 < lines.size() || !after.empty()) result += '\n' + after;
  }
  return result;
}

}  // namespace loopcast::transform
