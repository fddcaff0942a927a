// Parallel regions, barriers, and the constructs that one thread of a team runs.
#include <cstdarg>

#include "sim/execute/openmp/openmp.hpp"
#include "sim/execute/openmp/task_pool.hpp"
#include "sim/execute/runtime/thread_locals.hpp"

namespace loopcast::executing {
namespace {

constexpr std::size_t most_arguments = 512;

/// A function may be passed more arguments than it takes.
template <std::size_t... argument_indices>
void call_with(void (*code)(), int* thread, int* rank, const std::vector<void*>& arguments,
               std::index_sequence<argument_indices...> /*indices*/) {
  using Code = void (*)(
      int*, int*, decltype(static_cast<void>(argument_indices), static_cast<void*>(nullptr))...);
  reinterpret_cast<Code>(code)(
      thread, rank,
      (argument_indices < arguments.size() ? arguments[argument_indices] : nullptr)...);
}

void run_code(Execution& run, Link link, void (*code)(), const std::vector<void*>& arguments) {
  int thread = run.thread().number;
  int rank = member_of(run).rank;
  run.invoke(link, true, [&] {
    arguments.size() <= 16
        ? call_with(code, &thread, &rank, arguments, std::make_index_sequence<16>())
        : call_with(code, &thread, &rank, arguments, std::make_index_sequence<most_arguments>());
  });
}

int team_size(Execution& run, bool may_be_active) {
  Member& member = member_of(run);
  const int asked = std::exchange(member.asked_threads, 0);
  if (!may_be_active || member.region->active_level >= member.controls.active_levels) return 1;
  const int busy = static_cast<int>(std::ranges::count_if(
      run.scheduler.threads, [](const Thread& one) { return one.group != nullptr; }));
  const int size =
      run.openmp->policies.begin_region(asked != 0 ? asked : member.controls.threads, asked != 0);
  run.node().team.check_size(size, run.call());
  return std::min(size, std::max(run.openmp->thread_limit - busy + 1, 1));
}

/// Returns once it is the first thread's turn.
Region& open_region(Execution& run, bool may_be_active, void (*code)(),
                    std::vector<void*> arguments) {
  run.scheduler.pause();
  const int size = team_size(run, may_be_active);
  if (size > 1) run.scheduler.await_order();
  Member& outer = member_of(run);
  Region& region = run.openmp->regions.emplace_back(
      Region{.outer = &outer,
             .level = outer.region->level + 1,
             .active_level = outer.region->active_level + (size > 1 ? 1 : 0),
             .link = control().link,
             .code = code,
             .arguments = std::move(arguments)});
  Controls controls = outer.controls;
  if (region.level < std::ssize(run.openmp->threads_by_level))
    controls.threads = run.openmp->threads_by_level[region.level];
  if (outer.region->active_level == 0) run.region_began_s = run.scheduler.now();
  for (const node::Group::Member& joined :
       run.node().team.fork(run.thread(), size, run.call()).members) {
    auto& thread = static_cast<Thread&>(*joined.thread);
    thread.member = &region.members.emplace_back(Member{&thread, &region, region.size(), controls});
  }
  run.scheduler.followers.add_threads(run.scheduler.roster);
  run.scheduler.followers.mirror(run.thread(), [&](node::Node& on, node::Thread& master) {
    on.team.fork(master, size, run.call());
  });
  run.scheduler.block();
  return region;
}

void close_region(Execution& run) {
  Region& region = *member_of(run).region;
  barrier(run, true);
  run.thread().member = region.outer;
  if (region.outer->region->active_level == 0)
    run.workers_s += (region.size() - 1) * (run.scheduler.now() - run.region_began_s);
  if (region.code != nullptr) run.openmp->policies.end_region(region.first_iterations);
  run.openmp->regions.remove_if([&](const Region& one) { return &one == &region; });
}

/// The entry of `__kmpc_fork_call`, and of `__kmpc_fork_teams`, whose league has one team.
template <bool forks>
void start_team(const void* /*place*/, int count, void (*code)(), ...) {
  std::vector<void*> arguments(count);
  va_list list;
  va_start(list, code);
  for (void*& argument : arguments) argument = va_arg(list, void*);
  va_end(list);
  guarded([&](Execution& run) {
    if (arguments.size() > most_arguments)
      throw Error(run.where(), "this region shares over 512 variables, which is a fixed limit",
                  "put some of them into a struct");
    if (!forks) return run_code(run, control().link, code, arguments);
    const Region& region = open_region(run, true, code, std::move(arguments));
    run_code(run, region.link, code, region.arguments);
    close_region(run);
  });
}

void begin_serialized(Execution& run) { open_region(run, false, nullptr, {}); }
void ask_for_threads(Execution& run, const void* /*place*/, int /*thread*/, int count) {
  member_of(run).asked_threads = count;
}
int thread_number(Execution& run) { return run.thread().number; }
int wait_for_team(Execution& run) { return barrier(run, false), 0; }
int is_master(Execution& run) { return member_of(run).rank == 0 ? 1 : 0; }
int is_masked(Execution& run, const void* /*place*/, int /*thread*/, int filter) {
  return member_of(run).rank == filter ? 1 : 0;
}

int is_single(Execution& run) {
  if (member_of(run).region->size() > 1) run.scheduler.await_order(true);
  bool is_first = false;
  run.scheduler.on_each_node([&](node::Node& on, node::Thread& thread) {
    is_first = on.worksharing.single(thread, run.call().site);
  });
  return is_first ? 1 : 0;
}

void copy_private(Execution& run, const void* /*place*/, int /*thread*/, std::size_t /*bytes*/,
                  void* own, void (*copy)(void*, void*), int is_source) {
  Region& region = *member_of(run).region;
  if (is_source != 0) region.copied = own;
  barrier(run, false);
  if (is_source == 0) run.invoke(control().link, true, [&] { copy(own, region.copied); });
  barrier(run, false);
}

/// The thread itself then combines its values with the shared ones. Any barrier is a call of its
/// own.
int begin_reduction(Execution& run, const void* /*place*/, int /*thread*/, int variables) {
  run.scheduler.on_each_node([&](node::Node& on, node::Thread& thread) {
    on.worksharing.reduce(thread, variables, run.call().site);
  });
  ++run.thread().uninterruptible;
  return 1;
}

void end_reduction(Execution& run) { --run.thread().uninterruptible; }

void flush(Execution& run) {
  if (control().polled != 0 && run.scheduler.roster.active > 1) run.scheduler.await_order();
}

void* thread_private(Execution& run, const void* /*place*/, int /*thread*/, void* variable,
                     std::size_t bytes) {
  return thread_copy(run, variable, bytes);
}

}  // namespace

void barrier(Execution& run, bool joins) {
  Thread& thread = run.thread();
  const node::Call call = run.call();
  // A lone thread's turn goes on.
  if (!joins && run.scheduler.roster.active == 1 && run.node().clocks.timeline == nullptr) {
    run_ready_tasks(run);
    return run.spend(run.point.machine.runtime.barrier.at(1), cost::Barrier,
                     ThreadState::Synchronizing);
  }
  do {
    run.scheduler.pause();
    run_ready_tasks(run);
    run.scheduler.on_each_node(
        [&](node::Node& on, node::Thread& own) { on.team.arrive(own, call, joins); });
    run.scheduler.block();
  } while (std::exchange(thread.recalled, false));
}

void work(Execution& run) {
  while (true) {
    const Region& region = *member_of(run).region;
    control().link = region.link;
    run_code(run, region.link, region.code, region.arguments);
    barrier(run, true);
  }
}

std::vector<Hook> region_hooks() {
  std::vector<Hook> hooks{{"__kmpc_fork_call", reinterpret_cast<void*>(start_team<true>)},
                          {"__kmpc_fork_teams", reinterpret_cast<void*>(start_team<false>)},
                          hook<begin_serialized>("__kmpc_serialized_parallel"),
                          hook<close_region>("__kmpc_end_serialized_parallel"),
                          hook<ask_for_threads>("__kmpc_push_num_threads"),
                          hook<ask_for_threads>("__kmpc_push_num_threads_strict"),
                          hook<thread_number>("__kmpc_global_thread_num"),
                          hook<wait_for_team>("__kmpc_barrier"),
                          hook<wait_for_team>("__kmpc_cancel_barrier"),
                          hook<is_master>("__kmpc_master"),
                          hook<is_masked>("__kmpc_masked"),
                          hook<is_single>("__kmpc_single"),
                          hook<copy_private>("__kmpc_copyprivate"),
                          hook<begin_reduction>("__kmpc_reduce"),
                          hook<begin_reduction>("__kmpc_reduce_nowait"),
                          hook<end_reduction>("__kmpc_end_reduce"),
                          hook<end_reduction>("__kmpc_end_reduce_nowait"),
                          hook<flush>("__kmpc_flush"),
                          hook<thread_private>("__kmpc_threadprivate_cached")};
  // The setting `bind` places threads, and cancellation is off, as it is by default.
  for (const char* name :
       {"__kmpc_end_master", "__kmpc_end_masked", "__kmpc_end_single", "__kmpc_push_proc_bind",
        "__kmpc_push_num_teams", "__kmpc_push_num_teams_51", "__kmpc_set_thread_limit",
        "__kmpc_cancel", "__kmpc_cancellationpoint", "__kmpc_begin", "__kmpc_end"})
    hooks.push_back(constant_hook(name));
  return hooks;
}

}  // namespace loopcast::executing
