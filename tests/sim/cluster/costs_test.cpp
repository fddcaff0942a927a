#include "tests/support/catch.hpp"

#include "tests/sim/cluster/mpi_project.hpp"

namespace loopcast::test {
namespace {

using Catch::Contains;

/// What the program prints.
double printed(const Json& point) { return std::stod(point.at("output").get<std::string>()); }

std::string timed(const std::string& code, int rank = 0) {
  return fmt::format(
      R"(MPI_Barrier(world); const double start = MPI_Wtime(); {} if (rank == {}) printf("%.9g", MPI_Wtime() - start);)",
      code, rank);
}

Json call_of(const Json& point, const char* function) {
  return row_with(point.at("distributed").at("by_call"), "function", function);
}

constexpr const char* stream =
    "static double a[1 << 20]; for (int t = 0; t < 3; t++) for (int i = 0; i < 1 << 20; i++) a[i] "
    "+= t; data[0] = a[ranks];";

TEST_CASE("A ping-pong takes its latencies and its sizes over the bandwidth",
          "[cluster][execute]") {
  const MpiProject project;
  const int bytes = GENERATE(8, 1000, 1'000'000);
  project.write_main(timed(fmt::format(R"(for (int i = 0; i < 200; i++) {{
if (rank == i % 2) MPI_Send(data, {0}, MPI_CHAR, next, 0, world);
else MPI_Recv(data, {0}, MPI_CHAR, last, 0, world, MPI_STATUS_IGNORE); }})",
                                       bytes)));
  for (const Json& point : project.points(fmt::format(
           "p.c {} --set ranks=2 --sweep ranks_per_node=1,2 --sweep contention=full,queued,none",
           plain_cluster))) {
    const bool apart = point.at("nodes_used") == 2;
    CHECK(printed(point) ==
          Approx(200 * (apart ? 2e-6 + bytes / 1e9 : 1e-6 + bytes / 4e9)).epsilon(0.02));
    CHECK(point.at("messages") == 200);
    CHECK(point.at("message_bytes") == 200 * bytes);
  }
}

TEST_CASE("A halo exchange costs the same by hand as with distributed arrays",
          "[cluster][execute]") {
  const MpiProject project;
  const int n = GENERATE(64, 4096);
  project.write("arrays.yaml", fmt::format(R"(code: |
  double a[4][{0}], b[4][{0}];
  void sweep(void) {{
    for (int t = 0; t < 20; t++) {{
      for (int i = 1; i < 3; i++) for (int j = 0; j < {0}; j++) b[i][j] = a[i - 1][j] + a[i + 1][j];
      for (int i = 1; i < 3; i++) for (int j = 0; j < {0}; j++) a[i][j] = b[i][j];
    }}
  }}
distribute:
  a: {{layout: "BLOCK, *"}}
  b: {{align: a}}
)",
                                           n));
  const std::string flags =
      " --machine hdr-cluster --set ranks=2 --set ranks_per_node=1 --set "
      "'machine.network.library.exchange=0 cycles'";
  const Json arrays = project.point("arrays.yaml --set strategy=compiled" + flags);
  const Json by_hand =
      project.run(fmt::format(R"(for (int t = 0; t < 20; t++) {{ MPI_Request both[2];
MPI_Irecv(data, {0}, MPI_DOUBLE, next, 0, world, both); MPI_Isend(data + (1 << 20), {0}, MPI_DOUBLE, next, 0, world, both + 1);
MPI_Waitall(2, both, MPI_STATUSES_IGNORE); }})",
                              n),
                  flags);
  // In each of 20 steps, each of 2 ranks sends one row of doubles.
  CHECK(by_hand.at("message_bytes") == 20 * 2 * n * 8);
  CHECK(arrays.at("message_bytes") == 20 * 2 * n * 8);
  CHECK(by_hand.at("communicate_s").get<double>() ==
        Approx(arrays.at("communicate_s").get<double>()).epsilon(0.03));
}

