// Sweeps that are killed, resumed, sharded and spread over real MPI ranks.
#include <fmt/core.h>

#include <filesystem>
#include <random>

#include "common/process.hpp"
#include "common/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/program.hpp"

using namespace loopcast;
using namespace loopcast::test;
using Catch::Matchers::Contains;
using Catch::Matchers::StartsWith;
using Words = std::vector<std::string>;

namespace {

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

struct Sweeps {
  TempDir folder;
  std::string program = folder.write("fill.c", R"(#define N 64
double a[N];
void fill(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[i] = i;
}
)");
  Words loopcast{program_path()};
  Words small{"run", "fill.c", "--sweep", "machine=generic,xeon-6148", "--sweep", "threads=1..5"};

  Words of_size(int points) const {
    return {"run",     "fill.c",       "--sweep", "N=16..80:16",
            "--sweep", "threads=1..4", "--sweep", fmt::format("chunk=1..{}", points / 20)};
  }
  Words mpirun(int ranks) const {
    return {"mpirun", "--oversubscribe", "-n", std::to_string(ranks)};
  }
  std::string text(const std::string& name) const { return read_text_file(folder.path() / name); }

  ProcessResult run(const Words& words) const {
    return run_program(words, {.environment = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                               {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}},
                               .folder = folder.path(),
                               .time_limit_s = 500});
  }
  ProcessResult succeed(const Words& words) const {
    ProcessResult result = run(words);
    CAPTURE(words, result.err);
    REQUIRE(result.ending.ok());
    return result;
  }

  /// Sends the signal once out.csv's journal has so many lines.
  ProcessResult interrupt(const Words& words, const char* signal, int lines) const {
    const std::string script = fmt::format(
        R"(touch .out.csv.journal; (while [ $(wc -l <.out.csv.journal) -lt {} ]; do sleep 0.01; done; kill -{} $$) & exec "$@")",
        lines, signal);
    return run(Words{"env", "--default-signal=INT", "sh", "-c", script, "sh"} + words);
  }

  void check_resuming(int points) const {
    const Words sweep = loopcast + of_size(points);
    const std::string whole = succeed(sweep + Words{"--format", "csv", "--jobs", "3"}).out;
    REQUIRE(std::ssize(parse_csv(whole)) == points);
    const Words saving = sweep + Words{"-o", "out.csv"};
    std::mt19937 random(Catch::rngSeed());
    const auto moment = [&](int sixths) {
      return points * sixths / 6 + static_cast<int>(random() % (points / 6)) + 4;
    };
    CHECK(interrupt(saving, "KILL", moment(0)).ending.signal == 9);
    CHECK_THAT(interrupt(saving, "INT", moment(2)).err,
               Contains("resuming") && Contains("the same command resumes"));
    succeed(saving);
    CHECK(text("out.csv") == whole);

    if (!std::filesystem::exists(program_path().string() + "-mpi")) return;
    std::filesystem::remove(folder.path() / "out.csv");
    std::filesystem::remove(folder.path() / ".out.csv.journal");
    CHECK_FALSE(interrupt(mpirun(2) + saving, "KILL", moment(0)).ending.ok());
    succeed(mpirun(2) + saving);
    CHECK(text("out.csv") == whole);
  }
};

bool lacks_mpi() {
  if (std::filesystem::exists(program_path().string() + "-mpi")) return false;
  WARN("SKIPPED: loopcast was built without MPI");
  return true;
}

}  // namespace

TEST_CASE_METHOD(Sweeps, "a sweep that is killed and resumed equals one that is not", "[sweep]") {
  check_resuming(300);
}

