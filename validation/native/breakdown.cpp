// Reads the report of runtime/profile.c, and merges its threads' files of events.
#include "validation/native/breakdown.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <queue>

#include "validation/host/host.hpp"
#include "workloads/ir/walk.hpp"

#include "validation/native/policies.hpp"
#include "workloads/adaptive/decision_events.hpp"

namespace loopcast::native {
namespace {

/// Past this, the probes have changed the run enough to say so.
constexpr double notable_slowdown = 1.25;

/// As runtime/profile.c writes it.
struct ProbeRecord {
  enum Kind : std::int32_t { State, Enter, Leave };

  double time_s = 0;
  Kind kind = State;
  std::int32_t value = 0;
};

/// One thread's records. Its file is open only while a batch is read, so any team size will do.
class RecordStream {
 public:
  explicit RecordStream(std::string path) : path_(std::move(path)) { refill(); }

  bool done() const { return next_ == batch_.size(); }
  const ProbeRecord& peek() const { return batch_[next_]; }
  void pop() {
    if (++next_ == batch_.size()) refill();
  }

 private:
  void refill() {
    std::ifstream file(path_, std::ios::binary);
    file.seekg(offset_);
    batch_.resize(1024);
    file.read(reinterpret_cast<char*>(batch_.data()), std::ssize(batch_) * sizeof(ProbeRecord));
    offset_ += file.gcount();
    batch_.resize(file.gcount() / sizeof(ProbeRecord));
    next_ = 0;
  }

