#include "models/cache/line_stepper.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace loopcast::cost {
namespace {

constexpr std::int64_t fewest_line_trips = 6;
constexpr std::size_t most_streams = 128;
/// A bar is the periods from one repetition of the still references to the next, in requests.
constexpr std::int64_t shortest_bar = 32;
constexpr std::int64_t longest_bar = 128;
constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

std::int64_t distance(const Stream& from, const Stream& to) {
  return static_cast<std::int64_t>(to.address - from.address);
}

}  // namespace

void LineStepper::walk(std::span<const Stream> streams, std::int64_t trips) {
  if (trips >= fewest_line_trips && streams.size() <= most_streams) {
    std::int64_t stride = 0;
    bool in_step = true;
    for (const Stream& stream : streams) {
      in_step &= stride == 0 || stream.stride == 0 || stream.stride == stride;
      if (stream.stride != 0) stride = stream.stride;
    }
    in_step &= stride != 0 && std::abs(stride) < geometry_.line && geometry_.sets >= 8;
    const bool divides = is_power_of_two(std::abs(stride));
    if (in_step &&
        (divides ? walk_in_step(streams, trips, stride) : walk_records(streams, trips, stride)))
      return;
    if (walk_mixed(streams, trips)) return;
  }
  out_.push_iterations(streams, 0, trips);
}

LineStepper::Crowd LineStepper::crowd_of(std::span<const Stream> streams) const {
  const std::int64_t line = geometry_.line;
  Crowd crowd;
  for (const Stream& one : streams) {
    int lines = 1;
    for (std::size_t index = 0; index < streams.size(); ++index) {
      const Stream& other = streams[index];
      const std::int64_t apart = std::abs(distance(one, other));
      if (other.stride != one.stride || apart <= geometry_.way_bytes / 2) continue;
      const bool meets = one.stride != 0
                             ? geometry_.wrap(apart + 3 * line) < 6 * line
                             : geometry_.wrap(static_cast<std::int64_t>(
                                   (one.address & -line) - (other.address & -line))) == 0;
      if (meets && !is_duplicate(streams, index)) ++lines;
    }
    int& most = one.stride != 0 ? crowd.moving : crowd.still;
    most = std::max(most, lines);
  }
  return crowd;
}

bool LineStepper::walk_in_step(std::span<const Stream> streams, std::int64_t trips,
                               std::int64_t stride) {
  const Crowd crowd = crowd_of(streams);
  const bool crowded = crowd.moving > 1;
  const std::int64_t period = geometry_.line / std::abs(stride);
  if (std::max(crowd.moving, crowd.still) > geometry_.ways) return false;
  if (!keeps_writes_ && (crowded || period * std::ssize(streams) > RequestBuffer::capacity))
    return false;
  if (crowd.moving + crowd.still > geometry_.ways) {
    walk_between_meetings(streams, trips, crowded);
  } else {
    const bool all_fit = std::ssize(streams) <= geometry_.ways;
    enter_lines(streams, 0, trips, crowded, all_fit ? geometry_.sets / 2 : 1);
  }
  return true;
}

/// Where a moving reference passes through the set of a still one, every access is simulated.
void LineStepper::walk_between_meetings(std::span<const Stream> streams, std::int64_t trips,
                                        bool crowded) {
  const std::int64_t line = geometry_.line;
  for (std::int64_t done = 0; done < trips;) {
    std::int64_t clear = trips - done;
    std::int64_t together = 0;
    for (const Stream& still : streams) {
      for (const Stream& moving : streams) {
        if (still.stride != 0 || moving.stride == 0) continue;
        const std::uint64_t address = moving.address_at(done);
        const auto apart = static_cast<std::int64_t>((still.address & -line) - (address & -line));
        const std::int64_t ahead = geometry_.wrap(moving.stride > 0 ? apart : -apart);
        const std::int64_t stay = geometry_.stay(address, moving.stride);
        if (ahead == 0) together = std::max(together, stay);
        clear = std::min(clear, stay + (ahead - line) / std::abs(moving.stride));
      }
    }
    const std::int64_t length = together > 0 ? std::min(together, trips - done) : clear;
    if (together > 0 || length < fewest_line_trips) {
      out_.push_iterations(streams, done, length);
    } else {
      enter_lines(streams, done, length, crowded, never);
    }
    done += length;
  }
}

