// The Paraver reader and the statistics, on small traces summed on paper and on Extrae's own.
#include <cmath>
#include <cstdlib>
#include <iostream>

#include "common/process.hpp"
#include "common/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/program.hpp"
#include "views/trace/paraver_reader.hpp"

namespace loopcast {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::Contains;
using Times = std::vector<std::int64_t>;

// Two ranks, the first with two threads. Ranks run `step`; the team runs `step_loop` inside it.
const std::string hybrid = R"(#Paraver (02/03/2025 at 09:30):2000_ns:2(2,1):1:2(2:1,1:2),1
c:1:1:2:1:2
1:1:1:1:1:0:200:1
1:2:1:1:2:0:300:2
1:3:1:2:1:0:900:1
2:1:1:1:1:50:60000019:3
2:3:1:2:1:100:60000019:3
1:1:1:1:1:200:300:7
1:1:1:1:1:300:1500:1
1:2:1:1:2:300:900:1
2:1:1:1:1:300:60000018:3
2:2:1:1:2:300:60000018:3
1:2:1:1:2:900:1300:5
1:3:1:2:1:900:1800:3
2:3:1:2:1:900:60000019:0:50000001:2
2:1:1:1:1:1300:60000018:0
2:2:1:1:2:1300:60000018:0
1:1:1:1:1:1500:2000:4
2:1:1:1:1:1500:60000019:0
3:1:1:1:1:1500:2000:3:1:2:1:900:1800:64:0
1:3:1:2:1:1800:2000:15
)";

const std::string names = R"(STATES
1 Running

EVENT_TYPE
0 60000019 User function
0 70000001 Caller at level 1
0 30000000 Sampled functions

VALUES
0 End
# a comment
3	step
4 so..ve [solve the system]

GRADIENT_NAMES
3 Gradient 3

EVENT_TYPE
0 60000018 Executed OpenMP parallel function
VALUES
3 step_loop

EVENT_TYPE
0 60012 OpenMP Outlined function
VALUES
5 newer_loop
)";

const std::string serial = "#Paraver (01/01/2025 at 10:00):100_ns:0:1:1(1:1)\n";

Profile read(const std::string& records, const std::string& labels = names) {
  const test::TempDir folder;
  if (!labels.empty()) folder.write("a b.pcf", labels);
  return read_paraver(folder.write("a b.prv", records));
}

Times running_ns(const Profile& profile) {
  Times times;
  for (const auto& thread : profile.threads) times.push_back(std::llround(thread.running_s * 1e9));
  return times;
}

Times useful_ns(const Profile& profile, std::string_view name) {
  Times times;
  for (const RoutineResult& routine : profile.routines) {
    if (routine.name != name) continue;
    for (const double useful_s : routine.useful_s) times.push_back(std::llround(useful_s * 1e9));
  }
  return times;
}

std::string gzipped(const std::string& text) {
  const test::TempDir folder;
  return run_program({"gzip", "-c", folder.write("text", text)}).out;
}

/// Extrae's traces are too large to keep here. Empty if they are nowhere to be found.
fs::path real_traces() {
  const char* named = std::getenv("LOOPCAST_TRACES");
  return named != nullptr ? named : "";
}

TEST_CASE("A trace's states add up by thread, and gaps are idle", "[trace]") {
  const Profile profile = read(hybrid);
  CHECK(running_ns(profile) == Times{1400, 600, 900});
  CHECK(profile.threads[0].fork_join_s == 100e-9);
  CHECK(profile.threads[1].synchronization_s == 400e-9);
  CHECK(profile.threads[1].idle_s == 1000e-9);
  CHECK(profile.threads[2].task == 2);
  CHECK(profile.threads[2].communication_s == 900e-9);
  CHECK(profile.threads[2].other_s == 200e-9);
  CHECK(profile.notes.empty());

  const Efficiencies figures = efficiencies_of(profile);
  CHECK(figures.load_balance == Approx(2900.0 / 3 / 1400));
  CHECK(figures.communication == Approx(0.7));
  CHECK(figures.parallel == Approx(2900.0 / 3 / 2000));
}

TEST_CASE("A spread has the population's standard deviation", "[trace]") {
  const Spread spread = spread_of(std::vector<double>{2, 4, 4, 4, 5, 5, 7, 9});
  CHECK(spread.mean == 5);
  CHECK(spread.minimum == 2);
  CHECK(spread.maximum == 9);
  CHECK(spread.deviation == 2);
  CHECK(spread_of(std::vector<double>{0.1, 0.1, 0.1}).deviation == 0);
}

TEST_CASE("Workers that are in no user function appear under the outlined one", "[trace]") {
  const Profile profile = read(hybrid);
  CHECK(useful_ns(profile, "step") == Times{1350, 0, 800});
  CHECK(useful_ns(profile, "step_loop") == Times{1000, 600, 0});
  CHECK(useful_ns(profile, "(outside routines)") == Times{50, 0, 100});
  CHECK(profile.routines[0].name == "step");
  CHECK(profile.routines[0].time_s * 1e9 == Approx((1450 + 800) / 2.0));
}

