#include "common/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "common/decimal_marks.hpp"
#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"

namespace loopcast {
namespace {

std::string what_it_is(const Document& node) {
  switch (node.kind) {
    case Document::Kind::Null:
      return "empty";
    case Document::Kind::Scalar:
      return in_quotes(node.text);
    case Document::Kind::List:
      return "a list";
    case Document::Kind::Map:
      break;
  }
  return "a mapping";
}

[[noreturn]] void expected(const Document& node, std::string_view what, std::string_view example) {
  const std::string subject = node.key.empty() ? "this" : in_quotes(node.key);
  throw Error(node.where, fmt::format("{} must be {}, but is {}", subject, what, what_it_is(node)),
              fmt::format("write it like {}", example));
}

}  // namespace

Document Document::scalar(std::string text, Location where) {
  return {.kind = Kind::Scalar, .text = std::move(text), .where = std::move(where)};
}

Document Document::list(Location where) { return {.kind = Kind::List, .where = std::move(where)}; }

Document Document::map(Location where) { return {.kind = Kind::Map, .where = std::move(where)}; }

const Document* Document::find(std::string_view name) const {
  if (kind != Kind::Map) return nullptr;
  for (const Document& item : items)
    if (item.key == name) return &item;
  return nullptr;
}

Document* Document::find(std::string_view name) {
  return const_cast<Document*>(std::as_const(*this).find(name));
}

const Document& Document::require(std::string_view name) const {
  as_map();
  if (const Document* entry = find(name)) return *entry;
  throw Error(where, fmt::format("'{}' is missing{}", name, key.empty() ? "" : " from " + key),
              fmt::format("add '{}: ...'", name));
}

Document& Document::set(std::string_view name, Document value) {
  as_map();
  kind = Kind::Map;
  value.key = std::string(name);
  if (Document* entry = find(name)) return *entry = std::move(value);
  return items.emplace_back(std::move(value));
}

void Document::erase(std::string_view name) {
  if (const Document* entry = find(name)) items.erase(items.begin() + (entry - items.data()));
}

const std::string& Document::as_text() const {
  if (kind != Kind::Scalar) expected(*this, "a single value", "name, or \"text in quotes\"");
  return text;
}

std::int64_t Document::as_integer() const {
  const auto value = kind == Kind::Scalar ? parse_integer(text) : std::nullopt;
  if (!value || has_doubtful_mark(text)) expected(*this, "a whole number", "8, 1000 or 1e6");
  return *value;
}

double Document::as_number() const {
  const auto value = kind == Kind::Scalar ? parse_number(text) : std::nullopt;
  if (!value) expected(*this, "a number", "2, 0.5 or 1e6");
  return *value;
}

bool Document::as_flag() const {
  const std::string word = lower_case(trim(text));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  expected(*this, "true or false", "true");
}

std::string Document::as_path() const {
  if (as_text().empty()) expected(*this, "a path", "folder/file");
  return std::filesystem::path(folder) / text;
}

const std::vector<Document>& Document::as_list() const {
  if (kind != Kind::List && kind != Kind::Null) expected(*this, "a list", "[first, second]");
  return items;
}

const std::vector<Document>& Document::as_map() const {
  if (kind != Kind::Map && kind != Kind::Null)
    expected(*this, "a mapping", "{key: value}, with a space after the colon");
  return items;
}

void Document::allow_keys(const std::vector<std::string_view>& known) const {
  for (const Document& item : as_map()) {
    if (std::find(known.begin(), known.end(), item.key) != known.end()) continue;
    const Location at = item.key_line > 0 ? Location{item.where.file, item.key_line} : item.where;
    throw unknown_name(at, "key", item.key, known);
  }
}

void merge(Document& base, const Document& change) {
  if (change.kind != Document::Kind::Map) {
    std::string key = std::move(base.key);
    base = change;
    base.key = std::move(key);
    return;
  }
  if (base.kind != Document::Kind::Map) merge(base, {});
  base.kind = Document::Kind::Map;
  base.where = change.where;
  base.folder = change.folder;
  for (const Document& item : change.items) {
    if (item.kind == Document::Kind::Null) {
      base.erase(item.key);
    } else {
      Document* entry = base.find(item.key);
      merge(entry != nullptr ? *entry : base.set(item.key, {}), item);
    }
  }
}

}  // namespace loopcast
