// Samples the caches in loops whose iterations cannot stand for each other.
#pragma once

#include "sim/node/cache_sampler.hpp"
#include "sim/node/node.hpp"
#include "sim/read/program/process.hpp"

namespace loopcast::reading {

/// Every iteration of an irregular loop is run and counted. Once one execution of it has proved
/// long, a thread's turn in it is cut into *stretches*. Each goes through the caches or gets
/// estimated misses, as `node::CacheSampler` decides. The turn is timed whole, as in an exact run.
class IrregularLoops {
 public:
  IrregularLoops(node::Source& source, Process& process, node::Node& node);

  /// Before the interpreter runs. It sets the thread's limit of work, up to `turn_limit`.
  void begin_stretch(Thread& thread, std::uint64_t turn_limit);
  /// After it has paused.
  void end_stretch(Thread& thread);

  /// If anything was estimated, says so in the result, with the error.
  void describe(Result& result) { sampler_.describe(result, node_.stats); }

 private:
  bool is_worth_windows(int index, const Thread& thread) const;
  bool skips_inside(int index, const Thread& thread) const;
  /// With each counter and each cell of the slots of a site, and its twin in `earlier_`.
  template <class Visit>
  void for_each_count(int site, Thread& thread, Visit&& visit);

  node::Source& source_;
  Process& process_;
  node::Node& node_;
  node::CacheSampler sampler_;
  std::vector<int> loops_;  ///< The irregular ones, outer before inner.
  node::Activity earlier_;  ///< What the thread had counted in its turn before the stretch.
  std::uint64_t first_work_ = 0, first_effort_ = 0;
  double all_work_ = 0;
};

}  // namespace loopcast::reading
