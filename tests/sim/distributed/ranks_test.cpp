// Runs on ranks as a user starts them, against counts that follow from the layouts.
#include <algorithm>

#include "common/process.hpp"
#include "common/text_file.hpp"
#include "tests/sim/distributed/runs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"

namespace loopcast::ranks_test {
namespace {

using test::has;

const std::string mixed = "tests/sim/distributed/programs/mixed.yaml";
const std::string sparse = "tests/sim/distributed/programs/sparse.yaml";

/// Two sweeps of a 34 x 34 grid, whose interior rows have 32 elements.
json jacobi(Words settings) {
  settings.insert(settings.begin(), {"N=34", "STEPS=1"});
  return run("jacobi", settings);
}

TEST_CASE("Halos have the sizes that the layouts imply, under every strategy", "[ranks]") {
  for (const std::string strategy : {"auto", "compiled", "interval", "enumerated", "cyclic"}) {
    CAPTURE(strategy);
    const auto with = [&](const std::string& layout, int ranks) {
      return traffic(jacobi({"strategy=" + strategy, "distribute.A.layout=" + layout,
                             "ranks=" + std::to_string(ranks)}));
    };
    CHECK(with("BLOCK,*", 4) == Counts{2 * 6, 2 * 6 * 32 * 8});
    CHECK(with("BLOCK,BLOCK", 4) == Counts{2 * 8, 2 * 8 * 16 * 8});
    // Both neighbours of a row are the other rank's, and each travels once.
    CHECK(with("CYCLIC,*", 2) == Counts{2 * 2, 2 * 34 * 32 * 8});
  }
  CHECK(traffic(jacobi({"strategy=elementwise", "ranks=4"})) == Counts{2 * 6 * 32, 2 * 6 * 32 * 8});
  CHECK(traffic(jacobi({"ranks=50"})) == Counts{2 * 64, 2 * 64 * 32 * 8});
}

TEST_CASE("The profile counts local and remote reads, pairs and phases", "[ranks]") {
  const json point = jacobi({"ranks=2", "distribute.A.mode=inout", "machine.network.startup=1 s"});
  const json& run = point["distributed"];
  const json& nest = run["by_nest"][0];
  CHECK(nest["remote_reads"] == 2 * 32);
  CHECK(nest["local_reads"] == 4 * 32 * 32 - 2 * 32);
  CHECK(nest["remote_assignments"] == 2 * 32);
  CHECK(nest["local_assignments"] == 30 * 32);
  CHECK(nest["by_pair"][1]["array"] == "A");
  CHECK(nest["by_pair"][1]["bytes"] == 32 * 8);
  CHECK(run["host"]["bytes"] == 2 * 34 * 34 * 8);
  CHECK(run["startup_s"] == 1);
  CHECK(point["accesses"] == 2 * 5 * 32 * 32);
  CHECK(point["inspect_s"] == 0);
  double causes_s = 0;
  for (const json& cause : point["causes"]) causes_s += cause["time_s"].get<double>();
  CHECK(causes_s == Approx(point["time_s"].get<double>()).epsilon(1e-9));
}

TEST_CASE("Exchanges leave the loops in which their elements do not change", "[ranks]") {
  CHECK(run("adi", {"N=40", "ranks=4"})["messages"] == 6);
  const json dot = run("dot", {"N=1000", "REPEAT=3", "ranks=8"});
  CHECK(dot["messages"] == 0);
  CHECK(dot["collective_messages"] == 3 * 8 * 3);
  // Two ranks swap bitmaps and requests for `start` and `value`, for x and for y, and again for the
  // first two after the columns change: not at each of the six steps.
  CHECK(run(sparse, {"ranks=2"})["distributed"]["inspector"]["messages"] <= 5 * 4);
}

TEST_CASE("Overlap hides the latency behind the interior", "[ranks]") {
  const Words slow{"N=200", "STEPS=3", "ranks=4", "machine.network.latency=1 us"};
  Words split = slow;
  split.emplace_back("exchange=overlap");
  CHECK(run("jacobi", slow)["wait_s"] > 6e-6);
  CHECK(run("jacobi", split)["wait_s"] < 3e-6);
}

TEST_CASE("Skipped steps and shared scripts agree with the full simulation", "[ranks]") {
  const Words settings{"N=96", "STEPS=200", "ranks=36", "distribute.A.layout=BLOCK,BLOCK",
                       "contention=sender"};
  Words in_full = settings;
  in_full.emplace_back("fidelity=reference");
  const json fast = run("jacobi", settings);
  const json full = run("jacobi", in_full);
  CHECK(has(fast["notes"].dump(), "time steps were taken to repeat"));
  CHECK(has(fast["notes"].dump(), "the caches of 9 ranks"));
  CHECK(traffic(fast) == traffic(full));
  CHECK(fast["L1_misses"] == full["L1_misses"]);
  CHECK(fast["time_s"].get<double>() / full["time_s"].get<double>() == Approx(1).epsilon(0.01));
}

TEST_CASE("Owners may come from a file or from dealt blocks", "[ranks]") {
  const test::TempDir folder;
  std::string rows = "\xEF\xBB\xBF# the first ten rows\r\n";
  for (int row = 0; row < 34; ++row) rows += row < 10 ? "1,\r\n" : "0,\r\n";
  const std::string owners = "distribute.A.owners=" + folder.write("rows.txt", rows);
  CHECK(traffic(jacobi({"ranks=2", owners})) == Counts{4, 4 * 32 * 8});
  CHECK(traffic(jacobi({"ranks=2", "distribute.A.blocks=17x17", "distribute.A.order=1,0"})) ==
        Counts{4, 4 * 32 * 8});
  CHECK(has(test::run_loopcast(command("jacobi", {"N=34", "strategy=auto", owners})).err,
            "rows.txt:2"));
}

TEST_CASE("One command ranks the layouts of a C file", "[ranks]") {
  const auto rows = test::loopcast_csv(
      command("examples/plate.c", {"ranks=16", "N=256"},
              {"--sweep", R"(distribute.now.layout="BLOCK,*","BLOCK,BLOCK","CYCLIC,*")"}));
  REQUIRE(rows.size() == 3);
  CHECK(std::stod(rows[1].at("message_bytes")) < std::stod(rows[0].at("message_bytes")));
  CHECK(std::stod(rows[2].at("time_s")) > std::stod(rows[0].at("time_s")));
}

TEST_CASE("Bad layouts are told what is wrong", "[ranks]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"distribute.A.layout=BLOK,*", "did you mean 'BLOCK'"},
      {"distribute.A.layout=BLOCK", "has 2 dimensions"},
      {"distribute.A.layout=CYCLIC(0),*", "block size cannot be 0"},
      {"distribute.A.layout=BLOCK(2),*", "do not cover"},
      {"distribute.A.grid=3", "does not fit 4 ranks"},
      {"distribute.C.layout=BLOCK", "unknown array 'C'"},
      {"distribute.A.align=B", "no layout to follow"},
      {"distribute.A.mode=both", "unknown mode"},
      {"distribute.A.deal=cyclic", "has `deal` but no `blocks`"},
      {"algorithm.broadcast=ring", "unknown algorithm"}};
  for (const auto& [setting, message] : cases) {
    const test::Outcome outcome =
        test::run_loopcast(command("jacobi", {"N=34", "ranks=4", setting}));
    CAPTURE(setting, outcome.err);
    CHECK(outcome.status == 2);
    CHECK(has(outcome.err, message));
  }
  CHECK(has(test::run_loopcast(command("daxpy", {"ranks=2"})).err, "no array is distributed"));
}

TEST_CASE("A misspelling under distribute is an error on one rank too", "[ranks]") {
  const auto [entry, message] = GENERATE(table<std::string, std::string>({
      {"grid: {layuot: BLOCK}", "did you mean 'layout'"},
      {"gird: {layout: BLOCK}", "did you mean 'grid'"},
      {"grid: {align: othre}", "did you mean 'other'"},
      {"grid: {blocks: 2, grid: 2}", "has `grid` but no `layout`"},
  }));
  const test::TempDir folder;
  const std::string code = "code: 'double grid[8], other[8]; void f(void) { grid[0] = 1; }'\n";
  const test::Outcome outcome =
      test::run_loopcast({"run", folder.write("w.yaml", code + "distribute:\n  " + entry)});
  CAPTURE(outcome.err);
  CHECK(outcome.status == 2);
  CHECK(has(outcome.err, "w.yaml:3"));
  CHECK(has(outcome.err, message));
}

TEST_CASE("Traces carry every message", "[ranks]") {
  const test::TempDir folder;
  const auto count = [&](const std::string& name, const std::string& mark) {
    const std::string path = folder.path() / name;
    REQUIRE(test::run_loopcast(command("jacobi", {"N=34", "STEPS=2", "ranks=3"}, {"--trace", path}))
                .status == 0);
    const std::string text =
        name.ends_with("otf2") ? run_program({"otf2-print", path}).out : read_text_file(path);
    int found = 0;
    for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + 1)) ++found;
    return found;
  };
  CHECK(count("a.prv", "\n3:") == 16);
  CHECK(count("b.json", R"("ph":"f")") == 16);
  CHECK(count("c.otf2", "MPI_RECV") == 16);
  CHECK(test::loopcast_csv({"trace", folder.path() / "a.prv"}).back().at("task") == "3");
}

