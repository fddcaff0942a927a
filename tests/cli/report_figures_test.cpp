// The figures that a report draws, against values worked out by hand.
#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/reports.hpp"

using namespace loopcast::test;
using Catch::Matchers::Contains;
using nlohmann::json;

namespace {

Words column_of(const std::vector<Words>& rows, std::size_t column) {
  Words cells;
  for (const Words& row : rows) cells.push_back(row.at(column));
  return cells;
}

/// The height of a roof's flat part, and its slope.
std::pair<double, double> peak_and_bandwidth(const json& roof) {
  return {roof[2]["y"], roof[0]["y"].get<double>() / roof[0]["x"].get<double>()};
}

}  // namespace

TEST_CASE_METHOD(Reports, "a distributed loop that is called twice counts as the sum of its calls",
                 "[report]") {
  succeed({"run", "examples/plate.c", "--set", "ranks=16", "--set",
           "distribute.now.layout=BLOCK,BLOCK", "-o", results, "--report", html, "--quick"});
  open();
  // All that the program computes is in the two calls of `sweep`.
  const auto run = saved()["points"][0];
  const std::string share =
      fmt::format("{:.0f}%", 100 * run["compute_s"].get<double>() / run["time_s"].get<double>());
  CHECK(rows("#source")[11][1] == share);
  const std::vector<Words> tree = rows("#functions-and-loops");
  CHECK(column_of(tree, 0) == Words{"whole run", "plate", "loop at plate.c:21", "sweep",
                                    "loop at plate.c:12", "loop at plate.c:13"});
  CHECK(tree[4][2] == share);

  // A 4 by 4 grid has 24 inner edges. In each of 100 sweeps, 250 doubles cross one in the middle.
  CHECK_THAT(text("#communication"),
             Contains("The largest of 48 pairs") && Contains("Array data: 4.8 k messages"));
  const Words first = rows("#communication")[0];
  CHECK(Words(first.begin(), first.begin() + 3) == Words{"1 → 5", "100", "195 KiB"});
  choose("#communication select[name=of]", "now");
  CHECK(rows("#communication")[0][1] == "50");

  // Each rank has a node to itself: one core of 3 GHz with two fused units of four lanes.
  const auto [peak, bandwidth] = peak_and_bandwidth(points("roofline")["roof"]);
  CHECK(peak == Approx(16 * 3e9 * 2 * 2 * 4));
  CHECK(bandwidth == Approx(16 * 12e9));
}

TEST_CASE_METHOD(Reports, "the roofline places a loop by its operations and its traffic",
                 "[report]") {
  const std::string source = folder.write("f.c", R"(double a[1 << 16], b[1 << 16], dot;
void f(void) {
#pragma omp parallel for reduction(+ : dot)
  for (int i = 0; i < 1 << 16; i++) dot += a[i] * b[i];
})");
  succeed({"run", source, "--set", "threads=8", "--set", "machine.memory.cores_per_domain=8",
           "--set", "machine.memory.total_bandwidth=20 GB/s", "--set",
           "machine.core.fused_multiply_add=false", "--sweep", "bind=close,spread", "-o", results,
           "--report", html, "--quick"});
  open();
  choose("#chooser select", "bind=close");
  const json close = points("roofline");
  const json& loop = close["f:4*"][0];
  CHECK(loop["x"].get<double>() == Approx(2.0 / 16).epsilon(0.01));
  CHECK(loop["y"].get<double>() ==
        Approx(2 * 65536 / saved()["points"][0]["time_s"].get<double>()).epsilon(0.01));
  CHECK(peak_and_bandwidth(close["roof"]).first == Approx(8 * 3e9 * 2 * 4));
  CHECK(peak_and_bandwidth(close["roof"]).second == Approx(20e9));
  CHECK_THAT(text("#roofline"),
             Contains("8 cores × 3 GHz × 4 doubles") && Contains("1 memory domain × 20 GB/s"));

  // With a domain for each thread, the cores are the limit.
  choose("#chooser select", "bind=spread");
  CHECK(peak_and_bandwidth(points("roofline")["roof"]).second == Approx(8 * 12e9));
}

TEST_CASE_METHOD(Reports, "loops that share a line are not counted twice", "[report]") {
  const std::string source = folder.write("f.c", R"(double a[99][99];
void f(void) { for (int i = 0; i < 99; i++) for (int j = 0; j < 99; j++) a[i][j] = 1; })");
  succeed({"run", source, "--report", html, "--quick"});
  open();
  CHECK(rows("#source")[1][1] == "100%");
}

TEST_CASE_METHOD(Reports, "the tree of an executed program leads into each of its files",
                 "[report][execute]") {
  succeed({"run", "examples/solver/main.cpp", "examples/solver/grid.cpp", "--set", "threads=2",
           "--report", html, "--quick", "--", "60", "1"});
  open();
  const Words names = column_of(rows("#functions-and-loops"), 0);
  REQUIRE(names.size() >= 6);
  CHECK(Words(names.begin(), names.begin() + 6) == Words{"whole run", "main", "loop at main.cpp:18",
                                                         "relax", "parallel loop at grid.cpp:17",
                                                         "loop at grid.cpp:18"});
  CHECK_THAT(text("#source table"), Contains("now_.swap(next_)"));

  browser->click("#functions-and-loops a");
  CHECK_THAT(text("#source [aria-current]"), Contains("while (grid.relax() > tolerance)"));
  browser->click("#functions-and-loops tr:nth-child(3) button");
  CHECK(rows("#functions-and-loops").size() == names.size() - 4);
}

