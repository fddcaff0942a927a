#include "studies/experiment/input.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <utility>

#include "common/suggest.hpp"
#include "common/text.hpp"
#include "platforms/machine_file.hpp"
#include "workloads/catalog.hpp"
#include "workloads/executed.hpp"

namespace loopcast {
namespace {

constexpr std::size_t longest_flag_shown = 60;

std::vector<std::string_view> names_in(std::span<const EmbeddedFile> catalog) {
  std::vector<std::string_view> names;
  for (const EmbeddedFile& file : catalog)
    names.push_back(file.name.substr(0, file.name.rfind('.')));
  return names;
}

bool is_among(std::string_view name, const std::vector<std::string_view>& names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

InputKind kind_of(const Document& file, const std::string& path) {
  const std::vector<std::pair<InputKind, std::vector<std::string_view>>> marks{
      {InputKind::Workload, {"code", "source", "sources", "program"}},
      {InputKind::Experiment, {"workload", "machine", "set", "sweep", "cases"}},
      {InputKind::Machine, {"extends", "cores", "core", "caches", "memory"}},
      {InputKind::Workload, {"params", "entry"}},
  };
  if (file.find("points") != nullptr) {
    throw Error({path}, "this file holds results",
                "to run a point again, save its `inputs` as a file of their own");
  }
  for (const auto& [kind, keys] : marks) {
    for (const std::string_view key : keys) {
      // A machine's `sources` map its fields to where they come from.
      const Document* const value = file.find(key);
      if (value != nullptr && (key != "sources" || value->kind != Document::Kind::Map)) return kind;
    }
  }
  // The reader of that kind will say which key is misspelt.
  for (const auto& [kind, keys] : marks) {
    for (const Document& item : file.items) {
      if (item.key != "name" && nearest_name(item.key, keys)) return kind;
    }
  }
  throw Error({path}, "this is not an experiment, a workload or a machine",
              "an experiment has `workload`, a workload `code` or `source`, and a machine "
              "`extends` or `cores`; a C file's name ends in .c");
}

void relocate(Document& node, const Location& where) {
  node.where = where;
  node.folder.clear();
  for (Document& item : node.items) relocate(item, where);
}

Document parse_value(std::string_view text, const Location& where) {
  text = trim(text);
  if (text.empty()) throw Error(where, "a value is missing", "write one, or \"\" for empty text");
  if (text[0] == '{' || text[0] == '[') {
    try {
      Document value = parse_document("value: " + std::string(text), where.file).require("value");
      relocate(value, where);
      return value;
    } catch (const Error& error) {
      throw Error(where, error.cause(), error.remedy());  // A flag has no lines.
    }
  }
  if (text.size() > 1 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0]) {
    text = text.substr(1, text.size() - 2);
  }
  return Document::scalar(std::string(text), where);
}

struct Assignment {
  std::string key;
  std::string_view value;
  Location where;
};

Assignment split_assignment(const std::string& flag, std::string_view text, const char* example) {
  const std::size_t equals = text.find('=');
  const std::string key(trim(text.substr(0, equals)));
  const Location where{flag + " " + (text.size() > longest_flag_shown ? key : std::string(text))};
  if (equals == std::string_view::npos || key.empty()) {
    throw Error(where, "expected a key, '=' and a value", "for example: " + flag + " " + example);
  }
  return {key, text.substr(equals + 1), where};
}

std::vector<std::string_view> split_values(std::string_view text, const Location& where) {
  std::vector<std::string_view> values;
  std::size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 0; at < text.size() && depth >= 0; ++at) {
    const char c = text[at];
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      // An apostrophe inside a word, as in a file's name, opens nothing.
      if (depth > 0 || trim(text.substr(start, at - start)).empty()) quote = c;
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if (c == ')' || c == ']' || c == '}') {
      --depth;
    } else if (c == ',' && depth == 0) {
      values.push_back(text.substr(start, at - start));
      start = at + 1;
    }
  }
  if (quote != 0 || depth != 0) {
    throw Error(where, quote != 0 ? "a quote is not closed" : "the brackets do not match",
                "close it, or put the whole value in quotes");
  }
  values.push_back(text.substr(start));
  return values;
}

}  // namespace

Input read_input(const std::string& name_or_file) {
  const std::vector<std::string_view> machines = names_in(machine_catalog());
  std::vector<std::string_view> names = names_in(workload_catalog());
  if (is_among(name_or_file, names)) return {InputKind::Workload};
  if (is_among(name_or_file, machines)) return {InputKind::Machine};

  const std::filesystem::path path = name_or_file;
  const std::string extension = lower_case(path.extension().string());
  if (language_of(path) || is_linkable(path) || is_program_file(path)) return {InputKind::Workload};
  if (is_among(extension, {".cu", ".py"}))
    throw Error({name_or_file}, "only programs in C, C++ and Fortran can be predicted",
                "put the loops in one of those");
  std::error_code ignored;
  if (extension.empty() && !path.has_parent_path() && !std::filesystem::exists(path, ignored)) {
    names.insert(names.end(), machines.begin(), machines.end());
    const auto nearest = nearest_name(name_or_file, names);
    throw Error(
        {}, in_quotes(name_or_file) + " is neither a file nor in the catalog",
        (nearest ? "did you mean '" + *nearest + "'? " : "") + "`loopcast list` shows the catalog");
  }
  Document file = read_document(name_or_file);
  return {kind_of(file, name_or_file), std::move(file)};
}

Document make_setting(const std::string& key, Document value) {
  value.key = key;
  return value;
}

Document parse_set(const std::string& text) {
  const auto [key, value, where] = split_assignment("--set", text, "threads=4");
  return make_setting(key, parse_value(value, where));
}

Document parse_sweep(const std::string& text) {
  const auto [key, values, where] = split_assignment("--sweep", text, "threads=1,2,4");
  Document list = Document::list(where);
  for (const std::string_view value : split_values(values, where)) {
    if (!list.items.empty() && value.size() == 3 && value[0] == '0' &&
        value.find_first_not_of("0123456789") == value.npos) {
      throw Error(where, "the comma before " + in_quotes(value) + " parts two values",
                  "write numbers without separators or leading zeros, such as 1000");
    }
    list.items.push_back(parse_value(value, where));
  }
  return make_setting(key, std::move(list));
}

std::string value_as_typed(const Document& value) {
  if (value.kind == Document::Kind::Scalar) return value.text;
  if (value.kind == Document::Kind::Null) return "null";
  const bool is_map = value.kind == Document::Kind::Map;
  std::vector<std::string> items;
  items.reserve(value.items.size());
  for (const Document& item : value.items) {
    std::string text = value_as_typed(item);
    if (item.kind == Document::Kind::Scalar && text.find_first_of(",:#{}[]*&!'\"") != text.npos) {
      text = "'" + join(split(text, '\''), "''") + "'";
    }
    items.push_back((is_map ? item.key + ": " : "") + text);
  }
  return is_map ? "{" + join(items, ", ") + "}" : "[" + join(items, ", ") + "]";
}

std::string as_flags(const std::vector<std::string>& sets) {
  std::vector<std::string> flags;
  flags.reserve(sets.size());
  for (const std::string& text : sets) flags.push_back("--set " + shell_quoted(text));
  return join(flags, " ");
}

}  // namespace loopcast
