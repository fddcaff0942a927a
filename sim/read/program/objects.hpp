// The program's arrays and allocated blocks: where each lies, and the values of those that steer
// it.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "models/memory/paging.hpp"
#include "workloads/placement.hpp"
#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::reading {

/// A pointer is an object's number times 2^44 plus an offset, so that every access can be checked.
class Objects {
 public:
  /// What an access needs to know of its object.
  struct Extent {
    std::uint64_t base = 0;
    std::uint64_t bytes = 0;  ///< 0 once it is freed.
  };

  /// The pointers at which an access of some size lies in one object.
  struct Window {
    std::uint64_t start = 0, count = 0;
    std::uint64_t base = 0;

    bool holds(std::int64_t pointer) const { return pointer - start < count; }
    std::uint64_t address(std::int64_t pointer) const { return base + (pointer - start); }
  };

  struct Stored {
    const unsigned char* first = nullptr;
    std::int64_t stride = 0;
  };

  Objects(const skeleton::Skeleton& skeleton, const ir::Program& program,
          const Placement& placement, int line_bytes);

  /// `step` is a Declare or an Allocate. With `bytes` below 0, the object grows as it is used.
  std::int64_t create(const skeleton::Step& step, std::int64_t bytes);
  void release(const skeleton::Step& step, std::int64_t pointer);
  /// Whether the last block that was created lies in pages that glibc would have had to fetch.
  bool last_is_fresh() const { return last_is_fresh_; }
  std::uint64_t bytes_at(std::int64_t pointer) const { return contents_[number_of(pointer)].bytes; }

  /// Throws unless `bytes` bytes at `pointer` lie in an object.
  std::uint64_t address(std::int64_t pointer, int bytes, const skeleton::Step* step) {
    const std::uint64_t number = number_of(pointer);
    const std::uint64_t offset = offset_of(pointer);
    if (number >= count_ || offset >= extents_[number].bytes ||
        offset + bytes > extents_[number].bytes) [[unlikely]]
      miss(pointer, *step);
    return extents_[number].base + offset;
  }

  /// The address of `last`, to which accesses step from `first`, which lies in an object. Throws
  /// for the first of them that does not.
  std::uint64_t last_address(std::int64_t first, std::int64_t stride, std::int64_t last,
                             const skeleton::Step& step) {
    const Window inside = window(first, step.type.bytes);
    if (!inside.holds(last)) [[unlikely]]
      miss_along(first, stride, last, step);
    return inside.address(last);
  }

  /// Of the object that `pointer` leads to; empty if there is none.
  Window window(std::int64_t pointer, int bytes) const {
    const std::uint64_t number = number_of(pointer);
    if (number >= count_ || extents_[number].bytes < static_cast<std::uint64_t>(bytes)) return {};
    return {number << offset_bits, extents_[number].bytes - bytes + 1, extents_[number].base};
  }
  bool grows(std::int64_t pointer) const { return contents_[number_of(pointer)].grows; }
  /// Like `window`, but as far as the object may yet grow.
  Window room(std::int64_t pointer, int bytes) const {
    const std::uint64_t number = number_of(pointer);
    if (number >= count_ || !contents_[number].grows) return window(pointer, bytes);
    return {number << offset_bits, std::uint64_t{1} << (offset_bits - 2), extents_[number].base};
  }
  /// Where `count` values lie; nowhere unless `load` would give them all.
  Stored values_along(const skeleton::Step& step, std::int64_t pointer, std::int64_t stride,
                      std::int64_t count);

  std::int64_t load(const skeleton::Step& step, std::int64_t pointer);
  void store(const skeleton::Step& step, std::int64_t pointer, std::int64_t value);
  /// What `store` would need to undo a write there. None where no values are kept.
  std::optional<std::int64_t> peek(const skeleton::Step& step, std::int64_t pointer);

  /// It differs between two moments if anything that a later step could see does.
  std::uint64_t version() const { return changes_ + freed_hash_ + returned_; }
  std::uint64_t end() const { return placer_.end(); }
  /// By storage: the bytes of all its objects.
  std::map<int, std::uint64_t> bytes_by_storage() const;

 private:
  using Bytes = std::unique_ptr<unsigned char[], decltype(&std::free)>;

  struct Content {
    int storage = -1;
    std::uint64_t bytes = 0;
    bool grows = false;
    bool returned = false;  ///< It is free, and its pages have gone back to the system.
    std::uint64_t capacity = 0;
    Bytes values{nullptr, std::free};
    std::vector<bool> written;  ///< By byte; empty if it starts as zeros.
    /// The workload's values, of 2 to the `given_shift` bytes in the program. They are read where
    /// they lie, until something needs the object's own bytes.
    std::span<const std::int64_t> given;
    int given_shift = 0;
  };

  static constexpr int offset_bits = 44;

  static std::uint64_t number_of(std::int64_t pointer) {
    return (static_cast<std::uint64_t>(pointer) + (std::uint64_t{1} << (offset_bits - 1))) >>
           offset_bits;
  }
  static bool same_object(std::int64_t a, std::int64_t b) { return number_of(a) == number_of(b); }
  static std::uint64_t offset_of(std::int64_t pointer) {
    return static_cast<std::uint64_t>(pointer) - (number_of(pointer) << offset_bits);
  }

  void miss(std::int64_t pointer, const skeleton::Step& step);
  void miss_along(std::int64_t first, std::int64_t stride, std::int64_t last,
                  const skeleton::Step& step);
  /// Like `values_along`, for a pointer and a stride that stay within the object.
  Stored stored(const skeleton::Step& step, std::int64_t pointer, std::int64_t stride);
  Content& content(const skeleton::Step& step, std::int64_t pointer);
  void reserve(const skeleton::Step& step, Content& content);
  std::int64_t reuse(const skeleton::Step& step, std::uint64_t bytes);

  const skeleton::Skeleton& skeleton_;
  const ir::Program& program_;
  ArrayPlacer placer_;
  std::uint64_t count_ = 1;  ///< The first is where a null pointer leads.
  std::vector<Extent> extents_;
  std::vector<Content> contents_;
  std::set<std::tuple<int, std::uint64_t, std::uint64_t>> freed_;  ///< Storage, bytes and number.
  std::uint64_t changes_ = 0;
  std::uint64_t freed_hash_ = 0;
  std::uint64_t freed_bytes_ = 0, mapped_from_ = cost::first_mapped_from;
  std::uint64_t returned_ = 0;  ///< Blocks.
  bool last_is_fresh_ = false;
};

}  // namespace loopcast::reading
