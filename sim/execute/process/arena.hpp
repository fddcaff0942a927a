// The addresses of an executed program. They are the same in every run, and lie close together,
// which lets the caches keep short tags.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace loopcast::executing {

/// From `base` up: the arguments and the environment, the program's image, and then whatever is
/// taken. A process can have only one, and keeps it until it ends.
class Arena {
 public:
  static constexpr std::uint64_t base = 0x2000'0000'0000;
  static constexpr std::uint64_t page_size = 4096;

  /// A part of a file, through which another process sees the arena.
  struct Backing {
    int file = -1;
    std::uint64_t offset = 0, bytes = 0;
  };

  /// The image is left for the loader to map.
  Arena(std::uint64_t image_end, const std::optional<Backing>& backing);

  bool is_shared() const { return backing_.has_value(); }
  /// Moves the data of the loaded image into the backing.
  void share_image();
  /// The most that `size` can become.
  std::uint64_t limit() const;

  /// Whole pages of zeros; 0 if the host has no more. Only `is_data` is watched for first touches.
  std::uint64_t take(std::uint64_t bytes, bool is_data);
  /// Gives the pages back to the host. They read as zeros again.
  void release(std::uint64_t address, std::uint64_t bytes) const;
  /// From `base` to the end of all that was taken.
  std::uint64_t size() const { return end_ - base; }

  /// Pages of data that were mapped by someone else.
  void watch(std::uint64_t address, std::uint64_t bytes);
  /// Releases pages of data that will be used again, so that each has a first touch once more.
  void renew(std::uint64_t address, std::uint64_t bytes);
  /// Calls `visit` with the offset of each page of data that has been touched for the first time
  /// since the last call, and the size of the range that it came with. The host's page tables tell,
  /// so it also sees what no probe does.
  void find_touched(const std::function<void(std::uint64_t, std::uint64_t)>& visit);

 private:
  /// Pages that are asked about at once.
  struct Block {
    std::uint64_t address = 0;
    std::vector<unsigned char> touched;
    std::size_t untouched = 0;
    std::uint64_t range_bytes = 0;
  };

  bool map(std::uint64_t address, std::uint64_t bytes, int flags) const;

  std::optional<Backing> backing_;
  std::uint64_t end_;
  std::vector<Block> blocks_;  ///< Those with untouched pages.
  std::size_t last_found_ = 0;
  long faults_ = 0;
};

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

template <class T = void>
T* pointer_to(std::uint64_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uint64_t>(pointer);
}

}  // namespace loopcast::executing
