// Where each figure of a machine comes from: the `sources` section of its file.
#pragma once

#include <map>
#include <string>

#include "common/document.hpp"

namespace loopcast {

/// By the path of a figure.
using FigureSources = std::map<std::string, std::string>;

/// An entry covers the figures that this very file gives at or below its path. The longest wins.
FigureSources read_sources(const Document& machine);

/// Replaces the section, with one entry for a part whose figures all have the same source.
void write_sources(Document& machine, const FigureSources& sources);

}  // namespace loopcast
