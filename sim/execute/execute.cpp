#include "sim/execute/execute.hpp"

#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

#include "common/digest.hpp"
#include "common/text.hpp"
#include "sim/execute/deferred_timeline.hpp"
#include "sim/execute/endings.hpp"
#include "sim/execute/hooks/hooks.hpp"
#include "sim/execute/mpi/rank.hpp"
#include "sim/execute/openmp/openmp.hpp"
#include "sim/execute/process/streams.hpp"
#include "sim/execute/process/traps.hpp"
#include "sim/execute/start.hpp"

namespace loopcast::executing {
namespace {

const std::vector<Hook>& all_hooks() {
  static const std::vector<Hook> all = [] {
    std::vector<Hook> hooks;
    for (const auto table :
         {probe_hooks, kernel_hooks, memory_hooks, clock_hooks, system_hooks, region_hooks,
          loop_hooks, lock_hooks, task_hooks, query_hooks, mpi_hooks})
      std::ranges::copy(table(), std::back_inserter(hooks));
    for (const Hook& one : std::vector(hooks)) {
      if (one.name.starts_with("omp_")) hooks.push_back({one.name + "_", one.by_reference});
    }
    return hooks;
  }();
  return all;
}

void thread_body() {
  guarded([](Execution& run) { run.thread().number == 0 ? start_program(run) : work(run); });
}

/// A thread may end the program while others are still at work. They count as waiting for it.
void finish_clocks(Execution& run, node::Node& on) {
  node::Clocks& clocks = on.clocks;
  clocks.settle();
  double last_s = 0;
  for (const Thread& thread : run.scheduler.threads)
    last_s = std::max(last_s, thread.group != nullptr ? clocks.now(thread.number) : 0);
  for (const Thread& thread : run.scheduler.threads) {
    if (thread.group != nullptr)
      clocks.spend(thread.number, last_s - clocks.now(thread.number), run.call().site,
                   cost::Imbalance, ThreadState::Synchronizing);
    clocks.leave_scopes(thread.number);
  }
  on.catch_up();
}

std::vector<std::string> notes_on(const Execution& run) {
  const Point& point = run.point;
  std::vector<std::string> notes = point.build->notes;
  notes.insert(notes.end(), run.notes.begin(), run.notes.end());
  const int threads = static_cast<int>(run.scheduler.threads.size());
  if (threads == 1 && point.settings.threads > 1 && !point.plan) {
    notes.emplace_back(
        "the program started no team of threads, so one thread did all the work; check its "
        "arguments, and that it was built with OpenMP");
  } else if (threads != point.settings.threads && !point.plan) {
    notes.push_back(
        fmt::format("the program chooses its own number of threads, and ran with up to {}; pass it "
                    "{{threads}} if it takes an argument for that, or set loops.LABEL.threads",
                    threads));
  }
  if (const std::set<int>& sites = run.scheduler.subnormal_sites; !sites.empty()) {
    notes.push_back(fmt::format(
        "{}: the program computed with subnormal numbers, which are slow on many processors; {}",
        to_string(run.scheduler.tree.place_of(*sites.begin())),
        point.machine.core.subnormal_cycles > 0
            ? "their time is estimated from samples"
            : "this machine gives them no cost in `core.subnormal`"));
  }
  if (!run.foreign_libraries.empty()) {
    notes.push_back(fmt::format(
        "the time in `{}` was not simulated: it is the host's, in cycles, and varies from run to "
        "run. It was spent in {}",
        foreign_cause,
        join(std::vector(run.foreign_libraries.begin(), run.foreign_libraries.end()), ", ")));
  }
  return notes;
}

std::vector<TaskResult> tasks_of(Execution& run) {
  std::map<std::pair<std::string, int>, std::uint64_t> counts;
  for (const auto& [link, count] : run.openmp->tasks_made) {
    const Location place = run.scheduler.tree.caller_of(link);
    counts[{place.file, place.line}] += count;
  }
  std::vector<TaskResult> tasks;
  tasks.reserve(counts.size());
  for (const auto& [place, count] : counts) tasks.push_back({place.first, place.second, count});
  return tasks;
}

Result result_on(Execution& run, node::Node& on, node::CacheSampler& sampler) {
  finish_clocks(run, on);
  Result result = on.result();
  result.tasks = tasks_of(run);
  const std::vector<std::string> notes = notes_on(run);
  result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
  sampler.describe(result, on.stats);
  if (result.noise) {
    result.notes.emplace_back(
        "all work was counted, but the caches were simulated only in sampling windows, so the time "
        "and the misses are estimates. `noise` is the estimated sampling error of the time. To "
        "simulate every access, use --set fidelity=exact");
  }
  return result;
}

Result summarize(Execution& run, DeferredTimeline* timeline) {
  run.scheduler.pause();
  const ExecutedProgram& program = *run.point.workload.executed;
  if (!program.entry.empty() && std::ranges::none_of(run.scheduler.tree.sites, &node::Site::timed))
    throw Error(program.entry_named_at,
                "the program ends before it calls " + in_quotes(program.entry),
                "check its arguments, or name another function");
  Result result = result_on(run, run.node(), run.scheduler.sampler);
  if (run.rank != nullptr) run.rank->place.port->now_s = run.node().stats.clock_s;
  run.openmp->policies.report(result);
  if (timeline != nullptr)
    timeline->replay(
        {static_cast<int>(result.threads.size()), run.scheduler.tree.scopes, result.levels},
        run.node().stats.clock_s);
  return result;
}

}  // namespace

std::shared_ptr<const build::Build> build_for(const Point& point, int jobs) {
  build::BuildOptions options{.cflags = point.settings.cflags, .jobs = jobs};
  for (const Hook& one : all_hooks()) options.runtime_names.emplace_back(one.name);
  return build::build_program(*point.workload.executed, point.machine.core, options);
}

std::vector<std::vector<int>> regions_of(const build::Build& build) {
  Functions functions(build);
  std::set<std::vector<int>> regions;
  for (const probes::Unit& unit : build.units) {
    for (std::uint32_t index = 0; index < unit.functions.size(); ++index) {
      const Function& function = functions.at(probes::function_key(unit.number, index));
      for (const probes::Call& call : function.calls) {
        if (call.forks != 0) regions.insert(functions.shared_loops(function, call));
      }
    }
  }
  return {regions.begin(), regions.end()};
}

Result run_process(const Point& point, const Listeners& listeners, Overlay& files, Streams& streams,
                   const RankPlace* place, Following* following) {
  std::optional<adaptive::DecisionEvents> events;
  std::optional<DeferredTimeline> timeline;
  if (listeners.timeline != nullptr)
    timeline.emplace(point.plan ? events.emplace(*listeners.timeline, *point.plan)
                                : *listeners.timeline);
  // The program may have spoilt what it could reach, and a thread may have stopped in the middle of
  // changing any of this. So it is never destroyed.
  Execution& run = *new Execution(
      point, following != nullptr ? following->points : std::span<const Point>(), listeners,
      place != nullptr ? std::optional(place->backing) : std::nullopt, thread_body);
  run.shares_clock = following != nullptr && following->shares_clock;
  if (place != nullptr) new Rank(run, *place);
  new OpenMp(run, events ? &*events : nullptr);
  run.node().clocks.timeline = timeline ? &*timeline : nullptr;
  run.loader.emplace(point.build->runtime, all_hooks());

  Endings endings(run);
  std::vector<long> calls = file_calls();
  calls.push_back(SYS_exit_group);
  const auto system_call = [&](long number, const SystemArguments& arguments) {
    if (number == SYS_exit_group) endings.exit(static_cast<int>(arguments[0]));
    const bool was_in_program = run.in_program.exchange(false);
    const long value = make_file_call(files, number, arguments, point.settings.seed);
    run.in_program = was_in_program;
    return value;
  };
  Traps traps{system_call, std::bind_front(&Endings::fault, &endings)};
  if (place == nullptr) {
    traps.timer = [&](std::uint64_t instruction) {
      streams.drain();
      endings.check_limits(instruction);
    };
  }
  set_traps(traps, calls, run.loader->library_range());
  run.scheduler.run();
  clear_traps();
  std::FILE* const input = *run.loader->library<std::FILE*>("stdin");
  if (point.workload.executed->input.empty() && feof_unlocked(input) != 0)
    run.notes.insert(
        "the program found its standard input empty; give it a file with <, or under `stdin`, "
        "since a pipe is not passed on");

  std::optional<Error> failure = endings.failure();
  if (failure && place != nullptr)
    failure = Error(failure->where(), fmt::format("on rank {}, {}", place->rank, failure->cause()),
                    failure->remedy());
  Result result = failure ? Result{.ok = false,
                                   .failure = one_line(*failure),
                                   .notes = {run.notes.begin(), run.notes.end()}}
                          : summarize(run, timeline ? &*timeline : nullptr);
  for (const std::filesystem::path& path : files.read()) result.files_read[path];
  if (following == nullptr || !result.ok || run.scheduler.followers.have_given_up()) return result;
  following->has_read_clock = run.has_read_clock;
  for (Followers::Follower& follower : run.scheduler.followers.all())
    following->results.push_back(result_on(run, follower.node, follower.sampler));
  return result;
}

std::string kept_files_note(std::size_t files, const Listeners& listeners) {
  return files == 0 ? "the program wrote no file"
                    : "the files that the program wrote are in " + listeners.kept_files;
}

Result with_files(const Point& point, const Listeners& listeners,
                  const std::function<Result(Overlay&, Streams&)>& run) {
  Overlay files(point.workload.executed->folder);
  Streams streams(point.workload.executed->input, listeners.show_output);
  Result result = run(files, streams);
  result.output = streams.tail();
  for (auto& [path, digest] : result.files_read) digest = file_digest(path);
  if (!listeners.kept_files.empty())
    result.notes.push_back(kept_files_note(files.keep(listeners.kept_files), listeners));
  return result;
}

Result execute(const Point& point, const Listeners& listeners, Following* following) {
  Result result = with_files(point, listeners, [&](Overlay& files, Streams& streams) {
    return run_process(point, listeners, files, streams, nullptr, following);
  });
  if (following == nullptr) return result;
  for (Result& other : following->results) {
    other.output = result.output;
    other.files_read = result.files_read;
  }
  return result;
}

}  // namespace loopcast::executing
