#include "sim/node/waivers.hpp"

#include <algorithm>

namespace loopcast::node {
namespace {

/// Takes all false sharing but `most` out of a slot's counts, with the misses that it caused.
void keep_false_sharing(const Machine& machine, std::uint64_t* counts, std::uint64_t most) {
  const std::uint64_t taken =
      counts[cost::FalseSharing] - std::min(counts[cost::FalseSharing], most);
  const auto cut = [&](int field) { counts[field] -= std::min(counts[field], taken); };
  for (const int field : {cost::FalseSharing, cost::Transfers, cost::Invalidations}) cut(field);
  for (int level = 0; level < cost::private_levels(machine); ++level) {
    cut(cost::field_of(level, cost::Misses));
    cut(cost::field_of(level, cost::WriteBacks));
  }
}

}  // namespace

Waivers::Waivers(const Point& point, const Source& source)
    : point_(point),
      source_(source),
      any_(point.settings.waived.any()),
      quick_divider_(point.machine) {
  Core& core = quick_divider_.core;
  core.divide = core.multiply;
  core.integer_divide = core.integer_multiply;
  core.single_divide = 1;
  core.divide_lanes = std::max(static_cast<double>(core.vector_bytes) / cost::word_bytes, 1.0);
}

Costs Waivers::of(int site) {
  const Waived& waived = point_.settings.waived;
  while (std::ssize(costs_) <= site) {
    const Site& next = source_.sites[costs_.size()];
    Costs costs = next.parent < 0 ? waived.everywhere : costs_[next.parent];
    if (const auto own = waived.in_loops.find(next.loop); own != waived.in_loops.end())
      costs |= own->second;
    costs_.push_back(costs);
  }
  return costs_[site];
}

const Machine& Waivers::machine_for(int site) {
  return covers(Cost::Divides, site) ? quick_divider_ : point_.machine;
}

bool Waivers::is_straightened(int slot) {
  return cost::has_long_stride(source_.slots[slot].pattern) &&
         covers(Cost::Strides, source_.slots[slot].site);
}

cost::Slot Waivers::slot_as_timed(int slot) {
  cost::Slot timed = source_.slots[slot];
  if (!is_straightened(slot)) return timed;
  timed.pattern = cost::Pattern::Sequential;
  timed.pile_bytes = 0;
  return timed;
}

void Waivers::cut_misses(int slot, std::uint64_t entries, std::uint64_t* counts) {
  const Machine& machine = point_.machine;
  if (source_.slots[slot].is_held_in_register) keep_false_sharing(machine, counts, entries);
  if (!any_ || machine.caches.empty()) return;
  if (covers(Cost::FalseSharing, source_.slots[slot].site)) keep_false_sharing(machine, counts, 0);
  if (!is_straightened(slot)) return;
  // Each miss in the first cache was of one element. Side by side, a line's worth share one.
  const std::uint64_t lines = counts[cost::field_of(0, cost::Misses)] * cost::word_bytes /
                              static_cast<std::uint64_t>(cost::first_line(machine));
  for (int field = 0; field < slot_width(machine); ++field)
    counts[field] = std::min(counts[field], lines);
}

void Waivers::cut_work(int site, const cost::LoopCost& loop, cost::CoreTime& time) {
  if (!any_) return;
  if (covers(Cost::Mispredictions, site)) time.branch_s = 0;
  if (covers(Cost::Allocation, site)) time.library_s -= time.heap_s;
  if (covers(Cost::Rand, site)) time.draws = 0;
  if (covers(Cost::ScalarCode, site) && loop.is_loop && loop.innermost) {
    // Several vectors also break any chain from one iteration to the next.
    if (loop.possible_lanes > 1) time.busy_s = std::min(time.busy_s, time.units_s);
    for (double* part : {&time.busy_s, &time.uneven_s, &time.units_s, &time.instructions})
      *part /= loop.possible_lanes;
  }
}

double Waivers::pace(int site, int team) {
  const std::vector<double>& paces = point_.settings.waived.paces;
  const bool is_shared_out = team == 1 && covers(Cost::SerialWork, site);
  return (paces.empty() ? 1 : paces.front()) / (is_shared_out ? point_.settings.threads : 1);
}

double Waivers::pace(int site, int team, int cause) {
  switch (cause) {
    case cost::Locks:
      return covers(Cost::Locks, site) ? 0 : 1;
    case cost::Scheduling:
      return covers(Cost::Scheduling, site) ? 0 : 1;
    case cost::PageFaults:
      return covers(Cost::PageFaults, site) ? 0 : pace(site, team);
    case cost::Subnormals:
      return covers(Cost::Subnormals, site) ? 0 : pace(site, team);
    default:
      return 1;
  }
}

}  // namespace loopcast::node
