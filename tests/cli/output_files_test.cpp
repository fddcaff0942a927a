// The one rule for output files: only the same kind, unchanged, or with --force.

#include "common/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/program.hpp"
#include "tests/support/project.hpp"
#include "tests/support/sanitizer.hpp"

namespace loopcast::test {
namespace {

constexpr const char* kernel =
    "double a[99];\nvoid f(void) { for (int i = 0; i < 99; i++) a[i] = i; }\n";

TEST_CASE("No command replaces a file that it did not write") {
  const auto [command, file] = GENERATE(table<std::string, std::string>({
      {"run p.c -o out.csv", "out.csv"},
      {"run p.c --report out.html", "out.html"},
      {"run p.c --trace out.prv", "out.prv"},
      {"run p.c --trace out.prv", "out.pcf"},
      {"run p.c --trace out.prv", "out.row"},
      {"run p.c --trace out.json", "out.json"},
      {"run p.c --trace out.otf2", "out.def"},
      {"loops p.c -o out.csv", "out.csv"},
      {"parallelize p.c -o out.c", "out.c"},
      {"advise p.c -o out.json", "out.json"},
      {"list machines -o out.csv", "out.csv"},
      {"show generic -o out.yaml", "out.yaml"},
  }));
  INFO(command << ", over " << file);
  const Project project;
  project.write("p.c", kernel);
  const std::string path = project.write(file, "measured by hand\n");
  CHECK(has(project.command("loopcast " + command).err, "--force"));
  CHECK(read_file(path) == "measured by hand\n");
  project.must("loopcast " + command + " --force");
  project.must("loopcast " + command);
  project.write(file, read_file(path) + "a remark\n");
  CHECK_FALSE(project.command("loopcast " + command).ending.ok());
}

TEST_CASE("One command does not replace another's output") {
  const Project project;
  project.write("p.c", kernel);
  project.must("loopcast run p.c -o out.json");
  CHECK_FALSE(project.command("loopcast run p.c --trace out.json").ending.ok());
  CHECK_FALSE(project.command("loopcast loops p.c -o out.json").ending.ok());
}

TEST_CASE("Results are still loopcast's own when their journal is damaged") {
  const Project project;
  project.write("p.c", kernel);
  project.must("loopcast run p.c -o out.csv");
  project.write(".out.csv.journal", "no journal at all");
  project.must("loopcast run p.c --sweep threads=1,2 -o out.csv");
  CHECK(parse_csv(read_file(project.path() / "out.csv")).size() == 2);
}

TEST_CASE("A cell that says n/a is a point that was not measured") {
  const Project project;
  project.write("p.c", kernel);
  project.write("m.csv", "threads,time_s\n1,0.5\n2,n/a\n");
  const auto rows = parse_csv(
      project.must("loopcast validate p.c --sweep threads=1,2 --measured m.csv --format csv"));
  CHECK(rows.at(0).at("measured_s") == "0.5");
  CHECK(rows.at(1).at("measured_s").empty());
}

TEST_CASE("A native run fits under a limit on address space", "[execute]") {
  if (test::skips_if_sanitized("AddressSanitizer reserves terabytes of addresses")) return;
  const Project project;
  project.write("p.c", kernel);
  CHECK(
      project.command("sh -c 'ulimit -v 4000000; loopcast run p.c --backend native'").ending.ok());
}

}  // namespace
}  // namespace loopcast::test
