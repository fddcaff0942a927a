// Finds a machine's file, and lays it and any overrides over what it extends.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "common/limits.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "platforms/field_paths.hpp"
#include "platforms/machine_file.hpp"
#include "platforms/sources.hpp"

namespace loopcast {
namespace {

namespace fs = std::filesystem;
using Kind = Document::Kind;

constexpr std::size_t most_cache_levels = 16;

struct Origin {
  Document text;
  std::string identity;  ///< The same for every way of naming one file; empty for a mapping.
};

Origin open_machine(const Document& source) {
  if (source.kind == Kind::Map) return {source, ""};
  const std::string& name = source.as_text();
  std::vector<std::string_view> names;
  for (const EmbeddedFile& file : machine_catalog()) {
    names.push_back(file.name.substr(0, file.name.rfind('.')));
    if (names.back() != lower_case(name)) continue;
    const std::string identity = fmt::format("{}{}", catalog_prefix, file.name);
    return {parse_document(file.text, identity), identity};
  }

  const std::string path = source.as_path();
  std::error_code failure;
  if (!fs::exists(path, failure) || fs::is_directory(path, failure)) {
    if (name.find_first_of("./") == std::string::npos)
      throw unknown_name(source.where, "machine", name, names);
    read_text_file(path, source.where);  // Throws, with the reason and the place that names it.
  }
  Document text = read_document(path);
  if (text.kind != Kind::Map)
    throw Error({path},
                text.kind == Kind::Null ? "the file is empty" : "this is not a machine file",
                "start from 'extends: generic', or from what 'loopcast show generic' prints");
  if (find_path(text, "name") == nullptr)
    text.set("name", Document::scalar(fs::path(path).stem(), text.where));
  const fs::path canonical = fs::canonical(path, failure);
  return {std::move(text), failure ? path : canonical.string()};
}

/// Without `extends`, a file takes what it leaves out from here.
const Document& defaults() {
  static const Document generic = open_machine(Document::scalar("generic")).text;
  return generic;
}

/// Spells out what was removed, so that the resolved file does not get it back from the defaults.
void mark_removed(Document& section, const Document& standard) {
  for (const Document& item : standard.items) {
    Document* ours = section.find(item.key);
    if (item.key == "sources" || item.key == "description") continue;
    if (ours == nullptr)
      section.set(item.key, {.where = section.where});
    else if (ours->kind == Kind::Map && item.key != "caches" && section.key != "runtime")
      mark_removed(*ours, item);
  }
}

void check_levels(const Document& machine, const Document& change) {
  const Document* levels = find_path(change, "caches");
  if (levels == nullptr) return;
  if (levels->items.size() > most_cache_levels)
    throw Error(levels->where, fmt::format("there are more than {} caches", most_cache_levels),
                "list each level once; 'shared_by' says how many cores use one copy");
  const Document* known = find_path(machine, "caches");
  if (known == nullptr) return;
  std::vector<std::string_view> names;
  names.reserve(known->items.size());
  for (const Document& level : known->items) names.emplace_back(level.key);
  for (const Document& level : levels->items)
    for (const Document& other : known->items)
      if (level.key != other.key && lower_case(level.key) == lower_case(other.key))
        throw unknown_name(level.where, "cache", level.key, names);
}

void lay_over(Document& machine, Document change) {
  check_levels(machine, change);
  FigureSources sources = read_sources(machine);
  for (const std::string& figure : figure_paths(change)) {
    sources.erase(figure);
    // A thread curve is one figure: mixing the points of two machines would describe neither.
    if (find_path(machine, figure) != nullptr) set_path(machine, figure, {});
  }
  sources.merge(read_sources(change));
  change.erase("sources");
  change.erase("extends");
  merge(machine, change);
  mark_removed(machine, defaults());
  // The defaults have no TLB, so one would otherwise be printed last, far from the caches.
  const auto caches = std::ranges::find(machine.items, "caches", &Document::key);
  const auto tlb = std::ranges::find(machine.items, "tlb", &Document::key);
  if (tlb != machine.items.end() && caches < tlb) std::rotate(caches + 1, tlb, tlb + 1);
  write_sources(machine, sources);
}

/// A heading whose lines were all deleted or commented out would remove the whole part.
void refuse_bare_headings(const Document& text) {
  std::vector<const Document*> parts{text.find("tlb"), text.find("caches")};
  if (parts.back() != nullptr) {
    for (const Document& level : text.find("caches")->items) parts.push_back(&level);
  }
  for (const Document* part : parts) {
    if (part == nullptr || part->kind != Kind::Null || !part->text.empty()) continue;
    throw Error(part->where, in_quotes(part->key) + " has nothing under it",
                "delete the line, or write '" + part->key + ": null' to remove that part");
  }
}

Document resolve(const Document& source, std::vector<std::string> chain) {
  auto [text, identity] = open_machine(source);
  const bool circular = !identity.empty() && std::ranges::count(chain, identity) > 0;
  chain.push_back(identity);
  if (circular) {
    std::erase(chain, "");
    throw Error(source.where, "'extends' goes round in a circle: " + join(chain, " -> "),
                "make one of them extend a catalog machine");
  }
  limits::extends.check(static_cast<double>(chain.size()), source.where, "the chain of 'extends'",
                        "flatten part of it with 'loopcast show'");
  if (const Document* format = text.find("format"); format != nullptr && format->as_integer() != 1)
    throw Error(format->where, "this format is not known", "write 'format: 1'");

  refuse_bare_headings(text);
  const Document* parent = text.find("extends");
  Document machine = parent != nullptr ? resolve(*parent, chain) : defaults();
  if (parent == nullptr && text.find("caches") != nullptr) {
    const FigureSources sources = read_sources(machine);
    machine.set("caches", Document::map(text.where));
    write_sources(machine, sources);
  }
  if (find_path(text, "name") == nullptr) {
    const std::string base = machine.require("name").text;
    text.set("name",
             Document::scalar(parent != nullptr ? "modified " + base : "custom", text.where));
  }
  if (text.find("description") == nullptr) machine.erase("description");
  lay_over(machine, std::move(text));
  return machine;
}

}  // namespace

Document resolve_machine(const Document& source) { return resolve(source, {}); }

void override_machine(Document& resolved, std::string_view path, const Document& value) {
  const auto keys = split(path, '.');
  if (keys.size() > 8 || keys[0] == "extends" || keys[0] == "sources" || keys[0] == "format")
    throw Error(value.where, in_quotes(path) + " is not a figure of the machine",
                "name one such as machine.caches.L1.size, or choose another with machine=NAME");
  const bool removes = value.kind == Kind::Scalar && value.text == "null";
  Document change = Document::map(value.where);
  if (keys.size() == 3 && keys[0] == "runtime") {  // One point of a curve keeps the others.
    const std::string_view curve_path = path.substr(0, path.rfind('.'));
    const Document* curve = find_path(resolved, curve_path);
    if (curve != nullptr && curve->kind == Kind::Map) set_path(change, curve_path, *curve);
  }
  set_path(change, path, removes ? Document{.where = value.where} : value);
  const Location where = resolved.where;
  lay_over(resolved, std::move(change));
  resolved.where = where;
}

Machine load_machine(const std::string& name_or_file) {
  return read_machine(resolve_machine(Document::scalar(name_or_file)));
}

}  // namespace loopcast
