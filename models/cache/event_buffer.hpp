// Collects events, so that each cache can take many in one tight loop.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>

#include "models/cache/event.hpp"

namespace loopcast::cost {

/// The accesses that one reference makes in an indirect loop.
struct Source {
  static constexpr int most = 64;  ///< In one loop.

  const Event* events = nullptr;  ///< If set, it has them all.
  Stream stream;
  Event first = 0;  ///< It may count in another slot than the rest of the stream.

  Event at(std::int64_t iteration) const {
    if (events != nullptr) return events[iteration];
    return iteration == 0 ? first : stream.at(iteration);
  }
};

class EventBuffer {
 public:
  static constexpr std::int64_t capacity = 1024;

  explicit EventBuffer(std::function<void(std::span<const Event>)> consume)
      : consume_(std::move(consume)) {}

  void push(Event event) {
    events_[size_++] = event;
    if (size_ == capacity) drain();
  }

  /// Where up to `count` events may be written, which must be at most the capacity.
  Event* reserve(std::int64_t count) {
    if (size_ + count > capacity) drain();
    return &events_[size_];
  }

  void commit(std::int64_t count) {
    size_ += count;
    if (size_ == capacity) drain();
  }

  std::int64_t room() const { return capacity - size_; }
  bool empty() const { return size_ == 0; }

  void drain() {
    if (size_ == 0) return;
    consume_({events_.data(), static_cast<std::size_t>(size_)});
    size_ = 0;
  }

  /// Every access of `count` iterations from `first`.
  void push_iterations(std::span<const Stream> streams, std::int64_t first, std::int64_t count) {
    const std::int64_t width = std::ssize(streams);
    while (count > 0 && width > 0) {
      if (count == 1 || room() <= width) {
        for (const Stream& stream : streams) push(stream.at(first));
        ++first;
        --count;
        continue;
      }
      const std::int64_t rows = count * width <= room() ? count : room() / width;
      Event* column = &events_[size_];
      for (const Stream& stream : streams) {
        const Event step = static_cast<Event>(stream.stride) << address_shift;
        Event event = stream.at(first);
        for (std::int64_t row = 0; row < rows; ++row, event += step) column[row * width] = event;
        ++column;
      }
      commit(rows * width);
      first += rows;
      count -= rows;
    }
  }

 private:
  std::function<void(std::span<const Event>)> consume_;
  int size_ = 0;  // Not 64 bits wide, so that the compiler knows that no event overwrites it.
  std::array<Event, capacity> events_;
};

}  // namespace loopcast::cost
