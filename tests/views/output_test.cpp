// Tables in each format, and the results that are printed through them.
#include "common/text.hpp"
#include "studies/experiment/input.hpp"
#include "studies/experiment/labels.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"
#include "views/results/hot_loops.hpp"
#include "views/results/json.hpp"

using namespace loopcast;

namespace {

LoopResult loop_at(int line, int parent, double time_s, const std::string& function = "f") {
  return {.id = line, .parent = parent, .function = function, .line = line, .time_s = time_s};
}

std::vector<std::string> outline(const Result& result) {
  std::vector<std::string> lines;
  for (const HotLoop& loop : hot_loops(result)) {
    lines.push_back(std::string(loop.depth, ' ') + loop.name);
  }
  return lines;
}

PointResult point_with(const std::string& setting, const Result& result) {
  PointResult point{.machine = "m", .workload = "w", .result = result};
  point.spec = std::make_shared<const PointSpec>(PointSpec{.settings = {parse_set(setting)}});
  return point;
}

}  // namespace

TEST_CASE("text aligns numbers right and words left, by characters and not bytes", "[output]") {
  const Table table{{{"name"}, {"time_s", Unit::Seconds, "run\ntime"}, {"share", Unit::Share}},
                    {{"été", 0.00125, 0.5}, {"winter", 2.0, Cell{}}}};
  CHECK(to_text(table) ==
        "            run\n"
        "name       time  share\n"
        "été     1.25 ms    50%\n"
        "winter      2 s\n");
}

TEST_CASE("a long last column wraps under itself", "[output]") {
  const std::string word(40, 'x');
  const Table table{{{"key"}, {"help"}}, {{"a", word + " " + word + " " + word}}};
  CHECK(to_text(table) == "key  help\na    " + word + " " + word + "\n     " + word + "\n");
}

TEST_CASE("CSV keeps every digit, quotes what needs it and holds no formula", "[output]") {
  const Table table{{{"text"}, {"number"}},
                    {{"a,\"b\"\nc", 0.1 + 0.2},
                     {"=1+1", std::uint64_t{18'446'744'073'709'551'615U}},
                     {" @SUM(A1)", std::int64_t{-3}},
                     {"-O2", Cell{}},
                     {"x;=1", 1e-9},
                     {"-1e3", true}}};
  CHECK(to_csv(table) ==
        "text,number\n\"a,\"\"b\"\"\nc\",0.30000000000000004\n'=1+1,18446744073709551615\n"
        "' @SUM(A1),-3\n'-O2,\n\"x;=1\",1e-09\n-1e3,true\n");
  CHECK(test::parse_csv(to_csv(table))[0].at("text") == "a,\"b\"\nc");
}

TEST_CASE("JSON has numbers as numbers and null for the unknown", "[output]") {
  const Table table{{{"a"}, {"b"}, {"c"}}, {{cell_of("4"), cell_of("1e6"), Cell{}}}};
  CHECK(to_json(table) == "[\n  {\n    \"a\": 4,\n    \"b\": \"1e6\",\n    \"c\": null\n  }\n]\n");
}

TEST_CASE("hot loops nest slowest first, chains collapse and trifles go", "[output]") {
  Result result{.time_s = 100};
  result.loops = {loop_at(3, -1, 9),        loop_at(10, -1, 90), loop_at(11, 10, 89.9),
                  loop_at(12, 11, 20),      loop_at(15, 11, 69), loop_at(40, 15, 68, "g"),
                  loop_at(41, 40, 0.5, "g")};
  result.loops[2].parallel = true;
  result.loops[0].label = "fill";
  CHECK(outline(result) ==
        std::vector<std::string>{"f:10 > 11*", " line 15 > g:40", " line 12", "fill:3"});
}

TEST_CASE("a hot loop is shown although it first ran inside a cold one", "[output]") {
  const Result result{.time_s = 1, .loops = {loop_at(1, -1, 0.001), loop_at(9, 1, 0.9, "g")}};
  CHECK(outline(result) == std::vector<std::string>{"g:9"});
}

