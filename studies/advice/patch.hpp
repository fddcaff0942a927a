// Writes the remedies that are edits as a diff.
#pragma once

#include "studies/advice/round.hpp"

namespace loopcast::advice {

/// The edits of the plan's `steps`, up to the first that is conditional. If there are none, those
/// of the best of `cures` that has any. A schedule or a thread count for a loop becomes its clause.
Patch patch_for(const Variant& original, const std::vector<Cure>& steps,
                const std::vector<Cure>& cures, const Backend& backend, RunOptions options);

}  // namespace loopcast::advice