TEST_CASE("Time goes to the innermost routine, pair by pair from the left", "[trace]") {
  const Profile profile = read(serial +
                               "1:0:1:1:1:0:100:1\n"
                               "2:0:1:1:1:5:60000019:0\n"  // It starts inside a call,
                               "2:0:1:1:1:10:60000019:3\n"
                               "2:0:1:1:1:20:60000019:4\n"
                               "2:0:1:1:1:50:60000019:0:60000019:9\n"
                               "2:0:1:1:1:57:60000019:0\n");  // and ends inside one.
  CHECK(useful_ns(profile, "step") == Times{53});
  CHECK(useful_ns(profile, "solve the system") == Times{30});
  CHECK(useful_ns(profile, "function 9") == Times{7});
  CHECK(useful_ns(profile, "(outside routines)") == Times{10});
}

TEST_CASE("Without user functions, outlined ones, callers or samples stand in", "[trace]") {
  const std::string start = serial + "1:0:1:1:1:0:100:1\n";
  const Profile newer = read(start + "2:0:1:1:1:10:60012:5\n2:0:1:1:1:40:60012:0:70000001:3\n");
  CHECK(useful_ns(newer, "newer_loop") == Times{30});
  CHECK(useful_ns(newer, "step").empty());

  const std::string type = GENERATE("70000001", "30000000");
  const Profile guessed =
      read(start + "2:0:1:1:1:30:" + type + ":3\n2:0:1:1:1:90:" + type + ":4\n");
  CHECK(useful_ns(guessed, "step") == Times{30});
  CHECK(useful_ns(guessed, "solve the system") == Times{60});
  CHECK_THAT(guessed.routine_notes.at(0), Contains("estimated"));
}

TEST_CASE("Every form of header is read", "[trace]") {
  const auto [header, unit_ns] = GENERATE(table<std::string, std::int64_t>({
      {"9_ns:1(4):1:1(1:1),0", 1},
      {"9_us:3:1:1(1:1)", 1000},
      {"9:0:1:1(1:1)", 1000},
      {"9_ms:2(1,1):1:1(1:2),1", 1'000'000},
      {"9_ns:1(4):2:1(1:1):2(1:1,3:1)", 1},
      {"9_ns:1(4):2:1(1:1),2(1:1,3:1),1", 1},
      {"9_ns:1(4):2:1(1:1),1:2(1:1,3:1),0", 1},
  }));
  // Where there is a second application it has no states, and must not count.
  const Profile profile = read("#Paraver (1/1/25 at 1:00):" + header + "\n1:0:1:1:1:2:9:1\n");
  CHECK(running_ns(profile) == Times{7 * unit_ns});
  CHECK(efficiencies_of(profile).parallel == Approx(7.0 / 9));
}

TEST_CASE("What Extrae and Paraver's tools really write is accepted", "[trace]") {
  const Profile profile = read(serial +
                               "C:1:1:1:1\ni:1:2:1:1:1:1\n#a:CUTTER:b.prv:0:5:105\n\n"
                               "2:0:1:1:1:0:40000001:1:42000050:18446744073709551615:7:-3\n"
                               "1:0:1:1:1:0:60:1\n"
                               "3:0:1:1:1:50:55:0:1:1:1:20:58:8:0\n"
                               "3:0:1:1:1:10:15:0:1:1:1:20:30:8:-1\n"
                               "4:0:1:1:1:60:70:1:2:3\n"
                               "1:0:1:1:1:80:120:1\n"
                               "1:0:1:1:1:70:70:5\n");
  CHECK(running_ns(profile) == Times{100});
  CHECK(profile.time_s == 120e-9);
  CHECK(profile.notes.empty());
}

TEST_CASE("CRLF, UTF-16, a byte-order mark and gzip change nothing", "[trace]") {
  const auto saved = [](const std::string& text) {
    return "\xEF\xBB\xBF" + join(split(text, '\n'), "\r\n");
  };
  CHECK(useful_ns(read(saved(hybrid), saved(names)), "step") == Times{1350, 0, 800});
  const auto wide = [](const std::string& text) {
    std::string bytes = "\xFF\xFE";
    for (const char letter : text) bytes += {letter, '\0'};
    return bytes;
  };
  CHECK(useful_ns(read(wide(hybrid), wide(names)), "step") == Times{1350, 0, 800});
  CHECK(useful_ns(read(hybrid, ""), "function 3") == Times{1350, 0, 800});

  const test::TempDir folder;
  folder.write("a.pcf", names);
  const Profile packed = read_paraver(folder.write("a.prv.gz", gzipped(hybrid)));
  CHECK(useful_ns(packed, "step") == Times{1350, 0, 800});
}

