// Whether a measurement had its cores to itself, from the readings of `lc_strain`.
//
// A tenant on a core's other hardware thread can double a loop's time for seconds on end. What an
// idle core reads depends on the processor, so the least reading so far is the yardstick.
#pragma once

#include <vector>

namespace loopcast {

/// A calm core reads at most so many times the least.
constexpr double calm_ratio = 1.2;

inline bool is_calm(double strain, double least) { return strain <= calm_ratio * least; }

/// Above any reading.
constexpr double unknown_strain = 1000;

/// The least of `strain` and of all that earlier calls gave for these places of this host.
double least_strain(const std::vector<int>& places, double strain = unknown_strain);

/// Forgets the earlier calls.
void forget_strains();

}  // namespace loopcast
