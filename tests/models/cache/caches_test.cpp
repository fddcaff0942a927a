// The reference against counts worked out by hand, and the fast path against the reference.
#include <algorithm>

#include "tests/models/cache/cache_bench.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random_machine.hpp"

namespace loopcast::cost {
namespace {

Machine with_caches(std::vector<CacheLevel> caches) {
  return {.cores = 4, .caches = std::move(caches), .memory = {.cores_per_domain = 4}};
}

const CacheLevel two_lines{.size_bytes = 128, .ways = 2};

TEST_CASE("A cache evicts its least recently used line, and writes it back if dirty", "[caches]") {
  Bench bench(with_caches({two_lines}), GENERATE(false, true));
  bench.touch({0}, write_kind);
  bench.touch({64, 8, 128, 0});  // 64 is evicted, not 0.
  CHECK(bench.at(0, Misses) == 3);
  CHECK(bench.at(0, WriteBacks) == 0);
  bench.touch({64, 192});
  CHECK(bench.at(0, Misses) == 5);
  CHECK(bench.counts[MemoryWrites] == 1);
}

TEST_CASE("A write-through cache without allocation passes every write on", "[caches]") {
  CacheLevel first = two_lines;
  first.write_back = first.write_allocate = false;
  Bench bench(with_caches({first, {.size_bytes = 1024, .ways = 2}}), GENERATE(false, true));
  bench.touch({0, 8, 16}, write_kind);
  bench.touch({0});
  bench.touch({24}, write_kind);
  CHECK(bench.at(0, Misses) == 4);
  CHECK(bench.at(0, Throughs) == 4);
  CHECK(bench.at(1, Misses) == 1);
}

TEST_CASE("A victim cache adds its lines to those of the level above", "[caches]") {
  CacheLevel second = two_lines;
  second.victim = GENERATE(false, true);
  Bench bench(with_caches({two_lines, second}), GENERATE(false, true));
  for (int round = 0; round < 5; ++round) bench.touch({0, 64, 128, 192});
  CHECK(bench.at(0, Misses) == 20);
  CHECK(bench.at(1, Misses) == (second.victim ? 4 : 20));
}

TEST_CASE("Addresses that differ only above bit 40 are different lines", "[caches]") {
  Bench bench(with_caches({{.size_bytes = 20480UL * 12 * 64, .ways = 12}}), GENERATE(false, true));
  bench.touch({64});
  bench.memory->extend(std::uint64_t{1} << 43);
  bench.touch({64, (std::uint64_t{5} << 40) + 64, 64, (std::uint64_t{5} << 40) + 64});
  CHECK(bench.at(0, Misses) == 2);
}

TEST_CASE("A line that two cores write changes hands each time", "[caches]") {
  Bench bench(with_caches({two_lines}), GENERATE(false, true), true);
  for (int turn = 0; turn < 6; ++turn) {
    bench.use(turn % 2);
    bench.touch({8UL * (turn % 2)}, write_kind);
  }
  CHECK(bench.at(0, Misses) == 6);
  CHECK(bench.counts[MemoryReads] == 1);
  CHECK(bench.counts[Transfers] == 5);
  CHECK(bench.counts[Invalidations] == 5);
  CHECK(bench.counts[FalseSharing] == 5);
  bench.memory->new_phase();  // After a barrier, taking it over is ordinary sharing.
  bench.use(0);
  bench.touch({0}, write_kind);
  CHECK(bench.counts[Invalidations] == 6);
  CHECK(bench.counts[FalseSharing] == 5);
}

std::vector<Stream> random_streams(test::Dice& dice, const Machine& machine) {
  const std::int64_t way =
      machine.caches.empty()
          ? 512
          : static_cast<std::int64_t>(machine.caches[0].size_bytes) / machine.caches[0].ways;
  const auto any_stride = [&] {
    return dice.pick<std::int64_t>({4, 8, 8, 16, 24, 64, 200, way, way + 8, 1024}) *
           dice.pick({1, 1, -1});
  };
  const std::int64_t common = dice.pick({1, 4, 8, 8, -8, 16, 12, -24, 40});
  const bool in_step = !dice.one_in(3);
  std::vector<Stream> streams;
  for (int count = dice.pick({1, 2, 3, 3, 4, 5, 7, 11}); count > 0; --count) {
    Stream stream{(1U << 28) + 4UL * dice.between(0, 3000), dice.one_in(4) ? 0
                                                            : in_step      ? common
                                                                           : any_stride()};
    if (!streams.empty() && dice.one_in(2)) {  // The same element, a neighbour, or the same set.
      stream.address = streams[dice.between(0, static_cast<int>(streams.size()) - 1)].address +
                       dice.pick<std::int64_t>({0, 0, 4, 8, -8, 40, 72}) +
                       way * dice.pick({0, 0, 1, 3});
    }
    stream.tag = static_cast<Request>(dice.between(0, slots - 1)) << kind_bits |
                 (dice.one_in(3) ? write_kind : read_kind);
    streams.push_back(stream);
  }
  return streams;
}

/// The same random loops on both paths, whose counts must agree after each.
void compare_paths(test::Dice& dice, const Machine& machine, int loops,
                   std::vector<Stream> (*make_streams)(test::Dice&, const Machine&),
                   std::initializer_list<int> lengths) {
  const bool several_cores = dice.one_in(3);
  Bench reference(machine, false, several_cores);
  Bench fast(machine, true, several_cores);
  const int widens_at = dice.between(0, 8 * loops);
  std::vector<Stream> streams;
  for (int loop = 0; loop < loops; ++loop) {
    if (loop == widens_at) fast.memory->extend(address_space - 1);
    // Going over the same lines again, from another place, shows whether their order was right.
    if (loop == 0 || dice.one_in(2)) streams = make_streams(dice, machine);
    const std::int64_t shift = dice.between(0, 60);
    for (Stream& stream : streams)
      stream.address = stream.address_at(stream.stride > 64 || stream.stride < -64 ? 0 : shift);
    const int trips = dice.pick(lengths);
    const int core = several_cores ? dice.between(0, 3) : 0;
    const bool new_phase = dice.one_in(4);
    for (Bench* bench : {&reference, &fast}) {
      bench->use(core);
      if (new_phase) bench->memory->new_phase();
      bench->memory->access(streams.back().at(1));
      bench->memory->walk(streams, trips);
      bench->memory->finish();
    }
    if (fast.counts == reference.counts) continue;
    CAPTURE(loop);
    REQUIRE(fast.counts == reference.counts);
  }
  REQUIRE(*std::ranges::max_element(fast.counts) > 0);
}

TEST_CASE("The fast caches count as the reference does, on random loops and shapes", "[caches]") {
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    test::Dice dice(seed);
    CAPTURE(seed);
    compare_paths(dice, test::random_machine(dice, {}), 24, random_streams,
                  {1, 7, 19, 64, 150, 400});
  }
}

/// Mostly with one stride, and now and then scattered enough to break up a band's list.
std::vector<Stream> random_rows(test::Dice& dice, const Machine& machine) {
  std::vector<Stream> streams = random_streams(dice, machine);
  if (dice.one_in(10)) return streams;
  const std::int64_t stride = dice.pick({4, 8, 8, 8, -8, 16, 32, 64, -64, 12, 56, -24});
  const bool one_slot = dice.one_in(2);
  for (Stream& stream : streams) {
    if (stream.stride != 0) stream.stride = stride;
    if (one_slot) stream.tag &= write_kind;
    if (dice.one_in(4)) stream.address += 4UL * dice.between(0, 40000);
  }
  return streams;
}

TEST_CASE("Runs of lines count as the reference does, in either form of the sets", "[caches]") {
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    test::Dice dice(seed);
    CAPTURE(seed);
    compare_paths(dice, test::random_banded_machine(dice, {}), 60, random_rows,
                  {1, 3, 19, 64, 150, 400, 1100});
  }
}

