// Files that each release wrote or read must go on meaning the same. A folder for each release
// holds them, and they are never edited.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "common/quantity.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/program.hpp"
#include "tests/support/project.hpp"
#include "validation/host/compiler.hpp"

namespace loopcast::test {
namespace {

using Catch::Matchers::Contains;

std::string stored(const std::string& name, const char* release = "0.1") {
  return source_dir() / "tests/compat" / release / name;
}

TEST_CASE("A stored experiment, workload and machine give the stored counts", "[compat]") {
  const auto then = parse_csv(read_text_file(stored("results.csv")));
  const auto now = loopcast_csv({"run", stored("experiment.yaml")});
  REQUIRE(now.size() == 5);
  for (std::size_t row = 0; row < now.size(); ++row) {
    for (const auto& column : then.at(row)) CHECK(now[row].contains(column.first));
    for (const char* key : {"case", "n", "status", "accesses", "message_bytes"})
      CHECK(now[row].at(key) == then[row].at(key));
  }
  // 256 ints, and twice 256 doubles, on lines of 32 and of 128 bytes.
  CHECK(now[0].at("L1_misses") == "160");
  CHECK(now[0].at("LLC_misses") == "40");
}

TEST_CASE("JSON results have every key that they had", "[compat][execute]") {
  const auto [release, experiment, results] =
      GENERATE(table<const char*, const char*, const char*>({
          {"0.1", "experiment.yaml", "results.json"},
          {"0.2", "experiment.yaml", "results.json"},
          {"0.2", "ranks.yaml", "ranks.json"},
      }));
  const auto keys_of = [](const std::string& text) {
    std::set<std::string> keys;
    const auto leaves = nlohmann::json::parse(text).flatten();
    for (const auto& leaf : leaves.items()) {
      std::vector<std::string_view> path = split(leaf.key(), '/');
      std::erase_if(path, [](std::string_view step) { return parse_integer(step).has_value(); });
      keys.insert(join(path, "/"));
    }
    return keys;
  };
  const auto now =
      keys_of(run_loopcast({"run", stored(experiment, release), "--format", "json"}).out);
  for (const std::string& key : keys_of(read_text_file(stored(results, release)))) {
    CAPTURE(key);
    CHECK(now.contains(key));
  }
}

TEST_CASE("Every command, flag, setting and catalog name is still there", "[compat]") {
  const std::string lines = read_text_file(stored("interface.txt", GENERATE("0.1", "0.2")));
  for (const std::string_view line : split(trim(lines), '\n')) {
    const std::size_t colon = line.find(": ");
    const std::vector<std::string_view> command = split(line.substr(0, colon), ' ');
    std::string shown = run_loopcast({command.begin(), command.end()}).out;
    std::ranges::replace_if(
        shown, [](char letter) { return letter == ',' || letter == '\n'; }, ' ');
    for (const std::string_view name : split(line.substr(colon + 2), ' '))
      CHECK_THAT(' ' + shown, Contains(' ' + std::string(name) + ' '));
  }
}

TEST_CASE("A file of a later format is refused, and not misread", "[compat]") {
  const auto [name, command] = GENERATE(table<const char*, const char*>({
      {"machine.yaml", "show"},
      {"workload.yaml", "show"},
      {"experiment.yaml", "run"},
      {"results.json", "analyze"},
      {"knowledge.yaml", "run matmul --set threads=learned --set"},
  }));
  std::string text = read_text_file(stored(name));
  text.at(text.find('1', text.find("format"))) = '2';
  const TempDir folder;
  std::vector<std::string> words = split_words(command);
  words.push_back((words.back() == "--set" ? "knowledge=" : "") + folder.write(name, text));
  const Outcome outcome = run_loopcast(words);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(name) && Contains("format '2' is not known"));
}

TEST_CASE("A stored calibration and stored measurements still serve", "[compat]") {
  const auto run =
      loopcast_csv({"run", stored("workload.yaml"), "--machine", stored("calibrated.yaml")});
  CHECK(run.at(0).at("L1_misses") == "320");
  const auto compared = loopcast_csv({"validate", stored("experiment.yaml")});
  CHECK(std::stod(compared.at(4).at("measured_s")) == 4e-5);
  CHECK(compared.at(0).at("fitted") == "true");
}

TEST_CASE("Stored results can be merged, analyzed, drawn and run again", "[compat]") {
  const auto whole = parse_csv(read_text_file(stored("results.csv")));
  const auto merged =
      parse_csv(run_loopcast({"merge", stored("part-1.csv"), stored("part-2.csv")}).out);
  REQUIRE(merged.size() == whole.size());
  for (std::size_t row = 0; row < whole.size(); ++row)
    CHECK(merged[row].at("time_s") == whole[row].at("time_s"));
  const Outcome analysis = run_loopcast({"analyze", stored("results.csv"), "--format", "json"});
  CHECK(nlohmann::json::parse(analysis.out)["correlation"]["n"]["accesses"] == Approx(1));

  const TempDir folder;
  const std::string page = folder.path() / "report.html";
  REQUIRE(run_loopcast({"report", stored("results.json"), "-o", page}).status == 0);
  CHECK_THAT(read_text_file(page), Contains("stored-node"));

  const auto results = nlohmann::ordered_json::parse(read_text_file(stored("results.json")));
  const std::string again = folder.write("again.json", results["points"][0]["inputs"].dump());
  CHECK(loopcast_csv({"run", again}).at(0).at("L1_misses") == "160");
}

TEST_CASE("Stored knowledge gives the thread counts that it found fastest", "[compat]") {
  for (const auto& [size, threads] : {std::pair{"N=8", "1"}, {"N=32", "3"}}) {
    const Outcome outcome = run_loopcast(
        {"run", "matmul", "--machine", "xeon-2005", "--set", size, "--set", "threads=learned",
         "--set", "knowledge=" + stored("knowledge.yaml"), "--format", "json"});
    CHECK(nlohmann::json::parse(outcome.out)["points"][0]["decisions"][0]["choice"] == threads);
  }
}

/// A copy of the files of 0.2, the first release to execute programs.
struct StoredProject : Project {
  StoredProject() { std::filesystem::copy(stored("", "0.2"), path()); }
};

TEST_CASE_METHOD(StoredProject, "Stored workloads give their programs all that they name",
                 "[compat][execute]") {
  // 3 passes over the numbers below 100, times the threads.
  for (const char* workload : {"sources.yaml", "program.yaml"})
    CHECK(point(std::string(workload) + " --set threads=2")["output"] == "sum 29700\n");
}

TEST_CASE_METHOD(StoredProject, "What the wrappers built is still predicted, without its sources",
                 "[compat][execute]") {
  for (const char* source : {"sum.c", "ring.c", "count.f90"})
    std::filesystem::remove(path() / source);
  const Json sum = point("program.yaml --set threads=4");
  CHECK(sum["output"] == "sum 59400\n");
  CHECK(row_with(sum["by_loop"], "line", 15)["iterations"] == 300);

  const Json ring = point("ranks.yaml");
  CHECK(ring["output"] == "total 10 from 3 tag 7\n");
  CHECK(ring["message_bytes"] == 4 * 8000);

  must("loopcast-fortran -fopenmp count.o -o count");
  CHECK(point("./count --set threads=2")["output"] == "total 5050\n");
}

TEST_CASE_METHOD(StoredProject, "Stored results of executed programs serve every command",
                 "[compat][execute]") {
  const auto merged = parse_csv(must("loopcast merge part-1.csv part-2.csv"));
  const Json results = Json::parse(read_text_file(path() / "results.json"));
  REQUIRE(merged.size() == 3);
  for (std::size_t row = 0; row < merged.size(); ++row) {
    CHECK(merged[row].at("method") == "execute");
    CHECK(std::stod(merged[row].at("time_s")) == Approx(results["points"][row]["time_s"]));
  }
  must("loopcast run experiment.yaml -o now.json");
  CHECK_THAT(must("loopcast compare results.json now.json --format csv"), Contains("\n10000,"));
  must("loopcast report ranks.json -o ranks.html");
  CHECK_THAT(read_text_file(path() / "ranks.html"), Contains("MPI_Sendrecv"));
  CHECK(point("program.yaml --machine calibrated.yaml")["output"] == "sum 14850\n");
}

TEST_CASE_METHOD(StoredProject, "A stored record of origin lets its file be replaced", "[compat]") {
  const std::string again = "loopcast run dot --set N=8 --format json -o results.json";
  CHECK_THAT(command(again).err, Contains("--force"));
  write(".loopcast/results.json", read_file(path() / "results.json.origin"));
  must(again);
}

}  // namespace
}  // namespace loopcast::test
