#include "models/cache/overflow.hpp"

#include <algorithm>
#include <map>
#include <random>

#include "tests/support/catch.hpp"
#include "tests/support/predict.hpp"

namespace loopcast::cost {
namespace {

TEST_CASE("The overflow knows every line that was written in the phase", "[overflow]") {
  constexpr std::uint64_t block_count = 300;
  std::mt19937_64 random(1);
  Overflow overflow;
  std::map<std::uint64_t, Lines> written;
  for (int round = 0; round < 12; ++round) {
    std::vector<Overflow::Stretch> blocks;
    const std::uint64_t first = random() % block_count;
    for (std::uint64_t block = first; block < first + 80; block += 1 + round % 3) {
      blocks.push_back({block, block + 1, Lines{1} << round % 4});
      written[block] |= blocks.back().lines;
    }
    std::ranges::shuffle(blocks, random);
    overflow.add_written(blocks);
  }
  for (std::uint64_t block = 0; block < 2 * block_count; ++block)
    REQUIRE(overflow.written(block) == written[block]);
  overflow.new_phase();
  for (const auto& [block, lines] : written) REQUIRE(overflow.written(block) == 0);
}

TEST_CASE("Threads that overflow the directory count as the reference does", "[overflow]") {
  // Neighbouring threads write the same lines, in half a million pages, and then read them back.
  Point point = test::point_of(R"(
    double A[500000][512], s;
    void kernel(void) {
      #pragma omp parallel reduction(+ : s)
      {
        #pragma omp for nowait
        for (int j = 0; j < 3; j++)
          for (int i = 0; i < 500000; i++) A[i][j + i % 64 * 8] += 1;
        #pragma omp for
        for (int j = 0; j < 3; j++)
          for (int i = 499999; i >= 300000; i--) A[i][j + i % 64 * 8] += 1;
        #pragma omp for
        for (int i = 300000; i < 330000; i++) s += A[i][i % 64 * 8];
      }
    })",
                               "generic", 3);
  point.machine.caches[1].shared_by = 2;
  const Result fast = simulate(point);
  point.settings.fidelity = Fidelity::Reference;
  const Result reference = simulate(point);
  CHECK(reference.counts.false_sharing > 0);
  CHECK(fast.counts.misses == reference.counts.misses);
  CHECK(fast.counts.false_sharing == reference.counts.false_sharing);
  CHECK(fast.counts.invalidations == reference.counts.invalidations);
  CHECK(fast.counts.cache_to_cache == reference.counts.cache_to_cache);
}

}  // namespace
}  // namespace loopcast::cost
