// What running a program and running a forked function share: a child that is always reaped.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>

#include "common/process.hpp"

namespace loopcast {

/// A forked process that cannot outlive its owner. `run_program`, `ForkPool` and the ranks of an
/// MPI program all start their processes through it.
///
/// The constructor forks. While the child runs, the owner calls `enforce_time_limit` from its
/// polling loop, since there is no timer. It then calls `wait` once, after which the object stands
/// for no process and `id` is 0. If the owner never waits, the destructor stops the child and reaps
/// it.
class Child {
 public:
  /// Forks and runs `body`. The child is sent `stop_signal` when this process or object ends.
  Child(const std::function<void()>& body, int stop_signal, double time_limit_s);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// Stops the child if its time is up. Returns how many milliseconds the caller may sleep before
  /// it should call this again.
  int enforce_time_limit();
  Ending wait();
  pid_t id() const { return id_; }

 private:
  pid_t id_;
  int stop_signal_;
  double time_limit_s_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool timed_out_ = false;
};

/// From what `waitpid` reports.
Ending ending_of(int wait_status);

}  // namespace loopcast
