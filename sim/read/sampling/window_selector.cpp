#include "sim/read/sampling/window_selector.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace loopcast::reading::sampling {
namespace {

using Shape = Traits::Shape;

constexpr std::size_t most_repeats = 6;
/// A cache that a whole loop fills no further evicts next to nothing for want of room.
constexpr double roomy_filling = 0.6;

double window_effort_of(const Traits& traits) {
  return std::clamp(traits.allowance / 256, minimum_effort, 16 * minimum_effort);
}

}  // namespace

std::int64_t WindowSelector::whole(double count) {
  return static_cast<std::int64_t>(std::ceil(std::min(count, 0x1p60)));
}

WindowSelector::WindowSelector(Context& context, SampledLoop& sampled, Traits traits,
                               std::int64_t trips)
    : context_(context),
      sampled_(sampled),
      traits_(std::move(traits)),
      trips_(trips),
      window_effort_(window_effort_of(traits_)) {}

/// A whole number of the loop's periods and, where that is affordable, of a line's elements.
std::int64_t WindowSelector::unit() const {
  const double affordable = std::max(2 * window_effort_, lines_stay_ ? traits_.allowance / 128 : 0);
  if (traits_.shape == Shape::Still || pace_ >= affordable) return traits_.period;
  const std::int64_t most = 2 * pace_ < window_effort_ ? line_elements : line_elements / 2;
  return std::lcm(traits_.period,
                  std::min(lines_stay_ ? traits_.burst : traits_.large_burst, most));
}

std::int64_t WindowSelector::window_length() const {
  return whole(window_effort_ / pace_ / static_cast<double>(unit())) * unit();
}

/// A large tile is made to reuse its own lines, and gets no warm-up unless it proves to need one.
std::int64_t WindowSelector::warming_length() const {
  if (starts_cold()) return least_warming_;
  return std::max({whole(window_effort_ / pace_ / 2), least_warming_, traits_.period});
}

void WindowSelector::note_pace() {
  const auto iterations = static_cast<double>(last_.left - now_.left);
  pace_ = std::max((now_.effort - last_.effort) / iterations, 1.0);
  lines_stay_ = !std::ranges::equal(now_.fillings, last_.fillings, [&](double now, double last) {
    return now - last > iterations;
  });
}

/// Threads that fight over lines take turns so often that their work costs more to simulate.
double WindowSelector::slowness() const {
  return 1 + turn_effort * (now_.turns - first_.turns) / std::max(now_.effort - first_.effort, 1.0);
}

void WindowSelector::run_until(Stage stage, std::int64_t stop) {
  stage_ = stage;
  last_ = now_;
  sampled_.go(now_.left, stop, false);
}

void WindowSelector::start() {
  first_ = now_;
  if (traits_.shape == Shape::Still) return start_repeating();
  traits_.hasty ? start_hurrying() : look_again();
}

/// What is estimated, which is all but the last iteration from there on, is whole periods.
void WindowSelector::look_again(std::int64_t least) {
  std::int64_t stop = now_.left - std::max((trips_ - now_.left) / 4, least);
  stop -= (stop - 1) % traits_.period;
  if (stop <= 4) return;
  run_until(
      traits_.shape == Shape::Still ? &WindowSelector::start_repeating : &WindowSelector::end_head,
      stop);
}

void WindowSelector::start_repeating() {
  if ((now_.left - 1) % traits_.period != 0 || now_.left <= 3 * traits_.period) return look_again();
  sampled_.open();
  measure(traits_.period);
}

/// Skipping must neither make data seem to fit a cache that they overflow, nor keep them out of one
/// that they fit. So the head fills each cache or runs to the end, if either is affordable.
bool WindowSelector::must_wait(std::size_t cache) const {
  const double missing = cache_fillings - (now_.fillings[cache] - first_.fillings[cache]);
  if (missing <= 0) return false;
  const double spent = (now_.effort - first_.effort) * slowness();
  const double filled = spent + missing * (now_.effort - last_.effort) * slowness() /
                                    std::max(now_.fillings[cache] - last_.fillings[cache], 1e-12);
  const double ended = spent + pace_ * slowness() * static_cast<double>(now_.left);
  const double at_end = cache_fillings - missing +
                        (now_.fillings[cache] - last_.fillings[cache]) *
                            static_cast<double>(now_.left) /
                            static_cast<double>(last_.left - now_.left);
  if (traits_.shape == Shape::Even && !traits_.followed && at_end < roomy_filling) return false;
  // Only a full cache writes lines back.
  double patience = std::max(traits_.caches[cache].patience, traits_.filling_ns / now_.effort_ns);
  if (!traits_.hasty) patience = std::max(patience, traits_.allowance / 8);
  return filled <= patience ||
         (traits_.followed &&
          std::min(filled, ended) <= (traits_.hasty ? patience : traits_.allowance));
}

