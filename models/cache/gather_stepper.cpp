#include "models/cache/gather_stepper.hpp"

#include <algorithm>
#include <array>

namespace loopcast::cost {
namespace {

/// `fixed_lists` is how many sources have a list of requests, or 0 for any number.
template <int fixed_lists>
void step(std::span<const Source> sources, std::span<const Request* const> lists,
          std::int64_t trips, const Geometry& first, RequestBuffer& buffer) {
  const int shift = address_shift + std::countr_zero(static_cast<std::uint64_t>(first.line));
  const std::uint64_t places = std::min<std::int64_t>(first.sets & -first.sets, 64) - 1;
  const auto place_of = [&](Request request) {
    return std::uint64_t{1} << (request >> shift & places);
  };
  const std::size_t count = fixed_lists > 0 ? fixed_lists : lists.size();
  // Whether the earlier streams at its place are all in its line.
  const auto joins = [&](const Source& own, std::int64_t at) {
    return std::all_of(sources.data(), &own, [&](const Source& other) {
      return other.requests != nullptr || place_of(other.at(at)) != place_of(own.at(at)) ||
             (other.at(at) ^ own.at(at)) >> shift == 0;
    });
  };
  Request* const begin = buffer.reserve(trips * std::ssize(sources));
  Request* out = begin;
  for (std::int64_t done = 0; done < trips;) {
    std::uint64_t resting = 0;  // The places of the lines that the streams are in.
    std::uint64_t visited = 0;
    std::int64_t stay = trips - done;
    Request previous = 0;
    for (const Source& source : sources) {
      const Request request = source.at(done);
      if (&source != sources.data() && (request ^ previous) <= write_kind) {
        out[-1] |= request;
      } else {
        *out++ = request;
      }
      previous = request;
      if (source.requests != nullptr) {
        visited |= place_of(request);
        continue;
      }
      if (source.stream.stride != 0)
        stay = std::min(stay, first.stay(request >> address_shift, source.stream.stride));
      if ((resting & place_of(request)) != 0 && !joins(source, done)) visited |= place_of(request);
      resting |= place_of(request);
    }
    const std::int64_t end = (visited & resting) == 0 ? done + stay : done + 1;
    for (++done; done < end; ++done) {
      Request* row = out;
      visited = 0;
      for (std::size_t list = 0; list < count; ++list) {
        const Request request = lists[list][done];
        visited |= place_of(request);
        if (list > 0 && (request ^ row[-1]) <= write_kind) {
          row[-1] |= request;
        } else {
          *row++ = request;
        }
      }
      if ((visited & resting) != 0) break;
      out = row;
    }
  }
  buffer.commit(out - begin);
}

}  // namespace

void step_gather(std::span<const Source> sources, std::int64_t trips, const Geometry& first,
                 RequestBuffer& out) {
  std::array<const Request*, Source::most> all;
  std::size_t count = 0;
  for (const Source& source : sources) {
    if (source.requests != nullptr) all[count++] = source.requests;
  }
  const auto function = count == 1 ? step<1> : count == 2 ? step<2> : step<0>;
  function(sources, {all.data(), count}, trips, first, out);
}

}  // namespace loopcast::cost
