// Takes a loop that walks down columns through the first cache or a TLB, one set at a time.
//
// The next execution mostly touches the same lines, with perhaps a few more at the end. A set that
// would only go through the same states again is left alone, and its last counts are added. That
// needs the second cache to hold all the loop's lines: it then hits, and keeps its order too.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "models/cache/cache.hpp"
#include "models/cache/set_lists.hpp"

namespace loopcast::cost {

class ColumnStepper {
 public:
  /// Whether a first cache can have one. It must also allocate and write back.
  static bool suits(const Geometry& first);
  /// `second` must have the same lines, in a multiple of the sets, and allocate and write back. A
  /// TLB has none, and sends nothing on.
  ColumnStepper(const Geometry& first, std::optional<Geometry> second);

  /// Whether this execution is one for `walk`, judged by those before it.
  bool takes(std::span<const Stream> streams, std::int64_t trips, const Cache& first);
  /// Returns the requests for the second cache.
  std::span<const Request> walk(std::span<const Stream> streams, std::int64_t trips, Cache& first,
                                const Tally& tally);
  /// It must be told of all else that happens to the two caches.
  void note(std::span<const Request> requests);
  void forget() { lists_.forget(); }

 private:
  struct Counts {
    std::array<std::uint32_t, most_listed_streams> misses{}, write_backs{};

    void add(const Counts& other, int times) {
      for (int stream = 0; stream < most_listed_streams; ++stream) {
        misses[stream] += times * other.misses[stream];
        write_backs[stream] += times * other.write_backs[stream];
      }
    }
  };

  const Geometry& first_;
  std::optional<Geometry> second_;
  SetLists lists_;
  std::vector<Stream> last_streams_;
  std::int64_t last_trips_ = 0;
  std::int64_t uses_ = 0, usual_uses_ = 0;  ///< Executions in a row that start alike.
  bool second_holds_all_ = false;
  std::vector<Counts> counts_;  ///< By set: those of its next pass, if it is settled.
  Counts total_;
  std::vector<int> changed_;   ///< Sets.
  std::vector<int> settling_;  ///< Sets whose next pass differs only in what it writes back.
  std::vector<Request> out_;
};

}  // namespace loopcast::cost