// SimGrid's default solver lets the last two messages pass at 1 ms, as if nothing else went to
// rank 2.
TEST_CASE("Transfers that start at one instant share their later links", "[cluster][execute]") {
  const MpiProject project;
  const Json point =
      project.run(R"(MPI_Request r[6];
if (rank > 2) MPI_Send(data, 10000000, MPI_CHAR, 2, 0, world);
if (rank == 0) { usleep(1000); MPI_Isend(data, 1000000, MPI_CHAR, 2, 0, world, r); MPI_Isend(data, 1000000, MPI_CHAR, 1, 0, world, r + 1); MPI_Waitall(2, r, MPI_STATUSES_IGNORE); }
if (rank == 1) MPI_Recv(data, 1000000, MPI_CHAR, 0, 0, world, MPI_STATUS_IGNORE);
if (rank == 2) { for (int i = 0; i < 6; i++) MPI_Irecv(data, 10000000, MPI_CHAR, i ? i + 2 : 0, 0, world, r + i);
MPI_Wait(r, MPI_STATUS_IGNORE); printf("%.9g", MPI_Wtime()); MPI_Waitall(6, r, MPI_STATUSES_IGNORE); })",
                  std::string(plain_cluster) + " --set ranks=8 --set ranks_per_node=1");
  CHECK(printed(point) == Approx(7.002e-3).epsilon(1e-3));
}

TEST_CASE("Messages queue for the links and the memory that they share", "[cluster][execute]") {
  const MpiProject project;
  project.write_main(
      timed("MPI_Request r[4]; if (rank > 0) MPI_Send(data, 1000000, MPI_CHAR, 0, 0, world); else "
            "{ for (int i = 0; i < 4; i++) "
            "MPI_Irecv(data, 1000000, MPI_CHAR, i + 1, 0, world, r + i); MPI_Waitall(4, r, "
            "MPI_STATUSES_IGNORE); }"));
  const std::string input = fmt::format("p.c {} --set ranks=5 ", plain_cluster);
  const Json apart =
      project.points(input + "--set ranks_per_node=1 --sweep contention=full,queued,sender");
  for (int level = 0; level < 3; ++level)
    CHECK(printed(apart[level]) == Approx(level < 2 ? 4e-3 : 1e-3).epsilon(0.01));
  CHECK(printed(project.point(input)) == Approx(0.25e-3).epsilon(0.01));
  CHECK(printed(project.point(input + "--set machine.network.node.total_bandwidth=8GB/s")) ==
        Approx(0.5e-3).epsilon(0.01));
}

TEST_CASE("A collective's algorithm follows its size, or the setting", "[cluster][execute]") {
  const MpiProject project;
  const auto messages = [&](int count, const std::string& flags) {
    return project
        .run(fmt::format("MPI_Allreduce(MPI_IN_PLACE, data, {}, MPI_INT, MPI_SUM, world);", count),
             "--set ranks=8 " + flags)
        .at("collective_messages");
  };
  CHECK(messages(8, "") == 8 * 3);
  CHECK(messages(8000, "") == 8 * 2 * 3);
  CHECK(messages(8, "--set algorithm.allreduce=reduce-broadcast") == 2 * 7);
}

