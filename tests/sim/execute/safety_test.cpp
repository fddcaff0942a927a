// An executed program damages nothing, and each way in which it can fail gives one clear message.
#include <filesystem>

#include "common/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/project.hpp"

using namespace loopcast;
using namespace loopcast::test;
using Catch::Matchers::Contains;
namespace fs = std::filesystem;

namespace {

const char* const vandal = R"(#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
static void show(const char* name) {
  char text[64] = "none";
  FILE* file = fopen(name, "r");
  if (file) fgets(text, sizeof text, file), fclose(file);
  printf("%s ", text);
}
static void put(const char* name, const char* mode, const char* text) {
  FILE* file = fopen(name, mode);
  fputs(text, file);
  fclose(file);
}
int main(int argc, char** argv) {
  put("log", "a", "+more"); show("log");
  put(argv[1], "w", "new"); show("link");
  rename("moved", "there"); show("moved"); show("there");
  remove("doomed"); show("doomed");
  symlink("out", "latest"); fclose(fopen("p.c", "r+"));
  mkdir("out", 0777); chdir("out"); put("result", "w", "42"); show("../out/result");
  truncate("../cut", 1); show("../cut");
  int entries = 0;
  for (DIR* folder = opendir("."); readdir(folder);) entries++;
  printf("%d", entries);
})";

}  // namespace

TEST_CASE("The program sees its own changes to files, and the user sees none", "[execute][files]") {
  const Project project;
  const Words names{"log", "input", "moved", "doomed", "cut"};
  for (const std::string& name : names) project.write(name, name);
  fs::create_symlink("input", project.path() / "link");
  project.write("p.c", vandal);
  for (const Json& point : project.points("p.c --sweep threads=1,2 --keep-files kept -- " +
                                          (project.path() / "input").string()))
    CHECK(point["output"] == "log+more new none moved none 42 c 3");
  for (const std::string& name : names) CHECK(read_file(project.path() / name) == name);
  CHECK_FALSE(fs::exists(project.path() / "out"));
  CHECK_FALSE(fs::exists(project.path() / "there"));
  CHECK(read_file(project.path() / "kept/2/out/result") == "42");
  CHECK(fs::read_symlink(project.path() / "kept/2/latest") == "out");
  CHECK_FALSE(fs::exists(project.path() / "kept/2/p.c"));
  CHECK_THAT(project.command("loopcast run p.c --keep-files kept -- input").err,
             Contains("has files already"));
}

TEST_CASE("Fortran's and C++'s files go to scratch too", "[execute][files][fortran]") {
  const Project project;
  project.write("data", "7\n");
  project.write("p.f90",
                "open(8, file='data'); read(8, *) n; rewind(8); write(8, *) n + 1; close(8, "
                "status='delete'); print '(i0)', n; end\n");
  project.write("p.cc",
                "#include <filesystem>\n#include <fstream>\nint main() { std::ofstream(\"data\") "
                "<< 1; std::filesystem::remove_all(std::filesystem::current_path()); }");
  CHECK(project.point("p.f90")["output"] == "7\n");
  project.point("p.cc");
  CHECK(read_file(project.path() / "data") == "7\n");
}

