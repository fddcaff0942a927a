// The processes of the ranks, and the memory that they share with this one.
#pragma once

#include <chrono>
#include <deque>

#include "common/child.hpp"
#include "sim/cluster/placement.hpp"
#include "sim/execute/execute.hpp"

namespace loopcast::cluster {

/// The host processes in which the ranks of an MPI program really run. `cluster::simulate` makes
/// this object before SimGrid starts, since the constructor forks.
///
/// Each rank then sleeps until its `Actor` calls `resume`, and runs until it has left a request in
/// its `port`. Only one process runs at a time. When the request says that the rank has ended, the
/// actor calls `take_result` once. The destructor kills any ranks that are left, and unmaps their
/// memory.
///
/// Each process has the program at the same addresses, and its own C library. All their arenas lie
/// side by side in one file in memory, which every process maps, so SMPI copies messages straight
/// from one to another.
class Processes {
 public:
  /// SimGrid must not have been started. The ranks wait for their first `resume`.
  Processes(const Point& point, const Placement& placement, const Listeners& listeners,
            executing::Overlay& files, executing::Streams& streams);
  Processes(const Processes&) = delete;
  Processes& operator=(const Processes&) = delete;
  ~Processes();

  executing::Port& port(int rank) const;
  /// Lets the rank run until its next request. Throws Error at `where` if it dies, or as
  /// `check_limits`.
  void resume(int rank, const Location& where);
  /// Reaps a rank that has asked to end, and returns its result.
  Result take_result(int rank);
  /// Passes on the program's output, and throws Error if time or memory has run out. It is cheap to
  /// call often, since it acts only every few milliseconds.
  void check_limits(const Location& where);

  /// What to add to an address in the rank's process to reach the same byte from this one.
  long shift(int rank) const;
  /// All that is shared, at the addresses of this side.
  std::span<std::byte> all() const {
    return {executing::pointer_to<std::byte>(address), slice_bytes_ * (ranks_ + 1)};
  }
  std::uint64_t arena_bytes() const { return slice_bytes_ - port_bytes; }
  std::span<std::byte> dummy() const { return all().last(slice_bytes_); }

 private:
  static constexpr std::uint64_t address = 0x3000'0000'0000;
  static constexpr std::uint64_t port_bytes = 32 << 20;  ///< With room for a result.

  void run_rank(int rank, const Placement& placement, executing::Overlay& files) const;

  const Point& point_;
  const Listeners& listeners_;
  executing::Streams& streams_;
  int ranks_;
  std::uint64_t slice_bytes_;
  FileDescriptor file_;
  std::deque<Child> children_;
  std::uint64_t work_ = 0;
  std::uint64_t reserve_bytes_;  ///< What the host is left with.
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now(), next_check_;
};

}  // namespace loopcast::cluster
