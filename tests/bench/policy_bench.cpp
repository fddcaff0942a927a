// What the policies cost a program. One iteration is a decision with its observation.
#include <benchmark/benchmark.h>

#include <chrono>

#include "models/policy/dealer.hpp"
#include "models/policy/include/loopcast/policy.h"
#include "models/policy/runtime.hpp"

namespace loopcast::policy {
namespace {

double clock_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void execute(benchmark::State& state, const std::vector<DecisionPoint>& sites) {
  Runtime runtime(sites, clock_s, true);
  const int site = static_cast<int>(sites.size()) - 1;
  for (int step = 0; step < 20; ++step) {
    for (int each = 0; each <= site; ++each) runtime.decide(each, {512, 4});
    for (int each = site; each >= 0; --each) runtime.observe(each);
  }
  if (runtime.decide(site, {512, 4}).phase == Phase::Trial) state.SkipWithError("still deciding");
  for ([[maybe_unused]] auto round : state) {
    benchmark::DoNotOptimize(runtime.decide(site, {512, 4}));
    runtime.observe(site);
  }
}

void settled(benchmark::State& state, DecisionPoint::Kind kind) { execute(state, {{kind}}); }
BENCHMARK_CAPTURE(settled, k_ary_tiling, DecisionPoint::Kind::KaryTile);
BENCHMARK_CAPTURE(settled, iterative_tiling, DecisionPoint::Kind::IterativeTile);
BENCHMARK_CAPTURE(settled, serialization, DecisionPoint::Kind::Serialization);
BENCHMARK_CAPTURE(settled, dependence_test, DecisionPoint::Kind::ReuseTest);
BENCHMARK_CAPTURE(settled, guard_of_a_time_step, DecisionPoint::Kind::Guard);

void settled_guarded_loop(benchmark::State& state) {
  execute(state,
          {{DecisionPoint::Kind::Guard}, {.kind = DecisionPoint::Kind::Serialization, .guard = 0}});
}
BENCHMARK(settled_guarded_loop);

void settled_through_c(benchmark::State& state) {
  loopcast_policy* policy = loopcast_tiling();
  for ([[maybe_unused]] auto round : state) {
    benchmark::DoNotOptimize(loopcast_decide(policy, 512, 4));
    loopcast_observe(policy, 1);
  }
  loopcast_policy_free(policy);
}
BENCHMARK(settled_through_c);

/// One iteration is one chunk, of a team of four that takes turns.
void chunk(benchmark::State& state, const char* name) {
  constexpr int threads = 4;
  Dealer dealer(make_schedule(name, 0));
  double now_s = 0;
  int first = 0;  // The threads before it have had their empty chunk.
  for ([[maybe_unused]] auto round : state) {
    if (dealer.next({first, threads, 100000, ++now_s}).empty()) first = (first + 1) % threads;
  }
}
BENCHMARK_CAPTURE(chunk, trapezoid, "trapezoid");
BENCHMARK_CAPTURE(chunk, factoring, "factoring");
BENCHMARK_CAPTURE(chunk, awf, "awf");
BENCHMARK_CAPTURE(chunk, af, "af");
BENCHMARK_CAPTURE(chunk, auto, "auto");

/// The marks of a speculation on 1,000 elements, with or without the comparison at its end.
void speculation(benchmark::State& state, bool ends) {
  std::vector<double> elements(1000);
  Speculation test;
  for ([[maybe_unused]] auto round : state) {
    test.begin(4);
    for (int at = 0; at < std::ssize(elements); ++at) {
      *static_cast<double*>(test.access(at / 250, at, Use::Write, {}, &elements[at])) = at;
    }
    if (ends) benchmark::DoNotOptimize(test.end());
  }
}
BENCHMARK_CAPTURE(speculation, marks_only, false);
BENCHMARK_CAPTURE(speculation, marks_and_end, true);

}  // namespace
}  // namespace loopcast::policy
