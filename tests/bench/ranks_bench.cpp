// Jacobi on many ranks, beside the same sweeps as an MPI program under SimGrid's smpirun. The time
// of each row is that of the whole loopcast command.
#include <fmt/format.h>

#include <thread>

#include "tests/bench/measure.hpp"
#include "tests/support/paths.hpp"

namespace loopcast::bench {
namespace {

constexpr const char* mpi_jacobi = R"(#include <mpi.h>
#include <stdlib.h>
#include <fmt/format.h>
#include <thread>
enum { n = 1024 };
int main(int count, char **arguments) {
  int rank, ranks;
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int rows = n / ranks, sweeps = atoi(arguments[1]);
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
  <cluster id="star" prefix="n" suffix="" radical="0-{}" speed="1Gf" bw="100Gbps" lat="1us"/>
</platform>
)";

Usage predict(int ranks, int side, const std::string& layout) {
  return measure({test::program_path(), "run", "jacobi", "--set", "STEPS=50", "--set",
                  "N=" + std::to_string(side), "--set", "ranks=" + std::to_string(ranks), "--set",
                  "distribute.A.layout=" + layout});
}

/// Start-up is what `show` takes to read the program, and what smpirun takes for no sweep at all.
double beside_smpirun(benchmark::UserCounters& shown) {
  const test::TempDir folder;
  const ProcessOptions there{.folder = folder.path()};
  folder.write("platform.xml", fmt::format(platform, 1023));
  measure({"smpicc", "-O2", folder.write("jacobi.c", mpi_jacobi), "-o", "jacobi"}, there);
  const auto smpirun_s = [&](const char* sweeps) {
    return measure({"smpirun", "-np", "1024", "-platform", "platform.xml", "./jacobi", sweeps},
                   there)
        .cpu_s;
  };
  const Usage ours = predict(1024, 1024, "BLOCK,*");
  const double start_s = measure({test::program_path(), "show", "jacobi"}).cpu_s;
  const double theirs_s = smpirun_s("100");
  const double their_start_s = smpirun_s("0");
  shown["peak_MiB"] = ours.peak_mib;
  shown["start_s"] = start_s;
  shown["smpirun_s"] = theirs_s;
  shown["smpirun_start_s"] = their_start_s;
  shown["speedup"] = (theirs_s - their_start_s) / (ours.cpu_s - start_s);
  shown["speedup_with_start"] = theirs_s / ours.cpu_s;
  return ours.cpu_s;
}

/// One program that calls MPI, under both. Memory is what the host has least left while it runs.
double halo_beside_smpirun(benchmark::UserCounters& shown) {
  const test::TempDir folder;
  const ProcessOptions there{.folder = folder.path()};
  const std::string source = test::source_dir() / "examples/halo.c";
  folder.write("platform.xml", fmt::format(platform, 4095));
  measure({"smpicc", "-O2", source, "-o", "halo"}, there);
  const auto with_memory = [&](const char* name, const std::vector<std::string>& command) {
    const std::uint64_t before = available_memory();
    std::uint64_t least = before;
    std::jthread watcher([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(200)))
        least = std::min(least, available_memory());
    });
    const double cpu_s = measure(command, there).cpu_s;
    watcher = {};
    shown[name] = static_cast<double>(before - least) / (1 << 20);
    return cpu_s;
  };
  const double theirs_s = with_memory(
      "smpirun_MiB", {"smpirun", "-np", "4096", "-platform", "platform.xml", "./halo", "64", "10"});
  const double ours_s =
      with_memory("MiB", {test::program_path(), "run", source, "--set", "ranks=4096", "--set",
                          "ranks_per_node=1", "--", "64", "10"});
  shown["smpirun_s"] = theirs_s;
  shown["times_smpirun"] = ours_s / theirs_s;
  return ours_s;
}

[[maybe_unused]] const bool registered = [] {
  add_row("ranks/1024", beside_smpirun);
  add_row("ranks/mpi-4096", halo_beside_smpirun);
  add_row("ranks/65536", [](auto& shown) {
    const Usage usage = predict(65536, 16384, "BLOCK,BLOCK");
    shown["peak_MiB"] = usage.peak_mib;
    return usage.cpu_s;
  });
  return true;
}();

}  // namespace
}  // namespace loopcast::bench
