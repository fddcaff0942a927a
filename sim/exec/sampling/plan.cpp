#include "sim/exec/sampling/plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace loopcast::exec::sampling {
namespace {

using Shape = Traits::Shape;

/// Data that have filled a cache so often cannot seem to fit it.
constexpr double kFillings = 1.5;
/// Elements that may share a line, and so make neighbouring iterations differ.
constexpr std::int64_t kLineElements = 16;
/// The standard error, as a share of each total, at which no more windows are added.
constexpr double kTolerance = 0.003;
constexpr std::size_t kMostWindows = 64;
constexpr std::size_t kMostRepeats = 6;

std::int64_t whole(double count) {
  return static_cast<std::int64_t>(std::ceil(std::min(count, 0x1p60)));
}

double window_effort_of(const Traits& traits) {
  return std::clamp(traits.allowance / 256, kLeastEffort, 16 * kLeastEffort);
}

/// Whether `window` misses a cache more often than `other` does, beyond chance.
bool misses_more(const Window& window, const Window& other, std::size_t cache) {
  const double expected =
      other.totals[FirstMisses + cache] * window.totals[Steps] / std::max(other.totals[Steps], 1.0);
  return window.totals[FirstMisses + cache] > 1.02 * expected + 2 * std::sqrt(expected) + 2;
}

}  // namespace

Plan::Plan(Course& course, Traits traits, std::int64_t trips)
    : course_(course),
      traits_(std::move(traits)),
      trips_(trips),
      window_effort_(window_effort_of(traits_)) {}

/// A whole number of the loop's periods and, where that is affordable, of a line's elements.
std::int64_t Plan::unit() const {
  const double affordable = std::max(2 * window_effort_, lines_stay_ ? traits_.allowance / 128 : 0);
  if (traits_.shape == Shape::Still || pace_ >= affordable) return traits_.period;
  return std::lcm(traits_.period, 2 * pace_ < window_effort_ ? kLineElements : kLineElements / 2);
}

std::int64_t Plan::window_length() const {
  return whole(window_effort_ / pace_ / static_cast<double>(unit())) * unit();
}

std::int64_t Plan::warming_length() const {
  return std::max({whole(window_effort_ / pace_ / 2), least_warming_, traits_.period});
}

void Plan::note_pace() {
  const auto iterations = static_cast<double>(last_.left - now_.left);
  pace_ = std::max((now_.effort - last_.effort) / iterations, 1.0);
  lines_stay_ = !std::ranges::equal(now_.fillings, last_.fillings, [&](double now, double last) {
    return now - last > iterations;
  });
}

/// Threads that fight over lines take turns so often that their work costs more to simulate.
double Plan::slowness() const {
  return 1 + kTurnEffort * (now_.turns - first_.turns) / std::max(now_.effort - first_.effort, 1.0);
}

void Plan::run_until(Stage stage, std::int64_t stop) {
  stage_ = stage;
  last_ = now_;
  course_.go(now_.left, stop, false);
}

void Plan::close(Totals estimate, const Totals& errors) {
  course_.close(std::move(estimate), errors);
  stage_ = Stage::Done;
}

/// What is estimated, which is all but the last iteration from there on, is whole periods.
void Plan::look_again() {
  const std::int64_t least = stage_ == Stage::Head && traits_.shape != Shape::Still ? unit() : 1;
  std::int64_t stop = now_.left - std::max((trips_ - now_.left) / 4, least);
  stop -= (stop - 1) % traits_.period;
  stage_ = Stage::Done;
  if (stop > 4) run_until(Stage::Head, stop);
}

void Plan::start_repeating() {
  if ((now_.left - 1) % traits_.period != 0 || now_.left <= 3 * traits_.period) return look_again();
  course_.open();
  measure(traits_.period);
}