TEST_CASE_METHOD(Sweeps, "so does a sweep of 10,000 points", "[.][large]") {
  check_resuming(10'000);
}

TEST_CASE_METHOD(Sweeps, "a sweep resumes after its disk was full", "[sweep]") {
  const Words saving = loopcast + small + Words{"-o", "out.json"};
  const ProcessResult full = run(Words{"prlimit", "--fsize=6000"} + saving);
  CHECK(full.ending.status == 2);
  CHECK_THAT(full.err, Contains("run the same command again"));
  CHECK_THAT(succeed(saving).err, Contains("resuming"));
  CHECK(text("out.json") == succeed(loopcast + small + Words{"--format", "json"}).out);
}

TEST_CASE_METHOD(Sweeps, "a file that the sweep did not write is replaced only by force",
                 "[sweep]") {
  const Words saving = loopcast + small + Words{"-o", "out.csv"};
  for (int round = 0; round < 2; ++round) {  // Without a journal, and then with one.
    folder.write("out.csv", "a thesis\n");
    CHECK_THAT(run(saving).err, StartsWith("error: ") && Contains("--force"));
    CHECK(text("out.csv") == "a thesis\n");
    succeed(saving + Words{"--force"});
  }
  CHECK_THAT(succeed(saving + Words{"--set", "N=8"}).err,
             Contains("replacing the results of other inputs"));
  std::filesystem::remove(folder.path() / "out.csv");
  CHECK_THAT(succeed(saving).err, !Contains("resuming"));
}

TEST_CASE_METHOD(Sweeps, "a dry run counts the points and writes nothing", "[sweep]") {
  const Words dry =
      loopcast + small + Words{"--dry-run", "-o", "out.csv", "--exclude", "threads>3"};
  CHECK(succeed(dry).out == "6 points: 2 of machine x 5 of threads, less 4 excluded\n");
  CHECK(parse_csv(succeed(dry + Words{"--format", "csv"}).out).back().at("threads") == "3");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE_METHOD(Sweeps, "merged shards equal the whole sweep, or say what they lack", "[sweep]") {
  const std::string format = GENERATE("csv", "json");
  const auto shard = [&](const std::string& number) {
    succeed(loopcast + small + Words{"--shard", number + "/3", "--format", format, "-o", number});
  };
  shard("3");
  shard("1");
  const ProcessResult lacking = run(loopcast + Words{"merge", "1", "2", "3"});
  CHECK(lacking.ending.status == 1);
  CHECK_THAT(lacking.err, Contains("shard 2/3 lacks 3 of the 10 points (2, 4, 9)"));
  shard("2");
  CHECK(succeed(loopcast + Words{"merge", "3", "1", "2", "1"}).out ==
        succeed(loopcast + small + Words{"--format", format}).out);

  folder.write("fill.c", text("fill.c") + "int more;\n");
  shard("2");
  CHECK_THAT(run(loopcast + Words{"merge", "1", "2", "3"}).err,
             StartsWith("error: 2: this is a part of another sweep"));
  CHECK_THAT(run(loopcast + Words{"merge", "1", "3", "-o", "fill.c"}).err, Contains("--force"));
}

TEST_CASE_METHOD(Sweeps, "under mpirun each rank can run a shard", "[sweep]") {
  if (lacks_mpi()) return;
  const char* script =
      R"(exec "$@" --shard $OMPI_COMM_WORLD_RANK/2 -o part-$OMPI_COMM_WORLD_RANK.csv)";
  succeed(mpirun(2) + Words{"sh", "-c", script, "sh"} + loopcast + small);
  CHECK(succeed(loopcast + Words{"merge", "part-0.csv", "part-1.csv"}).out ==
        succeed(loopcast + small + Words{"--format", "csv"}).out);
}

TEST_CASE_METHOD(Sweeps, "the launcher's ranks share the points, and must agree on them",
                 "[sweep]") {
  if (lacks_mpi()) return;
  const Words launcher{program_path().string() + "-mpi"};
  CHECK_THAT(succeed(Words{"ldd"} + launcher).out, Contains("libmpi") && !Contains("simgrid"));
  // Each rank works in a folder of its own, so the traces show who ran what.
  folder.write("other/fill.c", text("fill.c"));
  const Words sweep = launcher + of_size(200) + Words{"--trace", "t.json", "--format", "csv"};
  const Words both =
      mpirun(1) + sweep + Words{":", "-n", "1", "-wdir", folder.path() / "other"} + sweep;
  CHECK(parse_csv(succeed(both).out).size() == 200);
  const auto traces = [&](const char* name) {
    const std::filesystem::directory_iterator files(folder.path() / name);
    return std::count_if(begin(files), end(files),
                         [](auto& file) { return file.path().extension() == ".json"; });
  };
  CHECK(traces("other") > 0);
  CHECK(traces(".") + traces("other") == 200);

  folder.write("other/fill.c", text("fill.c") + "int more;\n");
  CHECK_THAT(run(both).err, Contains("has other inputs than rank 0"));
}

TEST_CASE_METHOD(Sweeps, "tasks started as by srun share a sweep, or say that MPI left them apart",
                 "[sweep]") {
  if (lacks_mpi()) return;
  // A stand-in for the parent that Slurm gives each task. It stays, since it has more to do.
  const std::string daemon = folder.path() / "slurmstepd";
  std::filesystem::create_symlink("/bin/sh", daemon);
  const Words task{daemon, "-c",
                   R"(unset OMPI_COMM_WORLD_SIZE; SLURM_STEP_NUM_TASKS=2 "$@"; exit $?)", "sh"};
  const Words sweep = loopcast + small + Words{"--format", "csv"};
  const std::string whole = succeed(sweep).out;
  // mpirun stands in for Slurm's PMIx server.
  CHECK(succeed(mpirun(2) + task + sweep).out == whole);

  const ProcessResult apart = run(task + sweep);
  CHECK(apart.ending.status == 2);
  CHECK(apart.out.empty());
  CHECK_THAT(apart.err, Contains("2 copies were started") && Contains("--mpi=pmix"));
  // A batch script inherits the variables, and is no task.
  CHECK(succeed(Words{"env", "SLURM_NTASKS=2", "SLURM_STEP_NUM_TASKS=2"} + sweep).out == whole);
}

TEST_CASE_METHOD(Sweeps, "shards merge although only one has a point on ranks", "[sweep]") {
  folder.write("e.yaml", R"(workload: fill.c
cases:
  - {case: alone}
  - {case: ranks, ranks: 2, distribute.a.layout: BLOCK}
sweep: {N: [16, 32]}
exclude: [{case: ranks, N: 32}]
)");
  const Words sweep = loopcast + Words{"run", "e.yaml", "--format", "csv"};
  const std::string whole = succeed(sweep).out;
  CHECK(parse_csv(whole).size() == 3);  // The case's name is not the key `ranks`.
  for (const std::string part : {"1", "2"})
    succeed(sweep + Words{"--shard", part + "/2", "-o", part});
  CHECK(succeed(loopcast + Words{"merge", "1", "2"}).out == whole);
}
