#include "models/policy/speculation.hpp"

#include <algorithm>
#include <random>

#include "tests/support/catch.hpp"

namespace loopcast::policy {
namespace {

struct Access {
  Use use;
  int element;
};
using Loop = std::vector<std::vector<Access>>;

struct Memory {
  std::vector<std::uint32_t> shared{1, 2, 3, 4, 5, 6, 7, 8};
  std::vector<std::uint32_t> read = std::vector<std::uint32_t>(8);  ///< Summed by iteration.

  bool operator==(const Memory&) const = default;
};

/// Runs one iteration, in place if `speculation` is null.
void iterate(const Loop& loop, int iteration, Memory& memory, Speculation* speculation,
             int thread) {
  const auto at = [&](Use use, std::uint32_t& element) -> std::uint32_t& {
    if (speculation == nullptr) return element;
    return *static_cast<std::uint32_t*>(
        speculation->access(thread, iteration, use, {4, false}, &element));
  };
  for (const Access& access : loop[iteration]) {
    std::uint32_t& element = at(access.use, memory.shared[access.element]);
    if (access.use == Use::Read) at(Use::Save, memory.read[iteration]) += element;
    if (access.use == Use::Write) element = 100 + iteration;
    if (access.use == Use::Modify) element = 3 * element + iteration;
    if (access.use == Use::Sum) element += 10 + iteration;
    if (access.use == Use::Product) element *= 2 + iteration;
  }
}

/// Deals the iterations in turn and runs the last thread first. Checks that the memory is then the
/// serial loop's, or after a conflict untouched.
Verdict speculate(const Loop& loop, int threads = 2) {
  static Speculation speculation;
  Memory memory;
  Memory expected;
  speculation.begin(threads);
  for (int thread = threads - 1; thread >= 0; --thread) {
    for (int at = thread; at < std::ssize(loop); at += threads) {
      iterate(loop, at, memory, &speculation, thread);
    }
  }
  const Verdict verdict = speculation.end();
  for (int at = 0; at < std::ssize(loop) && verdict != Verdict::Conflict; ++at) {
    iterate(loop, at, expected, nullptr, 0);
  }
  if (memory != expected) FAIL("the memory is wrong after verdict " << static_cast<int>(verdict));
  return verdict;
}

TEST_CASE("The test allows for privatization and reductions", "[policy]") {
  using enum Use;
  for (const int threads : {1, 2}) {
    CHECK(speculate({{{Modify, 0}, {Read, 2}}, {{Write, 1}, {Read, 2}}}, threads) ==
          Verdict::Independent);
    CHECK(speculate({{{Sum, 0}, {Read, 0}}, {{Sum, 1}}}, threads) == Verdict::Independent);
    CHECK(speculate({{{Sum, 0}}, {{Sum, 0}}}, threads) == Verdict::Reduction);
    CHECK(speculate({{{Write, 0}, {Read, 0}}, {{Write, 0}, {Sum, 0}}}, threads) ==
          Verdict::Privatized);
    CHECK(speculate({{{Read, 0}}, {{Write, 0}}}, threads) == Verdict::Privatized);
    CHECK(speculate({{{Write, 0}}, {{Read, 0}}}, threads) == Verdict::Conflict);
    CHECK(speculate({{{Sum, 0}}, {{Read, 0}}}, threads) == Verdict::Conflict);
    CHECK(speculate({{{Sum, 0}}, {{Product, 0}}}, threads) == Verdict::Conflict);
  }
}

/// Whether two iterations touch one element, and not both only to read it.
bool shares_written_element(const Loop& loop) {
  for (std::size_t first = 0; first < loop.size(); ++first) {
    for (std::size_t second = 0; second < first; ++second) {
      for (const Access& a : loop[first]) {
        for (const Access& b : loop[second]) {
          if (a.element == b.element && (a.use != Use::Read || b.use != Use::Read)) return true;
        }
      }
    }
  }
  return false;
}

TEST_CASE("Random loops give the serial answer or are rolled back", "[policy]") {
  std::mt19937 random(7);
  std::array<int, 4> verdicts{};
  for (int round = 0; round < 20000; ++round) {
    Loop loop(1 + random() % 5);
    for (auto& iteration : loop) {
      iteration.resize(random() % 4);
      for (Access& access : iteration) {
        access = {static_cast<Use>(random() % 5), static_cast<int>(random() % 8)};
      }
    }
    const Verdict verdict = speculate(loop, static_cast<int>(1 + random() % 3));
    if ((verdict == Verdict::Independent) == shares_written_element(loop)) FAIL("round " << round);
    ++verdicts.at(static_cast<int>(verdict));
  }
  CHECK(std::ranges::min(verdicts) > 100);
}

TEST_CASE("Shadows grow, and sum floating-point elements", "[policy]") {
  std::vector<float> totals(5000, 1);
  Speculation speculation;
  speculation.begin(3);
  for (int at = 0; at < 15000; ++at) {
    *static_cast<float*>(speculation.access(at % 3, at, Use::Sum, {4, true}, &totals[at % 5000])) +=
        0.5F;
  }
  CHECK(totals[17] == 1);
  CHECK(speculation.end() == Verdict::Reduction);
  CHECK(std::ranges::count(totals, 2.5F) == 5000);
  CHECK(speculation.marked() == 15000);
}

}  // namespace
}  // namespace loopcast::policy
