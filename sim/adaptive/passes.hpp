// The steps of `prepare`, in its order. Each rewrites the program and adds to the plan.
#pragma once

#include "sim/adaptive/prepare.hpp"

namespace loopcast::adaptive {

void allocate_threads(Point& point, Plan& plan, const Target& target);
void add_tiling(Point& point, Plan& plan);
void add_dependence_tests(Point& point, Plan& plan);
void add_serialization(Point& point, Plan& plan, const Target& target);

}  // namespace loopcast::adaptive
