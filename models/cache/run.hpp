// Neighbouring lines that go through the caches together.
//
// A block is an aligned stretch of up to 64 lines, whose count divides the sets of every level.
// Lines at different places in their blocks then never meet in a set, so only the order of the
// accesses at each place matters, and those to one block can be made at once.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "models/cache/request.hpp"

namespace loopcast::cost {

/// One bit for each place in a block.
using Lines = std::uint64_t;

/// The same request for some lines of one block. It has the block's address.
struct Run {
  Request request = 0;
  Lines lines = 0;
};

/// Without a call into the runtime library on processors that lack the instruction.
constexpr std::uint64_t count_of(Lines lines) {
  lines -= lines >> 1 & 0x5555555555555555;
  lines = (lines & 0x3333333333333333) + (lines >> 2 & 0x3333333333333333);
  return ((lines + (lines >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

struct Blocks {
  int line_shift = 6;
  int place_bits = 6;  ///< A block has 2 to this power of lines.

  int shift() const { return line_shift + place_bits; }
  int places() const { return 1 << place_bits; }
  Lines all() const { return ~Lines{0} >> (64 - places()); }
  int place_of(std::uint64_t address) const {
    return static_cast<int>(address >> line_shift) & (places() - 1);
  }
  std::uint64_t number_of(Request request) const { return request >> (address_shift + shift()); }

  Run run_of(Request request) const {
    const Request within = ((Request{1} << shift()) - 1) << address_shift;
    return {request & ~within, Lines{1} << place_of(request >> address_shift)};
  }

  /// Writes a request for each line, and returns their end.
  Request* expand(const Run& run, Request* out) const {
    for (Lines left = run.lines; left != 0; left &= left - 1)
      *out++ = run.request + (Request{1} << (address_shift + line_shift)) * std::countr_zero(left);
    return out;
  }
};

/// A list that its writer fills through a pointer.
class RunList {
 public:
  /// Where up to `count` more runs may be written.
  Run* reserve(std::size_t count) {
    if (static_cast<std::size_t>(limit_ - end_) < count) [[unlikely]]
      grow(count);
    return end_;
  }
  void commit(Run* end) { end_ = end; }
  void push(const Run& run) {
    *reserve(1) = run;
    ++end_;
  }
  void clear() { end_ = room_.data(); }
  std::size_t size() const { return end_ - room_.data(); }
  std::span<const Run> all() const { return {room_.data(), size()}; }

 private:
  void grow(std::size_t count) {
    const std::size_t used = size();
    room_.resize(2 * (used + count));
    end_ = room_.data() + used;
    limit_ = room_.data() + room_.size();
  }

  std::vector<Run> room_;
  Run* end_ = nullptr;
  Run* limit_ = nullptr;
};

}  // namespace loopcast::cost
