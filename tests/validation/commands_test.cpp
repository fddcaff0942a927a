// validate, calibrate and the native backend, as a user runs them.
#include <cstdlib>

#include "common/text_file.hpp"
#include "studies/experiment/resolve.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/program.hpp"

namespace loopcast {
namespace {

using Catch::Matchers::Contains;
using Words = std::vector<std::string>;

Words small(const std::string& command, const Words& more) {
  Words words{command, "daxpy", "--set", "N=2000", "--set", "REPEAT=3"};
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// Keeps a test's quick calibration out of the user's cache.
class OwnCache {
 public:
  OwnCache() {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, folder_.path().c_str(), 1);
  }
  ~OwnCache() { old_ ? setenv(name, old_->c_str(), 1) : unsetenv(name); }
  OwnCache(const OwnCache&) = delete;
  OwnCache& operator=(const OwnCache&) = delete;

 private:
  static constexpr const char* name = "XDG_CACHE_HOME";
  test::TempDir folder_;
  std::optional<std::string> old_;
};

TEST_CASE("A calibration works unedited, and validate finds it by itself", "[validate]") {
  const OwnCache cache;
  const test::TempDir folder;
  const std::string host = folder.path() / "host.yaml";
  REQUIRE(test::run_loopcast({"calibrate", "--duration", "1s", "-o", host}).status == 0);
  // A kernel is timed in calm repetitions, so validate leaves other tenants out of its prediction.
  const auto predicted =
      test::loopcast_csv(small("run", {"--machine", host, "--set", "machine.variation.core_share=1",
                                       "--set", "machine.variation.memory_share=1"}))
          .at(0);
  const auto row = test::loopcast_csv(small("validate", {})).at(0);
  CHECK(row.at("time_s") == predicted.at("time_s"));
  CHECK(std::stod(row.at("measured_s")) > 0);
  CHECK(std::stod(row.at("noise")) >= 0);
}

TEST_CASE("Saved measurements give the same comparison again", "[validate]") {
  const test::TempDir folder;
  const std::string saved = folder.path() / "saved.csv";
  const auto with = [&](const char* flag) {
    return small("validate", {"--machine", "generic", "--sweep", "cflags=-O1,-O2 -g", "--sweep",
                              "fidelity=exact,reference", flag, saved});
  };
  const auto native = test::loopcast_csv(with("--save"));
  REQUIRE(native.size() == 4);
  CHECK(native[0].at("measured_s") == native[1].at("measured_s"));
  CHECK(test::parse_csv(read_text_file(saved)).size() == 2);
  CHECK(test::loopcast_csv(with("--measured")) == native);

  const std::string before = read_text_file(saved);
  CHECK(test::run_loopcast(small("validate", {"--measured", saved, "-o", saved})).status == 2);
  CHECK(read_text_file(saved) == before);
}

TEST_CASE("The tolerance sets the exit status", "[validate]") {
  const test::TempDir folder;
  const double time_s = std::stod(test::loopcast_csv(small("run", {})).at(0).at("time_s"));
  const std::string file =
      folder.write("times.csv", "time_us\n" + std::to_string(time_s * 1e6 / 1.2) + "\n");
  const auto with = [&](const char* tolerance) {
    return test::run_loopcast(small("validate", {"--measured", file, "--tolerance", tolerance}));
  };
  CHECK(with("21%").status == 0);
  CHECK_THAT(with("0.21").out, Contains("+20.0%"));
  CHECK(std::stod(test::loopcast_csv(small("validate", {"--measured", file})).at(0).at("error")) ==
        Approx(0.2).margin(1e-4));
  CHECK(with("0.19").status == 1);
  CHECK(with("tight").status == 2);
}

TEST_CASE("A native run that fails makes a failed row, and the others stand", "[validate]") {
  const test::Outcome outcome =
      test::run_loopcast(small("validate", {"--machine", "generic", "--sweep",
                                            "cflags=-O2,-O2 -fwrong", "--format", "csv"}));
  CHECK(outcome.status == 1);
  const auto rows = test::parse_csv(outcome.out);
  CHECK((rows.at(0).at("status") == "ok" && rows.at(1).at("status") == "failed"));
  CHECK_THAT(rows[1].at("failure"), Contains("-fwrong"));
}

TEST_CASE("A measured core is labelled, and leaves the counts alone", "[validate]") {
  const auto rows = test::loopcast_csv(small("run", {"--sweep", "core=model,measured"}));
  CHECK(rows.at(1).at("fidelity") == rows[0].at("fidelity") + "+measured");
  CHECK(rows[1].at("L1_misses") == rows[0].at("L1_misses"));
}

TEST_CASE("A native run's figures equal those of its own trace", "[validate]") {
  const test::TempDir folder;
  const std::string trace = folder.path() / "run.prv";
  const auto direct = test::loopcast_csv(small(
      "run", {"--backend", "native", "--set", "threads=2", "--by", "thread", "--trace", trace}));
  const auto traced = test::loopcast_csv({"trace", trace});
  REQUIRE((direct.size() == 2 && traced.size() == 2));
  for (int thread = 0; thread < 2; ++thread) {
    CHECK(std::stod(traced[thread].at("running_s")) ==
          Approx(std::stod(direct[thread].at("running_s"))).margin(50e-9));
  }
}

TEST_CASE("Every point of the accuracy suite can be run", "[validate]") {
  for (const char* name : {"kernels.yaml", "choices.yaml"}) {
    const auto specs =
        expand(load_experiment({.input = test::source_dir() / "validation/suite" / name}));
    CHECK(specs.size() > 100);
    Resolver resolver;
    for (const PointSpec& spec : specs) CHECK_NOTHROW(resolver.resolve(spec));
  }
}

}  // namespace
}  // namespace loopcast
