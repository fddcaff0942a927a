#include "sim/read/node_run.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

#include "sim/read/description.hpp"
#include "sim/read/directives.hpp"
#include "sim/read/interpreter.hpp"
#include "sim/read/notes.hpp"
#include "sim/read/page_faults.hpp"
#include "sim/read/program/progress.hpp"
#include "sim/read/program/shape.hpp"
#include "sim/read/program/work_limit.hpp"
#include "sim/read/sampling/irregular.hpp"
#include "workloads/ir/scopes.hpp"

namespace loopcast::reading {
namespace {

using skeleton::Signal;

/// Whether it matters which thread gets there first.
bool is_race(Signal signal) {
  return signal == Signal::NextChunk || signal == Signal::Single || signal == Signal::Lock ||
         signal == Signal::Host;
}

}  // namespace

class NodeRun::Parts {
 public:
  Parts(const Point& point, const Listeners& listeners, const NodeOptions& options)
      : point_(point),
        listeners_(listeners),
        options_(options),
        scopes_(choose_scopes(point.workload.program, point.settings.instrumented)),
        skeleton_(skeleton::build(point.workload.program,
                                  {scopes_.of_function, scopes_.of_loop,
                                   point.workload.probabilities, point.machine.cores})),
        code_(compile(skeleton_, point.workload.program, point.machine)),
        process_{
            .program = point.workload.program,
            .skeleton = skeleton_,
            .code = code_,
            .objects = Objects(skeleton_, point.workload.program, point.settings.placement,
                               cost::largest_line(point.machine)),
            .core = point.machine.core,
            .prefetcher = {point.machine.core.prefetch_reach, point.machine.core.prefetch_training,
                           cost::first_line(point.machine)},
            .way_bytes = cost::way_bytes(point.machine),
            .max_threads = point.settings.threads},
        description_(point, process_, scopes_.list),
        node_(point, description_, process_.roster, process_.port, process_.extrapolation,
              options.timed && uses_several_cores(point, skeleton_),
              options.use_engine && options.timed),
        effects_(process_),
        page_faults_(point.machine, process_),
        directives_(point, process_, effects_, node_),
        repeats_(process_, node_.stats),
        sampler_(point.machine, process_, node_),
        irregular_(point, description_, process_, node_),
        interpreter_(process_, effects_, repeats_, sampler_,
                     [this](const Thread& thread) { beat(thread); }) {}

