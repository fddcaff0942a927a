// One run of an experiment: a machine, a program and the settings.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "platforms/machine.hpp"
#include "workloads/placement.hpp"
#include "workloads/workload.hpp"

namespace loopcast {

enum class Fidelity { Auto, Exact, Reference };
enum class Binding { Close, Spread };
enum class ThreadPool { Kept, PerLoop };

/// Whatever is set overrides the source's clause.
struct LoopSettings {
  std::optional<std::string> schedule;
  std::optional<std::int64_t> chunk;
  std::optional<int> threads;  ///< For one loop only: the team of the region that holds it.
};

struct Settings {
  int threads = 1;
  Binding bind = Binding::Close;
  ThreadPool pool = ThreadPool::Kept;
  Fidelity fidelity = Fidelity::Auto;
  std::uint64_t seed = 1;
  std::optional<std::string> cflags;  ///< Overrides `Core::compiler_flags`.
  Placement placement;
  LoopSettings all_loops;
  std::map<int, LoopSettings> loops;  ///< By `ir::Loop::id`; these come before `all_loops`.
};

struct Point {
  Machine machine;
  Workload workload;
  Settings settings;
};

}  // namespace loopcast
