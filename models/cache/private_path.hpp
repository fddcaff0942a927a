// A core's accesses on their way through its TLB and the caches above coherence. It chooses the
// stepper for each loop, and whether the caches get single requests or runs. Requests pass through
// the levels in batches, which gives the reference's counts because no level depends on a later
// one.
#pragma once

#include <array>
#include <list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "models/cache/column_stepper.hpp"
#include "models/cache/line_stepper.hpp"
#include "models/cache/run_stepper.hpp"
#include "models/cache/shared_path.hpp"
#include "models/cache/translation.hpp"
#include "platforms/machine.hpp"

namespace loopcast::cost {

/// None if the caches differ in their lines, have few sets, or pass writes on.
std::optional<Blocks> blocks_of(const Machine& machine);

/// The first half of the fast memory system, which owns one. The one object serves all cores, and
/// owns no cache.
///
/// `select` points it at one core's caches. `take`, `walk` and `gather` then buffer that core's
/// accesses, and full batches go through the caches and on to the `SharedPath`. `finish` sends the
/// rest, and must come before the next `select` and before anyone reads the counters.
class PrivatePath {
 public:
  /// It covers the first `levels` caches.
  PrivatePath(const Machine& machine, int levels);

  /// `caches` has the private levels from the first on, and then the levels of the TLB from the
  /// last back.
  void select(std::span<Cache* const> caches, const Tally& tally, SharedPath& shared);
  void take(std::span<const Request> requests);
  /// The path must cover at least one cache.
  void walk(std::span<const Stream> streams, std::int64_t trips);
  bool gathers() const { return stepper_ && stepper_->keeps_writes(); }
  void gather(std::span<const Source> sources, std::int64_t trips);
  void finish();
  std::uint64_t effort() const { return effort_; }

 private:
  void sift(std::span<const Request> requests);
  void weigh(std::int64_t gain);
  void walk_in_step(std::span<const Stream> streams, std::int64_t trips, std::int64_t stride);
  bool walk_columns(std::span<const Stream> streams, std::int64_t trips);
  void descend_runs();
  void descend(std::span<const Request> requests);
  void descend_from(int first, std::span<const Request> requests);

  int levels_;
  std::optional<Blocks> blocks_;
  /// Whether runs or single requests have lately been cheaper. It changes no count.
  bool in_runs_ = false;
  std::int64_t balance_ = 0, patience_ = 0;
  int sifting_rest_ = 0;  ///< Batches to pass on as they are.
  std::uint64_t effort_ = 0;
  std::span<Cache* const> caches_;
  Tally tally_;
  SharedPath* shared_ = nullptr;

  RequestBuffer lines_;
  std::array<std::vector<Request>, 2> onward_;
  RunList runs_, onward_runs_;  ///< Waiting runs come before waiting lines.
  std::optional<LineStepper> stepper_;
  std::optional<RunStepper> run_stepper_;
  std::optional<ColumnStepper> column_stepper_;
  std::list<Translation> translations_;  ///< The last level first.
};

}  // namespace loopcast::cost
