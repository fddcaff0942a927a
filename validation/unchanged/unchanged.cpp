#include "validation/unchanged/unchanged.hpp"

#include <fmt/format.h>

#include <chrono>

#include "sim/distributed/sums.hpp"
#include "sim/execute/execute.hpp"
#include "studies/policies/prepare.hpp"
#include "validation/host/host.hpp"
#include "validation/native/estimate.hpp"
#include "validation/native/executable.hpp"
#include "validation/native/policies.hpp"
#include "validation/unchanged/steering.hpp"
#include "validation/unchanged/watch.hpp"
#include "workloads/build/build.hpp"
#include "workloads/build/other_compilers.hpp"
#include "workloads/load/kernel_main.hpp"
#include "workloads/load/load_executed.hpp"
#include "workloads/spmd/spmd.hpp"

namespace loopcast::native {
namespace {

/// The counted run is scaled to the time of the others.
void add_ranks(const Watched& counted, Result& result) {
  const int ranks = static_cast<int>(counted.processes.size());
  const double scale = result.time_s / counted.time_s();
  DistributedResult& run = result.distributed.emplace(DistributedResult{.ranks = ranks});
  for (int rank = 0; rank < ranks; ++rank) {
    const Watched::Process& process = counted.processes[rank];
    RankResult own{.rank = rank,
                   .times = {.communicate_s = scale * process.communicate_s,
                             .compute_s = scale * (process.time_s - process.communicate_s)},
                   .phases = {.execute_s = scale * process.time_s}};
    for (const auto& [to, traffic] : process.sent) {
      run.pairs.push_back({.from = rank, .to = to, .traffic = traffic});
      for (Traffic* sum : {&own.sent, &run.traffic})
        *sum = {sum->messages + traffic.messages, sum->bytes + traffic.bytes};
    }
    run.times.communicate_s += own.times.communicate_s / ranks;
    run.times.compute_s += own.times.compute_s / ranks;
    run.phases.execute_s += own.phases.execute_s / ranks;
    result.threads.push_back({.thread = rank,
                              .useful_s = own.times.compute_s,
                              .synchronization_s = own.times.communicate_s,
                              .idle_s = result.time_s - own.phases.execute_s});
    run.by_rank.push_back(own);
  }
  result.parallel_efficiency = run.times.compute_s / result.time_s;
  result.causes = {{"computation", run.times.compute_s},
                   {"messages", run.times.communicate_s},
                   {"rank imbalance", result.time_s - run.phases.execute_s}};
  distributed::sort_result(result);
}

void check_settings(const Point& point, const Listeners& listeners) {
  const ExecutedProgram& program = *point.workload.executed;
  if (!program.entry.empty() && program.entry != "main" && !has_written_main(program))
    throw Error(program.entry_named_at, "a native run of an executed program times the whole of it",
                "leave out the entry");
  if (!program.built.empty() && !point.settings.cflags.value_or("").empty())
    throw Error({point.workload.name}, "a native run keeps the flags of the program's own build",
                "leave out cflags, and build the program with them");
  if (listeners.timeline != nullptr)
    throw Error({"--trace"}, "a native run of an executed program times only the whole of it",
                "trace the prediction, without --backend native");
  if (!point.settings.ranks.algorithms.empty())
    throw Error({point.workload.name}, "a native run keeps the algorithms of this host's MPI",
                "leave out the settings that name them");
}

std::string build_for(const Point& point) {
  const ExecutedProgram& program = *point.workload.executed;
  const std::string cflags =
      point.settings.cflags.value_or(program.built.empty() ? default_cflags : "");
  const bool with_mpi = point.build && point.build->calls_mpi(), steers = changes_loops(point);
  if (!program.built.empty() && !steers) return std::filesystem::absolute(program.built);
  if (steers && (build::names_other_compiler(program) || (with_mpi && !program.built.empty())))
    throw Error({point.workload.name},
                "to change its schedules or its teams, loopcast must build the program with its "
                "own compilers",
                with_mpi && !program.built.empty() ? "give its sources" : "unset CC, CXX and FC");
  if (!point.build || build::names_other_compiler(program))
    return build::build_with_other_compilers(program, point.machine.core, cflags, with_mpi);
  return build::build_natively(program, point.machine.core, cflags, with_mpi,
                               steers ? policy_objects(true) : build::Words());
}

}  // namespace

std::optional<Point> as_written(const Point& point) {
  const ir::Program& read = point.workload.program;
  const Settings& settings = point.settings;
  if (point.workload.executed || read.functions[read.entry].name != "main" ||
      read.needs_arguments || read.calls_other_files || point.original || changes_loops(point) ||
      adaptive::needs_plan(point) || spmd::is_distributed(point) ||
      settings.pool != ThreadPool::Kept || settings.placement.padding_bytes > 0 ||
      !settings.placement.offset_bytes.empty() ||
      key_for_driver(point.workload.resolved) != nullptr)
    return {};
  Point own{point.machine, load_executed(point.workload.resolved, {}), settings};
  own.workload.executed->entry.clear();
  if (!own.workload.executed->doubtful_macros.empty()) return {};
  return own;
}

Result run_unchanged(const Point& given, const Listeners& listeners) {
  check_settings(given, listeners);
  Point point = given;
  Settings& settings = point.settings;
  const auto cores = static_cast<int>(this_host().cores.size());
  if (settings.all_threads) settings.threads = std::max(cores / settings.ranks.count, 1);
  if (has_written_main(*point.workload.executed))
    point.workload.executed->link.push_back(kernel_object());
  const std::string path = build_for(point);
  if (changes_loops(point)) {
    auto& environment = point.workload.executed->environment;
    environment["LOOPCAST_STEERING"] = encode_steering(point);
    if (point.plan) environment["LOOPCAST_POLICIES"] = encode_sites(*point.plan);
  }
  const bool with_mpi = point.build && point.build->calls_mpi();

  const bool has_cores = settings.ranks.count * settings.threads <= cores;
  const auto start = std::chrono::steady_clock::now();
  const Watched counted = watch(point, path, true, listeners);
  const double counted_s =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  // Counting slows MPI's calls, so that run stands only where no time is comparable anyway.
  Timings timings;
  if (!has_cores || !with_mpi) timings.push_back({counted.time_s()});
  while (has_cores &&
         (timings.empty() || wants_more(timings, counted_s * static_cast<double>(timings.size()))))
    timings.push_back({watch(point, path, false).time_s()});

  const Estimate settled = estimate(timings);
  Result result{.fidelity = "native",
                .time_s = settled.time_s,
                .noise = settled.noise,
                .output = counted.output};
  if (!listeners.kept_files.empty())
    result.notes.push_back(executing::kept_files_note(counted.kept_files, listeners));
  if (with_mpi) add_ranks(counted, result);
  if (point.plan)
    adaptive::report(*point.plan, decisions_of(*point.plan, parse_report(counted.decisions)),
                     result);
  if (has_cores) return result;
  if (result.distributed) result.distributed->comparable = false;
  result.notes.push_back(
      fmt::format("the time is not comparable: {} threads in all shared this host's {} {}",
                  settings.ranks.count * settings.threads, cores, cores == 1 ? "core" : "cores"));
  return result;
}

}  // namespace loopcast::native
