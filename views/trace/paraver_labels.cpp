// Reads the EVENT_TYPE and VALUES sections of a .pcf file.
#include "views/trace/paraver_labels.hpp"

#include <charconv>
#include <optional>

#include "common/text.hpp"
#include "common/text_file.hpp"
#include "views/trace/paraver_codes.hpp"

namespace loopcast::trace {
namespace {

std::optional<std::uint64_t> take_number(std::string_view& line) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), value);
  if (error != std::errc()) return std::nullopt;
  line = trim(line.substr(end - line.data()));
  return value;
}

bool is_keyword(std::string_view line) {
  return !line.empty() &&
         line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == std::string_view::npos;
}

/// Extrae writes a long name as "ab..yz [full name]".
std::string_view full_name(std::string_view label) {
  const std::size_t bracket = label.find(" [", label.find(".."));
  if (bracket == std::string_view::npos || !label.ends_with(']')) return label;
  return label.substr(bracket + 2, label.size() - bracket - 3);
}

bool names_functions(std::uint64_t type) {
  return type == paraver::user_function || type == paraver::outlined_function ||
         type == paraver::caller || type == paraver::sampled_function;
}

}  // namespace

ParaverLabels read_paraver_labels(const std::string& path) {
  ParaverLabels labels;
  const std::string text = read_text_file(path);
  std::string section;
  std::vector<std::uint64_t> types;  // Those of the current block that name functions.
  for (std::string_view line : split(text, '\n')) {
    line = trim(line);
    if (is_keyword(line)) {
      section = line;
      if (section != "VALUES") types.clear();
      continue;
    }
    const auto first = take_number(line);
    if (!first) continue;
    if (section == "VALUES") {
      for (const std::uint64_t type : types) labels.functions[type][*first] = full_name(line);
    } else if (section == "EVENT_TYPE") {
      const auto type = take_number(line);
      if (!type) continue;
      const bool outlined = line == "OpenMP Outlined function";
      if (outlined) labels.outlined_types.push_back(*type);
      if (outlined || names_functions(*type)) types.push_back(*type);
    }
  }
  return labels;
}

}  // namespace loopcast::trace
