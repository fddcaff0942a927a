#include <functional>
#include <limits>

#include "models/policy/controller.hpp"
#include "models/policy/cross_validation.hpp"
#include "models/policy/include/loopcast/policy.h"
#include "models/policy/include/loopcast/policy.hpp"
#include "tests/support/catch.hpp"

namespace loopcast::policy {
namespace {

using Values = std::vector<std::int64_t>;

/// The choices of so many executions, each of which takes `time` of its choice.
Values run(Policy& policy, int executions, const Conditions& conditions,
           const std::function<double(std::int64_t)>& time) {
  Values chosen;
  for (int execution = 0; execution < executions; ++execution) {
    chosen.push_back(policy.decide(conditions).value);
    policy.observe({time(chosen.back())});
  }
  return chosen;
}

double two_minima(std::int64_t tile) {
  return std::map<std::int64_t, double>{
      {0, 9}, {256, 6}, {128, 7}, {64, 4}, {32, 2}, {16, 3}}[tile];
}

TEST_CASE("Tiles halve from N / 2 down to 16", "[policy]") {
  CHECK(tile_candidates(512) == Values{0, 256, 128, 64, 32, 16});
  CHECK(tile_candidates(510) == Values{0, 255, 128, 64, 32, 16});
  CHECK(tile_candidates(100) == Values{0, 50, 25});
  CHECK(tile_candidates(20) == Values{0});
  CHECK(tile_candidates(-5) == Values{0});
}

TEST_CASE("Iterative modification stops in a local minimum that k-ary selection escapes",
          "[policy]") {
  CHECK(run(*make_tiling(Scheme::Kary), 8, {512}, two_minima) ==
        Values{0, 256, 128, 64, 32, 16, 32, 32});
  CHECK(run(*make_tiling(Scheme::Iterative), 5, {512}, two_minima) ==
        Values{0, 256, 128, 256, 256});
}

TEST_CASE("A trial whose time is not a time never wins", "[policy]") {
  for (const double broken : {std::numeric_limits<double>::quiet_NaN(), -1.0}) {
    Selection selection(Scheme::Kary, Values{1, 2, 3});
    const auto time = [&](std::int64_t value) { return value == 1 ? broken : 5.0 - value; };
    CHECK(run(selection, 4, {512}, time) == Values{1, 2, 3, 3});
  }
}

TEST_CASE("A selection starts again for a new size, team or input, and remembers old sizes",
          "[policy]") {
  Selection selection(Scheme::Kary, Values{1, 2});
  const auto prefers_two = [](std::int64_t value) { return 3 - value; };
  const auto prefers_one = [](std::int64_t value) { return value; };
  CHECK(run(selection, 3, {512}, prefers_two) == Values{1, 2, 2});
  CHECK(run(selection, 1, {510}, prefers_one) == Values{2});
  CHECK(run(selection, 3, {64}, prefers_one) == Values{1, 2, 1});
  CHECK(run(selection, 1, {512}, prefers_one) == Values{2});
  CHECK(run(selection, 3, {512, 4}, prefers_one) == Values{1, 2, 1});
  CHECK(run(selection, 3, {512, 1, 99}, prefers_one) == Values{1, 2, 1});
}

TEST_CASE("Trials of different lengths are compared by their time for each unit", "[policy]") {
  Selection selection(Scheme::Kary, Values{1, 2});
  run(selection, 1, {600}, [](std::int64_t) { return 600; });
  run(selection, 1, {400}, [](std::int64_t) { return 500; });
  CHECK(selection.decide({500}).value == 1);
}

TEST_CASE("A dependence test is reused until its inputs change", "[policy]") {
  using enum DependenceTest::Value;
  DependenceTest test(true);
  std::uint64_t inputs = 0;
  for (const auto& [verdict, value] : {std::pair{Verdict::Independent, Parallel},
                                       {Verdict::Conflict, Serial},
                                       {Verdict::Reduction, Atomic},
                                       {Verdict::Privatized, Speculate}}) {
    CHECK(test.decide({100, 4, ++inputs}).value == Speculate);
    test.observe({.verdict = verdict});
    CHECK(test.decide({100, 4, inputs}).value == value);
  }
  DependenceTest always(false);
  CHECK(run(always, 2, {}, [](std::int64_t) { return 1; }) == Values{Speculate, Speculate});
}

TEST_CASE("Serialization verifies again only across the break-even", "[policy]") {
  // On 4 threads with an overhead of 75, parallel wins above 100 iterations.
  Serialization policy(1);
  const auto at = [&](std::int64_t trips, int executions) {
    return run(policy, executions, {trips, 4}, [&](std::int64_t) { return 75 + trips / 4.0; });
  };
  CHECK(at(50, 4) == Values{1, 1, 0, 0});
  CHECK(at(90, 1) == Values{0});
  CHECK(policy.decide({110, 4}).phase == Phase::Trial);
  CHECK(at(110, 2) == Values{1, 1});
  CHECK(policy.decide({5000, 4}).phase == Phase::Settled);
  CHECK(at(20, 1) == Values{0});
  CHECK(at(90, 2) == Values{1, 0});
  CHECK(policy.decide({20, 8}).phase == Phase::Trial);
}

/// Time steps of three loops, which gain 30, 30 and 5 when serial. The third then costs the rest of
/// the step `penalty`. Gives what the loops do in the end.
Values guarded_choices(double penalty) {
  using enum DecisionPoint::Kind;
  const std::vector<DecisionPoint> sites{{.kind = Guard},
                                         {Serialization, {}, 10, 0},
                                         {Serialization, {}, 10, 0},
                                         {Serialization, {}, 35, 0}};
  double now = 0;
  Controller controller(sites, [&] { return now; }, 1000);
  Values chosen;
  for (int step = 0; step < 20; ++step) {
    chosen.clear();
    controller.decide(0, {});
    for (int site = 1; site <= 3; ++site) {
      chosen.push_back(controller.decide(site, {1, 4}).value);
      now += chosen.back() == 1 ? 40 : sites[site].base_s;
      controller.observe(site);
    }
    now += chosen.back() == 0 ? penalty : 0;
    controller.observe(0);
  }
  CHECK_FALSE(first_divergence(sites, controller.log()));
  std::vector<DecisionPoint> slower = sites;
  slower[1].base_s = 50;
  CHECK(first_divergence(slower, controller.log()));
  return chosen;
}

TEST_CASE("A guard undoes the one change that costs the rest of the step", "[policy]") {
  CHECK(guarded_choices(0) == Values{0, 0, 0});
  CHECK(guarded_choices(20) == Values{0, 0, 1});   // The others' gains hide it.
  CHECK(guarded_choices(500) == Values{0, 0, 1});  // It hides their gains.
}

TEST_CASE("A yardstick scales the base machine's times", "[policy]") {
  const auto final_choice = [](double yardstick_s) {
    const std::vector<DecisionPoint> sites{{DecisionPoint::Kind::Yardstick, {}, 100},
                                           {DecisionPoint::Kind::Serialization, {}, 80}};
    double now = 0;
    Controller controller(sites, [&] { return now; });
    for (const auto& [site, time] :
         {std::pair{0, 3 * yardstick_s}, {0, yardstick_s}, {1, 40}, {1, 40}}) {
      controller.decide(site, {1, 4});
      now += time;
      controller.observe(site);
    }
    return controller.decide(1, {1, 4}).value;
  };
  CHECK(final_choice(100) == Serialization::Parallel);
  CHECK(final_choice(25) == Serialization::Serial);
}

/// A loop of `work` on a machine on which each thread costs 1000.
Example example_of(double work, const std::vector<int>& counts = {1, 2, 3, 4, 6, 8, 12}) {
  Example example{std::to_string(work), "loop", {.size = work, .trips = work, .work = work}};
  for (const int threads : counts) {
    example.speedups[threads] = work / (work / threads + 1000 * (threads - 1));
  }
  return example;
}

TEST_CASE("A new loop takes the best count of the nearest category", "[policy]") {
  Knowledge knowledge(Method::Nearest);
  CHECK(knowledge.choose({}, 6) == 6);
  for (const double work : {1000, 9000, 9100, 144000}) knowledge.add(example_of(work));
  REQUIRE(knowledge.categories().size() == 3);
  CHECK(knowledge.categories()[1].features.size == 9050);
  CHECK(knowledge.choose(example_of(700).features, 12) == 1);
  CHECK(knowledge.choose(example_of(12345).features, 12) == 3);
  CHECK(knowledge.choose(example_of(1e9).features, 12) == 12);
  CHECK(knowledge.choose(example_of(1e9).features, 7) == 7);
}

TEST_CASE("Rescaling finds counts that were best for no example", "[policy]") {
  Knowledge knowledge;
  knowledge.add(example_of(4000));
  // The best count is sqrt(work / 1000).
  for (const int best : {1, 2, 5, 7, 11}) {
    CHECK(knowledge.choose(example_of(1000.0 * best * best).features, 12) == best);
  }
}

TEST_CASE("Efficiency counts a choice that gains nothing as 0", "[policy]") {
  const Speedups speedups{{1, 1}, {2, 1.5}, {4, 2}, {8, 0.9}};
  CHECK(efficiency(speedups, 4) == 1);
  CHECK(efficiency(speedups, 2) == 0.75);
  CHECK(efficiency(speedups, 1) == 0);
  CHECK(efficiency(speedups, 8) == 0);
  CHECK(efficiency({{1, 1}, {2, 0.5}}, 1) == 1);

  // Each of two opposite loops is misled by the other, and must not see itself.
  const std::vector examples{example_of(100), example_of(1e6)};
  CHECK(leave_one_out(examples, Method::Nearest).efficiency == 0);
  CHECK(train_on_some(examples, Method::Nearest, 5, 3, 1).efficiency == 0);
  CHECK(leave_one_out(examples, Method::Rescaled).best == 2);
  CHECK(score_fixed(examples, 1).efficiency == 0.5);
  // With nothing left to learn from, both get every core.
  CHECK(leave_workload_out(examples, Method::Rescaled).efficiency == 0.5);
}

TEST_CASE("The C interface gives the same choices, and refuses bad arguments", "[policy]") {
  loopcast_policy* policy = loopcast_tiling();
  for (int execution = 0; execution < 7; ++execution) {
    loopcast_observe(policy, two_minima(loopcast_decide(policy, 512, 4)));
  }
  CHECK(loopcast_settled(policy) == 1);
  CHECK(loopcast_decide(policy, 512, 4) == 32);
  loopcast_inputs_changed(policy);
  CHECK(loopcast_decide(policy, 512, 4) == 0);
  loopcast_policy_free(policy);

  loopcast_schedule* schedule = loopcast_schedule_new("factoring", 0);
  long begin = -1;
  long end = -1;
  CHECK(loopcast_next_chunk(schedule, 0, 4, 1000, 0, &begin, &end) == 1);
  CHECK(std::pair(begin, end) == std::pair(0L, 125L));
  loopcast_schedule_free(schedule);

  CHECK(loopcast_k_ary(&begin, 0) == nullptr);
  CHECK(loopcast_schedule_new("fastest", 0) == nullptr);
  CHECK(loopcast_serialization(0) == nullptr);
}

}  // namespace
}  // namespace loopcast::policy
