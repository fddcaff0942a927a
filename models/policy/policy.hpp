// What every adaptive policy is: a decision before each execution of a loop, and an observation
// after it. A policy has no clock and knows no machine, so equal observations give equal decisions.
#pragma once

#include <cstdint>

namespace loopcast::policy {

/// What is known as an execution starts.
struct Conditions {
  std::int64_t trips = 1;
  int threads = 1;
  /// Any number that changes whenever the data behind a verified decision may have.
  std::uint64_t inputs = 0;
  /// What the time is proportional to, where that is not `trips`; otherwise 0.
  double work = 0;
};

/// What a speculative execution found, from best to worst.
enum class Verdict {
  Independent,  ///< No element that one iteration writes is touched by another.
  Reduction,    ///< Some are, but only by updates that commute.
  Privatized,   ///< Iterations reuse elements, yet none needs a value from an earlier one.
  Conflict,
};

struct Observation {
  double elapsed_s = 0;
  Verdict verdict = Verdict::Independent;
};

enum class Phase {
  Settled,   ///< The execution need not be observed.
  Watching,  ///< It must be, but unless something has changed the policy will stay as it is.
  Trial,     ///< The policy is still deciding.
};

struct Choice {
  std::int64_t value = 0;
  Phase phase = Phase::Settled;
};

/// Makes one tuning decision for one loop, such as its tile size. A `Controller` makes it, or a
/// user's program does through the C interface. It lives through all executions of its loop, since
/// it learns from them.
///
/// Before each execution the caller asks it to `decide`, and runs the loop as the `Choice` says.
/// Unless the choice is `Settled`, the caller then reports the outcome with `observe`. A choice
/// holds for that one execution. Calls must not overlap.
class Policy {
 public:
  virtual ~Policy() = default;

  virtual Choice decide(const Conditions& conditions) = 0;
  /// Reports on the execution that was last decided. A trial that is never observed is made again.
  virtual void observe(const Observation& observation) = 0;
};

}  // namespace loopcast::policy
