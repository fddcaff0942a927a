// Machine files: finding them, following `extends`, overriding fields, checking and writing them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "common/document.hpp"
#include "common/embedded.hpp"
#include "platforms/machine.hpp"

namespace loopcast {

/// The catalog's files, each called NAME.yaml.
std::span<const EmbeddedFile> machine_catalog();

/// `source` is a mapping, or a scalar that names a catalog machine or a file. The result is a
/// whole machine file without `extends`: figures as they were written, and the `sources` of those
/// that still stand. This is what `show` prints, once `read_machine` has checked it.
Document resolve_machine(const Document& source);

/// Sets one field of a resolved machine. `path` is what follows "machine." in a setting, such as
/// "caches.L1.size". A mapping merges, and null (or the scalar "null") removes.
void override_machine(Document& resolved, std::string_view path, const Document& value);

/// Converts and checks every figure of a resolved machine.
Machine read_machine(const Document& resolved);

/// A whole machine file, without `sources`, from which `read_machine` gives `machine` again.
Document describe(const Machine& machine);

Machine load_machine(const std::string& name_or_file);

}  // namespace loopcast
