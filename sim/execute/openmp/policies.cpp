#include "sim/execute/openmp/policies.hpp"

#include "workloads/adaptive/costs.hpp"

namespace loopcast::executing {

Policies::Policies(Execution& run, adaptive::DecisionEvents* events) : run_(run) {
  if (!run.point.plan) return;
  const adaptive::Plan& plan = *run.point.plan;
  controller_.emplace(plan.sites, [this] { return run_.scheduler.now(); });
  if (events != nullptr)
    controller_->on_record = [events](const auto& record) { events->add(record); };
  run.node().worksharing.own_schedule = [this, &plan](int loop) {
    const int site = plan.schedule_site(loop);
    return site >= 0 ? controller_->schedule(site) : nullptr;
  };
}

Policies::Known& Policies::known_here() {
  CallTree& tree = run_.scheduler.tree;
  const auto [entry, added] = regions_.try_emplace(&tree.call_of(control().link));
  Known& known = entry->second;
  if (!added || (!run_.point.plan && run_.point.settings.loops.empty())) return known;
  known.loops = tree.functions.shared_loops(*tree.frame_of(control().link).function, *entry->first);
  // A region with no worksharing loop deals out its own work, and may count on its whole team.
  if (run_.point.plan && !known.loops.empty() &&
      run_.point.plan->regions.contains(known.loops.front()))
    known.rule = &run_.point.plan->regions.at(known.loops.front());
  return known;
}

/// A time step is taken to begin with its first region.
void Policies::begin_step(const adaptive::RegionRule& rule) {
  const CallTree& tree = run_.scheduler.tree;
  int site = run_.call().site;
  while (site >= 0 && (tree.sites[site].loop != rule.step_loop || tree.sites[site].parts.empty()))
    site = tree.sites[site].parent;
  if (site < 0) return;
  const std::uint64_t step = *run_.node().stats.counters[tree.sites[site].parts.front().counter];
  const auto [last, is_first] = steps_.try_emplace(rule.guard, step);
  if (!is_first && std::exchange(last->second, step) == step) return;
  if (!is_first) controller_->observe(rule.guard);
  controller_->decide(rule.guard, {});
}

int Policies::begin_region(int threads, bool asked) {
  Known& known = known_here();
  const adaptive::RegionRule* const rule = run_.scheduler.roster.active == 1 ? known.rule : nullptr;
  int set_threads = 0;
  for (const int loop : known.loops) {
    const auto own = run_.point.settings.loops.find(loop);
    if (own != run_.point.settings.loops.end())
      set_threads = own->second.threads.value_or(set_threads);
  }
  if (rule == nullptr) return set_threads > 0 ? set_threads : threads;
  if (rule->guard >= 0) begin_step(*rule);
  known.region.is_probe = rule->site >= 0 && run_.point.plan->sites[rule->site].kind ==
                                                 policy::DecisionPoint::Kind::Probe;
  threads = known.region.begin(&*controller_, *rule, threads, asked, set_threads);
  // A probe stands for a profiler, which is no part of the program.
  if (rule->site < 0 || known.region.is_probe) return threads;
  const double readings = known.region.choice.phase == policy::Phase::Settled ? 0 : 2;
  run_.spend_cycles(2 * adaptive::call_cycles + readings * adaptive::clock_cycles,
                    run_.node().cause_named("policies"));
  return threads;
}

void Policies::end_region(std::int64_t iterations) {
  if (controller_ && run_.scheduler.roster.active == 1)
    known_here().region.end(&*controller_, iterations);
}

void Policies::report(Result& result) const {
  if (controller_) adaptive::report(*run_.point.plan, controller_->records(), result);
}

}  // namespace loopcast::executing
