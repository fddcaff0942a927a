// The LRPD test of Rauchwerger and Padua: a loop runs in parallel while each thread marks what it
// touches in a shadow, and the marks then show whether that was legal.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <vector>

#include "models/policy/policy.hpp"

namespace loopcast::policy {

enum class Use {
  Read,
  Write,
  Modify,   ///< A read, and then a write.
  Sum,      ///< `+=` or `-=`, whose value is not used.
  Product,  ///< `*=`, whose value is not used.
  Save,     ///< A write to an element that no other iteration can touch. Reads need no mark.
};

/// An integer of 1, 2, 4 or 8 bytes, a float or a double.
struct Element {
  std::uint8_t bytes = 8;
  bool floating = true;
};

/// Tests one loop for dependences while it runs in parallel. The policy runtime keeps one for each
/// tested loop, and reuses it for every execution.
///
/// One thread calls `begin`. All threads then make their tested accesses through `access`, whose
/// addresses are valid only within that execution. When all have finished, one thread calls `end`
/// for the verdict.
///
/// Shadows are kept by address, so they need no extents and grow only with what is touched. Threads
/// write to private copies and partial results, which reach the arrays if the test passes. A saved
/// element is written in place, and restored if the test fails.
class Speculation {
 public:
  /// Without `has_memory`, addresses are only compared, as a simulator needs.
  explicit Speculation(bool has_memory = true) : has_memory_(has_memory) {}

  void begin(int threads);
  /// Marks one access, and gives the address at which to make it. Threads may call this at once,
  /// each with its own number. `iteration` must grow in the serial order of the loop.
  void* access(int thread, std::int64_t iteration, Use use, Element element, void* address);
  /// After a Conflict, memory is as it was at `begin`, and the loop must run again serially.
  Verdict end();

  /// The marks that the last `end` had to compare, summed over threads.
  std::size_t marked() const { return marked_; }

 private:
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::min();

  struct Mark {
    void* address = nullptr;
    alignas(8) std::array<std::byte, 8> value{};
    std::int64_t first = never, last = never;  ///< The iterations that touched it.
    std::int64_t first_write = std::numeric_limits<std::int64_t>::max(), last_write = never;
    std::int64_t last_exposed_read = never;  ///< Not after a write of the same iteration.
    Use kind = Use::Read;                    ///< Sum, Product or Save; else Read.
    Element element;
  };

  /// Finds marks by address, with open addressing.
  struct Table {
    std::vector<Mark*> slots;  ///< A power of two of them.

    /// Empties it, with room for so many marks.
    void reset(std::size_t marks);
    Mark*& slot_of(const void* address);
  };

  /// One thread's marks. They stay in place, since `access` hands out their values' addresses, and
  /// their room is kept from one execution to the next.
  struct alignas(64) Shadow {
    std::deque<Mark> room;
    std::vector<Mark*> marks;  ///< All that are in `room`; the first `used` count.
    std::size_t used = 0;
    Table table;
    bool conflict = false;

    std::span<Mark* const> in_use() const { return {marks.data(), used}; }
    /// A new mark has `first` equal to `never`.
    Mark& find(void* address);
  };

  void start(Mark& mark, Use use) const;
  static void merge(Mark& into, const Mark& other, bool& conflict);
  void commit_or_restore(Verdict verdict);

  bool has_memory_;
  std::deque<Shadow> shadows_;
  Table all_;
  std::vector<Mark*> merged_;  ///< One for each element, but for saved ones.
  std::size_t marked_ = 0;
};

}  // namespace loopcast::policy
