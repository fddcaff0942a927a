// One copy of one cache, or a TLB, on the fast path.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "models/cost/cache/stage.hpp"

namespace loopcast::cost {

class Cache {
 public:
  /// `stage` gives the shape and the policies.
  explicit Cache(const Stage& stage);

  /// Returns the events for the next level, which it keeps in `out`.
  std::span<Event> take(std::span<const Event> events, std::vector<Event>& out, const Tally& tally);
  /// Removes, or else cleans, the lines in these bytes. Returns whether there was anything to do.
  bool snoop(std::uint64_t address, std::uint64_t bytes, bool remove);
  /// Addresses below `end` may now be used.
  void extend(std::uint64_t end);

  std::uint64_t changes() const { return stage_.changes; }
  std::span<const std::byte> content() const;
  std::uint64_t lines() const { return stage_.sets * stage_.ways; }

 private:
  template <class Entry>
  void allocate();

  Stage stage_;
  StageFunction function_ = nullptr;
  bool wide_ = false;  ///< Entries have 64 bits rather than 32.
  std::unique_ptr<void, decltype(&std::free)> entries_{nullptr, std::free};
};

}  // namespace loopcast::cost
