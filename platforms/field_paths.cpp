#include "platforms/field_paths.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/suggest.hpp"
#include "common/text.hpp"
#include "platforms/fields.hpp"
#include "platforms/keys.hpp"

namespace loopcast {
namespace {

bool contains(const std::vector<std::string_view>& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// A key that belongs in another section is better told so than offered a look-alike.
void reject_if_misplaced(const Document& item) {
  std::vector<std::string_view> homes;
  for (const auto& field : machine_fields())
    if (field.name.ends_with("." + item.key)) homes.push_back(field.name);
  if (homes.size() == 1)
    throw Error(item.where, fmt::format("unknown key {} here", in_quotes(item.key)),
                fmt::format("did you mean '{}'?", homes.front()));
}

/// `names` are the fields below `section`, relative to it; `others` are keys to let pass.
void collect(const Document& section, const std::string& prefix,
             const std::vector<std::string_view>& names, std::vector<std::string>& paths,
             const std::vector<std::string_view>& others = {}) {
  std::vector<std::string_view> keys = others;
  for (const std::string_view name : names)
    if (const auto key = name.substr(0, name.find('.')); !contains(keys, key)) keys.push_back(key);
  for (const Document& item : section.as_map())
    if (!contains(keys, item.key)) reject_if_misplaced(item);
  section.allow_keys(keys);

  for (const Document& item : section.items) {
    if (item.kind == Document::Kind::Null || contains(others, item.key)) continue;
    if (contains(names, item.key)) {
      paths.push_back(prefix + item.key);
      continue;
    }
    std::vector<std::string_view> below;
    for (const std::string_view name : names)
      if (is_within(name, item.key)) below.push_back(name.substr(item.key.size() + 1));
    collect(item, prefix + item.key + ".", below, paths);
  }
}

/// A level's name heads columns of results and stands in paths.
void check_level_name(const Document& level) {
  const std::string name = lower_case(level.key);
  if (name.empty() || name[0] < 'a' || name.size() > 32 ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
    throw Error(level.where, in_quotes(level.key) + " cannot name a cache",
                "start with a letter, then use letters, digits and '_', as in L1 or LLC");
}

}  // namespace

const Document* find_path(const Document& root, std::string_view path) {
  const Document* node = &root;
  for (const std::string_view key : split(path, '.')) {
    node = node->find(key);
    if (node == nullptr || node->kind == Document::Kind::Null) return nullptr;
  }
  return node;
}

void set_path(Document& root, std::string_view path, Document value) {
  const auto dot = path.find('.');
  if (dot == std::string_view::npos) {
    root.set(path, std::move(value));
    return;
  }
  const std::string_view key = path.substr(0, dot);
  Document* section = root.find(key);
  if (section == nullptr) section = &root.set(key, Document::map(value.where));
  set_path(*section, path.substr(dot + 1), std::move(value));
}

bool is_within(std::string_view path, std::string_view section) {
  return path.starts_with(section) &&
         (path.size() == section.size() || path[section.size()] == '.');
}

std::vector<std::string> figure_paths(const Document& machine) {
  std::vector<std::string> paths;
  collect(machine, "", names_of(machine_fields()), paths, names_of(machine_file_keys));
  if (const Document* caches = machine.find("caches")) {
    for (const Document& level : caches->as_map()) {
      check_level_name(level);
      collect(level, "caches." + level.key + ".", names_of(cache_fields()), paths);
    }
  }
  if (const Document* tlb = machine.find("tlb"))
    collect(*tlb, "tlb.", names_of(tlb_fields()), paths);
  return paths;
}

}  // namespace loopcast
