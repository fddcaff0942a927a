#include "validation/mpi/mpi_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

#include "common/text_file.hpp"
#include "sim/distributed/profile.hpp"
#include "sim/distributed/states.hpp"
#include "sim/distributed/sums.hpp"
#include "validation/host/host.hpp"
#include "workloads/build/host_mpi.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::mpi {
namespace {

using distributed::Ledger;

std::string declarations_of(const ir::Program& program) {
  std::set<std::string> lines;
  ir::for_each_expr(program.functions[program.entry].body, [&](const ir::Expr& call) {
    if (!ir::is_builtin(call, ir::Builtin::Host)) return;
    std::string parameters = call.operands.empty() ? "void" : "long";
    for (std::size_t at = 1; at < call.operands.size(); ++at) parameters += ", long";
    lines.insert(fmt::format("long {}({});\n", call.name, parameters));
  });
  std::string text;
  for (const std::string& line : lines) text += line;
  return text;
}

template <std::size_t row_width>
void add_tail(const std::vector<double>& numbers, std::array<double, row_width>& row) {
  std::transform(row.begin(), row.end(), numbers.end() - row_width, row.begin(), std::plus());
}

Ledger ledger_of(const native::Report& report, const distribution::Communication& communication) {
  Ledger ledger;
  ledger.ranks.resize(communication.ranks);
  ledger.nests.resize(communication.nests + 1);
  for (const auto& [word, numbers] : report.lines) {
    const auto at = [&numbers = numbers](std::size_t index) {
      return static_cast<int>(numbers.at(index));
    };
    if (word == "rank") add_tail(numbers, ledger.ranks.at(at(0)));
    if (word == "nest") add_tail(numbers, ledger.nests.at(at(1)));
    if (word == "pair") add_tail(numbers, ledger.pairs[{at(1), at(2), at(3), at(0)}]);
  }
  return ledger;
}

void scale_times(Ledger& ledger, double scale) {
  for (int use = 0; use < distributed::UseCount; ++use) {
    for (auto& row : ledger.ranks) row[use] *= scale;
    for (auto& row : ledger.nests) row[use] *= scale;
  }
  for (auto& row : ledger.ranks) row[Ledger::End] *= scale;
  for (auto& [key, row] : ledger.pairs) row[Ledger::PairWait] *= scale;
}

/// Each rank's clock starts as it leaves one barrier. Messages between two ranks keep their order.
void play_events(const native::Report& report, double scale, Timeline& timeline) {
  std::map<std::pair<int, int>, std::deque<double>> arrivals;
  for (const auto& row : report.all("received")) {
    arrivals[{static_cast<int>(row[1]), static_cast<int>(row[0])}].push_back(row[2] * scale);
  }
  for (const auto& [word, row] : report.lines) {
    if (word != "state" && word != "enter" && word != "leave" && word != "sent") continue;
    const auto rank = static_cast<int>(row.at(0));
    const auto what = static_cast<int>(row.at(1));
    const double time_s = row.at(2) * scale;
    if (word == "enter") timeline.enter(rank, time_s, what);
    if (word == "leave") timeline.leave(rank, time_s, what);
    if (word == "state") {
      timeline.state(rank, time_s, row.at(3) * scale,
                     distributed::state_of(static_cast<distributed::Use>(what)), {});
    }
    if (word != "sent") continue;
    std::deque<double>& times = arrivals[{rank, what}];
    timeline.message(rank, what, time_s, std::max(times.at(0), time_s),
                     static_cast<std::uint64_t>(row.at(3)));
    times.pop_front();
  }
}

}  // namespace

MpiRun::MpiRun(const Point& point, bool traced)
    : spmd_(spmd::distribute(point, spmd::Target::Native)), point_(point) {
  ir::Program serial = point.original ? *point.original : point.workload.program;
  // An argument may have grown to fill its shape, and its seeded values depend on its size.
  for (std::size_t id = 0; id < serial.variables.size(); ++id) {
    ir::Variable& variable = serial.variables[id];
    if (variable.storage == ir::Variable::Storage::Argument)
      variable.type = spmd_.program.variables[id].type;
  }
  point_.original = std::make_shared<ir::Program>(std::move(serial));
  point_.workload.program = spmd_.program;
  const Settings& settings = point.settings;
  build::host_mpi_flags(Language::C);  // A host without MPI is told that first.
  ranks_.launcher = make_launcher(settings.ranks.launcher, settings.ranks.count, settings.threads);
  ranks_.declarations = declarations_of(spmd_.program);
  ranks_.libraries = runtime_libraries();
  const std::vector<distribution::Index> words = encode(spmd_.communication);
  write_file(ranks_.launcher.environment["LOOPCAST_PLAN"] = scratch_.file("communication"),
             {reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]});
  if (traced) ranks_.launcher.environment["LOOPCAST_RANK_EVENTS"] = "1";
}

void MpiRun::add_report(const native::Report& report, Timeline* timeline, Result& result) const {
  const int ranks = spmd_.communication.ranks;
  Ledger ledger = ledger_of(report, spmd_.communication);
  const double scale = result.time_s / ledger.end_s();
  scale_times(ledger, scale);
  distributed::add_profile(spmd_, ledger, std::vector<int>(ranks), result);
  DistributedResult& run = *result.distributed;
  result.causes.push_back({"computation", run.times.compute_s});
  result.parallel_efficiency = run.times.compute_s / result.time_s;
  for (const auto& [rank, node, times, phases, sent] : run.by_rank) {
    const double busy_s = times.inspect_s + times.communicate_s;
    result.threads.push_back({.thread = rank,
                              .useful_s = times.compute_s,
                              .synchronization_s = busy_s,
                              .idle_s = std::max(result.time_s - times.compute_s - busy_s, 0.0)});
  }
  distributed::sort_result(result);
  result.notes.insert(result.notes.end(), spmd_.notes.begin(), spmd_.notes.end());
  const auto cores = std::ssize(this_host().cores);
  if (std::int64_t{ranks} * point_.settings.threads > cores) {
    run.comparable = false;
    result.notes.push_back(
        fmt::format("the time is not comparable: {} ranks ran on a host with {} {}", ranks, cores,
                    cores == 1 ? "core" : "cores"));
  }
  if (timeline == nullptr) return;
  timeline->begin(distributed::timeline_header(spmd_));
  play_events(report, scale, *timeline);
  timeline->end(result.time_s);
}

}  // namespace loopcast::mpi
