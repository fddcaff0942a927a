// An array over the address space that takes memory only where it is used.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace loopcast::cost {

template <class Value, std::uint64_t kBlock = 4096>
class SparseTable {
 public:
  Value& operator[](std::uint64_t index) {
    const std::uint64_t block = index / kBlock;
    if (block >= blocks_.size()) blocks_.resize(block + 1);
    if (!blocks_[block]) blocks_[block] = std::make_unique<std::array<Value, kBlock>>();
    return (*blocks_[block])[index % kBlock];
  }

 private:
  std::vector<std::unique_ptr<std::array<Value, kBlock>>> blocks_;
};

}  // namespace loopcast::cost