TEST_CASE_METHOD(Reports, "an MPI program's pairs and calls are listed", "[report][execute]") {
  succeed({"run", "examples/halo.c", "--set", "ranks=6", "--report", html, "--quick", "--", "64",
           "10"});
  open();
  // On a periodic grid of 3 by 2, a rank has one neighbour on both of its sides. It sends four
  // edges of 64 doubles in each of 10 sweeps.
  CHECK_THAT(text("#communication"),
             Contains("Sends: 240 messages with 120 KiB") && Contains("The largest of 18 pairs"));
  const std::vector<Words> pairs = rows("#communication");
  CHECK(column_of(pairs, 0) == Words{"0 → 1", "1 → 0", "2 → 3", "3 → 2", "4 → 5", "5 → 4", "0 → 2",
                                     "0 → 4", "1 → 3", "1 → 5"});
  CHECK(pairs[0][2] == "10 KiB");
  CHECK(pairs[0][4] == "8.3%");
  CHECK(pairs[6][2] == "5 KiB");
  CHECK_THAT(text("#communicating-places"), Contains("MPI_Isend at halo.c:30"));
}

TEST_CASE_METHOD(Reports, "a lone run is compared with a like run, or with none", "[report]") {
  succeed({"report", folder.write("v.csv", R"(kind,threads,status,time_s,accesses
plain,1,ok,12,100
plain,2,ok,8,100
plain,4,ok,6,100
tuned,4,ok,4,100
large,4,ok,50,900
late,2,ok,30,500
late,4,ok,20,500
)"),
           "-o", html});
  open();
  const json curves = points("scaling");
  CHECK(curves["kind=tuned"][0]["y"] == 3);
  CHECK(tooltip("scaling", 1, 0) ==
        "kind=tuned threads=4: 4 s; 3.00 times as fast as kind=plain threads=1; 75% of the ideal");
  CHECK_FALSE(curves.contains("kind=large"));
  CHECK_THAT(text("#scaling"), Contains("kind=large threads=4 has no run to be compared with"));
  CHECK_THAT(tooltip("scaling", 2, 0), Contains("baseline") && !Contains("ideal"));
  CHECK_THAT(tooltip("scaling", 2, 1), Contains("1.50 times") && Contains("75% of the ideal"));
}

TEST_CASE_METHOD(Reports, "a timeline's tooltip tells a summed slice from an interval",
                 "[report]") {
  succeed({"run", "examples/pairs.yaml", "--set", "N=50", "--report", html, "--quick"});
  open();
  // For 30 s, one thread runs for 3 ms and then synchronizes for 1 ms.
  browser->evaluate(R"(
    const lane = Array.from({length: 7500}, (_, step) => 0.004 * step)
        .flatMap((time) => [time, time + 0.003, 1, time + 0.003, time + 0.004, 2]);
    data.details[0].timeline =
        {end_s: 30, threads: 1, unit: "thread", slice_s: 0, lanes: [lane], scopes: [], names: []};
    showRun(0))");
  CHECK(tooltip("timeline", 0, 2) == "running for 75% of the 100 ms from 200 ms, in all");
  browser->click("#timeline button");
  browser->click("#timeline button");
  CHECK_THAT(tooltip("timeline", 1, 2), Contains("synchronizing for 1 ms from 13.3 s"));

  // The same lane, as slices that were summed before the page was written.
  browser->evaluate("data.details[0].timeline.slice_s = 0.004; showRun(0)");
  browser->click("#timeline button");
  CHECK_THAT(tooltip("timeline", 1, 2), Contains("synchronizing for 25% of the 36 ms"));
}

TEST_CASE_METHOD(Reports, "a policy's choices are summed up beside their chart", "[report]") {
  succeed({"run", "examples/pairs.yaml", "--set", "N=50", "-o", results});
  auto edited = saved();
  auto& run = edited["points"][0];
  run["time_s"] = 20;
  const auto decide = [&](const char* choice, bool trial, int time_s, int iterations,
                          int elapsed_s) {
    run["decisions"].push_back({{"loop", "pairs:15"},
                                {"policy", "tile=k-ary"},
                                {"choice", choice},
                                {"trial", trial},
                                {"time_s", time_s},
                                {"executions", iterations / 1000},
                                {"iterations", iterations},
                                {"elapsed_s", elapsed_s}});
  };
  decide("16", true, 0, 1000, 4);
  decide("32", true, 4, 1000, 1);
  decide("16", true, 5, 1000, 2);
  decide("32", false, 7, 0, 0);
  report_on(edited);
  open();
  CHECK(rows("#policy-decisions") == std::vector<Words>{{"32", "kept", "1", "1 ms", "14 s"},
                                                        {"16", "tried", "2", "3 ms", "6 s"}});
  CHECK(browser->evaluate(R"(
    const box = (name) => document.querySelector("#policy-decisions " + name).getBoundingClientRect();
    box("table").left >= box("canvas").right && box("table").top < box("canvas").bottom)") == true);
}

TEST_CASE_METHOD(Reports, "results of the first release are drawn without what they lack",
                 "[report][compat]") {
  succeed({"report", "tests/compat/0.1/results.json", "-o", html, "--quick"});
  const json charts = drawn()["charts"];
  CHECK(charts.contains("functions-and-loops"));
  CHECK_FALSE(charts.contains("roofline"));
  browser->evaluate("Object.keys(data.details).forEach((run) => showRun(Number(run)))");
  CHECK(browser->evaluate("faults()") == json::array());
}
