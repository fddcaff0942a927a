// Where arrays lie in memory. Both backends follow this, so that they meet the same conflicts.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace loopcast {

struct Placement {
  std::uint64_t padding_bytes = 0;                    ///< Left free after every array.
  std::map<std::string, std::uint64_t> offset_bytes;  ///< Moves the named array further up.
};

/// Hands out addresses from 0: Static arrays in order of declaration, then Argument arrays, then
/// local and allocated arrays in the order in which the run first needs them.
class ArrayPlacer {
 public:
  ArrayPlacer(Placement placement, std::uint64_t line_bytes)
      : placement_(std::move(placement)), line_bytes_(line_bytes) {}

  std::uint64_t place(const std::string& name, std::uint64_t bytes) {
    std::uint64_t start = (end_ + line_bytes_ - 1) / line_bytes_ * line_bytes_;
    if (const auto offset = placement_.offset_bytes.find(name);
        offset != placement_.offset_bytes.end()) {
      start += offset->second;
    }
    end_ = start + bytes + placement_.padding_bytes;
    return start;
  }

  std::uint64_t end() const { return end_; }

 private:
  Placement placement_;
  std::uint64_t line_bytes_;
  std::uint64_t end_ = 0;
};

}  // namespace loopcast
