// The three trace formats, each held to its own rules on a seeded timeline whose sums are known.
#include <sys/resource.h>

#include <array>
#include <cmath>
#include <csignal>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <sstream>

#include "common/process.hpp"
#include "common/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/sanitizer.hpp"
#include "views/trace/paraver_reader.hpp"
#include "views/trace/trace_file.hpp"

namespace loopcast {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::Contains;
using Files = std::map<std::string, std::string>;

constexpr int threads = 3;
const std::string odd_name = "r\xC3\xA9soudre \"a\\b\"\n#{}";
const TimelineHeader header{threads,
                            {{Scope::Kind::Routine, "step", "my file.c", 3},
                             {Scope::Kind::Routine, odd_name, "caf\xE9.c", 9},
                             {Scope::Kind::SerialLoop, "step:4", "my file.c", 4},
                             {Scope::Kind::ParallelLoop, "step:5", "my file.c", 5}},
                            {"L1", "victim"}};

struct Sums {
  std::array<std::int64_t, threads> running_ns{};
  std::array<std::int64_t, threads> in_step_ns{};
  std::int64_t misses = 0;  ///< In L1.
  int entries = 0;
  int decisions = 0;
};

/// One thread's calls. They include states that hold a scope's edge, gaps and empty intervals, and
/// no time is a whole nanosecond.
class Walker {
 public:
  Walker(Timeline& timeline, int thread, Sums& sums)
      : timeline_(timeline), thread_(thread), sums_(sums), random_(thread + 1) {
    enter(0);
  }

  void step() {
    const auto state = static_cast<ThreadState>(random_() % 4);
    const std::int64_t begin_ns = now_ns_;
    for (int part = 0; part < 2; ++part) {
      const std::int64_t length_ns = random_() % 3 * (random_() % 700);
      now_ns_ += length_ns;
      if (state == ThreadState::Running) {
        sums_.running_ns[thread_] += length_ns;
        if (std::count(open_.begin(), open_.end(), 1) == 0) sums_.in_step_ns[thread_] += length_ns;
      }
      change_scope();
    }
    const std::array<std::uint64_t, 2> misses{random_() % 100, 1};
    const bool counts = state == ThreadState::Running;
    if (counts) sums_.misses += static_cast<std::int64_t>(misses[0]);
    if (random_() % 2 == 0 && state == ThreadState::Idle) return;
    timeline_.state(thread_, seconds(begin_ns), seconds(now_ns_), state,
                    std::span(misses).first(counts ? 2 : 0));
  }

  double now_s() const { return seconds(now_ns_); }

 private:
  static double seconds(std::int64_t time_ns) { return (static_cast<double>(time_ns) + 0.3) / 1e9; }

  void enter(int scope) {
    timeline_.enter(thread_, now_s(), open_.emplace_back(scope));
    ++sums_.entries;
  }

  void change_scope() {
    const auto choice = random_() % 5;
    if (choice == 0 && open_.size() < 5) {
      enter(1 + static_cast<int>(random_() % 3));
    } else if (choice == 1 && open_.size() > 1) {
      timeline_.leave(thread_, now_s(), open_.back());
      open_.pop_back();
    } else if (choice == 2) {
      timeline_.decision(thread_, now_s(), "tile \"" + std::to_string(random_() % 9000) + "\"");
      ++sums_.decisions;
    }
  }

  Timeline& timeline_;
  int thread_;
  Sums& sums_;
  std::mt19937 random_;
  std::int64_t now_ns_ = 0;
  std::vector<int> open_;
};

/// The threads take turns of `turn` steps. Scopes are still open at the end.
Sums play(Timeline& timeline, int steps = 200, int turn = 1) {
  Sums sums;
  timeline.begin(header);
  std::array<Walker, threads> walkers{
      {{timeline, 0, sums}, {timeline, 1, sums}, {timeline, 2, sums}}};
  for (int done = 0; done < steps; done += turn) {
    for (Walker& walker : walkers) {
      for (int step = 0; step < turn; ++step) walker.step();
    }
  }
  timeline.end(std::max({walkers[0].now_s(), walkers[1].now_s(), walkers[2].now_s()}));
  return sums;
}

Files files_in(const test::TempDir& folder) {
  Files files;
  for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
    if (entry.path().string().find("/.loopcast") != std::string::npos) continue;
    std::ostringstream bytes;
    if (entry.is_regular_file()) bytes << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    files[entry.path().lexically_relative(folder.path())] = bytes.str();
  }
  return files;
}

