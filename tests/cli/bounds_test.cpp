// The rules of `advise` for executed programs. Each program has one fault, unless MENDED is set.
#include <nlohmann/json.hpp>

#include "tests/cli/patient.hpp"

using namespace loopcast;
using namespace loopcast::test;
using Catch::Matchers::Contains;

namespace {

struct Executed : Patient {
  /// The rule comes first, and is silent once mended. If it gives a bound, the mended program
  /// gains no more than that, but for a tenth of the time.
  CsvRow check(const std::string& rule, int line, const Words& sets = {}) {
    flags = {"--set", "method=execute"};
    for (const std::string& set : sets) flags.insert(flags.end(), {"--set", set});
    const std::string text = code;
    code = "#define MENDED 0\n" + text;
    CsvRow row = first(rule, line + 1);
    const std::string mended = "#define MENDED 1\n" + text;
    CHECK_FALSE(advises(rule, mended));
    const double mended_s = std::stod(loopcast_csv(command("run", mended)).at(0).at("time_s"));
    CHECK(mended_s < 0.9 * std::stod(row.at("before_s")));
    CHECK(mended_s > std::stod(row.at("time_s")) - 0.1 * std::stod(row.at("before_s")));
    return row;
  }
};

std::string with_mpi(const std::string& body) {
  return R"(#include <mpi.h>
double work(int n) { volatile double x = 1; while (n-- > 0) x = x * 0.5 + 1; return x; }
int main(int argc, char **argv) {
  int rank, size; double data[400] = {0};
  MPI_Init(&argc, &argv); MPI_Comm_rank(MPI_COMM_WORLD, &rank); MPI_Comm_size(MPI_COMM_WORLD, &size);
)" + body +
         "\nMPI_Finalize();\n}\n";
}

const Words cluster{"machine=hdr-cluster", "machine.network.startup=0 s", "ranks=4"};

}  // namespace

TEST_CASE_METHOD(Executed, "false sharing in an executed program gets a bound",
                 "[advise][execute]") {
  code = R"(#include <omp.h>
volatile long seen[64];
int main(void) {
#pragma omp parallel
  for (int i = 0; i < 200000; i++) seen[omp_get_thread_num() * (MENDED ? 8 : 1)] += i;
})";
  CHECK(check("false sharing", 5, {"threads=4"}).at("at_most") == "1");
}

TEST_CASE_METHOD(Patient, "false sharing that the compiler removes is not advised against",
                 "[advise][execute]") {
  code = R"(#include <omp.h>
double slot[64];
int main(void) {
#pragma omp parallel
  {
    int me = omp_get_thread_num();
#pragma omp for
    for (int i = 0; i < 400000; i++) slot[me] += i * 0.5;
  }
})";
  flags = {"--set", "threads=4"};
  CHECK_FALSE(advises("false sharing", code));
  flags.insert(flags.end(), {"--set", "cflags=-O0"});
  first("false sharing", 8);
}

TEST_CASE_METHOD(Executed, "threads that queue for rand get states of their own",
                 "[advise][execute]") {
  code = R"(#include <stdlib.h>
long sum;
int main(void) {
#pragma omp parallel reduction(+ : sum)
  for (unsigned i = 0, seed = 1; i < 50000; i++) sum += MENDED ? rand_r(&seed) : rand();
})";
  check("contended rand", 5, {"threads=4"});
}

TEST_CASE_METHOD(Executed, "a contended lock in C++ gets a bound", "[advise][execute]") {
  name = "p.cpp";
  code = R"(#include <cmath>
double sum;
int main() {
#pragma omp parallel
  { double own = 0;
    for (int i = 0; i < 20000; i++) {
      own += std::sin(i);
      if (MENDED && i < 19999) continue;
#pragma omp critical
      sum += own;
  } }
})";
  check("contended lock", 6, {"threads=8"});
}

TEST_CASE_METHOD(Executed, "a block that is allocated in each step is hoisted",
                 "[advise][execute]") {
  code = R"(#include <stdlib.h>
int main(void) {
  char *volatile block = 0;
  for (int step = 0; step < 30; step++) {
    if (!MENDED || step == 0) block = malloc(40 << 20);
    for (int i = 0; i < 4 << 20; i += 64) block[i] = step;
    if (!MENDED) free(block);
  }
})";
  CHECK_THAT(check("allocation", 4, {"machine.memory.page_fault=2 us"}).at("evidence"),
             Contains("60 times"));
}