TEST_CASE("The iPSC/2 study's messages add up to the published sum", "[ranks][papers]") {
  const auto rows = test::loopcast_csv({"run", "validation/papers/ipsc2.yaml"});
  double sum = 0;
  for (const auto& row : rows) sum += std::stod(row.at("messages")) / std::stod(row.at("ranks"));
  CHECK(rows.size() == 32);
  CHECK(sum == 42734.25);
  // As published, twice the messages on twice as long a row take about four times as long.
  const auto execute_s = [&](const std::string& size) {
    return std::stod(std::ranges::find_if(rows, [&](const auto& row) {
                       return row.at("ranks") == "16" && row.at("blocks") == "4" &&
                              row.at("N") == size;
                     })->at("execute_s"));
  };
  CHECK(execute_s("256") / execute_s("128") == Approx(4).margin(0.5));
}

TEST_CASE("The SP-2 study's findings follow on eight ranks", "[ranks][papers]") {
  std::map<std::string, double> time_s;
  for (const auto& row :
       test::loopcast_csv({"run", "validation/papers/sp2.yaml", "--sweep", "ranks=8"})) {
    time_s[row.at("case")] = std::stod(row.at("time_s"));
  }
  const double gap = time_s.at("jacobi-block-enumerated") / time_s.at("jacobi-block-interval");
  CHECK(gap == Approx(3.5).margin(0.8));
  CHECK(time_s.at("adi-block-enumerated") / time_s.at("adi-block-interval") < 0.7 * gap);
  CHECK(time_s.at("expl-2048-interval") < time_s.at("expl-cyclic16-interval"));
  CHECK(time_s.at("expl-cyclic16-interval") < time_s.at("expl-cyclic-interval"));
}

