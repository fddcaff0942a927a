#include "sim/execute/trace/pricing.hpp"

#include <algorithm>
#include <cmath>

#include "models/core/dataflow.hpp"

namespace loopcast::executing {
namespace {

using Kind = probes::OperationKind;

/// Beyond so many instructions times parts, the chains through conditional parts are left out.
constexpr std::size_t most_flow_steps = 200'000;

constexpr double fewest_vector_units = 3;

class Pricer {
 public:
  Pricer(const probes::SiteDescription& site, const probes::Unit& unit, const Machine& machine)
      : site_(site), unit_(unit), machine_(machine), core_(machine.core) {}

  cost::LoopCost price() {
    cost::LoopCost loop{.is_loop = site_.parent >= 0,
                        .innermost = site_.innermost,
                        .exit_is_counted = !site_.countable,
                        .possible_lanes = possible_lanes()};
    loop.parts.resize(site_.parts.size());
    loop.parts.front().branches = -1;
    for (const probes::Operation& operation : site_.operations) {
      cost::LoopCost::Part& part = loop.parts[operation.part];
      const cost::InstructionCost cost = cost_of(operation);
      (operation.part == 0 ? loop.scalar.usage : part.usage).add(cost.usage, 1);
      if (operation.kind == Kind::Library)
        part.library_cycles += cost::library_cycles(core_, operation.count * operation.lanes);
      if (operation.kind == Kind::Allocate || operation.kind == Kind::Release)
        part.add_heap_calls(operation.kind == Kind::Allocate, 1,
                            cost::library_cycles(core_, operation.count));
      if (operation.kind == Kind::Surprise)
        part.library_cycles += operation.count * core_.branch_miss_cycles;
      if (operation.kind == Kind::Branch) ++part.branches;
      if (operation.kind == Kind::Draw) {
        part.library_cycles += machine_.runtime.random.at(1) * core_.clock_hz;
        ++part.draws;
      }
      costs_.push_back(cost);
    }
    const cost::Chains always = chains_with(0);
    loop.scalar.chain_cycles = always.chain_cycles;
    loop.scalar.path_cycles = always.path_cycles;
    for (int part = 1; part < std::ssize(loop.parts) &&
                       site_.operations.size() * loop.parts.size() <= most_flow_steps;
         ++part)
      loop.parts[part].chain_cycles = chains_with(part).chain_cycles - always.chain_cycles;
    loop.parts.push_back({.mispredicted = true});
    if (core_.window == 0 || core_.float_queue == 0) return loop;
    std::vector<cost::Pipeline::Instruction> body;
    for (std::size_t index = 0; cost::FlowNode& node : flow_with(all_parts)) {
      body.push_back({std::move(node), costs_[index].usage, site_.operations[index].part});
      ++index;
    }
    loop.condition_cycles = condition_cycles(body);
    loop.scalar.pipeline = std::make_shared<cost::Pipeline>(core_, std::move(body));
    return loop;
  }

 private:
  static constexpr int all_parts = -1;

  int possible_lanes() const {
    int widest_bytes = 0;
    for (const probes::Operation& one : site_.operations) {
      if (one.kind < Kind::Add || one.kind > Kind::Store) continue;
      if (one.lanes > 1) return 1;  // It has vectors already, across an unrolled inner loop.
      widest_bytes = std::max<int>(widest_bytes, one.bytes);
    }
    return widest_bytes == 0 ? 1 : std::max(site_.vector_bytes / widest_bytes, 1);
  }

  cost::Chains chains_with(int part) const { return cost::find_chains(flow_with(part)); }

  /// The mean over its branches.
  double condition_cycles(std::span<const cost::Pipeline::Instruction> body) const {
    std::vector<double> done;
    double sum = 0, branches = 0;
    for (const cost::Pipeline::Instruction& one : body) {
      const bool branches_here = site_.operations[done.size()].kind == Kind::Branch;
      const double ready = cost::operands_of(one.flow, done, 0, body.size()).ready;
      done.push_back(ready + one.flow.latency_cycles);
      if (!branches_here || ready == 0) continue;
      sum += std::max(ready - core_.load.latency_cycles, 0.0);
      ++branches;
    }
    return sum / std::max(branches, 1.0);
  }

