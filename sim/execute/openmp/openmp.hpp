// The OpenMP runtime of executed programs, behind the interface that clang and flang call.
#pragma once

#include <deque>
#include <memory>

#include "sim/execute/openmp/policies.hpp"
#include "sim/execute/openmp/task.hpp"

namespace loopcast::executing {

/// What a program can set for itself, and hands down to the teams that it starts.
struct Controls {
  int threads = 1;
  int active_levels = 1;
  int schedule = 0;  ///< An `omp_sched_t`, for `schedule(runtime)`; 0 if none was given.
  int chunk = 0;
  bool dynamic = false;
};

/// A thread's share of the worksharing loop that it is in.
struct LoopShare {
  node::Call call;
  std::int64_t first = 0, step = 1, iterations = 0;
  int counter_bytes = 4;
  bool open = false;           ///< It has not yet had its empty chunk.
  std::int64_t iteration = 0;  ///< The one that it is in, if the loop is `ordered`.
  bool ordered = false, passed_on = false;
};

/// Whose turn it is in one execution of an `ordered` loop, or of one with `depend(sink)`.
struct Ordering {
  std::map<std::vector<std::int64_t>, double>
      posted;  ///< When each iteration let its successors go.
  std::multimap<std::vector<std::int64_t>, Thread*> waiting;
  int finished = 0;  ///< Threads.
};

struct Region;

/// A thread in one team.
struct Member {
  Thread* thread = nullptr;
  Region* region = nullptr;
  int rank = 0;
  Controls controls;
  int asked_threads = 0;  ///< By a clause, for its next region.
  LoopShare loop;
  std::size_t orderings = 0;  ///< How many it has met.
  std::vector<std::pair<std::int64_t, std::int64_t>>
      bounds;  ///< Of the loops under `depend(sink)`.

  std::shared_ptr<Task> task;               ///< That which it is running.
  std::deque<std::shared_ptr<Task>> queue;  ///< Those that it has made ready.
  /// Set while it has nothing to do until this holds, or a task is ready.
  const std::function<bool()>* sleeps_until = nullptr;
};

/// One execution of a parallel region. The first stands for the program outside all regions.
struct Region {
  Member* outer = nullptr;  ///< Its first thread, in the team around it.
  int level = 0, active_level = 0;
  Link link = nullptr;
  void (*code)() = nullptr;
  std::vector<void*> arguments;
  std::deque<Member> members;

  void* copied = nullptr;  ///< For `copyprivate`.
  std::map<std::size_t, Ordering> orderings;
  bool has_tasks = false;
  std::int64_t first_iterations = -1;  ///< Of its first worksharing loop.

  int size() const { return static_cast<int>(members.size()); }
};

/// Makes itself the execution's, with the initial thread in a team of one.
struct OpenMp {
  OpenMp(Execution& run, adaptive::DecisionEvents* events);

  struct Holder {
    const Thread* thread = nullptr;
    int times = 0;
  };

  std::list<Region> regions;
  std::vector<int> threads_by_level;  ///< From a list in OMP_NUM_THREADS.
  int thread_limit;
  std::unordered_map<const void*, Holder> nested_locks;
  std::unordered_map<const TaskData*, Task::Pointer> tasks;  ///< Those whose code has not ended.
  std::unordered_map<const void*, Task::Pointer> events;  ///< Those that are yet to be fulfilled.
  std::map<Link, std::uint64_t> tasks_made;               ///< By the call that made them.
  Policies policies;
};

inline Member& member_of(Execution& run) { return *run.thread().member; }

/// What a worker's fiber does: one region after another.
[[noreturn]] void work(Execution& run);
/// Waits for the team, and for its tasks, which it helps with. `joins` ends the region.
void barrier(Execution& run, bool joins);

std::vector<Hook> region_hooks();
std::vector<Hook> loop_hooks();
std::vector<Hook> lock_hooks();
std::vector<Hook> task_hooks();
/// `omp_get_thread_num` and the like.
std::vector<Hook> query_hooks();

}  // namespace loopcast::executing
