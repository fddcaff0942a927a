#include "models/cache/set_lists.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace loopcast::cost {
namespace {

/// A stream that leaves each line sooner is listed in every iteration.
constexpr std::int64_t shortest_rest = 4;

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

/// Addresses within one aligned stretch of so many bytes give a stream the same lines.
std::int64_t stretch_of(std::int64_t stride, std::int64_t line) {
  return (stride | line) & -(stride | line);
}

}  // namespace

SetLists::SetLists(const Geometry& geometry)
    : geometry_(geometry),
      request_shift_(address_shift + std::countr_zero(static_cast<std::uint64_t>(geometry.line))),
      set_mask_(geometry.sets - 1),
      lists_(geometry.sets) {}

bool SetLists::start_alike(std::span<const Stream> one, std::span<const Stream> other) const {
  return std::ranges::equal(one, other, [&](const Stream& now, const Stream& then) {
    return now.stride == then.stride && now.tag == then.tag &&
           (now.address ^ then.address) <
               static_cast<std::uint64_t>(stretch_of(now.stride, geometry_.line));
  });
}

void SetLists::start(std::span<const Stream> streams) {
  streams_.clear();
  moving_.clear();
  all_leap_ = true;
  trips_ = 0;
  int rows = 0;
  for (Stream stream : streams) {
    stream.address &= -stretch_of(stream.stride, geometry_.line);
    const bool has_twin = std::ranges::any_of(streams_, [&](const Walker& other) {
      return other.stream.address == stream.address && other.stream.stride == stream.stride;
    });
    const Walker walker{stream, stream.tag | Request{streams_.size()} << address_shift, has_twin,
                        std::abs(stream.stride) * shortest_rest <= geometry_.line};
    streams_.push_back(walker);
    if (walker.rests && stream.stride != 0 && (!has_twin || stream.writes())) {
      row_ = walker;
      ++rows;
    }
    if (walker.rests) continue;
    moving_.push_back(walker);
    all_leap_ &= std::abs(stream.stride) >= geometry_.line;
  }
  const std::int64_t row_size = std::abs(row_.stream.stride);
  row_period_ = rows == 1 && is_power_of_two(row_size) ? geometry_.line / row_size : 0;
  for (List& list : lists_) list.requests.clear();
  note_change_in_all();
}

void SetLists::note_change_in_all() {
  for (int set = 0; set < std::ssize(lists_); ++set) note_change(set);
}

void SetLists::take_changed(std::vector<int>& sets) {
  sets.clear();
  sets.swap(changed_);
  for (const int set : sets) lists_[set].changed = false;
}

inline Request SetLists::request_of(const Walker& walker, std::int64_t at) const {
  return walker.stream.at(at) >> request_shift_ << request_shift_ | walker.marks;
}

/// An access to the newest line of a set can only make it dirty.
inline void SetLists::append(Request request) {
  const int set = set_of(request);
  std::vector<Request>& requests = lists_[set].requests;
  if (!requests.empty() && (requests.back() ^ request) >> request_shift_ == 0) {
    if ((request & ~requests.back() & write_kind) == 0) return;
    if (((requests.back() ^ request) & slot_mask) == 0) {
      requests.back() |= write_kind;
      return note_change(set);
    }
  }
  requests.push_back(request);
  note_change(set);
}

/// Returns for how many iterations, this one included, the resting streams change nothing unless
/// another comes into their sets; 0 if one just has.
inline std::int64_t SetLists::add_in_full(std::int64_t at) {
  std::int64_t stay = std::numeric_limits<std::int32_t>::max();
  std::uint64_t visited = 0;
  still_sets_ = row_sets_ = 0;
  for (const Walker& walker : streams_) {
    const Request request = request_of(walker, at);
    append(request);
    (!walker.rests               ? visited
     : walker.stream.stride == 0 ? still_sets_
                                 : row_sets_) |= bit_of(request);
    if (walker.rests && walker.stream.stride != 0)
      stay = std::min(stay, geometry_.stay(walker.stream.address_at(at), walker.stream.stride));
  }
  return (visited & (still_sets_ | row_sets_)) == 0 ? stay : 0;
}

