#include "models/cost/cache/column_stepper.hpp"

#include <algorithm>
#include <cstring>

namespace loopcast::cost {
namespace {

/// A shorter loop does not pay for visiting each set, and a longer one outgrows any second cache.
constexpr std::int64_t kFewestTripsForASet = 2;
constexpr std::int64_t kFewestTrips = 64;
constexpr std::int64_t kMostTrips = 1 << 15;
/// The lists pay once so many executions in a row have used them.
constexpr std::int64_t kFewestUses = 3;
constexpr int kLanes = 8;

/// The entries come in whole groups of lanes, which the compiler searches at once.
bool holds(const std::uint32_t* set, int ways, std::uint32_t key) {
  std::uint32_t found = 0;
  for (const std::uint32_t* group = set; group < set + ways; group += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane) found |= (group[lane] & ~1U) == key ? ~0U : 0U;
  }
  return found != 0;
}

}  // namespace

bool ColumnStepper::suits(const Geometry& first) {
  constexpr std::int64_t kMostSets = 1024;
  return is_power_of_two(first.sets) && first.sets <= kMostSets && first.ways > 2 &&
         first.line >= SetLists::kShortestLine;
}

ColumnStepper::ColumnStepper(const Geometry& first, std::optional<Geometry> second)
    : first_(first), second_(std::move(second)), lists_(first), counts_(first.sets) {}

bool ColumnStepper::takes(std::span<const Stream> streams, std::int64_t trips, const Cache& first) {
  if (trips < std::max(kFewestTrips, kFewestTripsForASet * first_.sets) || trips > kMostTrips ||
      std::ssize(streams) > std::min(first_.ways, SetLists::kMostStreams) || first.is_wide())
    return false;
  if (trips < std::exchange(last_trips_, trips) || !lists_.start_alike(streams, last_streams_)) {
    last_streams_.assign(streams.begin(), streams.end());
    usual_uses_ = std::max(usual_uses_ - 1, std::min(std::exchange(uses_, 0), 2 * kFewestUses));
    forget();
  }
  return std::max(++uses_, usual_uses_) >= kFewestUses;
}

void ColumnStepper::note(std::span<const Event> events) {
  if (std::ssize(events) > 4 * first_.sets) forget();
  if (lists_.empty()) return;
  for (const Event event : events) lists_.note_change(lists_.set_of(event));
}

