#include "sim/read/node_run.hpp"

#include <algorithm>
#include <cassert>

#include "sim/read/notes.hpp"
#include "sim/read/program/progress.hpp"
#include "sim/read/program/work_limit.hpp"

namespace loopcast::reading {
namespace {

using skeleton::Signal;

/// Whether it matters which thread gets there first.
bool is_race(Signal signal) {
  return signal == Signal::NextChunk || signal == Signal::Single || signal == Signal::Lock ||
         signal == Signal::Host;
}

bool uses_several_cores(const Point& point, const skeleton::Skeleton& skeleton) {
  const auto asks = [](const auto& entry) { return entry.second.threads > 1; };
  return skeleton.forks && (point.settings.threads > 1 || skeleton.sets_thread_count ||
                            std::ranges::any_of(point.settings.loops, asks));
}

}  // namespace

NodeRun::NodeRun(const Point& point, const Listeners& listeners, const NodeOptions& options)
    : point_(point),
      listeners_(listeners),
      options_(options),
      scopes_(choose_scopes(point.workload.program, point.settings.instrumented)),
      skeleton_(skeleton::build(point.workload.program,
                                {scopes_.of_function, scopes_.of_loop, point.workload.probabilities,
                                 point.machine.cores})),
      node_(point, description_, process_.roster, process_.port, process_.extrapolation,
            options.timed && uses_several_cores(point, skeleton_),
            options.use_engine && options.timed) {}

std::optional<HostCall> NodeRun::resume() {
  if (caller_ != nullptr) {
    if (!steady_) ++process_.extrapolation.disturbances;
    ready(*std::exchange(caller_, nullptr));
  }
  while (!ended_) {
    if (node_.team.stalled()) sampler_.wake();
    Thread& thread = process_.threads[node_.team.next().number];
    pauses_.resize(process_.threads.size());
    if (const auto pause = std::exchange(pauses_[thread.number], std::nullopt)) {
      act(thread, *pause);
    } else {
      run(thread);
    }
    if (caller_ == nullptr) continue;
    HostCall call{call_->node->detail, caller_->number};
    for (const int argument : call_->registers)
      call.arguments.push_back(caller_->registers[argument]);
    answer(0, false);
    return call;
  }
  return {};
}

void NodeRun::answer(std::int64_t value, bool steady) {
  assert(caller_ != nullptr);
  caller_->registers[call_->a] = value;
  steady_ = steady;
}

Result NodeRun::finish() {
  while (resume()) answer(0, true);
  return result();
}

double NodeRun::now() const {
  return node_.stats.clock_s + node_.clocks.now(caller_ != nullptr ? caller_->number : 0);
}

void NodeRun::spend(double seconds, std::string_view cause, ThreadState state) {
  assert(caller_ != nullptr);
  node_.clocks.spend(caller_->number, seconds, call_->site, node_.cause_named(cause), state);
}

Result NodeRun::result() {
  assert(ended_ || process_.roster.active == 1);
  if (!ended_) node_.catch_up();
  Result result = node_.result();
  sampler_.describe(result);
  irregular_.describe(result);
  const std::vector<std::string> notes = notes_on(process_, result);
  result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
  result.guesses = guesses();
  return result;
}

std::vector<std::string> NodeRun::guesses() const {
  std::vector<std::string> all = process_.program.guesses;
  for (const std::string& guess : skeleton_.guesses) {
    if (std::ranges::count(all, guess) == 0) all.push_back(guess);
  }
  return all;
}

void NodeRun::ready(Thread& thread) {
  if (!thread.parked) node_.team.ready(thread);
}

Pause NodeRun::run_stretch(Thread& thread) {
  Pause pause = interpreter_.run(thread);
  while (pause.kind == Pause::Kind::Signal &&
         code_.signals[pause.index].node->signal == Signal::NextChunk &&
         !node_.worksharing.chunks_are_shared(thread)) {
    directives_.next_chunk(thread, pause.index);
    pause = thread.parked ? Pause{} : interpreter_.run(thread);
  }
  return pause;
}

/// One turn. What it pauses for is acted on once the other threads have reached that time.
void NodeRun::run(Thread& thread) {
  node_.begin_turn(thread, thread, process_.objects.end());
  const std::uint64_t before = thread.work;
  const std::uint64_t length = node_.turns.length(thread.number);
  const std::uint64_t limit = length == no_limit ? no_limit : before + length;
  Pause pause{Pause::Kind::Limit};
  while (pause.kind == Pause::Kind::Limit) {
    irregular_.begin_stretch(thread, limit);
    pause = run_stretch(thread);
    irregular_.end_stretch(thread);
    if (thread.work >= limit && pause.kind == Pause::Kind::Limit) pause = {};
  }
  sampler_.collect(thread);
  const bool races =
      pause.kind == Pause::Kind::Signal && is_race(code_.signals[pause.index].node->signal);
  const auto faults = page_faults_.take(thread);
  node_.end_turn(thread, thread, thread.work - before);
  for (const auto& [site, seconds] : faults)
    node_.clocks.spend(thread.number, seconds, site, cost::PageFaults, ThreadState::Running);
  if (pause.kind != Pause::Kind::Turn) pauses_[thread.number] = pause;
  if (races) node_.team.race();
  ready(thread);
}

void NodeRun::act(Thread& thread, const Pause& pause) {
  if (pause.kind != Pause::Kind::Signal) {
    node_.catch_up();
    skip(pause.index);
    return ready(thread);
  }
  const SignalCode& signal = code_.signals[pause.index];
  const node::Call call{signal.site, pause.index};
  const int detail = signal.node->detail;
  switch (signal.node->signal) {
    case Signal::Start:
      start();
      break;
    case Signal::Stop:
      return stop();
    case Signal::Enter:
    case Signal::Leave:
      cross(thread, signal);
      break;
    case Signal::Fork:
      return directives_.fork(pause.index);
    case Signal::Join:
    case Signal::Barrier:
      effects_.flush(thread);
      if (!node_.team.arrive(thread, call, signal.node->is(Signal::Join))) return;
      if (signal.repeated_loop >= 0 && process_.roster.active > 1)
        end_time_step(signal.repeated_loop);
      return;
    case Signal::Share:
      directives_.share(thread, pause.index);
      break;
    case Signal::NextChunk:
      directives_.next_chunk(thread, pause.index);
      break;
    case Signal::Reduce:
      node_.worksharing.reduce(thread, detail, signal.site);
      break;
    case Signal::Single:
      thread.registers[signal.a] = node_.worksharing.single(thread, signal.site) ? 1 : 0;
      break;
    case Signal::Lock:
      return node_.locks.lock(thread, detail, skeleton_.locks[detail].atomic, call);
    case Signal::Unlock:
      effects_.flush(thread);
      node_.locks.unlock(thread, detail);
      break;
    case Signal::Host:
      caller_ = &thread;
      call_ = &signal;
      return;
  }
  ready(thread);
}

/// A timeline must see every iteration.
void NodeRun::skip(int loop) {
  if (node_.clocks.timeline == nullptr) repeats_.skip_across_phases(loop);
}

/// The whole team is at a barrier in a loop whose iterations are all alike.
void NodeRun::end_time_step(int index) {
  const LoopCode& loop = code_.loops[index];
  Thread& master = process_.threads.front();
  const std::int64_t left = master.registers[loop.left];
  const auto in_step = [&](const Thread& one) {
    return one.next == master.next && one.registers[loop.left] == left;
  };
  const auto first = process_.threads.begin();
  if (std::all_of(first, first + process_.roster.active, in_step)) skip(index);
}

void NodeRun::cross(const Thread& thread, const SignalCode& signal) {
  const int scope = signal.node->detail;
  const bool enters = signal.node->is(Signal::Enter);
  const bool is_routine = scopes_.list[scope].kind == Scope::Kind::Routine;
  // A tracer's own time passes for the caller's work.
  if (enters && is_routine && !routines_.empty() && point_.settings.probe_s > 0) {
    node_.clocks.spend(thread.number, point_.settings.probe_s, signal.site,
                       node_.cause_named("tracing"), ThreadState::Running);
  }
  node_.clocks.cross(thread.number, scope, enters);
  if (!is_routine) return;
  enters ? routines_.push_back(scope) : routines_.pop_back();
  node_.clocks.routine = routines_.empty() ? -1 : routines_.back();
}

/// A timeline must be told beforehand. Where the program chooses its own teams, it is run to see.
int NodeRun::most_threads() const {
  const auto chooses = [](const auto& entry) { return entry.second.threads.has_value(); };
  if (!skeleton_.sets_thread_count && std::ranges::none_of(point_.settings.loops, chooses))
    return point_.settings.threads;
  const Listeners none;
  NodeRun trial(point_, none, {.timed = false});
  trial.resume();  // From its first host call on, the host chooses, and keeps within `threads`.
  return std::max(static_cast<int>(trial.process_.threads.size()), point_.settings.threads);
}

void NodeRun::start() {
  node_.start(options_.timed);
  started_ = true;
  process_.budget.start(point_.settings.fidelity, options_.timed,
                        static_cast<double>(interpreter_.effort()));
  if (!options_.timed) return;
  if (!point_.settings.touched_pages) page_faults_.start();
  process_.batches = point_.settings.fidelity != Fidelity::Reference;
  node_.clocks.timeline = listeners_.timeline;
  if (node_.clocks.timeline == nullptr) return;
  TimelineHeader header{most_threads(), scopes_.list};
  for (const CacheLevel& level : point_.machine.caches) header.counters.push_back(level.name);
  node_.clocks.timeline->begin(header);
}

void NodeRun::stop() {
  if (!started_) {
    const ir::Program& program = process_.program;
    const ir::Function& entry = program.functions[program.entry];
    throw Error(program.locate(entry.position),
                "the program ends before it calls '" + entry.name + "'",
                "check what its setup tests, or give the parameters with --set");
  }
  node_.catch_up();
  ended_ = true;
  if (node_.clocks.timeline != nullptr) node_.clocks.timeline->end(node_.stats.clock_s);
}

void NodeRun::beat(const Thread& thread) {
  double work = 0;
  for (const Thread& one : process_.threads) work += static_cast<double>(one.work);
  if (process_.budget.update(static_cast<double>(node_.effort() + interpreter_.effort()), work))
    process_.threads[thread.number].work_limit = thread.work;  // It may be in an irregular loop.
  const Progress progress = progress_of(process_, node_.stats, description_, thread);
  check_work(process_, thread, iterations_ += Interpreter::heartbeat_iterations, progress);
  if (listeners_.progress) listeners_.progress(progress);
}

}  // namespace loopcast::reading