  std::string path_;
  std::streamoff offset_ = 0;
  std::vector<ProbeRecord> batch_;
  std::size_t next_ = 0;
};

/// Each step hands over one event and the state that lasts from it to the thread's next.
void replay(const std::string& files, int recorded_threads, double scale, Timeline& timeline) {
  std::vector<RecordStream> streams;
  std::vector<ThreadState> states(recorded_threads, ThreadState::Idle);
  using Next = std::pair<double, int>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
  for (int thread = 0; thread < recorded_threads; ++thread) {
    streams.emplace_back(fmt::format("{}{}.kept", files, thread));
    if (!streams.back().done()) queue.emplace(streams.back().peek().time_s, thread);
  }
  while (!queue.empty()) {
    const int thread = queue.top().second;
    queue.pop();
    RecordStream& stream = streams[thread];
    const ProbeRecord record = stream.peek();
    const double now = record.time_s * scale;
    timeline.advance(now);
    if (record.kind == ProbeRecord::Enter) timeline.enter(thread, now, record.value);
    if (record.kind == ProbeRecord::Leave) timeline.leave(thread, now, record.value);
    if (record.kind == ProbeRecord::State) states[thread] = static_cast<ThreadState>(record.value);
    stream.pop();
    if (stream.done()) continue;
    const double next = stream.peek().time_s;
    if (next > record.time_s && states[thread] != ThreadState::Idle) {
      timeline.state(thread, now, next * scale, states[thread], {});
    }
    queue.emplace(next, thread);
  }
}

void add_threads(const Point& point, const Report& report, double scale, Result& result) {
  const auto rows = report.all("thread");
  const int count = std::max<int>(std::ssize(rows), point.settings.threads);
  const std::vector<int> places = bind_threads(this_host(), count, point.settings.bind);
  result.causes = {{"running"}, {"synchronization"}, {"fork/join"}, {"idle"}};
  for (int number = 0; number < count; ++number) {
    ThreadResult thread{.thread = number, .core = places[number]};
    if (number < std::ssize(rows)) {
      thread.useful_s = rows[number][1] * scale;
      thread.synchronization_s = rows[number][2] * scale;
      thread.fork_join_s = rows[number][3] * scale;
    }
    const double idle_s =
        result.time_s - thread.useful_s - thread.synchronization_s - thread.fork_join_s;
    thread.idle_s = idle_s > 1e-8 * result.time_s ? idle_s : 0;
    const double parts[] = {thread.useful_s, thread.synchronization_s, thread.fork_join_s,
                            thread.idle_s};
    for (int at = 0; at < 4; ++at) result.causes[at].time_s += parts[at] / count;
    result.threads.push_back(thread);
  }
  result.parallel_efficiency = std::min(1.0, result.causes[0].time_s / result.time_s);
  std::erase_if(result.causes, [](const Cause& cause) { return cause.time_s == 0; });
  std::stable_sort(result.causes.begin(), result.causes.end(),
                   [](const Cause& a, const Cause& b) { return a.time_s > b.time_s; });
}

void add_loops(const ir::Program& program, const Scopes& scopes, const Report& report, double scale,
               Result& result) {
  std::vector<ir::FoundLoop> by_id(program.loop_count);
  for (const ir::FoundLoop& loop : ir::all_loops(program)) by_id[loop.stmt->loop.id] = loop;
  for (const std::vector<double>& row : report.all("loop")) {
    const int id = static_cast<int>(row[0]);
    const ir::Stmt& stmt = *by_id[id].stmt;
    const Location where = program.locate(stmt.position);
    const int scope = scopes.of_loop[id];
    result.loops.push_back({
        .id = id,
        .parent = static_cast<int>(row[1]),
        .label = stmt.loop.label,
        .function = program.functions[by_id[id].function].name,
        .file = where.file,
        .line = where.line,
        .parallel = scope >= 0 && scopes.list[scope].kind == Scope::Kind::ParallelLoop,
        .executions = static_cast<std::uint64_t>(row[2]),
        .iterations = static_cast<std::uint64_t>(row[3]),
        .time_s = row[4] * scale,
        .useful_s = row[5] * scale / static_cast<double>(result.threads.size()),
    });
  }
  // A parent whose probe gave up is not in the result; the loop then hangs from the top.
  for (LoopResult& loop : result.loops) {
    const auto is_parent = [&](const LoopResult& other) { return other.id == loop.parent; };
    if (std::none_of(result.loops.begin(), result.loops.end(), is_parent)) loop.parent = -1;
  }
}

void add_routines(const Scopes& scopes, const Report& report, double scale, Result& result) {
  for (const std::vector<double>& row : report.all("routine")) {
    RoutineResult routine{scopes.list[static_cast<int>(row[0])].name, row[1] * scale};
    for (std::size_t at = 2; at < row.size(); ++at) routine.useful_s.push_back(row[at] * scale);
    routine.useful_s.resize(result.threads.size());
    result.routines.push_back(std::move(routine));
  }
}

}  // namespace

Breakdown::Breakdown(const Point& point, Launch launch, Timeline* timeline)
    : profiled_(point, Probes::Profile), timeline_(timeline) {
  if (timeline != nullptr) launch.events = scratch_.file("events");
  report_ = profiled_.run(launch);
}

void Breakdown::add_to(Result& result) const {
  const Point& point = profiled_.point();
  const std::vector<double> whole = report_.all("profile").at(0);
  const double scale = result.time_s / whole[0];
  if (whole[0] > notable_slowdown * result.time_s + 1e-6) {
    result.notes.push_back(fmt::format(
        "the run with timers took {:.1f} times as long, so its breakdown is rough; the total comes "
        "from runs without timers",
        1 / scale));
  }
  const Scopes& scopes = profiled_.code().facts.scopes;
  add_threads(point, report_, scale, result);
  add_loops(point.workload.program, scopes, report_, scale, result);
  add_routines(scopes, report_, scale, result);
  if (timeline_ == nullptr) return;
  const adaptive::Plan plan = point.plan ? *point.plan : adaptive::Plan{};
  adaptive::DecisionEvents timeline(*timeline_, plan);
  for (policy::Record& record : decisions_of(plan, report_)) {
    record.time_s *= scale;
    timeline.add(record);
  }
  timeline.begin({.threads = static_cast<int>(result.threads.size()), .scopes = scopes.list});
  replay(scratch_.file("events"), static_cast<int>(whole[1]), scale, timeline);
  timeline.end(std::max(result.time_s, whole[0] * scale));
}

}  // namespace loopcast::native
