// Reports as headless Chromium draws them, and the example scripts.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "common/process.hpp"
#include "common/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/program.hpp"
#include "tests/support/reports.hpp"
#include "views/report/sketch.hpp"

using namespace loopcast;
using namespace loopcast::test;
using Catch::Matchers::Contains;
using nlohmann::json;

namespace {

Words sections_of(const json& seen) {
  Words names;
  for (const auto& entry : seen["charts"].items()) names.push_back(entry.key());
  return names;
}

}  // namespace

TEST_CASE_METHOD(Reports, "a sweep's report draws its figures, from a run or from its file",
                 "[report]") {
  succeed({"run", "examples/pairs.yaml", "--set", "N=400", "--sweep", "threads=1,2,4,8", "--sweep",
           "chunk=50,100", "-o", results, "--report", html});
  const json seen = drawn();
  CHECK(sections_of(seen) == Words{"advice", "causes-by-run", "clusters", "correlations", "curves",
                                   "functions-and-loops", "heat-map", "misses-by-loop-and-array",
                                   "roofline", "runs", "scaling", "source", "time-by-cause",
                                   "time-by-thread", "timeline",
                                   "useful-time-by-routine-and-thread"});
  const json points = json::parse(read_text_file(results))["points"];
  const json& scaling = seen["charts"]["scaling"];
  CHECK(scaling[0][3]["y"].get<double>() ==
        Approx(points[0]["time_s"].get<double>() / points[6]["time_s"].get<double>()));
  CHECK(scaling[2][3]["y"] == 8);  // The ideal.
  CHECK(seen["charts"]["heat-map"][0].size() == 8);
  CHECK_THAT(seen["text"], Contains("imbalance: ") && Contains("--set loops.pairs:15.schedule="));

  const std::string direct = read_text_file(html);
  succeed({"report", results, "-o", html});
  const auto after_name = [](const std::string& page) {
    return page.substr(page.find("\"version\":"));
  };
  CHECK((after_name(read_text_file(html)) == after_name(direct)));
}

TEST_CASE_METHOD(Reports, "names and code stay text, and one serial run gets no more than it has",
                 "[report]") {
  const std::string name = "</script><img src=x><i>&amp;";
  const std::string workload = folder.write(
      "w.yaml", "name: \"" + name + "\"\ncode: |\n  double a[999]; // <!-- <script> " + name +
                    "\n  void f(void) { for (int i = 0; i < 999; i++) a[i] = 1; }\n");
  succeed({"run", workload, "--report", html, "--quick"});
  const json seen = drawn();
  CHECK(sections_of(seen) == Words{"advice-and-timeline", "functions-and-loops",
                                   "misses-by-loop-and-array", "source", "time-by-cause"});
  CHECK(seen["title"] == name + " on generic");
  CHECK_THAT(seen["text"], Contains("// <!-- <script> " + name));
}

TEST_CASE_METHOD(Reports, "measurements and failures are drawn from CSV", "[report]") {
  succeed({"report",
           folder.write("v.csv",
                        "<i>N</"
                        "i>,status,fidelity,time_s,measured_s,failure\n1,ok,exact,1.1,1,\n2,ok,"
                        "exact,1.4,2,\n3,failed,,,,<img>\n"),
           "-o", html});
  const json seen = drawn();
  CHECK(sections_of(seen) == Words{"curves", "failed-runs", "predicted-against-measured", "runs"});
  CHECK_THAT(seen["text"], Contains("Median error 20%, largest 30%") && Contains("<img>"));
}

TEST_CASE_METHOD(Reports, "the iPSC/2 runs correlate as published, and their messages are drawn",
                 "[report][analyze]") {
  succeed({"run", "validation/papers/ipsc2.yaml", "-o", results, "--report", html, "--quick"});
  const json analysis = json::parse(run_loopcast({"analyze", results, "--format", "json"}).out);
  const json& messages = analysis["correlation"]["messages_per_rank"];
  CHECK(messages["ranks"].get<double>() == Approx(0.04).margin(0.01));
  CHECK(messages["N"].get<double>() == Approx(0.38).margin(0.01));
  CHECK(messages["blocks"].get<double>() == Approx(0.87).margin(0.01));

  // Neighbours exchange the 254 inner elements of a row, one to a message.
  const json cells = drawn()["charts"]["communication"][0];
  REQUIRE_FALSE(cells.empty());
  for (const json& cell : cells) {
    CHECK(std::abs(cell["row"].get<int>() - cell["column"].get<int>()) == 1);
    CHECK(cell["text"] == "1.98 KiB");
  }
}

