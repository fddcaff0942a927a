#include "models/policy/schedule.hpp"

#include <algorithm>
#include <atomic>
#include <functional>
#include <random>
#include <thread>

#include "models/policy/dealer.hpp"
#include "tests/support/catch.hpp"

namespace loopcast::policy {
namespace {

using Sizes = std::vector<std::int64_t>;
/// Of one iteration on one thread.
using Cost = std::function<double(int thread, std::int64_t iteration)>;

struct Execution {
  Sizes sizes;
  std::vector<int> visits;
  double elapsed = 0;
};

/// The thread that is free first asks next, and each chunk costs `overhead` more.
Execution execute(Schedule& schedule, std::int64_t iterations, int threads, const Cost& cost,
                  double overhead = 0) {
  Execution execution{.visits = std::vector<int>(iterations)};
  std::vector<double> free_at(threads), previous(threads);
  schedule.begin(iterations, threads);
  for (int working = threads; working > 0;) {
    const int thread = static_cast<int>(std::ranges::min_element(free_at) - free_at.begin());
    const Chunk chunk = schedule.next(thread, previous[thread]);
    if (chunk.empty()) {
      execution.elapsed = std::exchange(free_at[thread], 1e300);
      --working;
      continue;
    }
    execution.sizes.push_back(chunk.end - chunk.begin);
    previous[thread] = 0;
    for (std::int64_t at = chunk.begin; at < chunk.end; ++at) {
      ++execution.visits.at(at);
      previous[thread] += cost(thread, at);
    }
    free_at[thread] += previous[thread] + (schedule.shared() ? overhead : 0);
  }
  schedule.end(execution.elapsed);
  return execution;
}

double even(int /*thread*/, std::int64_t /*iteration*/) { return 1; }
double first_is_slow(int thread, std::int64_t /*iteration*/) { return thread == 0 ? 8 : 1; }

Sizes sizes_of(const char* name) { return execute(*make_schedule(name, 0), 1000, 4, even).sizes; }

TEST_CASE("Chunk sizes follow the formulas", "[policy]") {
  CHECK(sizes_of("static") == Sizes{250, 250, 250, 250});
  // A quarter of what is left, rounded up: of 1000, 750, 562, 421, 315, 236, 177 and so on.
  CHECK(sizes_of("guided") ==
        Sizes{250, 188, 141, 106, 79, 59, 45, 33, 25, 19, 14, 11, 8, 6, 4, 3, 3, 2, 1, 1, 1, 1});
  // From 1000 / 8 down to 1 takes ceil(2000 / 126) = 16 chunks, so the step is floor(124 / 15) = 8.
  // Twelve chunks hold 972 iterations, which leaves 28.
  CHECK(sizes_of("trapezoid") == Sizes{125, 117, 109, 101, 93, 85, 77, 69, 61, 53, 45, 37, 28});
  // Four chunks each of 1000 / 8, 1000 / 16, 1000 / 32 and so on, rounded up.
  Sizes halves;
  for (const int size : {125, 63, 32, 16, 8, 4, 2}) halves.insert(halves.end(), 4, size);
  CHECK(sizes_of("factoring") == halves);
  CHECK(make_schedule("fastest", 0) == nullptr);
}

TEST_CASE("Every schedule deals each iteration once, whatever the sizes and times", "[policy]") {
  std::mt19937 random(1);
  const Cost noisy = [&](int, std::int64_t) { return random() % 3 * 1e-7; };
  const Cost instant = [](int, std::int64_t) { return 0; };
  for (const ScheduleKind& kind : schedule_kinds()) {
    for (const std::int64_t chunk : {0, 1, 7, 5000}) {
      const auto schedule = kind.make(chunk);
      for (const int threads : {1, 2, 3, 16}) {
        for (const std::int64_t iterations : {0, 1, 2, 15, 16, 17, 500}) {
          for (const Cost& cost : {Cost(even), noisy, instant}) {
            const Execution execution = execute(*schedule, iterations, threads, cost);
            if (std::ranges::count(execution.visits, 1) == iterations) continue;
            FAIL(kind.name << "," << chunk << ": " << iterations << " on " << threads);
          }
        }
      }
    }
  }
}

TEST_CASE("Adaptive schedules learn that a core is slow", "[policy]") {
  const double ideal = 4000 / (3 + 1.0 / 8);
  // The slow core's first chunk is 4000 / 8 iterations.
  CHECK(execute(*make_schedule("factoring", 0), 4000, 4, first_is_slow).elapsed == 4000);
  for (const char* name : {"awf", "af"}) {
    const auto schedule = make_schedule(name, 0);
    execute(*schedule, 4000, 4, first_is_slow);
    CHECK(execute(*schedule, 4000, 4, first_is_slow).elapsed < 1.01 * ideal);
  }
}

TEST_CASE("auto keeps the fastest schedule until the imbalance changes", "[policy]") {
  const auto schedule = make_schedule("auto", 0);
  const auto settle = [&](const Cost& cost) {
    int trials = 0;
    for (int step = 0; step < 30; ++step) {
      execute(*schedule, 4000, 4, cost, 5);
      if (schedule->selected()->phase == Phase::Trial) ++trials;
    }
    return trials;
  };
  CHECK(settle(even) == 1 + 7);
  CHECK(schedule_kinds()[schedule->selected()->value].name == "static");
  CHECK(settle(even) == 0);
  CHECK(settle(first_is_slow) == 7);
  CHECK(execute(*schedule, 4000, 4, first_is_slow, 5).elapsed < 1.5 * 4000 / 3.125);
}

TEST_CASE("Real threads share a schedule without barriers between executions", "[policy]") {
  constexpr int threads = 3;
  constexpr int executions = 20;
  for (const ScheduleKind& kind : schedule_kinds()) {
    Dealer dealer(kind.make(0));
    std::vector<std::atomic<int>> visits(100);
    {
      std::vector<std::jthread> team(threads);
      for (int thread = 0; thread < threads; ++thread) {
        team[thread] = std::jthread([&, thread] {
          double now = 0;
          for (int ended = 0; ended < executions;) {
            const Chunk chunk = dealer.next({thread, threads, std::ssize(visits), ++now});
            for (std::int64_t at = chunk.begin; at < chunk.end; ++at) ++visits[at];
            if (chunk.empty()) ++ended;
          }
        });
      }
    }
    CAPTURE(kind.name);
    CHECK(std::count(visits.begin(), visits.end(), executions) == std::ssize(visits));
  }
}

}  // namespace
}  // namespace loopcast::policy
