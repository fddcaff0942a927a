#include "models/cost/cache/page_table.hpp"

#include <map>
#include <random>

#include "tests/support/catch.hpp"

namespace loopcast::cost {
namespace {

TEST_CASE("Each page keeps its first toucher, singly or in ranges", "[pages]") {
  std::mt19937_64 random(1);
  PageTable table;
  std::map<std::uint64_t, int> homes;
  for (int round = 0; round < 300; ++round) {
    const std::uint64_t first = random() % 20000;
    const std::uint64_t last = first + random() % (round % 3 == 0 ? 500 : 5);
    const int toucher = round % 2;
    table.touch(first, last, toucher);
    for (std::uint64_t page = first; page <= last; ++page) homes.try_emplace(page, toucher);
  }
  CHECK(table.placed() == homes.size());
  int wrong = 0;
  for (std::uint64_t page = 0; page < 20500; ++page)
    wrong += table.touch(page, 1) != homes.try_emplace(page, 1).first->second ? 1 : 0;
  CHECK(wrong == 0);
  CHECK(table.placed() == 20500);
}

}  // namespace
}  // namespace loopcast::cost
