// Leaves out accesses from a loop in which some references go where the data say.
//
// The others move in even steps. While each stays in its line and nothing else comes into its set,
// it hits the newest line there, and changes nothing.
#pragma once

#include <span>

#include "models/cache/geometry.hpp"
#include "models/cache/request_buffer.hpp"

namespace loopcast::cost {

/// `first` is the first cache, which must allocate and write back.
void step_gather(std::span<const Source> sources, std::int64_t trips, const Geometry& first,
                 RequestBuffer& out);

}  // namespace loopcast::cost
