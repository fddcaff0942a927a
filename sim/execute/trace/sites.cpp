// The call tree's sites, and what their counts mean in the source's terms.
#include <algorithm>

#include "sim/execute/trace/call_tree.hpp"
#include "sim/execute/trace/pricing.hpp"

namespace loopcast::executing {

int CallTree::scope_of(Scope scope) {
  const auto [entry, added] = scope_numbers_.try_emplace(
      {scope.kind, scope.name, scope.kind == Scope::Kind::Routine ? "" : scope.file},
      static_cast<int>(scopes.size()));
  if (added) scopes.push_back(std::move(scope));
  return entry->second;
}

/// A timeline shows a site in its function, and there in its parallel loop or else its outermost.
int CallTree::add_site(Frame& frame, int own, node::Site site, const probes::Place& place) {
  const node::Site outer = site.parent >= 0 ? sites[site.parent] : node::Site{};
  const std::vector<std::string>& texts = frame.function->unit->texts;
  const build::SourceLoop* const loop = site.loop >= 0 ? &build_.loops[site.loop] : nullptr;
  const std::string& function = loop != nullptr ? loop->function : texts[place.function];
  site.timed = frame.timed;
  site.routine = function.empty()
                     ? outer.routine
                     : scope_of({Scope::Kind::Routine, function, texts[place.file], place.line});
  if (site.timed && site.routine >= 0) {
    site.scopes = {site.routine};
    const int around = outer.scopes.size() > 1 ? outer.scopes.back() : -1;
    const bool stays = around >= 0 && (outer.routine == site.routine ||
                                       scopes[around].kind == Scope::Kind::ParallelLoop);
    if (loop != nullptr && (loop->shared_out || !stays)) {
      site.scopes.push_back(
          scope_of({loop->shared_out ? Scope::Kind::ParallelLoop : Scope::Kind::SerialLoop,
                    loop->label, loop->file, loop->line}));
    } else if (stays) {
      site.scopes.push_back(around);
    }
  }
  sites.push_back(std::move(site));
  origins_.push_back({&frame, own});
  activity.is_touched.push_back(0);
  if (on_growth) on_growth();
  return static_cast<int>(sites.size()) - 1;
}

int CallTree::add_site(Frame& frame, int own) {
  const probes::SiteDescription& found = frame.function->sites[own];
  node::Site site{
      .parent = own == 0 ? frame.parent_site : site_of(frame, found.parent),
      .loop = found.loop,
      .entries = static_cast<int>(frame.words - activity.counters.data()) + found.counters};
  for (const probes::Part& part : found.parts) {
    const auto accesses = static_cast<double>(part.accesses);
    site.parts.push_back({site.entries + 1 + static_cast<int>(site.parts.size()), accesses,
                          accesses, static_cast<double>(part.branches)});
  }
  site.is_loop = found.parent >= 0;
  site.entry_branches = found.countable ? 1 : 0;
  site.counts_mispredictions = true;
  site.parts.push_back({site.parts.back().counter + 1});
  return frame.sites[own] = add_site(frame, own, std::move(site), found.place);
}

node::Call CallTree::call(Link link) {
  Frame& frame = frame_of(link);
  const probes::Call& made = call_of(link);
  int site = site_of(frame, made.site);
  if (made.loop >= 0 && made.loop != sites[site].loop) {
    const auto [entry, added] = frame.directive_sites.try_emplace(made.loop);
    if (added) entry->second = add_site(frame, -1, {.parent = site, .loop = made.loop}, made.place);
    site = entry->second;
  }
  return {site, static_cast<int>(link - activity.counters.data())};
}

int CallTree::slot_for(int site, int array, cost::Pattern pattern, bool in_place,
                       std::int64_t pile_bytes) {
  // Once slots run short, each site puts its new arrays into one. The last is for all that is left.
  if (slots.size() > cost::most_slots / 2 &&
      !slot_numbers_.contains({site, array, pattern, pile_bytes}))
    array = 0;
  if (slots.size() == cost::most_slots &&
      !slot_numbers_.contains({site, array, pattern, pile_bytes})) {
    if (!sites[site].slots.empty()) return sites[site].slots.front();
    throw Error({}, "the program has more loops than loopcast can count misses for",
                "predict a smaller part of it");
  }
  const auto [entry, added] =
      slot_numbers_.try_emplace({site, array, pattern, pile_bytes}, static_cast<int>(slots.size()));
  if (added) {
    slots.push_back({site, array, pattern, false, pile_bytes});
    sites[site].slots.push_back(entry->second);
    slot_accesses.push_back(0);
    activity.slots.resize(slots.size() * node::slot_width(point_.machine));
    on_growth();
  }
  slots[entry->second].writes_in_place |= in_place;
  return entry->second;
}

const probes::SiteDescription* CallTree::described(int site) const {
  const Origin& origin = origins_[site];
  return origin.own < 0 ? nullptr : &origin.frame->function->sites[origin.own];
}

void CallTree::note_shared(int site, std::uint64_t iterations) {
  ++origins_[site].shared_executions;
  origins_[site].shared_iterations += iterations;
}

/// Machines that are timed together can differ in their prices only by their clocks and first
/// caches.
const cost::LoopCost& CallTree::cost(int site, const Machine& machine) {
  Function& function = *origins_[site].frame->function;
  auto& prices = function.costs[{machine.core.clock_hz,
                                 machine.caches.empty() ? 0 : machine.caches.front().latency_s,
                                 machine.core.divide.latency_cycles}];
  prices.resize(function.sites.size());
  std::optional<cost::LoopCost>& known = prices[origins_[site].own];
  if (!known) known = price(*described(site), *function.unit, machine);
  return *known;
}

/// One execution of a source's loop may run a vector loop and then its remainders, side by side in
/// the code. Of these, the kind that ran most often counts the executions.
bool CallTree::stands_for_its_loop(int site, const node::Statistics& stats) const {
  std::map<int, std::uint64_t> entries;  // By iterations in a trip.
  for (const int other : origins_[site].frame->sites) {
    if (other >= 0 && sites[other].loop == sites[site].loop &&
        sites[other].parent == sites[site].parent)
      entries[described(other)->iterations_per_trip] += *stats.counters[sites[other].entries];
  }
  return std::ranges::max_element(entries, {}, [](const auto& kind) {
           return kind.second;
         })->first == described(site)->iterations_per_trip;
}

node::SiteTally CallTree::tally(int site, const node::Statistics& stats) {
  const node::Site& own = sites[site];
  const bool shared_out = own.loop >= 0 && build_.loops[own.loop].shared_out;
  node::SiteTally tally{.ran = true,
                        .parallel = shared_out,
                        .executions = origins_[site].shared_executions,
                        .iterations = origins_[site].shared_iterations};
  const probes::SiteDescription* const found = described(site);
  tally.has_cost = found != nullptr;
  if (found == nullptr) return tally;
  double accesses = 0;
  for (std::size_t part = 0; part < found->parts.size(); ++part) {
    const auto runs = static_cast<double>(*stats.counters[own.parts[part].counter]);
    accesses += runs * found->parts[part].accesses;
    tally.flops += runs * found->parts[part].flops;
  }
  if (own.loop >= 0 && !shared_out) {
    tally.executions = stands_for_its_loop(site, stats) ? *stats.counters[own.entries] : 0;
    tally.iterations = *stats.counters[own.parts.front().counter] *
                       (found->iterations_per_trip > 0 ? found->iterations_per_trip : found->lanes);
  }
  if (own.loop >= 0 && found->vector_bytes >= 16) tally.lanes = found->lanes;
  double traced = 0;
  for (const int slot : own.slots) traced += static_cast<double>(slot_accesses[slot]);
  for (const int slot : own.slots)
    tally.accesses[arrays[slots[slot].array]] +=
        traced > 0 ? accesses * static_cast<double>(slot_accesses[slot]) / traced : 0;
  if (traced == 0 && accesses > 0) tally.accesses[arrays.front()] = accesses;
  return tally;
}

std::vector<node::SourceLoop> CallTree::loops() const {
  std::vector<node::SourceLoop> all;
  all.reserve(build_.loops.size());
  for (const build::SourceLoop& loop : build_.loops)
    all.push_back({static_cast<int>(all.size()), loop.label, loop.function, loop.file, loop.line,
                   loop.why_scalar});
  std::ranges::stable_sort(
      all, {}, [](const node::SourceLoop& loop) { return std::tie(loop.file, loop.line); });
  return all;
}

}  // namespace loopcast::executing
