// The seam between a source of work and the machine: all that a node knows of a program.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/error.hpp"
#include "common/timeline.hpp"
#include "models/core/core_model.hpp"
#include "models/memory/pattern.hpp"
#include "sim/node/memory_port.hpp"
#include "sim/node/roster.hpp"
#include "sim/node/statistics.hpp"

namespace loopcast::node {

/// Instructions that all run equally often.
struct Part {
  int counter = 0;
  double accesses = 0;        ///< In one run, as results count them.
  double cache_accesses = 0;  ///< Those that go to the caches.
  double branches = 0;        ///< Those that a simulated predictor has to foretell.
};

/// A loop without the loops inside it, or code outside loops, as reached by one chain of calls. It
/// is the unit that is counted and then timed.
struct Site {
  int parent = -1;
  int loop = -1;            ///< The id of the source's loop, if it is one or a piece of one.
  int entries = 0;          ///< The counter of its executions.
  std::vector<Part> parts;  ///< As in its `cost::LoopCost`.
  std::vector<int> slots;
  bool is_loop = false;
  double entry_branches = 0;           ///< For the predictor, in one execution.
  bool counts_mispredictions = false;  ///< Its last part does.

  // Only if `Source::sites_have_scopes`.
  bool timed = true;        ///< Otherwise it takes time, but is left out of the result.
  int routine = -1;         ///< The scope of the function that it is in.
  std::vector<int> scopes;  ///< Those that a timeline shows it in, outermost first.
};

/// What a site did in the whole run, in the source's terms.
struct SiteTally {
  bool ran = false;
  bool parallel = false;
  std::uint64_t executions = 0, iterations = 0;
  int lanes = 1;
  double flops = 0;
  bool has_cost = true;                    ///< Whether `Source::cost` may be asked about it.
  std::map<std::string, double> accesses;  ///< By array.
};

struct SourceLoop {
  int id = 0;
  std::string label, function, file;
  int line = 0;
  std::string why_scalar;
};

/// A call of the OpenMP runtime.
struct Call {
  int site = 0;   ///< The one that pays for it.
  int place = 0;  ///< For `Source::locate`.
};

/// A source describes each site once, before the site first runs. It then runs the threads that the
/// team names, a turn at a time: it counts in an `Activity`, sends accesses to its `MemoryPort`,
/// and hands each turn to `Node::end_turn`. Its tables may grow at any time, if `Node::grow`
/// follows. At the end, the node asks it what the counts mean.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// Makes one more thread, which must stay where it is.
  virtual Thread& add_thread() = 0;
  virtual const cost::LoopCost& cost(int site, const Machine& machine) = 0;
  virtual Location locate(int place) const = 0;

  virtual SiteTally tally(int site, const Statistics& stats) = 0;
  /// In the order in which results list them.
  virtual std::vector<SourceLoop> loops() const = 0;
  virtual std::map<std::string, std::uint64_t> array_bytes() const = 0;

  std::vector<Site> sites;  ///< Parents first; the first is the code outside everything else.
  std::vector<cost::Slot> slots;
  std::vector<std::string> arrays;
  std::vector<Scope> scopes;
  int counters = 0;
  /// Otherwise the source tells the clocks as threads enter and leave scopes.
  bool sites_have_scopes = false;
};

}  // namespace loopcast::node
