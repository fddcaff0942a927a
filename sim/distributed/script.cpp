#include "sim/distributed/script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "sim/distributed/sums.hpp"
#include "sim/read/node_run.hpp"

namespace loopcast::distributed {
namespace {

using distribution::Call;
using StepKind = ScriptStep::Kind;

constexpr Index most_table_entries = Index{1} << 28;
constexpr std::size_t most_events = 50'000'000;

bool alike(const ScriptStep& a, const ScriptStep& b) {
  return std::tie(a.kind, a.nest, a.what, a.other) == std::tie(b.kind, b.nest, b.what, b.other) &&
         std::abs(a.seconds - b.seconds) <= 1e-7 * a.seconds;
}

class Recorder {
 public:
  Recorder(const spmd::Spmd& spmd, const Point& node, const Listeners& listeners, int rank,
           std::map<Instance, int>& instances, std::size_t room)
      : spmd_(spmd),
        communication_(spmd.communication),
        rank_(rank),
        instances_(instances),
        room_(room),
        may_skip_(node.settings.fidelity != Fidelity::Reference),
        run_(node, listeners, {.use_engine = false}),
        inspector_(communication_, rank),
        current_(communication_.exchanges.size(), -1) {
    script_.inspections.resize(communication_.nests);
  }

  Script record() {
    while (const auto call = run_.resume()) {
      run_.answer(answer(static_cast<Call>(call->id), call->arguments));
    }
    script_.work = run_.result();
    add_result(script_.work, skipped_, 1);
    return std::move(script_);
  }

