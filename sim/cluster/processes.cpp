#include "sim/cluster/processes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <bit>
#include <cassert>
#include <csignal>

#include "common/quantity.hpp"
#include "sim/cluster/packed_result.hpp"

namespace loopcast::cluster {
namespace {

using executing::Port;
using namespace std::chrono_literals;

constexpr int most_ranks = 16384;
constexpr std::uint64_t most_bytes = std::uint64_t{1} << 45, largest_slice = std::uint64_t{1} << 40,
                        smallest_slice = 128 << 20;
constexpr std::uint64_t largest_reserve = 512 << 20;
constexpr auto between_checks = 20ms;
/// The ranks' seeds lie so far apart, so that those of two runs differ too.
constexpr std::uint64_t seed_step = 10'007;

/// A process maps all slices once, and its own a second time.
std::uint64_t slice_bytes_for(int ranks) {
  if (ranks > most_ranks)
    throw Error(
        {}, fmt::format("a program that calls MPI passes the fixed limit of {} ranks", most_ranks),
        "use fewer ranks");
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  const std::uint64_t bytes = std::bit_floor(std::min(
      largest_slice, std::min<std::uint64_t>(most_bytes, addresses.rlim_cur / 2) / (ranks + 2)));
  if (bytes < smallest_slice)
    throw Error({}, fmt::format("{} ranks need more addresses than `ulimit -v` allows", ranks),
                "raise it, or use fewer ranks");
  return bytes;
}

}  // namespace

Processes::Processes(const Point& point, const Placement& placement, const Listeners& listeners,
                     executing::Overlay& files, executing::Streams& streams)
    : point_(point),
      listeners_(listeners),
      streams_(streams),
      ranks_(point.settings.ranks.count),
      slice_bytes_(slice_bytes_for(ranks_)),
      file_(memfd_create("ranks", MFD_CLOEXEC)),
      reserve_bytes_(std::min(available_memory() / 10, largest_reserve)) {
  if (ftruncate(file_.number(), static_cast<off_t>(all().size())) != 0 ||
      mmap(all().data(), all().size(), PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_FIXED_NOREPLACE | MAP_NORESERVE, file_.number(), 0) != all().data())
    throw Error({}, "this host cannot share memory among the ranks: " + last_system_error(),
                "use fewer ranks");
  files.share();
  for (int rank = 0; rank < ranks_; ++rank) {
    Port& own = *new (&port(rank)) Port();
    sem_init(&own.to_rank, 1, 0);
    sem_init(&own.to_cluster, 1, 0);
    try {
      children_.emplace_back([&] { run_rank(rank, placement, files); }, SIGKILL, 0);
    } catch (const Error& error) {
      throw Error({},
                  fmt::format("each rank needs a process, and for rank {} this host {}", rank,
                              error.cause()),
                  "use fewer ranks, or raise `ulimit -u`");
    }
    check_limits({});
  }
}

Processes::~Processes() {
  for (const Child& child : children_) {
    if (child.id() != 0) kill(child.id(), SIGKILL);
  }
  munmap(all().data(), all().size());
}

Port& Processes::port(int rank) const {
  return *reinterpret_cast<Port*>(&all()[slice_bytes_ * rank + arena_bytes()]);
}

long Processes::shift(int rank) const {
  return static_cast<long>(address + slice_bytes_ * rank - executing::Arena::base);
}

/// As under mpirun, only the first rank gets the input.
void Processes::run_rank(int rank, const Placement& placement, executing::Overlay& files) const {
  Port& own = port(rank);
  TEMP_FAILURE_RETRY(sem_wait(&own.to_rank));
  if (rank > 0) dup2(FileDescriptor(open("/dev/null", O_RDONLY)).number(), STDIN_FILENO);
  const int memory = placement.memories[rank];
  const executing::RankPlace place{rank,
                                   placement.nodes[rank],
                                   &own,
                                   {file_.number(), slice_bytes_ * rank, arena_bytes()},
                                   point_.settings.seed,
                                   memory < 0 ? 1 : placement.sharers[memory],
                                   placement.crowding > 1,
                                   dummy()};
  Point point = point_;
  if (std::vector<double>& paces = point.settings.waived.paces; !paces.empty())
    paces = {paces.at(rank)};
  point.machine = placement.machine;
  point.settings.seed += seed_step * rank;
  std::string bytes;
  try {
    bytes = pack_result(executing::run_process(point, {}, files, streams_, &place));
    if (bytes.size() > port_bytes - sizeof own)
      throw Error({}, "the result of a rank is too large", "use fewer threads");
  } catch (const Error& error) {
    bytes = pack_result({.ok = false, .failure = one_line(error)});
  }
  bytes.copy(reinterpret_cast<char*>(&own + 1), bytes.size());
  own.value = std::ssize(bytes);
  own.request = Port::Request::Ended;
  sem_post(&own.to_cluster);
}

void Processes::resume(int rank, const Location& where) {
  assert(children_[rank].id() != 0);  // The rank has not been reaped.
  Port& own = port(rank);
  sem_post(&own.to_rank);
  for (;;) {
    check_limits(where);
    const auto until = std::chrono::nanoseconds(next_check_.time_since_epoch());
    const timespec deadline{until / 1s, (until % 1s).count()};
    if (sem_clockwait(&own.to_cluster, CLOCK_MONOTONIC, &deadline) == 0) break;
    siginfo_t state{};
    waitid(P_PID, children_[rank].id(), &state, WEXITED | WNOHANG | WNOWAIT);
    if (state.si_pid == 0) continue;
    if (sem_trywait(&own.to_cluster) == 0) break;
    throw Error(where,
                fmt::format("the process of rank {} {}, most likely for want of memory", rank,
                            to_string(children_[rank].wait())),
                "use fewer ranks, or make the problem smaller");
  }
  if (own.request == Port::Request::Call || own.request == Port::Request::CatchUp)
    work_ += own.work;
}

Result Processes::take_result(int rank) {
  const Port& own = port(rank);
  assert(own.request == Port::Request::Ended);
  children_[rank].wait();
  return unpack_result(
      {reinterpret_cast<const char*>(&own + 1), static_cast<std::size_t>(own.value)});
}

void Processes::check_limits(const Location& where) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_check_) return;
  next_check_ = now + between_checks;
  streams_.drain();
  if (listeners_.progress) listeners_.progress({.accesses = work_});
  const Settings& settings = point_.settings;
  if (settings.time_limit_s &&
      std::chrono::duration<double>(now - start_).count() > *settings.time_limit_s)
    throw Error(where,
                "the run was stopped after this call, at its time limit of " +
                    format_time(*settings.time_limit_s),
                "raise time_limit, or make the problem smaller");
  struct stat status{};
  fstat(file_.number(), &status);
  const auto bytes = static_cast<std::uint64_t>(status.st_blocks) * 512;
  if (bytes > settings.memory_limit_bytes.value_or(UINT64_MAX))
    throw Error(where,
                "the run was stopped after this call, at its memory limit of " +
                    format_size(*settings.memory_limit_bytes),
                "raise memory_limit, or make the problem smaller");
  if (available_memory() < reserve_bytes_)
    throw Error(
        where,
        fmt::format(
            "this host has too little memory for {} ranks, whose data have filled {} so far",
            ranks_, format_size(bytes)),
        "use fewer ranks, or make the problem smaller");
}

}  // namespace loopcast::cluster
