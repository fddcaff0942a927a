#include "sim/exec/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace loopcast::exec {
namespace {

/// A window does at least so much work, if it has to be more than one iteration.
constexpr double kWindowWork = 1 << 15;
/// A loop that runs only once waits no longer than this for its caches to fill.
constexpr double kLongestHead = 1 << 25;
constexpr std::int64_t kLineElements = 16;
constexpr std::int64_t kWarmIterations = 4;

/// Its iterations all touch the same lines, as time steps do.
bool stands_still(const LoopCode& loop) {
  return loop.node->loop.repetition && loop.movers.empty();
}

/// Few do for a rectangular nest. The midpoints of 12 integrate a triangular one to 0.2%.
int strata_of(const LoopCode& loop) {
  return stands_still(loop) ? 2 : loop.node->loop.repetition || loop.node->loop.walk ? 4 : 12;
}

/// A whole number of the loop's periods and, where that is affordable, of a line's elements.
std::int64_t window_length(const LoopCode& loop, double iteration_work) {
  std::int64_t unit = loop.node->loop.period;
  if (!stands_still(loop) && iteration_work < 8 * kWindowWork)
    unit = std::lcm(unit, iteration_work < kWindowWork ? kLineElements : kLineElements / 2);
  return static_cast<std::int64_t>(
             std::ceil(kWindowWork / iteration_work / static_cast<double>(unit))) *
         unit;
}

std::int64_t warming_length(const LoopCode& loop, double iteration_work) {
  if (stands_still(loop)) return 0;
  return std::max(static_cast<std::int64_t>(kWindowWork / iteration_work),
                  iteration_work < 8 * kWindowWork ? kWarmIterations : 2);
}

}  // namespace

std::uint64_t Sampler::work_of(const LoopCode& loop, const Thread& thread) const {
  if (!loop.signals) return thread.work;
  return std::accumulate(state_.threads.begin(), state_.threads.end(), std::uint64_t{0},
                         [](std::uint64_t sum, const Thread& one) { return sum + one.work; });
}

Weighing& Sampler::weighing(const LoopCode& loop, Thread& thread) {
  return loop.signals ? state_.weighing : thread.weighing;
}

void Sampler::move(const LoopCode& loop, Thread& thread, std::int64_t left, std::int64_t window) {
  const auto one = [&](Thread& member) {
    std::int64_t* const r = member.registers.data();
    r[loop.counter] += r[loop.step] * (r[loop.left] - left);
    r[loop.left] = left;
    r[loop.window] = r[loop.floor] = window;
  };
  if (!loop.signals) return one(thread);
  std::for_each_n(state_.threads.begin(), state_.team, one);
}

void Sampler::begin(Stage stage, Plan& plan, const LoopCode& loop, const Thread& thread) {
  plan.stage = stage;
  plan.since = thread.registers[loop.left];
  plan.work = work_of(loop, thread);
  plan.turnover = state_.memory->turnover();
}

/// Skipping must not make data seem to fit a cache that they overflow: each cache must have been
/// filled anew, or else be all but left alone. That matters less if the loop does not come again.
bool Sampler::is_steady(const Plan& plan, const LoopCode& loop, const Thread& thread) const {
  const std::int64_t* const r = thread.registers.data();
  bool comes_again = false;
  for (int site = state_.code.sites[loop.site].parent; site > 0;
       site = state_.code.sites[site].parent) {
    const LoopCode& outer = state_.code.loops[state_.code.loop_of_site[site]];
    comes_again |= !outer.fixed || r[outer.trips] != 1;
  }
  if (stands_still(loop) ||
      (!comes_again && static_cast<double>(work_of(loop, thread) - plan.work) > kLongestHead))
    return true;
  const double share =
      static_cast<double>(plan.since - r[loop.left]) / static_cast<double>(plan.since);
  const std::vector<double> now = state_.memory->turnover();
  for (std::size_t level = 0; level < now.size(); ++level) {
    const double fillings = now[level] - plan.turnover[level];
    if (fillings < 2 && fillings / share > (comes_again ? 0.05 : 0.5)) return false;
  }
  return true;
}