TEST_CASE("Time in a call is split into waiting for a late partner and transfer",
          "[cluster][execute]") {
  const MpiProject project;
  const Json point = project.run(
      R"(if (rank == 0) { usleep(3000); MPI_Send(data, 1000000, MPI_CHAR, 1, 0, world); usleep(5000); }
else MPI_Recv(data, 1000000, MPI_CHAR, 0, 0, world, MPI_STATUS_IGNORE);
MPI_Barrier(world);)",
      std::string(plain_cluster) + " --set ranks=2 --set ranks_per_node=1 --trace t.prv");
  // These are means over the two ranks.
  const Json receive = call_of(point, "MPI_Recv");
  CHECK(receive.at("line") == 6);
  CHECK(receive.at("wait_s").get<double>() == Approx(3e-3 / 2).epsilon(0.01));
  CHECK(receive.at("communicate_s").get<double>() == Approx(4e-3 / 2).epsilon(0.01));
  CHECK(call_of(point, "MPI_Send").at("compute_s").get<double>() == Approx(3e-3 / 2).epsilon(0.01));
  CHECK(call_of(point, "MPI_Send").at("wait_s").get<double>() < 1e-6);
  CHECK(call_of(point, "MPI_Barrier").at("wait_s").get<double>() == Approx(5e-3 / 2).epsilon(0.01));
  CHECK(time_in(point, "waiting for messages") == Approx(8e-3 / 2).epsilon(0.01));
  const Json pair = point.at("distributed").at("by_pair").at(0);
  CHECK((pair.at("from") == 0 && pair.at("to") == 1 && pair.at("bytes") == 1000000));
  CHECK(pair.at("wait_s").get<double>() == Approx(3e-3).epsilon(0.01));
  CHECK_THAT(project.must("grep ^3: t.prv"), Contains(":1000000:"));
  project.must("loopcast run p.c --set ranks=2 --trace t.otf2");
  CHECK_THAT(project.must("otf2-print t.otf2"),
             Contains("MPI_SEND") && Contains("MPI_RECV") && Contains("MPI_Barrier"));
}

TEST_CASE("Polling for a message takes as long as waiting for it", "[cluster][execute]") {
  const MpiProject project;
  const Json point = project.run(
      timed(
          "if (rank) { sleep(2); MPI_Send(data, 1, MPI_CHAR, 0, 0, world); } "
          "else for (int found = 0; !found;) MPI_Iprobe(1, 0, world, &found, MPI_STATUS_IGNORE);"),
      "--set ranks=2");
  CHECK(printed(point) == Approx(2).epsilon(0.01));
}

TEST_CASE("Ranks fill nodes, and contend for memory only while they use it", "[cluster][execute]") {
  const MpiProject project;
  const std::string flags =
      "--machine hdr-cluster --set machine.caches.L3.size=1MiB --set machine.memory.page_fault=0s "
      "--set ranks=8 ";
  const Json apart = project.run(stream, flags + "--set ranks_per_node=1");
  const Json together = project.point("p.c " + flags);
  CHECK(apart.at("nodes_used") == 8);
  CHECK(together.at("nodes_used") == 1);
  // All eight are in one domain, which gives 45 GB/s.
  CHECK(together.at("time_s").get<double>() ==
        Approx(together.at("memory_bytes").get<double>() / 45e9).epsilon(0.05));
  CHECK(together.at("time_s").get<double>() > 3 * apart.at("time_s").get<double>());
  const Json alone = project.run(fmt::format("if (rank == 0) {{ {} }}", stream), flags);
  CHECK(alone.at("time_s").get<double>() == Approx(apart.at("time_s").get<double>()).epsilon(0.1));
  CHECK(alone.at("load_balance").get<double>() == Approx(1.0 / 8).epsilon(0.02));
}

TEST_CASE("Ranks and threads combine", "[cluster][execute]") {
  const MpiProject project;
  project.write_main(R"(int all = 0;
#pragma omp parallel
#pragma omp single
{ all = omp_get_num_threads(); MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_SUM, world); }
if (rank == 0) printf("%d", all);)",
                     "int omp_get_num_threads(void);");
  const std::string input = "p.c --machine archer2 --set ranks=6 --set threads=32";
  const Json point = project.point(input);
  CHECK(point.at("output") == "192");
  CHECK(point.at("nodes_used") == 2);
  CHECK(point.at("by_thread").size() == 192);
  CHECK(project.point(input) == point);
  CHECK_THAT(project.must("loopcast run " + input), Contains("6 on 2 nodes"));
}

}  // namespace
}  // namespace loopcast::test
