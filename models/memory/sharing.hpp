// The resources that threads compete for, and what a piece of work asks of each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/cache/homes.hpp"
#include "platforms/machine.hpp"

namespace loopcast::cost {

struct Demand {
  int resource = 0;
  double busy_s = 0;  ///< What the resource would need at its full rate.
};

/// A piece of one thread's work, whose demands are spread evenly over it.
struct Flow {
  double alone_s = 0;
  std::vector<Demand> demands;

  // What sharing does to it.
  double delay_s = 0;
  int bottleneck = -1;
};

/// What a piece of work has used.
struct Needs {
  std::vector<double> level_bytes;   ///< From each cache.
  std::vector<double> domain_bytes;  ///< Read from and written to each domain.
  double occupied_s = 0;             ///< See `MemoryModel::occupied_s`.
  double draws = 0;                  ///< Calls of `rand`.
};

/// One thread's flows, one after another.
struct Lane {
  double start_s = 0;
  std::vector<Flow> flows;
};

/// The parts of a node that threads compete for: the memory controllers, the links, the shared
/// caches, the cores, and the lock of `rand`. Each has a number. The object holds no state of a
/// run, and the machine and the homes must outlive it.
///
/// `node::Clocks` uses it each time that it settles the threads' clocks. It builds a `Lane` for
/// each thread, and calls `add_demands` for each flow. If `keep_contended` then finds competition,
/// either `engine::share_bandwidth` or `share_evenly` writes the delays into the flows.
class Resources {
 public:
  Resources(const Machine& machine, const Homes& homes);

  void add_demands(Flow& flow, int core, int team, const Needs& needs) const;
  /// The share of its full rate that a resource delivers when several threads ask for `demand`.
  double delivered(int resource, double demand) const;
  /// What a delay at this resource counts as.
  int cause(int resource) const;

  /// Drops the demands on resources that hold nobody up. Returns whether any are left.
  bool keep_contended(std::span<Lane> lanes) const;
  /// Sets the delays as if all lanes ran side by side throughout.
  void share_evenly(std::span<Lane> lanes) const;

 private:
  const Machine& machine_;
  const Homes& homes_;
  int first_link_, first_cache_, first_core_, generator_;
};

}  // namespace loopcast::cost
