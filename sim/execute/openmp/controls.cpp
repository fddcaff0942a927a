// What a program sets and asks of the runtime, by calls or through its environment.
#include <numeric>

#include "common/quantity.hpp"
#include "common/text.hpp"
#include "sim/execute/openmp/openmp.hpp"

namespace loopcast::executing {
namespace {

constexpr int max_levels = 255;

Controls& controls(Execution& run) { return member_of(run).controls; }

int rank(Execution& run) { return member_of(run).rank; }
int team_size(Execution& run) { return member_of(run).region->size(); }
int most_threads(Execution& run) { return controls(run).threads; }
void set_threads(Execution& run, int count) { controls(run).threads = std::max(count, 1); }
int thread_limit(Execution& run) { return run.openmp->thread_limit; }
int level(Execution& run) { return member_of(run).region->level; }
int active_level(Execution& run) { return member_of(run).region->active_level; }
int in_parallel(Execution& run) { return active_level(run) > 0 ? 1 : 0; }
int most_levels(Execution& run) { return controls(run).active_levels; }
void set_levels(Execution& run, int count) { controls(run).active_levels = std::max(count, 0); }
int is_nested(Execution& run) { return most_levels(run) > 1 ? 1 : 0; }
void set_nested(Execution& run, int on) { set_levels(run, on != 0 ? max_levels : 1); }
int is_dynamic(Execution& run) { return controls(run).dynamic ? 1 : 0; }
void set_dynamic(Execution& run, int on) { controls(run).dynamic = on != 0; }

const Member* ancestor(Execution& run, int wanted) {
  const Member* member = &member_of(run);
  while (member != nullptr && member->region->level != wanted) member = member->region->outer;
  return member;
}

int ancestor_rank(Execution& run, int wanted) {
  return ancestor(run, wanted) != nullptr ? ancestor(run, wanted)->rank : -1;
}
int ancestor_size(Execution& run, int wanted) {
  return ancestor(run, wanted) != nullptr ? ancestor(run, wanted)->region->size() : -1;
}

void set_schedule(Execution& run, int kind, int chunk) {
  controls(run).schedule = std::clamp(kind & 0xff, 1, 4);
  controls(run).chunk = std::max(chunk, 0);
}

void get_schedule(Execution& run, int* kind, int* chunk) {
  *kind = controls(run).schedule != 0 ? controls(run).schedule : 2;
  *chunk = controls(run).schedule != 0 ? controls(run).chunk : 1;
}

int binding(Execution& run) { return run.point.settings.bind == Binding::Close ? 3 : 4; }
void cores_of_place(Execution& /*run*/, int place, int* ids) { *ids = place; }
void all_places(Execution& run, int* places) { std::iota(places, places + core_count(run), 0); }

int count_in_variable(const std::string& variable, std::string_view text, int least) {
  const auto number = parse_integer(trim(text));
  if (number && *number >= least && *number <= INT32_MAX) return static_cast<int>(*number);
  throw Error({variable}, "this cannot be " + in_quotes(text),
              "give a whole number from " + std::to_string(least));
}

void read_schedule(std::string_view text, Controls& first) {
  const std::vector<std::string_view> parts = split(text.substr(text.find(':') + 1), ',');
  constexpr std::array<std::string_view, 4> names{"static", "dynamic", "guided", "auto"};
  const auto* const name = std::ranges::find(names, trim(parts[0]));
  if (name == names.end())
    throw Error({"OMP_SCHEDULE"}, in_quotes(parts[0]) + " is not a schedule of OpenMP's",
                "use static, dynamic, guided or auto");
  first.schedule = static_cast<int>(name - names.begin()) + 1;
  if (parts.size() > 1) first.chunk = count_in_variable("OMP_SCHEDULE", parts[1], 1);
}

}  // namespace

/// Only the workload's environment counts, so that a result does not hang on the user's shell.
OpenMp::OpenMp(Execution& run, adaptive::DecisionEvents* events)
    : thread_limit(INT32_MAX), policies(run, events) {
  Controls first{.threads = run.point.settings.threads};
  for (const auto& [name, given] : run.environment) {
    const std::string value = lower_case(trim(given));
    if (name == "OMP_SCHEDULE") read_schedule(value, first);
    if (name == "OMP_THREAD_LIMIT") thread_limit = count_in_variable(name, value, 1);
    if (name == "OMP_NESTED" && value == "true" && first.active_levels == 1)
      first.active_levels = max_levels;
    if (name == "OMP_MAX_ACTIVE_LEVELS") first.active_levels = count_in_variable(name, value, 0);
    if (name != "OMP_NUM_THREADS") continue;
    for (const std::string_view count : split(value, ','))
      threads_by_level.push_back(count_in_variable(name, count, 1));
    first.threads = threads_by_level.front();
    if (first.active_levels == 1) first.active_levels = static_cast<int>(threads_by_level.size());
  }
  Region& outside = regions.emplace_back();
  run.thread().member = &outside.members.emplace_back(Member{&run.thread(), &outside, 0, first});
  run.openmp = this;
}

std::vector<Hook> query_hooks() {
  std::vector<Hook> hooks{hook<rank>("omp_get_thread_num"),
                          hook<team_size>("omp_get_num_threads"),
                          hook<most_threads>("omp_get_max_threads"),
                          hook<set_threads>("omp_set_num_threads"),
                          hook<thread_limit>("omp_get_thread_limit"),
                          hook<level>("omp_get_level"),
                          hook<active_level>("omp_get_active_level"),
                          hook<in_parallel>("omp_in_parallel"),
                          hook<most_levels>("omp_get_max_active_levels"),
                          hook<set_levels>("omp_set_max_active_levels"),
                          constant_hook<max_levels>("omp_get_supported_active_levels"),
                          hook<is_nested>("omp_get_nested"),
                          hook<set_nested>("omp_set_nested"),
                          hook<is_dynamic>("omp_get_dynamic"),
                          hook<set_dynamic>("omp_set_dynamic"),
                          hook<ancestor_rank>("omp_get_ancestor_thread_num"),
                          hook<ancestor_size>("omp_get_team_size"),
                          hook<set_schedule>("omp_set_schedule"),
                          hook<get_schedule>("omp_get_schedule"),
                          hook<binding>("omp_get_proc_bind"),
                          hook<core_count>("omp_get_num_places"),
                          hook<core_count>("omp_get_partition_num_places"),
                          hook<own_core>("omp_get_place_num"),
                          hook<cores_of_place>("omp_get_place_proc_ids"),
                          hook<all_places>("omp_get_partition_place_nums")};
  for (const char* name :
       {"omp_get_cancellation", "omp_get_max_task_priority", "omp_get_num_devices",
        "omp_get_default_device", "omp_set_default_device", "omp_get_device_num",
        "omp_get_initial_device", "omp_get_team_num", "omp_set_num_teams", "omp_pause_resource",
        "omp_pause_resource_all"})
    hooks.push_back(constant_hook(name));
  for (const char* name : {"omp_is_initial_device", "omp_get_num_teams", "omp_get_max_teams",
                           "omp_get_place_num_procs"})
    hooks.push_back(constant_hook<1>(name));
  return hooks;
}

}  // namespace loopcast::executing
