// Pairs the points of two results files by their settings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "studies/comparison/saved_run.hpp"

namespace loopcast::comparison {

/// One of the two is null for a point that only one file has.
struct PointPair {
  const SavedPoint* before = nullptr;
  const SavedPoint* after = nullptr;
  std::vector<std::string> labels;  ///< Its value under each of the headings.
};

struct PointMatch {
  std::vector<std::string> headings;  ///< The settings that either file varies.
  std::vector<PointPair> pairs;       ///< The new points in their order, then the removed ones.
  std::vector<std::string> notes;
};

PointMatch match_points(const SavedRun& before, const SavedRun& after);

/// The same for all ways to write one value of a setting, such as `32K` and `32 KiB`.
std::string canonical(const std::string& key, std::string_view value);

/// What a setting is unless it is set; empty if no one value can name that.
std::string default_of(const std::string& key);

/// `loops.relax:25.chunk` as `loops.relax:.chunk`, since an edit moves the line in such a key.
std::string without_line(const std::string& key);

}  // namespace loopcast::comparison
