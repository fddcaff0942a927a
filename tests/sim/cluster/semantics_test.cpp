#include "tests/support/catch.hpp"

#include "tests/sim/cluster/mpi_project.hpp"
#include "tests/support/dice.hpp"

namespace loopcast::test {
namespace {

using Catch::Contains;

TEST_CASE("Messages, datatypes, communicators and windows behave as under a real MPI",
          "[cluster][execute]") {
  const MpiProject project;
  const Json points = project.points("messages.c --set ranks_per_node=2 --sweep ranks=1,3,8");
  for (const Json& point : points) CHECK(point.at("output") == "all checks hold\n");
  const Json real = project.point("messages.c --set ranks=3 --backend native");
  CHECK(real.at("output") == "all checks hold\n");
  CHECK(real.at("messages") == 33);
  for (const char* key : {"messages", "message_bytes"}) CHECK(points[1].at(key) == real.at(key));
}

TEST_CASE("Every algorithm of a collective gives the right data", "[cluster][execute]") {
  const MpiProject project;
  const std::string named = GENERATE(
      "",
      "--set algorithm.broadcast=linear --set algorithm.reduce=linear --set "
      "algorithm.allreduce=ring --set algorithm.allgather=ring --set algorithm.alltoall=pairwise",
      "--set algorithm.broadcast=scatter-ring --set algorithm.reduce=rabenseifner --set "
      "algorithm.allreduce=reduce-broadcast --set algorithm.allgather=recursive-doubling --set "
      "algorithm.alltoall=bruck");
  for (const Json& point : project.points("collectives.c --sweep ranks=1,5,8 " + named))
    CHECK(point.at("output") == "all checks hold\n");
}

TEST_CASE("Random derived datatypes have a real MPI's bounds, and move the same bytes",
          "[cluster][execute][differential]") {
  const MpiProject project;
  project.must("mpicc -O2 datatypes.c -o real");
  const unsigned count = std::min(seeds(60), 400U);
  const std::string real =
      project.must(fmt::format("mpirun --oversubscribe -n 3 ./real {}", count));
  CHECK_THAT(real, Contains("all checks hold"));
  CHECK(project.point(fmt::format("datatypes.c --set ranks=3 -- {}", count)).at("output") == real);
}

TEST_CASE("Grids are balanced, and each of their rows is a grid", "[cluster][execute]") {
  const MpiProject project;
  const Json point = project.run(R"(
int square[2] = {0}, cube[3] = {0}, held[3] = {0, 2, 0};
MPI_Dims_create(36, 2, square); MPI_Dims_create(72, 3, cube); MPI_Dims_create(50, 3, held);
CHECK(square[0] == 6 && square[1] == 6 && cube[0] == 6 && cube[1] == 4 && cube[2] == 3);
CHECK(held[0] == 5 && held[1] == 2 && held[2] == 5);
int sides[2] = {2, 3}, wraps[2] = {0, 1}, kept[2] = {0, 1}, place, from, to, sum;
MPI_Comm grid, row;
MPI_Cart_create(world, 2, sides, wraps, 0, &grid); MPI_Cart_sub(grid, kept, &row);
MPI_Cart_get(row, 1, sides, wraps, &place); MPI_Cart_shift(row, 0, 1, &from, &to);
CHECK(sides[0] == 3 && place == rank % 3 && to == (rank + 1) % 3 && from == (rank + 2) % 3);
MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, row);
CHECK(sum == (rank < 3 ? 3 : 12)); return end();)",
                                 "--set ranks=6");
  CHECK(point.at("output") == "all checks hold\n");
}

TEST_CASE("The data of all ranks on a node must fit into its memory", "[cluster][execute]") {
  const MpiProject project;
  project.write_main("memset(data, 1, sizeof data); MPI_Bcast(data, 1, MPI_CHAR, 0, world);");
  const std::string run = "loopcast run p.c --set ranks=2 --set machine.memory.size=24MiB";
  CHECK_THAT(project.command(run).err, Contains("they take 32 MiB on a node"));
  project.must(run + " --set ranks_per_node=1");
}

TEST_CASE("Fortran calls MPI through mpif.h, mpi and mpi_f08, here and natively",
          "[cluster][execute]") {
  const MpiProject project;
  const std::string input = fmt::format("ring.F90 --set ranks=3 -DINTERFACE={}", GENERATE(0, 1, 2));
  for (const char* backend : {" --backend sim", " --backend native"}) {
    const Json point = project.point(input + backend);
    CHECK(point.at("output") == "all checks hold\n");
    CHECK(point.at("messages") == 6);
  }
}

TEST_CASE("The wrappers stand in for MPI's compilers", "[cluster][execute]") {
  const MpiProject project;
  project.write(
      "own.f90",
      "module own\nuse mpi_f08\ntype(MPI_Comm), parameter :: all = MPI_COMM_WORLD\nend module\n");
  project.write("main.f90",
                "use own\ninteger :: n\ncall MPI_Init()\ncall MPI_Comm_size(all, n)\nprint '(i1)', "
                "n\ncall MPI_Finalize()\nend\n");
  for (const char* step : {"loopcast-cc -O2 -c messages.c", "loopcast-c++ messages.o -o c",
                           "loopcast-fortran -c own.f90", "loopcast-fortran main.f90 own.o -o f"})
    project.must(step);
  CHECK(project.must("mpirun --oversubscribe -n 2 ./c") == "all checks hold\n");
  CHECK(project.must("mpirun --oversubscribe -n 2 ./f") == "2\n2\n");
  CHECK(project.point("./c --set ranks=4").at("output") == "all checks hold\n");
  CHECK(project.point("./f --set ranks=3").at("output") == "3\n3\n3\n");
}