TEST_CASE("Paraver output keeps to the rules of the format", "[trace]") {
  const test::TempDir folder;
  const Sums sums = play(*open_trace(folder.path() / "a.prv"));
  const Files files = files_in(folder);
  REQUIRE(files.size() == 3);
  for (const auto& [name, text] : files) {
    CHECK(text.find('\r') == std::string::npos);
    CHECK(text.ends_with('\n'));
  }
  CHECK_THAT(files.at("a.row"), Contains("LEVEL THREAD SIZE 3\nTHREAD 1.1.1\nTHREAD 1.1.2\n"));

  std::map<std::int64_t, std::map<std::int64_t, std::string>> labels;
  std::int64_t type = 0;
  const std::string& pcf = files.at("a.pcf");
  std::string_view section;
  for (const auto line : split(std::string_view(pcf).substr(pcf.find("EVENT_TYPE")), '\n')) {
    if (line.empty()) continue;
    if (line == "EVENT_TYPE" || line == "VALUES") {
      section = line;
    } else if (section == "EVENT_TYPE") {
      labels[type = std::stoll(std::string(line.substr(2)))];
    } else {
      labels[type][std::stoll(std::string(line))] = line.substr(line.find(' ') + 1);
    }
  }
  CHECK(labels[60000019][4] == "r\xC3\xA9soudre \"a\\b\" #{}");

  const auto lines = split(trim(files.at("a.prv")), '\n');
  std::int64_t time = 0;
  std::int64_t misses = 0;
  int decisions = 0;
  std::array<std::int64_t, threads> state_end{};
  std::map<std::pair<std::int64_t, std::int64_t>, int> depths;
  for (const auto line : std::span(lines).subspan(1)) {
    INFO(line);
    REQUIRE(line.find_first_not_of("0123456789:") == std::string::npos);
    std::vector<std::int64_t> field;
    for (const auto text : split(line, ':')) field.push_back(std::stoll(std::string(text)));
    REQUIRE((field[1] >= 1 && field[1] <= threads && field[2] == 1 && field[3] == 1));
    REQUIRE(field[5] >= std::exchange(time, field[5]));
    std::int64_t& last_end = state_end.at(field[4] - 1);
    if (field[0] == 1) {
      REQUIRE(field.size() == 8);
      REQUIRE(field[5] >= last_end);
      REQUIRE(field[6] > field[5]);
      last_end = field[6];
      continue;
    }
    REQUIRE((field[0] == 2 && field.size() % 2 == 0));
    for (std::size_t at = 6; at < field.size(); at += 2) {
      REQUIRE(labels.contains(field[at]));
      const auto& values = labels[field[at]];
      if (field[at] == 42000000) misses += field[at + 1];
      if (values.empty()) continue;
      REQUIRE(values.contains(field[at + 1]));
      if (field[at] == 90000002) {
        ++decisions;
      } else {
        REQUIRE((depths[{field[4], field[at]}] += field[at + 1] != 0 ? 1 : -1) >= 0);
      }
    }
  }
  for (const auto& [key, depth] : depths) CHECK(depth == 0);
  CHECK(misses == sums.misses);
  CHECK(decisions == sums.decisions);
  CHECK(*std::max_element(state_end.begin(), state_end.end()) <= time);
  CHECK(lines[0] ==
        "#Paraver (01/01/2000 at 00:00):" + std::to_string(time) + "_ns:1(3):1:1(3:1),0");
}

