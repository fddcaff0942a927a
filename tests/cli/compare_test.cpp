// loopcast compare, on results whose times are made up, and on those of earlier releases.
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"
#include "tests/support/project.hpp"

namespace loopcast::test {
namespace {

using Catch::Matchers::Contains;

struct Files : TempDir {
  Outcome compare(const std::string& before, const std::string& after,
                  const std::string& flags = "--tolerance 5%") const {
    Words words = split_words(flags);
    words.insert(words.begin(), {"compare", write("old", before), write("new", after)});
    return run_loopcast(words);
  }

  /// Those of the points, with a space between them.
  std::string verdicts(const std::string& before, const std::string& after) const {
    const Outcome outcome = compare(before, after, "--tolerance 5% --format json");
    INFO(outcome.err);
    REQUIRE(outcome.status != 2);
    const Json json = Json::parse(outcome.out);
    Words found;
    for (const Json& point : json.at("points")) found.push_back(point.at("verdict"));
    return join(found, " ");
  }
};

std::string by_threads(const std::string& rows) { return "threads,status,time_s,failure\n" + rows; }

std::string stored(const std::string& name) {
  return read_text_file(source_dir() / "tests/compat/0.1" / name);
}

/// One point that takes a second.
std::string with_inputs(const std::string& inputs) {
  return R"({"points": [{"status": "ok", "time_s": 1, "causes": [], "inputs": )" + inputs + "}]}";
}

TEST_CASE_METHOD(Files, "Only a slow-down beyond the tolerance fails a comparison", "[compare]") {
  const auto [time, flags, status] = GENERATE(table<std::string, std::string, int>({
      {"1.05", "--tolerance 5%", 0},
      {"1.0501", "--tolerance 5%", 1},
      {"1.0501", "--tolerance 0.06", 0},
      {"0.1", "--tolerance 5%", 0},
      {"1", "--tolerance 0", 0},
      {"1.0001", "--tolerance 0", 1},
      {"9", "", 0},
      {"1", "--tolerance 5", 2},
      {"1", "--tolerance=-5%", 2},
      {"1", "--format html", 2},
      {"1", "third.csv", 2},
  }));
  CAPTURE(time, flags);
  CHECK(compare(by_threads("1,ok,1,"), by_threads("1,ok," + time + ","), flags).status == status);
}

TEST_CASE_METHOD(Files, "Points are paired by their settings, however written", "[compare]") {
  const Outcome outcome = compare(
      "N,schedule,machine.caches.L1.size,status,time_s\n"
      "1e6,Static,32K,ok,2\n1e6,\"dynamic,4\",32K,ok,4\n10,static,32K,ok,1\n",
      "machine.caches.L1.size,schedule,params.N,status,time_s\n"
      "32 KiB,\"dynamic, 4\",1000000,ok,5\n64 KiB,static,10,ok,9\n32768,static,1000000,ok,1\n",
      "--tolerance 30% --format csv");
  CHECK(outcome.status == 0);
  const auto rows = parse_csv(outcome.out);
  REQUIRE(rows.size() == 4);
  CHECK(rows[0].at("change") == "0.25");
  CHECK(rows[0].at("verdict") == "same");
  CHECK(rows[1].at("verdict") == "added");
  CHECK(rows[2].at("change") == "-0.5");
  CHECK(rows[2].at("verdict") == "faster");
  CHECK(rows[3].at("verdict") == "removed");
  CHECK(rows[3].at("params.N") == "10");
}

TEST_CASE_METHOD(Files, "A point keeps its match when its case or its loop's line is renamed",
                 "[compare]") {
  CHECK(verdicts("case,threads,status,time_s\na,1,ok,1\nb,2,ok,1\n",
                 "case,threads,status,time_s\nc,2,ok,2\na,1,ok,1\n") == "slower same");
  CHECK(verdicts("case,status,time_s\na,ok,1\nb,ok,1\n", "case,status,time_s\nc,ok,2\na,ok,1\n") ==
        "added same removed");
  CHECK(verdicts("loops.f:9.chunk,loops.f:20.chunk,status,time_s\n1,2,ok,1\n2,1,ok,2\n",
                 "loops.f:31.chunk,loops.f:20.chunk,status,time_s\n1,2,ok,2\n2,1,ok,1\n") ==
        "same same");
}

TEST_CASE_METHOD(Files, "A setting that one file does not vary has the value it was run with",
                 "[compare]") {
  const std::string swept = by_threads("1,ok,4,\n4,ok,1,\n");
  CHECK(verdicts(with_inputs(R"({"set": {"threads": 4}})"), swept) == "added same");
  CHECK(verdicts(swept, with_inputs(R"({"set": {}})")) == "faster removed");
  CHECK(verdicts(with_inputs(R"({"workload": {"defines": ["N=8"]}})"),
                 "N,status,time_s\n4,ok,1\n8,ok,2\n") == "added slower");
  CHECK(verdicts(with_inputs(R"({"machine": {"name": "mine"}})"),
                 "machine,status,time_s\nhere/mine.yaml,ok,1\na64fx,ok,2\n") == "same added");
  CHECK(verdicts("status,time_s\nok,4\n", swept) == "same added");
  CHECK_THAT(compare("status,time_s\nok,4\n", swept).err,
             Contains("the old results do not say what threads was, so it is taken to be 1"));
}

TEST_CASE_METHOD(Files, "Rows with the same settings are paired fastest first", "[compare]") {
  const std::string twice = by_threads("2,ok,1,\n2,ok,3,\n");
  CHECK(verdicts(twice, by_threads("2,ok,3,\n2,ok,1,\n")) == "same same");
  CHECK(verdicts(twice, by_threads("2,ok,4,\n2,failed,,x\n2,ok,1,\n")) == "slower added same");
  CHECK_THAT(compare(twice, twice).err, Contains("the same settings"));
}

TEST_CASE_METHOD(Files, "Failed points are listed, and are no slow-down", "[compare]") {
  const std::string before = by_threads("1,ok,1,\n2,ok,1,\n3,failed,,a\n4,failed,,b\n");
  const std::string after = by_threads("1,ok,1,\n2,failed,,out of bounds\n3,ok,7,\n4,failed,,b\n");
  CHECK(verdicts(before, after) == "same failed fixed failed");
  const Outcome outcome = compare(before, after);
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, Contains("2 failed, 1 fixed") && Contains("2  out of bounds"));
}

TEST_CASE_METHOD(Files, "A comparison of nothing is bad input", "[compare]") {
  const auto [after, message] = GENERATE(table<std::string, std::string>({
      {by_threads("2,ok,1,\n"), "this has 'threads=2', and that 'threads=1'"},
      {by_threads("1,failed,,it crashed\n"), "failed in one of them; the first: 'it crashed'"},
      {by_threads(""), "holds no points"},
      {by_threads("1,ok,soon,\n"), "new:2: point 1 has 'soon' for its `time_s`"},
      {by_threads("1,ok,-1,\n"), "new:2: point 1 has '-1'"},
      {by_threads("1,good,1,\n"), "must be ok or failed"},
      {"threads,measured_s\n1,1\n", "they have no `time_s`"},
      {R"({"points": [{"status": "ok", "time_s": 1, "by_loop": [3]}]})", "not as loopcast wrote"},
      {R"({"points": [{"status": "ok",)", "not valid JSON"},
  }));
  const Outcome outcome = compare(by_threads("1,ok,1,\n"), after);
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, Contains(message));
}

