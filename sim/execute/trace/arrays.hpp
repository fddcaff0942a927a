// Which array each address of an executed program belongs to: a global by its name, and a block of
// the heap by where it was allocated.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "workloads/build/link.hpp"

namespace loopcast::executing {

/// Addresses are offsets in the arena. `names` gets each array's name, by its number.
class Arrays {
 public:
  Arrays(std::vector<std::string>& names, const std::vector<build::Symbol>& symbols);

  int named(const std::string& name);
  /// A stack is mostly unused, and so its bytes do not `count`.
  void add(std::uint64_t offset, std::uint64_t bytes, int array, bool count = true);
  /// Its addresses keep their array until another takes them.
  void remove(std::uint64_t offset, std::uint64_t bytes) {
    live_[at(offset)] -= static_cast<std::int64_t>(bytes);
  }

  int at(std::uint64_t offset) const {
    const std::uint64_t page = offset >> page_bits;
    const std::uint32_t entry = page < pages_.size() ? pages_[page] : 0;
    return entry < mixed ? static_cast<int>(entry)
                         : mixed_[entry - mixed][offset >> grain_bits & (grains_per_page - 1)];
  }

  /// The most that each has had at one time.
  std::map<std::string, std::uint64_t> bytes() const;

 private:
  static constexpr int page_bits = 12, grain_bits = 4;
  static constexpr std::uint64_t grains_per_page = 1 << (page_bits - grain_bits);
  static constexpr std::uint32_t mixed = 1 << 16;

  std::vector<std::string>& names_;
  std::map<std::string, int> numbers_;
  std::vector<std::uint32_t> pages_;  ///< The array of a whole page, or else its place in `mixed_`.
  std::vector<std::array<std::uint16_t, grains_per_page>> mixed_;
  std::vector<std::int64_t> live_, most_;  ///< Bytes, by array.
};

}  // namespace loopcast::executing
