// Makes the MPI calls of one rank in SMPI.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "models/network/network.hpp"
#include "sim/engine/smpi/arguments.hpp"

namespace loopcast::engine::smpi {

/// What a function is, for those who account for its time.
enum class Role {
  Local,      ///< Or any other that the accounts need not tell apart.
  Sends,      ///< A message of the program's, without receiving any.
  Completes,  ///< It may complete a receive.
  Polls,      ///< It may complete a receive, but never waits.
  Collective,
};
Role role_of(int function);

/// It lives in the rank's actor, and all but `awaited` must be called there.
class Calls {
 public:
  Calls(Caller& own, Handles& table, cost::NetworkModel& network, int own_node);

  struct Outcome {
    int status = 0;
    bool found_nothing = false;  ///< It was a poll.
  };
  /// `function` is a number in `functions`. Throws `Refusal`; SMPI aborts on a fatal error.
  Outcome make(int number, const Words& given, bool fortran, bool is_first_thread);

  struct Partner {
    int rank = -1;  ///< In the world; -1 for any.
    bool receives = false;
  };
  /// Whom the call that it is in still needs, if that is a point-to-point one.
  std::vector<Partner> awaited() const;

  // For the functions that stand in for SMPI's.
  Caller& caller;
  Handles& handles;
  const int node;
  bool on_first_thread = true;
  int thread_level = 0;
  struct Window {
    long block = 0;   ///< What was allocated for it here.
    long shared = 0;  ///< Where the parts of a shared one begin.
    std::vector<long> sizes, units;
  };
  std::map<long, Window> windows;
  std::map<std::pair<long, int>, long> attributes;  ///< Blocks that hold predefined ones.

 private:
  /// One side of a message.
  struct Half {
    Partner partner;
    std::uint64_t bytes = 0;
    double packing_s = 0;
    // Of a persistent send: the call that made it.
    const Function* made_by = nullptr;
    Words words{};
  };

  std::optional<Half> half_of(const Words& words, std::size_t count, std::size_t comm, bool sends);
  void start(const Half& half);
  void restart(void*& request);

  cost::NetworkModel& network_;
  std::unordered_map<long, Half> requests_;
  std::vector<Half> blocking_;
  std::span<void*> waited_;  ///< The requests of a wait. SMPI clears each as it ends.
};

}  // namespace loopcast::engine::smpi
