// The head of a loop in haste. It is measured in pieces, so that the last can serve as a window.
#include <algorithm>
#include <cmath>

#include "sim/read/sampling/window_selector.hpp"

namespace loopcast::reading::sampling {
namespace {

/// Of what a window stands for, if nothing confirms it.
constexpr double unconfirmed_error = 0.005;

}  // namespace

void WindowSelector::start_hurrying() {
  traits_.hasty = true;
  if (now_.left <= 2 * traits_.period + 1) return;
  opened_ = jumped_ = now_;
  sampled_.open();
  measure(traits_.period);
}

void WindowSelector::hurry() {
  note_pace();
  Window window = measured();
  const std::int64_t length = window.top - window.bottom;
  // Each piece is a quarter of the head, which is thus at most that much longer than it has to be.
  const std::int64_t next = std::max(
      window_length(),
      whole(static_cast<double>(trips_ - now_.left) / 4 / static_cast<double>(unit())) * unit());
  bool waits = length < std::min(window_length() / 2, next) || length % unit() != 0 ||
               pace_ * static_cast<double>(now_.left) < traits_.least_effort;
  for (std::size_t cache = 0; cache < now_.fillings.size(); ++cache) waits |= must_wait(cache);
  const bool is_even = traits_.shape == Traits::Shape::Even;
  vast_ = agreed_that(Vast, is_vast(window));
  gaps_ = traits_.hasty_gaps;
  waits |= !is_even && now_.left < 2 * (gaps_ + 1) * (window_length() + warming_length());
  const std::int64_t wait = sampled_.agreed(HeadEnds, waits ? next : 0);
  if (wait > 0 && now_.left > 1) {
    add_to(head_, window.totals);
    earlier_ = std::move(window);
    return measure(std::min(wait, now_.left - 1));
  }
  opened_ = now_;
  previous_ = window;
  curve_.add(std::move(window));
  if (now_.left == 1) return extrapolate();
  is_even ? visit(1, 1) : next_window();
}

/// The one window stands for all the rest but the last iteration.
void WindowSelector::extrapolate() {
  const Window& window = curve_.windows().front();
  const auto rest = static_cast<double>(window.bottom - 1);
  Totals estimate = window.totals;
  Totals errors(FirstMisses + traits_.caches.size());
  for (std::size_t column = 0; column < estimate.size(); ++column)
    estimate[column] += window.rate(column) * rest;
  for (std::size_t column = Cost; column < errors.size(); ++column) {
    const bool is_confirmed = earlier_ && 2 * earlier_->length() >= window.length();
    errors[column] =
        rest * (is_confirmed ? std::abs(window.rate(column) - earlier_->rate(column)) / 4
                             : unconfirmed_error * window.rate(column));
  }
  sampled_.go(1, 1, false);
  finish(std::move(estimate), std::move(errors));
}

}  // namespace loopcast::reading::sampling