TEST_CASE("the summary of a point stays within 100 columns", "[output]") {
  Result result{.time_s = 2, .parallel_efficiency = 0.5, .levels = {"L1", "L2", "L3"}};
  result.counts = {.misses = {123'456'789, 123'456, 123'456}, .tlb_misses = 123'456};
  result.causes = {{"memory bandwidth", 1.5}, {"arithmetic", 0.49}, {"L2", 0.01}};
  for (int line = 1; line <= 60; ++line) {
    LoopResult& loop = result.loops.emplace_back(loop_at(line, -1, 2.0 / 60, std::string(70, 'f')));
    loop.counts = result.counts;
    loop.causes = result.causes;
    loop.arrays = {{std::string(50, 'a')}};
  }
  const std::string text =
      results_text({}, {{.machine = "m", .workload = "w", .threads = 4, .result = result}});
  CHECK(
      text.starts_with("w on m, 4 threads\n\nPredicted time  2 s\n"
                       "Bound by        memory bandwidth 75%, arithmetic 24%\n"
                       "Efficiency      50%\n"));
  CHECK(split(text, '\n').size() < 32);
  for (const auto line : split(text, '\n')) CHECK(line.size() <= 100);
}

TEST_CASE("a chain of loops that is too long for its column goes on below", "[output]") {
  // Each name fits beside the figures, but the two together are longer than a whole line.
  const std::string outer(50, 'f'), inner(50, 'g');
  const Result result{
      .time_s = 2,
      .loops = {loop_at(18, -1, 2, outer), loop_at(7, 18, 2, inner), loop_at(8, 7, 2, inner)}};
  const std::string text = results_text({}, {{.machine = "m", .workload = "w", .result = result}});
  CHECK(text.find("\n" + outer + ":18 ") != std::string::npos);
  CHECK(text.ends_with("100%\n > " + inner + ":7 > 8\n"));
}

TEST_CASE("rows have every machine's levels, and leave the unknown empty", "[output]") {
  const Experiment experiment{.sweep = {parse_sweep("fidelity=auto,exact,reference")}};
  Result two{.fidelity = "exact", .time_s = 2, .parallel_efficiency = 0.75, .levels = {"L1", "L2"}};
  two.counts = {.accesses = 9, .misses = {5, 3}, .write_backs = {2, 1}};
  two.threads = {{.useful_s = 2}, {.thread = 1, .useful_s = 1}};
  Result native{.fidelity = "native", .time_s = 1, .noise = 0.02, .counts = {.accesses = 9}};
  native.threads = {{.useful_s = 1}};
  const std::vector points{point_with("fidelity=auto", two), point_with("fidelity=exact", native),
                           point_with("fidelity=reference", {.ok = false, .failure = "why"})};
  CHECK(to_csv(results_table(experiment, points)) ==
        "set.fidelity,status,fidelity,time_s,parallel_efficiency,accesses,L1_misses,L2_misses,"
        "messages,message_bytes,inspect_s,schedule_s,communicate_s,compute_s,load_balance,"
        "communication_efficiency,L1_write_backs,"
        "L2_write_backs,tlb_misses,invalidations,cache_to_cache,false_sharing,memory_bytes,"
        "remote_bytes,bound,failure,method,flops,noise\n"
        "auto,ok,exact,2,0.75,9,5,3,0,0,0,0,0,1.5,0.75,1,2,1,0,0,0,0,0,0,,,,0,\n"
        "exact,ok,native,1,1,9,,,0,0,0,0,0,1,1,1,,,,,,,,,,,,,0.02\n"
        "reference,failed,,,,,,,,,,,,,,,,,,,,,,,,why,,,\n");
  CHECK(results_text(label_table(experiment, points), points)
            .ends_with("* fastest: fidelity=exact\n"));
}

TEST_CASE("a result crosses the pipe unchanged", "[output]") {
  Result result{.fidelity = "exact", .time_s = 1.0 / 3, .levels = {"L1", "L2"}, .notes = {"né"}};
  result.counts = {1ULL << 63, {1, 2}, {3, 4}, 5, 6, 7, 8, 9, 10};
  result.loops = {loop_at(7, -1, 0.25)};
  result.loops[0].arrays = {{"A", 64, result.counts}};
  result.threads = {{.thread = 1, .idle_s = 0.125}};
  result.routines = {{"f", 0.5, {0.25, 0.125}}};
  const std::string sent = encode({.machine = "m", .params = {{"N", "4"}}, .result = result});

  PointResult received;
  decode(sent, received);
  CHECK(encode(received) == sent);
  CHECK(received.result.time_s == 1.0 / 3);
  const Counts& counts = received.result.loops.at(0).arrays.at(0).counts;
  CHECK(counts.accesses == 1ULL << 63);
  CHECK(counts.write_backs == std::vector<std::uint64_t>{3, 4});
  CHECK(counts.remote_bytes == 10);
  CHECK(received.result.routines.at(0).useful_s.at(1) == 0.125);
}