TEST_CASE_METHOD(Reports, "a report spares other files, and notices a changed source", "[report]") {
  const std::string source = folder.write(
      "f.c", "double a[99];\nvoid f(void) { for (int i = 0; i < 99; i++) a[i] = 1; }\n");
  succeed({"run", source, "-o", results});
  folder.write("report.html", "<p>mine");
  CHECK_THAT(run_loopcast({"report", results, "-o", html}).err, Contains("--force"));
  folder.write("f.c", "double a[99];\nvoid f(void) { a[0] = 1; }\n");
  CHECK_THAT(run_loopcast({"report", results, "-o", html, "--force"}).err,
             Contains("no longer give the time"));
  CHECK_THAT(read_text_file(html), Contains("a[i] = 1") && Contains("\"timeline\":null"));
}

TEST_CASE_METHOD(Reports, "a policy's trials and its choice are drawn at their times", "[report]") {
  const std::string source = folder.write("f.c", R"(double a[32];
void f(void) {
  for (int t = 0; t < 50; t++) {
#pragma omp parallel for
    for (int i = 0; i < 32; i++) a[i] += 1;
  }
})");
  succeed({"run", source, "--set", "threads=4", "--set", "serialize=dynamic", "-o", results,
           "--report", html, "--quick"});
  const json run = json::parse(read_text_file(results))["points"][0];
  const json sets = drawn()["charts"]["policy-decisions"];
  REQUIRE(sets.size() == 3);  // Parallel, serial, and the line of what is in force.
  const json& in_force = sets[2];
  const json& trial = run["decisions"][0];
  const json& choice = run["decisions"][1];
  REQUIRE(choice["choice"] == "serial");
  CHECK(sets[0][0]["x"] == trial["time_s"]);
  CHECK(sets[0][0]["y"].get<double>() ==
        Approx(trial["elapsed_s"].get<double>() / trial["iterations"].get<double>()));
  CHECK(sets[1][0]["x"] == choice["time_s"]);
  CHECK_THAT(sets[1][0]["tip"], Contains("chose serial") && Contains("never timed"));
  CHECK(in_force[1] == json{{"x", choice["time_s"]}, {"y", sets[0][0]["y"]}});
  CHECK(in_force.back() == json{{"x", run["time_s"]}, {"y", nullptr}});
}

TEST_CASE_METHOD(Reports, "a run of a billion time steps is drawn from its start", "[report]") {
  const std::string source = folder.write("f.c", R"(double a[1 << 16];
void f(void) {
  for (int t = 0; t < 1000000000; t++) {
#pragma omp parallel for
    for (int i = 0; i < 1 << 16; i++) a[i] += 1;
  }
})");
  succeed({"run", source, "--set", "threads=2", "-o", results});
  CHECK(run_loopcast({"report", results, "-o", html}).err.empty());
  CHECK_THAT(drawn()["text"], Contains("The run is long: this is its first"));
}

TEST_CASE("a long timeline is kept in slices that lose no time", "[report]") {
  report::Sketch sketch;
  sketch.begin({.threads = 2});
  for (int step = 0; step < 100'000; ++step) {
    sketch.state(1, 4.0 * step, 4.0 * step + 3, ThreadState::Running, {});
    sketch.state(1, 4.0 * step + 3, 4.0 * step + 4, ThreadState::Synchronizing, {});
  }
  const json lane = json::parse(sketch.json())["lanes"][1];
  // Of the 200,000 intervals, a page is to hold at most 60,000, each as three numbers.
  CHECK(lane.size() <= 180'000);
  double running_s = 0;
  for (std::size_t at = 0; at < lane.size(); at += 3) {
    if (lane[at + 2] == 1) running_s += lane[at + 1].get<double>() - lane[at].get<double>();
  }
  CHECK(running_s == Approx(300'000));
}

TEST_CASE_METHOD(Reports, "every example script runs", "[examples]") {
  int scripts = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_dir() / "examples/scripts")) {
    if (!entry.is_regular_file()) continue;
    const ProcessResult result = run_program(
        {entry.path()}, {.environment = {{"LOOPCAST", program_path()}}, .folder = folder.path()});
    CAPTURE(entry.path(), result.err);
    CHECK(result.ending.ok());
    CHECK_THAT(result.out, Contains("threads"));
    ++scripts;
  }
  CHECK(scripts >= 2);
}