TEST_CASE_METHOD(Files, "Other machines and settings are compared, with a note", "[compare]") {
  const std::string before = with_inputs(R"({"machine": {"name": "a", "cores": 2}})");
  const auto notes = [&](const char* inputs) { return compare(before, with_inputs(inputs)).err; };
  CHECK_THAT(notes(R"({"machine": {"name": "b", "cores": 4}, "set": {"threads": 4}})"),
             Contains("differ: machine was a and is b; threads was 1 and is 4\n"));
  CHECK_THAT(notes(R"({"machine": {"name": "a", "cores": 4}})"),
             Contains("differ: machine.cores was 2 and is 4\n"));
  CHECK_THAT(notes(R"({"machine": {"name": "a", "cores": 2}, "set": {"threads": 1}})"),
             !Contains("differ"));
  CHECK_THAT(compare("status,fidelity,time_s,noise\nok,exact,1,\n",
                     "status,fidelity,time_s,noise\nok,sampled,1.06,0.02\n")
                 .err,
             Contains("fidelity was exact and is sampled") && Contains("sampling noise alone"));
}

TEST_CASE_METHOD(Files, "Stored results are compared in any mix, however saved", "[compare]") {
  const std::string csv = stored("results.csv"), json = stored("results.json");
  std::string continental, wide = "\xff\xfe", numbered;
  for (const char letter : csv) {
    continental += letter == ',' ? ';' : letter == '.' ? ',' : letter;
    wide += letter == '\n' ? std::string("\r\0\n\0", 4) : std::string{letter, '\0'};
  }
  for (int row = 0; const std::string_view line : split(trim(csv), '\n')) {
    const std::string number = row++ == 0 ? "" : std::to_string(9 - row);
    numbered +=
        join(Words{number, std::string(line), number.empty() ? "remark" : number}, ",") + "\n";
  }
  for (const std::string& saved : {csv, continental, wide, numbered})
    CHECK(verdicts(saved, csv) == "same same same same same");
  // The JSON holds the first and the fourth point. Written again, its keys are sorted.
  for (const std::string& saved : {json, Json::parse(json).dump()})
    CHECK(verdicts(saved, csv) == "same added added same added");
  CHECK(verdicts(stored("part-1.csv"), json) == "same same removed");

  const std::string now =
      run_loopcast({"run", "tests/compat/0.1/experiment.yaml", "--format", "json"}).out;
  const Json points = Json::parse(compare(json, now, "--format json").out).at("points");
  REQUIRE(points.size() == 5);
  CHECK(points[0].at("old_s") == 1.2837609061455522e-06);
  CHECK(points[0].at("by_loop").at(0).at("old_line") == 10);
  CHECK(points[0].at("by_loop").at(0).at("new_line") == 10);
}

