// Critical sections, OpenMP's locks, and the mutexes that libraries take. Each goes by its address.
#include <pthread.h>

#include <cerrno>

#include "sim/execute/openmp/openmp.hpp"

namespace loopcast::executing {
namespace {

/// A thread that waits for another by taking a lock again and again does so in a loop of no known
/// length, and must be seen to in order.
bool is_in_counted_loop(const Execution& run, int site) {
  const CallTree& tree = run.scheduler.tree;
  while (site > 0 && !tree.sites[site].is_loop) site = tree.sites[site].parent;
  const probes::SiteDescription* const loop = tree.described(site);
  const int source = tree.sites[site].loop;
  return (loop != nullptr && loop->countable) ||
         (source >= 0 && run.point.build->loops[source].shared_out);
}

void lock(Execution& run, const void* name) {
  Scheduler& scheduler = run.scheduler;
  const node::Call call = run.call();
  const auto take = [&] {
    scheduler.on_each_node([&](node::Node& on, node::Thread& thread) {
      on.locks.lock(thread, address_of(name), false, call);
    });
    scheduler.block();
  };
  if (scheduler.roster.active == 1) return take();
  const bool may_run_ahead =
      run.thread().lock_ahead == nullptr && is_in_counted_loop(run, call.site);
  const std::optional<double> usual_s =
      may_run_ahead ? scheduler.run_ahead(call.site) : std::nullopt;
  if (!usual_s) return scheduler.in_order(call.site, true, take);
  run.spend(*usual_s, cost::Locks, ThreadState::Synchronizing);
  // A queue from the last window drains while the thread spends that time.
  if (!run.node().locks.take_untimed(address_of(name))) {
    scheduler.await_order();
    if (!run.node().locks.take_untimed(address_of(name))) return take();
  }
  run.thread().lock_ahead = name;
  ++run.thread().uninterruptible;
}

int try_lock(Execution& run, const void* name) {
  if (run.scheduler.roster.active > 1) run.scheduler.await_order();
  run.scheduler.followers.give_up();
  return run.node().locks.try_lock(run.thread(), address_of(name), run.call()) ? 1 : 0;
}

void unlock(Execution& run, const void* name) {
  if (run.thread().lock_ahead == name) {
    run.thread().lock_ahead = nullptr;
    --run.thread().uninterruptible;
    if (run.node().locks.release_untimed(address_of(name))) return;
  }
  if (run.scheduler.roster.active > 1) run.scheduler.pause();
  run.scheduler.on_each_node(
      [&](node::Node& on, node::Thread& thread) { on.locks.unlock(thread, address_of(name)); });
}

/// Gives how often the thread now holds it.
template <bool waits>
int lock_nested(Execution& run, const void* name) {
  if (run.openmp->nested_locks[name].thread != &run.thread()) {
    if (waits) lock(run, name);
    if (!waits && try_lock(run, name) == 0) return 0;
    run.openmp->nested_locks[name] = {&run.thread()};
  }
  return ++run.openmp->nested_locks[name].times;
}

void unlock_nested(Execution& run, const void* name) {
  if (--run.openmp->nested_locks[name].times > 0) return;
  run.openmp->nested_locks.erase(name);
  unlock(run, name);
}

void begin_critical(Execution& run, const void* /*place*/, int /*thread*/, const void* name) {
  lock(run, name);
}
void end_critical(Execution& run, const void* /*place*/, int /*thread*/, const void* name) {
  unlock(run, name);
}

bool is_recursive(const pthread_mutex_t* mutex) {
  return (mutex->__data.__kind & 3) == PTHREAD_MUTEX_RECURSIVE;
}

int lock_mutex(Execution& run, const pthread_mutex_t* mutex) {
  is_recursive(mutex) ? static_cast<void>(lock_nested<true>(run, mutex)) : lock(run, mutex);
  return 0;
}

int try_mutex(Execution& run, const pthread_mutex_t* mutex) {
  return (is_recursive(mutex) ? lock_nested<false>(run, mutex) : try_lock(run, mutex)) != 0 ? 0
                                                                                            : EBUSY;
}

int unlock_mutex(Execution& run, const pthread_mutex_t* mutex) {
  is_recursive(mutex) ? unlock_nested(run, mutex) : unlock(run, mutex);
  return 0;
}

}  // namespace

std::vector<Hook> lock_hooks() {
  std::vector<Hook> hooks{hook<begin_critical>("__kmpc_critical"),
                          hook<begin_critical>("__kmpc_critical_with_hint"),
                          hook<end_critical>("__kmpc_end_critical"),
                          hook<lock>("omp_set_lock"),
                          hook<try_lock>("omp_test_lock"),
                          hook<unlock>("omp_unset_lock"),
                          hook<lock_nested<true>>("omp_set_nest_lock"),
                          hook<lock_nested<false>>("omp_test_nest_lock"),
                          hook<unlock_nested>("omp_unset_nest_lock"),
                          hook<lock_mutex>("pthread_mutex_lock"),
                          hook<try_mutex>("pthread_mutex_trylock"),
                          hook<unlock_mutex>("pthread_mutex_unlock")};
  for (const char* name :
       {"omp_init_lock", "omp_init_lock_with_hint", "omp_destroy_lock", "omp_init_nest_lock",
        "omp_init_nest_lock_with_hint", "omp_destroy_nest_lock"})
    hooks.push_back(constant_hook(name));
  return hooks;
}

}  // namespace loopcast::executing
