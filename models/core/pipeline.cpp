#include "models/core/pipeline.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <queue>

namespace loopcast::cost {
namespace {

/// Trips for so many windows warm the pipeline up, and as many more are timed.
constexpr double windows = 3;
constexpr double tiny = 1e-9;

/// When one kind of unit is busy.
class Calendar {
 public:
  /// Statistics so many cycles from `ready` on, and gives when the last of them starts.
  double reserve(double ready, double cycles) {
    auto cycle = static_cast<std::size_t>(ready);
    for (;; ++cycle) {
      if (cycle >= reserved_.size()) reserved_.resize(2 * cycle + 64);
      const double taken = std::min(cycles, 1 - reserved_[cycle]);
      reserved_[cycle] += taken;
      cycles -= taken;
      if (cycles < tiny) return std::max(ready, static_cast<double>(cycle));
    }
  }

 private:
  std::vector<double> reserved_;
};

class Scheduler {
 public:
  explicit Scheduler(const Core& core) : core_(core) {}

  /// Gives when the instruction starts, if its operands are ready at that time.
  double start(const Usage& usage, double ready) {
    const double slots = usage.cycles[Issue] * core_.issue_width;
    const bool queues = usage.cycles[Floats] + usage.cycles[Divider] + usage.cycles[Library] > 0;
    for (; !window_.empty() && in_window_ + slots > core_.window; window_.pop_front()) {
      entered_ = std::max(entered_, window_.front().first);
      in_window_ -= window_.front().second;
    }
    for (; queues && std::ssize(queue_) >= core_.float_queue; queue_.pop())
      entered_ = std::max(entered_, queue_.top());
    double start = std::max(ready, entered_);
    entered_ += usage.cycles[Issue];
    for (int unit = Issue + 1; unit < Units; ++unit) {
      const double cycles = usage.cycles[unit];
      // The latency of a slow instruction includes the time for which it holds its unit.
      if (cycles > 0)
        start = std::max(start, units_[unit].reserve(start, cycles) + 1 - std::ceil(cycles));
    }
    // It leaves the queue only once the unit is known to have taken it.
    if (queues) queue_.push(start + queue_cycles);
    return start;
  }

  /// Of the instruction that started last. Gives when it leaves the window.
  double finish(const Usage& usage, double done) {
    retired_ = std::max(retired_, done + queue_cycles);
    in_window_ += window_.emplace_back(retired_, usage.cycles[Issue] * core_.issue_width).second;
    return retired_;
  }

 private:
  /// From giving up an entry of a queue until the front end has filled it again.
  static constexpr double queue_cycles = 4;

  const Core& core_;
  std::array<Calendar, Units> units_;
  std::priority_queue<double, std::vector<double>, std::greater<>> queue_;
  std::deque<std::pair<double, double>> window_;  ///< When each leaves, and its slots.
  double in_window_ = 0, entered_ = 0, retired_ = 0;
};

double cycles_per_trip(const Core& core, std::span<const FlowNode> flow,
                       std::span<const Usage> usages, std::size_t half) {
  Scheduler scheduler(core);
  std::vector<double> done;  // By trip and instruction.
  done.reserve(2 * half * flow.size());
  double halfway = 0, last = 0;
  for (std::size_t trip = 0; trip < 2 * half; ++trip) {
    if (trip == half) halfway = last;
    for (std::size_t index = 0; index < flow.size(); ++index) {
      const auto [ready, forwarded] = operands_of(flow[index], done, trip, flow.size());
      const bool is_free = std::ranges::max(usages[index].cycles) == 0;
      const double start = is_free ? ready : scheduler.start(usages[index], ready);
      done.push_back(std::max(start + flow[index].latency_cycles, forwarded));
      if (!is_free) last = scheduler.finish(usages[index], done.back());
    }
  }
  return (last - halfway) / static_cast<double>(half);
}

}  // namespace

double Pipeline::slowdown(const std::vector<bool>& runs) {
  const auto [entry, added] = known_.try_emplace(runs, 1);
  if (!added) return entry->second;
  std::vector<FlowNode> flow;
  std::vector<Usage> usages;
  Usage all;
  for (const Instruction& one : body_) {
    FlowNode& node = flow.emplace_back(one.flow);
    std::erase_if(node.dependences, [&](const Dependence& dependence) {
      return dependence.forwarding_cycles >= 0 &&
             !(runs[one.part] && runs[body_[dependence.on].part]);
    });
    if (!runs[one.part]) node.latency_cycles = 0;
    all.add(usages.emplace_back(runs[one.part] ? one.usage : Usage()), 1);
  }
  const double instructions = all.cycles[Issue] * core_.issue_width;
  if (instructions < 1) return 1;
  const double least = std::max(std::ranges::max(all.cycles), find_chains(flow).chain_cycles);
  const auto half = static_cast<std::size_t>(2 + windows * core_.window / instructions);
  return entry->second = std::max(cycles_per_trip(core_, flow, usages, half) / least, 1.0);
}

}  // namespace loopcast::cost