TEST_CASE("Each rank has its own globals and C library, and all share one scratch copy",
          "[cluster][execute]") {
  const MpiProject project;
  project.write("note", "mine");
  project.write("input", "7");
  project.write_main(R"(
srand(5); const int first = rand(); data[0] += rank;
MPI_Barrier(world); srand(5); MPI_Barrier(world);
CHECK(rand() == first && data[0] == rank);
int number = 0;
CHECK(scanf("%d", &number) == (rank == 0 ? 1 : EOF));
if (rank == 0) { FILE* file = fopen("note", "w"); fprintf(file, "%d", number); fclose(file); }
MPI_Barrier(world);
CHECK(fscanf(fopen("note", "r"), "%d", &number) == 1 && number == 7);)");
  for (const char* backend : {"sim", "native"}) {
    project.must(
        fmt::format("sh -c 'loopcast run p.c --set ranks=2 --backend {} < input'", backend));
    CHECK(project.must("cat note") == "mine");
  }
}

TEST_CASE("A deadlock names who waits for whom, and where", "[cluster][execute]") {
  const MpiProject project;
  const std::string both =
      project.failure("MPI_Recv(data, 1, MPI_CHAR, next, 0, world, MPI_STATUS_IGNORE);");
  CHECK_THAT(both, Contains("p.c:5: deadlock: rank 0 waits in MPI_Recv at p.c:5 for rank 1 to "
                            "send; rank 1 waits in MPI_Recv at p.c:5 for rank 0 to send"));
  CHECK_THAT(project.failure("MPI_Send(data, 1 << 20, MPI_CHAR, next, 0, world);"),
             Contains("for rank 1 to receive"));
  CHECK_THAT(project.failure("if (rank == 0) MPI_Barrier(world);"),
             Contains("rank 1, which has ended, to call it"));
  CHECK_THAT(project.failure("MPI_Request r; MPI_Irecv(data, 1, MPI_CHAR, next, 0, world, &r); "
                             "MPI_Waitall(1, &r, MPI_STATUSES_IGNORE);"),
             Contains("MPI_Waitall at p.c:5 for rank 1 to send"));
  CHECK_THAT(project.failure("MPI_Probe(MPI_ANY_SOURCE, 0, world, MPI_STATUS_IGNORE);"),
             Contains("for any rank to send"));
}

TEST_CASE("What goes wrong in an MPI call is one located error", "[cluster][execute]") {
  const MpiProject project;
  const auto [body, cause] = GENERATE(table<std::string, std::string>(
      {{"if (rank == 1) MPI_Abort(world, 9);", "on rank 1, MPI_Abort ends the program with code 9"},
       {"if (rank) MPI_Recv(data, 1, MPI_CHAR, 0, 0, world, MPI_STATUS_IGNORE); else "
        "MPI_Send(data, 2, MPI_CHAR, 1, 0, world);",
        "truncated"},
       {"MPI_Send(data, 1, MPI_CHAR, 2, 0, world);", "MPI_Send fails with MPI_ERR_RANK"},
       {"MPI_Send(data, 1, world, 0, 0, MPI_CHAR);", "no MPI_Datatype"},
       {"MPI_Bcast((void*)8, 1, MPI_CHAR, 0, world);", "not of the program's own data"},
       {"MPI_Comm c; MPI_Intercomm_merge(world, 0, &c);", "SMPI does not have it"},
       {"MPI_File f; MPI_File_open(world, \"x\", MPI_MODE_RDONLY, MPI_INFO_NULL, &f);",
        "no file system"},
       {"int d[2] = {2, 2}; MPI_Comm c; MPI_Cart_create(world, 2, d, d, 0, &c);",
        "a grid of 4 ranks, and there are 2"},
       {"MPI_Request r; MPI_Iexscan(data, data + 8, 1, MPI_INT, MPI_PROD, world, &r);",
        "only with MPI_SUM"},
       {"if (rank == 1) *(volatile int*)0 = 1;", "on rank 1, the program crashed"}}));
  CHECK_THAT(project.failure(body), Catch::StartsWith("p.c:5: ") && Contains(cause));
}

TEST_CASE("Ranks keep to the limits of memory and time together", "[cluster][execute]") {
  const MpiProject project;
  CHECK_THAT(
      project.failure(
          "memset(data, rank + 1, sizeof data); for (;;) MPI_Bcast(data, 1, MPI_CHAR, 0, world);",
          "--set ranks=4 --set memory_limit=40MiB"),
      Contains("memory limit"));
  CHECK_THAT(
      project.failure("for (volatile long i = 0;; i++) {}", "--set ranks=2 --set time_limit=200ms"),
      Contains("time limit"));
  project.write("serial.cpp", "int main() {}");
  CHECK_THAT(project.command("loopcast run serial.cpp --set ranks=2").err,
             Contains("executed without MPI"));
}

}  // namespace
}  // namespace loopcast::test
