// One simulated thread of an executed program.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "sim/execute/process/fiber.hpp"
#include "sim/node/thread.hpp"

namespace loopcast::executing {

struct Member;

/// Below each stack, and larger than most frames, so that an overflow faults.
inline constexpr std::uint64_t guard_bytes = (1 << 20) + Arena::page_size;

struct Thread : node::Thread {
  /// Memory that a spinning thread waits to see changed.
  struct Watch {
    const char* address = nullptr;
    std::string seen;
  };

  Fiber fiber;
  std::uint64_t stack = 0;  ///< Its lowest address.
  /// While above 0, no other thread runs unless this one waits.
  int uninterruptible = 0;

  std::uint64_t calls_ahead = 0;     ///< See `RunAhead`.
  const void* lock_ahead = nullptr;  ///< It has taken this one in that way.

  Member* member = nullptr;                         ///< Of its innermost OpenMP team.
  bool recalled = false;                            ///< From a barrier, to run tasks.
  std::unordered_map<std::uint64_t, void*> copies;  ///< Of thread-local variables, by address.
  std::vector<Watch> watches;
  std::uint64_t polls = 0, next_poll = 0;  ///< Trips round a loop that waits, but cannot sleep.
  /// When it made the store that spinning threads may be waiting for; below 0 if it has made none.
  double published_s = -1;

  /// Calls of other libraries that it is in, and the host's cycles there.
  int foreign_calls = 0;
  bool is_in_pending_loop = false;  ///< It has counted trips that have yet to run.
  std::uint64_t foreign_since = 0, foreign_cycles = 0;
};

}  // namespace loopcast::executing
