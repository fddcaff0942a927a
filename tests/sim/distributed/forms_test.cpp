// The ways in which real programs reach their arrays, against counts worked out by hand.
#include "tests/sim/distributed/runs.hpp"
#include "tests/support/errors.hpp"

namespace loopcast::ranks_test {
namespace {

using test::has;

const std::string forms = "tests/sim/distributed/programs/forms.c";
const std::string swapped = "tests/sim/distributed/programs/swapped.c";

/// On four ranks, unless the settings say otherwise.
json form(const std::string& entry, Words settings, const std::string& backend = "sim") {
  settings.insert(settings.begin(), "ranks=4");
  return run(forms, settings, backend, {"--entry", entry});
}

// Four strips have 6 halos, each of the 14 inner elements of a row, or of one element of a line.
Counts strips(long sweeps) { return {6 * sweeps, 6 * sweeps * 14 * 8}; }
Counts line(long sweeps) { return {6 * sweeps, 6 * sweeps * 8}; }

TEST_CASE("Pointers that change places send what named arrays do", "[ranks]") {
  CHECK(traffic(run(swapped, {"ranks=4", "distribute.now.layout=BLOCK,*"})) == strips(5));
  CHECK(traffic(form("until_settled", {"n=16", "distribute.from.layout=BLOCK,*"})) == strips(5));
  CHECK(traffic(form("three_buffers", {"distribute.x.layout=BLOCK"})) == line(7));
  CHECK(traffic(form("chosen", {"distribute.x.layout=BLOCK"})) == line(7));
  CHECK(traffic(form("bundled", {"distribute.now.layout=BLOCK"})) == line(3));
}

TEST_CASE("Time steps that alternate between buffers are seen to repeat", "[ranks]") {
  const json long_run = run(swapped, {"ranks=4", "distribute.now.layout=BLOCK,*", "STEPS=20001"});
  CHECK(traffic(long_run) == strips(20001));
  CHECK(has(long_run["notes"].dump(), "were taken to repeat"));
  CHECK(traffic(form("alternating", {"distribute.planes.layout=*,BLOCK,*"})) == strips(301));
}

TEST_CASE("Flat arrays, row pointers and copies of rows are laid out by their shape", "[ranks]") {
  CHECK(traffic(run(swapped, {"ranks=4", "distribute.now.layout=BLOCK,BLOCK"})) ==
        Counts{5 * 8, 5 * 8 * 7 * 8});
  CHECK(traffic(form("flat_arguments", {"distribute.from.layout=BLOCK,BLOCK",
                                        "distribute.from.shape=N,N"})) == Counts{4, 4 * 7 * 8});
  CHECK(traffic(form("row_tables", {"distribute.from.layout=BLOCK,*"})) == strips(1));
  CHECK(traffic(form("copied_rows", {"distribute.a.layout=BLOCK,*"})) == Counts{1, 16 * 8});
}

TEST_CASE("Loops over a filter's offsets fetch only its halo", "[ranks]") {
  for (const std::string strategy : {"compiled", "interval", "enumerated"}) {
    CAPTURE(strategy);
    CHECK(traffic(form("filter", {"distribute.a.layout=BLOCK,BLOCK", "strategy=" + strategy})) ==
          Counts{8 + 4, (8 * 8 + 4) * 8});
  }
}

TEST_CASE("A rank goes through only the edges that end on it", "[ranks]") {
  const json point = form("ring_of_edges", {"distribute.x.layout=BLOCK"});
  CHECK(traffic(point) == Counts{3 * 8, 3 * 8 * 8});
  // Each has 9 edges of its own and 2 that it shares, and a shared one reads one remote end.
  CHECK(point["distributed"]["by_nest"][0]["remote_reads"] == 3 * 4 * 2);
  CHECK(!has(point["notes"].dump(), "every rank repeats"));
}

TEST_CASE("Overlap hides waiting in any stencil, and behind an inspector's local rows", "[ranks]") {
  for (const auto& [entry, layout] : {std::pair("periodic", "BLOCK,*"),
                                      {"filter", "BLOCK,BLOCK"},
                                      {"filter", "CYCLIC(25),*"},
                                      {"clamped", "BLOCK,*"}}) {
    CAPTURE(entry, layout);
    Words settings{"N=200", "machine.network.latency=2 us", "machine.network.bandwidth=1000 GB/s",
                   std::string("distribute.a.layout=") + layout};
    const json blocking = form(entry, settings);
    settings.emplace_back("exchange=overlap");
    const json split = form(entry, settings);
    CHECK(traffic(split) == traffic(blocking));
    CHECK(split["wait_s"].get<double>() < 0.3 * blocking["wait_s"].get<double>());
  }
}

TEST_CASE("An enumerated inspection in closed form equals the one that is watched", "[ranks]") {
  Words settings{"N=34", "STEPS=2", "ranks=6", "strategy=enumerated",
                 "distribute.A.layout=BLOCK,BLOCK"};
  const json fast = run("jacobi", settings);
  settings.emplace_back("fidelity=reference");
  const json watched = run("jacobi", settings);
  CHECK(traffic(fast) == traffic(watched));
  CHECK(fast["distributed"]["inspector"] == watched["distributed"]["inspector"]);
  for (const char* key : {"remote_reads", "local_reads", "remote_assignments"}) {
    CHECK(fast["distributed"]["by_nest"][0][key] == watched["distributed"]["by_nest"][0][key]);
  }
  CHECK(fast["time_s"].get<double>() / watched["time_s"].get<double>() == Approx(1).epsilon(0.03));
}

TEST_CASE("What cannot be laid out is told where and why", "[ranks]") {
  const auto error = [](const std::string& entry, Words settings) {
    settings.emplace_back("ranks=4");
    const test::Outcome outcome = test::run_loopcast(command(forms, settings, {"--entry", entry}));
    CHECK(outcome.status == 2);
    return outcome.err;
  };
  CHECK(has(error("walking", {"distribute.x.layout=BLOCK"}), "forms.c:1"));
  CHECK(has(error("walking", {"distribute.x.layout=BLOCK"}), "a pointer that moves"));
  CHECK(has(error("chosen", {"distribute.x.layout=BLOCK,*"}), "distribute.x.shape"));
  CHECK(has(error("chosen", {"distribute.x.layout=BLOCK,*", "distribute.x.shape=7x7"}),
            "the shape has 49 elements, but 'x' has 40"));
}

// A native point fails unless its arrays, and what it returns, end as the serial run's do.
TEST_CASE("Real MPI runs each form with the simulated messages", "[ranks][mpi]") {
  const std::vector<std::pair<std::string, Words>> cases{
      {"until_settled", {"n=16", "distribute.from.layout=CYCLIC(3),*", "exchange=overlap"}},
      {"flat_arguments", {"distribute.from.layout=BLOCK,BLOCK"}},
      {"row_tables", {"ranks=3", "distribute.from.layout=CYCLIC,*"}},
      {"filter", {"distribute.a.layout=CYCLIC(4),BLOCK", "exchange=overlap"}},
      {"periodic", {"ranks=3", "distribute.a.layout=BLOCK,*", "exchange=overlap"}},
      {"clamped", {"ranks=3", "distribute.a.layout=CYCLIC(4),*", "exchange=overlap"}},
      {"ring_of_edges", {"ranks=3", "distribute.x.layout=CYCLIC(7)"}}};
  for (const auto& [entry, settings] : cases) {
    CAPTURE(entry);
    CHECK(traffic(form(entry, settings, "native")) == traffic(form(entry, settings)));
  }
  const Words settings{"ranks=3", "distribute.now.layout=*,CYCLIC(2)"};
  CHECK(traffic(run(swapped, settings, "native")) == traffic(run(swapped, settings)));
}

}  // namespace
}  // namespace loopcast::ranks_test