TEST_CASE("A damaged trace is refused at its line", "[trace]") {
  const auto [line, cause] = GENERATE(table<std::string, std::string>({
      {"1:0:1:1:1:50:100\n", "8 fields"},
      {"1:0:1:1:1:50:1x0:1\n", "field 7 is not a whole number"},
      {"1:0:1:1:1:50::1\n", "field 7 is not a whole number"},
      {"1:0:1:1:2:50:100:1\n", "no thread 1.1.2"},
      {"1:0:0:1:1:50:100:1\n", "no thread 0.1.1"},
      {"1:0:1:1:1:90:60:1\n", "ends before it begins"},
      {"1:0:1:1:1:40:100:1\n", "overlaps"},
      {"1:0:1:1:1:50:99999999999999999999999:1\n", "out of range"},
      {"1:0:1:1:1:-50:100:1\n", "out of range"},
      {"2:0:1:1:1:5:60000019:3\n", "precedes"},
      {"2:0:1:1:1:50:60000019\n", "pairs"},
      {"3:0:1:1:1:50:60\n", "15 fields"},
      {"hello\n", "not a Paraver record"},
      {"1:0:1:1:1:50:10", "cut"},
      {"1:0:1:1:1:50:90:1", "cut"},
      {"2:0:1:1:1:50:40000001:1\n", "cut"},
  }));
  CHECK_THROWS_WITH(read(serial + "1:0:1:1:1:10:50:1\n" + line),
                    Contains("a b.prv:3: ") && Contains(cause));
}

TEST_CASE("A file that is no whole trace is refused at its first line", "[trace]") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"", "empty"},
      {"{\"traceEvents\":[]}\n", "not a Paraver trace"},
      {serial, "no record"},
      {serial.substr(0, 45), "header is cut"},
      {"#Paraver (x):9_ns:0:1:2(1:1)\n", "header is cut"},
      {"#Paraver (x):9_ns:0:1:1(99999999999:1)\n", "more than 1048576 threads"},
      {"#Paraver (x):9_ns:0:1:1(1:1)\r1:0:1:1:1:0:9:1\r", "CR alone"},
  }));
  CHECK_THROWS_WITH(read(text), Contains("a b.prv:1: ") && Contains(cause));
}

TEST_CASE("Cut gzip data are an error, and records that stop short get a note", "[trace]") {
  const std::string packed = gzipped(hybrid);
  CHECK_THROWS_WITH(read(packed.substr(0, packed.size() / 2)), Contains("cut"));
  CHECK_THROWS_WITH(read(packed.substr(0, packed.size() - 3)), Contains("a b.prv:22: "));
  CHECK_THAT(read(serial + "1:0:1:1:1:0:50:1\n").notes.at(0),
             Contains("a b.prv:2: the trace may be cut"));
}

TEST_CASE("The trace command prints each breakdown", "[trace]") {
  const test::TempDir folder;
  folder.write("a.pcf", "EVENT_TYPE\n0 60000019 User function\nVALUES\n3 =step, again\n");
  const std::string file = folder.write("a.prv", hybrid);

  const auto threads = test::loopcast_csv({"trace", file});
  REQUIRE(threads.size() == 3);
  CHECK(threads[1].at("app") + threads[1].at("task") + threads[1].at("thread") == "112");
  CHECK(std::stod(threads[1].at("running_s")) == 600e-9);

  const auto routine = test::loopcast_csv({"trace", file, "--by", "routine"}).at(2);
  CHECK(routine.at("routine") == "'=step, again");
  CHECK(std::stod(routine.at("running_s")) == 800e-9);
  CHECK(std::stod(routine.at("max_s")) == 1350e-9);
  CHECK(std::stod(routine.at("share")) == Approx(1125.0 / 2000));

  const auto run = test::loopcast_csv({"trace", file, "--by", "run"}).at(0);
  CHECK(std::stod(run.at("communication_efficiency")) == Approx(0.7));
  CHECK_THAT(test::run_loopcast({"trace", file}).out, Contains("0.000001400") && Contains("69.0%"));
  CHECK(test::run_loopcast({"trace", folder.write("b.prv", serial)}).status == 2);
}

TEST_CASE("Extrae's traces give the running times that Paraver gives", "[trace]") {
  const fs::path folder = real_traces();
  if (folder.empty()) {
    std::cout
        << "SKIPPED: set LOOPCAST_TRACES to the folder of Extrae traces; see docs/traces.md\n";
    return;
  }
  // These figures are from Paraver's paramedir.
  std::vector<std::string> epoch;
  for (const auto& row : test::loopcast_csv({"trace", folder / "epoch_4proc.prv.gz"})) {
    epoch.push_back(row.at("running_s"));
  }
  CHECK(join(epoch, " ") == "5.920461325 5.999910804 5.882590764 5.88170518");

  const Profile namd = read_paraver(folder / "444.namd.prv.gz");
  CHECK(running_ns(namd) == Times{556918923446});
  CHECK(useful_ns(namd, "main") == Times{556630878249});
  CHECK(namd.notes.empty());
}

}  // namespace
}  // namespace loopcast
