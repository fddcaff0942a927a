// Hands points to this host's cores, and to other MPI ranks, as they become free.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include "common/channel.hpp"
#include "common/deadline.hpp"
#include "common/fork_pool.hpp"

namespace loopcast {

/// This process's place among those that the MPI launcher started.
class Ranks {
 public:
  /// Waits for the launcher to say which rank this is.
  explicit Ranks(FileDescriptor socket);

  int rank() const { return rank_; }
  int size() const { return size_; }
  int socket() const { return channel_.number(); }
  void send(int rank, const std::string& bytes);
  /// Throws if the launcher has ended.
  std::vector<Message> receive(double wait_s = 0);
  /// Tells rank 0 why this rank cannot take part.
  void withdraw(const std::string& reason);

 private:
  Channel channel_;
  std::vector<Message> early_;
  int rank_ = 0;
  int size_ = 1;
};

struct Work {
  std::string id;  ///< All ranks must have the same.
  int jobs = 1;
  bool one_to_a_host = false;
  /// Starts one point in the pool.
  std::function<void(ForkPool& pool, std::size_t index)> start;
  Deadline deadline;  ///< Points that have not ended by then are dropped.
};

/// Returns any further points that are now to be run.
using OnFinished = std::function<std::vector<std::size_t>(ForkPool::Finished)>;

/// Runs the points of `queue`, here and on the other `ranks` if that is not null. The points of a
/// rank that dies go to the others. `done` is called in any order, and `idle` now and then.
void dispatch(const Work& work, std::deque<std::size_t> queue, Ranks* ranks, const OnFinished& done,
              const std::function<void()>& idle);

/// Runs what rank 0 sends, until it ends.
void serve(const Work& work, Ranks& ranks);

}  // namespace loopcast