TEST_CASE_METHOD(Executed, "a division by the same number becomes a product", "[advise][execute]") {
  code = R"(double x[1000]; volatile double given = 3;
int main(void) {
  for (int step = 0; step < 1000; step++) {
    const double by = given, inverse = 1 / by;
    for (int i = 0; i < 1000; i++) x[i] = MENDED ? (x[i] + 1) * inverse : (x[i] + 1) / by;
  }
})";
  check("divides", 5);
}

TEST_CASE_METHOD(Executed, "a branch on shuffled data is named", "[advise][execute]") {
  code = R"(#include <stdlib.h>
int in[30000], out[30000];
int main(void) {
  for (int i = 0; i < 30000; i++) in[i] = MENDED ? i / 300 : rand() % 100;
  for (int pass = 0; pass < 40; pass++)
    for (int i = 0, n = 0; i < 30000; i++) if (in[i] >= 50) out[n++] = in[i];
})";
  check("mispredicted branches", 6);
}

TEST_CASE_METHOD(Executed, "a loop that is called from two places is blamed once",
                 "[advise][execute]") {
  code = R"(#include <stdlib.h>
int in[30000], out[30000];
__attribute__((noinline)) void pick(void) {
  for (int i = 0, n = 0; i < 30000; i++) if (in[i] >= 50) out[n++] = in[i];
}
int main(void) {
  for (int i = 0; i < 30000; i++) in[i] = rand() % 100;
  pick();
  for (int pass = 0; pass < 40; pass++) pick();
})";
  flags = {"--set", "method=execute"};
  CHECK(first("mispredicted branches", 4).at("flags") ==
        "--set loops.pick:4.without=mispredictions");
}

TEST_CASE_METHOD(Executed, "a plan does not make loops serial because a bound has made that free",
                 "[advise][execute]") {
  code = R"(double a[20000]; volatile double x = 1;
int main(void) {
  for (int i = 0; i < 1000000; i++) x = x * 0.5 + 1;
  for (int pass = 0; pass < 200; pass++) {
#pragma omp parallel for
    for (int i = 0; i < 20000; i++) a[i] = a[i] / (pass + 2) + 1;
  }
  return a[7] < 0;
})";
  flags = {"--set",         "method=execute", "--set",    "threads=4",
           "--time-budget", "10min",          "--format", "json"};
  const auto plan = nlohmann::json::parse(run_loopcast(command("advise", code)).out).at("plan");
  CHECK(plan.at(0).at("rule") == "serial share");
  CHECK_THAT(plan.dump(), !Contains("threads=1"));
}

TEST_CASE_METHOD(Executed, "a Fortran loop that runs across columns is named",
                 "[advise][execute]") {
  name = "p.F90";
  code = R"(program p
  real(8), save, volatile :: a(900, 900)
  do i = 1, 900
    do j = 1, 900
      if (MENDED == 1) a(j, i) = a(j, i) + j
      if (MENDED == 0) a(i, j) = a(i, j) + j
    end do
  end do
end)";
  check("strided loop", 4,
        {"machine=xeon-6148", "machine.memory.page_fault=0 s", "machine.memory.huge_page_fault=0 s",
         "machine.caches.L2.size=64 KiB"});
}

TEST_CASE_METHOD(Executed, "a loop that stays scalar comes with LLVM's reason",
                 "[advise][execute]") {
  code = R"(float x[4096], sum;
int main(void) {
  for (int step = 0; step < 300; step++) {
    float own = x[step] = step;
#if MENDED
#pragma omp simd reduction(+ : own)
#endif
    for (int i = 0; i < 4096; i++) own += x[i] * x[i];
    sum += own;
  }
})";
  CHECK_THAT(check("not vectorized", 8).at("evidence"), Contains("reorder floating-point"));
}