  /// In a trip that runs this part, besides the first.
  std::vector<cost::FlowNode> flow_with(int part) const {
    std::vector<cost::FlowNode> body(site_.operations.size());
    const auto runs = [&](int index) {
      return part == all_parts || site_.operations[index].part == 0 ||
             site_.operations[index].part == part;
    };
    for (int index = 0; index < std::ssize(body); ++index) {
      body[index].latency_cycles = runs(index) ? costs_[index].latency_cycles : 0;
      for (const probes::Input& input : site_.operations[index].inputs) {
        if (input.operation < 0 || (input.stored != 0 && !(runs(index) && runs(input.operation))))
          continue;
        body[index].dependences.push_back(
            {input.operation, input.distance, input.stored != 0 ? core_.store.latency_cycles : -1});
      }
    }
    return body;
  }

  cost::InstructionCost cost_of(const probes::Operation& one) const {
    // A vector that is wider than the machine's takes several instructions.
    const double copies =
        site_.vector_bytes < 16
            ? one.lanes
            : std::ceil(static_cast<double>(one.lanes * one.bytes) / site_.vector_bytes);
    const double count = one.count * copies;
    const double depth = one.serial != 0 ? one.count : std::min(one.count, 1.0F);
    cost::InstructionCost cost;
    const auto run = [&](cost::Unit unit, const Operation& operation) {
      cost.run(core_, unit, operation, count, depth);
    };
    switch (one.kind) {
      case Kind::Integer:
      case Kind::Branch:
        run(cost::Integers, core_.integer);
        break;
      case Kind::IntegerMultiply:
        run(cost::IntegerMultiplier, core_.integer_multiply);
        break;
      case Kind::IntegerDivide:
        cost.run(core_, cost::Divider, core_.integer_divide, one.lanes, 1);
        break;
      case Kind::Add:
        run(cost::Adders, core_.add);
        break;
      case Kind::Convert:
        cost.convert(core_, count);
        break;
      case Kind::Multiply:
        run(cost::Multipliers, core_.multiply);
        break;
      case Kind::MultiplyAdd:
        run(cost::Multipliers, {core_.multiply.per_cycle,
                                std::max(core_.add.latency_cycles, core_.multiply.latency_cycles)});
        break;
      case Kind::Divide:
      case Kind::SquareRoot:
        cost.divide(core_, one.kind == Kind::Divide ? core_.divide : core_.square_root, one.bytes,
                    count, one.lanes / copies);
        break;
      case Kind::Logic:  // Any vector unit can do it, and not only the adders.
        cost.run(
            core_, cost::Floats,
            {std::max(core_.float_per_cycle, fewest_vector_units), core_.integer.latency_cycles},
            count, depth);
        break;
      case Kind::Load:
        run(cost::Loads, core_.load);
        if (!machine_.caches.empty())
          cost.latency_cycles = machine_.caches.front().latency_s * core_.clock_hz;
        break;
      case Kind::Store:
        cost.run(core_, cost::Stores, core_.store, count, 0);
        break;
      case Kind::Atomic:
        cost.usage.cycles[cost::Issue] = machine_.runtime.atomic.at(1) * core_.clock_hz;
        break;
      case Kind::Math:
        cost.call(core_, one.count * one.lanes,
                  cost::call_share(core_, unit_.texts[one.name], one.bytes));
        // Its own instructions keep the front end from the caller's.
        cost.usage.cycles[cost::Issue] = cost.usage.cycles[cost::Library];
        break;
      default:
        break;
    }
    return cost;
  }

  const probes::SiteDescription& site_;
  const probes::Unit& unit_;
  const Machine& machine_;
  const Core& core_;
  std::vector<cost::InstructionCost> costs_;  ///< By operation.
};

}  // namespace

cost::LoopCost price(const probes::SiteDescription& site, const probes::Unit& unit,
                     const Machine& machine) {
  return Pricer(site, unit, machine).price();
}

}  // namespace loopcast::executing