TEST_CASE_METHOD(Files, "Users' text stays text in Markdown and CSV", "[compare]") {
  const std::string results =
      "case,change,status,time_s\n\"=a|b\n<i>*c* [d](http://e) @f `g` _h_ x_y\",1,ok,";
  CHECK(compare(results + "2\n", results + "3\n", "--tolerance 5% --format markdown")
            .out.starts_with(
                "### loopcast: 1 of 1 point is slower by more than the tolerance of 5%\n\n"
                "| case | change | old | new | change | verdict | bound by |\n"
                "|---|--:|--:|--:|--:|---|---|\n"
                R"(| =a\|b &lt;i&gt;\*c\* \[d\](http\://e) @&#8203;f \`g\` \_h\_ x_y )"
                "| 1 | 2 s | 3 s | +50.0% | slower |  |\n"));
  CHECK_THAT(compare(results + "2\n", results + "3\n", "--format csv").out,
             Contains("case,set.change,loop,") && Contains("\n\"'=a|b\n<i>"));
}

TEST_CASE_METHOD(Files, "Markdown keeps the worst points of a large sweep", "[compare]") {
  std::string before, after;
  for (int threads = 1; threads <= 200; ++threads) {
    before += std::to_string(threads) + ",ok,1,\n";
    after += std::to_string(threads) + (threads == 177 ? ",ok,2,\n" : ",ok,1,\n");
  }
  const std::string page = path() / "comment.md";
  CHECK(compare(by_threads(before), by_threads(after), "--tolerance 5% -o " + page).status == 1);
  CHECK_THAT(read_text_file(page), Contains("| 177 | 1 s | 2 s |") && Contains("And 150 more"));
  CHECK_THAT(compare(by_threads(before), by_threads(after), "-o " + (path() / "old").string()).err,
             Contains("would replace an input"));
}

}  // namespace
}  // namespace loopcast::test