void WindowSelector::end_head() {
  note_pace();
  if (agreed_that(Pressed, context_.is_pressed())) return start_hurrying();
  constexpr double largest_share = 1.0 / 128;
  const double rest = pace_ * static_cast<double>(now_.left);
  window_effort_ = static_cast<double>(sampled_.agreed(
      Effort, whole(std::clamp(largest_share * rest, minimum_effort, window_effort_of(traits_)) /
                    std::floor(slowness()))));
  large_tiles_ =
      agreed_that(Tiles, traits_.tiles && window_length() == 1) && trips_ >= fewest_tiles;
  const bool even = traits_.shape == Shape::Even || large_tiles_;
  const std::int64_t room = 2 * now_.left / (3 * (window_length() + warming_length())) - 1;
  const std::int64_t wanted = large_tiles_ ? std::clamp<std::int64_t>(now_.left / 12, 1, 4)
                              : even       ? 4
                                           : 12;
  gaps_ = static_cast<int>(std::min(room, wanted));
  // A look shorter than a line may fall between two bursts of misses.
  bool waits = rest < traits_.least_effort || last_.left - now_.left < unit();
  for (std::size_t cache = 0; cache < now_.fillings.size(); ++cache) waits |= must_wait(cache);
  if (!agreed_that(HeadEnds, !waits) || gaps_ < (even ? 1 : 6)) return look_again(unit());
  opened_ = now_;
  jumped_ = last_;
  sampled_.open();
  measure(window_length());
}

/// Whether the time steps just run found the caches as all later ones will. A cache does if the
/// first step, which did the same, has replaced all that it held, or if it gets no new lines.
bool WindowSelector::has_settled() const {
  const auto steps = static_cast<double>(last_.left - now_.left);
  for (std::size_t cache = 0; cache < now_.fillings.size(); ++cache) {
    const double fillings = now_.fillings[cache] - last_.fillings[cache];
    if (fillings > 0 && fillings < 2 * cache_fillings * steps) return false;
  }
  return traits_.period == 1 && now_.placed_pages == last_.placed_pages;
}

/// Time steps run until they have settled, or two windows in a row agree. The last window stands
/// for all the rest.
void WindowSelector::repeat() {
  note_pace();
  curve_.add(measured());
  const std::vector<Window>& windows = curve_.windows();
  const Window& latest = windows.back();
  const std::int64_t kept = traits_.ends_alike ? 0 : 1;
  const auto rest = static_cast<double>(now_.left - kept);
  Totals errors(FirstMisses + traits_.caches.size());
  bool agree = windows.size() > 1 || has_settled();
  for (std::size_t column = 0; column < errors.size() && windows.size() > 1; ++column) {
    const double change = std::abs(latest.rate(column) - windows.rbegin()[1].rate(column));
    errors[column] = change * rest;
    agree &= change <= traits_.tolerance * latest.rate(column);
  }
  const bool is_enough = agree || windows.size() >= (context_.is_pressed() ? 2 : most_repeats);
  if (!agreed_that(HeadEnds, is_enough) && now_.left > 1)
    return measure(std::min(window_length(), now_.left - 1));
  Totals estimate(latest.totals.size());
  for (std::size_t column = 0; column < estimate.size(); ++column) {
    estimate[column] = latest.rate(column) * rest;
    for (const Window& window : windows) estimate[column] += window.rate(column) * window.length();
  }
  skipped_ = rest > 0;
  sampled_.go(kept, 0, false);
  sampled_.close(std::move(estimate), errors);
}

bool WindowSelector::advance() {
  now_ = sampled_.now();
  if (const Stage stage = std::exchange(stage_, nullptr)) (this->*stage)();
  return stage_ != nullptr;
}

}  // namespace loopcast::reading::sampling
