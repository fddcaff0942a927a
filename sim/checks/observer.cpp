#include "sim/checks/observer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"

namespace loopcast::checks {

using Rule = dependence::Watch::Rule;

Finding Observer::hear(Report report, const std::vector<std::int64_t>& arguments) {
  const int number = static_cast<int>(arguments[0]);
  if (report == Report::Test) {
    if (arguments[1] != 0) return {};
    std::vector<std::string> values;
    for (const auto& term : watches_[number].terms)
      values.push_back(fmt::format("{} is {}", term.first, arguments[2 + values.size()]));
    return {number, join(values, " and ")};
  }
  if (report == Report::Iterate) executions_[number].iteration = arguments[1];
  if (report == Report::Enter || report == Report::Leave)
    executions_[number] = {.running = report == Report::Enter};
  if (report != Report::Touch) return {};
  const Probe& probe = probed_.probes[number];
  for (const auto& [watch, group] : probe.groups) {
    if (!executions_[watch].running) continue;
    const Rule rule = watches_[watch].rule;
    std::string text;
    if (rule == Rule::Unique || rule == Rule::Increasing) {
      text = index(watch, probe, arguments[1], arguments[2]);
    } else if (Place& place = executions_[watch].places[arguments[1]]; rule != Rule::Apart) {
      text = meeting(watch, probe, place);
    } else if (place.group == nullptr) {
      place.group = &group;
    } else if (*place.group != group) {
      const auto [a, b] = std::minmax(*place.group, group);
      text = fmt::format("{} and {} reach the same elements", a, b);
    }
    if (!text.empty()) return {watch, text};
  }
  return {};
}

std::string Observer::index(int watch, const Probe& probe, std::int64_t place, std::int64_t value) {
  std::map<std::int64_t, std::int64_t>& elements = executions_[watch].elements;
  if (watches_[watch].rule == Rule::Unique) {
    const bool repeats = elements.try_emplace(value, place).first->second != place;
    return repeats ? fmt::format("{} finds {} in two elements", probe.text, value) : "";
  }
  const auto own = elements.try_emplace(place, value).first;
  const std::int64_t before = own == elements.begin() ? value : std::prev(own)->second;
  const std::int64_t after = std::next(own) == elements.end() ? value : std::next(own)->second;
  if (before <= value && value <= after) return "";
  return fmt::format("{} finds {} after {}", probe.text, before > value ? value : after,
                     before > value ? before : value);
}

// Iterations run in order, so a place's first read and its last write are witnesses enough.
std::string Observer::meeting(int watch, const Probe& probe, Place& place) {
  const Rule rule = watches_[watch].rule;
  const Visit now{&probe, executions_[watch].iteration};
  const auto is_earlier = [&](const Visit& visit) {
    return visit.probe != nullptr && visit.iteration != now.iteration;
  };
  const bool after_write = is_earlier(place.write) && (probe.reads || rule == Rule::Independent);
  if (after_write || (probe.writes && is_earlier(place.read) && rule != Rule::Private)) {
    const Visit& first = after_write ? place.write : place.read;
    const int counter = watches_[watch].loop->loop.counted->counter;
    return fmt::format("{0} = {1} {2} {3}, and {0} = {4} {5} {6}",
                       probed_.program.variables[counter].name, first.iteration,
                       after_write ? "writes" : "reads", first.probe->text, now.iteration,
                       after_write && probe.reads ? "reads" : "writes",
                       first.probe->text == probe.text ? "it" : "it as " + probe.text);
  }
  if (probe.writes) place.write = now;
  if (probe.reads && place.read.probe == nullptr) place.read = now;
  return "";
}

}  // namespace loopcast::checks
