// Machine files, the catalog and topologies.
#include <bit>
#include <set>

#include "common/text_file.hpp"
#include "platforms/field_paths.hpp"
#include "platforms/fields.hpp"
#include "platforms/machine_file.hpp"
#include "platforms/sources.hpp"
#include "platforms/topology.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/paths.hpp"

namespace loopcast {
namespace {

using test::error_of;
using test::has;

Document resolved(const std::string& text) {
  return resolve_machine(parse_document(text, "m.yaml"));
}
Machine machine_of(const std::string& text) { return read_machine(resolved(text)); }

Document overridden(const std::string& name, const std::string& path, const std::string& value) {
  Document file = resolved(name);
  override_machine(file, path, Document::scalar(value, {"--set"}));
  return file;
}

TEST_CASE("generic is the textbook machine", "[machine]") {
  const Machine generic = load_machine("generic");
  CHECK(generic.cores == 64);
  CHECK(generic.nodes == 65536);
  CHECK(generic.domains() == 1);
  CHECK_FALSE(generic.tlb);
  REQUIRE(generic.caches.size() == 2);
  CHECK(generic.caches[0].sets() == 64);
  CHECK(generic.caches[1].sets() == 1024);
  CHECK(generic.core.load.latency_cycles == Approx(4));
  CHECK(generic.core.divide.per_cycle == 0.2);
}

TEST_CASE("Every catalog machine has a source for each figure, and round-trips", "[machine]") {
  CHECK(machine_catalog().size() >= 12);
  for (const EmbeddedFile& entry : machine_catalog()) {
    const std::string name(entry.name.substr(0, entry.name.rfind('.')));
    CAPTURE(name);
    const Document file = resolved(name);
    const Machine machine = read_machine(file);
    CHECK(machine.name == name);
    const FigureSources sources = read_sources(file);
    for (const std::string& figure : figure_paths(file))
      if (!sources.contains(figure)) FAIL_CHECK("no source for " << figure);
    CHECK(to_yaml(resolved(to_yaml(file))) == to_yaml(file));
    const std::string described = to_yaml(describe(machine));
    const Machine again = machine_of(described);
    CHECK(to_yaml(describe(again)) == described);
    CHECK(again.memory.latency_s / machine.memory.latency_s == Approx(1));
    CHECK(again.runtime.barrier.points.size() == machine.runtime.barrier.points.size());
  }
}

TEST_CASE("A file merges into what it extends, and null removes", "[machine]") {
  const Machine mine = machine_of(
      "extends: xeon-6148\ntlb: null\nruntime: {barrier: {4: 3 us, 2: 1 us}}\n"
      "caches: {L1: {size: 48 KiB, ways: 12}, L3: null}");
  REQUIRE(mine.caches.size() == 2);
  CHECK(mine.caches[0].sets() == 64);
  CHECK_FALSE(mine.tlb);
  CHECK(mine.runtime.barrier.points.size() == 2);
  CHECK(mine.runtime.barrier.at(3) == Approx(2e-6));
  CHECK(mine.runtime.barrier.at(20) == Approx(19e-6));
  CHECK(mine.runtime.barrier.at(1) == Approx(1e-6));

  const Machine bare = machine_of(to_yaml(resolved("{extends: generic, caches: ~, runtime: ~}")));
  CHECK(bare.caches.empty());
  CHECK(bare.runtime.fork_join.at(8) == 0);
}

TEST_CASE("A file on its own has its own caches, in order, and generic's other figures",
          "[machine]") {
  const Machine mine = machine_of(R"(
caches:
  LLC: {size: 15 MiB, ways: 12, line: 64, latency: 20 ns}
  tiny: {size: 1 KiB, ways: full, line: 32, latency: 3 cycles, write: Through, shared_by: 2})");
  REQUIRE(mine.caches.size() == 2);
  CHECK(mine.caches[0].ways == 32);
  CHECK_FALSE(mine.caches[0].write_back);
  CHECK(mine.caches[0].latency_s * 1e9 == Approx(1));
  CHECK(mine.caches[1].sets() == 20480);
  CHECK(mine.caches[1].shared_by == 2);
  CHECK(read_machine(overridden("generic", "caches.L1.size", "2M")).caches[0].name == "L1");
}

TEST_CASE("An override counts before cycles are converted, and drops the source", "[machine]") {
  const Document file = overridden("generic", "core.clock", "1GHz");
  const Machine slow = read_machine(file);
  CHECK(slow.caches[1].latency_s * 1e9 == Approx(14));
  CHECK(slow.caches[1].core_bytes_per_s == Approx(32e9));
  CHECK(slow.memory.latency_s * 1e9 == Approx(80));
  CHECK_FALSE(read_sources(file).contains("core.clock"));
  CHECK(read_sources(file).contains("core.window"));
  CHECK_FALSE(read_sources(resolved("{extends: sp2, cores: 2}")).contains("cores"));

  CHECK(read_machine(overridden("generic", "cores", "200")).domains() == 1);
  CHECK(read_machine(overridden("generic", "caches.L2", "null")).caches.size() == 1);
  const Machine bent = read_machine(overridden("generic", "runtime.barrier.8", "1 us"));
  CHECK(bent.runtime.barrier.at(8) * 1e6 == Approx(1));
  CHECK(bent.runtime.barrier.at(64) * 1e6 == Approx(2.5));
  CHECK(
      has(error_of([] { read_machine(overridden("generic", "caches.L1.ways", "7")); }), "--set:"));
}

TEST_CASE("A cache's name in the wrong case is answered with every level", "[machine]") {
  CHECK(has(error_of([] { overridden("generic", "caches.l1.size", "16K"); }),
            "did you mean 'L1'? the choices are L1, L2"));
}

TEST_CASE("An impossible figure is refused at its line", "[machine]") {
  const std::pair<const char*, const char*> cases[] = {
      {"cores: 0", "above zero"},
      {"cores: 1e12", "limits"},
      {"clock: 2 GHz", "core.clock"},
      {"core: {clock: 2.4}", "no unit"},
      {"core: {issue_width: -1}", "above zero"},
      {"core: 4", "mapping"},
      {"memory: {latency: -3 ns}", "negative"},
      {"memory: {latency: null}", "missing"},
      {"caches: {L2: }", "'L2' has nothing under it"},
      {"tlb:  # ways: 4", "'tlb' has nothing under it"},
      {"memory: {page: 32}", "smaller than"},
      {"memory: {interconnect: {topology: rign}}", "'ring'"},
      {"caches: {L1: {sise: 1 KiB}}", "'size'"},
      {"caches: {l1: {size: 1 KiB}}", "'L1'"},
      {"caches: {L1: {size: 0}}", "above zero"},
      {"caches: {L1: {ways: 12}}", "not a multiple"},
      {"caches: {L1: {line: 48}}", "power of two"},
      {"caches: {L1: {line: 128}}", "shorter than"},
      {"caches: {L1: {victim: true}}", "no level above"},
      {"caches: {L1: {shared_by: 3}, L2: {shared_by: 4}}", "not a multiple"},
      {"caches: {L2: {size: 64 GiB}}", "limit"},
      {"caches: {L2: {bandwidth: 0 GB/s}}", "unlimited"},
      {"caches: {L3: {size: 8 MiB}}", "size, ways, line and latency"},
      {"tlb: {entries: 10, ways: 4, miss: 9 ns}", "not a multiple"},
      {"runtime: {barrier: {none: 1 us}}", "thread count"},
      {"sources: {caches.L1: a data sheet}", "no figure"},
  };
  for (const auto& [line, words] : cases) {
    const std::string text = std::string("extends: generic\n") + line;
    const std::string message = error_of([&] { machine_of(text); });
    CAPTURE(text, message);
    CHECK(message.starts_with("m.yaml:2:"));
    CHECK(has(message, words));
  }
}

TEST_CASE("Files are found beside the file that names them, and circles are refused", "[machine]") {
  const test::TempDir folder;
  folder.write("a b/base.yaml", "extends: sp2\nnodes: 4");
  const Machine mine = load_machine(folder.write("a b/mine.yaml", "extends: base.yaml"));
  CHECK(mine.nodes == 4);
  CHECK(mine.name == "mine");
  folder.write("one.yaml", "extends: ./two.yaml");
  const std::string two = folder.write("two.yaml", "extends: one.yaml");
  CHECK(has(error_of([&] { load_machine(two); }), "circle"));
  CHECK(has(error_of([] { load_machine("origin200"); }), "did you mean 'origin2000'"));
  const std::string lost = folder.write("lost.yaml", "\nextends: gone.yaml");
  CHECK(has(error_of([&] { load_machine(lost); }), "lost.yaml:2: cannot read"));
}

TEST_CASE("The manual names every field of a machine", "[machine]") {
  const std::string manual = read_text_file(test::source_dir() / "docs/machines.md");
  const auto check = [&](auto fields) {
    for (const auto& field : fields) {
      const std::string key(field.name.substr(field.name.rfind('.') + 1));
      if (!has(manual, key + "`")) FAIL_CHECK("docs/machines.md lacks " << field.name);
    }
  };
  check(machine_fields());
  check(cache_fields());
  check(tlb_fields());
  CHECK(has(manual, "`origin2000`"));
}

TEST_CASE("Hops in a bristled hypercube are the bits in which routers differ", "[topology]") {
  for (const int domains : {1, 2, 5, 11, 24, 64}) {
    const Topology cube({.topology = "hypercube", .domains_per_router = 2}, domains);
    int wrong = 0;
    for (int from = 0; from < domains; ++from)
      for (int to = 0; to < domains; ++to)
        wrong += cube.route(from, to).hops != std::popcount(unsigned(from / 2 ^ to / 2));
    CHECK(wrong == 0);
  }
}

TEST_CASE("All-to-all traffic loads a hypercube's links evenly", "[topology]") {
  const Topology cube({.topology = "hypercube"}, 8);
  REQUIRE(cube.link_count() == 8 * 2 + 8 * 3);
  std::vector<int> load(cube.link_count());
  for (int from = 0; from < 8; ++from)
    for (int to = 0; to < 8; ++to)
      for (const int link : cube.route(from, to).links) ++load[link];
  CHECK(std::set(load.begin(), load.end()) == std::set{4, 7});
}

TEST_CASE("A ring is crossed the shorter way, and a crossbar in no hops", "[topology]") {
  const Topology ring({.topology = "ring"}, 5);
  CHECK(ring.route(0, 2).hops == 2);
  CHECK(ring.route(0, 4).hops == 1);
  CHECK(ring.route(3, 3).links.empty());
  const Topology crossbar({}, 5);
  CHECK(crossbar.route(0, 4).hops == 0);
  CHECK(crossbar.route(0, 4).links.size() == 2);
}

}  // namespace
}  // namespace loopcast
