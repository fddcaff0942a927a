#include "validation/native/policies.hpp"

#include <fmt/core.h>

#include <map>

#include "models/policy/dealer.hpp"
#include "validation/host/compiler.hpp"
#include "workloads/adaptive/tested_loop.hpp"

namespace loopcast::native {
namespace {

using Numbers = std::vector<double>;

template <class T>
T at(const Numbers& numbers, std::size_t index) {
  return static_cast<T>(static_cast<std::int64_t>(numbers.at(index)));
}

/// The embedded files all lie in one folder.
std::string flattened(std::string_view source) {
  std::string text(source);
  for (const std::string_view folder : {"\"models/policy/schedules/", "\"models/policy/"}) {
    for (std::size_t found = 0; (found = text.find(folder, found)) != std::string::npos;) {
      text.replace(found, folder.size(), "\"");
    }
  }
  return text;
}

std::vector<policy::Call> calls_of(const Report& report) {
  std::vector<policy::Call> calls;
  for (const Numbers& row : report.all("call")) {
    const std::uint64_t inputs = at<std::uint64_t>(row, 4) << 32 | at<std::uint64_t>(row, 5);
    calls.push_back({.site = at<int>(row, 0),
                     .time_s = row[1],
                     .conditions = {at<std::int64_t>(row, 2), at<int>(row, 3), inputs, row.at(6)},
                     .verdict = at<policy::Verdict>(row, 8)});
    if (row[7] >= 0) calls.back().choice = at<std::int64_t>(row, 7);
  }
  return calls;
}

}  // namespace

ir::Program native_program(const Point& point) {
  ir::Program program = point.workload.program;
  if (has_policies(point)) adaptive::redirect_marked_accesses(program);
  return program;
}

std::vector<std::string> policy_objects(bool steers) {
  // One translation unit builds several times as fast as a dozen.
  std::map<std::string, std::string> texts;
  for (const EmbeddedFile& file : policy_sources()) {
    const bool unused = file.name == "allocation.cpp" || file.name == "cross_validation.cpp" ||
                        (file.name == "steering.cpp" && !steers);
    if (unused) continue;
    texts[file.name.ends_with(".cpp") ? "library.cpp" : std::string(file.name)] +=
        flattened(file.text);
  }
  std::vector<EmbeddedFile> files;
  files.reserve(texts.size());
  for (const auto& [name, text] : texts) files.push_back({name, text});
  return {compile(files, {"library.cpp", "-std=c++20", "-O2", "-fPIC", "-w", "-c"}), "-lstdc++",
          "-lm"};
}

std::string encode_sites(const adaptive::Plan& plan) {
  std::string text = std::to_string(plan.sites.size());
  for (const policy::DecisionPoint& site : plan.sites) {
    text += fmt::format(" {} {} {} {}", static_cast<int>(site.kind), site.base_s, site.guard,
                        site.choices.size());
    for (const std::int64_t choice : site.choices) text += fmt::format(" {}", choice);
  }
  return text;
}

std::optional<std::string> replay(const adaptive::Plan& plan, const Report& report) {
  const auto name = [&](int site) {
    return fmt::format("{} for loop {}", plan.labels.at(site).policy, plan.labels[site].loop);
  };
  const std::vector<policy::Call> calls = calls_of(report);
  if (const auto index = policy::first_divergence(plan.sites, calls))
    return name(calls[*index].site);

  policy::Controller controller(plan.sites, [] { return 0.0; });
  std::map<int, std::optional<policy::Dealer>> dealers;
  for (const Numbers& row : report.all("deal")) {
    const int site = at<int>(row, 0);
    if (!dealers[site]) dealers[site].emplace(controller.schedule(site));
    const policy::Chunk chunk = dealers[site]->next(
        {at<int>(row, 1), at<int>(row, 2), at<std::int64_t>(row, 3), row.at(4)});
    if (chunk.begin != at<std::int64_t>(row, 5) || chunk.end != at<std::int64_t>(row, 6))
      return name(site);
  }
  return std::nullopt;
}

std::vector<policy::Record> decisions_of(const adaptive::Plan& plan, const Report& report) {
  if (const auto differing = replay(plan, report)) {
    throw NativeFailure(*differing + " decides otherwise when its observations are replayed");
  }
  std::vector<policy::Record> records;
  for (const Numbers& row : report.all("decision")) {
    records.push_back({.site = at<int>(row, 0),
                       .choice = {at<std::int64_t>(row, 1), at<policy::Phase>(row, 2)},
                       .verdict = at<policy::Verdict>(row, 3),
                       .time_s = row.at(4),
                       .executions = at<std::uint64_t>(row, 5),
                       .iterations = at<std::uint64_t>(row, 6),
                       .elapsed_s = row.at(7)});
  }
  return records;
}

}  // namespace loopcast::native