TEST_CASE_METHOD(Executed, "tasks that are over at once are made larger", "[advise][execute]") {
  code = R"(long fib(int n) {
  if (n < (MENDED ? 20 : 2)) return n < 2 ? n : fib(n - 1) + fib(n - 2);
  long a, b;
#pragma omp task shared(a)
  a = fib(n - 1);
  b = fib(n - 2);
#pragma omp taskwait
  return a + b;
}
int main(void) {
#pragma omp parallel
#pragma omp single
  { volatile long all = fib(24); }
})";
  // fib(24) makes fib(25) - 1 calls that are no leaves.
  CHECK_THAT(check("tasks too small", 4, {"threads=4"}).at("evidence"), Contains("75 k tasks"));
}

TEST_CASE_METHOD(Executed, "the serial share is bounded by Amdahl's law", "[advise][execute]") {
  code = R"(#include <math.h>
double x[40000], y[40000];
int main(void) {
#if MENDED
#pragma omp parallel for
#endif
  for (int i = 0; i < 40000; i++) x[i] = sin(i);
#pragma omp parallel for
  for (int i = 0; i < 40000; i++) y[i] = sin(i);
})";
  // From 1 + 1/4 to 1/4 + 1/4.
  const CsvRow row = check("serial share", 7, {"threads=4"});
  CHECK(std::stod(row.at("gain")) == Approx(0.6).margin(0.03));
  CHECK_THAT(row.at("evidence"), Contains("one of them works alone; serial loops take"));
}

TEST_CASE_METHOD(Patient, "pages that one thread has touched are interleaved",
                 "[advise][execute]") {
  code = R"(double a[1 << 21];
int main(void) {
  for (int i = 0; i < 1 << 21; i += 512) a[i] = 1;
  for (int step = 0; step < 12; step++)
#pragma omp parallel for
    for (int i = 0; i < 1 << 21; i++) a[i] += step;
})";
  flags = {"--machine", "origin2000",
           "--set",     "threads=16",
           "--set",     "method=execute",
           "--set",     "machine.caches.L2.size=256 KiB",
           "--set",     "machine.memory.page_fault=0 s"};
  CHECK(first("remote pages", 6).at("flags") == "--set pages=interleaved");
}

TEST_CASE_METHOD(Executed, "ranks with unequal work are named", "[advise][execute][mpi]") {
  code = with_mpi("work(MENDED ? 250000 : 100000 * (rank + 1));\nMPI_Barrier(MPI_COMM_WORLD);");
  // The mean is 2.5 of the longest's 4.
  CHECK(std::stod(check("rank imbalance", 7, cluster).at("gain")) == Approx(0.375).margin(0.02));
}

TEST_CASE_METHOD(Executed, "ranks that wait for each other in turn are named",
                 "[advise][execute][mpi]") {
  code = with_mpi(R"(if (MENDED) work(200000);
if (rank > 0) MPI_Recv(data, 1, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
if (!MENDED) work(200000);
if (rank < size - 1) MPI_Send(data, 1, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD);)");
  CHECK(std::stod(check("late partners", 7, cluster).at("gain")) == Approx(0.75).margin(0.02));
}

TEST_CASE_METHOD(Executed, "many small messages are packed", "[advise][execute][mpi]") {
  code = with_mpi(R"(for (int i = 0; i < (MENDED ? 1 : 400); i++)
  MPI_Sendrecv_replace(data + i, MENDED ? 400 : 1, MPI_DOUBLE, rank ^ 1, 0, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
work(50000);)");
  CHECK_THAT(check("small messages", 7, cluster).at("evidence"), Contains("1.6 k messages of 8 B"));
}

TEST_CASE_METHOD(Patient, "threads that a program does not use become ranks",
                 "[advise][execute][mpi]") {
  code = with_mpi("data[0] = work(1600000 / size);\nMPI_Barrier(MPI_COMM_WORLD);");
  flags = {"--machine", "hdr-cluster",     "--set", "machine.network.startup=0 s",
           "--set",     "ranks=2",         "--set", "threads=4",
           "--set",     "ranks_per_node=2"};
  CHECK(first("ranks and threads", 7).at("flags") ==
        "--set ranks=8 --set threads=1 --set ranks_per_node=8");
}
