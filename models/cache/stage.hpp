// One cache's inner loop: it takes a batch of requests and writes those for the next level. This is
// compiled once for each instruction set, so it calls nothing that the builds could share.
#pragma once

#include <cstdint>

#include "models/cache/frames.hpp"
#include "models/cache/request.hpp"

namespace loopcast::cost {

/// An entry is a line's number, without the bits that its set implies, above its dirty bit. A set's
/// entries run from the newest to the oldest, and then to empty ones.
struct Stage {
  void* entries = nullptr;
  std::uint64_t sets = 1;
  std::uint64_t reciprocal = 0;  ///< 2^64 / sets, rounded up; 0 if that is a power of two.
  int ways = 1;
  int pitch = 1;  ///< Entries from one set to the next.
  int line_shift = 6;
  int implied_bits = 0;
  Frames frames;
  bool lru = true;
  bool write_back = true;
  bool write_allocate = true;
  bool victim = false;
  bool hands_up = false;       ///< A victim cache gives up a clean line that is read.
  bool evicts_clean = false;   ///< The next level is a victim cache.
  bool merges_writes = false;  ///< It keeps none, and the next level keeps the first to a line.
  bool reports_own = false;
  bool prefetches = false;  ///< Its sets, on the host.
  int first_field = 0;      ///< Where its `LevelField` group lies in a slot.
  Tally tally;
  std::uint64_t changes = 0;  ///< Grows whenever a line comes or goes.
};

/// Returns the end of what it wrote, which is at most three requests for each that it took.
using StageFunction = Request* (*)(Stage & stage, const Request* in, const Request* end,
                                   Request* out);

template <class Entry>
inline constexpr Entry empty_entry = static_cast<Entry>(~Entry{1});

/// For sets of 8 or 16 entries of 32 bits; null if this processor has no such search.
StageFunction vector_stage(const Stage& stage);

/// `Sets` has an `Entry` type, `find(set, key, ways)`, which gives `ways` for a miss, and
/// `put_first(set, position, entry)`, which overwrites the entry at `position`. `promote(set, key,
/// write, ways)` makes a line the newest if it is there, and else `replace` puts it in.
template <class Sets>
class StageLoops {
 public:
  static StageFunction choose(const Stage& stage) {
    if (!stage.write_back || !stage.write_allocate || stage.victim || !stage.lru) return general;
    const bool reports = stage.evicts_clean || stage.reports_own;
    if (stage.reciprocal != 0 || stage.frames.key != 0) return plain<true, false>;
    return reports ? plain<true, true> : plain<false, true>;
  }

 private:
  using Entry = typename Sets::Entry;

  static Entry* set_of(const Stage& stage, std::uint64_t line) {
    __extension__ using Wide = unsigned __int128;
    line = stage.frames.physical(line);
    std::uint64_t index = line & (stage.sets - 1);
    if (stage.reciprocal !=
        0) {  // Lemire, Kaser and Kurz, "Faster remainder by direct computation".
      index = sizeof(Entry) == 4
                  ? static_cast<std::uint64_t>(Wide{stage.reciprocal * line} * stage.sets >> 64)
                  : line % stage.sets;
    }
    return static_cast<Entry*>(stage.entries) + index * Sets::pitch(stage);
  }

  static void prefetch(const Stage& stage, const Request* in, const Request* end) {
    constexpr std::ptrdiff_t lookahead = 12;
    if (stage.prefetches && end - in > lookahead)
      __builtin_prefetch(set_of(stage, in[lookahead] >> (address_shift + stage.line_shift)));
  }

  /// The bits of a request that those of all lines in its set share, and its slot.
  static Request kept_bits(const Stage& stage) {
    return ((Request{1} << stage.implied_bits) - 1) << (address_shift + stage.line_shift) |
           slot_mask;
  }

  static Request eviction(const Stage& stage, Entry old, Request cause) {
    return Request{old} >> 1 << (address_shift + stage.line_shift + stage.implied_bits) |
           (cause & kept_bits(stage)) | (evict_kind - (old & 1));
  }

  static void count(const Stage& stage, Request request, LevelField field,
                    std::uint64_t times = 1) {
    stage.tally.slots[((request & slot_mask) >> kind_bits) * stage.tally.width + stage.first_field +
                      field] += times;
  }

