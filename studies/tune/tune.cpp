#include "studies/tune/tune.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "studies/experiment/input.hpp"
#include "studies/tune/space.hpp"

namespace loopcast::tune {

std::size_t default_budget(std::size_t points) {
  return std::min(points, std::clamp<std::size_t>(points / 5, 24, 200));
}

Tuning tune(Experiment experiment, const Backend& backend, std::size_t budget, RunOptions options) {
  Resolver resolver;
  std::erase_if(experiment.sweep, [](const Document& values) { return values.key == "seed"; });
  const bool by_default = experiment.sweep.empty() && experiment.cases.empty();
  if (by_default) add_default_choices(experiment, resolver);
  const std::vector<PointSpec> specs = expand(experiment);
  const Space space = space_of(experiment, specs);
  budget = std::min(budget > 0 ? budget : default_budget(specs.size()), specs.size());

  // A slip in any value is bad input, even if the search would never have come to it.
  std::vector<std::vector<bool>> checked;
  checked.reserve(space.positions.size());
  for (const auto& levels : space.positions) checked.emplace_back(levels.size());
  for (std::size_t point = 0; point < specs.size() && !by_default; ++point) {
    bool is_new = false;
    for (std::size_t axis = 0; axis < checked.size(); ++axis) {
      is_new = is_new || !checked[axis][space.points[point][axis]];
      checked[axis][space.points[point][axis]] = true;
    }
    if (is_new && !resolver.is_costly(specs[point])) resolver.resolve(specs[point]);
  }

  Tuning tuning{std::move(experiment), specs.size()};
  options.resolver = &resolver;
  options.tolerant = true;
  options.on_progress = nullptr;
  if (options.on_point) {
    options.on_point = [&, outer = options.on_point](std::size_t done, std::size_t) {
      outer(tuning.tried.size() + done, budget);
    };
  }
  const auto time_of = [](const PointResult& point) {
    return point.result.ok ? point.result.time_s : INFINITY;
  };
  const Deadline deadline = options.deadline;
  const auto evaluate = [&](std::span<const std::size_t> indices, Deadline end,
                            std::vector<double>& times) {
    std::vector<PointSpec> batch;
    batch.reserve(indices.size());
    for (const std::size_t index : indices) batch.push_back(specs[index]);
    options.deadline = end;
    for (PointResult& point : run_points(batch, backend, options)) {
      point.index = indices[point.index];
      times.push_back(time_of(point));
      tuning.tried.push_back(std::move(point));
    }
  };
  const Document* seed = specs[0].find("seed");
  search(
      space, budget, seed != nullptr ? seed->as_integer() : 1,
      [&](const std::vector<std::size_t>& indices) {
        std::vector<double> times;
        // The first point runs to its end whatever the time budget, to have something to show.
        const bool is_first = tuning.tried.empty() && deadline.has_budget();
        if (is_first) evaluate(std::span(indices).first(1), {}, times);
        evaluate(std::span(indices).subspan(is_first ? 1 : 0), deadline, times);
        return times;
      },
      deadline.has_budget());
  std::sort(tuning.tried.begin(), tuning.tried.end(), [&](const auto& a, const auto& b) {
    return std::pair(time_of(a), a.index) < std::pair(time_of(b), b.index);
  });
  if (!by_default || tuning.tried.empty()) return tuning;

  // The first point has each setting as the user left it.
  PointSpec plain = specs[0];
  if (const Document* threads = tuning.tried[0].spec->find("threads")) plain.assign(*threads);
  const auto is_plain = [&](const PointResult& point) {
    return choices_of(tuning.experiment, *point.spec) == choices_of(tuning.experiment, plain);
  };
  if (const auto known = std::ranges::find_if(tuning.tried, is_plain);
      known != tuning.tried.end()) {
    tuning.plain_s = known->result.time_s;
  } else {
    options.on_point = nullptr;
    for (const PointResult& point : run_points({plain}, backend, options))
      tuning.plain_s = point.result.time_s;
  }
  return tuning;
}

std::vector<std::string> choices_of(const Experiment& experiment, const PointSpec& spec) {
  std::vector<std::string> choices;
  for (const std::string& key : varied_keys(experiment)) {
    if (const Document* value = spec.find(key))
      choices.push_back(key + "=" + value_as_typed(*value));
  }
  return choices;
}

}  // namespace loopcast::tune