// A native point fails unless its arrays end as the serial run's do.
TEST_CASE("Real MPI computes the serial arrays with the simulated messages", "[ranks][mpi]") {
  const std::vector<std::pair<std::string, Words>> cases{
      {mixed, {"ranks=6", "strategy=compiled", "distribute.A.layout=CYCLIC(2),CYCLIC"}},
      {mixed,
       {"ranks=4", "strategy=enumerated", "distribute.A.layout=BLOCK,BLOCK", "exchange=overlap"}},
      {mixed, {"ranks=3", "strategy=elementwise", "distribute.A.blocks=4x3"}},
      {sparse, {"ranks=5", "strategy=cyclic", "distribute.y.layout=CYCLIC(3)"}},
      {"lu", {"N=17", "ranks=6", "strategy=enumerated", "distribute.LU.layout=CYCLIC,CYCLIC"}},
      {"tests/sim/distributed/programs/whole.c",
       {"ranks=3", "distribute.grid.layout=BLOCK,*", "distribute.sums.align=grid",
        "probability.14=1"}},
      {"expl", {"N=29", "STEPS=4", "ranks=3", "strategy=interval", "threads=2"}}};
  for (const auto& [input, settings] : cases) {
    CAPTURE(input, settings);
    const json simulated = run(input, settings)["distributed"];
    const json measured = run(input, settings, "native")["distributed"];
    CHECK(simulated["messages"] > 0);
    for (const char* key : {"messages", "bytes", "collectives", "inspector", "host"}) {
      CHECK(measured[key] == simulated[key]);
    }
  }
}

TEST_CASE("Without MPI, a native run says what it lacks", "[ranks]") {
  const ProcessResult result = run_program(
      {test::program_path(), "run", "jacobi", "--set", "ranks=2", "--backend", "native"},
      {.environment = {{"MPICC", "no-such-mpicc"}}});
  CHECK(result.ending.status == 2);
  CHECK(has(result.err, "install Open MPI"));
}

}  // namespace
}  // namespace loopcast::ranks_test
