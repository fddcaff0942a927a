// What a user at a terminal gets: completion and colour.
#include "common/process.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/program.hpp"

namespace loopcast::test {
namespace {

using Catch::Matchers::Contains;

/// What bash offers after `loopcast LINE`, in a folder that holds "matte one.c".
std::string offered(const std::string& line) {
  const TempDir folder;
  folder.write("matte one.c", "");
  const char* script = R"(source <("$0" completion)
    COMP_LINE="loopcast $1" COMP_POINT=1000
    _loopcast "$0" "${1##*[ =]}"
    IFS='|'; printf %s "${COMPREPLY[*]}")";
  return run_program({"bash", "-c", script, program_path(), line}, {.folder = folder.path()}).out;
}

TEST_CASE("Bash completes commands, flags, names, settings and files", "[terminal]") {
  CHECK(offered("val") == "validate");
  CHECK(offered("run x.c --mach") == "--machine");
  CHECK(offered("run  matmul-i") == "matmul-ijk");
  CHECK(offered("run matt") == "matte one.c");
  CHECK(offered("run x.c --machine origin") == "origin2000|origin3000");
  CHECK(offered("run x.c --format=") == "csv|json|table");
  CHECK(offered("run x.c --set bi") == "bind=");
  CHECK(offered("run x.c --sweep bind=close,s") == "close,spread");
  CHECK(offered("run x.c --set loops.f:3.sch") == "3.schedule=");
  CHECK(offered("run x.c --set loops.x.schedule=gu") == "guided");
  CHECK(offered("run x.c --set machine.caches.L2.si") == "machine.caches.L2.size=");
  CHECK(offered("schema ") == "experiment|machine|workload");
  CHECK(offered("run x.c --jobs ").empty());
  CHECK(offered("nonsense --").empty());
}

TEST_CASE("An error is coloured only on a terminal, and not under NO_COLOR", "[terminal]") {
  const auto on_terminal = [](const char* no_color) {
    return run_program({"script", "--quiet", "--command", "\"$PROGRAM\" nonsense", "/dev/null"},
                       {.environment = {{"PROGRAM", program_path()},
                                        {"TERM", "xterm"},
                                        {"NO_COLOR", no_color}}})
        .out;
  };
  CHECK_THAT(on_terminal(""), Contains("\033[1;31merror:"));
  CHECK_THAT(on_terminal("1"), Contains("error: unknown") && !Contains("\033"));
  CHECK_THAT(run_loopcast({"nonsense"}).err, Contains("error: unknown") && !Contains("\033"));
}

}  // namespace
}  // namespace loopcast::test
