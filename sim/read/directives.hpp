// Turns the OpenMP signals of a compiled skeleton into calls of the node's runtime, and its answers
// into registers.
#pragma once

#include "sim/node/node.hpp"
#include "sim/read/nests/recorder.hpp"
#include "sim/read/program/effects.hpp"

namespace loopcast::reading {

/// Each takes an index into `Code::signals`.
class Directives {
 public:
  Directives(const Point& point, Process& process, Effects& effects, node::Node& node)
      : point_(point), process_(process), effects_(effects), node_(node) {}

  // Each of these makes the thread ready, at once or when it has waited.
  void fork(int index);
  /// A barrier or a join. Returns whether the thread was the last to come.
  bool arrive(Thread& thread, int index);
  void lock(Thread& thread, int index);

  void unlock(Thread& thread, int index);
  void share(Thread& thread, int index);
  /// Or else it parks the thread, to ask again.
  void next_chunk(Thread& thread, int index);

 private:
  int team_size(int index) const;
  bool is_one_piece(Thread& thread, const SignalCode& signal, const node::Rounds& rounds);
  bool parks(Thread& thread, const SignalCode& signal);

  const Point& point_;
  Process& process_;
  Effects& effects_;
  node::Node& node_;
  Recorder recorder_{process_};
};

}  // namespace loopcast::reading
