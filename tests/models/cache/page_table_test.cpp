#include "models/cache/page_table.hpp"

#include <map>
#include <random>

#include "tests/support/catch.hpp"

namespace loopcast::cost {
namespace {

TEST_CASE("Each page keeps its first toucher, singly or in ranges", "[pages]") {
  constexpr std::uint64_t pages = 200000;
  const int domains = GENERATE(1, 2, 9, 300);
  std::mt19937_64 random(1);
  PageTable table;
  std::map<std::uint64_t, int> homes;
  for (int round = 0; round < 300; ++round) {
    const std::uint64_t length = random() % (round % 20 == 0 ? 12000 : round % 3 == 0 ? 500 : 5);
    const std::uint64_t first = random() % (pages - length);
    const int toucher = round % domains;
    table.touch(first, first + length, toucher);
    for (std::uint64_t page = first; page <= first + length; ++page)
      homes.try_emplace(page, toucher);
  }
  CHECK(table.placed() == homes.size());
  int wrong = 0;
  for (int pass = 0; pass < 2; ++pass) {
    for (std::uint64_t page = 0; page < pages; ++page)
      wrong += table.touch(page, pass) != homes.try_emplace(page, pass).first->second ? 1 : 0;
  }
  CHECK(wrong == 0);
  CHECK(table.placed() == pages);
}

}  // namespace
}  // namespace loopcast::cost
