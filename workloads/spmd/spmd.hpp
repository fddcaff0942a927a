// Turns a sequential program and its layouts into the one program that every rank runs.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "common/rank_results.hpp"
#include "models/distribution/communication.hpp"
#include "workloads/point.hpp"

namespace loopcast::spmd {

/// By Strategy.
inline constexpr std::array<std::string_view, 6> strategy_names{
    "auto", "compiled", "interval", "enumerated", "cyclic", "elementwise"};
/// By distribution::Collective.
inline constexpr std::array<std::string_view, 4> collective_names{"broadcast", "reduce",
                                                                  "allreduce", "allgather"};

/// What the source says of a nest.
struct NestInfo {
  /// The distributed elements that one iteration of a loop reads and assigns; loop -1 is the nest.
  struct Tally {
    int loop = -1;
    int reads = 0, assignments = 0;
  };

  std::string label;
  int line = 0;
  std::string strategy;
  int loop = -1;  ///< The id of its outermost loop.
  std::vector<Tally> tallies;
};

/// The indices of one dimension whose owners do some work.
struct Share {
  int array = 0, dimension = 0;
  distribution::Piece indices;
};

struct Spmd {
  ir::Program program;
  distribution::Communication communication;
  std::vector<LayoutResult> layouts;  ///< By array.
  std::vector<NestInfo> nests;
  /// If `uniform`, ranks that own equally many indices of every share run the same loop bounds,
  /// with accesses that differ only by a shift.
  std::vector<Share> shares;
  bool uniform = true;
  std::vector<std::string> notes;
};

enum class Target { Simulation, Native };

/// Whether the point asks for ranks, a strategy or a transfer to the host.
bool is_distributed(const Point& point);

/// Every Argument array must have its extent: see `survey`. Throws Error for what cannot be done.
Spmd distribute(const Point& point, Target target);

}  // namespace loopcast::spmd
