#include "sim/read/policy_host.hpp"

#include <bit>
#include <optional>
#include <set>

#include "models/policy/runtime.hpp"
#include "sim/read/node_run.hpp"
#include "workloads/adaptive/calls.hpp"
#include "workloads/adaptive/costs.hpp"
#include "workloads/adaptive/decision_events.hpp"

namespace loopcast::adaptive {
namespace {

using policy::Phase;

class Host {
 public:
  Host(reading::NodeRun& run, const Point& point, DecisionEvents* events)
      : run_(run), process_(run.process()), point_(point), plan_(*point.plan), events_(events) {
    start_afresh();
    run.node().worksharing.own_schedule = [this](int loop) { return schedule_of(loop); };
  }

  Result finish() {
    while (const auto call = run_.resume()) {
      answer(*call);
      if (awaited_.empty() && !plan_.awaited.empty()) break;
    }
    Result result = run_.result();
    report(plan_, runtime_->controller().records(), result);
    return result;
  }

 private:
  /// The setup may run the same loops, and must teach the policies nothing.
  void start_afresh() {
    timed_ = run_.started();
    awaited_ = plan_.awaited;
    runtime_.emplace(plan_.sites, [this] { return read_clock(); }, false);
    if (events_ == nullptr || !timed_) return;
    runtime_->controller().on_record = [this](const auto& record) { events_->add(record); };
  }

  double read_clock() {
    cycles_ += clock_cycles;
    return run_.now();
  }

  std::unique_ptr<policy::Schedule> schedule_of(int loop) {
    if (!run_.started()) return nullptr;
    if (!timed_) start_afresh();
    const int site = plan_.schedule_site(loop);
    return site >= 0 ? runtime_->controller().schedule(site) : nullptr;
  }

  void answer(const reading::HostCall& call) {
    if (!timed_ && run_.started()) start_afresh();
    const std::vector<std::int64_t>& given = call.arguments;
    const int site = static_cast<int>(given[0]);
    std::int64_t value = 0;
    bool steady = true;
    cycles_ = call_cycles;
    switch (static_cast<Hook>(call.id)) {
      case Hook::Decide: {
        const int threads = given[2] > 0 ? static_cast<int>(given[2]) : process_.max_threads;
        const policy::Choice choice =
            runtime_->decide(site, {given[1], threads, static_cast<std::uint64_t>(given[3]),
                                    static_cast<double>(given[4])});
        value = choice.value;
        steady = choice.phase != Phase::Trial;
        if (steady && timed_) awaited_.erase(site);
        break;
      }
      case Hook::Observe:
        runtime_->observe(site);
        break;
      case Hook::Changed:
        runtime_->changed(site);
        steady = false;
        break;
      case Hook::Mark:
        mark(call);
        break;
      case Hook::Conflicts:
        value = conflicts(site);
        break;
    }
    // A probe stands for a profiler, which is no part of the program.
    if (plan_.sites[site].kind != policy::DecisionPoint::Kind::Probe)
      run_.spend(cycles_ / point_.machine.core.clock_hz, "policies");
    run_.answer(value, steady);
  }

  /// A simulated access is made in place, so the values that simulation follows are saved first.
  void mark(const reading::HostCall& call) {
    const std::vector<std::int64_t>& given = call.arguments;
    const auto [use, element] = policy::Runtime::decode(given[2]);
    const skeleton::Step step{.op = skeleton::Op::Store,
                              .type = {skeleton::Scalar::Kind::Unsigned, element.bytes}};
    if (const auto old =
            use == policy::Use::Read ? std::nullopt : process_.objects.peek(step, given[3])) {
      saved_.push_back({step, given[3], *old});
    }
    // The address is only compared.
    runtime_->mark(static_cast<int>(given[0]), call.thread, given[1], given[2],
                   std::bit_cast<void*>(given[3]));
    cycles_ = mark_cycles;
  }

  bool conflicts(int site) {
    const bool found = runtime_->conflicts(site);
    for (; !saved_.empty(); saved_.pop_back()) {
      if (found)
        process_.objects.store(saved_.back().step, saved_.back().pointer, saved_.back().value);
    }
    const auto marked = static_cast<double>(runtime_->marked(site));
    const bool is_first = speculated_.insert(site).second;
    cycles_ += marked * (comparison_cycles +
                         point_.machine.core.clock_hz *
                             shadow_s(point_.machine, marked, point_.settings.threads, is_first));
    return found;
  }

  std::set<int> speculated_;  ///< The sites whose shadows have their pages.

  struct Saved {
    skeleton::Step step;
    std::int64_t pointer = 0, value = 0;
  };

  reading::NodeRun& run_;
  reading::Process& process_;
  const Point& point_;
  const Plan& plan_;
  DecisionEvents* events_;
  std::vector<Saved> saved_;
  std::set<int> awaited_;
  std::optional<policy::Runtime> runtime_;
  bool timed_ = false;
  double cycles_ = 0;  ///< Of the call that is being answered.
};

}  // namespace

Result simulate_with_policies(const Point& point, Listeners listeners) {
  std::optional<DecisionEvents> events;
  if (listeners.timeline != nullptr)
    listeners.timeline = &events.emplace(*listeners.timeline, *point.plan);
  reading::NodeRun run(point, listeners);
  return Host(run, point, events ? &*events : nullptr).finish();
}

}  // namespace loopcast::adaptive
