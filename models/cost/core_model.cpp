#include "models/cost/core_model.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace loopcast::cost {
namespace {

using skeleton::Register;
using Fate = Instruction::Fate;

/// GCC's limit on a loop that it unrolls completely.
constexpr std::int64_t kMostFlattenedSteps = 200;
/// A branch predictor's history does not reach back further than this, so a longer loop's end
/// comes as a surprise.
constexpr double kLongestPredictedTrips = 64;
/// To find the bounds of a chunk.
constexpr double kChunkInstructions = 4;
/// The schedulers fill before the window does.
constexpr double kWaitingShare = 0.8;

/// When each result of iteration after iteration is ready, given unlimited units.
class Dataflow {
 public:
  Dataflow(const LoopBody& body, std::vector<double> latencies, double forwarding)
      : body_(body), latencies_(std::move(latencies)), forwarding_(forwarding) {}

  /// Runs so many more iterations, and returns when the last result so far is ready.
  double run(int iterations) {
    for (; iterations > 0; --iterations) {
      done_.emplace_back(latencies_.size());
      for (std::size_t index = 0; index < latencies_.size(); ++index) issue(index);
    }
    return latest_;
  }

 private:
  void issue(std::size_t index) {
    const Instruction& one = body_.instructions[index];
    const skeleton::Step& step = *one.step;
    double time = 0;
    if (one.reference != nullptr || step.motion != skeleton::Motion::Affine)
      skeleton::for_each_operand(step,
                                 [&](Register operand) { time = std::max(time, ready_[operand]); });
    time += latencies_[index];
    if (one.source >= 0 && one.distance < std::ssize(done_)) {
      const double stored = done_[done_.size() - 1 - one.distance][one.source];
      time = std::max(time, stored + (one.fate == Fate::Runs ? forwarding_ : 0));
    }
    done_.back()[index] = time;
    if (step.result != skeleton::kNone) ready_[step.result] = time;
    latest_ = std::max(latest_, time);
  }

  const LoopBody& body_;
  std::vector<double> latencies_;
  double forwarding_;
  std::map<Register, double> ready_;
  std::vector<std::vector<double>> done_;  ///< By iteration and instruction.
  double latest_ = 0;
};

/// The running pointers that a loop must advance: one for each stride.
int pointers_of(const LoopBody& body) {
  std::set<std::optional<std::int64_t>> strides;
  for (const Instruction& one : body.instructions) {
    if (one.reference != nullptr && one.fate == Fate::Runs &&
        one.reference->motion == skeleton::Motion::Affine)
      strides.insert(one.reference->stride);
  }
  return std::max(static_cast<int>(strides.size()), 1);
}

CauseId cause_of(int unit, const Usage& usage) {
  const double moving = std::max(usage.cycles[Loads], usage.cycles[Stores]);
  const bool mostly_moves =
      unit == Issue && moving > std::max(usage.cycles[Floats], usage.cycles[Integers]);
  return unit == Loads || unit == Stores || mostly_moves ? LoadsAndStores : Arithmetic;
}

}  // namespace

CoreModel::CoreModel(const Site& site, const Site* parent, const skeleton::Skeleton& skeleton,
                     const Machine& machine, const Compiler& compiler, const OuterVector& outer,
                     std::optional<double> measured_s)
    : site_(site),
      core_(machine.core),
      measured_s_(measured_s),
      outer_lanes_(outer.lanes),
      parts_(site.parts.size()) {
  const LoopBody body = compile_body(site, parent, skeleton, compiler);
  if (site.node != nullptr && site.innermost) {
    const skeleton::Loop& loop = site.node->loop;
    const auto steps = std::ranges::count(body.instructions, Fate::Runs, &Instruction::fate);
    const std::int64_t trips = loop.constant_trips.value_or(kMostFlattenedTrips + 1);
    flattened_ = compiler.level >= 3
                     ? trips <= kMostFlattenedTrips && trips * steps <= kMostFlattenedSteps
                     : compiler.level > 0 && trips <= 2;
    unroll_ = flattened_ ? static_cast<double>(std::max<std::int64_t>(trips, 1)) : compiler.unroll;
  }
  flattened_ |= outer.flattened;
  if (!machine.caches.empty())
    visits_per_trip_ =
        static_cast<double>(compiler.vector_bytes) / machine.caches.front().line_bytes;
  scalar_ = price(body, skeleton, machine, compiler, outer_lanes_);
  if (body.lanes == 1 || outer_lanes_ > 1) return;
  vector_ = price(body, skeleton, machine, compiler, body.lanes);
  if (cycles_of(vector_) < body.lanes * cycles_of(scalar_)) lanes_ = body.lanes;
}

