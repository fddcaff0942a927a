#include "studies/policies/allocation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/cache.hpp"
#include "common/process.hpp"
#include "platforms/machine_file.hpp"
#include "studies/experiment/knowledge_file.hpp"
#include "studies/experiment/resolve.hpp"
#include "studies/experiment/settings.hpp"
#include "studies/policies/executed.hpp"
#include "studies/policies/features.hpp"
#include "studies/policies/learning.hpp"
#include "workloads/adaptive/regions.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"

namespace loopcast::adaptive {
namespace {

using Categories = std::vector<policy::Category>;

struct Teacher {
  const char* workload;
  int dimensions;  ///< Its iterations are `per_point` times N to this power.
  double per_point;
};

/// Catalog workloads that are bound in different ways, and cheap to simulate.
constexpr std::array teachers{Teacher{"daxpy", 1, 1},    Teacher{"matvec", 2, 1},
                              Teacher{"softplus", 1, 8}, Teacher{"matmul", 3, 1},
                              Teacher{"dot", 1, 1},      Teacher{"convolution", 2, 9}};

Document setting(const std::string& key, Document value) {
  value.key = key;
  return value;
}

/// The teachers take turns at sizes from 2^6 to 2^21 iterations, each √2 times the last.
Experiment training_for(const Machine& machine, const Settings& settings) {
  const auto text = [](const std::string& key, const auto& value) {
    return setting(key, Document::scalar(fmt::format("{}", value)));
  };
  Experiment experiment{
      .set = {setting("machine", describe(machine)), text("REPEAT", 3),
              text("bind", settings.bind == Binding::Close ? "close" : "spread"),
              text("pool", settings.pool == ThreadPool::Kept ? "kept" : "per-loop")}};
  if (settings.cflags) experiment.set.push_back(text("cflags", *settings.cflags));
  for (int half_power = 12; half_power <= 42; ++half_power) {
    const Teacher& teacher = teachers[half_power % teachers.size()];
    const double size =
        std::pow(std::exp2(half_power / 2.0) / teacher.per_point, 1.0 / teacher.dimensions);
    experiment.cases.push_back(
        {.settings = {text("workload", teacher.workload), text("N", std::lround(size))}});
  }
  return experiment;
}

Categories trained_on_catalog(Machine machine, const Settings& settings, int cores) {
  machine.cores = std::min(machine.cores, cores);
  const Experiment experiment = training_for(machine, settings);
  const std::string key = Resolver().digest(expand(experiment).back());
  const std::string path = cache_folder("knowledge") / (key + ".yaml");
  // The points of a sweep wait here for whichever of them trains first.
  update_knowledge(path, [&](KnowledgeFile& file) {
    if (file.contains(machine.name)) return;

    Lessons lessons = learn_from(
        experiment, {}, [&](const auto& specs, const Backend& backend, Resolver& resolver) {
          return run_points(specs, backend, {.jobs = usable_cores(), .resolver = &resolver});
        });
    if (!lessons.failures.empty()) {
      throw Error({}, "training on the catalog failed: " + lessons.failures[0],
                  "set `knowledge` to a file from `loopcast learn`");
    }
    add_examples(file[machine.name], lessons.examples.begin()->second);
  });
  // As written, so that the first run decides just as later ones do.
  return read_knowledge(path).begin()->second;
}

Categories from_file(const std::string& path, const std::string& machine, Plan& plan) {
  const KnowledgeFile file = read_knowledge(path);
  if (const auto own = file.find(machine); own != file.end()) return own->second;
  if (file.size() == 1) {
    plan.notes.push_back(
        fmt::format("{} was learned on {}, not on {}", path, file.begin()->first, machine));
    return file.begin()->second;
  }
  throw Error({path}, "nothing in this file was learned on " + machine,
              "add to it with `loopcast learn`");
}

struct Teams {
  ir::ExprPtr count;
  int most = 1;
  std::string text;
};

/// One team, or for a region of several sizes a choice that it makes as it starts.
Teams teams_for(const RegionFeatures& region, const policy::Knowledge& knowledge, int cores) {
  Teams teams;
  int last = 0;
  for (const auto& [least, features] : region.by_size.empty()
                                           ? std::vector<SizedFeatures>{{0, *region.features}}
                                           : region.by_size) {
    const int threads = knowledge.choose(features, cores);
    if (std::exchange(last, threads) == threads) continue;
    teams.most = std::max(teams.most, threads);
    if (!teams.count) {
      teams.count = ir::make_integer(threads);
      teams.text = std::to_string(threads);
      continue;
    }
    teams.count = ir::make_conditional(comparison(region.size, ir::Operator::GreaterEqual, least),
                                       ir::make_integer(threads), teams.count);
    teams.text += fmt::format("; {} from size {}", threads, least);
  }
  return teams;
}

}  // namespace

void allocate_threads(Point& point, Plan& plan, const Target& target) {
  const std::vector<RegionFeatures> found = features_of(point);
  if (std::ranges::none_of(found, [](const auto& region) { return region.features.has_value(); })) {
    plan.notes.emplace_back(
        "threads=learned found no parallel region whose team is free to choose");
    return;
  }
  Settings& settings = point.settings;
  const int cores =
      std::min(max_threads, target.is_native() ? target.host_cores : point.machine.cores);
  const std::string machine = target.is_native() ? host_name : point.machine.name;
  if (settings.knowledge.empty()) {
    plan.notes.push_back(fmt::format(
        "thread counts were learned from simulations of the catalog on {}", point.machine.name));
  }
  const policy::Knowledge knowledge(policy::Method::Rescaled,
                                    settings.knowledge.empty()
                                        ? trained_on_catalog(point.machine, settings, cores)
                                        : from_file(settings.knowledge, machine, plan));
  const std::vector<Region> regions =
      point.build ? std::vector<Region>() : find_regions(point.workload.program);
  const std::vector<ExecutedRegion> executed =
      point.build ? executed_regions(point) : std::vector<ExecutedRegion>();
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (!found[index].features) continue;
    const Teams teams = teams_for(found[index], knowledge, cores);
    if (point.build) {
      plan.regions[executed[index].loops.front()].threads = teams.most;
    } else {
      regions[index].stmt->directive.thread_count = teams.count;
    }
    settings.threads = std::max(settings.threads, teams.most);
    plan.settled.push_back({found[index].label, "threads=learned", teams.text});
  }
}

}  // namespace loopcast::adaptive
