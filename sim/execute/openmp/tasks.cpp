// The constructs that make tasks and wait for them.
#include <cstring>

#include "sim/execute/openmp/task_pool.hpp"

namespace loopcast::executing {
namespace {

constexpr int final_flag = 2, destructors_flag = 8;
constexpr std::uint64_t task_alignment = 64;
/// What libomp's own allocator takes for a task, in cycles. It is an estimate.
constexpr double allocation_cycles = 80;
/// How many a `taskloop` without a clause makes for each thread, as in libomp.
constexpr std::uint64_t tasks_of_each_thread = 10;

void* allocate(Execution& run, std::size_t bytes) {
  void* const block =
      run.allocate(bytes, task_alignment, true, run.scheduler.tree.array_map.named("(tasks)"));
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

Task::Pointer make_task(Execution& run, Task task) {
  task.data = static_cast<TaskData*>(allocate(run, task.bytes));
  run.spend_cycles(allocation_cycles, cost::Scheduling, ThreadState::ForkJoin);
  ++run.openmp->tasks_made[task.link];
  return run.openmp->tasks[task.data] = std::make_shared<Task>(task);
}

TaskData* new_task(Execution& run, const void* /*place*/, int /*thread*/, int flags,
                   std::size_t own_bytes, std::size_t shared_bytes, TaskData::Code code) {
  const Task::Pointer& parent = current_task(run);
  own_bytes = round_up(own_bytes, sizeof(void*));
  TaskData* const data =
      make_task(run, {.parent = parent,
                      .bytes = std::max(own_bytes + shared_bytes, sizeof(TaskData)),
                      .link = control().link,
                      .is_final = parent->is_final || (flags & final_flag) != 0,
                      .has_destructors = (flags & destructors_flag) != 0,
                      .group = parent->group})
          ->data;
  data->shared = shared_bytes > 0 ? reinterpret_cast<char*>(data) + own_bytes : nullptr;
  data->code = code;
  return data;
}

int start_task(Execution& run, const void* /*place*/, int /*thread*/, TaskData* data) {
  const Task::Pointer task = run.openmp->tasks.at(data);
  // An untied task offers its next part in this way.
  if (task == current_task(run)) {
    task->again = true;
  } else {
    submit(run, task);
  }
  return 0;
}

int start_after(Execution& run, const void* /*place*/, int /*thread*/, TaskData* data, int count,
                const Dependence* dependences) {
  submit(run, Task::Pointer(run.openmp->tasks.at(data)),
         {dependences, static_cast<std::size_t>(count)});
  return 0;
}

/// For `if(0)`, where the program calls the task's code itself.
void begin_undeferred(Execution& run, const void* /*place*/, int /*thread*/, TaskData* data) {
  adopt(member_of(run).task = run.openmp->tasks.at(data));
}

void end_undeferred(Execution& run) {
  const Task::Pointer task = current_task(run);
  while (std::exchange(task->again, false))
    run.invoke(task->link, true, [&] { task->data->code(run.thread().number, task->data); });
  end_task(run, task);
  member_of(run).task = task->parent;
}

int await_children(Execution& run) {
  run_tasks_until(run, [task = current_task(run).get()] { return task->children == 0; });
  return 0;
}

void await_dependences(Execution& run, const void* /*place*/, int /*thread*/, int count,
                       const Dependence* dependences) {
  const auto waiter = std::make_shared<Task>(Task{.parent = current_task(run)});
  add_dependences(run, waiter, {dependences, static_cast<std::size_t>(count)}, false);
  run_tasks_until(run, [&] { return waiter->unmet == 0; });
}

void begin_group(Execution& run) {
  Task& task = *current_task(run);
  task.group = std::make_shared<TaskGroup>(TaskGroup{task.group});
}

void end_group(Execution& run) {
  const std::shared_ptr<TaskGroup> group = current_task(run)->group;
  run_tasks_until(run, [&] { return group->unfinished == 0; });
  ++run.thread().uninterruptible;
  for (const auto& [reduction, copies] : group->reductions) {
    for (const auto& [thread, copy] : copies) {
      run.invoke(control().link, true, [&] { reduction.combine(reduction.shared, copy); });
      if (reduction.finish != nullptr)
        run.invoke(control().link, true, [&] { reduction.finish(copy); });
      run.release(copy);
    }
  }
  --run.thread().uninterruptible;
  current_task(run)->group = group->outer;
}

void* add_reductions(Execution& run, int /*thread*/, int count, const TaskReduction* reductions) {
  TaskGroup& group = *current_task(run)->group;
  for (const TaskReduction& reduction : std::span(reductions, count))
    group.reductions.push_back({reduction, {}});
  return nullptr;  // A task finds them through its groups.
}

void* begin_reducing_group(Execution& run, const void* /*place*/, int thread,
                           int /*is_worksharing*/, int count, const TaskReduction* reductions) {
  begin_group(run);
  return add_reductions(run, thread, count, reductions);
}

/// `item` is the shared variable, or any thread's copy of it.
void* reduction_copy(Execution& run, int /*thread*/, const void* /*group*/, void* item) {
  for (TaskGroup* group = current_task(run)->group.get(); group != nullptr;
       group = group->outer.get()) {
    for (auto& [reduction, copies] : group->reductions) {
      if (reduction.shared != item &&
          std::ranges::none_of(copies, [&](const auto& copy) { return copy.second == item; }))
        continue;
      void*& copy = copies[run.thread().number];
      if (copy != nullptr) return copy;
      copy = allocate(run, reduction.bytes);
      void* const original = reduction.original != nullptr ? reduction.original : reduction.shared;
      if (reduction.initialize != nullptr)
        run.invoke(control().link, true, [&] { reduction.initialize(copy, original); });
      return copy;
    }
  }
  throw Error(run.where(), "this task takes part in a reduction that no group around it has",
              "add `task_reduction` to its taskgroup");
}

using CopyTask = void (*)(TaskData* copy, TaskData* pattern, int has_last);

/// `first` and `last` lie in the pattern's data. `clause` is 1 for `grainsize` and 2 for
/// `num_tasks`.
void loop_of_tasks(Execution& run, const void* /*place*/, int /*thread*/, TaskData* data,
                   int deferred, const std::int64_t* first, const std::int64_t* last,
                   std::int64_t step, int without_group, int clause, std::uint64_t amount,
                   int is_strict, CopyTask copy) {
  const Task::Pointer pattern = run.openmp->tasks.at(data);
  const std::uint64_t iterations = std::max<std::int64_t>((*last - *first + step) / step, 0);
  const std::uint64_t wanted = clause == 0   ? tasks_of_each_thread * member_of(run).region->size()
                               : clause == 2 ? amount
                                             : (iterations + (is_strict != 0 ? amount - 1 : 0)) /
                                                   std::max<std::uint64_t>(amount, 1);
  const std::uint64_t count = std::min(std::max<std::uint64_t>(wanted, 1), iterations);
  if (run.scheduler.tree.call_of(control().link).loop >= 0)
    run.scheduler.tree.note_shared(run.call().site, iterations);
  if (without_group == 0) begin_group(run);
  std::int64_t next = *first;
  for (std::uint64_t index = 0, left = iterations; index < count; ++index) {
    const std::uint64_t size = clause == 1 && is_strict != 0
                                   ? std::min(amount, left)
                                   : (left + count - index - 1) / (count - index);
    left -= size;
    Task made = *pattern;
    made.link = control().link;
    made.group = current_task(run)->group;
    const Task::Pointer task = make_task(run, std::move(made));
    const auto own = [&](const void* field) {
      return pointer_to(address_of(task->data) + address_of(field) - address_of(data));
    };
    std::memcpy(task->data, data, pattern->bytes);
    if (data->shared != nullptr) task->data->shared = own(data->shared);
    *static_cast<std::int64_t*>(own(first)) = next;
    *static_cast<std::int64_t*>(own(last)) =
        (next += static_cast<std::int64_t>(size) * step) - step;
    if (copy != nullptr)
      run.invoke(control().link, true, [&] { copy(task->data, data, left == 0 ? 1 : 0); });
    submit(run, task);
    if (deferred == 0) run_tasks_until(run, [&] { return task->unfinished == 0; });
  }
  adopt(pattern);
  end_task(run, pattern);
  if (without_group == 0) end_group(run);
}

void plain_loop_of_tasks(Execution& run, const void* place, int thread, TaskData* data,
                         int deferred, const std::int64_t* first, const std::int64_t* last,
                         std::int64_t step, int without_group, int clause, std::uint64_t amount,
                         CopyTask copy) {
  loop_of_tasks(run, place, thread, data, deferred, first, last, step, without_group, clause,
                amount, 0, copy);
}

/// An event must outlive its task's data, and so has a block of its own for a name.
void* detach(Execution& run, const void* /*place*/, int /*thread*/, TaskData* data) {
  void* const event = allocate(run, 1);
  ++(run.openmp->events[event] = run.openmp->tasks.at(data))->unfinished;
  return event;
}

void fulfil(Execution& run, void* event) {
  const auto entry = run.openmp->events.extract(event);
  run.release(event);
  advance_task(run, entry.mapped());
}

int in_final(Execution& run) { return current_task(run)->is_final ? 1 : 0; }

}  // namespace

std::vector<Hook> task_hooks() {
  return {hook<new_task>("__kmpc_omp_task_alloc"),
          hook<new_task>("__kmpc_omp_target_task_alloc"),
          hook<start_task>("__kmpc_omp_task"),
          hook<start_after>("__kmpc_omp_task_with_deps"),
          hook<begin_undeferred>("__kmpc_omp_task_begin_if0"),
          hook<end_undeferred>("__kmpc_omp_task_complete_if0"),
          hook<await_children>("__kmpc_omp_taskwait"),
          hook<await_dependences>("__kmpc_omp_wait_deps"),
          hook<await_dependences>("__kmpc_omp_taskwait_deps_51"),
          hook<begin_group>("__kmpc_taskgroup"),
          hook<end_group>("__kmpc_end_taskgroup"),
          hook<add_reductions>("__kmpc_taskred_init"),
          hook<begin_reducing_group>("__kmpc_taskred_modifier_init"),
          hook<end_group>("__kmpc_task_reduction_modifier_fini"),
          hook<reduction_copy>("__kmpc_task_reduction_get_th_data"),
          hook<plain_loop_of_tasks>("__kmpc_taskloop"),
          hook<loop_of_tasks>("__kmpc_taskloop_5"),
          hook<detach>("__kmpc_task_allow_completion_event"),
          hook<fulfil>("omp_fulfill_event"),
          hook<in_final>("omp_in_final"),
          constant_hook("__kmpc_omp_taskyield"),
          constant_hook("__kmpc_omp_reg_task_with_affinity")};
}

}  // namespace loopcast::executing