/// Accesses in a few arrays, some of which move together, and some of which meet by chance.
void add_random_body(test::Dice& dice, int level, std::vector<ByLevel>& motions,
                     std::vector<NestItem>& nest) {
  for (int count = dice.between(1, 3); count > 0; --count) {
    if (level == 0 || (level < 4 && dice.one_in(2))) {
      const std::size_t loop = nest.size();
      nest.push_back({.trips = dice.pick({2, 3, 7, level < 2 ? 40 : 9}), .level = level});
      add_random_body(dice, level + 1, motions, nest);
      nest[loop].size = static_cast<int>(nest.size() - loop - 1);
      continue;
    }
    if (motions.empty() || dice.one_in(2)) {
      for (std::int64_t& stride : motions.emplace_back())
        stride = dice.pick({0, 0, 0, 4, 8, 8, -8, 24, 64, 200, -256, 1024});
    }
    nest.push_back(
        {.address = 200'000UL + 4096UL * dice.between(0, 3) + 4UL * dice.between(0, 40),
         .tag = dice.between(0, slots - 1) * next_slot | (dice.one_in(3) ? write_kind : read_kind),
         .strides = motions[dice.between(0, static_cast<int>(motions.size()) - 1)]});
  }
}

TEST_CASE("Footprints and repeats in nests count as the reference does", "[caches]") {
  for (std::uint64_t seed = 0; seed < test::seeds(400); ++seed) {
    test::Dice dice(seed);
    const Machine machine =
        (dice.one_in(2) ? test::random_machine : test::random_banded_machine)(dice, {});
    const bool several_cores = dice.one_in(3);
    Bench reference(machine, false, several_cores), fast(machine, true, several_cores);
    std::vector<NestItem> nest;
    for (int round = 0; round < 6; ++round) {
      std::vector<ByLevel> motions;
      if (round % 3 == 0) add_random_body(dice, 0, motions, nest = {});
      const std::uint64_t shift = dice.pick({0, 8, 64, 1000});
      for (NestItem& item : nest) item.address += item.strides[0] > 0 ? shift : 0;
      const int core = several_cores ? dice.between(0, 3) : 0;
      for (Bench* bench : {&reference, &fast}) {
        bench->use(core);
        bench->memory->walk_nest(nest);
        bench->memory->finish();
      }
      CAPTURE(seed, round);
      REQUIRE(fast.counts == reference.counts);
    }
  }
}

}  // namespace
}  // namespace loopcast::cost
