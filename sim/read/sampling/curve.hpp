// What a loop's iterations add to some totals, known at a few windows and interpolated between.
#pragma once

#include <cstdint>
#include <vector>

namespace loopcast::reading::sampling {

using Totals = std::vector<double>;

/// Column by column. `sums` grows if it has too few.
void add_to(Totals& sums, const Totals& more);

/// Positions in a loop are given as the iterations that are left, so `top` exceeds `bottom`.
struct Window {
  std::int64_t top = 0, bottom = 0;
  Totals totals;

  double length() const { return static_cast<double>(top - bottom); }
  double middle() const { return static_cast<double>(top + bottom) / 2; }
  /// For one iteration. Totals that did not yet exist are 0.
  double rate(std::size_t column) const {
    return column < totals.size() ? totals[column] / length() : 0;
  }
};

class Curve {
 public:
  /// It must not overlap the others.
  void add(Window window);
  /// In the order of the loop. Gap n follows window n.
  const std::vector<Window>& windows() const { return windows_; }

  /// From the first window's top to the last one's bottom. It all but equals that of a parabola.
  Totals integral() const;
  /// The standard error of one gap's share of that, judged by how well the windows on either side
  /// foretell the other. It is 0 for a parabola, and that of a step if there is one in the gap.
  double error(std::size_t gap, std::size_t column) const;
  double error(std::size_t column) const;

 private:
  double curvature(std::size_t window, std::size_t column) const;
  double area(std::size_t gap, std::size_t column) const;
  double surprise(std::size_t window, int direction, std::size_t column) const;

  std::vector<Window> windows_;
};

}  // namespace loopcast::reading::sampling
