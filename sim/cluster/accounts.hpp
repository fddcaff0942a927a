// Where the time of an MPI program goes, by rank, by call site and by pair of ranks.
#pragma once

#include <map>
#include <queue>
#include <unordered_map>

#include "common/result.hpp"
#include "common/timeline.hpp"
#include "sim/engine/smpi/calls.hpp"
#include "sim/engine/smpi/world.hpp"

namespace loopcast::cluster {

/// Adds up the time and the messages of an MPI program. A run has one, which all actors share.
///
/// An actor reports its rank's work with `compute`, and brackets each MPI call with `enter` and
/// `leave`. Inside the call, it reports the program's own messages with `send`. SMPI reports every
/// transfer with `fly`, including those inside collectives. Each actor ends with `finish`, and
/// `summary` is complete when all have.
///
/// A call *waits* until its last partner has entered a call of its own, and the rest of the call is
/// *transfer*. To find that moment, each message carries the latest entry that it depends on: its
/// sender's, or one that the sender has heard of in the same call. In a collective, all ranks that
/// are held up thus learn when the last one arrived.
class Accounts {
 public:
  Accounts(int ranks, Timeline* timeline) : ranks_(ranks), timeline_(timeline) {}

  /// The number of a call site.
  int site(int function, std::string_view file, int line);
  const CallResult& call_at(int site) const { return sites_[site].result; }

  void compute(int rank, double begin_s, double end_s);
  void start_up(int rank, double seconds) { ranks_[rank].result.phases.startup_s += seconds; }
  /// Closes the rank's account. Whatever part of `time_s` was neither start-up nor communication
  /// counts as computation.
  void finish(int rank, double time_s);
  /// Only a call that `counts` goes into the totals.
  void enter(int rank, int site, double now_s, bool counts);
  void send(int from, int to, std::uint64_t bytes, double now_s);
  void fly(const engine::smpi::Flight& flight, double now_s);
  /// Returns how long the call waited. A poll that `found_nothing` counts as waiting throughout.
  double leave(int rank, double now_s, bool found_nothing);

  /// `nodes` has the node of each rank.
  DistributedResult summary(const std::vector<int>& nodes) const;
  TimelineHeader timeline_header() const;

 private:
  struct Arrival {
    double time_s = 0, entry_s = 0;
    int partner = 0;
    bool operator<(const Arrival& other) const { return time_s > other.time_s; }
  };
  struct Message {
    int from = 0;
    std::uint64_t bytes = 0;
    double sent_s = 0, arrival_s = 0;
  };
  struct Rank {
    RankResult result;
    int site = 0;
    double computed_s = 0;  ///< Since its last call.
    bool counts = true;     ///< Its last call.
    double entered_s = 0;
    Arrival latest;  ///< Of what has reached it in this call.
    std::priority_queue<Arrival> coming;
    std::vector<Message> unreceived;  ///< Only for the timeline.
  };
  struct CallAccount {
    CallResult result;
    engine::smpi::Role role = engine::smpi::Role::Local;
  };
  struct Pair {
    PairResult result;
    std::vector<Message> unstarted;
  };

  /// The latest entry that the rank's present call hangs on.
  static double hear(Rank& rank, double now_s);
  std::uint64_t key_of(int from, int to) const { return from * ranks_.size() + to; }

  std::vector<Rank> ranks_;
  Timeline* timeline_;
  std::vector<CallAccount> sites_;
  std::map<std::pair<int, int>, std::vector<int>> site_numbers_;  ///< By function and line.
  std::unordered_map<std::uint64_t, Pair> pairs_;
  Traffic others_;  ///< The messages that the library itself sends.
};

}  // namespace loopcast::cluster
