#include "models/cache/run_stepper.hpp"

#include <algorithm>
#include <cstdlib>

namespace loopcast::cost {

std::int64_t RunStepper::common_stride(std::span<const Stream> streams) const {
  std::int64_t stride = 0;
  for (const Stream& stream : streams) {
    if (stream.stride == 0) continue;
    if (stride != 0 && stream.stride != stride) return 0;
    stride = stream.stride;
  }
  const bool suits =
      streams.size() <= most_streams && std::abs(stride) <= std::int64_t{1} << blocks_.line_shift;
  return suits ? stride : 0;
}

inline void RunStepper::add_still(const Stream& stream) {
  const Run run = blocks_.run_of(stream.at(0));
  if ((run.lines & still_places_) == 0) {
    still_depth_ = std::max(still_depth_, 1);
  } else {
    Run* last = &stills_[still_count_ - 1];
    while (last->lines != run.lines) --last;
    if ((last->request ^ run.request) <= write_kind) {
      last->request |= run.request;
      return;
    }
    if (blocks_.number_of(last->request ^ run.request) != 0) ++still_depth_;
  }
  still_places_ |= run.lines;
  stills_[still_count_++] = run;
}

inline int RunStepper::crowd() const {
  const std::uint64_t reach = std::uint64_t{2} << blocks_.line_shift;
  const std::uint64_t within = (std::uint64_t{1} << blocks_.shift()) - 1;
  const auto meets = [&](const Mover& one, const Mover& other) {
    const std::uint64_t apart = one.first - other.first + reach;
    return (apart & within) < 2 * reach &&
           (apart >= 2 * reach || ((one.tag ^ other.tag) & slot_mask) != 0);
  };
  const std::span movers(movers_.data(), mover_count_);
  bool any = false;
  for (std::size_t one = 1; one < movers.size(); ++one) {
    for (std::size_t other = 0; other < one; ++other) any |= meets(movers[one], movers[other]);
  }
  if (!any) return 0;
  int most = 1;
  for (const Mover& one : movers) {
    int lines = 1;
    for (auto other = movers.begin(); other != movers.end(); ++other) {
      if (meets(one, *other) &&
          std::ranges::find(movers.begin(), other, other->first, &Mover::first) == other)
        ++lines;
    }
    most = std::max(most, lines);
  }
  return most;
}

/// A reference less than a line behind another that does all it would is left only its first line.
/// Those so close have the same slot, or they would be a crowd.
inline void RunStepper::drop_followers(bool rises) {
  const std::uint64_t line = std::uint64_t{1} << blocks_.line_shift;
  int kept = 0;
  for (int index = 0; index < mover_count_; ++index) {
    const Mover own = movers_[index];
    int twin = 0;
    while (twin < kept && movers_[twin].first != own.first) ++twin;
    if (twin == kept) movers_[kept++] = own;
    movers_[twin].tag |= own.tag;
  }
  mover_count_ = kept;
  std::uint64_t dropped = 0;
  for (int index = 0; index < mover_count_; ++index) {
    Mover& own = movers_[index];
    for (int other = 0; other < mover_count_; ++other) {
      const Mover& leader = movers_[other];
      const std::uint64_t ahead = rises ? leader.first - own.first : own.first - leader.first;
      if (ahead - 1 >= line - 1 || (own.tag & ~leader.tag & write_kind) != 0) continue;
      own.last = own.first;
      if ((own.first ^ leader.first) < line) dropped |= std::uint64_t{1} << index;
    }
  }
  if (dropped == 0) return;
  kept = 0;
  for (int index = 0; index < mover_count_; ++index) {
    if ((dropped >> index & 1) == 0) movers_[kept++] = movers_[index];
  }
  mover_count_ = kept;
}

inline void RunStepper::play(bool rises, bool ends_in_full, RunList& list) {
  const int shift = blocks_.shift();
  const Lines all = blocks_.all();
  const auto from = [&](std::uint64_t address) { return all << blocks_.place_of(address) & all; };
  const auto up_to = [&](std::uint64_t address) {
    return (Lines{2} << blocks_.place_of(address)) - 1;
  };
  std::array<Cursor, most_streams> cursors;
  std::int64_t rounds = 0;
  for (int index = 0; index < mover_count_; ++index) {
    const Mover& own = movers_[index];
    int rank = 0;
    for (int other = 0; other < mover_count_; ++other)
      rank += movers_[other].lead + (other < index ? 1 : 0) > own.lead ? 1 : 0;
    const auto blocks =
        std::abs(static_cast<std::int64_t>((own.last >> shift) - (own.first >> shift)));
    cursors[rank] = {{own.first >> shift << (shift + address_shift) | own.tag,
                      rises ? from(own.first) : up_to(own.first)},
                     rises ? up_to(own.last) : from(own.last),
                     blocks};
    rounds = std::max(rounds, blocks + 1);
  }

  const Request step = (rises ? Request{1} : ~Request{0}) << (shift + address_shift);
  const int spare = ways_ - still_depth_;
  const int movers = mover_count_;
  const Lines still_places = still_places_;
  const std::span stills(stills_.data(), still_count_);
  Run* out = list.reserve((rounds * movers + 1) * (1 + stills.size()));
  int passed = 0;  // Runs through the still references' sets since they were last there.
  for (; rounds > 0; --rounds) {
    for (Cursor& cursor : std::span(cursors.data(), movers)) {
      const Lines lines = cursor.run.lines & (cursor.blocks == 0 ? cursor.last_lines : all);
      passed += (lines & still_places) != 0 ? 1 : 0;
      if (passed > spare) [[unlikely]] {
        for (const Run& still : stills) *out++ = still;
        passed = 1;
      }
      *out = {cursor.run.request, lines};
      out += lines != 0 ? 1 : 0;
      cursor.run = {cursor.run.request + step, --cursor.blocks >= 0 ? all : 0};
    }
  }
  if (passed > 0 && !ends_in_full) {
    for (const Run& still : stills) *out++ = still;
  }
  list.commit(out);
}

bool RunStepper::walk(std::span<const Stream> streams, std::int64_t trips, std::int64_t stride,
                      RunList& out) {
  const bool rises = stride > 0;
  const auto size = static_cast<std::uint64_t>(std::abs(stride));
  const bool divides = (size & (size - 1)) == 0;
  const int grain = divides ? std::countr_zero(size) : 0;
  const std::uint64_t within = (std::uint64_t{1} << blocks_.shift()) - 1;
  mover_count_ = still_count_ = still_depth_ = 0;
  still_places_ = 0;
  Lines first_places = 0;
  Lines last_places = 0;
  for (const Stream& stream : streams) {
    if (stream.stride == 0) {
      add_still(stream);
      continue;
    }
    const std::uint64_t last = stream.address_at(trips - 1);
    movers_[mover_count_++] = {stream.address, last, stream.tag,
                               ((rises ? stream.address : ~stream.address) & within) >> grain};
    first_places |= Lines{1} << blocks_.place_of(stream.address);
    last_places |= Lines{1} << blocks_.place_of(last);
  }
  const int crowded = crowd();
  if ((crowded > 0 && !divides) || std::max(crowded, 1) + still_depth_ > ways_) return false;
  if (crowded == 0) drop_followers(rises);

  const auto in_full = [&](std::int64_t iteration) {
    for (const Stream& stream : streams) out.push(blocks_.run_of(stream.at(iteration)));
  };
  if (crowded > 0 || (first_places & still_places_) != 0) {
    in_full(0);
  } else {
    for (int index = 0; index < still_count_; ++index) out.push(stills_[index]);
  }
  const bool ends_in_full = crowded > 0 || (last_places & still_places_) != 0;
  play(rises, ends_in_full, out);
  if (ends_in_full) in_full(trips - 1);
  return true;
}

}  // namespace loopcast::cost
