#include "sim/read/description.hpp"

#include <algorithm>
#include <cmath>

#include "workloads/ir/walk.hpp"

namespace loopcast::reading {
namespace {

/// Calls `visit` with the array of each access that the source has, and its weight.
template <class Visit>
void for_each_access(const gcc::Part& part, const skeleton::Skeleton& skeleton, Visit&& visit) {
  for (const skeleton::Step* step : part.steps) {
    if (skeleton::is_access(step->op) && skeleton.references[step->detail].counted)
      visit(skeleton.references[step->detail].array, step->weight);
  }
}

bool is_flop(const skeleton::Step& step) {
  using skeleton::Op;
  return step.type.is_floating() && !step.costless &&
         (step.op == Op::Add || step.op == Op::Subtract || step.op == Op::Multiply ||
          step.op == Op::Divide);
}

}  // namespace

Description::Description(Process& process, std::vector<Scope> marked)
    : process_(process),
      compiler_(cost::read_compiler_flags(
          process.point.settings.cflags.value_or(process.machine.core.compiler_flags),
          process.machine.core)),
      outer_vectors_(gcc::vectorize_outer_loops(process.code.sites, process.skeleton, compiler_)),
      costs_(process.code.sites.size()) {
  slots = process.code.slots;
  arrays = process.code.arrays;
  scopes = std::move(marked);
  counters = process.code.counters;
  for (const gcc::Loop& site : process.code.sites) {
    node::Site& described =
        sites.emplace_back(node::Site{.parent = site.parent,
                                      .loop = site.node != nullptr ? site.node->loop.id : -1,
                                      .entries = site.entries,
                                      .slots = site.slots,
                                      .is_loop = site.node != nullptr});
    for (const gcc::Part& part : site.parts) {
      node::Part& own = described.parts.emplace_back(node::Part{part.counter});
      for_each_access(part, process.skeleton,
                      [&](auto&, double weight) { own.accesses += weight; });
      for (const skeleton::Step* step : part.steps)
        own.cache_accesses += process.skeleton.is_cached(*step) ? 1 : 0;
      if (site.mispredictions >= 0) own.branches = part.branches;
    }
    described.counts_mispredictions = site.mispredictions >= 0;
    if (described.counts_mispredictions) described.parts.push_back({site.mispredictions});
    describe_writes_in_place(site);
  }
}

void Description::describe_writes_in_place(const gcc::Loop& site) {
  using Status = gcc::Instruction::Status;
  const auto has_write_in_place = [&](const gcc::Part& part) {
    return std::ranges::any_of(part.steps, [&](const skeleton::Step* step) {
      return step->op == skeleton::Op::Store &&
             process_.skeleton.references[step->detail].motion == skeleton::Motion::Invariant;
    });
  };
  if (std::ranges::none_of(site.parts, has_write_in_place)) return;
  const gcc::LoopBody body = body_of(site);
  for (const int index : site.slots) {
    cost::Slot& slot = slots[index];
    const auto has = [&](bool writes, Status status) {
      return std::ranges::any_of(body.instructions, [&](const gcc::Instruction& one) {
        return one.reference != nullptr && one.reference->write == writes && one.status == status &&
               one.reference->motion == skeleton::Motion::Invariant &&
               one.reference->array == arrays[slot.array];
      });
    };
    slot.writes_in_place = has(true, Status::Emitted) && has(false, Status::Emitted);
    slot.is_held_in_register = has(true, Status::Hoisted) && !has(true, Status::Emitted);
  }
}

node::Thread& Description::add_thread() {
  Thread& thread = process_.threads.emplace_back();
  thread.registers = process_.code.registers;
  thread.counters.resize(counters);
  thread.slots.resize(slots.size() * node::slot_width(process_.machine));
  thread.is_touched.resize(sites.size());
  return thread;
}

const cost::LoopCost& Description::cost(int site, const Machine& machine) {
  if (costs_[site]) return *costs_[site];
  const gcc::Loop& source = process_.code.sites[site];
  cost::LoopCost& made = costs_[site].emplace(gcc::loop_cost(
      source, body_of(source), process_.skeleton, machine, compiler_, outer_vectors_[site]));
  if (source.mispredictions >= 0) made.parts.push_back({.mispredicted = true});
  const auto& measured = process_.point.settings.measured_iteration_s;
  if (source.node != nullptr && source.innermost && measured.contains(source.node->loop.id))
    made.measured_s = measured.at(source.node->loop.id);
  return made;
}

Location Description::locate(int place) const {
  return process_.program.locate(process_.code.signals[place].node->position);
}

node::SiteTally Description::tally(int site, const Statistics& stats) {
  const gcc::Loop& source = process_.code.sites[site];
  node::SiteTally tally{.parallel = source.node != nullptr && source.node->loop.shared_out,
                        .iterations = *stats.counters[source.parts.front().counter]};
  tally.executions = tally.parallel
                         ? static_cast<std::uint64_t>(std::round(*stats.shared_executions[site]))
                         : *stats.counters[source.entries];
  tally.ran = tally.executions > 0;
  tally.has_cost = costs_[site].has_value();
  if (costs_[site]) tally.lanes = costs_[site]->lanes * costs_[site]->outer_lanes;
  for (const gcc::Part& part : source.parts) {
    const auto runs = static_cast<double>(*stats.counters[part.counter]);
    if (runs == 0) continue;
    for (const skeleton::Step* step : part.steps)
      tally.flops += is_flop(*step) ? runs * step->weight : 0;
    for_each_access(part, process_.skeleton, [&](const std::string& array, double weight) {
      tally.accesses[array] += runs * weight;
    });
  }
  return tally;
}

std::vector<node::SourceLoop> Description::loops() const {
  const ir::Program& program = process_.program;
  std::vector<node::SourceLoop> loops;
  for (const ir::FoundLoop& found : ir::all_loops(program)) {
    const ir::Stmt& stmt = *found.stmt;
    loops.push_back({stmt.loop.id, stmt.loop.label, program.functions[found.function].name,
                     program.locate(stmt.position).file, stmt.position.line});
  }
  return loops;
}

std::map<std::string, std::uint64_t> Description::array_bytes() const {
  std::map<std::string, std::uint64_t> bytes;
  for (const auto& [storage, size] : process_.objects.bytes_by_storage())
    bytes[process_.skeleton.storage[storage].name] += size;
  return bytes;
}

}  // namespace loopcast::reading