bool Sampler::head_ends(Plan& plan, const LoopCode& loop, Thread& thread) {
  constexpr std::int64_t kLooks = 64, kLongestLook = 1 << 24;
  std::int64_t* const r = thread.registers.data();
  const std::int64_t left = r[loop.left];
  const std::int64_t done = std::max<std::int64_t>(r[loop.trips] - left, 1);
  r[loop.window] = std::max<std::int64_t>(
      left -
          std::clamp<std::int64_t>(done / 2, 1, std::min(r[loop.trips] / kLooks + 1, kLongestLook)),
      0);
  if (plan.entered != r[loop.entered] || !state_.sampling) {
    plan.entered = r[loop.entered];
    plan.placed_pages = homes_.placed_pages();
    begin(Stage::Head, plan, loop, thread);
    return false;
  }
  const auto work = static_cast<double>(work_of(loop, thread) - plan.work);
  if (work < kWindowWork || left == plan.since) return false;
  if (const std::int64_t odd = (left - 1) % loop.node->loop.period; odd > 0) {
    r[loop.window] = left - odd;  // Strata hold whole periods.
    return false;
  }
  plan.iteration_work = work / static_cast<double>(plan.since - left);
  const std::int64_t simulated =
      window_length(loop, plan.iteration_work) + warming_length(loop, plan.iteration_work);
  plan.strata = static_cast<int>(std::min<std::int64_t>(strata_of(loop), left / (2 * simulated)));
  return 2 * plan.strata >= strata_of(loop) && is_steady(plan, loop, thread);
}

/// One heavy iteration is enough if it fills every cache anew.
bool Sampler::is_warm(const Plan& plan, const LoopCode& loop, const Thread& thread) const {
  const std::int64_t done = plan.since - thread.registers[loop.left];
  const double iteration_work =
      static_cast<double>(work_of(loop, thread) - plan.work) / static_cast<double>(done);
  if (done >= warming_length(loop, iteration_work) ||
      thread.registers[loop.left] <= plan.bottom + 1)
    return true;
  const std::vector<double> now = state_.memory->turnover();
  return iteration_work > kWindowWork &&
         std::ranges::equal(now, plan.turnover, [](double a, double b) { return a >= b + 1; });
}

bool Sampler::due(int index, Thread& thread) {
  const LoopCode& loop = state_.code.loops[index];
  std::int64_t* const r = thread.registers.data();
  if (r[loop.floor] == 0) {
    // Most executions are far too small, even if their iterations grow.
    const double ratio =
        static_cast<double>(r[loop.trips]) /
        static_cast<double>(std::max<std::int64_t>(r[loop.trips] - r[loop.left], 1));
    const double growth = loop.node->loop.repetition ? 1 : ratio;
    const bool small =
        !loop.signals &&
        static_cast<double>(thread.work - r[loop.entered]) * ratio * growth < 8 * kWindowWork;
    if (small || thread.weighing.places_only || state_.weighing.places_only) r[loop.window] = 0;
    return r[loop.window] > 0 && head_ends(plan_of(index, thread), loop, thread);
  }
  const Plan& plan = plan_of(index, thread);
  if (plan.stage != Stage::Warming || is_warm(plan, loop, thread)) return true;
  move(loop, thread, r[loop.left],
       std::max(r[loop.left] - std::max<std::int64_t>((plan.since - r[loop.left]) / 4, 1),
                plan.bottom + 1));
  return false;
}

void Sampler::next_stratum(Plan& plan, const LoopCode& loop, Thread& thread) {
  const std::int64_t left = thread.registers[loop.left];
  plan.top = plan.bottom;
  std::int64_t start = 2;  // The last iteration always runs, and the one before it warms up.
  if (plan.strata > 0) {
    const std::int64_t period = loop.node->loop.period;
    const std::int64_t size = (plan.top - 1) / period / plan.strata * period;
    plan.bottom = plan.top - size;
    const std::int64_t warming = warming_length(loop, plan.iteration_work);
    const std::int64_t window = window_length(loop, plan.iteration_work);
    start = plan.top - (size - window) / 2 + warming;
    // Windows shorter than a line each start at another element of it.
    if (window < kLineElements / 2 && size > 2 * kLineElements)
      start += (3 * plan.strata - start % 8 + 8) % 8 - 4;
    start = std::max(start, plan.bottom + 2);
  } else if (stands_still(loop)) {
    start = 1;
  }
  start = std::min(start, left);
  if (plan.places_pages && start < left) {
    weighing(loop, thread) = {0, true};
    move(loop, thread, left, start);
    plan.stage = Stage::Placing;
  } else {
    move(loop, thread, start, start);
    warm_up(plan, loop, thread);
  }
}