/// Skipping must neither make data seem to fit a cache that they overflow, nor keep them out of one
/// that they fit. So the head fills each cache or runs to the end, if either is affordable.
bool Plan::must_wait(std::size_t cache) const {
  const double missing = kFillings - (now_.fillings[cache] - first_.fillings[cache]);
  if (missing <= 0) return false;
  const double spent = (now_.effort - first_.effort) * slowness();
  const double filled = spent + missing * (now_.effort - last_.effort) * slowness() /
                                    std::max(now_.fillings[cache] - last_.fillings[cache], 1e-12);
  const double ended = spent + pace_ * slowness() * static_cast<double>(now_.left);
  // Only a full cache writes lines back.
  return filled <= std::max(traits_.caches[cache].patience, traits_.allowance / 8) ||
         (traits_.followed && std::min(filled, ended) <= traits_.allowance);
}

void Plan::end_head() {
  note_pace();
  constexpr double kLargestShare = 1.0 / 128;
  const double rest = pace_ * static_cast<double>(now_.left);
  window_effort_ = static_cast<double>(course_.agreed(
      Effort, whole(std::clamp(kLargestShare * rest, kLeastEffort, window_effort_of(traits_)) /
                    std::floor(slowness()))));
  const bool even = traits_.shape == Shape::Even;
  const std::int64_t room = 2 * now_.left / (3 * (window_length() + warming_length())) - 1;
  gaps_ = static_cast<int>(std::min<std::int64_t>(room, even ? 4 : 12));
  // A look shorter than a line may fall between two bursts of misses.
  bool waits = rest < traits_.least_effort || last_.left - now_.left < unit();
  for (std::size_t cache = 0; cache < now_.fillings.size(); ++cache) waits |= must_wait(cache);
  if (course_.agreed(HeadEnds, waits ? 0 : 1) == 0 || gaps_ < (even ? 1 : 6)) return look_again();
  opened_ = now_;
  jumped_ = last_;
  course_.open();
  measure(window_length());
}

/// Time steps run until two windows in a row agree. The later one stands for all the rest.
void Plan::repeat() {
  note_pace();
  curve_.add(measured());
  const std::vector<Window>& windows = curve_.windows();
  const Window& latest = windows.back();
  const auto rest = static_cast<double>(now_.left - 1);
  Totals errors(FirstMisses + traits_.caches.size());
  bool agree = windows.size() > 1;
  for (std::size_t column = 0; column < errors.size() && windows.size() > 1; ++column) {
    const double change = std::abs(latest.rate(column) - windows.rbegin()[1].rate(column));
    errors[column] = change * rest;
    agree &= change <= kTolerance * latest.rate(column);
  }
  const bool ends = course_.agreed(HeadEnds, agree || windows.size() >= kMostRepeats ? 1 : 0) != 0;
  if (!ends && now_.left > 1) return measure(std::min(window_length(), now_.left - 1));
  Totals estimate(latest.totals.size());
  for (std::size_t column = 0; column < estimate.size(); ++column) {
    estimate[column] = latest.rate(column) * rest;
    for (const Window& window : windows) estimate[column] += window.rate(column) * window.length();
  }
  skipped_ = rest > 0;
  course_.go(1, 0, false);
  close(std::move(estimate), errors);
}

void Plan::visit(std::int64_t start, std::int64_t bottom) {
  start_ = start;
  bottom_ = bottom;
  doubted_.reset();
  places_pages_ |= now_.placed_pages != jumped_.placed_pages;
  last_ = now_;
  place();
}

/// Skipped iterations must still give their pages a home, if they are the first to touch them.
void Plan::place() {
  if (places_pages_ && !first_pass_ && now_.left > start_ && course_.may_place()) {
    stage_ = Stage::Placing;
    const std::int64_t piece = std::max<std::int64_t>(last_.left - now_.left, window_length());
    return course_.go(now_.left, std::max(now_.left - piece, start_), true);
  }
  skipped_ |= start_ != last_.left;
  now_.left = start_;
  jumped_ = now_;
  // An uneven loop's pace may be quite another here.
  run_until(Stage::Warming, start_ - 1);
}

void Plan::warm_up() {
  note_pace();
  const std::int64_t period = traits_.period;
  if (!first_pass_) {
    length_ = std::min(window_length(),
                       std::max<std::int64_t>((start_ - bottom_) / 2 / period, 1) * period);
  }
  const std::int64_t latest = bottom_ + length_;
  const bool ends_at_bottom = bottom_ == 1 || first_pass_;
  const std::int64_t stop = ends_at_bottom ? latest : std::max(start_ - warming_length(), latest);
  if (stop < now_.left) return run_until(Stage::Warming, stop);
  measure(std::min(length_, now_.left - bottom_));
}

