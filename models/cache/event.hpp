// An access on its way through the caches, and the counters that it moves.
#pragma once

#include <cstdint>

namespace loopcast::cost {

/// An address, above the slot whose counters it moves, above its kind.
using Event = std::uint64_t;

inline constexpr Event kRead = 0;
inline constexpr Event kWrite = 1;
inline constexpr Event kTransfer = 2;   ///< A read that another core's dirty line serves.
inline constexpr Event kWriteBack = 4;  ///< This kind and the later ones never fetch a line.
inline constexpr Event kEvict = 5;      ///< A clean line, for a victim cache.
inline constexpr Event kOwn = 6;        ///< A clean line became dirty: other copies must go.

inline constexpr int kKindBits = 3;
inline constexpr int kAddressShift = 20;
inline constexpr Event kKindMask = (Event{1} << kKindBits) - 1;
inline constexpr Event kSlotMask = (Event{1} << kAddressShift) - 1 - kKindMask;
inline constexpr Event kNextSlot = Event{1} << kKindBits;
inline constexpr int kMostSlots = 1 << (kAddressShift - kKindBits);
inline constexpr std::uint64_t kAddressSpace = std::uint64_t{1} << (64 - kAddressShift);

/// The accesses that one reference makes in a loop.
struct Stream {
  std::uint64_t address = 0;
  std::int64_t stride = 0;
  Event tag = 0;  ///< Its slot and kind.

  std::uint64_t address_at(std::int64_t iteration) const { return address + stride * iteration; }
  Event at(std::int64_t iteration) const { return address_at(iteration) << kAddressShift | tag; }
  bool writes() const { return (tag & kWrite) != 0; }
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
inline constexpr int kWordBytes = 8;

constexpr int field_of(int level, LevelField field) {
  return FixedFields + level * LevelFields + field;
}

/// Where one thread's counts go.
struct Tally {
  std::uint64_t* slots = nullptr;
  int width = 0;                          ///< Counters in a slot.
  std::uint64_t* domain_bytes = nullptr;  ///< Read, then written, for each NUMA domain.

  std::uint64_t* of(Event event) const {
    return slots + ((event & kSlotMask) >> kKindBits) * width;
  }
};

}  // namespace loopcast::cost
