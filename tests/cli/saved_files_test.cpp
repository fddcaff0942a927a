// Every kind of file as people save it gives the clean file's result, or an error with its cause.
#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "common/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/program.hpp"

using namespace loopcast;
using namespace loopcast::test;
using Catch::Matchers::Contains;

namespace {

/// An experiment that reads one file of each kind.
struct Files {
  std::map<std::string, std::string> texts{
      {"e.yaml",
       "machine: m.yaml\nworkload: w.yaml\nset: {threads: 2, schedule: dynamic}\nsweep: {N: [1000, "
       "2048]}\nmeasured: t.csv\n"},
      {"m.yaml",
       "extends: generic\ncore: {clock: 2.4 GHz}\ncaches:\n  L1: {size: 16 KiB}\nnetwork: "
       "{bandwidth: 12.5 GB/s}\n"},
      {"w.yaml",
       "source: k.c\nmatrix: {file: a.mtx, rows: n, row_starts: start, column_indices: column}\n"},
      {"k.h", "// By Zoe\n#define STEP(i) \\\n  x[i]\n"},
      {"k.c", R"(#include "k.h"
double x[N], y[N];
void f(int n, const int* start, const int* column) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) y[i] = STEP(i);
  for (int k = 0; k < start[n]; k++) y[column[k]] = 1;
}
)"},
      {"a.mtx",
       "%%MatrixMarket matrix coordinate real symmetric\n% By Zoe\n3 3 2\n1 1 0.5\n3 1 2\n"},
      {"t.csv", "N,time_s,fitted\n1000,0.0015,yes\n2048,0.25,no\n"}};

  void replace(const std::string& file, const std::string& from, const std::string& to) {
    std::string& text = texts.at(file);
    REQUIRE(text.find(from) != std::string::npos);
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
      text.replace(at, from.size(), to);
  }

  Outcome validate(const std::string& place = "plain") const {
    const TempDir folder;
    for (const auto& [name, text] : texts) folder.write(std::filesystem::path(place) / name, text);
    return run_loopcast({"validate", folder.path() / place / "e.yaml", "--format", "csv"});
  }

  void check_as_clean(const std::string& place = "plain") const {
    static const std::vector<CsvRow> clean = parse_csv(Files().validate().out);
    REQUIRE(clean.size() == 2);
    CHECK(clean[0].at("accesses") == "2010");  // 2 N, two for each of 3 entries, and 4 tests.
    CHECK(clean[0].at("measured_s") == "0.0015");
    const Outcome outcome = validate(place);
    CAPTURE(outcome.err);
    std::vector<CsvRow> rows = parse_csv(outcome.out);
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row]["N"] = clean.at(row).at("N");  // It is printed as typed.
    CHECK(rows == clean);
  }
};

}  // namespace

TEST_CASE_METHOD(Files, "files saved on Windows, in a folder with spaces and accents", "[saved]") {
  replace("k.h", "Zoe", "Zoë");
  replace("a.mtx", "Zoe", "Zoë");
  replace("a.mtx", "3 1 2", "\n3\t1\t2\n");
  replace("k.c", "  for", "\tfor");
  for (auto& [name, text] : texts) text = "\xEF\xBB\xBF" + join(split(text, '\n'), "\r\n");
  check_as_clean("Mes données (copie)");
}

TEST_CASE_METHOD(Files, "numbers and names spelled another way", "[saved]") {
  replace("e.yaml", "[1000, 2048]", "[1e3, 2KiB]");
  replace("e.yaml", "dynamic", "Dynamic");
  replace("m.yaml", "2.4 GHz", "2400MHz");
  replace("m.yaml", "16 KiB", "16 kB");
  replace("m.yaml", "12.5 GB/s", "100 Gb/s");
  replace("a.mtx", "3 1 2", "3.0e+00 1.0e+00 2");
  replace("k.c", "#pragma omp parallel for", "#pragma\u00a0omp\u00a0parallel\u00a0for");
  texts["t.csv"] = "Timings, May;;\n;;\nN;Time (ms);Fitted\n1000;1,5;yes\n;;\n2048;250;no\n";
  check_as_clean();
}

TEST_CASE_METHOD(Files, "what could be misread is refused with its cause", "[saved]") {
  const auto [file, from, to, message] =
      GENERATE(table<const char*, const char*, const char*, const char*>({
          {"e.yaml", "[1000, 2048]", "['1,000']", "e.yaml:4: N is '1,000', whose separator"},
          {"e.yaml", "[1000, 2048]", "[10.000]", "e.yaml:4: N is '10.000', whose separator"},
          {"e.yaml", "[1000, 2048]", "[10^3]", "e.yaml:4: N is '10^3', which is no power"},
          {"e.yaml", "[1000, 2048]", "[2k]", "e.yaml:4: N is '2k', which could count in 1000s"},
          {"e.yaml", "threads: 2", "threads: 2, threads: 4", "e.yaml:3: duplicate key"},
          {"m.yaml", "2.4 GHz", "2,4 GHz", "m.yaml:2: "},
          {"m.yaml", "generic\n", "generic\nnodes: 1.000\n",
           "m.yaml:2: nodes: 'nodes' must be a whole"},
          {"m.yaml", "  L1", "\tL1", "m.yaml:4: this line is indented with a tab"},
          {"a.mtx", "3 3 2", "3 3 3", "promises 3 entries"},
          {"t.csv", "N,time_s,fitted\n1000,0.0015,yes\n2048,0.25,no", "N;time_s\n1.000;0,5",
           "t.csv:2: the separator in '1.000'"},
      }));
  replace(file, from, to);
  const Outcome outcome = validate();
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(message));
}

TEST_CASE("a sweep's commas part values and never thousands", "[saved]") {
  const auto count = [](const char* values) {
    const Outcome outcome = run_loopcast({"run", "matmul", "--dry-run", "--sweep", values});
    return outcome.out + outcome.err;
  };
  CHECK_THAT(count("chunk=1,100,200"), Contains("3 points"));
  CHECK_THAT(count("chunk=1,2,4, 8"), Contains("4 points"));
  CHECK_THAT(count("N=1,000,2,000"), Contains("the comma before '000'"));
}
