// One run of an experiment: a machine, a program and the settings.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "platforms/machine.hpp"
#include "workloads/placement.hpp"
#include "workloads/waived.hpp"
#include "workloads/workload.hpp"

namespace loopcast {

namespace adaptive {
struct Plan;
}

namespace build {
struct Build;
}

enum class Fidelity { Auto, Exact, Reference, Sampled };
enum class Binding { Close, Spread };
enum class ThreadPool { Kept, PerLoop };
enum class CoreSource { Model, Measured };

/// Whatever is set overrides the source's clause.
struct LoopSettings {
  std::optional<std::string> schedule;
  std::optional<std::int64_t> chunk;
  std::optional<int> threads;  ///< For one loop only: the team of the region that holds it.
  /// Names of adaptive policies. A fixed tile size is a transformation, and leaves `tile` unset.
  std::optional<std::string> tile, serialize, dependence_test;
};

/// How arrays are spread over ranks. Names are those of the settings' values.
struct RankSettings {
  int count = 1;
  int per_node = 0;  ///< 0 if it is not set.
  std::optional<std::string> strategy;
  bool overlap = false;
  std::string contention = "auto";
  std::map<std::string, std::string> algorithms;  ///< By collective.
  std::string launcher = "mpirun";
  Document distribute;  ///< Laid over the workload's own `distribute`.
};

struct Settings {
  int threads = 1;
  bool all_threads = false;      ///< `threads` stands for all the cores that there are.
  bool learned_threads = false;  ///< Each parallel region gets its team from `knowledge`.
  std::string knowledge;         ///< A file; with none, loopcast trains on its catalog.
  /// Where serial loops were profiled; null for the point's own machine.
  std::shared_ptr<const Machine> base_machine;
  Binding bind = Binding::Close;
  bool interleaves_pages = false;  ///< Over the NUMA domains, whoever touches them first.
  ThreadPool pool = ThreadPool::Kept;
  Fidelity fidelity = Fidelity::Auto;
  std::uint64_t seed = 1;
  std::optional<std::string> cflags;  ///< Overrides `Core::compiler_flags`.
  Placement placement;
  bool touched_pages = false;  ///< The arrays of a program that is read have had their page faults.
  LoopSettings all_loops;
  std::map<int, LoopSettings> loops;  ///< By `ir::Loop::id`; these come before `all_loops`.
  std::vector<int> instrumented;  ///< Functions that profiles and traces mark, beyond the default.
  double probe_s = 0;  ///< What a simulated tracer adds to each call of a marked routine.
  std::optional<double> time_limit_s;
  std::optional<std::uint64_t> memory_limit_bytes;
  CoreSource core = CoreSource::Model;
  /// By the id of an innermost loop: one iteration's time on the host with its data in cache. It
  /// stands for the core model's estimate, the loop's start included.
  std::map<int, double> measured_iteration_s;
  RankSettings ranks;
  Waived waived;

  /// For one process.
  double native_time_limit_s() const { return time_limit_s.value_or(600); }
};

struct Point {
  Machine machine;
  Workload workload;
  Settings settings;
  /// The program before any transformation, whose serial output a native run must reproduce.
  /// Null where `workload.program` is still that program.
  std::shared_ptr<const ir::Program> original;
  /// The policies that the program calls; null until `adaptive::prepare` has put them in.
  std::shared_ptr<const adaptive::Plan> plan;
  std::shared_ptr<const build::Build> build;  ///< Of a workload that is executed.
};

/// An argument or a variable of an executed program, with its names `filled`.
std::string filled_for(const Point& point, const std::string& text);

}  // namespace loopcast
