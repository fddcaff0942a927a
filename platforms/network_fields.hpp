// The network's fields that are lists or mappings, from their text and back.
#pragma once

#include "common/document.hpp"
#include "platforms/machine.hpp"

namespace loopcast {

void read_structure(const Document& value, const std::string& path, double clock_hz,
                    std::vector<SizeClass>& sizes);
void read_structure(const Document& value, const std::string& path, double clock_hz,
                    std::vector<GraphLink>& links);

/// Null where there is nothing to write.
Document write_structure(const std::vector<SizeClass>& sizes, double clock_hz);
Document write_structure(const std::vector<GraphLink>& links, double clock_hz);

}  // namespace loopcast
