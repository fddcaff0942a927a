// Starts SimGrid's engine, which a process can do only once.
#pragma once

#include <simgrid/s4u/Engine.hpp>
#include <string>
#include <vector>

namespace loopcast::engine {

/// With these, a message takes its latency and its size over the bandwidth, and nothing more.
inline const std::vector<std::string> plain_network{"network/model:CM02", "network/crosstraffic:0",
                                                    "network/TCP-gamma:1e30"};

/// It is silent, leaves the process's signal handlers as they were, and lives as long as the
/// process.
simgrid::s4u::Engine& start_engine(const std::vector<std::string>& options);

}  // namespace loopcast::engine
