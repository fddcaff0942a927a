#include "workloads/gcc/loop_cost.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "models/core/dataflow.hpp"
#include "workloads/gcc/instruction_cost.hpp"

namespace loopcast::gcc {
namespace {

using skeleton::Op;
using skeleton::Register;
using Status = Instruction::Status;

/// The mean of `malloc` and `free`, for a small block.
constexpr double heap_instructions = 68;
/// GCC's limit on a loop that it unrolls completely.
constexpr std::int64_t most_flattened_steps = 200;
/// Below -O3, it does so only where the code does not grow, as its estimate of the loop's own steps
/// has it.
constexpr std::int64_t most_free_steps = 8;

/// A register that no earlier instruction has written comes from the last trip.
std::vector<cost::FlowNode> flow_of(const LoopBody& body, const std::vector<double>& latencies,
                                    double forwarding_cycles) {
  std::map<Register, cost::Dependence> writers;
  for (int index = 0; const Instruction& one : body.instructions)
    writers[one.step->result] = {index++, 1};
  writers.erase(skeleton::no_register);
  std::vector<cost::FlowNode> nodes;
  for (const Instruction& one : body.instructions) {
    const int index = static_cast<int>(nodes.size());
    std::vector<cost::Dependence>& dependences =
        nodes.emplace_back(cost::FlowNode{latencies[index]}).dependences;
    if (one.reference != nullptr || one.step->motion != skeleton::Motion::Affine) {
      skeleton::for_each_operand(*one.step, [&](Register operand) {
        if (writers.contains(operand)) dependences.push_back(writers.at(operand));
      });
    }
    if (one.source >= 0)
      dependences.push_back({one.source, static_cast<int>(one.distance),
                             one.status == Status::Emitted ? forwarding_cycles : 0});
    if (one.step->result != skeleton::no_register) writers[one.step->result] = {index, 0};
  }
  return nodes;
}

/// The running pointers that a loop must advance: one for each stride.
int pointers_of(const LoopBody& body) {
  std::set<std::optional<std::int64_t>> strides;
  for (const Instruction& one : body.instructions) {
    if (one.reference != nullptr && one.status == Status::Emitted &&
        one.reference->motion == skeleton::Motion::Affine)
      strides.insert(one.reference->stride);
  }
  return std::max(static_cast<int>(strides.size()), 1);
}

class Describer {
 public:
  Describer(const Loop& loop, const LoopBody& body, const skeleton::Skeleton& skeleton,
            const Machine& machine, const Compiler& compiler)
      : loop_(loop), skeleton_(skeleton), machine_(machine), compiler_(compiler), body_(body) {}

  cost::LoopCost describe(const OuterVector& outer) {
    cost_ = {.is_loop = loop_.node != nullptr,
             .shared_out = loop_.node != nullptr && loop_.node->loop.shared_out,
             .innermost = loop_.innermost,
             .outer_lanes = outer.lanes};
    for (const Part& part : loop_.parts) {
      std::vector<int>& arms = cost_.parts.emplace_back().uncertain_arms;
      cost_.parts.back().branches = part.branches;
      for (const int arm : part.uncertain_arms) {
        arms.push_back(static_cast<int>(std::ranges::find(loop_.parts, arm, &Part::counter) -
                                        loop_.parts.begin()));
      }
    }
    if (cost_.is_loop && loop_.innermost) unroll();
    cost_.flattened |= outer.flattened;
    if (!machine_.caches.empty())
      cost_.visits_per_trip =
          static_cast<double>(compiler_.vector_bytes) / machine_.caches.front().line_bytes;
    cost_.scalar = price(outer.lanes);
    if (body_.lanes == 1 || outer.lanes > 1) return cost_;
    cost_.vector = price(body_.lanes);
    if (cycles_of(cost_.vector) < body_.lanes * cycles_of(cost_.scalar)) cost_.lanes = body_.lanes;
    return cost_;
  }

 private:
  using Trip = cost::LoopCost::Trip;