void Sampler::warm_up(Plan& plan, const LoopCode& loop, Thread& thread) {
  const std::int64_t left = thread.registers[loop.left];
  if (left == 1) return close(plan, loop, thread);
  if (plan.strata > 0 && stands_still(loop)) return measure(plan, loop, thread);
  weighing(loop, thread) = {0};
  begin(plan.strata > 0 ? Stage::Warming : Stage::Closing, plan, loop, thread);
  const std::int64_t first_look =
      std::max<std::int64_t>(static_cast<std::int64_t>(kWindowWork / plan.iteration_work) / 4, 1);
  move(loop, thread, left, std::max(left - first_look, std::min(plan.bottom + 1, left - 1)));
}

void Sampler::measure(Plan& plan, const LoopCode& loop, Thread& thread) {
  const std::int64_t left = thread.registers[loop.left];
  const std::int64_t length =
      std::clamp<std::int64_t>(left - plan.bottom, 1, window_length(loop, plan.iteration_work));
  weighing(loop, thread) = {plan.outer_weight * static_cast<double>(plan.top - plan.bottom) /
                            static_cast<double>(length)};
  begin(Stage::Measuring, plan, loop, thread);
  move(loop, thread, left, left - length);
  --plan.strata;
}

void Sampler::close(Plan& plan, const LoopCode& loop, Thread& thread) {
  weighing(loop, thread) = {plan.outer_weight};
  move(loop, thread, 1, 0);
  plan.entered = -1;
  // Differences of high enough order leave out a smooth trend. These are their binomial factors.
  std::vector<double> steps = std::move(plan.totals_s);
  const auto strata = static_cast<double>(steps.size());
  double scale = 1;
  for (int order = 1; order <= (steps.size() > 4 ? 3 : 1) && steps.size() > 1; ++order) {
    std::adjacent_difference(steps.begin(), steps.end(), steps.begin());
    steps.erase(steps.begin());
    scale *= 2 * (2.0 * order - 1) / order;
  }
  if (steps.size() == static_cast<std::size_t>(strata)) return;
  const double booked = loop.signals ? 1 : state_.weighing.weight;
  const double squares = std::inner_product(steps.begin(), steps.end(), steps.begin(), 0.0);
  variance_ += squares / static_cast<double>(steps.size()) / scale * strata * booked * booked /
               (loop.signals ? 1 : state_.team);
}

void Sampler::advance(int index, Thread& thread, double now_s) {
  const LoopCode& loop = state_.code.loops[index];
  Plan& plan = plan_of(index, thread);
  const std::int64_t left = thread.registers[loop.left];
  ++state_.events;
  if (plan.stage == Stage::Warming || plan.stage == Stage::Measuring)
    plan.iteration_work = std::max(static_cast<double>(work_of(loop, thread) - plan.work) /
                                       static_cast<double>(plan.since - left),
                                   1.0);
  switch (plan.stage) {
    case Stage::Head:
      used_ = true;
      plan.outer_weight = weighing(loop, thread).weight;
      plan.places_pages = homes_.placed_pages() != plan.placed_pages;
      plan.bottom = left;
      plan.totals_s.clear();
      next_stratum(plan, loop, thread);
      break;
    case Stage::Placing:
      warm_up(plan, loop, thread);
      break;
    case Stage::Warming:
      measure(plan, loop, thread);
      break;
    case Stage::Measuring:
      plan.totals_s.push_back(now_s - plan.started_s);
      next_stratum(plan, loop, thread);
      break;
    case Stage::Closing:
      close(plan, loop, thread);
  }
  plan.started_s = now_s;
}

double Sampler::error_s() const { return 2 * std::sqrt(variance_); }

}  // namespace loopcast::exec
