// What the program asks of the system, where the host's answer would be wrong, or differ from run
// to run, or get out of the simulator's sight.
#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <random>

#include "sim/execute/hooks/hooks.hpp"
#include "sim/execute/process/traps.hpp"

namespace loopcast::executing {
namespace {

/// A system call that finds nothing else to run.
constexpr double yield_cycles = 500;

std::uint64_t self(Execution& run) { return run.thread().number + 1; }
int process(Execution& run) { return 1000 + static_cast<int>(run.point.settings.seed % 1'000'000); }

long configuration(Execution& run, int name) {
  const std::vector<CacheLevel>& caches = run.point.machine.caches;
  if (name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF) return core_count(run);
  if (name < _SC_LEVEL1_DCACHE_SIZE || name > _SC_LEVEL4_CACHE_LINESIZE) return sysconf(name);
  run.scheduler.followers.give_up();
  // For each level in turn come its size, its ways and its line.
  const auto [level, figure] = std::div(name - _SC_LEVEL1_DCACHE_SIZE, 3);
  if (level >= std::ssize(caches)) return 0;
  return figure == 0   ? static_cast<long>(caches[level].size_bytes)
         : figure == 1 ? caches[level].ways
                       : caches[level].line_bytes;
}

int affinity(Execution& run, long /*who*/, std::size_t bytes, cpu_set_t* set) {
  CPU_ZERO_S(bytes, set);
  for (int number = 0; number < core_count(run); ++number) CPU_SET_S(number, bytes, set);
  return 0;
}

int yield(Execution& run) {
  run.scheduler.pause();
  run.spend_cycles(yield_cycles, cost::Locks, ThreadState::Synchronizing);
  run.scheduler.await_order();
  return 0;
}

unsigned entropy(Execution& run) {
  static std::mt19937 generator(run.point.settings.seed);
  return generator();
}

long fill_with_entropy(Execution& run, char* bytes, std::size_t count) {
  std::generate_n(bytes, count, [&] { return static_cast<char>(entropy(run)); });
  return static_cast<long>(count);
}

int get_entropy(Execution& run, char* bytes, std::size_t count) {
  return fill_with_entropy(run, bytes, count), 0;
}

/// Flang's runtime holds back what is printed unless it goes to a terminal.
int is_terminal(Execution& run, int file) {
  return run.point.build->fortran && file == STDOUT_FILENO ? 1 : 0;
}

// The simulator needs some signals for itself, and explains a fault better than a handler could.

int set_action(Execution& /*run*/, int signal, const struct sigaction* action,
               struct sigaction* old) {
  if (!is_trap_signal(signal)) return sigaction(signal, action, old);
  if (old != nullptr) *old = {};
  return 0;
}

sighandler_t set_handler(Execution& /*run*/, int number, sighandler_t handler) {
  return is_trap_signal(number) ? SIG_DFL : std::signal(number, handler);
}

int set_mask(Execution& /*run*/, int how, const sigset_t* given, sigset_t* old) {
  sigset_t mask = given != nullptr ? *given : sigset_t{};
  for (int signal = 1; signal < NSIG; ++signal) {
    if (is_trap_signal(signal)) sigdelset(&mask, signal);
  }
  return sigprocmask(how, given != nullptr ? &mask : nullptr, old);
}

/// No other thread may come to a static variable, or a `call_once`, while it is being initialized.
int begin_initializing(Execution& run, const char* done) {
  return *done == 0 ? (++run.thread().uninterruptible, 1) : 0;
}
void fail_initializing(Execution& run) { --run.thread().uninterruptible; }

void end_initializing(Execution& run, char* done) {
  *done = 1;
  --run.thread().uninterruptible;
}

int once(Execution& run, int* done, void (*code)()) {
  if (*done != 0) return 0;
  ++run.thread().uninterruptible;
  run.invoke(control().link, false, code);
  --run.thread().uninterruptible;
  *done = 2;
  return 0;
}

enum Refusal { Processes, Threads, Sockets };

template <Refusal kind>
int refuse(Execution& run) {
  const CallTree& tree = run.scheduler.tree;
  const std::string name =
      build::source_name(run.scheduler.tree.frame_of(control().link)
                             .function->unit->texts[tree.call_of(control().link).callee]);
  constexpr std::array what{"starts another process", "uses POSIX threads", "opens a socket"};
  constexpr std::array instead{"leave the call out, or do that work before the run",
                               "use OpenMP, or have the library keep to one thread",
                               "read the data from a file"};
  throw Error(run.where(),
              fmt::format("the program {}{}, which cannot be simulated", what[kind],
                          name.empty() ? "" : " in " + name),
              instead[kind]);
}

}  // namespace

std::vector<Hook> system_hooks() {
  std::vector<Hook> hooks{hook<configuration>("sysconf"),
                          hook<core_count>("get_nprocs"),
                          hook<core_count>("get_nprocs_conf"),
                          hook<core_count>("omp_get_num_procs"),
                          hook<own_core>("sched_getcpu"),
                          hook<affinity>("sched_getaffinity"),
                          hook<affinity>("pthread_getaffinity_np"),
                          constant_hook("sched_setaffinity"),
                          constant_hook("pthread_setaffinity_np"),
                          hook<yield>("sched_yield"),
                          hook<self>("pthread_self"),
                          hook<process>("getpid"),
                          hook<is_terminal>("isatty"),
                          hook<entropy>("_ZNSt13random_device9_M_getvalEv"),
                          hook<entropy>("arc4random"),
                          hook<fill_with_entropy>("getrandom"),
                          hook<get_entropy>("getentropy"),
                          hook<set_action>("sigaction"),
                          hook<set_handler>("signal"),
                          hook<set_mask>("sigprocmask"),
                          hook<set_mask>("pthread_sigmask"),
                          constant_hook("sigaltstack"),
                          constant_hook("alarm"),
                          constant_hook("setitimer"),
                          constant_hook("setrlimit"),
                          hook<begin_initializing>("__cxa_guard_acquire"),
                          hook<end_initializing>("__cxa_guard_release"),
                          hook<fail_initializing>("__cxa_guard_abort"),
                          hook<once>("pthread_once")};
  for (const char* name :
       {"fork", "vfork", "_Fork", "clone", "daemon", "system", "popen", "posix_spawn",
        "posix_spawnp", "execl", "execle", "execlp", "execv", "execve", "execvp", "kill"})
    hooks.push_back(hook<refuse<Processes>>(name));
  for (const char* name :
       {"pthread_create", "thrd_create", "pthread_cond_wait", "pthread_barrier_wait"})
    hooks.push_back(hook<refuse<Threads>>(name));
  for (const char* name : {"socket", "socketpair", "getaddrinfo", "gethostbyname"})
    hooks.push_back(hook<refuse<Sockets>>(name));
  return hooks;
}

}  // namespace loopcast::executing
