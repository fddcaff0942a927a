// One program on one node, from its first statement to its result.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "common/result.hpp"
#include "sim/node/listeners.hpp"
#include "sim/read/description.hpp"
#include "sim/read/directives.hpp"
#include "sim/read/interpreter.hpp"
#include "sim/read/page_faults.hpp"
#include "sim/read/sampling/irregular.hpp"
#include "workloads/ir/scopes.hpp"

namespace loopcast::reading {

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

  /// Runs until a host call, or to the end.
  std::optional<HostCall> resume();
  /// What the last call gives; 0 unless this is called. Iterations that hold a call are skipped
  /// only while its answers are `steady`: from now on, the same arguments would always get this
  /// answer and cost as much, and the host need not see them.
  void answer(std::int64_t value, bool steady = false);

  /// Runs to the end, with every host call answered by 0.
  Result finish();

  /// For a host that must reach into the running program.
  Process& process() { return process_; }
  node::Node& node() { return node_; }
  /// Whether the timed part has begun.
  bool started() const { return started_; }
  /// The calling thread's time since then.
  double now() const;
  /// The calling thread takes so much longer, in the loop that it is in. `cause` is one of
  /// `cost::cause_names`, or one of at most eight other names.
  void spend(double seconds, std::string_view cause, ThreadState state = ThreadState::Running);

  /// Once the program has ended; or so far, at a call outside any parallel region.
  Result result();
  /// Those of the result, which are known before the run.
  std::vector<std::string> guesses() const;

 private:
  void ready(Thread& thread);
  Pause run_stretch(Thread& thread);
  void run(Thread& thread);
  void act(Thread& thread, const Pause& pause);
  void skip(int loop);
  void end_time_step(int index);
  void cross(const Thread& thread, const SignalCode& signal);
  int most_threads() const;
  void start();
  void stop();
  void beat(const Thread& thread);

  const Point& point_;
  const Listeners& listeners_;
  NodeOptions options_;
  Scopes scopes_;
  skeleton::Skeleton skeleton_;
  Code code_ = compile(skeleton_, point_.workload.program, point_.machine);
  Process process_{point_, skeleton_, code_};
  Description description_{process_, scopes_.list};
  node::Node node_;
  Effects effects_{process_};
  PageFaults page_faults_{process_};
  Directives directives_{process_, node_};
  Repeats repeats_{process_, node_.stats};
  Sampler sampler_{process_, node_};
  IrregularLoops irregular_{description_, process_, node_};
  Interpreter interpreter_{process_, effects_, repeats_, sampler_,
                           [this](const Thread& thread) { beat(thread); }};

  std::vector<std::optional<Pause>> pauses_;  ///< By thread.
  std::vector<int> routines_;                 ///< The scopes of those that are open.
  bool started_ = false, ended_ = false;
  Thread* caller_ = nullptr;
  const SignalCode* call_ = nullptr;
  bool steady_ = false;
  double iterations_ = 0;  ///< Simulated so far, the setup's included.
};

}  // namespace loopcast::reading
