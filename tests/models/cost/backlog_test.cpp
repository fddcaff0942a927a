// Postponed turns, shared out among host threads, against the reference's one by one.
#include "tests/models/cost/cache_bench.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random_machine.hpp"

namespace loopcast::cost {
namespace {

constexpr int kCores = 4;
constexpr std::uint64_t kRegionBytes = 1 << 20;

/// Long enough to be worth a host thread. It starts and ends at the head of its core's region, and
/// now and then touches that of another, which is thus in that one's caches.
void take_turn(MemorySystem& memory, int core, std::uint64_t seed) {
  test::Dice dice(seed);
  const auto tag = [&] {
    return static_cast<Event>(dice.between(0, kSlots - 1)) << kKindBits |
           dice.pick({kRead, kRead, kWrite});
  };
  const auto touch_head = [&](int owner) {
    const Stream head{(owner + 1) * kRegionBytes, 8, tag()};
    memory.walk({&head, 1}, 40);
  };
  touch_head(core);
  const std::uint64_t region = dice.one_in(4) ? 0 : (core + 1) * kRegionBytes;
  for (int loop = 0; loop < 40; ++loop) {
    const std::array<Stream, 2> streams{
        {{region + 8UL * dice.between(0, 999), dice.pick({8, 136, 200, 256}), tag()},
         {region + 8UL * dice.between(0, 999), dice.pick({0, 8, 136}), tag()}}};
    memory.walk(streams, dice.pick({5, 1000, 2000}));
    std::vector<Event> events(60);
    for (Event& event : events) event = streams[0].at(dice.between(0, 99));
    const std::array<Source, 2> sources{{{events.data()}, {nullptr, streams[1], streams[1].at(0)}}};
    memory.gather(sources, std::ssize(events));
    memory.access(events[0]);
  }
  if (dice.one_in(4)) touch_head(dice.between(0, kCores - 1));
  if (dice.one_in(12)) memory.finish();
  touch_head(core);
}

TEST_CASE("Turns count the same when host threads try them ahead of their time", "[caches]") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    test::Dice dice(seed);
    const Machine machine =
        seed % 2 == 0 ? test::random_machine(dice, {}) : test::random_banded_machine(dice, {});
    Bench reference(machine, false, true);
    Bench fast(machine, true, true);
    const int host_cores = dice.between(2, 4);
    for (int round = 0; round < 3; ++round) {
      for (int turn = 0; turn < 6; ++turn) {
        const int core = dice.one_in(4) ? dice.between(0, kCores - 1) : turn % kCores;
        const int accesses = dice.between(0, 1 << 30);
        for (Bench* bench : {&reference, &fast}) {
          bench->use(core);
          bench->memory->postpone(host_cores, kSlots);
          take_turn(*bench->memory, core, accesses);
        }
      }
      reference.memory->finish();
      fast.memory->finish();
      CAPTURE(seed, round);
      REQUIRE(fast.counts == reference.counts);
    }
  }
}

}  // namespace
}  // namespace loopcast::cost
