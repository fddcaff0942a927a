// The TLBs on the fast path. A loop is stepped only where one of its references enters a new page.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/cache/cache.hpp"
#include "models/cache/column_stepper.hpp"
#include "models/cache/geometry.hpp"
#include "models/cache/request_buffer.hpp"
#include "platforms/machine.hpp"

namespace loopcast::cost {

class Translation {
 public:
  /// It counts in the field `misses`.
  Translation(const Tlb& shape, Field misses);

  /// What one core's TLB is made from.
  static Stage stage(const Tlb& shape, Field misses);
  void select(Cache& tlb, const Tally& tally);
  void take(std::span<const Request> requests);
  void walk(std::span<const Stream> streams, std::int64_t trips);
  void gather(std::span<const Source> sources, std::int64_t trips);
  void finish() { pages_.drain(); }

 private:
  void look_up(std::span<const Request> requests);
  /// Iterations that all touch the same pages.
  void stand(std::span<const Stream> streams, std::int64_t first, std::int64_t count, bool fit);

  Geometry geometry_;
  Field field_;
  std::optional<ColumnStepper> column_stepper_;
  RequestBuffer pages_;
  Cache* tlb_ = nullptr;
  Tally tally_;
  std::uint64_t weight_ = 1;  ///< How many misses each one stands for.
  std::vector<Request> misses_;
  std::vector<Stream> reads_, leaping_;
};

}  // namespace loopcast::cost
