// What the code that the pass adds calls.
#include <dlfcn.h>

#include <cstring>
#include <filesystem>

#include "sim/execute/hooks/hooks.hpp"
#include "sim/execute/process/host_cycles.hpp"
#include "sim/execute/runtime/thread_locals.hpp"

namespace loopcast::executing {
namespace {

/// For a function of the standard libraries that is called through a pointer.
constexpr double library_instructions = 40;

std::uint64_t* enter(Execution& run, std::uint64_t key) {
  const bool from_runtime = std::exchange(run.entering_link, nullptr) == control().link;
  return run.scheduler.tree.enter(control().link, key, from_runtime).words;
}

// The thread goes on from these two in a frame that is open already, which the link need not belong
// to.
std::uint64_t* enter_entry(std::uint64_t key) {
  return guarded<false>([&](Execution& run) { return enter(run, key); });
}

void tick_entry() {
  guarded<false>([](Execution& run) { run.scheduler.tick(); });
}

/// The library's name, or nothing for a standard one.
std::string foreign_library(const Execution& run, void* function) {
  Dl_info found{};
  if (dladdr(function, &found) == 0) return "code made at run time";
  std::string file = std::filesystem::path(found.dli_fname).filename();
  if (found.dli_fname != run.point.build->linked.path) {
    for (const char* own : {"libc.so", "libm.so", "libstdc++", "libgcc_s", "libatomic",
                            "libloopcast", "linux-vdso"}) {
      if (file.starts_with(own)) return "";
    }
    return file;
  }
  const std::string name = found.dli_sname != nullptr ? found.dli_sname : "a static library";
  return name.starts_with("__") ? ""
                                : build::source_name(name);  // Those are the compiler's helpers.
}

int call(Execution& run, void* function) {
  if (run.scheduler.tree.functions.is_probed(address_of(function))) {
    control().link[probes::LinkCallee] = address_of(function);
    return 0;
  }
  const auto [entry, added] = run.foreign_functions.try_emplace(address_of(function));
  if (const std::string library = added ? foreign_library(run, function) : ""; !library.empty()) {
    entry->second = true;
    run.foreign_libraries.insert(library);
  }
  if (!entry->second) {
    run.spend_cycles(cost::library_cycles(run.point.machine.core, library_instructions),
                     cost::LibraryCalls);
    return 0;
  }
  if (run.thread().foreign_calls++ == 0) run.thread().foreign_since = host_cycles();
  return 1;
}

/// The simulated core is taken to need as many cycles as the host's.
void call_ends(Execution& run) {
  Thread& thread = run.thread();
  if (--thread.foreign_calls > 0) return;
  const std::uint64_t cycles =
      std::exchange(thread.foreign_cycles, 0) + host_cycles() - thread.foreign_since;
  run.spend_cycles(static_cast<double>(cycles), foreign_cause);
}

void await(Execution& run) {
  run.thread().watches.clear();
  run.thread().polls = run.thread().next_poll = 0;
  if (run.scheduler.roster.active == 1) return;
  control().polled = 1;
  run.scheduler.await_order();
}

/// It may go on for a thirty-second longer than it has waited so far.
void poll(Execution& run) {
  Thread& thread = run.thread();
  if (thread.polls++ < thread.next_poll || run.scheduler.roster.active == 1) return;
  thread.next_poll = thread.polls + thread.polls / 32;
  run.scheduler.await_order();
}

void watch(Execution& run, const char* address, std::size_t bytes) {
  run.thread().watches.push_back({address, {address, bytes}});
}

void spin(Execution& run) {
  run.scheduler.spin(run.call());
  run.thread().watches.clear();
}

void publish(Execution& run) {
  if (run.scheduler.roster.active == 1) return;
  run.scheduler.await_order();
  run.thread().published_s = run.node().clocks.now(run.thread().number);
}

void target(Execution& run) {
  run.notes.insert("`target` regions ran on the machine's own cores, since no device is modelled");
}

/// The start of flang's descriptor of an array. Each dimension follows.
struct Descriptor {
  struct Dimension {
    std::int64_t lower, extent, stride;
  };

  void* address;
  std::size_t element_bytes;
  int version;
  std::uint8_t rank;

  std::int64_t extent(int dimension) const {
    return dimension < rank ? std::max<std::int64_t>(
                                  reinterpret_cast<const Dimension*>(this + 1)[dimension].extent, 0)
                            : 1;
  }
};

std::int64_t elements(const Descriptor* array) {
  std::int64_t count = array->address != nullptr ? 1 : 0;
  for (int dimension = 0; dimension < array->rank; ++dimension) count *= array->extent(dimension);
  return count;
}

std::int64_t products(const Descriptor* left, const Descriptor* right) {
  return elements(left) * right->extent(1);
}

}  // namespace

std::vector<Hook> probe_hooks() {
  return {{"__loopcast_enter", reinterpret_cast<void*>(enter_entry)},
          {"__loopcast_tick", reinterpret_cast<void*>(tick_entry)},
          {"__loopcast_elements", reinterpret_cast<void*>(elements)},
          {"__loopcast_products", reinterpret_cast<void*>(products)},
          hook<call>("__loopcast_call"),
          hook<call_ends>("__loopcast_return"),
          hook<await>("__loopcast_await"),
          hook<poll>("__loopcast_poll"),
          hook<watch>("__loopcast_watch"),
          hook<spin>("__loopcast_spin"),
          hook<publish>("__loopcast_publish"),
          hook<target>("__loopcast_target"),
          hook<thread_copy>("__loopcast_thread_copy")};
}

}  // namespace loopcast::executing
