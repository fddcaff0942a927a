// Matches the sends and receives of processes, in order for each pair, and says when each is done.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "common/error.hpp"
#include "sim/engine/fabric.hpp"

namespace loopcast::engine {

/// A send that had to wait for its receiver, or a receive, that is done.
struct Completion {
  int peer = 0;
  bool received = false;
  std::uint64_t bytes = 0;
  double sent_s = 0, ready_s = 0;
  double overhead_s = 0;  ///< What the process has yet to spend on it.
  const void* label = nullptr;
};

/// The message passing of a run with distributed arrays. `distributed::replay` makes one for each
/// replay of the ranks' scripts, and calls `run` once.
///
/// `run` calls back to let one process go on. That process posts sends and receives, and then calls
/// `wait`. If `wait` returns false, the callback must return. It is called again when the messages
/// are done, and then repeats the `wait`. Each process keeps its own clock, and passes its time in.
/// The network and the fabric must outlive this object.
class Messages {
 public:
  /// `nodes` says where each process is. `pairs`, if given, gets those that use the fabric.
  Messages(cost::NetworkModel& network, Fabric& fabric, std::vector<int> nodes,
           NodePairs* pairs = nullptr);

  /// Returns the time at which the sender can go on.
  double send(int from, int to, std::uint64_t bytes, double now_s);
  /// `label` comes back in the Completion.
  void receive(int to, int from, double now_s, const void* label = nullptr);
  /// If all the sends and receives of the process are done, lists them in `done` in order of time.
  /// Otherwise it returns false, and the process must stop until `run` resumes it.
  bool wait(int process, std::vector<Completion>& done);

  /// Resumes each process once, and again when its wait is over. Throws Error at `where` if some
  /// are left waiting for each other.
  void run(const std::function<void(int process)>& resume, const Location& where);

  std::uint64_t transfers() const { return transfers_; }

 private:
  struct Message {
    int from = 0, to = 0;
    int next = -1;  ///< In its channel, or among the free ones.
    std::uint8_t holders = 0;
    bool sent = false, posted = false, done = false;
    std::uint64_t bytes = 0;
    double sent_s = 0, posted_s = 0, end_s = 0;
    cost::MessageCost cost;
    const void* label = nullptr;
  };
  /// Sends that lack their receives, or the reverse.
  struct Channel {
    int to = 0;
    int first = -1, last = -1;
  };
  struct Process {
    std::vector<int> open;
    std::vector<int> early;  ///< Sent to it before their receives; kept only if searches cost time.
    int unfinished = 0;
    bool waiting = false;
  };

  int match(int from, int to, bool sends);
  void hold(int process, int id);
  void launch(int id);
  void finish(int id, double end_s);
  double search_s(const Message& message) const;
  Error deadlock(const Location& where) const;

  cost::NetworkModel& network_;
  Fabric& fabric_;
  std::vector<int> nodes_;
  NodePairs* pairs_;
  std::vector<Message> messages_;
  int free_ = -1;
  std::vector<std::vector<Channel>> channels_;  ///< By sender, sorted by receiver.
  std::vector<Process> processes_;
  std::vector<int> ready_;
  std::uint64_t transfers_ = 0;
};

}  // namespace loopcast::engine