void Plan::measure(std::int64_t length) {
  before_ = course_.read();
  run_until(traits_.shape == Shape::Still ? Stage::Repeating : Stage::Measuring,
            now_.left - length);
}

Window Plan::measured() {
  Window window{last_.left, now_.left, course_.read()};
  for (std::size_t column = 0; column < before_.size(); ++column)
    window.totals[column] -= before_[column];
  return window;
}

/// Iterations may reuse what ones far before them loaded. The sign is a cache that misses more than
/// in the last window, and has not been filled anew since the jump.
bool Plan::looks_cold(const Window& window) const {
  const double reach = std::max(opened_.effort - first_.effort, 2.5 * pace_);
  // A short window may just be the one in which a column enters new lines.
  const bool telling = traits_.shape == Shape::Even || 2 * window.length() >= kLineElements;
  if (!telling || false_alarms_ >= 2 || curve_.windows().empty() || first_pass_ ||
      last_.effort - jumped_.effort >= reach)
    return false;
  for (std::size_t cache = 0; cache < now_.fillings.size(); ++cache) {
    if (last_.fillings[cache] - jumped_.fillings[cache] < 1 &&
        misses_more(window, previous_, cache))
      return true;
  }
  return false;
}

void Plan::judge(Window window) {
  note_pace();
  const std::int64_t length = window.top - window.bottom;
  const std::int64_t stop = std::min(now_.left, window.top - (start_ - window.top));
  if (course_.agreed(Cold, looks_cold(window) ? 1 : 0) != 0 && !curve_.windows().empty() &&
      stop - length >= bottom_) {
    if (!doubted_) doubted_ = std::move(window);
    return stop < now_.left ? run_until(Stage::Warming, stop) : measure(length);
  }
  if (doubted_) {
    bool helped = false;
    for (std::size_t cache = 0; cache < now_.fillings.size(); ++cache)
      helped |= misses_more(*doubted_, window, cache);
    if (course_.agreed(Warm, helped ? 1 : 0) != 0) {
      least_warming_ = start_ - window.top;
    } else {
      ++false_alarms_;
    }
  }
  previous_ = window;
  curve_.add(std::move(window));
  now_.left == 1 || first_pass_ ? refine() : next_window();
}

/// What follows should find the last lines in the caches, unless they are too few to matter.
std::int64_t Plan::closing_length() const {
  constexpr double kMostFillings = 50;
  double length = 0;
  for (std::size_t cache = 0; cache < now_.fillings.size() && traits_.followed; ++cache) {
    const double filling = traits_.caches[cache].lines / previous_.rate(FirstMisses + cache);
    if (opened_.fillings[cache] - first_.fillings[cache] >= kFillings &&
        kMostFillings * filling > static_cast<double>(trips_))
      length = std::max(length, std::min(filling, (opened_.effort - first_.effort) / pace_));
  }
  return whole(length);
}

void Plan::next_window() {
  const std::int64_t window = window_length();
  const std::int64_t spacing = (opened_.left - 1) / gaps_;
  while (++gaps_done_ < gaps_) {
    const std::int64_t middle = opened_.left - gaps_done_ * spacing;
    std::int64_t start = middle + std::min(window / 2 + warming_length(), spacing / 2);
    // Windows shorter than a line each start at another element of it.
    if (window < kLineElements / 2 && spacing > 2 * kLineElements)
      start += (3 * gaps_done_ - start % 8 + 8) % 8 - 4;
    start = std::min(start, now_.left);
    const std::int64_t bottom = std::max(middle - spacing / 2, 2 + traits_.period);
    if (start - bottom > traits_.period) return visit(start, bottom);
  }
  const std::int64_t length =
      course_.agreed(Closing, std::max(closing_length(), window + warming_length()));
  closing_start_ = std::min(1 + std::max(length, 1 + traits_.period), now_.left);
  visit(closing_start_, 1);
}

