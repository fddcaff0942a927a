// The program as a user meets it: run, list, show, help and the examples.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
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

/// Writes N doubles of an array of 4096, and so misses once in eight on lines of 64 bytes.
constexpr const char* fill_c = R"(#ifndef N
#define N 1024
#endif
double a[4096];
void fill(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[i] = i;
}
)";

struct Fill {
  TempDir folder;
  std::string program = folder.write("my déjà vu/fill.c", fill_c);

  std::string path(const std::string& name) const { return folder.path() / name; }
};

void check_width(const std::string& text) {
  for (const auto line : split(text, '\n')) CHECK(line.size() <= 100);
}

}  // namespace

TEST_CASE_METHOD(Fill, "a sweep gives a row a point, with its keys as written", "[cli]") {
  const auto rows =
      loopcast_csv({"run", program, "--sweep", "params.N=1024,4096", "--sweep", "threads=1,2"});
  REQUIRE(rows.size() == 4);
  CHECK(rows[1].at("params.N") == "1024");
  CHECK(rows[1].at("threads") == "2");
  CHECK(rows[1].at("status") == "ok");
  CHECK(rows[1].at("accesses") == "1024");
  CHECK(rows[2].at("L1_misses") == "512");
  CHECK(loopcast_csv({"run", program, "-DN=80"}).at(0).at("L2_misses") == "10");
}

TEST_CASE_METHOD(Fill, "the number of jobs changes no byte", "[cli]") {
  const auto with_jobs = [&](const char* jobs) {
    return run_loopcast(
        {"run", program, "--sweep", "threads=8,1,4,2,3", "--format", "json", "--jobs", jobs});
  };
  const Outcome alone = with_jobs("1");
  REQUIRE(alone.status == 0);
  CHECK(alone.out == with_jobs("5").out);
}

TEST_CASE_METHOD(Fill, "JSON holds the CSV's row, the detail, and inputs that run again", "[cli]") {
  const Words flags{"run",        program,   "--machine",
                    "origin2000", "-DN=512", "--set",
                    "threads=2",  "--set",   "machine.caches.L1.line=64"};
  const CsvRow row = loopcast_csv(flags).at(0);
  Words to_file = flags;
  to_file.insert(to_file.end(), {"-o", path("out.JSON")});
  REQUIRE(run_loopcast(to_file).out.empty());

  const auto json = nlohmann::ordered_json::parse(read_text_file(path("out.JSON")));
  CHECK(json.at("format") == 1);
  const auto& point = json.at("points").at(0);
  for (const auto& column : row) CHECK(point.contains(column.first));
  CHECK(point.at("time_s") == std::stod(row.at("time_s")));
  CHECK(point.at("by_loop").at(0).at("line") == 7);
  CHECK(point.at("by_array").at(0).at("L1_misses") == 64);
  CHECK(point.at("by_thread").size() == 2);
  CHECK(loopcast_csv({"run", folder.write("again.json", point.at("inputs").dump())}).at(0) == row);
}

TEST_CASE_METHOD(Fill, "a wrong subscript is bad input alone, and a failed row in a sweep",
                 "[cli]") {
  const Outcome alone = run_loopcast({"run", program, "--set", "N=5000"});
  CHECK(alone.status == 2);
  CHECK_THAT(alone.err, StartsWith("error: ") && Contains("fill.c:7"));

  const Outcome sweep = run_loopcast({"run", program, "--sweep", "N=5000,8", "--format", "csv"});
  CHECK(sweep.status == 1);
  CHECK_THAT(sweep.err, Contains("failed: N=5000: "));
  const auto rows = parse_csv(sweep.out);
  CHECK(rows.at(0).at("status") == "failed");
  CHECK(rows.at(0).at("time_s").empty());
  CHECK_THAT(rows.at(0).at("failure"), Contains("fill.c:7"));
  CHECK(rows.at(1).at("accesses") == "8");
}

TEST_CASE_METHOD(Fill, "a bad command line gets status 2, one message and no output", "[cli]") {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"rnu"}, "did you mean 'run'"},
      {{"run"}, "needs its INPUT"},
      {{"run", "matmull"}, "did you mean 'matmul'"},
      {{"run", "absent.c"}, "absent.c"},
      {{"run", "kernel.py"}, "only programs in C"},
      {{"run", "examples/workstation.yaml"}, "--machine examples/workstation.yaml"},
      {{"run", program, "--machin", "generic"}, "did you mean --machine"},
      {{"run", program, "--machine"}, "--machine"},
      {{"run", program, "--machine", "a", "--machine", "b"}, "more than once"},
      {{"run", program, "--threads", "4"}, "--set threads=VALUE"},
      {{"run", program, "--set", "N=8", "threads=4"}, "--set threads=4"},
      {{"run", program, "--format", "xml"}, "table, csv, json"},
      {{"run", program, "--jobs", "0"}, "from 1 to"},
      {{"run", program, "-o", path("absent/out.csv")}, "cannot write in"},
      {{"run", program, "-o", program}, "would replace an input"},
      {{"list", "machine_s"}, "did you mean 'machines'"},
      {{"show", "generic", "--set", "threads=2"}, "not a setting of a machine"},
  };
  for (const auto& [words, message] : cases) {
    const Outcome outcome = run_loopcast(words);
    CAPTURE(words, outcome.err);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, StartsWith("error: ") && Contains(message));
    CHECK(split(outcome.err, '\n').size() == 3);
  }
}