/// Whether another reference, less than a line ahead, does all that this one would. If it does not,
/// `tag` becomes a write where a later reference writes the same element.
bool LineStepper::follows(std::span<const Stream> streams, std::size_t index, Request& tag) const {
  const Stream& own = streams[index];
  for (std::size_t other = 0; other < streams.size(); ++other) {
    const Stream& leader = streams[other];
    if (other == index || leader.stride == 0 || always(leader)) continue;
    const std::int64_t ahead = own.stride > 0 ? distance(own, leader) : distance(leader, own);
    if (ahead != 0 || ((leader.tag ^ own.tag) & slot_mask) != 0) continue;
    if (other < index) return true;
    tag |= leader.tag & write_kind;
  }
  return std::ranges::any_of(streams, [&](const Stream& leader) {
    const std::int64_t ahead = own.stride > 0 ? distance(own, leader) : distance(leader, own);
    return leader.stride != 0 && !always(leader) && ahead >= std::abs(own.stride) &&
           ahead < geometry_.line && (leader.writes() || (tag & write_kind) == 0);
  });
}

void LineStepper::enter_lines(std::span<const Stream> streams, std::int64_t first,
                              std::int64_t trips, bool crowded, std::int64_t refresh) {
  const auto moving = std::ranges::find_if(streams, &Stream::stride);
  const std::int64_t period =
      geometry_.line >> std::countr_zero(static_cast<std::uint64_t>(moving->stride));
  beats_.clear();
  const auto add = [&](const Stream& stream, std::int64_t iteration, Request tag) {
    auto place = beats_.end();
    while (place != beats_.begin() && (place - 1)->iteration > iteration) --place;
    beats_.insert(place,
                  {stream.at(first + iteration) | tag,
                   static_cast<Request>(stream.stride * period) << address_shift, iteration});
  };
  for (std::size_t index = 0; index < streams.size(); ++index) {
    const Stream& stream = streams[index];
    Request tag = stream.tag;
    if (always(stream)) {
      for (std::int64_t iteration = 1; iteration <= period; ++iteration)
        add(stream, iteration, tag);
    } else if (stream.stride != 0 && (crowded || !follows(streams, index, tag))) {
      add(stream, geometry_.stay(stream.address_at(first), stream.stride), tag);
    }
  }
  out_.push_iterations(streams, first, 1);
  if (crowded) {  // The first lines, again, in the order in which they will be left.
    for (const Beat& beat : beats_) out_.push(beat.request - beat.step);
  }
  repeat(streams, trips - 2, period, refresh);
  out_.push_iterations(streams, first + trips - 1, 1);
}

/// One stride that does not divide the line, as in an array of structs. If no two references meet
/// in a set, an access is left out when it or a neighbour has just been in that line.
bool LineStepper::walk_records(std::span<const Stream> streams, std::int64_t trips,
                               std::int64_t stride) {
  const std::int64_t line = geometry_.line;
  const std::int64_t period = line / (std::abs(stride) & -std::abs(stride));
  const std::int64_t refresh = geometry_.way_bytes / 2 / (std::abs(stride) * period);
  if (!keeps_writes_ || trips < 8 * period || refresh == 0 ||
      period * std::ssize(streams) > RequestBuffer::capacity)
    return false;
  const auto near = [&](const Stream& a, const Stream& b) {
    return a.stride == b.stride && std::abs(distance(a, b)) < line;
  };
  const Crowd crowd = crowd_of(streams);
  int lines = crowd.still;
  for (auto one = streams.begin(); one != streams.end(); ++one) {
    if (one->stride != 0 &&
        std::none_of(streams.begin(), one, [&](const Stream& other) { return near(*one, other); }))
      ++lines;
  }
  if (crowd.moving > 1 || lines > geometry_.ways) return false;
  beats_.clear();
  for (std::int64_t iteration = 1; iteration <= period; ++iteration) {
    for (const Stream& one : streams) {
      const auto has_been_there = [&](const Stream& other) {
        const auto in_line = [&](std::int64_t at) {
          return (other.address_at(at) ^ one.address_at(iteration)) <
                 static_cast<std::uint64_t>(line);
        };
        return near(one, other) && (other.writes() || !one.writes()) &&
               (in_line(iteration - 1) || (&other < &one && in_line(iteration)));
      };
      if (std::ranges::none_of(streams, has_been_there))
        beats_.push_back(
            {one.at(iteration), static_cast<Request>(stride * period) << address_shift, iteration});
    }
  }
  out_.push_iterations(streams, 0, 1);
  repeat(streams, trips - 2, period, refresh);
  out_.push_iterations(streams, trips - 1, 1);
  return true;
}