/// Otherwise a window that is visited out of turn finds lines that later iterations loaded.
bool Plan::overflowed(int cache) const {
  return cache < 0 || in_turn_[FirstMisses + cache] >= 3 * kFillings * traits_.caches[cache].lines;
}

std::optional<std::size_t> Plan::worst_gap() const {
  constexpr double kFewestMisses = 100;  // In a window: fewer vary by chance.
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
    if (!overflowed(course_.cache_of(column)) || (column >= FirstMisses && most < kFewestMisses) ||
        curve_.error(column) <= kTolerance * total)
      continue;
    for (std::size_t gap = 0; gap < harm.size(); ++gap) {
      const double share = curve_.error(gap, column) / total;
      if (windows[gap].bottom - windows[gap + 1].top >= traits_.period && share > kTolerance / 8)
        harm[gap] = std::max(harm[gap], share);
    }
  }
  const auto worst = std::ranges::max_element(harm);
  return *worst > 0 ? std::optional<std::size_t>(worst - harm.begin()) : std::nullopt;
}

void Plan::refine() {
  if (!first_pass_) {
    first_pass_ = curve_;
    in_turn_ = curve_.integral();
    passed_ = now_;
  }
  const std::vector<Window>& windows = curve_.windows();
  const double affordable = std::max(traits_.allowance, (passed_.effort - opened_.effort) / 2);
  const auto worst = windows.size() < kMostWindows && now_.effort - passed_.effort < affordable
                         ? worst_gap()
                         : std::nullopt;
  const std::int64_t gap = course_.agreed(Gap, worst ? static_cast<std::int64_t>(*worst) : -1);
  if (gap >= 0 && gap + 1 < std::ssize(windows)) {
    const std::int64_t width = windows[gap].bottom - windows[gap + 1].top;
    const std::int64_t usual = std::min(windows[gap].top - windows[gap].bottom,
                                        windows[gap + 1].top - windows[gap + 1].bottom);
    length_ = (width > 2 * usual ? usual : width) / traits_.period * traits_.period;
    const std::int64_t bottom = windows[gap + 1].top + (width - length_) / 2;
    const std::int64_t warming = std::max({length_ / 2, least_warming_, traits_.period});
    if (length_ > 0) return visit(std::min(bottom + length_ + warming, trips_), bottom);
  }
  if (now_.left == 1) return conclude();
  now_.left = closing_start_;
  run_until(Stage::Closing, 1);
}

void Plan::conclude() {
  Totals estimate = curve_.integral();
  for (std::size_t column = 0; column < in_turn_.size(); ++column) {
    if (!overflowed(course_.cache_of(column))) estimate[column] = in_turn_[column];
  }
  Totals errors(FirstMisses + traits_.caches.size());
  for (std::size_t column = 0; column < errors.size(); ++column)
    errors[column] = (overflowed(course_.cache_of(column)) ? curve_ : *first_pass_).error(column);
  // The lines of skipped iterations are missing from a cache that the head did not fill.
  for (std::size_t cache = 0; cache < traits_.caches.size() && traits_.followed; ++cache) {
    if (opened_.fillings[cache] - first_.fillings[cache] < kFillings)
      errors[FirstMisses + cache] +=
          std::min(estimate[FirstMisses + cache], traits_.caches[cache].lines) / 2;
  }
  close(std::move(estimate), errors);
}

bool Plan::advance() {
  now_ = course_.now();
  switch (stage_) {
    case Stage::Start:
      first_ = now_;
      traits_.shape == Shape::Still ? start_repeating() : look_again();
      break;
    case Stage::Head:
      traits_.shape == Shape::Still ? start_repeating() : end_head();
      break;
    case Stage::Repeating:
      repeat();
      break;
    case Stage::Placing:
      place();
      break;
    case Stage::Warming:
      warm_up();
      break;
    case Stage::Measuring:
      judge(measured());
      break;
    case Stage::Closing:
      conclude();
      break;
    case Stage::Done:
      break;
  }
  return stage_ != Stage::Done;
}

}  // namespace loopcast::exec::sampling
