#include "sim/execute/openmp/task_pool.hpp"

#include <algorithm>

namespace loopcast::executing {
namespace {

// The runtime's own work, in cycles, beside the lock on a queue. These are estimates.
constexpr double submit_cycles = 100, run_cycles = 100, dependence_cycles = 150;
/// A thread with so many in its queue runs a new task at once.
constexpr std::size_t longest_queue = 256;

constexpr std::uint8_t reads = 1, all_memory = 0x80;

void spend(Execution& run, double cycles, int threads_at_lock) {
  run.spend(threads_at_lock > 0 ? run.point.machine.runtime.lock.at(threads_at_lock) : 0,
            cost::Scheduling, ThreadState::ForkJoin, cycles);
}

void await_order(Execution& run) {
  if (member_of(run).region->size() > 1) run.scheduler.await_order();
}

/// A thread that waits inside a task starts only that one's descendants, or it could deadlock.
bool may_run(const Task* waiting, const Task& task) {
  const Task* ancestor = &task;
  while (waiting != nullptr && ancestor != nullptr && ancestor != waiting)
    ancestor = ancestor->parent.get();
  return waiting == nullptr || ancestor == waiting;
}

void wake(Execution& run, Member& sleeper) {
  sleeper.sleeps_until = nullptr;
  run.node().team.wake(*sleeper.thread, run.node().clocks.now(run.thread().number),
                       cost::Imbalance);
}

/// One idle thread is told.
void make_ready(Execution& run, const Task::Pointer& task) {
  Member& own = member_of(run);
  Region& region = *own.region;
  region.has_tasks = true;
  own.queue.push_back(task);
  for (Member& other : region.members) {
    if (other.sleeps_until != nullptr && may_run(other.task.get(), *task)) return wake(run, other);
    if (!run.thread().group->members[other.rank].arrived) continue;
    other.thread->recalled = true;
    return run.node().team.recall(*other.thread, run.node().clocks.now(run.thread().number));
  }
}

Task::Pointer take(Execution& run, const Task* waiting) {
  Member& own = member_of(run);
  Region& region = *own.region;
  for (int step = 0; step < region.size(); ++step) {
    std::deque<Task::Pointer>& queue = region.members[(own.rank + step) % region.size()].queue;
    const auto suits = [&](const Task::Pointer& task) { return may_run(waiting, *task); };
    const auto found = step == 0 && !queue.empty() && suits(queue.back())
                           ? queue.end() - 1
                           : std::ranges::find_if(queue, suits);
    if (found == queue.end()) continue;
    Task::Pointer task = std::move(*found);
    queue.erase(found);
    spend(run, 0, step == 0 ? 1 : region.size());
    return task;
  }
  return nullptr;
}

void execute(Execution& run, const Task::Pointer& task) {
  Member& member = member_of(run);
  Task::Pointer outer = std::exchange(member.task, task);
  spend(run, run_cycles, 0);
  do {
    run.invoke(task->link, true, [&] { task->data->code(run.thread().number, task->data); });
  } while (std::exchange(task->again, false));
  end_task(run, task);
  member.task = std::move(outer);
}

}  // namespace

const Task::Pointer& current_task(Execution& run) {
  Task::Pointer& task = member_of(run).task;
  if (!task) task = std::make_shared<Task>();
  return task;
}

/// `mutexinoutset` and `inoutset` count as `inout`, which is one of the orders that they allow.
void add_dependences(Execution& run, const Task::Pointer& task,
                     std::span<const Dependence> dependences, bool runs) {
  await_order(run);
  const auto follow = [&](const Task::Pointer& earlier) {
    if (!earlier || earlier == task || earlier->unfinished == 0) return;
    earlier->successors.push_back(task);
    ++task->unmet;
  };
  const auto use = [&](Task::Users& users, bool writes) {
    follow(users.writer);
    if (writes) std::ranges::for_each(users.readers, follow);
    if (runs && writes) users = {task};
    if (runs && !writes) users.readers.push_back(task);
  };
  std::map<std::uint64_t, Task::Users>& users = task->parent->users;
  for (const Dependence& one : dependences) {
    // Address 0 stands for all memory.
    if (users.contains(0)) follow(users.at(0).writer);
    if (one.kind != all_memory) {
      use(users[one.address], one.kind != reads);
      continue;
    }
    users.try_emplace(0);
    for (auto& entry : users) use(entry.second, true);
  }
  spend(run, dependence_cycles * static_cast<double>(dependences.size()), 0);
}

void adopt(const Task::Pointer& task) {
  ++task->parent->children;
  task->counted_in = task->group;
  if (task->group) ++task->group->unfinished;
}

void submit(Execution& run, const Task::Pointer& task, std::span<const Dependence> dependences) {
  add_dependences(run, task, dependences, true);
  adopt(task);
  const Member& own = member_of(run);
  const bool at_once =
      own.region->size() == 1 || task->parent->is_final || own.queue.size() >= longest_queue;
  spend(run, submit_cycles, at_once ? 0 : 1);
  if (task->unmet == 0) at_once ? execute(run, task) : make_ready(run, task);
}

void end_task(Execution& run, const Task::Pointer& task) {
  if (task->has_destructors)
    run.invoke(task->link, true, [&] { task->data->destructors(run.thread().number, task->data); });
  run.openmp->tasks.erase(task->data);
  run.release(task->data);
  task->users.clear();
  advance_task(run, task);
}

void advance_task(Execution& run, const Task::Pointer& task) {
  await_order(run);
  if (--task->unfinished > 0) return;
  --task->parent->children;
  if (task->counted_in) --task->counted_in->unfinished;
  for (const Task::Pointer& next : std::exchange(task->successors, {})) {
    if (--next->unmet == 0 && next->data != nullptr) make_ready(run, next);
  }
  for (Member& other : member_of(run).region->members) {
    if (other.sleeps_until != nullptr && (*other.sleeps_until)()) wake(run, other);
  }
}

void run_ready_tasks(Execution& run) {
  while (member_of(run).region->has_tasks) {
    run.scheduler.await_order();
    const Task::Pointer task = take(run, nullptr);
    if (!task) return;
    execute(run, task);
  }
}

void run_tasks_until(Execution& run, const std::function<bool()>& done) {
  Member& own = member_of(run);
  for (await_order(run); !done(); await_order(run)) {
    if (const Task::Pointer task = take(run, current_task(run).get())) {
      execute(run, task);
      continue;
    }
    own.sleeps_until = &done;
    run.node().team.wait(run.thread(), run.call());
    run.scheduler.block();
  }
}

}  // namespace loopcast::executing
