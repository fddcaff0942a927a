// Dotted paths into a machine file, such as caches.L1.size.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/document.hpp"

namespace loopcast {

/// Stands before a catalog machine's file name in a Location.
inline constexpr std::string_view catalog_prefix = "<catalog>/";

/// Null if there is no such node, or if it is empty.
const Document* find_path(const Document& root, std::string_view path);
/// Makes the mappings on the way.
void set_path(Document& root, std::string_view path, Document value);
/// Whether `path` is `section` or lies below it.
bool is_within(std::string_view path, std::string_view section);

/// The path of each figure that a machine file gives. Throws for a key that machines do not have.
std::vector<std::string> figure_paths(const Document& machine);

}  // namespace loopcast