/// The set is a window on a stack that grows downwards, so that a miss moves nothing.
///
/// If every line misses at its first access and at no other, the set ends as it would from any
/// start. The next pass then does the same if enough other lines come between a line's last access
/// and its first: all but those that came between its accesses within the pass.
template <int kWays>
ColumnStepper::Outlook ColumnStepper::pass(const SetLists::List& list, std::uint32_t* set,
                                           bool reports_own, bool sends_reads, Counts& counts) {
  const int ways = kWays > 0 ? kWays : first_.ways;
  const int shift = kAddressShift + std::countr_zero(static_cast<std::uint64_t>(first_.line));
  const std::size_t size = list.events.size();
  if (stack_.size() < size + ways) stack_.resize(2 * (size + ways));
  if (out_.size() < sent_ + 3 * size) out_.resize(2 * (sent_ + 3 * size));
  std::uint32_t* const bottom = &stack_[size];
  std::uint32_t* const flushed = bottom - std::min<std::size_t>(ways, size);
  std::uint32_t* top = bottom;
  std::memcpy(top, set, ways * sizeof *set);
  Event* out = &out_[sent_];
  const Event doubt = list.mixed ? SetLists::kAgain : 0;
  const std::ptrdiff_t read_step = sends_reads ? 1 : 0;
  bool cold = true;
  bool dirties = false;
  bool writes_back = false;
  std::int64_t between = 0;
  std::size_t lines = size;  // At most.
  for (const Event event : list.events) {
    const auto key = static_cast<std::uint32_t>(event >> shift << 1);
    const auto write = static_cast<std::uint32_t>(event & kWrite);
    const auto claim = [&] {
      dirties = true;
      if (reports_own) *out++ = (event & ~kKindMask) | kOwn;
    };
    if (((event | doubt) & SetLists::kAgain) != 0 || (top > flushed && holds(set, ways, key)))
        [[unlikely]] {
      lines -= (event & SetLists::kAgain) != 0 ? 1 : 0;
      int depth = 0;
      while (depth < ways && (top[depth] ^ key) > 1) ++depth;
      cold &= depth < std::min<std::ptrdiff_t>(bottom - top, ways);
      if (depth < ways) {
        between += depth;
        if (write > (top[depth] & 1)) claim();
        std::uint32_t entry = top[depth] | write;
        for (int at = 0; at <= depth; ++at) std::swap(entry, top[at]);
        continue;
      }
    }
    const std::size_t stream = event >> kAddressShift & (SetLists::kMostStreams - 1);
    const std::uint32_t old = top[ways - 1];
    *--top = key | write;
    ++counts.misses[stream];
    *out = event ^ write;
    out += read_step;
    if (((old | write) & 1) == 0) [[likely]]
      continue;
    if ((old & 1) != 0) {
      writes_back = true;
      ++counts.write_backs[stream];
      *out++ = Event{old} >> 1 << shift | (event & kSlotMask) | kWriteBack;
    }
    if (write != 0) claim();
  }
  sent_ = out - out_.data();
  const bool thrashes = cold && bottom - top - between > ways;
  const bool hits = lines <= static_cast<std::size_t>(ways);
  const bool same = !thrashes && !hits && std::memcmp(set, top, ways * sizeof *set) == 0;
  std::memcpy(set, top, ways * sizeof *set);
  if (hits) return Outlook::Hits;
  if (!second_holds_all_ || (!thrashes && !same)) return Outlook::Unknown;
  return writes_back || dirties ? Outlook::SameReads : Outlook::Same;
}

std::span<const Event> ColumnStepper::walk(std::span<const Stream> streams, std::int64_t trips,
                                           Cache& first, const Tally& tally) {
  if (lists_.empty()) lists_.start(streams);
  if (lists_.extend(trips)) {
    second_holds_all_ = !second_ || lists_.most_lines_in_a_set(second_->sets) <= second_->ways;
    if (!second_holds_all_) lists_.note_change_in_all();
  }
  Stage& stage = first.in_sets();
  sent_ = 0;
  const auto pass_with_ways = first_.ways == 4    ? &ColumnStepper::pass<4>
                              : first_.ways == 8  ? &ColumnStepper::pass<8>
                              : first_.ways == 12 ? &ColumnStepper::pass<12>
                                                  : &ColumnStepper::pass<0>;
  Counts once;  // Those that the next execution will not have.
  const auto go_through = [&](int set, bool sends_reads) {
    Counts& counts = counts_[set];
    total_.add(std::exchange(counts, {}), -1);
    if (lists_[set].events.empty()) return Outlook::Hits;
    const Outlook outlook = (this->*pass_with_ways)(
        lists_[set], static_cast<std::uint32_t*>(stage.entries) + std::ptrdiff_t{set} * stage.pitch,
        stage.reports_own, sends_reads, counts);
    outlook == Outlook::Hits ? once.add(std::exchange(counts, {}), 1) : total_.add(counts, 1);
    return outlook;
  };
  for (const int set : settling_) {
    if (!lists_[set].changed) go_through(set, false);
  }
  settling_.clear();
  lists_.take_changed(changed_);
  for (const int set : changed_) {
    const Outlook outlook = go_through(set, second_.has_value());
    if (outlook == Outlook::Unknown) lists_.note_change(set);
    if (outlook == Outlook::SameReads) settling_.push_back(set);
  }
  once.add(total_, 1);
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    std::uint64_t* const counters = tally.of(streams[stream].tag) + stage.first_field;
    counters[Misses] += once.misses[stream];
    if (second_) counters[WriteBacks] += once.write_backs[stream];
    stage.changes += once.misses[stream];
  }
  return {out_.data(), sent_};
}

}  // namespace loopcast::cost