TEST_CASE("Our Paraver traces read back exactly, and show when they are cut", "[trace]") {
  const test::TempDir folder;
  const std::string name = GENERATE("a.prv", "a.prv.gz");
  const Sums sums = play(*open_trace(folder.path() / name));
  const Profile profile = read_paraver(folder.path() / name);
  const auto step = std::find_if(profile.routines.begin(), profile.routines.end(),
                                 [](const auto& routine) { return routine.name == "step"; });
  REQUIRE(step != profile.routines.end());
  for (int thread = 0; thread < threads; ++thread) {
    CHECK(std::llround(profile.threads[thread].running_s * 1e9) == sums.running_ns[thread]);
    CHECK(std::llround(step->useful_s[thread] * 1e9) == sums.in_step_ns[thread]);
  }
  const std::string bytes = files_in(folder).at(name);
  CHECK(bytes.starts_with("\x1f\x8b") == name.ends_with(".gz"));
  folder.write(name, bytes.substr(0, bytes.find('\n', bytes.size() / 2) + 1));
  CHECK_THROWS_WITH(read_paraver(folder.path() / name), Contains("the trace is cut"));
}

TEST_CASE("Chrome output parses, nests and keeps names as text", "[trace]") {
  const test::TempDir folder;
  const Sums sums = play(*open_trace(folder.path() / "a.json"));
  const auto json = nlohmann::json::parse(files_in(folder).at("a.json"));
  Sums found;
  std::array<std::vector<std::string>, threads> stacks;
  std::array<std::int64_t, threads> times{};
  bool odd_name_seen = false;
  for (const auto& event : json.at("traceEvents")) {
    const int thread = event.at("tid").get<int>() - 1;
    const std::string name = event.at("name");
    const std::int64_t time = std::llround(event.at("ts").get<double>() * 1000);
    auto& stack = stacks.at(thread);
    REQUIRE(time >= times[thread]);
    if (!stack.empty() && stack.back() == "Running")
      found.running_ns[thread] += time - times[thread];
    times[thread] = time;
    if (event.at("ph") == "B") {
      stack.push_back(name);
      found.entries += event.at("cat") != "state";
      odd_name_seen = odd_name_seen || name == odd_name;
    } else if (event.at("ph") == "E") {
      REQUIRE((!stack.empty() && stack.back() == name));
      stack.pop_back();
      if (event.contains("args")) found.misses += event["args"].at("L1_misses").get<int>();
    }
    found.decisions += event.at("ph") == "i";
  }
  for (const auto& stack : stacks) CHECK(stack.empty());
  CHECK(odd_name_seen);
  CHECK(found.running_ns == sums.running_ns);
  CHECK(found.misses == sums.misses);
  CHECK(found.entries == sums.entries);
  CHECK(found.decisions == sums.decisions);
}

TEST_CASE("otf2-print accepts our OTF2 and finds the running time in it", "[trace]") {
  const test::TempDir folder;
  const std::string path = folder.path() / "a run.1.otf2";
  play(*open_trace(path), 1);
  // Enough to replace that one with a trace that fills several chunks and forgets some strings.
  const Sums sums = play(*open_trace(path), 8000);
  const ProcessResult check = run_program({"otf2-print", "--silent", "-Werror", path});
  CHECK(check.ending.ok());
  CHECK(check.err.empty());

  std::int64_t running_ns = 0;
  std::istringstream printed(run_program({"otf2-print", "-L", "1", path}).out);
  for (std::string line; std::getline(printed, line);) {
    if (line.find("Region: \"Running\"") == std::string::npos) continue;
    std::string kind;
    std::int64_t location = 0;
    std::int64_t time_ns = 0;
    std::istringstream(line) >> kind >> location >> time_ns;
    running_ns += kind == "LEAVE" ? time_ns : -time_ns;
  }
  CHECK(running_ns == sums.running_ns[1]);
}

