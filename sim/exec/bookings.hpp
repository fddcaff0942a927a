// Puts finished turns into the books. Long ones wait until their time is needed, so that the memory
// can take several at once. They wait on any host, so that the books are summed in one order.
#pragma once

#include <vector>

#include "sim/exec/clocks.hpp"
#include "sim/exec/meter.hpp"
#include "sim/exec/team.hpp"
#include "sim/exec/turns.hpp"

namespace loopcast::exec {

class Bookings {
 public:
  Bookings(const Machine& machine, State& state, Meter& meter, Clocks& clocks, Team& team,
           Turns& turns)
      : steady_(machine.variation.noise == 0),
        state_(state),
        meter_(meter),
        clocks_(clocks),
        team_(team),
        turns_(turns) {}

  /// Before a thread's turn. Returns whether that may wait in its turn.
  bool prepare(const Thread& thread);
  /// The thread has ended a turn of so much work.
  void add(Thread& thread, std::uint64_t work, bool waits);
  void catch_up();

 private:
  struct Turn {
    Thread* thread = nullptr;
    std::uint64_t work = 0;
  };

  void book(const Turn& turn);

  bool steady_;  ///< Booking draws no random number.
  State& state_;
  Meter& meter_;
  Clocks& clocks_;
  Team& team_;
  Turns& turns_;
  std::vector<Turn> waiting_;
  std::vector<bool> waits_;  ///< By thread.
};

}  // namespace loopcast::exec
