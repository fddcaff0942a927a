// What follows the head of a sampled loop: where the windows lie, and how they are warmed.
#include <algorithm>
#include <cmath>

#include "sim/read/sampling/window_selector.hpp"

namespace loopcast::reading::sampling {
namespace {

using Shape = Traits::Shape;

constexpr std::size_t most_windows = 64;
/// Beyond this share of the allowance, windows are added only for an error of so many tolerances.
constexpr double polishing_share = 1.0 / 16;
constexpr double roughness = 4;
/// Beside the misses that fill a cache so often, what it held before or holds after is of no
/// account.
constexpr double most_fillings = 50;
constexpr double line_over_step = 16;
/// In effort.
constexpr double far_jump = 1 << 26;

/// Whether `window` misses a cache more often than `other` does, beyond chance.
bool misses_more(const Window& window, const Window& other, std::size_t cache) {
  const double expected =
      other.totals[FirstMisses + cache] * window.totals[Steps] / std::max(other.totals[Steps], 1.0);
  return window.totals[FirstMisses + cache] > 1.02 * expected + 2 * std::sqrt(expected) + 2;
}

}  // namespace

void WindowSelector::visit(std::int64_t start, std::int64_t bottom) {
  start_ = start;
  bottom_ = bottom;
  doubted_.reset();
  places_pages_ |= now_.placed_pages != jumped_.placed_pages;
  last_ = now_;
  place();
}

/// Skipped iterations must still give their pages a home, if they are the first to touch them.
void WindowSelector::place() {
  if (places_pages_ && !first_pass_ && now_.left > start_ && context_.may_place()) {
    stage_ = &WindowSelector::place;
    const std::int64_t piece = std::max<std::int64_t>(last_.left - now_.left, window_length());
    return sampled_.go(now_.left, std::max(now_.left - piece, start_), true);
  }
  skipped_ |= start_ != last_.left;
  // The lines written so far no longer count as fought over, and need not be remembered.
  if (std::abs(static_cast<double>(last_.left - start_)) * pace_ > far_jump)
    context_.caches->new_phase();
  now_.left = start_;
  jumped_ = now_;
  if (start_ == 1) return extrapolate();
  if (warming_length() == 0 && (bottom_ > 1 || start_ == 2))
    return measure(first_pass_ ? length_ : 1);
  // An uneven loop's pace may be quite another here.
  run_until(&WindowSelector::warm_up, start_ - 1);
}

void WindowSelector::warm_up() {
  note_pace();
  if (!first_pass_) {
    // Part of a unit would hold a whole burst of misses, or none.
    const std::int64_t room = start_ - bottom_;
    const std::int64_t step = room > unit() ? unit() : traits_.period;
    length_ = std::min(window_length(), std::max<std::int64_t>(room / 2 / step, 1) * step);
  }
  const std::int64_t latest = bottom_ + length_;
  const bool ends_at_bottom = bottom_ == 1 || first_pass_;
  const std::int64_t stop = ends_at_bottom ? latest : std::max(start_ - warming_length(), latest);
  if (stop < now_.left) return run_until(&WindowSelector::warm_up, stop);
  measure(std::min(length_, now_.left - bottom_));
}

void WindowSelector::measure(std::int64_t length) {
  before_ = sampled_.read();
  run_until(traits_.shape == Shape::Still               ? &WindowSelector::repeat
            : traits_.hasty && curve_.windows().empty() ? &WindowSelector::hurry
                                                        : &WindowSelector::judge,
            now_.left - length);
}

Window WindowSelector::measured() {
  Window window{last_.left, now_.left, sampled_.read()};
  for (std::size_t column = 0; column < before_.size(); ++column)
    window.totals[column] -= before_[column];
  return window;
}

/// Iterations may reuse what ones far before them loaded. The sign is a cache that misses more than
/// in the last window, and has not been filled anew since the jump.
bool WindowSelector::looks_cold(const Window& window) const {
  const double reach = std::max(opened_.effort - first_.effort, 2.5 * pace_);
  // A short window may just be the one in which a column enters new lines.
  const bool telling =
      traits_.shape == Shape::Even || large_tiles_ || 2 * window.length() >= line_elements;
  if (!telling || (traits_.hasty && vast_) || false_alarms_ >= 2 || curve_.windows().empty() ||
      first_pass_ || last_.effort - jumped_.effort >= reach)
    return false;
  for (std::size_t cache = 0; cache < now_.fillings.size(); ++cache) {
    if (last_.fillings[cache] - jumped_.fillings[cache] < 1 &&
        misses_more(window, previous_, cache))
      return true;
  }
  return false;
}

bool WindowSelector::is_vast(const Window& window) const {
  for (std::size_t cache = 0; cache < traits_.caches.size(); ++cache) {
    if (window.rate(FirstMisses + cache) <
        (traits_.hasty ? 2 * cache_fillings : most_fillings) * traits_.caches[cache].lines)
      return false;
  }
  return window_length() == 1;
}

void WindowSelector::judge() {
  Window window = measured();
  note_pace();
  const std::int64_t length = window.top - window.bottom;
  const std::int64_t stop = std::min(now_.left, window.top - (start_ - window.top));
  if (agreed_that(Cold, looks_cold(window)) && !curve_.windows().empty() &&
      stop - length >= bottom_) {
    if (!doubted_) doubted_ = std::move(window);
    return stop < now_.left ? run_until(&WindowSelector::warm_up, stop) : measure(length);
  }
  if (doubted_) {
    bool helped = false;
    for (std::size_t cache = 0; cache < now_.fillings.size(); ++cache)
      helped |= misses_more(*doubted_, window, cache);
    if (agreed_that(Warm, helped)) {
      least_warming_ = start_ - window.top;
    } else {
      ++false_alarms_;
    }
  }
  vast_ = agreed_that(Vast, is_vast(window));
  previous_ = window;
  curve_.add(std::move(window));
  now_.left == 1 || first_pass_ ? refine() : next_window();
}

/// What follows should find the last lines in the caches, unless they are too few to matter.
std::int64_t WindowSelector::closing_length() const {
  double length = 0;
  for (std::size_t cache = 0; cache < now_.fillings.size() && traits_.followed && !traits_.hasty;
       ++cache) {
    const double filling = traits_.caches[cache].lines / previous_.rate(FirstMisses + cache);
    if (opened_.fillings[cache] - first_.fillings[cache] >= cache_fillings &&
        most_fillings * filling > static_cast<double>(trips_))
      length = std::max(length, std::min(filling, (opened_.effort - first_.effort) / pace_));
  }
  return whole(length);
}

void WindowSelector::next_window() {
  const std::int64_t window = window_length();
  const std::int64_t spacing = (opened_.left - 1) / gaps_;
  while (++gaps_done_ < gaps_) {
    const std::int64_t middle = opened_.left - gaps_done_ * spacing;
    std::int64_t start = middle + std::min(window / 2 + warming_length(), spacing / 2);
    // Windows shorter than a line each start at another element of it.
    if (window < line_elements / 2 && spacing > 2 * line_elements)
      start += (3 * gaps_done_ - start % 8 + 8) % 8 - 4;
    start = std::min(start, now_.left);
    const std::int64_t bottom = std::max(middle - spacing / 2, 2 + traits_.period);
    if (start - bottom > traits_.period) return visit(start, bottom);
  }
  const std::int64_t length =
      sampled_.agreed(Closing, std::max(closing_length(), window + warming_length()));
  closing_start_ =
      std::min(1 + std::max(length, starts_cold() ? 1 : 1 + traits_.period), now_.left);
  visit(closing_start_, 1);
}

/// Otherwise a window that is visited out of turn finds lines that later iterations loaded.
bool WindowSelector::overflowed(int cache) const {
  return cache < 0 ||
         in_turn_[FirstMisses + cache] >= 3 * cache_fillings * traits_.caches[cache].lines;
}

std::optional<std::size_t> WindowSelector::worst_gap(double tolerance) const {
  constexpr double fewest_misses = 100;  // In a window: fewer vary by chance.
  const std::vector<Window>& windows = curve_.windows();
  std::vector<double> harm(windows.size() - 1);
  for (std::size_t column = 0; column < FirstMisses + traits_.caches.size(); ++column) {
    double total = 0;
    double most = 0;
    for (std::size_t gap = 0; gap < harm.size(); ++gap) {
      total += (windows[gap].rate(column) + windows[gap + 1].rate(column)) / 2 *
               (windows[gap].middle() - windows[gap + 1].middle());
      most = std::max({most, windows[gap].totals[column], windows[gap + 1].totals[column]});
    }
    if (!overflowed(sampled_.cache_of(column)) || (column >= FirstMisses && most < fewest_misses) ||
        curve_.error(column) <= tolerance * total)
      continue;
    for (std::size_t gap = 0; gap < harm.size(); ++gap) {
      const double share = curve_.error(gap, column) / total;
      if (windows[gap].bottom - windows[gap + 1].top >= traits_.period && share > tolerance / 8)
        harm[gap] = std::max(harm[gap], share);
    }
  }
  const auto worst = std::ranges::max_element(harm);
  return *worst > 0 ? std::optional<std::size_t>(worst - harm.begin()) : std::nullopt;
}

void WindowSelector::refine() {
  if (!first_pass_) {
    first_pass_ = curve_;
    in_turn_ = curve_.integral();
    passed_ = now_;
  }
  const std::vector<Window>& windows = curve_.windows();
  const auto affords = [&](double allowance) {
    return now_.effort - passed_.effort <
           std::max(allowance, (passed_.effort - opened_.effort) / 2);
  };
  const double slack = affords(polishing_share * traits_.allowance) ? 1 : roughness;
  const bool may_add = !traits_.hasty && !context_.is_pressed() && windows.size() < most_windows;
  const auto worst =
      may_add && affords(traits_.allowance) ? worst_gap(slack * traits_.tolerance) : std::nullopt;
  const std::int64_t gap = sampled_.agreed(Gap, worst ? static_cast<std::int64_t>(*worst) : -1);
  if (gap >= 0 && gap + 1 < std::ssize(windows)) {
    const std::int64_t width = windows[gap].bottom - windows[gap + 1].top;
    const std::int64_t usual = std::min(windows[gap].top - windows[gap].bottom,
                                        windows[gap + 1].top - windows[gap + 1].bottom);
    length_ = (width > 2 * usual ? usual : width) / traits_.period * traits_.period;
    const std::int64_t bottom = windows[gap + 1].top + (width - length_) / 2;
    const std::int64_t warming =
        starts_cold() ? least_warming_ : std::max({length_ / 2, least_warming_, traits_.period});
    if (length_ > 0) return visit(std::min(bottom + length_ + warming, trips_), bottom);
  }
  if (now_.left == 1) return conclude();
  now_.left = closing_start_;
  run_until(&WindowSelector::conclude, 1);
}

void WindowSelector::conclude() {
  Totals estimate = curve_.integral();
  for (std::size_t column = 0; column < in_turn_.size(); ++column) {
    if (!overflowed(sampled_.cache_of(column))) estimate[column] = in_turn_[column];
  }
  Totals errors(FirstMisses + traits_.caches.size());
  for (std::size_t column = 0; column < errors.size(); ++column)
    errors[column] = (overflowed(sampled_.cache_of(column)) ? curve_ : *first_pass_).error(column);
  // Two windows cannot foretell each other, but a line through them is better than a step.
  for (double& error : errors)
    error /= curve_.windows().size() == 2 && traits_.hasty ? line_over_step : 1;
  finish(std::move(estimate), std::move(errors));
}

void WindowSelector::finish(Totals estimate, Totals errors) {
  add_to(estimate, head_);
  for (std::size_t cache = 0; cache < traits_.caches.size() && skipped_; ++cache) {
    const double misses = estimate[FirstMisses + cache], lines = traits_.caches[cache].lines;
    context_.has_left_unfilled |= opened_.fillings[cache] < 1 && misses > 2 * lines;
    // The lines of skipped iterations are missing from a cache that the head did not fill.
    if (traits_.followed && opened_.fillings[cache] - first_.fillings[cache] < cache_fillings)
      errors[FirstMisses + cache] += std::min(misses, lines) / 2;
  }
  sampled_.close(std::move(estimate), errors);
}

}  // namespace loopcast::reading::sampling