  std::optional<HostCall> resume() {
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

  void answer(std::int64_t value, bool steady) {
    assert(caller_ != nullptr);
    caller_->registers[call_->a] = value;
    steady_ = steady;
  }

  Process& process() { return process_; }
  node::Node& node() { return node_; }
  bool started() const { return started_; }
  double now() const {
    return node_.stats.clock_s + node_.clocks.now(caller_ != nullptr ? caller_->number : 0);
  }

  void spend(double seconds, std::string_view name, ThreadState state) {
    assert(caller_ != nullptr);
    node_.clocks.spend(caller_->number, seconds, call_->site, node_.cause_named(name), state);
  }

  Result result() {
    assert(ended_ || process_.roster.active == 1);
    if (!ended_) node_.catch_up();
    Result result = node_.result();
    sampler_.describe(result);
    irregular_.describe(result);
    const std::vector<std::string> notes = notes_on(point_, process_, result);
    result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
    result.guesses = guesses();
    return result;
  }

  std::vector<std::string> guesses() const {
    std::vector<std::string> all = process_.program.guesses;
    for (const std::string& guess : skeleton_.guesses) {
      if (std::ranges::count(all, guess) == 0) all.push_back(guess);
    }
    return all;
  }

  std::map<int, std::uint64_t> argument_bytes() const {
    std::map<int, std::uint64_t> bytes;
    for (const auto& [index, size] : process_.objects.bytes_by_storage()) {
      const skeleton::Storage& storage = skeleton_.storage[index];
      if (storage.origin == skeleton::Storage::Origin::Argument) bytes[storage.variable] = size;
    }
    return bytes;
  }

 private:
  void ready(Thread& thread) {
    if (!thread.parked) node_.team.ready(thread);
  }

  Pause run_stretch(Thread& thread) {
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
  void run(Thread& thread) {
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
    page_faults_.count(thread);
    node_.end_turn(thread, thread, thread.work - before);
    page_faults_.charge(thread, node_.clocks);
    if (pause.kind != Pause::Kind::Turn) pauses_[thread.number] = pause;
    if (races) node_.team.race();
    ready(thread);
  }

  void act(Thread& thread, const Pause& pause) {
    if (pause.kind != Pause::Kind::Signal) {
      node_.catch_up();
      skip(pause.index);
      return ready(thread);
    }
    const SignalCode& signal = code_.signals[pause.index];
    switch (signal.node->signal) {
      case Signal::Start:
        start();
        break;
      case Signal::Stop:
        return stop();
      case Signal::Enter:
        if (point_.settings.probe_s > 0) probe(thread, signal);
        [[fallthrough]];
      case Signal::Leave:
        cross(thread, signal.node->detail, signal.node->signal == Signal::Enter);
        break;
      case Signal::Fork:
        return directives_.fork(pause.index);
      case Signal::Join:
      case Signal::Barrier:
        if (!directives_.arrive(thread, pause.index)) return;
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
        node_.worksharing.reduce(thread, signal.node->detail, signal.site);
        break;
      case Signal::Single:
        thread.registers[signal.a] = node_.worksharing.single(thread, signal.site) ? 1 : 0;
        break;
      case Signal::Lock:
        return directives_.lock(thread, pause.index);
      case Signal::Unlock:
        directives_.unlock(thread, pause.index);
        break;
      case Signal::Host:
        caller_ = &thread;
        call_ = &signal;
        return;
    }
    ready(thread);
  }

  /// A timeline must see every iteration.
  void skip(int loop) {
    if (node_.clocks.timeline == nullptr) repeats_.skip_across_phases(loop);
  }

  /// The whole team is at a barrier in a loop whose iterations are all alike.
  void end_time_step(int index) {
    const LoopCode& loop = code_.loops[index];
    Thread& master = process_.threads.front();
    const std::int64_t left = master.registers[loop.left];
    const auto in_step = [&](const Thread& one) {
      return one.next == master.next && one.registers[loop.left] == left;
    };
    if (!std::all_of(process_.threads.begin(), process_.threads.begin() + process_.roster.active,
                     in_step))
      return;
    skip(index);
  }

  /// A tracer's own time passes for the caller's work.
  void probe(const Thread& thread, const SignalCode& signal) {
    if (scopes_.list[signal.node->detail].kind != Scope::Kind::Routine || routines_.empty()) return;
    node_.clocks.spend(thread.number, point_.settings.probe_s, signal.site,
                       node_.cause_named("tracing"), ThreadState::Running);
  }

  void cross(const Thread& thread, int scope, bool enters) {
    node_.clocks.cross(thread.number, scope, enters);
    if (scopes_.list[scope].kind != Scope::Kind::Routine) return;
    enters ? routines_.push_back(scope) : routines_.pop_back();
    node_.clocks.routine = routines_.empty() ? -1 : routines_.back();
  }

  /// A timeline must be told beforehand. Where the program chooses its own teams, it is run to see.
  int most_threads() const {
    const auto chooses = [](const auto& entry) { return entry.second.threads.has_value(); };
    if (!skeleton_.sets_thread_count && std::ranges::none_of(point_.settings.loops, chooses))
      return point_.settings.threads;
    const Listeners none;
    Parts trial(point_, none, {.timed = false});
    trial.resume();  // From its first host call on, the host chooses, and keeps within `threads`.
    return std::max(static_cast<int>(trial.process_.threads.size()), point_.settings.threads);
  }

  void start() {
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

  void stop() {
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

  void beat(const Thread& thread) {
    double work = 0;
    for (const Thread& one : process_.threads) work += static_cast<double>(one.work);
    if (process_.budget.update(static_cast<double>(node_.effort() + interpreter_.effort()), work))
      process_.threads[thread.number].work_limit = thread.work;  // It may be in an irregular loop.
    const Progress progress = progress_of(process_, node_.stats, description_, thread);
    check_work(process_, thread, iterations_ += Interpreter::heartbeat_iterations, progress);
    if (listeners_.progress) listeners_.progress(progress);
  }

  const Point& point_;
  const Listeners& listeners_;
  NodeOptions options_;
  Scopes scopes_;
  skeleton::Skeleton skeleton_;
  Code code_;
  Process process_;
  Description description_;
  node::Node node_;
  Effects effects_;
  PageFaults page_faults_;
  Directives directives_;
  Repeats repeats_;
  Sampler sampler_;
  IrregularLoops irregular_;
  Interpreter interpreter_;

  std::vector<std::optional<Pause>> pauses_;  ///< By thread.
  std::vector<int> routines_;                 ///< The scopes of those that are open.
  bool started_ = false, ended_ = false;
  Thread* caller_ = nullptr;
  const SignalCode* call_ = nullptr;
  bool steady_ = false;
  double iterations_ = 0;  ///< Simulated so far, the setup's included.
};

NodeRun::NodeRun(const Point& point, const Listeners& listeners, const NodeOptions& options)
    : parts_(std::make_unique<Parts>(point, listeners, options)) {}
NodeRun::~NodeRun() = default;

std::optional<HostCall> NodeRun::resume() { return parts_->resume(); }
void NodeRun::answer(std::int64_t value, bool steady) { parts_->answer(value, steady); }
Result NodeRun::finish() {
  while (resume()) answer(0, true);
  return result();
}
Process& NodeRun::process() { return parts_->process(); }
node::Node& NodeRun::node() { return parts_->node(); }
bool NodeRun::started() const { return parts_->started(); }
double NodeRun::now() const { return parts_->now(); }
void NodeRun::spend(double seconds, std::string_view cause, ThreadState state) {
  parts_->spend(seconds, cause, state);
}
std::vector<std::string> NodeRun::guesses() const { return parts_->guesses(); }
Result NodeRun::result() const { return parts_->result(); }
std::map<int, std::uint64_t> NodeRun::argument_bytes() const { return parts_->argument_bytes(); }

}  // namespace loopcast::reading
