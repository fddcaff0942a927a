// Leaves out the accesses of a loop that can change neither a count nor the first cache's state.
//
// While a reference stays in a line, it hits, provided that the lines in use fit their set. What is
// left to get right is the order of use in each set, which decides later evictions:
// - References with one stride that divides the line leave their lines in the order in which they
//   entered them, so entering is all that needs simulating.
// - With mixed strides, a reference's last access to each line is simulated too.
// - A reference that does not move is repeated often enough never to become the oldest.
// The first and last iterations are always simulated in full.
#pragma once

#include <span>
#include <vector>

#include "models/cache/geometry.hpp"
#include "models/cache/request_buffer.hpp"

namespace loopcast::cost {

class LineStepper {
 public:
  /// Unless the cache `keeps_writes`, by allocating and writing back, every write goes out.
  LineStepper(const Geometry& geometry, bool keeps_writes, RequestBuffer& out)
      : geometry_(geometry), keeps_writes_(keeps_writes), out_(out) {}

  void walk(std::span<const Stream> streams, std::int64_t trips);
  const Geometry& geometry() const { return geometry_; }
  bool keeps_writes() const { return keeps_writes_; }

 private:
  /// An access that comes round in every period.
  struct Beat {
    Request request = 0;
    Request step = 0;
    std::int64_t iteration = 0;  ///< From 1 to the period.
  };

  /// The most lines that may want one set at a time.
  struct Crowd {
    int moving = 0, still = 0;
  };

  bool always(const Stream& stream) const { return !keeps_writes_ && stream.writes(); }
  Crowd crowd_of(std::span<const Stream> streams) const;
  bool walk_in_step(std::span<const Stream> streams, std::int64_t trips, std::int64_t stride);
  void walk_between_meetings(std::span<const Stream> streams, std::int64_t trips, bool crowded);
  void enter_lines(std::span<const Stream> streams, std::int64_t first, std::int64_t trips,
                   bool crowded, std::int64_t refresh);
  bool follows(std::span<const Stream> streams, std::size_t index, Request& tag) const;
  bool walk_records(std::span<const Stream> streams, std::int64_t trips, std::int64_t stride);
  bool walk_mixed(std::span<const Stream> streams, std::int64_t trips);
  void repeat(std::span<const Stream> streams, std::int64_t iterations, std::int64_t period,
              std::int64_t refresh);
  void play_bars(std::int64_t bars);

  Geometry geometry_;
  bool keeps_writes_;
  RequestBuffer& out_;
  std::vector<Beat> beats_;
  std::vector<Request> requests_, steps_;  ///< Of a bar.
};

}  // namespace loopcast::cost
