// Replays the fuzzer's seeds and findings.
#include <fstream>
#include <iterator>

#include "tests/fuzz/targets.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"

namespace loopcast::test {

TEST_CASE("Each stored input is read or, if its name starts with bad, refused", "[fuzz]") {
  for (const FuzzTarget& target : fuzz_targets()) {
    int inputs = 0;
    const auto folder = source_dir() / "tests/fuzz/corpus" / target.name;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      CAPTURE(entry.path());
      std::ifstream file(entry.path(), std::ios::binary);
      const std::string bytes(std::istreambuf_iterator<char>(file), {});
      CHECK(is_read(target, bytes) != entry.path().filename().string().starts_with("bad"));
      ++inputs;
    }
    CAPTURE(target.name);
    CHECK(inputs > 0);
  }
}

}  // namespace loopcast::test