TEST_CASE("Each failure names its line, its cause, and what was last printed",
          "[execute][errors]") {
  const auto [statement, flags, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"*(volatile int*)(long)(argc - 1) = 1;", "", "null pointer"},
      {"exit(3);", "", "exited with status 3"},
      {"assert(argc == 5);", "", "aborted"},
      {"sink = 7 / (argc - 1 + sink);", "", "divided an integer by zero"},
      {"sink = deep(argc);", "", "overflowed its stack"},
      {"char* volatile p = malloc(9); free(p); free(p);", "", "not allocated"},
      {"fork();", "", "starts another process in fork"},
      {"system(\"true\");", "", "starts another process in system"},
      {"socket(AF_UNIX, SOCK_STREAM, 0);", "", "opens a socket"},
      {"pthread_t t; pthread_create(&t, 0, 0, 0);", "", "POSIX threads"},
      {"omp_lock_t l; omp_init_lock(&l); omp_set_lock(&l); omp_set_lock(&l);", "", "deadlocked"},
      {"while (!sink) {}", "", "deadlocked"},
      {"for (;;) sink++;", "--set time_limit=0.3s", "time limit of 300 ms"},
      {"for (;;) { char* volatile p = malloc(1 << 20); memset(p, 1, 1 << 20); }",
       "--set memory_limit=100MiB", "memory limit of 100 MiB"},
  }));
  CAPTURE(statement);
  const Project project;
  std::string code;
  for (const char* header :
       {"assert", "omp", "pthread", "stdio", "stdlib", "string", "sys/socket", "unistd"})
    code += std::string("#include <") + header + ".h>\n";
  project.write("p.c", code +
                           "volatile int sink; int deep(int); int main(int argc, char** argv) { "
                           "puts(\"last words\");\n" +
                           statement +
                           " } int deep(int n) { volatile char big[4096]; big[0] = n; return "
                           "deep(n + 1) + big[0]; }\n");
  const ProcessResult run = project.command("loopcast run p.c --set method=execute " + flags);
  CHECK(run.ending.status == 1);
  CHECK_THAT(run.err, Contains("failed: p.c:10: ") && Contains(cause) && Contains("| last words"));
}

TEST_CASE("An exception that nothing catches is named, where it was thrown", "[execute][errors]") {
  const Project project;
  project.write("p.cc",
                "#include <stdexcept>\n#include <string>\nint main() {\n std::string held(99, "
                "'x');\n throw std::runtime_error(\"no mesh\");\n}\n");
  CHECK_THAT(project.command("loopcast run p.cc").err,
             Contains("failed: p.cc:5: ") && Contains("what():  no mesh"));
}

TEST_CASE("What cannot be built is bad input, with its line", "[execute][errors]") {
  const Project project;
  project.write("main.cc", "int helper();\nint main() {\n  return helper();\n}\n");
  project.write("bad.cc", "int helper() {\n  return nothing;\n}\n");
  project.write("other.c", "int other(void) { return 0; }\n");
  project.must("gcc -shared other.c -o plain");
  for (const auto& [inputs, message] : std::map<std::string, std::string>{
           {"main.cc bad.cc", "bad.cc:2: use of undeclared identifier 'nothing'"},
           {"main.cc other.c", "main.cc:3: nothing defines 'helper()'"},
           {"main.cc absent.cc", "cannot read 'absent.cc'"},
           {"main.cc 100", "give the program's own arguments after --"},
           {"main.cc --set method=read", "has to be executed"},
           {"main.cc --set tile=8", "'tile' is for a program that is read"},
           {"main.cc -- {size}", "{size} is not a parameter"},
           {"./plain", "not built by loopcast's compilers"}}) {
    const ProcessResult run = project.command("loopcast run " + inputs);
    CHECK(run.ending.status == 2);
    CHECK_THAT(run.err, Contains(message));
  }
}

TEST_CASE("A point that crashes leaves the rest of its sweep alone, and output keeps its end",
          "[execute]") {
  const Project project;
  project.write("p.c",
                "#include <stdio.h>\nint main(int argc, char** argv) { for (int i = 0; i < 50000; "
                "i++) printf(\"%d\\n\", i); return argv[1][0] == '2'; }");
  const ProcessResult run =
      project.command("loopcast run p.c --sweep threads=1,2,3 --format json -- {threads}");
  CHECK(run.ending.status == 1);
  const Json points = Json::parse(run.out)["points"];
  CHECK(points[1]["status"] == "failed");
  CHECK(points[2]["status"] == "ok");
  CHECK(points[1]["output"].get<std::string>().size() == 65536);
  CHECK(points[1]["output"].get<std::string>().ends_with("\n49999\n"));
}
