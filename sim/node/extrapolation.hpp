// What a node and a source that skips work must tell each other.
#pragma once

#include <cstdint>

namespace loopcast::node {

/// How simulated work counts. Its weight is 0 while a sampler measures it for an estimate, since
/// the estimate is then counted in its place.
struct SampleWeight {
  double weight = 1;
  bool places_only = false;  ///< It passes by the caches, and only touches its pages.
  /// The present turn's counts hold an estimate, or work that only placed pages.
  bool is_made_up = false;
};

/// A source that never skips work leaves this as it is made.
struct Extrapolation {
  /// Grows when something happens that later iterations need not repeat, such as a new thread or a
  /// random delay. Iterations may be multiplied only if it stayed the same during them.
  std::uint64_t disturbances = 0;
  SampleWeight sample;  ///< For all threads. It applies only in the statistics.
};

}  // namespace loopcast::node
