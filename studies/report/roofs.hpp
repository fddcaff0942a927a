// The roofs of a roofline: what the cores and the memory that a run used can do at most.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace loopcast::report {

/// For a point of JSON results: `flops_per_s` and `bytes_per_s`, with the figures of the machine
/// that they follow from. Null if the point does not say what its machine was.
nlohmann::ordered_json roofs_json(const nlohmann::ordered_json& point);

}  // namespace loopcast::report
