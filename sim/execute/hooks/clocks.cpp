// The program's clocks, which read simulated time.
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <unistd.h>

#include <cmath>
#include <ctime>

#include "sim/execute/hooks/hooks.hpp"

namespace loopcast::executing {
namespace {

/// The date is the same in every run, but for the seed, so that `srand(time(0))` follows that.
constexpr std::time_t epoch = 1'700'000'000;
/// A reading of the kernel's clock, without a system call.
constexpr double reading_cycles = 60;
/// A thread that reads the time more often would cut the team's traffic into too many pieces.
constexpr double shortest_settled = 20e-6;

double elapsed_s(Execution& run) {
  run.scheduler.pause();
  if (run.scheduler.roster.active > 1 &&
      run.node().clocks.unsettled_s(run.thread().number) > shortest_settled) {
    run.scheduler.await_order(true);
    run.scheduler.on_each_node([](node::Node& on, node::Thread&) { on.team.settle(); });
  }
  run.has_read_clock = true;
  if (!run.shares_clock) run.scheduler.followers.give_up();
  if (run.before_clock) run.before_clock();
  run.spend_cycles(reading_cycles, cost::LibraryCalls);
  return run.scheduler.now();
}

/// The workers use their cores for as long as a region lasts, waiting or not.
double processor_s(Execution& run) {
  const double now_s = elapsed_s(run);
  return now_s + run.workers_s + (run.scheduler.roster.active - 1) * (now_s - run.region_began_s);
}

timespec to_timespec(double seconds, std::time_t from = 0) {
  const auto nanoseconds = static_cast<long>(seconds * 1e9);
  return {from + nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
}

timespec date(Execution& run) {
  return to_timespec(elapsed_s(run), epoch + static_cast<std::time_t>(run.date_seed % 100'000'000));
}

timeval in_microseconds(const timespec& time) { return {time.tv_sec, time.tv_nsec / 1000}; }

int get_time(Execution& run, clockid_t clock, timespec* time) {
  *time = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI
              ? date(run)
              : to_timespec(clock == CLOCK_PROCESS_CPUTIME_ID ? processor_s(run) : elapsed_s(run));
  return 0;
}

int get_time_in_base(Execution& run, timespec* time, int base) {
  *time = date(run);
  return base;
}

int get_time_of_day(Execution& run, timeval* time, struct timezone* zone) {
  if (time != nullptr) *time = in_microseconds(date(run));
  if (zone != nullptr) *zone = {};
  return 0;
}

std::time_t get_seconds(Execution& run, std::time_t* copy) {
  const std::time_t seconds = date(run).tv_sec;
  if (copy != nullptr) *copy = seconds;
  return seconds;
}

int get_milliseconds(Execution& run, timeb* time) {
  const timespec now = date(run);
  *time = {now.tv_sec, static_cast<unsigned short>(now.tv_nsec / 1'000'000)};
  return 0;
}

std::clock_t get_clock(Execution& run) {
  return static_cast<std::clock_t>(processor_s(run) * CLOCKS_PER_SEC);
}

std::clock_t get_times(Execution& run, tms* used) {
  const auto ticks = [](double seconds) {
    return static_cast<std::clock_t>(seconds * static_cast<double>(sysconf(_SC_CLK_TCK)));
  };
  if (used != nullptr) *used = {.tms_utime = ticks(processor_s(run))};
  return ticks(elapsed_s(run));
}

int get_usage(Execution& run, int who, rusage* used) {
  *used = {};
  if (who != RUSAGE_CHILDREN)
    used->ru_utime =
        in_microseconds(to_timespec(who == RUSAGE_SELF ? processor_s(run) : elapsed_s(run)));
  return 0;
}

std::uint64_t get_cycles(Execution& run) {
  return static_cast<std::uint64_t>(elapsed_s(run) * run.point.machine.core.clock_hz);
}

double resolution_s() { return 1e-9; }

int sleep_for(Execution& run, double seconds) {
  run.scheduler.pause();
  run.spend(seconds, "sleeping", ThreadState::Synchronizing);
  run.scheduler.await_order();
  return 0;
}

double seconds_of(const timespec& time) {
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

int sleep_seconds(Execution& run, unsigned seconds) { return sleep_for(run, seconds); }
int sleep_microseconds(Execution& run, unsigned microseconds) {
  return sleep_for(run, 1e-6 * microseconds);
}
int sleep_nanoseconds(Execution& run, const timespec* time) {
  return sleep_for(run, seconds_of(*time));
}

int sleep_on_clock(Execution& run, clockid_t clock, int flags, const timespec* time) {
  timespec now{};
  if ((flags & TIMER_ABSTIME) != 0) get_time(run, clock, &now);
  return sleep_for(run, seconds_of({time->tv_sec - now.tv_sec, time->tv_nsec - now.tv_nsec}));
}

}  // namespace

std::vector<Hook> clock_hooks() {
  return {hook<elapsed_s>("omp_get_wtime"),
          {"omp_get_wtick", reinterpret_cast<void*>(resolution_s)},
          hook<elapsed_s>("MPI_Wtime"),
          hook<elapsed_s>("PMPI_Wtime"),
          hook<elapsed_s>("mpi_wtime_"),
          {"MPI_Wtick", reinterpret_cast<void*>(resolution_s)},
          {"PMPI_Wtick", reinterpret_cast<void*>(resolution_s)},
          {"mpi_wtick_", reinterpret_cast<void*>(resolution_s)},
          hook<get_time>("clock_gettime"),
          hook<get_time_in_base>("timespec_get"),
          hook<get_time_of_day>("gettimeofday"),
          hook<get_seconds>("time"),
          hook<get_milliseconds>("ftime"),
          hook<get_clock>("clock"),
          hook<get_times>("times"),
          hook<get_usage>("getrusage"),
          hook<get_cycles>("__loopcast_cycles"),
          hook<sleep_seconds>("sleep"),
          hook<sleep_microseconds>("usleep"),
          hook<sleep_nanoseconds>("nanosleep"),
          hook<sleep_on_clock>("clock_nanosleep")};
}

}  // namespace loopcast::executing
