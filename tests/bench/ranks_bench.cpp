// Jacobi on many ranks, beside the same sweeps as an MPI program under SimGrid's smpirun. The time
// of each row is the CPU time of the whole loopcast command.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <sstream>
#include <stdexcept>

#include "common/process.hpp"
#include "tests/support/paths.hpp"

namespace loopcast {
namespace {

constexpr const char* mpi_jacobi = R"(#include <mpi.h>
#include <stdlib.h>
enum { n = 1024, sweeps = 100 };
int main(int count, char **arguments) {
  int rank, ranks;
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int rows = n / ranks;
  const int up = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int down = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  double (*a)[n] = calloc(rows + 2, sizeof *a), (*b)[n] = calloc(rows + 2, sizeof *b);
  for (int sweep = 0; sweep < sweeps; sweep++) {
    MPI_Request requests[4];
    MPI_Irecv(a[0], n, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(a[rows + 1], n, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(a[1], n, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(a[rows], n, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (int i = 1 + (rank == 0); i <= rows - (rank + 1 == ranks); i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = 0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
    double (*old)[n] = a;
    a = b, b = old;
  }
  return MPI_Finalize();
}
)";

/// The catalog's `generic`: one switch.
constexpr const char* platform = R"(<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="star" prefix="n" suffix="" radical="0-1023" speed="1Gf" bw="100Gbps" lat="1us"/>
</platform>
)";

struct Usage {
  double cpu_s = 0, peak_mib = 0;
};

/// From a process of its own, so that the peak is this command's.
Usage measure(const std::vector<std::string>& command, const std::string& folder = "") {
  const ForkedResult result = run_forked([&] {
    const ProcessResult run = run_program(command, {.folder = folder});
    if (!run.ending.ok()) throw std::runtime_error(run.err);
    rusage used{};
    getrusage(RUSAGE_CHILDREN, &used);
    const double cpu_s = static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                         1e-6 * static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
    return std::to_string(cpu_s) + ' ' + std::to_string(used.ru_maxrss / 1024);
  });
  if (!result.ok()) throw std::runtime_error(command[0] + " failed: " + result.failure);
  Usage usage;
  std::istringstream(result.value) >> usage.cpu_s >> usage.peak_mib;
  return usage;
}

Usage predict(benchmark::State& state, int ranks, int side, const std::string& layout) {
  const Usage usage =
      measure({test::program_path(), "run", "jacobi", "--set", "STEPS=50", "--set",
               "N=" + std::to_string(side), "--set", "ranks=" + std::to_string(ranks), "--set",
               "distribute.A.layout=" + layout});
  state.SetIterationTime(usage.cpu_s);
  state.counters["peak_MiB"] = usage.peak_mib;
  return usage;
}

void beside_smpirun(benchmark::State& state) {
  for ([[maybe_unused]] auto round : state) {
    const test::TempDir folder;
    folder.write("platform.xml", platform);
    measure({"smpicc", "-O2", folder.write("jacobi.c", mpi_jacobi), "-o", "jacobi"}, folder.path());
    const Usage theirs =
        measure({"smpirun", "-np", "1024", "-platform", "platform.xml", "./jacobi"}, folder.path());
    state.counters["smpirun_s"] = theirs.cpu_s;
    state.counters["speedup"] = theirs.cpu_s / predict(state, 1024, 1024, "BLOCK,*").cpu_s;
  }
}

void at_scale(benchmark::State& state) {
  for ([[maybe_unused]] auto round : state) predict(state, 65536, 16384, "BLOCK,BLOCK");
}

BENCHMARK(beside_smpirun)
    ->Name("ranks/1024")
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(at_scale)
    ->Name("ranks/65536")
    ->Iterations(1)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace loopcast
