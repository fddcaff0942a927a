// The runs that policies make beforehand.
#pragma once

#include <map>

#include "sim/adaptive/prepare.hpp"

namespace loopcast::adaptive {

/// Runs the point with this plan, in a process of its own. Throws Error if that fails.
Result run_apart(Point point, Plan plan, const Target& target);

/// Times every region, under its index in `find_regions`.
void add_probes(Point& point, Plan& plan);
/// A site to surround anything else with. `key` must be negative.
int add_probe(Plan& plan, int key, const std::string& label);

struct ProbedTime {
  double execution_s = 0;
  double iteration_s = 0;
};

/// By the keys of the probes that ran. The first execution counts only if it is the only one.
std::map<int, ProbedTime> region_times(const Result& result);

}  // namespace loopcast::adaptive