bool LineStepper::walk_mixed(std::span<const Stream> streams, std::int64_t trips) {
  const std::int64_t line = geometry_.line;
  std::int64_t period = 1;
  std::int64_t gap = never;
  int distinct = 0;
  for (std::size_t index = 0; index < streams.size(); ++index) {
    const std::int64_t size = std::abs(streams[index].stride);
    if (!is_duplicate(streams, index)) ++distinct;
    if (size > 0) gap = std::min(gap, geometry_.gap(size));
    if (size > 0 && size < line) period = std::max(period, line / (size & -size));
  }
  if (distinct > geometry_.ways || gap <= period + 1 || trips < 3 * period ||
      period * std::ssize(streams) > RequestBuffer::capacity)
    return false;
  beats_.clear();
  for (std::int64_t iteration = 1; iteration <= period; ++iteration) {
    for (const Stream& stream : streams) {
      const std::uint64_t before = stream.address_at(iteration - 1);
      const std::uint64_t after = stream.address_at(iteration + 1);
      if (!always(stream) && (before ^ after) < static_cast<std::uint64_t>(line)) continue;
      const Beat beat{stream.at(iteration),
                      static_cast<Request>(stream.stride * period) << address_shift, iteration};
      if (keeps_writes_ && !beats_.empty() && beats_.back().iteration == iteration &&
          beats_.back().step == beat.step && (beats_.back().request ^ beat.request) <= write_kind) {
        beats_.back().request |= beat.request;
      } else {
        beats_.push_back(beat);
      }
    }
  }
  out_.push_iterations(streams, 0, 1);
  repeat(streams, trips - 2, period, (gap - 2) / period);
  out_.push_iterations(streams, trips - 1, 1);
  return true;
}

/// Plays the beats for so many iterations, with the still references after every `refresh` periods.
void LineStepper::repeat(std::span<const Stream> streams, std::int64_t iterations,
                         std::int64_t period, std::int64_t refresh) {
  const std::int64_t width = std::ssize(beats_);
  if (width == 0) return;
  std::int64_t left = iterations >> std::countr_zero(static_cast<std::uint64_t>(period));
  const auto is_still = [&](const Stream& stream) { return stream.stride == 0 && !always(stream); };
  const std::int64_t stills = std::ranges::count_if(streams, is_still);
  if (stills == 0) refresh = std::max<std::int64_t>(shortest_bar / width, 1);
  if (refresh <= left / 4 && refresh * width + stills <= longest_bar) {
    requests_.clear();
    steps_.clear();
    for (std::int64_t row = 0; row < refresh; ++row) {
      for (const Beat& beat : beats_) {
        requests_.push_back(beat.request + beat.step * row);
        steps_.push_back(beat.step * refresh);
      }
    }
    for (const Stream& stream : streams) {
      if (is_still(stream)) requests_.push_back(stream.at(0));
    }
    const std::int64_t bars = left / refresh;
    play_bars(bars);
    for (Beat& beat : beats_) beat.request += beat.step * bars * refresh;
    left -= bars * refresh;
  }
  if (stills == 0) refresh = never;
  for (std::int64_t fresh_for = refresh; left > 0;) {
    Request* column = out_.reserve(width);
    std::int64_t rows = std::min(left, fresh_for);
    if (rows * width > out_.room()) rows = out_.room() / width;
    for (Beat& beat : beats_) {
      const Request step = beat.step;
      Request request = beat.request;
      for (std::int64_t row = 0; row < rows; ++row, request += step) column[row * width] = request;
      beat.request = request;
      ++column;
    }
    out_.commit(rows * width);
    left -= rows;
    fresh_for -= rows;
    if (fresh_for > 0) continue;
    fresh_for = refresh;
    for (const Stream& stream : streams) {
      if (is_still(stream)) out_.push(stream.at(0));
    }
  }
  for (const Beat& beat : beats_) {
    if (beat.iteration <= (iterations & (period - 1))) out_.push(beat.request);
  }
}

/// Plays `requests_` so many times, and moves them on by `steps_` each time, four at once.
void LineStepper::play_bars(std::int64_t bars) {
  using Pair = Request __attribute__((vector_size(16), aligned(8), may_alias));
  const std::int64_t length = std::ssize(requests_);
  const std::int64_t padded = (length + 3) / 4 * 4;
  requests_.resize(padded);
  steps_.resize(padded);
  auto* const requests = reinterpret_cast<Pair*>(requests_.data());
  const auto* const steps = reinterpret_cast<const Pair*>(steps_.data());
  for (; bars > 0; --bars) {
    auto* const out = reinterpret_cast<Pair*>(out_.reserve(padded));
    for (std::int64_t at = 0; 2 * at < padded; at += 2) {
      const Pair first = requests[at];
      const Pair second = requests[at + 1];
      requests[at] = first + steps[at];
      requests[at + 1] = second + steps[at + 1];
      out[at] = first;
      out[at + 1] = second;
    }
    out_.commit(length);
  }
}

}  // namespace loopcast::cost