/// Returns the first iteration that it has not listed.
std::int64_t SetLists::add_moves(std::int64_t at, std::int64_t end) {
  const std::uint64_t resting = still_sets_ | row_sets_;
  for (; at < end; ++at) {
    std::uint64_t visited = 0;
    for (const Walker& walker : moving_) visited |= bit_of(request_of(walker, at));
    if ((visited & resting) != 0) break;
    for (const Walker& walker : moving_) append(request_of(walker, at));
  }
  return at;
}

/// For lists that have all been noted as changed. It goes on to `trips` if there is one row,
/// which it takes from line to line for as long as that meets no other stream in a set.
template <int fixed_leapers>
inline std::int64_t SetLists::add_leaps(std::int64_t at, std::int64_t end, std::int64_t trips) {
  const int shift = request_shift_;
  const std::uint64_t mask = set_mask_;
  List* const lists = lists_.data();
  std::array<Request, fixed_leapers> places, steps, marks;
  for (int index = 0; index < fixed_leapers; ++index) {
    places[index] = moving_[index].stream.address_at(at) << address_shift;
    steps[index] = static_cast<Request>(moving_[index].stream.stride) << address_shift;
    marks[index] = moving_[index].marks;
  }
  const auto meets = [&](std::uint64_t sets) {
    std::uint64_t visited = 0;
    for (const Request place : places) visited |= sets >> (place >> shift & mask & 63);
    return (visited & 1) != 0;
  };
  for (std::uint64_t resting = still_sets_ | row_sets_;;) {
    for (; at < end; ++at) {
      if (meets(resting)) return at;
#pragma GCC unroll 3
      for (int index = 0; index < fixed_leapers; ++index) {
        const std::uint64_t line = places[index] >> shift;
        lists[line & mask].requests.push_back(line << shift | marks[index]);
        places[index] += steps[index];
      }
    }
    if (at == trips || row_period_ == 0) return at;
    const Request entry = request_of(row_, at);
    resting = still_sets_ | bit_of(entry);
    if (((row_sets_ | bit_of(entry)) & still_sets_) != 0 || meets(resting)) return at;
    row_sets_ = bit_of(entry);
    lists[set_of(entry)].requests.push_back(entry);
    end = std::min(at + row_period_, trips);
  }
}

bool SetLists::extend(std::int64_t trips) {
  if (trips == trips_) return false;
  const std::size_t leapers = trips_ == 0 && all_leap_ ? moving_.size() : 0;
  for (std::int64_t at = std::exchange(trips_, trips); at < trips;) {
    const std::int64_t stay = add_in_full(at);
    const std::int64_t end = std::min(at + stay, trips);
    at = stay == 0      ? at + 1
         : leapers == 1 ? add_leaps<1>(at + 1, end, trips)
         : leapers == 2 ? add_leaps<2>(at + 1, end, trips)
         : leapers == 3 ? add_leaps<3>(at + 1, end, trips)
                        : add_moves(at + 1, end);
  }
  return true;
}

/// A stride that is no multiple of the line makes several strands, each with a stride that is.
std::int64_t SetLists::most_lines_in_a_set(std::int64_t sets) const {
  const std::int64_t line = geometry_.line;
  std::int64_t lines = 0;
  for (const Walker& walker : streams_) {
    if (walker.has_twin) continue;
    const std::int64_t size = std::abs(walker.stream.stride);
    if (size <= line) {
      lines += divide_up(size * trips_ / line + 2, sets);
      continue;
    }
    const std::int64_t strands = line / stretch_of(size, line);
    const std::int64_t period = sets / std::gcd(size * strands / line, sets);
    lines += strands * divide_up(divide_up(trips_, strands), period);
  }
  return lines;
}

}  // namespace loopcast::cost