  void unroll() {
    const auto steps = std::ranges::count_if(body_.instructions, [](const Instruction& one) {
      return one.status == Status::Emitted && one.step->op != Op::Move;
    });
    const std::int64_t trips = loop_.node->loop.constant_trips.value_or(most_flattened_trips + 1);
    cost_.flattened =
        compiler_.level >= 3
            ? trips <= most_flattened_trips && trips * steps <= most_flattened_steps
            : compiler_.level > 0 && (trips <= 2 || (trips <= most_flattened_trips &&
                                                     trips * steps <= most_free_steps));
    cost_.unroll =
        cost_.flattened ? static_cast<double>(std::max<std::int64_t>(trips, 1)) : compiler_.unroll;
  }

  Trip price(int lanes) {
    const Core& core = machine_.core;
    Trip trip;
    const auto usage_of = [&](std::size_t part) -> cost::Usage& {
      return part == 0 ? trip.usage : cost_.parts[part].usage;
    };
    std::vector<double> latencies;
    std::vector<cost::Pipeline::Instruction> scheduled;
    for (const Instruction& one : body_.instructions) {
      const cost::InstructionCost cost =
          instruction_cost(one, skeleton_, machine_, compiler_, lanes, cost_.outer_lanes > 1);
      const bool fused_away = one.status == Status::Eliminated && one.step->type.is_floating() &&
                              one.reference == nullptr;
      latencies.push_back(one.status == Status::Emitted || (fused_away && !one.step->costless)
                              ? cost.latency_cycles
                              : 0);
      scheduled.push_back({.part = one.part});
      if (one.status == Status::Emitted) {
        usage_of(one.part).add(cost.usage, one.step->weight);
        scheduled.back().usage.add(cost.usage, one.step->weight);
      }
      if (lanes != cost_.outer_lanes) continue;  // The rest is counted once, with the scalar form.
      const skeleton::Step& step = *one.step;
      auto& part = cost_.parts[one.part];
      if (is_draw(step)) {
        part.draws += step.weight;
        part.library_cycles += step.weight * machine_.runtime.random.at(1) * core.clock_hz;
      }
      if ((step.op == Op::Allocate || step.op == Op::Free) && one.status == Status::Emitted)
        part.add_heap_calls(step.op == Op::Allocate, step.weight,
                            cost::library_cycles(core, heap_instructions));
      if (one.status == Status::Hoisted) cost_.hoisted.add(cost.usage, step.weight);
    }
    for (std::size_t part = 0; part < loop_.parts.size(); ++part)
      usage_of(part).add(cost::integer_usage(core, loop_.parts[part].branches), 1);
    if (!cost_.is_loop) return trip;
    cost::Usage stepping;
    if (!cost_.flattened)
      stepping.add(cost::integer_usage(core, pointers_of(body_) + 1), 1 / cost_.unroll);
    trip.usage.add(stepping, 1);
    const std::vector<cost::FlowNode> flow = flow_of(body_, latencies, core.store.latency_cycles);
    const cost::Chains chains = cost::find_chains(flow);
    if (core.window > 0 && core.float_queue > 0) {
      for (std::size_t index = 0; index < flow.size(); ++index) scheduled[index].flow = flow[index];
      scheduled.push_back({.usage = stepping});
      trip.pipeline = std::make_shared<cost::Pipeline>(core, std::move(scheduled));
    }
    trip.path_cycles = chains.path_cycles;
    trip.chain_cycles = chains.chain_cycles;
    if (body_.splits_sums && !cost_.flattened) trip.chain_cycles /= cost_.unroll;
    if (compiler_.level == 0)
      trip.chain_cycles = std::max(trip.chain_cycles, core.store.latency_cycles + 1);
    return trip;
  }

  double cycles_of(const Trip& trip) const {
    return std::max({std::ranges::max(trip.usage.cycles), trip.chain_cycles,
                     machine_.core.loop_iteration_cycles / cost_.unroll});
  }

  const Loop& loop_;
  const skeleton::Skeleton& skeleton_;
  const Machine& machine_;
  const Compiler& compiler_;
  const LoopBody& body_;
  cost::LoopCost cost_;
};

}  // namespace

cost::LoopCost loop_cost(const Loop& loop, const LoopBody& body, const skeleton::Skeleton& skeleton,
                         const Machine& machine, const Compiler& compiler,
                         const OuterVector& outer) {
  return Describer(loop, body, skeleton, machine, compiler).describe(outer);
}

}  // namespace loopcast::gcc
