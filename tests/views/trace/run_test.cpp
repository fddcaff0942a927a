// `run --trace` and `run --by` on both backends, set beside `trace` on the run's own trace.
#include "common/process.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/program.hpp"

namespace loopcast {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::Contains;
using Words = std::vector<std::string>;

// With two threads and a static schedule, `triangle` gives the second three times the first's work.
constexpr const char* program = R"(
#define N 256
double A[N][N], s[N];
void triangle(void) {
#pragma omp parallel for schedule(static)
  for (int i = 0; i < N; i++)
    for (int j = 0; j <= i; j++) s[i] = s[i] / 3.0 + A[i][j];
}
void scan(void) {
  for (int i = 1; i < N; i++) s[i] = s[i - 1] / 3.0 + 1;
}
void steps(void) {
  for (int t = 0; t < 5; t++) {
    triangle();
    scan();
  }
}
)";

Words run_of(const test::TempDir& folder, const Words& more) {
  Words words{"run", folder.write("steps.c", program), "--entry", "steps"};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

void check_run_equals_its_trace(const std::string& backend) {
  const test::TempDir folder;
  const std::string trace = folder.path() / "steps.prv";
  for (const std::string by : {"thread", "routine", "run"}) {
    const auto direct = test::loopcast_csv(
        run_of(folder, {"--set", "threads=2", "--backend", backend, "--by", by, "--trace", trace}));
    const auto traced = test::loopcast_csv({"trace", trace, "--by", by});
    // A routine with no work of its own can round to nothing, or change places with another.
    std::size_t compared = 0;
    for (const test::CsvRow& row : direct) {
      const auto other = std::find_if(traced.begin(), traced.end(), [&](const test::CsvRow& other) {
        return by == "run" || (other.at("thread") == row.at("thread") &&
                               (by == "thread" || other.at("routine") == row.at("routine")));
      });
      if (by == "routine" && std::stod(row.at("exclusive_s")) < 1e-6) continue;
      REQUIRE(other != traced.end());
      ++compared;
      for (const auto& [column, value] : row) {
        if (column == "routine") continue;
        INFO("--by " << by << ", " << column);
        const double rounding = column.ends_with("_s") ? 50e-9 : 0.02;
        CHECK(std::stod(other->at(column)) == Approx(std::stod(value)).margin(rounding));
      }
    }
    CHECK(compared >= (by == "run" ? 1 : 2));
  }
}

TEST_CASE("A simulated run's figures equal those of its own trace", "[trace]") {
  check_run_equals_its_trace("sim");
}

TEST_CASE("A native run's routines equal those of its own trace", "[trace]") {
  check_run_equals_its_trace("native");
}

TEST_CASE("A probe adds its time to the caller of each marked routine", "[trace]") {
  const test::TempDir folder;
  const auto time_in_steps = [&](const char* probe) {
    for (const test::CsvRow& row :
         test::loopcast_csv(run_of(folder, {"--set", probe, "--by", "routine"}))) {
      if (row.at("routine") == "steps") return std::stod(row.at("running_s"));
    }
    return 0.0;
  };
  CHECK(time_in_steps("probe=1ms") - time_in_steps("probe=0s") == Approx(10e-3));
}

TEST_CASE("A triangular loop on two threads has a load balance of two thirds", "[trace]") {
  const test::TempDir folder;
  const auto rows = test::loopcast_csv(run_of(folder, {"--set", "threads=2", "--by", "routine"}));
  REQUIRE(rows.at(0).at("routine") == "triangle");
  CHECK(std::stod(rows[0].at("load_balance")) == Approx(2.0 / 3).margin(0.03));
  REQUIRE(rows.at(2).at("routine") == "scan");
  CHECK(std::stod(rows[2].at("load_balance")) == Approx(0.5));

  const auto run = test::loopcast_csv(run_of(folder, {"--set", "threads=2"})).at(0);
  // The triangle is nearly all of the run. The threads work for 1/4 and 3/4 of its serial time, and
  // the second of them hardly ever waits.
  CHECK(std::stod(run.at("load_balance")) == Approx(2.0 / 3).margin(0.05));
  CHECK(std::stod(run.at("communication_efficiency")) == Approx(1).margin(0.05));
  CHECK(std::stod(run.at("parallel_efficiency")) == Approx(2.0 / 3).margin(0.05));
}

TEST_CASE("A sweep writes a numbered trace for each point, and says so", "[trace]") {
  const test::TempDir folder;
  const test::Outcome outcome = test::run_loopcast(
      run_of(folder, {"--sweep", "threads=1,3", "--trace", folder.path() / "a.otf2", "--by",
                      "thread", "--format", "csv"}));
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, Contains("a-1.otf2") && Contains("a-2.otf2"));
  const auto rows = test::parse_csv(outcome.out);
  REQUIRE(rows.size() == 4);
  CHECK(rows[3].at("threads") == "3");
  for (const char* name : {"a-1.otf2", "a-2.otf2"}) {
    CHECK(run_program({"otf2-print", "--silent", "-Werror", folder.path() / name}).ending.ok());
  }
}

TEST_CASE("A trace that cannot be kept is refused before the run", "[trace]") {
  const test::TempDir folder;
  const std::string file = folder.path() / "a.json";
  for (const Words& flags :
       {Words{"--trace", "a.txt"}, Words{"--trace", ""}, Words{"--trace", file, "-o", file}}) {
    CHECK(test::run_loopcast(run_of(folder, flags)).status == 2);
  }
  CHECK_FALSE(fs::exists(file));
}

}  // namespace
}  // namespace loopcast
