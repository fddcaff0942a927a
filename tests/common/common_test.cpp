// Documents, quantities, text files and child processes.
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "common/document.hpp"
#include "common/process.hpp"
#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "common/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"

namespace loopcast {
namespace {

using test::error_of;
using test::has;
using namespace std::string_literals;

Document parse(const std::string& text) { return parse_document(text, "f"); }

TEST_CASE("Nodes know their line, and a block the line of its text", "[common]") {
  const Document file = parse("# note\nempty:\nmap:\n  a: 1e3\ncod: |\n  x\n  \ty\n");
  CHECK(file.require("empty").where.line == 2);
  CHECK(file.require("map").require("a").where.line == 4);
  CHECK(file.require("map").require("a").as_integer() == 1000);
  CHECK(file.require("cod").where.line == 6);
  CHECK(file.require("cod").text == "x\n\ty\n");
  CHECK(error_of([&] {
          file.allow_keys({"empty", "map", "code"});
        }).starts_with("f:5: unknown key 'cod'\n  did you mean 'code'?"));
}

TEST_CASE("A merge key gives way to the mapping's own keys and to earlier sources", "[common]") {
  const Document file = parse("a: &a {x: 1, y: 2}\nb: &b {y: 3, z: 4}\nc: {<<: [*a, *b], x: 5}");
  CHECK(to_yaml(file.require("c")) == "x: 5\ny: 2\nz: 4\n");
}

TEST_CASE("Broken YAML is refused with its line and cause", "[common]") {
  std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 12; ++level) {
    laughs += "a" + std::to_string(level) + ": &a" + std::to_string(level) + " [x";
    for (int copy = 0; copy < 9; ++copy) laughs += ", *a" + std::to_string(level - 1);
    laughs += "]\n";
  }
  const std::pair<std::string, const char*> cases[] = {
      {"a: 1\nb: 2\na: 3", "f:3: duplicate key 'a', first given on line 1"},
      {"a:\n\tb: 1\n", "f:2: this line is indented with a tab"},
      {"a:\n\t- 1\n", "f:2: this line is indented with a tab"},
      {"a:\n  b: 1\n\tc: 2\n", "f:3: this line is indented with a tab"},
      {"a: |\n\tcode\n", "f:2: this line is indented with a tab"},
      {"```yaml\na: 1\n```\n", "f:1: this line is a Markdown fence"},
      {"a:\u00a0x\nb: 1\n", "f:1: this line has a no-break space"},
      {"a: 'open\nb: 2\n", "f:1: this quotation mark"},
      {"a: [1, 2\nb: 3", "close every"},
      {"a: *, BLOCK", "in quotes"},
      {"a: 1\n---\nb: 2", "f:3: more follows"},
      {"{a: 1}, b", "more follows"},
      {"format: 2", "f:1: format '2'"},
      {"a: &a [*a]", "its own anchor"},
      {std::string(5000, '['), "f:1:"},
      {std::string(100, '[') + std::string(100, ']'), "limit of 64"},
      {laughs, "limit of 500000"},
  };
  for (const auto& entry : cases) {
    const std::string message = error_of([&] { parse(entry.first); });
    CAPTURE(entry.first.substr(0, 60), message);
    CHECK(has(message, entry.second));
  }
}

TEST_CASE("Any text comes back from YAML as it went in", "[common]") {
  for (const std::string text :
       {"", "null", "~", "a: b", " lead", "x\n  y\n\n\tz\n", "x\ny", " x\n", "x\n\n", "*, BLOCK",
        "# é", "it's \"so\"", "a\\b\r\n", "a, b"}) {
    Document file = Document::map();
    file.set("top", Document::scalar(text));
    file.set("inner", Document::map()).set("key", Document::scalar(text));
    const Document again = parse(to_yaml(file));
    CHECK(again.require("top").as_text() == text);
    CHECK(again.require("inner").require("key").as_text() == text);
  }
}

TEST_CASE("Quantities are read as data sheets mean them", "[common]") {
  for (const char* text : {"32K", "32 kB", "32KB", "32 KiB", "32768", "32_768 B", "32\u00a0KiB"})
    CHECK(parse_size(text, {}) == 32768);
  CHECK(parse_size("27.5 MB", {}) == 28'835'840);
  CHECK(parse_rate("100 Gb/s", {}) == 12.5e9);
  CHECK(parse_rate("100Gbps", {}) == 12.5e9);
  CHECK(parse_rate("2 MB/s", {}) == 2e6);
  CHECK(parse_rate("1 GiB/s", {}) == 1 << 30);
  CHECK(parse_rate("32 B/cycle", {}, 2e9) == 64e9);
  CHECK(parse_time("5 cycles", {}, 2e9) == 2.5e-9);
  CHECK(parse_time("1e3µs", {}) == Approx(1e-3));
  CHECK(parse_frequency("2.4GHz", {}) == 2.4e9);
  CHECK(parse_frequency("250 kHz", {}) == 250e3);
  CHECK(parse_integer("9007199254740993") == 9007199254740993);
  for (const char* text : {"1.5", "1e19", "nan", "inf", "", "1 2", "--1", "9223372036854775808"})
    CHECK_FALSE(parse_integer(text));
  for (const char* text : {"32 Kb", "-1", "1,5 MB", "1.5", "3 ns", "1e30", "KiB", "1 000 B"})
    CHECK(has(error_of([&] { parse_size(text, {}); }), "is not a size"));
  for (const char* text : {"5", "5 cycles", "5 GHz", "inf s"})
    CHECK(has(error_of([&] { parse_time(text, {}); }), "is not a time"));
  for (const char* text : {"5", "5 GB", "5 gb/s", "5 G/s", "5 B/cycle"})
    CHECK(has(error_of([&] { parse_rate(text, {}); }), "is not a rate"));
}

TEST_CASE("Quantities are printed in the unit that suits them", "[common]") {
  CHECK(format_time(0.00125) == "1.25 ms");
  CHECK(format_time(0.9999) == "1 s");
  CHECK(format_time(4321.2) == "4321 s");
  CHECK(format_time(0) == "0 s");
  CHECK(format_size(28'835'840) == "27.5 MiB");
  CHECK(format_exact_size(1025) == "1025 B");
  CHECK(format_count(950) == "950");
  CHECK(format_count(1 << 30) == "1.07 G");
  CHECK(nearest_name("thraeds", {"ranks", "threads"}) == "threads");
  CHECK_FALSE(nearest_name("colour", {"ranks", "threads"}));
}

TEST_CASE("Text is the same however it was saved", "[common]") {
  for (const std::string& bytes : {"é\nb"s, "\xEF\xBB\xBFé\r\nb"s, "é\rb"s, "\xE9\r\nb"s,
                                   "\xFF\xFE\xE9\0\r\0\n\0b\0"s, "\xFE\xFF\0\xE9\0\n\0b"s})
    CHECK(decode_text(bytes, "f") == "é\nb");
  CHECK(decode_text("caf\xE9", "f") == "café");  // As UTF-8, its last letter would be cut short.
  CHECK(decode_text("", "f").empty());
  CHECK(decode_text("\xEF\xBB\xBF", "f").empty());
  CHECK(has(error_of([] { decode_text("a\0\n\0"s, "f"); }), "save it as UTF-8, not UTF-16"));
  CHECK(has(error_of([] { decode_text("\177ELF\0\0\0"s, "f"); }), "not a text file"));
}

TEST_CASE("Files are replaced whole, keep their mode, and have a size limit", "[common]") {
  const test::TempDir folder;
  const std::string path = folder.write("result.csv", "old");
  chmod(path.c_str(), 0640);
  std::ifstream reader(path);
  write_file(path, "new text");
  std::string seen;
  reader >> seen;
  CHECK(seen == "old");
  CHECK(read_text_file(path) == "new text");
  CHECK(std::filesystem::status(path).permissions() == std::filesystem::perms(0640));
  CHECK(has(error_of([&] { write_file(folder.path() / "no/f", ""); }), "cannot write"));
  CHECK(has(error_of([&] { read_text_file(folder.path()); }), "is a directory"));
  CHECK(has(error_of([&] { read_text_file(folder.path() / "reslut.csv"); }), "result.csv'?"));
  const ForkedResult limited = run_forked([&] {
    setenv("LOOPCAST_MAX_FILE_SIZE", "4 B", 1);
    return read_text_file(path);
  });
  REQUIRE(limited.error);
  CHECK(has(limited.error->what(), "limit of 4 B"));
}

TEST_CASE("A program gets its arguments untouched, and its output comes back", "[common]") {
  const auto result =
      run_program({"sh", "-c", "echo \"$1 $WORD\"; pwd >&2; exit 3", "-", "$(id);*"},
                  {.environment = {{"WORD", "é"}}, .folder = "/"});
  CHECK(result.out == "$(id);* é\n");
  CHECK(result.err == "/\n");
  CHECK(result.ending.status == 3);
  CHECK(run_program({"head", "-c", "1000000", "/dev/zero"}).out.size() == 1'000'000);
  CHECK(run_program({"sleep", "100"}, {.time_limit_s = 0.05}).ending.timed_out);
  CHECK(has(error_of([] { run_program({"no-such-program"}); }), "cannot find"));
  CHECK(has(error_of([] { run_program({"true"}, {.folder = "/no/such"}); }), "cannot run"));
}

TEST_CASE("What a program started ends when we are killed", "[common]") {
  const test::TempDir folder;
  const std::string note = folder.path() / "pid";
  const ForkedResult killed = run_forked([&] {
    return run_program({"sh", "-c", "sleep 300 & echo $! >\"$1\"; kill -KILL $2; wait", "-", note,
                        std::to_string(getpid())})
        .out;
  });
  CHECK(has(killed.failure, "signal 9"));
  const std::string status_file =
      "/proc/" + std::to_string(std::stoi(read_text_file(note))) + "/stat";
  const auto alive = [&] {
    std::string status;
    return std::getline(std::ifstream(status_file), status) && !has(status, ") Z ");
  };
  for (int wait = 0; wait < 3000 && alive(); ++wait) usleep(10'000);
  CHECK_FALSE(alive());
}

TEST_CASE("A forked function brings back its value, its error or its death", "[common]") {
  CHECK(run_forked([] { return "a\0b"s; }).value == "a\0b"s);
  CHECK(run_forked([] { return ""; }).ok());
  const auto thrown = run_forked([]() -> std::string { throw Error({"f", 3}, "bad", "mend"); });
  REQUIRE(thrown.error);
  CHECK(thrown.error->what() == "f:3: bad\n  mend"s);
  CHECK(run_forked([]() -> std::string { _exit(0); }).failure == "exited with status 0");
  CHECK(has(run_forked([] { return std::to_string(pause()); }, 0.05).failure, "time limit"));

  std::vector<std::size_t> sizes(5);
  run_forked_each(
      5, 2, [](std::size_t index) { return std::string(index * 100'000, 'x'); },
      [&](std::size_t index, const ForkedResult& result) { sizes[index] = result.value.size(); });
  CHECK(sizes == std::vector<std::size_t>{0, 100'000, 200'000, 300'000, 400'000});
}

}  // namespace
}  // namespace loopcast
