// Simulates only windows of a long loop, and estimates the rest. Loops inside a window are sampled
// in the same way. This starts a `sampling::WindowSelector` for each execution that is worth one.
#pragma once

#include <map>
#include <memory>

#include "common/result.hpp"
#include "sim/read/sampling/team_loop.hpp"
#include "sim/read/sampling/thread_loop.hpp"
#include "sim/read/sampling/window_selector.hpp"

namespace loopcast::reading {

/// The interpreter calls `due` as a loop's iterations pass. Once an execution has proved long, it
/// gets a `WindowSelector` until it ends. In a loop in which threads meet, `due` parks each thread;
/// when all are parked, the run calls `wake`, which moves them together. `describe` comes last.
class Sampler {
 public:
  Sampler(Process& process, node::Node& node);

  /// At the head of a loop, once no more than its `window` iterations are left. It may skip some,
  /// or park the thread. Returns whether the thread's turn must end.
  bool due(int index, Thread& thread);
  /// Before the meter reads the thread.
  void collect(Thread& thread);
  /// When no thread is ready: lets those that are parked go on.
  void wake();

  /// If anything was sampled, says so in the result, with the errors.
  void describe(Result& result) const;

 private:
  template <class Kind>
  struct Execution {
    Execution(sampling::Context& context, Kind loop, sampling::Traits traits, std::int64_t trips)
        : sampled(std::move(loop)), selector(context, sampled, std::move(traits), trips) {}

    Kind sampled;
    sampling::WindowSelector selector;
  };

  bool is_hopeless(const LoopCode& loop, const Thread& thread) const;
  bool sample_alone(int index, Thread& thread);
  bool advance(sampling::WindowSelector& selector);
  bool gathers(int index, const Thread& thread);
  bool park(int index, Thread& thread);
  void steer(Parking place, const std::vector<Thread*>& threads);

  Process& process_;
  sampling::Context context_;
  std::vector<bool> collective_;           ///< By loop.
  std::vector<std::uint64_t> selections_;  ///< By loop: the team's count at the last look.
  std::map<std::pair<int, int>, std::unique_ptr<Execution<sampling::ThreadLoop>>> alone_;
  std::map<Parking, std::unique_ptr<Execution<sampling::TeamLoop>>> together_;
  bool used_ = false, sampled_rounds_ = false;
};

}  // namespace loopcast::reading
