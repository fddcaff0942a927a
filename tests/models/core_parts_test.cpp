// The branch predictor and the search for chains, on cases that can be worked out by hand.
#include <functional>
#include <random>

#include "models/core/branch_predictor.hpp"
#include "models/core/dataflow.hpp"
#include "tests/support/catch.hpp"

using namespace loopcast::cost;

namespace {

/// The share of the second half that is mispredicted.
double missed_share(const std::function<bool(BranchPredictor&, int)>& step) {
  constexpr int steps = 20000;
  BranchPredictor predictor{loopcast::Core()};
  int missed = 0;
  for (int at = 0; at < 2 * steps; ++at) missed += step(predictor, at) && at >= steps ? 1 : 0;
  return static_cast<double>(missed) / steps;
}

}  // namespace

TEST_CASE("A predictor learns patterns and correlations, but not chance", "[models][branches]") {
  std::mt19937 random(1);
  CHECK(missed_share([](auto& predictor, int at) { return predictor.branch(1, at % 7 < 3); }) == 0);
  CHECK(missed_share([](auto& predictor, int at) { return predictor.value(1, at % 3); }) == 0);
  CHECK(missed_share([&](auto& predictor, int) {
          return predictor.branch(1, random() % 2 == 0);
        }) == Approx(0.5).margin(0.02));
  CHECK(missed_share([&](auto& predictor, int) {
          return predictor.branch(1, random() % 10 == 0);
        }) == Approx(0.1).margin(0.03));
  CHECK(missed_share([&](auto& predictor, int) {
          const bool taken = random() % 2 == 0;
          predictor.branch(1, taken);
          return predictor.branch(2, !taken);
        }) < 0.05);
}

TEST_CASE("A chain from trip to trip is divided by the trips that it spans", "[models][core]") {
  // A load of 5 cycles, a multiplication of 3 and an addition of 4, which is stored.
  std::vector<FlowNode> body{{5}, {3, {{0}}}, {4, {{1}}}, {0, {{2}}}};
  CHECK(find_chains(body).path_cycles == 12);
  CHECK(find_chains(body).chain_cycles == 0);
  body[2].dependences.push_back({2, 1});
  CHECK(find_chains(body).chain_cycles == 4);
  body[0].dependences.push_back({3, 2, 9});
  CHECK(find_chains(body).chain_cycles == (9 + 3 + 4) / 2.0);
}
