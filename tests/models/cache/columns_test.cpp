// Walks down neighbouring columns, on the fast path and on the reference.
#include "tests/models/cache/cache_bench.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random_machine.hpp"

namespace loopcast::cost {
namespace {

/// A reference in a nest of two loops.
struct Reference {
  Stream inner;
  std::int64_t outer_stride = 0;
};

Machine machine_for_columns(test::Dice& dice) {
  Machine machine;
  do {
    machine = test::random_banded_machine(dice, {});
  } while (machine.caches.size() < 2 || machine.caches[0].ways < 3);
  machine.caches[1].size_bytes *= dice.pick({1, 4, 16});
  return machine;
}

std::vector<Reference> random_nest(test::Dice& dice, std::int64_t line) {
  const std::int64_t row = line * dice.pick({3, 5, 6, 11, 20, 32}) + dice.pick({0, 0, 0, 4, 8, 16});
  std::vector<Reference> nest;
  for (int count = dice.pick({1, 2, 3, 3, 4, 4, 6}); count > 0; --count) {
    Reference one{{(1U << 28) + 4UL * dice.pick({0, 16, dice.between(0, 900000)})}};
    one.inner.stride = nest.empty()
                           ? row * dice.pick({1, 1, 1, -1})
                           : dice.pick<std::int64_t>({0, 0, 4, 4, -4, 12, line, row, row + 4});
    one.outer_stride = one.inner.stride == 4 ? 0 : dice.pick({0, 2, 2, 4, -2});
    if (!nest.empty() && dice.one_in(3)) {  // The same element, a neighbour, or a crossing.
      const Reference& other = nest[dice.between(0, static_cast<int>(nest.size()) - 1)];
      if (dice.one_in(2)) one = other;
      one.inner.address = other.inner.address_at(dice.pick({0, 0, 0, 1, 30})) +
                          dice.pick<std::int64_t>({0, 0, 0, 8, -line, line});
    }
    one.inner.tag = static_cast<Request>(dice.between(0, slots - 1)) << kind_bits |
                    (dice.one_in(4) ? write_kind : read_kind);
    nest.push_back(one);
  }
  return nest;
}

TEST_CASE("Neighbouring columns count as on the reference, whatever comes between", "[caches]") {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    test::Dice dice(seed);
    const Machine machine = machine_for_columns(dice);
    const bool several_cores = dice.one_in(3);
    Bench reference(machine, false, several_cores);
    Bench fast(machine, true, several_cores);
    std::vector<Reference> nest;
    for (int loop = 0; loop < 5; ++loop) {
      if (loop == 0 || dice.one_in(2)) nest = random_nest(dice, machine.caches[0].line_bytes);
      const int core = several_cores ? dice.between(0, 3) : 0;
      const int growth = dice.pick({0, 0, 1, 1, 9, -1});
      const int first_trips = dice.pick({70, 140, 300, 700});
      reference.use(core);
      fast.use(core);
      for (int column = 0; column < 20; ++column) {
        std::vector<Stream> streams;
        for (const Reference& one : nest) {
          streams.push_back(one.inner);
          streams.back().address += one.outer_stride * column;
        }
        const Stream& near = streams[dice.between(0, static_cast<int>(streams.size()) - 1)];
        const Request stray =
            near.at(dice.pick({0, 1, dice.between(0, 900)})) | dice.pick({read_kind, write_kind});
        const bool strays = dice.one_in(2);
        const bool looks = dice.one_in(3) || column == 19;
        for (Bench* bench : {&reference, &fast}) {
          if (strays) bench->memory->access(stray);
          bench->memory->walk(streams, first_trips + growth * column);
          if (looks) bench->memory->finish();
        }
        if (!looks || fast.counts == reference.counts) continue;
        CAPTURE(seed, loop, column);
        REQUIRE(fast.counts == reference.counts);
      }
    }
    REQUIRE(*std::ranges::max_element(fast.counts) > 0);
  }
}

}  // namespace
}  // namespace loopcast::cost
