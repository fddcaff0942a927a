// Turns the forks and worksharing loops of a compiled skeleton into calls of the node's runtime,
// and its answers into registers.
#pragma once

#include "sim/node/node.hpp"
#include "sim/read/nests/recorder.hpp"

namespace loopcast::reading {

/// Each takes an index into `Code::signals`.
class Directives {
 public:
  Directives(Process& process, node::Node& node) : process_(process), node_(node) {}

  /// It makes the team's threads ready.
  void fork(int index);
  void share(Thread& thread, int index);
  /// Or else it parks the thread, to ask again.
  void next_chunk(Thread& thread, int index);

 private:
  int team_size(int index) const;
  bool is_one_piece(Thread& thread, const SignalCode& signal, const node::Rounds& rounds);
  bool parks(Thread& thread, const SignalCode& signal);

  Process& process_;
  node::Node& node_;
  Recorder recorder_{process_};
};

}  // namespace loopcast::reading
