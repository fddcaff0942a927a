// A YAML document as a plain tree in which every node knows where it was written.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.hpp"

namespace loopcast {

struct Document {
  enum class Kind { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  std::string key;              ///< In a map's items: the entry's name.
  std::string text;             ///< Scalar.
  std::vector<Document> items;  ///< List or map, in the order written.
  Location where;               ///< For a `|` block, the line on which its text starts.
  std::string folder;           ///< What a path in this node is relative to.
  int key_line = 0;             ///< Where `key` stands, if that is above `where`.

  static Document scalar(std::string text, Location where = {});
  static Document list(Location where = {});
  static Document map(Location where = {});

  /// A map's entry, or null.
  const Document* find(std::string_view name) const;
  Document* find(std::string_view name);
  /// A map's entry; throws if there is none.
  const Document& require(std::string_view name) const;
  /// Adds or replaces a map's entry, and returns it. A null node becomes a map.
  Document& set(std::string_view name, Document value);
  void erase(std::string_view name);

  // Each of these throws an Error at `where` if the node is something else.
  const std::string& as_text() const;
  std::int64_t as_integer() const;  ///< Also 1e6 and 1_000.
  double as_number() const;
  bool as_flag() const;
  std::string as_path() const;  ///< Joined to `folder`.
  const std::vector<Document>& as_list() const;
  const std::vector<Document>& as_map() const;

  /// Throws, suggesting the nearest name, if this map has a key outside `known`.
  void allow_keys(const std::vector<std::string_view>& known) const;
};

/// Strict: a duplicate key, or a `format` other than 1, is an error.
Document parse_document(std::string_view text, const std::string& file_name);
Document read_document(const std::string& path);
std::string to_yaml(const Document& document);

/// Mappings merge, null removes an entry, and anything else replaces.
void merge(Document& base, const Document& change);

}  // namespace loopcast
