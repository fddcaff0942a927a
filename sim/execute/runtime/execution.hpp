// All that the runtime's functions share while a program is executed, and how they are entered.
#pragma once

#include <atomic>
#include <exception>
#include <map>
#include <set>

#include "sim/execute/process/heap.hpp"
#include "sim/execute/process/loader.hpp"
#include "sim/execute/runtime/scheduler.hpp"

namespace loopcast::executing {

struct OpenMp;
class Rank;

/// The unwinder finds no caller of this, so an exception that the program does not catch ends it
/// where it was thrown, as it would natively.
template <class Code>
[[gnu::noinline]] void as_outermost(Code& code) {
#ifdef __x86_64__
  asm volatile(".cfi_undefined rip");
#endif
  code();
  asm volatile("");  // Or that could become a jump.
}

/// The state of one executed program. `run_process` makes it, attaches OpenMP, the `Rank` if there
/// is one, and the `Loader`, and then calls `scheduler.run`. From then on the program is in
/// control. It calls *hooks*, which stand in for the OpenMP runtime, the heap and the clocks, and
/// each hook finds this object through `running`.
///
/// When the program exits or fails, `scheduler.run` returns and the result is read from the node.
/// The object is never destroyed, since a failed program may have damaged it. A process can
/// therefore execute only one program, which is one reason why each point runs in a fork.
struct Execution {
  Execution(const Point& given, std::span<const Point> following, const Listeners& listeners,
            const std::optional<Arena::Backing>& backing, void (*body)());

  static inline Execution* running = nullptr;

  const Point& point;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;  ///< What the workload gives.
  Arena arena;
  Heap heap;
  Scheduler scheduler;
  std::optional<Loader> loader;
  OpenMp* openmp = nullptr;
  Rank* rank = nullptr;                ///< Of a program that calls MPI.
  std::function<void()> before_clock;  ///< Brings the thread's time up to date with other ranks.
  std::uint64_t date_seed = point.settings.seed;  ///< It is the same in all ranks.

  /// Otherwise the followers give up once the program reads the clock, since it may print the time.
  bool shares_clock = false;
  bool has_read_clock = false;

  std::atomic<bool> in_program = false;  ///< Rather than in a hook.
  std::exception_ptr failure;            ///< What a hook has thrown.
  std::set<std::string> notes;
  double workers_s = 0;  ///< The time of all threads but the first, in regions that have ended.
  double region_began_s = 0;
  std::unordered_map<const std::uint64_t*, int> arrays_of_links;
  std::unordered_map<std::uint64_t, std::string> first_values;  ///< Of thread-local variables.
  std::unordered_map<std::uint64_t, bool> foreign_functions;    ///< Whether the host times each.
  std::set<std::string> foreign_libraries;

  Thread& thread() { return scheduler.current(); }
  node::Node& node() { return scheduler.node; }
  /// Of the hook that is running.
  node::Call call() { return scheduler.tree.call(control().link); }
  Location where() const { return scheduler.tree.caller_of(control().link); }
  /// `cause` may be a name: see `node::Node::cause_named`.
  template <class Cause>
  void spend(double seconds, Cause cause, ThreadState state = ThreadState::Running,
             double cycles = 0) {
    const int site = call().site;
    scheduler.on_each_node([&](node::Node& on, node::Thread& own) {
      int number = 0;
      if constexpr (std::is_convertible_v<Cause, int>) {
        number = cause;
      } else {
        number = on.cause_named(cause);
      }
      on.clocks.spend(own.number, seconds + cycles / on.machine().core.clock_hz, site, number,
                      state);
    });
  }
  template <class Cause>
  void spend_cycles(double cycles, Cause cause, ThreadState state = ThreadState::Running) {
    spend(0, cause, state, cycles);
  }

  /// A block that results count for `array`; null if there is no room.
  void* allocate(std::uint64_t bytes, std::uint64_t alignment, bool zeroed, int array);
  /// Throws unless the block is live.
  void release(void* block);

  /// Runs code of the program's, as if through `link`. `from_runtime` is for code that returns to
  /// the runtime in any case, and not to the function that has the link.
  template <class Code>
  void invoke(Link link, bool from_runtime, Code&& code) {
    Link const own = std::exchange(control().link, link);
    scheduler.resume(scheduler.tree.frame_of(from_runtime ? scheduler.tree.first_link() : link));
    entering_link = from_runtime ? link : nullptr;
    in_program.store(true, std::memory_order_relaxed);
    as_outermost(code);
    in_program.store(false, std::memory_order_relaxed);
    control().link = own;
  }
  void go_back(bool resumes) {
    if (resumes) scheduler.resume(scheduler.tree.frame_of(control().link));
    in_program.store(true, std::memory_order_relaxed);
  }

  Link entering_link = nullptr;  ///< The runtime has just called through it.
};

/// Runs a hook's body. Nothing that it throws may pass through the program's frames, so the run
/// ends there and then. The thread goes back to the program in a turn.
template <bool then_resumes = true, class Body>
auto guarded(Body&& body) {
  Execution& run = *Execution::running;
  run.in_program.store(false, std::memory_order_relaxed);
  try {
    if constexpr (std::is_void_v<decltype(body(run))>) {
      body(run);
      return run.go_back(then_resumes);
    } else {
      const auto value = body(run);
      run.go_back(then_resumes);
      return value;
    }
  } catch (...) {
    run.failure = std::current_exception();
  }
  run.scheduler.stop();
}

template <auto hooked>
struct HookEntry;

template <class Value, class... Arguments, Value (*hooked)(Execution&, Arguments...)>
struct HookEntry<hooked> {
  static Value call(Arguments... arguments) {
    return guarded([&](Execution& run) { return hooked(run, arguments...); });
  }
  static Value call_from_fortran(
      std::conditional_t<std::is_pointer_v<Arguments>, Arguments, const Arguments&>... arguments) {
    return call(arguments...);
  }
};

/// The program calls `name` with the function's arguments but the first. Like any in C, it may pass
/// more than the function takes.
template <auto hooked>
Hook hook(std::string_view name) {
  return {std::string(name), reinterpret_cast<void*>(&HookEntry<hooked>::call),
          reinterpret_cast<void*>(&HookEntry<hooked>::call_from_fortran)};
}

/// What the C library and OpenMP both have functions for.
inline int core_count(Execution& run) { return run.point.machine.cores; }
inline int own_core(Execution& run) { return run.thread().core; }

template <int fixed_value>
int always() {
  return fixed_value;
}

/// For a function that has nothing to do here, or always the same answer.
template <int fixed_value = 0>
Hook constant_hook(std::string_view name) {
  return {std::string(name), reinterpret_cast<void*>(&always<fixed_value>),
          reinterpret_cast<void*>(&always<fixed_value>)};
}

}  // namespace loopcast::executing