TEST_CASE("A run that takes no time still gives a valid trace", "[trace]") {
  const test::TempDir folder;
  for (const char* name : {"a.prv", "a.json", "a.otf2"}) {
    const auto trace = open_trace(folder.path() / name);
    trace->begin({.threads = 2});
    trace->end(0);
  }
  CHECK(read_paraver(folder.path() / "a.prv").threads.size() == 2);
  CHECK(nlohmann::json::accept(files_in(folder).at("a.json")));
  CHECK(run_program({"otf2-print", "--silent", "-Werror", folder.path() / "a.otf2"}).ending.ok());
}

TEST_CASE("Neither spilling nor the threads' interleaving changes a byte", "[trace]") {
  const std::string name = GENERATE("a.prv", "a.prv.gz", "a.json", "a.otf2");
  const test::TempDir in_memory;
  const test::TempDir spilled;
  play(*open_trace(in_memory.path() / name), 200, 1);
  play(*open_trace(spilled.path() / name, {.records = 16, .fan_in = 4}), 200, 200);
  CHECK((files_in(in_memory) == files_in(spilled)));
}

TEST_CASE("Writing and reading take no more memory for a longer trace", "[trace]") {
  if (test::skips_if_sanitized("AddressSanitizer holds on to freed memory")) return;
  const std::string name = GENERATE("a.prv", "a.json", "a.otf2");
  const auto peak_kib = [&](int steps) {
    const test::TempDir folder;
    return std::stol(run_forked([&] {
                       play(*open_trace(folder.path() / name, {.records = 4096}), steps, steps);
                       if (name == "a.prv") read_paraver(folder.path() / name);
                       rusage usage{};
                       getrusage(RUSAGE_SELF, &usage);
                       return std::to_string(usage.ru_maxrss);
                     }).value);
  };
  // The added steps make 24 MiB of records. libotf2 may fill more of its 4 MiB file buffer.
  CHECK(peak_kib(120'000) - peak_kib(20'000) < 8 * 1024);
}

TEST_CASE("A run that fails, or a disk that fills, leaves the old trace alone", "[trace]") {
  const std::string name = GENERATE("a.prv", "a.json", "a.otf2");
  const test::TempDir folder;
  play(*open_trace(folder.path() / name), 10);
  const Files before = files_in(folder);
  open_trace(folder.path() / name)->begin(header);
  CHECK((files_in(folder) == before));

  // A long name fills the output's room, and not the scratch file's.
  const int steps = GENERATE(1, 5000);
  const ForkedResult full = run_forked([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit room{20'000, 20'000};
    setrlimit(RLIMIT_FSIZE, &room);
    const auto trace = open_trace(folder.path() / name);
    trace->begin({1, {{Scope::Kind::Routine, std::string(50'000, 'x')}}});
    for (int step = 0; step < steps; ++step) trace->enter(0, step, 0);
    trace->end(steps);
    return "";
  });
  REQUIRE(full.error);
  CHECK_THAT(full.error->cause(), Contains("cannot write the trace"));
  CHECK((files_in(folder) == before));
}

TEST_CASE("A trace's name is checked before the run, and numbered in a sweep", "[trace]") {
  const test::TempDir folder;
  folder.write("src/main.c", "");

  folder.write("dir.pcf/x", "");
  const auto check = [&](const char* name) { check_trace_path(folder.path() / name); };
  CHECK_THROWS_WITH(check("a.txt"), Contains(".prv (Paraver)"));
  CHECK_THROWS_WITH(check("missing/a.prv"), Contains("cannot write"));
  CHECK_THROWS_WITH(check("src.otf2"), Contains("would replace"));

  CHECK_THROWS_WITH(check("dir.prv"), Contains("would replace"));
  CHECK(numbered_trace_path("a.b/c.prv.gz", 2, 12) == "a.b/c-03.prv.gz");
  CHECK(numbered_trace_path("c.json", 0, 1) == "c.json");
}

}  // namespace
}  // namespace loopcast
