// The error of a sampled time that no window shows, above all from just how threads take turns.
#pragma once

#include "common/result.hpp"

namespace loopcast::node {

/// Whatever the threads, for the flaws of a window's warm-up, as a share of the time.
inline constexpr double unseen_error = 0.01;

/// As a share of the time. `deals_chunks` if sampled loops gave out their iterations in rounds.
double error_of_turns(const Result& result, bool deals_chunks);

}  // namespace loopcast::node
