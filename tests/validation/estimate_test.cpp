// From the times of repetitions to one time and its noise.
#include "validation/native/estimate.hpp"

#include "tests/support/catch.hpp"

namespace loopcast {
namespace {

TEST_CASE("An estimate ignores a freak, and repeats until it settles", "[native]") {
  using native::Timings;
  const native::Estimate found = native::estimate(Timings{{1e-9, 2, 2.1, 2.2, 9}, {2.2}, {2.5}});
  CHECK(found.time_s == 2);
  CHECK(found.noise == Approx(0.1));
  CHECK(native::wants_more(Timings{{5}}, 5));
  CHECK_FALSE(native::wants_more(Timings{{5}, {5.1}}, 10));
  CHECK(native::wants_more(Timings{{1}, {1.2}, {1.3}}, 1));
  CHECK_FALSE(native::wants_more(Timings{{1}, {1.01}, {1.3}}, 1));
  CHECK(native::confirmed({{5}}, 5.1, 5)->noise == Approx(0.02));
  CHECK_FALSE(native::confirmed({{5}}, 6, 5));
  CHECK_FALSE(native::confirmed({{0.01}}, 0.01, 0.1));
}

TEST_CASE("Repetitions on a shared core are left out, and calm is waited for", "[native]") {
  native::Runs runs;
  for (int process = 0; process < 12; ++process) runs.add({{2e-3, 1.9}, {2e-3, 1.8}}, 1.2);
  CHECK(native::estimate(runs).time_s == 2e-3);
  CHECK(native::wants_more(runs, 4));
  CHECK_FALSE(native::wants_more(runs, 9));
  for (int process = 0; process < 3; ++process) runs.add({{2e-3, 1.9}, {1e-3, 1.25}}, 1.2);
  CHECK(native::estimate(runs).time_s == 1e-3);
  CHECK_FALSE(native::wants_more(runs, 5));
}

}  // namespace
}  // namespace loopcast
