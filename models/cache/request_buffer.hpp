// Collects requests, so that each cache can take many in one tight loop.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>

#include "models/cache/request.hpp"

namespace loopcast::cost {

/// The accesses that one reference makes in an indirect loop.
struct Source {
  static constexpr int most = 64;  ///< In one loop.

  const Request* requests = nullptr;  ///< If set, it has them all.
  Stream stream;
  Request first = 0;  ///< It may count in another slot than the rest of the stream.

  Request at(std::int64_t iteration) const {
    if (requests != nullptr) return requests[iteration];
    return iteration == 0 ? first : stream.at(iteration);
  }
};

class RequestBuffer {
 public:
  static constexpr std::int64_t capacity = 1024;

  explicit RequestBuffer(std::function<void(std::span<const Request>)> consume)
      : consume_(std::move(consume)) {}

  void push(Request request) {
    requests_[size_++] = request;
    if (size_ == capacity) drain();
  }

  /// Where up to `count` requests may be written, which must be at most the capacity.
  Request* reserve(std::int64_t count) {
    if (size_ + count > capacity) drain();
    return &requests_[size_];
  }

  void commit(std::int64_t count) {
    size_ += count;
    if (size_ == capacity) drain();
  }

  std::int64_t room() const { return capacity - size_; }
  bool empty() const { return size_ == 0; }

  void drain() {
    if (size_ == 0) return;
    consume_({requests_.data(), static_cast<std::size_t>(size_)});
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
      Request* column = &requests_[size_];
      for (const Stream& stream : streams) {
        const Request step = static_cast<Request>(stream.stride) << address_shift;
        Request request = stream.at(first);
        for (std::int64_t row = 0; row < rows; ++row, request += step)
          column[row * width] = request;
        ++column;
      }
      commit(rows * width);
      first += rows;
      count -= rows;
    }
  }

 private:
  std::function<void(std::span<const Request>)> consume_;
  int size_ = 0;  // Not 64 bits wide, so that the compiler knows that no request overwrites it.
  std::array<Request, capacity> requests_;
};

}  // namespace loopcast::cost
