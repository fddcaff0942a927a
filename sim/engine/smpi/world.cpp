#include "sim/engine/smpi/world.hpp"

#include <fmt/format.h>
#include <smpi/smpi.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <cassert>
#include <climits>
#include <csignal>
#include <simgrid/s4u.hpp>

#include "common/file_descriptor.hpp"
#include "common/text_file.hpp"
#include "sim/engine/smpi/collectives.hpp"
#include "sim/engine/smpi/network.hpp"
#include "sim/engine/start.hpp"

// SMPI's library exports these, but installs no header for them.
// NOLINTBEGIN(readability-identifier-naming)
namespace simgrid::smpi {
class ActorExt {
 public:
  static xbt::Extension<s4u::Actor, ActorExt> EXTENSION_ID;
  MPI_Comm comm_world() const;
};
}  // namespace simgrid::smpi
// NOLINTEND(readability-identifier-naming)

namespace loopcast::engine::smpi {
namespace {

namespace s4u = simgrid::s4u;
using Kind = World::Ending::Kind;

constexpr const char* instance = "program";
constexpr std::array faults{SIGABRT, SIGSEGV, SIGBUS, SIGFPE};

struct Memory {
  s4u::Host* host = nullptr;
  double demand = 0;
};

// Signal handlers and SMPI's callbacks carry no state.
World::Ending ending;
ucontext_t way_out;
std::span<const std::byte> dummy;
std::vector<Memory> memories;
std::vector<s4u::Link*> links;

/// SimGrid cannot unwind its actors from the middle of a call, so they are left as they are.
[[noreturn]] void leave(Kind kind) {
  ending.kind = kind;
  if (kind != Kind::Deadlock && kind != Kind::Finished && !s4u::Actor::is_maestro())
    ending.rank = static_cast<int>(std::strtol(s4u::this_actor::get_cname(), nullptr, 10));
#ifdef __SANITIZE_ADDRESS__
  // Actors are threads here. The way out lies on the first thread's stack, so that one must take
  // it.
  if (gettid() != getpid()) {
    std::signal(SIGUSR1, [](int) { setcontext(&way_out); });
    tgkill(getpid(), getpid(), SIGUSR1);
    for (;;) pause();
  }
#endif
  setcontext(&way_out);
  __builtin_unreachable();
}

void catch_faults() {
  static std::array<char, 1 << 18> stack;
  const stack_t alternate{.ss_sp = stack.data(), .ss_size = stack.size()};
  sigaltstack(&alternate, nullptr);
  struct sigaction action{};
  action.sa_handler = [](int signal) { leave(signal == SIGABRT ? Kind::Aborted : Kind::Crashed); };
  action.sa_flags = SA_ONSTACK;
  for (const int signal : faults) sigaction(signal, &action, nullptr);
}

std::vector<std::string> options_for(const World::Setup& setup) {
  const std::uint64_t eager =
      std::min<std::uint64_t>(setup.machine->network.eager_bytes + 1, INT_MAX);
  std::vector<std::string> options = plain_network;
  options.insert(options.end(),
                 {fmt::format("surf/precision:{}", World::precision), "contexts/stack-size:256",
                  "smpi/simulate-computation:no", "smpi/privatization:no", "smpi/host-speed:1f",
                  "smpi/pedantic:no", "smpi/test:0", "smpi/iprobe:0", "smpi/coll-selector:mpich",
                  fmt::format("smpi/async-small-thresh:{}", eager),
                  fmt::format("smpi/send-is-detached-thresh:{}", eager)});
#ifdef __SANITIZE_ADDRESS__
  // AddressSanitizer is not told of SimGrid's own stacks, and misreads exceptions on them.
  options.insert(options.end(), {"contexts/factory:thread", "contexts/stack-size:2048"});
#endif
  // When two transfers leave their latency at one instant, the lazy solver of SimGrid 3.32 can miss
  // that they share a later link.
  if (setup.contention == "full") options.emplace_back("network/optim:Full");
  return options;
}

void copy_message(smx_activity_t message, void* from, std::size_t bytes) {
  if (static_cast<std::size_t>(static_cast<std::byte*>(from) - dummy.data()) >= dummy.size())
    smpi_comm_copy_buffer_callback(reinterpret_cast<simgrid::kernel::activity::CommImpl*>(message),
                                   from, bytes);
}

void add_memories(const World::Setup& setup, s4u::NetZone& zone) {
  memories.resize(setup.memories);
  for (int index = 0; Memory& memory : memories) {
    const auto capacity = [&](double full, int users) {
      return users < 2 ? full : full * setup.delivered(memory.demand);
    };
    memory.host = zone.create_host(fmt::format("memory {}", index++), 1)
                      ->set_sharing_policy(s4u::Host::SharingPolicy::NONLINEAR, capacity)
                      ->seal();
  }
}

void play(const World::Setup& setup, const std::function<void(int rank)>& body,
          const std::string& log) {
  smpi_init_options();
  s4u::Engine& engine = start_engine(options_for(setup));
  xbt_log_no_loc = 1;  // Or it prints a backtrace.
  xbt_log_control_set(
      fmt::format("root.thres:warning root.fmt:%m%n root.app:file:{}", log).c_str());
  catch_faults();
  const auto [zone, hosts] = build_network(setup);
  add_memories(setup, *zone);
  zone->seal();
  links = engine.get_all_links();
  SMPI_init();
  choose_algorithms(setup.algorithms);
  dummy = setup.dummy;
  smpi_comm_set_copy_data_callback(copy_message);
  const int ranks = static_cast<int>(hosts.size());
  SMPI_app_instance_register(instance, nullptr, ranks);

  int running = ranks;
  for (int rank = 0; rank < ranks; ++rank) {
    const s4u::ActorPtr actor = s4u::Actor::create(std::to_string(rank), hosts[rank], [&, rank] {
      try {
        body(rank);
      } catch (...) {
        ending.thrown = std::current_exception();
      }
      if (ending.thrown) leave(Kind::Thrown);
      if (--running == 0) leave(Kind::Finished);
      // SMPI looks up the sender of a message that is received later.
      s4u::Semaphore::create(0)->acquire();
    });
    actor->set_property("instance_id", instance);
    actor->set_property("rank", std::to_string(rank));
  }
  s4u::Engine::on_deadlock_cb([] { leave(Kind::Deadlock); });
  try {
    engine.run();
  } catch (...) {
    ending.thrown = std::current_exception();
  }
  leave(ending.thrown ? Kind::Thrown : Kind::Deadlock);
}

}  // namespace

World::Ending World::run(const Setup& setup, const std::function<void(int rank)>& body) {
  static const FileDescriptor log(memfd_create("smpi", 0));
  static const std::string path = fmt::format("/proc/self/fd/{}", log.number());
  static bool has_run = false;
  assert(!has_run);
  getcontext(&way_out);
  if (!std::exchange(has_run, true)) play(setup, body, path);
  for (const int signal : faults) std::signal(signal, SIG_DFL);
  std::fflush(nullptr);
  ending.log = read_file(path);
  return ending;
}

/// Until then the variable holds a stand-in, for which SMPI lets short messages overtake long ones.
void World::note_start() {
  MPI_COMM_WORLD =
      s4u::Actor::self()->extension(simgrid::smpi::ActorExt::EXTENSION_ID)->comm_world();
}

double World::now() { return s4u::Engine::get_clock(); }

void World::sleep(double seconds) {
  if (seconds > precision) s4u::this_actor::sleep_for(seconds);
}

void World::stream(int memory, double alone_s, double busy_s) {
  Memory& own = memories.at(memory);
  const double rate = std::min(busy_s / alone_s, 1.0);
  own.demand += rate;
  s4u::this_actor::exec_init(rate * alone_s)->set_host(own.host)->set_bound(rate)->wait();
  own.demand -= rate;
}

bool World::is_transferring() { return std::ranges::any_of(links, &s4u::Link::is_used); }

}  // namespace loopcast::engine::smpi