TEST_CASE("every command's help has an example and fits a terminal", "[cli]") {
  const Outcome overview = run_loopcast({"--help"});
  CHECK(overview.status == 0);
  check_width(overview.out);
  for (const std::string name :
       {"run", "merge", "compare", "validate", "calibrate", "loops", "parallelize", "learn",
        "trace", "advise", "tune", "analyze", "report", "list", "show", "schema", "completion"}) {
    CAPTURE(name);
    CHECK_THAT(overview.out,
               Contains("\n  " + name + " ") && Contains("\n  loopcast " + name + " "));
    const Outcome help = run_loopcast({name, "--help"});
    CHECK(help.status == 0);
    CHECK_THAT(help.out, Contains("Usage: loopcast " + name + " ") &&
                             Contains("Examples:\n  loopcast " + name + " "));
    check_width(help.out);
  }
  CHECK(run_loopcast({"--version"}).out == "loopcast " LOOPCAST_VERSION "\n");
}

TEST_CASE("a command for one C file accepts a linker's flags, but does not offer them", "[cli]") {
  const std::string name = GENERATE("loops", "parallelize");
  CHECK_THAT(run_loopcast({name, "--help"}).out,
             Contains("Usage: loopcast " + name + " INPUT [FLAGS]\n") && Contains("-I FOLDER") &&
                 !Contains("built program") && !Contains("-l LIBRARY") && !Contains("-L FOLDER"));
  CHECK(run_loopcast({name, "examples/sequential.c", "-lm", "-L."}).status == 0);
}

TEST_CASE("all that list names can be shown, and the manual has every setting", "[cli]") {
  const std::string manual = read_text_file(source_dir() / "docs/experiments.md");
  const auto rows = loopcast_csv({"list"});
  REQUIRE(rows.size() > 20);
  for (const CsvRow& row : rows) {
    CAPTURE(row.at("name"));
    CHECK_FALSE(row.at("description").empty());
    if (row.at("kind") == "setting") CHECK(manual.find("`" + row.at("name") + "`") != manual.npos);
    if (row.at("kind") == "machine" || row.at("kind") == "workload") {
      CHECK(run_loopcast({"show", row.at("name")}).status == 0);
    }
  }
  check_width(run_loopcast({"list"}).out);
}

TEST_CASE("list has every setting that the manual's table promises", "[cli]") {
  const std::string manual = read_text_file(source_dir() / "docs/experiments.md");
  const std::size_t start = manual.find("\n## Settings\n");
  const std::string section = manual.substr(start, manual.find("\n## ", start + 1) - start);
  const std::string listed = run_loopcast({"list", "settings"}).out;
  int promised = 0;
  for (const std::string_view row : split(section, '\n')) {
    if (!row.starts_with("| `")) continue;
    const auto pieces = split(split(row, '|').at(1), '`');  // Every second one is a key.
    for (std::size_t at = 1; at < pieces.size(); at += 2, ++promised)
      CHECK_THAT(listed, Contains("\n  " + std::string(pieces[at]) + " "));
  }
  CHECK(promised >= 50);
}

TEST_CASE_METHOD(Fill, "what show prints gives the same results again", "[cli]") {
  const auto shown = [&](Words words) {
    words.insert(words.begin(), "show");
    const Outcome outcome = run_loopcast(words);
    REQUIRE(outcome.err.empty());
    return folder.write("shown.yaml", outcome.out);
  };
  const std::string larger = "machine.caches.L1.line=128";
  CHECK(loopcast_csv({"run", program, "--machine", shown({"origin2000", "--set", larger})}) ==
        loopcast_csv({"run", program, "--machine", "origin2000", "--set", larger}));
  CHECK(run_loopcast({"show", shown({"archer2"})}).status == 0);
  CHECK(loopcast_csv({"run", shown({program, "--set", "N=72"})}).at(0).at("accesses") == "72");
  CHECK(loopcast_csv({"run", shown({"examples/schedules.yaml"})}) ==
        loopcast_csv({"run", "examples/schedules.yaml"}));
}

TEST_CASE("every example shows commands, and they work", "[cli][examples]") {
  for (const auto& entry : std::filesystem::directory_iterator(source_dir() / "examples")) {
    if (!entry.is_regular_file()) continue;
    const std::string text = read_text_file(entry.path());
    int commands = 0;
    for (const auto line : split(text, '\n')) {
      constexpr std::string_view prompt = "   loopcast ";
      const std::size_t start = line.find(prompt);
      if (start == std::string_view::npos) continue;
      const auto words = split(line.substr(start + prompt.size()), ' ');
      const Outcome outcome = run_loopcast({words.begin(), words.end()});
      CAPTURE(line, outcome.err);
      CHECK(outcome.status == 0);
      CHECK_FALSE(outcome.out.empty());
      ++commands;
    }
    CAPTURE(entry.path());
    CHECK(commands > 0);
  }
}
