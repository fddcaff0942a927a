#include "sim/read/sampling/curve.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace loopcast::reading::sampling {
namespace {

/// The smaller of two curvatures that agree, so that a step makes no waves.
double gentler(double a, double b) { return a * b <= 0 ? 0 : std::abs(a) < std::abs(b) ? a : b; }

}  // namespace

void add_to(Totals& sums, const Totals& more) {
  sums.resize(std::max(sums.size(), more.size()));
  std::ranges::transform(more, sums, sums.begin(), std::plus());
}

void Curve::add(Window window) {
  const auto place = std::ranges::lower_bound(windows_, window.top, std::greater(), &Window::top);
  windows_.insert(place, std::move(window));
}

/// The second divided difference around a window that has two neighbours.
double Curve::curvature(std::size_t window, std::size_t column) const {
  const Window* const at = &windows_[window];
  const auto slope = [&](const Window& a, const Window& b) {
    return (a.rate(column) - b.rate(column)) / (a.middle() - b.middle());
  };
  return (slope(at[-1], at[0]) - slope(at[0], at[1])) / (at[-1].middle() - at[1].middle());
}

/// Under a parabola through the windows on either side.
double Curve::area(std::size_t gap, std::size_t column) const {
  const Window& before = windows_[gap];
  const Window& after = windows_[gap + 1];
  const auto width = static_cast<double>(before.bottom - after.top);
  const double ahead = (before.length() + width) / 2;
  const double behind = (after.length() + width) / 2;
  const double line =
      (before.rate(column) * behind + after.rate(column) * ahead) / (ahead + behind);
  if (line == 0 || windows_.size() < 4) return width * line;
  const std::size_t first = std::clamp<std::size_t>(gap, 1, windows_.size() - 3);
  const double bend = gentler(curvature(first, column), curvature(first + 1, column)) *
                      (width * width / 12 - ahead * behind);
  return width * (line + std::clamp(bend, -std::abs(line) / 2, std::abs(line) / 2));
}

Totals Curve::integral() const {
  Totals sums;
  for (const Window& window : windows_) add_to(sums, window.totals);
  for (std::size_t gap = 0; gap + 1 < windows_.size(); ++gap) {
    for (std::size_t column = 0; column < sums.size(); ++column) sums[column] += area(gap, column);
  }
  return sums;
}

/// How far a window lies from Lagrange's polynomial through up to three on one side of it.
double Curve::surprise(std::size_t window, int direction, std::size_t column) const {
  const Window* const at = &windows_[window];
  const int known = static_cast<int>(
      std::min<std::size_t>(direction < 0 ? window : windows_.size() - 1 - window, 3));
  double foretold = 0;
  for (int one = direction; std::abs(one) <= known; one += direction) {
    double term = at[one].rate(column);
    for (int other = direction; std::abs(other) <= known; other += direction) {
      if (other != one)
        term *= (at->middle() - at[other].middle()) / (at[one].middle() - at[other].middle());
    }
    foretold += term;
  }
  return std::abs(at->rate(column) - foretold);
}

double Curve::error(std::size_t gap, std::size_t column) const {
  const double step = std::min(surprise(gap + 1, -1, column), surprise(gap, 1, column));
  // The step is equally likely to lie anywhere in the gap.
  return step * static_cast<double>(windows_[gap].bottom - windows_[gap + 1].top) / std::sqrt(12.0);
}

double Curve::error(std::size_t column) const {
  double sum = 0;
  for (std::size_t gap = 0; gap + 1 < windows_.size(); ++gap)
    sum = std::hypot(sum, error(gap, column));
  return sum;
}

}  // namespace loopcast::reading::sampling
