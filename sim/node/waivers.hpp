// Takes costs out of sites: those that the setting `without` names, and the false sharing of
// elements that the compiler holds in registers.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/node/source.hpp"
#include "workloads/point.hpp"

namespace loopcast::node {

/// The node owns it. The meter passes each site's counts and times through it before they are
/// recorded, and the clocks ask it about all other time. In most runs it changes nothing.
class Waivers {
 public:
  Waivers(const Point& point, const Source& source);

  bool covers(Cost cost, int site) { return any_ && of(site)[static_cast<std::size_t>(cost)]; }
  /// The machine that the site's instructions are priced for.
  const Machine& machine_for(int site);
  /// The slot as the memory model is to see it.
  cost::Slot slot_as_timed(int slot);
  /// `counts` are those of so many `entries` into the slot's site.
  void cut_misses(int slot, std::uint64_t entries, std::uint64_t* counts);
  void cut_work(int site, const cost::LoopCost& loop, cost::CoreTime& time);
  /// What the site's work is multiplied by, in a team of so many.
  double pace(int site, int team);
  /// What time that is spent on `cause`, beside the work, is multiplied by.
  double pace(int site, int team, int cause);

 private:
  Costs of(int site);
  bool is_straightened(int slot);

  const Point& point_;
  const Source& source_;
  bool any_;
  Machine quick_divider_;
  std::vector<Costs> costs_;  ///< By site, as far as they have been asked for.
};

}  // namespace loopcast::node
