// From an array's entry under `distribute` to its layout.
#pragma once

#include <string>
#include <vector>

#include "common/document.hpp"
#include "models/distribution/layout.hpp"
#include "workloads/params.hpp"

namespace loopcast::spmd {

using Extents = std::vector<distribution::Index>;

struct ChosenLayout {
  /// No axes for a replicated array, and only one where the owners are listed by element.
  distribution::Layout layout;
  std::string text, grid;  ///< For the results.
  Extents extents;
};

/// The extents that the entry sees in an array: its `shape`; or, for a flat array whose layout has
/// several dimensions, those that `strides` imply; or else the declared ones. Unless `may_grow`,
/// they must hold just as many elements.
Extents read_shape(const Document& entry, const Extents& declared, const Extents& strides,
                   bool may_grow, const Params& params);

/// Sizes may be expressions of `params`. Throws Error if the entry does not suit the array or the
/// ranks.
ChosenLayout read_layout(const Document& entry, const Extents& extents, int ranks,
                         const Params& params);

/// The layout that puts each element where the array of `other` has its own.
ChosenLayout align_layout(const Document& entry, const Extents& extents, ChosenLayout other);

}  // namespace loopcast::spmd
