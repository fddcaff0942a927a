// Which runs of a report get advice and a timeline, and what the others say.
#include <filesystem>

#include "common/process.hpp"
#include "studies/report/close_ups.hpp"
#include "studies/report/notable_runs.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"
#include "tests/support/reports.hpp"

using namespace loopcast;
using namespace loopcast::test;
using Catch::Matchers::Contains;
using nlohmann::json;
using Rows = std::vector<std::size_t>;

namespace {

/// Threads add accesses of their own. The small problem scales worst, by its times alone.
constexpr const char* sweep = R"(N,threads,status,time_s,accesses,parallel_efficiency,method
1,1,ok,4,1e9,1,execute
1,4,ok,3,1e9,1,execute
2,1,ok,16,4e9,1,execute
2,2,ok,7,4.01e9,0.9,execute
2,4,ok,8,4.02e9,0.6,execute
2,8,failed,,,,execute
)";

/// Runs a command of the page in the checkout, as a reader would paste it.
void paste(const std::string& command, const std::filesystem::path& folder = source_dir()) {
  const ProcessResult result =
      run_program({"bash", "-c", "PATH=$0:$PATH; " + command, program_path().parent_path()},
                  {.folder = folder});
  CAPTURE(command, result.err);
  REQUIRE(result.ending.ok());
}

Rows runs_with(const json& data, const char* key) {
  Rows runs;
  for (const auto& entry : data["details"].items()) {
    if (!entry.value()[key].is_null()) runs.push_back(std::stoul(entry.key()));
  }
  std::ranges::sort(runs);
  return runs;
}

}  // namespace

TEST_CASE("the fastest, the slowest and the worst-scaling run are notable", "[report]") {
  Rows rows;
  Words roles;
  for (const report::NotableRun& run : report::notable_runs(parse_saved(sweep, "sweep.csv"))) {
    rows.push_back(run.row);
    roles.push_back(run.role);
  }
  CHECK(rows == Rows{3, 2, 1});
  CHECK(roles == Words{"fastest of the largest", "slowest of the largest", "scales worst"});
}

TEST_CASE("close-ups share a budget, and an executed program's later ones are bounded",
          "[report]") {
  const SavedResults results = parse_saved(sweep, "sweep.csv");
  const auto budgets = [&](const Deadline& deadline) {
    std::vector<double> given_s;
    report::take_close_ups(results, deadline, [&](std::size_t, const Deadline& own) {
      given_s.push_back(own.left_s());
      return report::CloseUp{.timeline_json = "{}", .simulations = 1};
    });
    return given_s;
  };
  CHECK_THAT(budgets(Deadline(6e9)), Catch::Approx(std::vector<double>{2e9, 3e9, 6e9}));
  CHECK(budgets(Deadline(0)).size() == 1);
  const std::vector<double> unbounded = budgets({});
  REQUIRE(unbounded.size() == 3);
  CHECK(std::isinf(unbounded[0]));
  CHECK(std::isfinite(unbounded[1]));
}

TEST_CASE_METHOD(Reports, "each of a few cheap runs has its own advice and timeline", "[report]") {
  succeed({"run", "examples/pairs.yaml", "--set", "N=600", "--sweep", "threads=2,4", "--sweep",
           "schedule=static,guided", "--report", html});
  CHECK(runs_with(page_data(), "timeline") == Rows{0, 1, 2, 3});
  open();
  choose("#chooser select", "threads=2 schedule=static (slowest)");
  CHECK_THAT(text("#advice"), Contains("imbalance: ") && Contains("on 2 threads"));
  CHECK(browser->evaluate("chartOf('timeline').data.labels") == json{"thread 0", "thread 1"});
}

TEST_CASE_METHOD(Reports, "a run without advice says so, and gives a command that has it",
                 "[report]") {
  const Words run{"run",     "examples/pairs.yaml", "--set", "N=600", "--set",    "schedule=static",
                  "--sweep", "threads=1..13",       "-o",    results, "--report", html};
  succeed(run);
  const bool from_file = GENERATE(false, true);
  if (from_file) succeed({"report", results, "-o", html});
  const Rows advised = runs_with(page_data(), "advice");
  CHECK(advised.size() <= 3);
  CHECK(advised[0] == 0);
  open();
  choose("#chooser select", "threads=3");
  CHECK_THAT(text("#advice-and-timeline"), Contains("This run has no advice and no timeline"));
  paste(text("#advice-and-timeline code"));

  html = folder.path() / "report-3.html";
  open();
  CHECK_THAT(text("#advice"), Contains("imbalance: ") && Contains("on 3 threads"));
  CHECK(browser->evaluate("chartOf('timeline').data.labels.length") == 3);
}

TEST_CASE_METHOD(Reports, "an executed program's slow run gets a close-up, but not from its file",
                 "[report][execute]") {
  succeed({"run", "examples/solver/main.cpp", "examples/solver/grid.cpp", "--sweep", "threads=1,4",
           "-o", results, "--report", html, "--time-budget", "1000s", "--", "10", "1"});
  const json slow = page_data()["details"]["1"];
  CHECK(slow["timeline"]["threads"] == 4);
  CHECK(slow["advice"].at(0)["line"] == 17);

  succeed({"report", results, "-o", html});
  CHECK(runs_with(page_data(), "timeline").empty());
  paste(page_data()["details"]["1"]["command"], folder.path());
  html = folder.path() / "report-2.html";
  CHECK(page_data()["details"]["0"]["timeline"]["threads"] == 4);
}

TEST_CASE_METHOD(Reports, "a row to report on must be there, and must not have failed",
                 "[report]") {
  const std::string file = folder.write("sweep.csv", sweep);
  CHECK(run_loopcast({"report", file, "--row", "7"}).status == 2);
  CHECK_THAT(run_loopcast({"report", file, "--row", "6"}).err, Contains("this run failed"));
}

TEST_CASE_METHOD(Reports, "a bound is shown as one, and a plan with its total gain", "[report]") {
  succeed({"run", "examples/pairs.yaml", "--set", "N=50", "-o", results});
  const auto step = [](double before_s, double time_s, const json& at_most) {
    return json{{"rule", "<i>rule"},
                {"file", "examples/pairs.yaml"},
                {"line", 15},
                {"gain", 1 - time_s / before_s},
                {"before_s", before_s},
                {"time_s", time_s},
                {"remedy", "<img>"},
                {"flags", "<svg>"},
                {"evidence", "<iframe>"},
                {"places", "<i>:15"},
                {"at_most", at_most}};
  };
  auto edited = saved();
  edited["advice"] = json{step(10, 5, true), step(10, 6, 1), step(10, 8, 0)};
  edited["plan"] = json{step(10, 8, false), step(8, 6, 0)};
  report_on(edited);
  open();
  const std::vector<Words> advice = rows("#advice");
  CHECK(Words{advice[0][0], advice[1][0], advice[2][0]} ==
        Words{"at most 50%", "at most 40%", "20%"});
  CHECK_THAT(text("#plan"), Contains("The 2 steps save 40% together, from 10 s to 6 s"));
  CHECK(rows("#plan")[1][0] == "25%");

  browser->evaluate("data.details[0].plan[1].at_most = 1; showRun(0)");
  CHECK_THAT(text("#plan"), Contains("save at most 40% together"));
  browser->evaluate("data.details[0].plan.pop(); showRun(0)");
  CHECK_THAT(text("#advice"), !Contains("Plan"));
}
