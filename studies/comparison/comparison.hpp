// Sets two results files side by side, by point and by loop.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "views/results/saved.hpp"

namespace loopcast::comparison {

enum class Verdict {
  Slower,  ///< By more than the tolerance.
  Failed,  ///< In the new results, whether or not it ran in the old.
  Faster,
  Fixed,  ///< It failed only in the old results.
  Added,
  Removed,
  Same,  ///< Within the tolerance.
};

/// A point or a loop in one of the files.
struct Side {
  std::optional<double> time_s;  ///< None if it is absent, or failed.
  std::string bound;
  std::string failure;
  std::string loop;  ///< Such as "relax:25".
  std::string file;
  int line = 0;
};

struct Change {
  Verdict verdict = Verdict::Same;
  Side before, after;

  /// 0.1 for 10% slower. It is infinite if the time was 0, and none unless both sides have one.
  std::optional<double> ratio() const;
  /// The time that was gained or lost, where an absent side takes none.
  double moved_s() const;
};

struct PointChange : Change {
  std::vector<Cell> labels;
  std::vector<Change> loops;  ///< Those that moved most come first.
};

struct Comparison {
  std::optional<double> tolerance;    ///< A share of the old time.
  std::vector<std::string> headings;  ///< Of the points' labels.
  std::vector<PointChange> points;
  std::vector<std::string> notes;

  std::size_t count(Verdict verdict) const;
  /// Only a point that is slower by more than a given tolerance fails a comparison.
  bool passed() const { return !tolerance || count(Verdict::Slower) == 0; }
};

/// Throws Error if no point has a time in both, since that would pass with nothing compared.
Comparison compare(const SavedResults& before, const SavedResults& after,
                   std::optional<double> tolerance);

}  // namespace loopcast::comparison