CoreModel::Trip CoreModel::price(const LoopBody& body, const skeleton::Skeleton& skeleton,
                                 const Machine& machine, const Compiler& compiler, int lanes) {
  Trip trip;
  std::vector<double> latencies;
  for (const Instruction& one : body.instructions) {
    const InstructionCost cost =
        instruction_cost(one, skeleton, machine, compiler, lanes, outer_lanes_ > 1);
    const bool fused_away =
        one.fate == Fate::Gone && one.step->type.is_floating() && one.reference == nullptr;
    latencies.push_back(
        one.fate == Fate::Runs || (fused_away && !one.step->costless) ? cost.latency_cycles : 0);
    if (one.fate == Fate::Runs)
      (one.part == 0 ? trip.usage : parts_[one.part]).add(cost.usage, one.step->weight);
    if (one.fate == Fate::Hoisted && lanes == outer_lanes_)
      hoisted_.add(cost.usage, one.step->weight);
  }
  for (std::size_t part = 0; part < parts_.size(); ++part)
    (part == 0 ? trip.usage : parts_[part])
        .add(integer_usage(core_, site_.parts[part].branches), 1);
  if (site_.node == nullptr) return trip;
  if (!flattened_) trip.usage.add(integer_usage(core_, pointers_of(body) + 1), 1 / unroll_);

  constexpr int kSettling = 12;
  Dataflow flow(body, std::move(latencies), core_.store.latency_cycles);
  trip.path_cycles = flow.run(1);
  const double settled = flow.run(kSettling - 1);
  trip.chain_cycles = (flow.run(kSettling) - settled) / kSettling;
  if (body.splits_sums && !flattened_) trip.chain_cycles /= unroll_;
  if (compiler.level == 0)
    trip.chain_cycles = std::max(trip.chain_cycles, core_.store.latency_cycles + 1);
  return trip;
}

double CoreModel::cycles_of(const Trip& trip) const {
  return std::max({std::ranges::max(trip.usage.cycles), trip.chain_cycles,
                   core_.loop_iteration_cycles / unroll_});
}

/// The time that latencies alone would take. Out of order, the core starts on the next execution
/// while the chain of this one drains, and overlaps as many iterations as its window holds.
double CoreModel::waiting_cycles(const Trip& trip, double trips, double entries) const {
  if (core_.window == 0) return trips * std::max(trip.chain_cycles, trip.path_cycles / unroll_);
  const double instructions = std::max(trip.usage.cycles[Issue] * core_.issue_width, 1.0);
  const double ahead = kWaitingShare * core_.window / instructions;
  if (trips == 0) return 0;
  return trips * std::max(trip.chain_cycles * trips / (trips + entries * ahead),
                          trip.path_cycles / (1 + ahead));
}

CoreTime CoreModel::time(const std::uint64_t* counters) const {
  const std::uint64_t executions = counters[site_.entries];
  double entries = static_cast<double>(executions) / outer_lanes_;
  const std::uint64_t iterations = counters[site_.parts.front().counter];
  double scalar_trips = static_cast<double>(iterations) / outer_lanes_;
  // Chunks of one iteration need no loop of their own.
  if (site_.node != nullptr && site_.node->loop.shared_out && executions == iterations)
    entries = std::min(entries, 1.0);
  double vector_trips = 0;
  if (lanes_ > 1) {
    const std::uint64_t runs = std::max<std::uint64_t>(counters[site_.entries], 1);
    const double left_over = iterations % runs == 0
                                 ? static_cast<double>(iterations / runs % lanes_)
                                 : (lanes_ - 1) / 2.0;
    scalar_trips = std::min(scalar_trips, left_over * static_cast<double>(executions));
    vector_trips = (static_cast<double>(iterations) - scalar_trips) / lanes_;
  }
  Usage usage;
  usage.add(scalar_.usage, scalar_trips);
  usage.add(vector_.usage, vector_trips);
  usage.add(hoisted_, entries);
  if (site_.node != nullptr && site_.node->loop.shared_out)
    usage.add(integer_usage(core_, kChunkInstructions), static_cast<double>(executions));
  double surprises = 0;
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    const Part& part = site_.parts[index];
    const auto count = static_cast<double>(counters[part.counter]);
    if (index > 0) usage.add(parts_[index], count);
    for (const int arm : part.gambles) {
      const auto taken = static_cast<double>(counters[arm]);
      surprises += std::max(std::min(taken, count - taken), 0.0);
    }
  }

  const double cycle_s = 1 / core_.clock_hz;
  const double trips = scalar_trips + vector_trips;
  const auto* const busiest = std::ranges::max_element(usage.cycles);
  CoreTime time{.busy_s = *busiest * cycle_s,
                .bound = cause_of(static_cast<int>(busiest - usage.cycles.begin()), usage),
                .instructions = usage.cycles[Issue] * core_.issue_width,
                .trips = trips};
  const auto bound_by = [&](CauseId cause, double cycles) {
    if (cycles * cycle_s <= time.busy_s) return;
    time.busy_s = cycles * cycle_s;
    time.bound = cause;
  };
  if (site_.node != nullptr && !flattened_) {
    bound_by(LoopOverhead, trips * core_.loop_iteration_cycles / unroll_);
    time.start_s = entries * core_.loop_start_cycles * cycle_s;
  }
  bound_by(Dependences, waiting_cycles(lanes_ > 1 ? vector_ : scalar_, trips, entries));
  time.branch_s = surprises * core_.branch_miss_cycles * cycle_s;
  if (trips > (kLongestPredictedTrips + 0.5) * entries && time.bound != Dependences)
    time.start_s += entries * core_.branch_miss_cycles * cycle_s;
  if (site_.innermost && outer_lanes_ > 1) {
    time.sharing = outer_lanes_;
    time.least_visits = trips * visits_per_trip_;
  }
  if (measured_s_) {
    time.busy_s = *measured_s_ * static_cast<double>(iterations);
    time.start_s = time.branch_s = 0;
  }
  return time;
}

}  // namespace loopcast::cost
