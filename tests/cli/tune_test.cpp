// `tune` against exhaustive search.
#include "common/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/program.hpp"

using namespace loopcast;
using namespace loopcast::test;
using Catch::Matchers::Contains;
using Words = std::vector<std::string>;

namespace {

Words words_of(const std::string& text) {
  const auto pieces = split(text, ' ');
  return {pieces.begin(), pieces.end()};
}

double time_of(const CsvRow& row) { return std::stod(row.at("time_s")); }

}  // namespace

TEST_CASE("a fifth of the points comes within 2% of the best of them all", "[tune]") {
  const std::string space = GENERATE(
      "examples/pairs.yaml --set N=160 --sweep threads=1..24 --sweep "
      "schedule=static,dynamic,guided --sweep chunk=1..64:x2",
      "jacobi --machine origin2000 --set N=64 --set STEPS=2 --sweep threads=1..16 --sweep "
      "schedule=static,dynamic,guided "
      "--sweep chunk=1..32:x2 --sweep bind=close,spread",
      "matmul --set N=40 --set machine.caches.L1.size=2KiB --set machine.caches.L2.size=8KiB "
      "--sweep threads=1..12 "
      "--sweep tile=none,4..32:4,10,14 --sweep chunk=1..8:x2");
  CAPTURE(space);
  const std::vector<CsvRow> all = loopcast_csv(words_of("run " + space));
  const std::vector<CsvRow> tried = loopcast_csv(words_of("tune " + space));
  REQUIRE(all.size() >= 500);
  CHECK(tried.size() <= all.size() / 5);
  const auto best = std::min_element(all.begin(), all.end(),
                                     [](auto& a, auto& b) { return time_of(a) < time_of(b); });
  CHECK(time_of(tried.at(0)) <= 1.02 * time_of(*best));
  CHECK(std::count(all.begin(), all.end(), tried[0]) == 1);
}

TEST_CASE("the flags that tune prints give the time that it prints, with any jobs", "[tune]") {
  const std::string input = "examples/pairs.yaml --set N=400 --machine examples/workstation.yaml ";
  const Outcome tuned = run_loopcast(words_of("tune " + input + "--budget 16 --jobs 1"));
  REQUIRE(tuned.status == 0);
  CHECK_THAT(tuned.out, Contains("tried 16 of") && Contains("the plain run on"));
  CHECK(tuned.out == run_loopcast(words_of("tune " + input + "--budget 16 --jobs 3")).out);

  const std::string flags(trim(tuned.out.substr(tuned.out.find("--set"))));
  const std::string run = run_loopcast(words_of("run " + input + flags)).out;
  const std::string time(trim(split(run.substr(run.find("Predicted time") + 14), '\n')[0]));
  CHECK_THAT(tuned.out, Contains("Best: " + time));
}

TEST_CASE("tune measures its best few on request, and refuses a slip at once", "[tune]") {
  const auto rows =
      loopcast_csv(words_of("tune daxpy --set N=20000 --sweep threads=1,2 --top 1 --confirm"));
  CHECK(std::stod(rows.at(0).at("measured_s")) > 0);
  CHECK(rows.at(1).at("measured_s").empty());

  const Outcome slip =
      run_loopcast(words_of("tune daxpy --sweep schedule=static,dinamic --budget 1"));
  CHECK(slip.status == 2);
  CHECK_THAT(slip.err, Contains("did you mean 'dynamic'"));
}

TEST_CASE("tune finds the layout that sends nothing", "[tune]") {
  const TempDir folder;
  const std::string workload = folder.write("w.yaml", R"(code: |
  double a[64][64], b[64][64];
  void f(void) {
    for (int i = 1; i < 63; i++)
      for (int j = 0; j < 64; j++) a[i][j] = b[i - 1][j] + b[i + 1][j];
  }
distribute:
  a: {layout: "CYCLIC, *"}
  b: {layout: "CYCLIC, *"}
)");
  const CsvRow best =
      loopcast_csv({"tune", workload, "--machine", "sp2", "--set", "ranks=4"}).at(0);
  CHECK(best.at("distribute.a.layout").starts_with("*,"));
  CHECK(best.at("messages") == "0");
}
