// Simulates only windows of a long loop, and estimates the rest. Loops inside a window are sampled
// in the same way. This starts a `sampling::WindowSelector` for each execution that is worth one.
#pragma once

#include <memory>

#include "common/result.hpp"
#include "sim/read/program/process.hpp"

namespace loopcast::node {
class Node;
}

namespace loopcast::reading {

/// The interpreter calls `due` as a loop's iterations pass. Once an execution has proved long, it
/// gets a `WindowSelector` until it ends. In a loop in which threads meet, `due` parks each thread;
/// when all are parked, the run calls `wake`, which moves them together. `describe` comes last.
class Sampler {
 public:
  Sampler(const Machine& machine, Process& process, node::Node& node);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  ~Sampler();

  /// At the head of a loop, once no more than its `window` iterations are left. It may skip some,
  /// or park the thread. Returns whether the thread's turn must end.
  bool due(int index, Thread& thread);
  /// Before the meter reads the thread.
  void collect(const Thread& thread);
  /// When no thread is ready: lets those that are parked go on.
  void wake();

  /// If anything was sampled, says so in the result, with the errors.
  void describe(Result& result) const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace loopcast::reading