  /// Write-back with allocation. `with_masks` is for sets that are the low bits of a line's number.
  template <bool with_reports, bool with_masks>
  static Request* plain(Stage& shared, const Request* in, const Request* end, Request* out) {
    const Stage stage = shared;
    const int shift = address_shift + stage.line_shift;
    const auto ways = static_cast<unsigned>(stage.ways);
    const std::uint64_t mask = stage.sets - 1;
    std::uint64_t* const counters = stage.tally.slots + stage.first_field;
    const auto width = static_cast<std::uint64_t>(stage.tally.width);
    const auto counters_of = [&](Request request) {
      return counters + ((request & slot_mask) >> kind_bits) * width;
    };
    std::uint64_t changes = 0;
    for (; in != end; ++in) {
      const Request request = *in;
      const std::uint64_t line = request >> shift;
      if (!with_masks) prefetch(stage, in, end);
      Entry* const set =
          with_masks ? static_cast<Entry*>(stage.entries) + (line & mask) * Sets::pitch(stage)
                     : set_of(stage, line);
      const auto key = static_cast<Entry>(line >> stage.implied_bits << 1);
      if ((request & write_back_kind) != 0) [[unlikely]] {
        if ((request & kind_mask) == write_back_kind) {
          if (const unsigned position = Sets::find(set, key, ways); position != ways) {
            set[position] |= 1;
            continue;
          }
          ++counters_of(request)[WriteBacks];
        }
        *out++ = request;
        continue;
      }
      const auto write = static_cast<unsigned>(request & write_kind);
      bool claims = false;
      if (with_reports && stage.reports_own && write != 0) {
        const unsigned position = Sets::find(set, key, ways);
        claims = position == ways || (set[position] & 1) == 0;
      }
      if (!Sets::promote(set, key, write, ways)) {
        const Entry old = set[ways - 1];
        Sets::replace(set, key, write, ways);
        ++changes;
        ++counters_of(request)[Misses];
        *out++ = request ^ write;
        if ((old & 1) != 0) ++counters_of(request)[WriteBacks];
        if ((old & 1) != 0 || (with_reports && stage.evicts_clean && old != empty_entry<Entry>))
          *out++ = eviction(stage, old, request);
      }
      if (claims) *out++ = (request & ~kind_mask) | own_kind;
    }
    shared.changes += changes;
    return out;
  }

  static Request* general(Stage& shared, const Request* in, const Request* end, Request* out) {
    const Stage stage = shared;
    const int shift = address_shift + stage.line_shift;
    const auto ways = static_cast<unsigned>(stage.ways);
    const Request line_and_tag = ~Request{0} << shift | slot_mask | kind_mask;
    std::uint64_t changes = 0;
    for (; in != end; ++in) {
      prefetch(stage, in, end);
      const Request request = *in;
      const Request kind = request & kind_mask;
      std::uint64_t times = 1;
      if (kind == write_kind && stage.merges_writes) {
        for (; in + 1 != end && ((in[1] ^ request) & line_and_tag) == 0; ++in) ++times;
      }
      Entry* const set = set_of(stage, request >> shift);
      const auto key = static_cast<Entry>(request >> shift >> stage.implied_bits << 1);
      const unsigned position = Sets::find(set, key, ways);
      const bool writes = kind == write_kind || kind == write_back_kind;
      const Entry dirties = writes && stage.write_back ? 1 : 0;
      const Entry was_dirty = position != ways ? set[position] & 1 : 0;
      bool kept = position != ways;
      if (kind == own_kind) {
        *out++ = request;
      } else if (kind == write_back_kind && !stage.victim) {
        if (kept) set[position] |= dirties;
      } else if (kept && stage.hands_up && !writes && kind != evict_kind && was_dirty == 0) {
        Sets::remove(set, position, ways);
        ++changes;
      } else if (kept) {
        Sets::put_first(set, position, static_cast<Entry>(key | was_dirty | dirties));
      } else if (kind == write_kind && (stage.victim || !stage.write_allocate)) {
        count(stage, request, Misses, times);
        count(stage, request, Posted, times);
      } else {
        if (kind < write_back_kind) {
          count(stage, request, Misses);
          *out++ = request & ~write_kind;
          if (stage.victim) continue;
        }
        const unsigned way =
            stage.lru || set[ways - 1] == empty_entry<Entry>
                ? ways - 1
                : random_way(request >> shift, eviction(stage, set[0], request) >> shift, ways);
        const Entry old = set[way];
        Sets::put_first(set, way, static_cast<Entry>(key | dirties));
        if ((old & 1) != 0) count(stage, request, WriteBacks);
        if ((old & 1) != 0 || (stage.evicts_clean && old != empty_entry<Entry>))
          *out++ = eviction(stage, old, request);
        kept = true;
        ++changes;
      }
      if (writes && (!kept || !stage.write_back)) {
        count(stage, request, kind == write_kind ? Throughs : WriteBacks, times);
        *out++ = request;
      } else if (kind == write_kind && was_dirty == 0 && stage.reports_own) {
        *out++ = (request & ~kind_mask) | own_kind;
      }
    }
    shared.changes += changes;
    return out;
  }
};

}  // namespace loopcast::cost
