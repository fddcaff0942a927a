#include "models/cost/cache/directory.hpp"

#include <bit>

namespace loopcast::cost {
namespace {

std::uint64_t bit_of(int core) { return std::uint64_t{1} << (core % 64); }

}  // namespace

Directory::Directory(const std::vector<std::vector<Cache*>>& paths, int unit_bytes)
    : paths_(paths), unit_shift_(std::countr_zero(static_cast<unsigned>(unit_bytes))) {}

bool Directory::snoop(std::uint64_t unit, int other, int core, bool remove) {
  bool acted = false;
  const auto& theirs = paths_[other];
  for (std::size_t level = 0; level < theirs.size() && theirs[level] != paths_[core][level];
       ++level)
    acted |= theirs[level]->snoop(unit << unit_shift_, std::uint64_t{1} << unit_shift_, remove);
  return acted;
}

bool Directory::fetch(std::uint64_t unit, int core) {
  Line& line = lines_[unit];
  if (line.holder == 0 || line.holder == core + 1) {
    line.holder = static_cast<std::uint16_t>(core + 1);
    return false;
  }
  sharers_[unit / kLinesPerMask] |=
      bit_of(core) | (line.holder == kSeveral ? 0 : bit_of(line.holder - 1));
  line.holder = kSeveral;
  if (line.writer == 0 || line.writer == core + 1) return false;
  const int writer = line.writer - 1;
  // A cache that the two have in common may keep the line dirty, for a third core to find.
  if (paths_[writer].back() != paths_[core].back()) line.writer = 0;
  return snoop(unit, writer, core, false);
}

void Directory::own(std::uint64_t unit, int core, std::uint64_t* counters) {
  Line& line = lines_[unit];
  bool invalidated = false;
  if (line.holder == kSeveral) {
    for (std::uint64_t mask = sharers_[unit / kLinesPerMask]; mask != 0; mask &= mask - 1) {
      for (int other = std::countr_zero(mask); other < std::ssize(paths_); other += 64)
        invalidated |= snoop(unit, other, core, true);
    }
  } else if (line.holder != 0 && line.holder != core + 1) {
    invalidated = snoop(unit, line.holder - 1, core, true);
  }
  if (invalidated) {
    ++events_;
    ++counters[Invalidations];
    if (line.written_in == phase_) ++counters[FalseSharing];
  }
  const auto self = static_cast<std::uint16_t>(core + 1);
  line = {self, self, phase_};
}

std::span<Event> Directory::take(std::span<Event> events, int core, const Tally& tally) {
  std::size_t kept = 0;
  for (Event event : events) {
    const Event kind = event & kKindMask;
    const std::uint64_t unit = event >> (kAddressShift + unit_shift_);
    if (kind == kRead && fetch(unit, core)) {
      ++events_;
      ++tally.of(event)[Transfers];
      event |= kTransfer;
    }
    if (kind == kWrite || kind == kOwn) own(unit, core, tally.of(event));
    if (kind != kOwn) events[kept++] = event;
  }
  return events.first(kept);
}

}  // namespace loopcast::cost
