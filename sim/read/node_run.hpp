// One program on one node, from its first statement to its result.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "common/result.hpp"
#include "sim/node/listeners.hpp"
#include "workloads/point.hpp"

namespace loopcast::node {
class Node;
}

namespace loopcast::reading {

struct Process;

/// The program has reached an `ir::Builtin::Host`.
struct HostCall {
  int id = 0;
  int thread = 0;
  std::vector<std::int64_t> arguments;
};

struct NodeOptions {
  bool use_engine = true;  ///< Otherwise bandwidth is shared by formula, and SimGrid is left alone.
  bool timed = true;  ///< Otherwise there are no caches: only counts and extents mean anything.
};

/// The constructor lowers and compiles the program. Its user then calls `resume` until that gives
/// nothing. Each time that it gives a call instead, the program stands still, and the user may
/// `answer` it and `spend` time for it. A program without host calls needs only `finish`. A run
/// cannot be repeated, and after an exception it can only be destroyed.
class NodeRun {
 public:
  /// `point` and `listeners` must outlive it. Every array's extent must be known if it is `timed`.
  NodeRun(const Point& point, const Listeners& listeners, const NodeOptions& options = {});
  NodeRun(const NodeRun&) = delete;
  NodeRun& operator=(const NodeRun&) = delete;
  ~NodeRun();

  /// Runs until a host call, or to the end.
  std::optional<HostCall> resume();
  /// What the last call gives; 0 unless this is called. Iterations that hold a call are skipped
  /// only while its answers are `steady`: from now on, the same arguments would always get this
  /// answer and cost as much, and the host need not see them.
  void answer(std::int64_t value, bool steady = false);

  /// Runs to the end, with every host call answered by 0.
  Result finish();

  /// For a host that must reach into the running program.
  Process& process();
  node::Node& node();
  /// Whether the timed part has begun.
  bool started() const;
  /// The calling thread's time since then.
  double now() const;
  /// The calling thread takes so much longer, in the loop that it is in. `cause` is one of
  /// `cost::cause_names`, or one of at most eight other names.
  void spend(double seconds, std::string_view cause, ThreadState state = ThreadState::Running);

  /// Once the program has ended; or so far, at a call outside any parallel region.
  Result result() const;
  /// Those of the result, which are known before the run.
  std::vector<std::string> guesses() const;
  /// By variable: the bytes of each Argument array, or for one of unknown extent those up to the
  /// last that was touched.
  std::map<int, std::uint64_t> argument_bytes() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace loopcast::reading