 private:
  [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const {
    const ir::Program& program = spmd_.program;
    Location where = program.locate(program.functions[program.entry].position);
    if (nest_ >= 0) where = {where.file, spmd_.nests[nest_].line};
    throw Error(where, cause, remedy);
  }

  /// Puts the time since the last event into the script.
  void catch_up() {
    const double now_s = run_.now();
    const double seconds = now_s - std::exchange(clock_s_, now_s);
    if (seconds > 0)
      events_.push_back(
          {inspecting_ ? StepKind::Inspect : StepKind::Compute, false, nest_, 0, 0, seconds});
  }

  void add(StepKind kind, Index what = 0, Index other = 0) {
    catch_up();
    events_.push_back({kind, false, nest_, static_cast<int>(what), static_cast<int>(other)});
    if (events_.size() > room_) {
      refuse(fmt::format("the ranks send or compute more than {} times", most_events),
             "use fewer ranks or a smaller problem, or a strategy that sends whole sections");
    }
  }

  void add_element(StepKind kind, Index array, Index rank) {
    if (rank < 0 || rank >= communication_.ranks) {
      refuse(fmt::format("a subscript of '{}' is out of bounds", spmd_.layouts[array].array),
             "check the loop's bounds against the array's extents");
    }
    add(kind, array, rank);
  }

  void start(int index) {
    const distribution::Exchange& exchange = communication_.exchanges[index];
    arguments_.resize(exchange.arguments);
    const auto inspections =
        exchange.inspected.empty() ? 0 : std::ssize(script_.inspections[exchange.nest]);
    const Instance instance{index, arguments_, static_cast<int>(inspections)};
    const int id = instances_.try_emplace(instance, instances_.size()).first->second;
    add(StepKind::Start, id, std::exchange(current_[index], id) != id ? 1 : 0);
  }

  /// Once two iterations in a row are alike, the rest are taken to be so too.
  bool passes_over(int loop, Index left) {
    if (!may_skip_) return false;
    catch_up();
    if (loop != loop_ || left >= left_) marks_.clear();
    loop_ = loop;
    left_ = left;
    marks_.push_back(std::ssize(events_));
    const std::size_t seen = marks_.size();
    const std::optional<Result> before = std::exchange(last_, run_.result());
    if (seen < 3) return false;
    const auto at = [&](std::size_t back) { return events_.begin() + marks_[seen - back]; };
    if (!std::equal(at(3), at(2), at(2), at(1), alike)) return false;
    add_result(skipped_, *last_, static_cast<double>(left));
    add_result(skipped_, *before, -static_cast<double>(left));
    add(StepKind::Repeat, loop, at(1) - at(2));
    events_.back().times = left;
    return true;
  }

  Index answer(Call call, const std::vector<Index>& given) {
    switch (call) {
      case Call::Rank:
        return rank_;
      case Call::Touch:
        return inspector_.touch(communication_.probes[given[0]], given[1]);
      case Call::MetRemote:
        return inspector_.met_remote() ? 1 : 0;
      case Call::CountBelow: {
        const distribution::Axis& axis = communication_.arrays[given[0]].layout.axes[given[1]];
        return axis.count_below(axis.coordinate(rank_), given[2]);
      }
      case Call::Step:
        return passes_over(static_cast<int>(given[0]), given[1]) ? 1 : 0;
      case Call::Argument:
        arguments_.resize(given[0] + 1);
        arguments_.back() = given[1];
        break;
      case Call::Start:
        start(static_cast<int>(given[0]));
        break;
      case Call::Finish:
        add(StepKind::Finish, current_[given[0]]);
        break;
      case Call::Enter:
        catch_up();
        nest_ = static_cast<int>(given[0]);
        add(StepKind::Enter);
        break;
      case Call::Leave:
        add(StepKind::Leave);
        nest_ = -1;
        break;
      case Call::Send:
        add_element(StepKind::Send, given[0], given[2]);
        break;
      case Call::Receive:
        add_element(StepKind::Receive, given[0], given[2]);
        events_.back().first = given[3] != 0;
        break;
      case Call::Broadcast:
        add_element(StepKind::Broadcast, given[0], given[2]);
        break;
      case Call::Reduce:
        add(StepKind::Reduce, given[0]);
        break;
      default:
        inspect(call, given);
    }
    return 0;
  }

  void inspect(Call call, const std::vector<Index>& given) {
    catch_up();
    if (call == Call::Inspect) {
      inspector_.begin();
      inspecting_ = true;
      nest_ = static_cast<int>(given[0]);
    } else if (call == Call::Reserve && given[0] > most_table_entries) {
      refuse(fmt::format("the inspector needs {} table entries on a rank; the limit is 2^28",
                         given[0]),
             "use strategy=auto or compiled, or more ranks");
    } else if (call == Call::Inspected) {
      const auto& exchange =
          *std::ranges::find(communication_.exchanges, nest_, &distribution::Exchange::nest);
      script_.inspections[nest_].push_back(inspector_.finish(exchange.form));
      inspecting_ = false;
      nest_ = -1;
    }
  }

  const spmd::Spmd& spmd_;
  const distribution::Communication& communication_;
  const int rank_;
  std::map<Instance, int>& instances_;
  const std::size_t room_;
  const bool may_skip_;
  reading::NodeRun run_;
  distribution::Inspector inspector_;
  Script script_;
  std::vector<ScriptStep>& events_ = script_.events;
  std::vector<int> current_;  ///< By exchange: the instance whose schedule is built.
  std::vector<Index> arguments_;
  double clock_s_ = 0;
  int nest_ = -1;
  bool inspecting_ = false;

  // The loop over time that is running.
  int loop_ = -1;
  Index left_ = 0;
  std::vector<Index> marks_;  ///< Where each iteration's events start.
  std::optional<Result> last_;
  Result skipped_;
};

/// Equal for ranks that run the same loop bounds.
std::vector<Index> shares_of(const spmd::Spmd& spmd, int rank) {
  std::vector<Index> key;
  for (const auto& [array, dimension, indices] : spmd.shares) {
    const distribution::Axis& axis = spmd.communication.arrays[array].layout.axes[dimension];
    for (const Index end : {indices.first, indices.end}) {
      key.push_back(axis.count_below(axis.coordinate(rank), end));
    }
  }
  return key;
}

}  // namespace

Scripts record_scripts(const spmd::Spmd& spmd, const Point& node, const Listeners& listeners,
                       bool reuse) {
  Scripts all;
  std::map<Instance, int> instances;
  std::map<std::vector<Index>, int> classes;
  std::size_t room = most_events;
  for (int rank = 0; rank < spmd.communication.ranks; ++rank) {
    const auto [entry, added] = classes.try_emplace(
        reuse ? shares_of(spmd, rank) : std::vector<Index>{rank}, classes.size());
    if (added) {
      all.scripts.push_back(Recorder(spmd, node, listeners, rank, instances, room).record());
      room -= std::min(room, all.scripts.back().events.size());
    }
    all.of_rank.push_back(entry->second);
    ++all.scripts[entry->second].ranks;
  }
  all.instances.resize(instances.size());
  for (const auto& [instance, id] : instances) all.instances[id] = instance;
  return all;
}

}  // namespace loopcast::distributed
