// Runs one thread of the compiled skeleton until the team must be asked what happens next.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "sim/read/nests/nests.hpp"
#include "sim/read/program/batches.hpp"
#include "sim/read/program/effects.hpp"
#include "sim/read/program/process.hpp"
#include "sim/read/repeats.hpp"
#include "sim/read/sampling/sampler.hpp"

namespace loopcast::reading {

struct Pause {
  enum class Kind {
    Turn,    ///< The sampler has stopped it.
    Limit,   ///< It has reached its limit of work, or the end of a loop whose caches are sampled.
    Signal,  ///< Number `index`.
    Iteration,  ///< Of loop `index`, which holds signals and may repeat itself.
  };

  Kind kind = Kind::Turn;
  int index = 0;
};

/// One interpreter serves all the threads of a `NodeRun`, which calls `run` inside each turn. All
/// that a thread needs to go on later is in the `Thread`. A `Pause` for a signal must be acted on
/// before that thread runs again.
class Interpreter {
 public:
  /// Loop iterations between two heartbeats, without those that are skipped.
  static constexpr std::int64_t heartbeat_iterations = 1 << 18;

  Interpreter(Process& process, Effects& effects, Repeats& repeats, Sampler& sampler,
              std::function<void(const Thread&)> heartbeat);

  Pause run(Thread& thread);
  /// What it has cost so far, without the caches: see `cost::MemorySystem::effort`.
  std::int64_t effort() const;

 private:
  std::int64_t evaluate(const Instruction& instruction, const std::int64_t* registers);
  void access(const Instruction& instruction, std::int64_t* registers);
  void predict(const Instruction& branch, int address, Thread& thread);
  bool turn_ends(const Thread& thread);

  // loops.cpp. Each returns the instruction to go on with.
  int enter(const LoopCode& loop, Thread& thread, int next);
  int test(const LoopCode& loop, Thread& thread, int next);
  int batch(const LoopCode& loop, Thread& thread, int next);
  int nest(int index, Thread& thread, int next);
  int walk_first(const LoopCode& loop, Thread& thread, int next);
  void walk_last(const LoopCode& loop, Thread& thread);
  int walk_end(const LoopCode& loop, Thread& thread);
  void find_stream(const LoopCode& loop, std::size_t index, std::int64_t* registers);
  void check_progress(const LoopCode& loop, const Thread& thread);
  [[noreturn]] void fail(const ir::Position& position, const std::string& cause,
                         const std::string& remedy) const;

  Process& process_;
  Effects& effects_;
  Repeats& repeats_;
  Sampler& sampler_;
  std::function<void(const Thread&)> heartbeat_;
  std::int64_t until_heartbeat_ = 0;
  std::int64_t effort_ = 0;
  std::int64_t interpreted_ = 0;  ///< The work that it has done one step at a time.
  Batches batches_{process_};
  Nests nests_{process_};

  // The walk in hand.
  std::int64_t walk_trips_ = 0;
  std::uint64_t mispredictions_ = 0;
  bool wrapped_ = false;
  std::vector<std::int64_t> probes_;  ///< The first pointers, and then the last.
  std::vector<std::int64_t> starts_;  ///< Of the inductions, and then of the counter.
  std::vector<cost::Stream> streams_;

  /// By loop: its state at some earlier iteration, to tell if it never ends.
  std::map<const LoopCode*, std::vector<std::int64_t>> seen_;
};

}  // namespace loopcast::reading
