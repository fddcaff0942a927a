// The MPI of an executed program: each call goes through the port, and comes back with its time.
#pragma once

#include "sim/execute/mpi/traffic.hpp"

namespace loopcast::executing {

inline constexpr std::string_view transfer_cause = "messages", wait_cause = "waiting for messages";

/// It enters itself in the execution, and lasts as long.
class Rank {
 public:
  Rank(Execution& run, const RankPlace& given);

  const RankPlace place;

  /// `function` is a number in `build::mpi_functions`.
  int call(int function, bool fortran, engine::smpi::Words words);

 private:
  void catch_up();
  /// Serves the cluster until it is done. The thread must be paused.
  void ask(Port::Request request);
  void serve(Port::Reply reply);
  void spend(double seconds, int site, int cause, ThreadState state);

  Execution& run_;
  Port& port_;
  MemoryTraffic traffic_;
  bool has_shared_image_ = false;
  int depth_ = 0;  ///< Of callbacks.
  double callbacks_s_ = 0;
  std::uint64_t work_ = 0;
  std::unordered_map<Link, Location> places_;
  long fortran_block_ = 0;
};

std::vector<Hook> mpi_hooks();

}  // namespace loopcast::executing
