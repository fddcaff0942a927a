// SMPI's simulation of a run: an actor for each rank, on the machine's network and memories.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "models/network/network.hpp"

namespace loopcast::engine::smpi {

/// A message whose transfer begins now.
struct Flight {
  int from = 0, to = 0;
  std::uint64_t bytes = 0;
  double arrival_s = 0;  ///< Where the solver shares its links, the earliest that it can arrive.
  bool eager = true;
};

/// The simulation of an MPI program in SimGrid's SMPI. Its members are static because SimGrid's own
/// state is global.
///
/// `cluster::simulate` calls `run`, which builds the platform and starts an actor for each rank.
/// The other functions may be called only from inside that run. SimGrid cannot start twice and
/// nothing is cleaned up, so a process may call `run` only once, and should end soon afterwards.
class World {
 public:
  static constexpr double precision = 1e-12;  ///< Of its clock, in seconds.

  struct Setup {
    const Machine* machine = nullptr;
    cost::NetworkModel* network = nullptr;
    std::vector<int> nodes;  ///< By rank, rising.
    int memories = 0;        ///< Controllers that several ranks use.
    /// The share of its full rate that a controller delivers when asked for so much of it.
    std::function<double(double)> delivered;
    std::string contention;  ///< Any level but "auto".
    std::map<std::string, std::string> algorithms;
    std::span<const std::byte> dummy;  ///< Messages from here are not copied.
    std::function<void(const Flight&)> on_message;
  };

  struct Ending {
    enum class Kind { Finished, Deadlock, Thrown, Aborted, Crashed };
    Kind kind = Kind::Finished;
    int rank = -1;  ///< Whose actor was running.
    std::exception_ptr thrown;
    std::string log;  ///< What SMPI warned of, a line at a time.
  };

  /// Runs `body` for each rank. The first exception ends the run there and then.
  static Ending run(const Setup& setup, const std::function<void(int rank)>& body);

  // For the actors.
  /// An actor calls this when its `MPI_Init` has returned.
  static void note_start();
  static double now();
  static void sleep(double seconds);
  /// Lets work pass that takes `alone_s` by itself, and keeps a memory controller busy for `busy_s`
  /// of that.
  static void stream(int memory, double alone_s, double busy_s);
  /// Whether any transfer is under way that the solver times.
  static bool is_transferring();
};

}  // namespace loopcast::engine::smpi
