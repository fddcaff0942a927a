// An access on its way through the caches, and the counters that it moves.
#pragma once

#include <cstdint>

namespace loopcast::cost {

/// An address, above the slot whose counters it moves, above its kind.
using Request = std::uint64_t;

inline constexpr Request read_kind = 0;
inline constexpr Request write_kind = 1;
inline constexpr Request transfer_kind = 2;    ///< A read that another core's dirty line serves.
inline constexpr Request write_back_kind = 4;  ///< This kind and the later ones never fetch a line.
inline constexpr Request evict_kind = 5;       ///< A clean line, for a victim cache.
inline constexpr Request own_kind = 6;         ///< A clean line became dirty: other copies must go.

inline constexpr int kind_bits = 3;
inline constexpr int address_shift = 20;
inline constexpr Request kind_mask = (Request{1} << kind_bits) - 1;
inline constexpr Request slot_mask = (Request{1} << address_shift) - 1 - kind_mask;
inline constexpr Request next_slot = Request{1} << kind_bits;
inline constexpr int most_slots = 1 << (address_shift - kind_bits);
inline constexpr std::uint64_t address_space = std::uint64_t{1} << (64 - address_shift);

/// The accesses that one reference makes in a loop.
struct Stream {
  std::uint64_t address = 0;
  std::int64_t stride = 0;
  Request tag = 0;  ///< Its slot and kind.

  std::uint64_t address_at(std::int64_t iteration) const { return address + stride * iteration; }
  Request at(std::int64_t iteration) const { return address_at(iteration) << address_shift | tag; }
  bool writes() const { return (tag & write_kind) != 0; }
};

/// A slot's counters: these, and then a `LevelField` group for each cache.
enum Field : int {
  TlbMisses,
  FirstTlbMisses,
  UpdateLinks,  ///< Updates that had to wait for each other.
  Invalidations,
  Transfers,
  FalseSharing,
  MemoryReads,   ///< Lines.
  MemoryWrites,  ///< Lines.
  MemoryWords,   ///< Single writes that no cache kept.
  RemoteReads,
  RemoteWrites,
  Hops,  ///< Summed over the remote reads.
  FixedFields,
};

enum LevelField : int {
  Misses,
  WriteBacks,
  Throughs,  ///< Writes passed on to the next level.
  Posted,    ///< Misses that fetch nothing: writes, without allocation.
  LevelFields,
};

/// What a write that no cache keeps, or an access without any cache, is taken to move.
inline constexpr int word_bytes = 8;

constexpr int field_of(int level, LevelField field) {
  return FixedFields + level * LevelFields + field;
}

/// Where one thread's counts go.
struct Tally {
  std::uint64_t* slots = nullptr;
  int width = 0;                          ///< Counters in a slot.
  std::uint64_t* domain_bytes = nullptr;  ///< Read, then written, for each NUMA domain.

  std::uint64_t* of(Request request) const {
    return slots + ((request & slot_mask) >> kind_bits) * width;
  }
};

}  // namespace loopcast::cost
