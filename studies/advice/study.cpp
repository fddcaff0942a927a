#include "studies/advice/study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/quantity.hpp"
#include "common/text.hpp"
#include "sim/read/cost_trial.hpp"
#include "studies/experiment/input.hpp"

namespace loopcast::advice {
namespace {

/// A loop is also tried alone if it has this share of what all the loops lose.
constexpr double least_share_alone = 0.25;
constexpr std::size_t most_simulations_as_read = 32;

std::string key_of(const Remedy& remedy) {
  std::string key = join(remedy.sets, "\n") + (remedy.edit ? '\0' + remedy.text : "");
  for (const rewrite::Edit& edit : remedy.edits)
    key += fmt::format("\n{} {} {}", edit.begin, edit.end, edit.text);
  return key;
}

/// Its shared-out loops that may have a race.
std::ptrdiff_t doubtful_loops(const Workload& workload) {
  return std::ranges::count_if(dependence::analyze_loops(workload), [](const auto& report) {
    return !report.race.empty() ||
           (report.marked && report.verdict > dependence::Verdict::Reduction);
  });
}

}  // namespace

Study::Study(Variant variant, Result result, Backend backend, RunOptions options,
             std::size_t most_simulations)
    : variant_(std::move(variant)),
      backend_(std::move(backend)),
      options_(std::move(options)),
      most_simulations_(most_simulations),
      point_(options_.resolver->resolve(spec())) {
  variant_.make_edits(point_);
  results_[""] = std::move(result);
  options_.tolerant = true;
  options_.describe = false;
}

int Study::line_bytes() const {
  return point_.machine.caches.empty() ? 64 : point_.machine.caches.back().line_bytes;
}

const dependence::LoopReport* Study::verdict(int loop) {
  if (!verdicts_) verdicts_ = dependence::analyze_loops(point_.workload);
  const auto found = std::find_if(verdicts_->begin(), verdicts_->end(),
                                  [&](const auto& report) { return report.loop == loop; });
  return found == verdicts_->end() ? nullptr : &*found;
}

dependence::Analysis& Study::analysis() {
  if (!analysis_)
    analysis_ = std::make_unique<dependence::Analysis>(written(), dependence::Scope::File);
  return *analysis_;
}

const std::optional<rewrite::GccRemarks>& Study::by_gcc(const rewrite::Revision& revision) {
  const auto [entry, is_new] = by_gcc_.try_emplace(revision.text());
  if (is_new) entry->second = rewrite::ask_gcc(point_, revision.text());
  return entry->second;
}

bool Study::is_safe(const rewrite::Edits& edits) {
  if (edits.empty()) return false;
  try {
    const Workload& edited = options_.resolver->workload(variant_.with({.edits = edits}).spec);
    if (edited.program.files[0].text.find("omp") == std::string::npos) return true;
    const std::ptrdiff_t doubtful = doubtful_loops(edited);
    return doubtful == 0 || doubtful <= doubtful_loops(written());
  } catch (const Error&) {
    return false;
  }
}

std::unique_ptr<Study> Study::as_read() const {
  if (!is_executed() || method_of(spec()) != Method::Auto || !spec().program.input.empty() ||
      point_.settings.ranks.count > 1)
    return nullptr;
  const Variant read = variant_.with({.sets = {"method=read"}});
  try {
    if (reading::is_slow_to_read(options_.resolver->resolve(read.spec))) return nullptr;
  } catch (const Error&) {
    return nullptr;
  }
  std::vector<PointResult> run = run_points({read.spec}, backend_, options_);
  if (run.empty() || !run[0].result.ok) return nullptr;
  return std::make_unique<Study>(read, std::move(run[0].result), backend_, options_,
                                 std::max(most_simulations_, most_simulations_as_read));
}

std::vector<Result> Study::simulate(const std::vector<Remedy>& remedies) {
  std::vector<const Remedy*> untried;
  std::vector<Variant> variants;
  std::vector<PointSpec> specs;
  std::set<std::string> keys;
  for (const Remedy& remedy : remedies) {
    if (simulations() + untried.size() >= most_simulations_ || options_.deadline.has_passed())
      break;
    if (has_simulated(remedy) || !keys.insert(key_of(remedy)).second) continue;
    Variant variant = variant_.with(remedy);
    if (!remedy.edits.empty() && by_gcc() && !by_gcc(variant.revision)) {
      results_[key_of(remedy)] = Result{.ok = false};  // The reader lets more pass than a compiler.
      continue;
    }
    untried.push_back(&remedy);
    specs.push_back(variants.emplace_back(std::move(variant)).spec);
  }
  RunOptions options = options_;
  options.edit = [&](std::size_t index, Point& point) { variants[index].make_edits(point); };
  for (PointResult& point : run_points(specs, backend_, options)) {
    point.result.time_s += untried[point.index]->adds_s;
    results_[key_of(*untried[point.index])] = std::move(point.result);
  }
  std::vector<Result> results;
  results.reserve(remedies.size());
  for (const Remedy& remedy : remedies)
    results.push_back(has_simulated(remedy) ? results_.at(key_of(remedy)) : Result{.ok = false});
  return results;
}

bool Study::has_simulated(const Remedy& remedy) const { return results_.contains(key_of(remedy)); }

std::vector<Loops> Study::losing(Causes causes, double share) const {
  Loops all;
  double lost_s = 0;
  for (const LoopResult& loop : result().loops) {
    const double time_s = time_in(loop.causes, causes);
    if (threads() == 1 || !loop.parallel || time_s < share * loop.time_s ||
        time_s < least_gain / 10 * result().time_s)
      continue;
    all.push_back(&loop);
    lost_s += time_s;
  }
  if (lost_s < least_gain * result().time_s) return {};
  std::stable_sort(all.begin(), all.end(), [&](auto* a, auto* b) {
    return time_in(a->causes, causes) > time_in(b->causes, causes);
  });
  std::vector<Loops> groups;
  for (const LoopResult* loop : all) {
    const double own_s = time_in(loop->causes, causes);
    if (own_s >= least_gain * result().time_s && own_s >= least_share_alone * lost_s)
      groups.push_back({loop});
  }
  if (all.size() > 1) groups.push_back(all);
  return groups;
}

std::string Study::loss_in_words(const std::string& what, const Loops& loops, Causes causes) const {
  double lost_s = 0, time_s = 0;
  for (const LoopResult* loop : loops) {
    lost_s += time_in(loop->causes, causes);
    time_s += loop->time_s;
  }
  return fmt::format("{} takes {} of the {} {} on {} threads", what, percent(lost_s, time_s),
                     loops.size() > 1 ? fmt::format("{} loops'", loops.size()) : "loop's",
                     format_time(time_s), threads());
}

}  // namespace loopcast::advice
