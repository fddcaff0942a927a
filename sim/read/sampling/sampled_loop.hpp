// One execution of a loop, as a `WindowSelector` steers it. Positions are the iterations left.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/read/sampling/curve.hpp"

namespace loopcast::reading::sampling {

/// The first columns of all totals. The misses of each cache follow, and then those of the TLB.
enum Measure : std::size_t {
  Steps,    ///< Stretches of straight code.
  Cost,     ///< A rough time, where the counts have not been timed yet.
  Seconds,  ///< The time, where they have.
  FirstMisses,
};

/// Elements that may share a line, and so make neighbouring iterations differ.
inline constexpr std::int64_t line_elements = 16;
/// A loop over tiles needs so many to be worth sampling.
inline constexpr std::int64_t fewest_tiles = 8;

struct Moment {
  std::int64_t left = 0;
  double effort = 0;
  double turns = 0;              ///< Those that `effort` leaves out.
  std::vector<double> fillings;  ///< By cache: the lines that have come in, over those it holds.
  std::uint64_t placed_pages = 0;
  double effort_ns = 1;  ///< What a unit of effort has lately cost the host.
};

/// What is known of an execution before it runs.
struct Traits {
  enum class Shape {
    Still,  ///< All iterations touch the same lines, as time steps do.
    Even,   ///< They do the same at addresses that move in even steps.
    Uneven,
  };

  struct Cache {
    double lines = 0;
    double patience = 0;  ///< Filling it is worth this much effort.
  };

  Shape shape = Shape::Uneven;
  bool tiles = false;       ///< It is uneven only in that it moves a tile.
  bool ends_alike = false;  ///< Its last iteration leaves the same values as any other.
  std::int64_t period = 1;
  /// The iterations from one that enters new lines or pages to the next, as a power of two.
  std::int64_t burst = line_elements;
  /// The burst of the references that inner loops move too, and that thus enter many at once.
  std::int64_t large_burst = line_elements;
  /// The standard error, as a share of each total, at which no more windows are added.
  double tolerance = 0;
  bool followed = false;    ///< Something later may use what it leaves in the caches.
  double allowance = 0;     ///< The effort that may go into accuracy.
  double least_effort = 0;  ///< A cheaper execution runs in full.
  std::vector<Cache> caches;
  double filling_ns = 0;  ///< Filling any of them is worth so much of the host's time.
  bool hasty = false;     ///< It gets as few windows as can do, and no further ones.
  int hasty_gaps = 3;     ///< Between them, if it is uneven.
};

/// A `WindowSelector` calls `open` before the first iteration that an estimate will stand for. It
/// then moves the loop with `go`, and takes the totals with `read` each time that it has stopped.
/// It ends with `close`, which counts the estimate in place of all that ran since `open`.
class SampledLoop {
 public:
  virtual ~SampledLoop() = default;

  virtual Moment now() = 0;
  /// Jumps to `left`, forwards or back, and runs until `stop`. If it `places` pages on the way, the
  /// caches see nothing.
  virtual void go(std::int64_t left, std::int64_t stop, bool places) = 0;
  /// Threads that run in step must all decide alike: this gives the first one's `choice`.
  virtual std::int64_t agreed(int /*question*/, std::int64_t choice) { return choice; }

  /// What runs from here on counts for nothing.
  virtual void open() = 0;
  virtual Totals read() = 0;
  /// The cache whose misses a column of the totals depends on, or -1.
  virtual int cache_of(std::size_t column) const = 0;
  /// `estimate` counts instead. `errors` are its standard errors, by `Measure`.
  virtual void close(Totals estimate, const Totals& errors) = 0;
};

}  // namespace loopcast::reading::sampling
