#include "studies/experiment/runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "common/digest.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "studies/experiment/shared_runs.hpp"
#include "studies/experiment/sweep.hpp"
#include "views/results/json.hpp"
#include "views/trace/trace_file.hpp"

namespace loopcast {
namespace {

constexpr double seconds_to_stop = 5;
/// Results hold the text of each file that has a loop with so much of the time.
constexpr double least_listed_share = 0.01;

PointResult identify(const Point& point) {
  return {.machine = point.machine.name,
          .workload = point.workload.name,
          .params = point.workload.params,
          .threads = point.settings.threads,
          .result = {.method = point.workload.executed ? "execute" : "read"}};
}

/// The program's notes, then the run's, each once.
std::vector<std::string> all_notes(const Point& point, const Result& result) {
  std::vector<std::string> notes;
  for (const auto* source : {&point.workload.program.notes, &result.notes}) {
    for (const std::string& note : *source) {
      if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(note);
    }
  }
  return notes;
}

void take_result(const Point& point, Result result, PointResult& outcome) {
  result.method = outcome.result.method;
  result.notes = all_notes(point, result);
  outcome.result = std::move(result);
}

/// One line, without its end.
std::string report_of(const PointResult& outcome, const std::string& key) {
  std::string text = encode(outcome);
  text.pop_back();
  return (outcome.result.ok ? key : "failed") + ' ' + text;
}

void add_inputs(Resolver& resolver, const PointSpec& spec, PointResult& point) {
  point.inputs = resolver.describe(spec);
  const Workload& workload = resolver.workload(spec);
  point.sources.assign(workload.program.files.at(0).text.empty() ? 0 : 1,
                       workload.program.files.front());
  for (const LoopResult& loop :
       workload.executed ? point.result.loops : std::vector<LoopResult>()) {
    const auto is_its = [&](const ir::SourceFile& file) {
      return std::filesystem::absolute(file.name).lexically_normal() ==
             std::filesystem::absolute(loop.file).lexically_normal();
    };
    const auto known = std::ranges::find_if(point.sources, is_its);
    if (known != point.sources.end()) known->name = loop.file;
    const bool is_wanted = known == point.sources.end() &&
                           loop.time_s >= least_listed_share * point.result.time_s &&
                           !loop.file.starts_with("/usr/");
    if (is_wanted && !file_digest(loop.file).empty())
      point.sources.push_back({loop.file, read_text_file(loop.file)});
  }
}

}  // namespace

// What this loads, the points' processes inherit. Past the resolver's room for programs, each
// process parses its own, in parallel, and a bad one fails only that point.
Sweep::Sweep(const std::vector<PointSpec>& specs, const Backend& backend, const RunOptions& options,
             const SweepOptions& sweep)
    : specs_(specs),
      backend_(backend),
      options_(options),
      sweep_(sweep),
      resolver_(options.resolver != nullptr ? *options.resolver : own_resolver_),
      journal_(sweep.journal != nullptr ? *sweep.journal : own_journal_),
      keyed_(sweep.journal != nullptr || sweep.ranks != nullptr || sweep.shard),
      reuses_(sweep.journal != nullptr && options.trace.empty() && options.kept_files.empty()),
      records_(specs.size()) {
  for (std::size_t index = 0; index < specs.size(); ++index) {
    if (sweep.shard && !sweep.shard->has(index)) continue;
    chosen_.push_back(index);
    if (!options.trace.empty()) {
      check_trace_path(numbered_trace_path(options.trace, index, specs.size()));
    }
  }
  std::string content = sweep.backend;
  for (std::size_t index = 0; index < specs.size(); ++index) {
    check(index);
    content += specs[index].case_name + '\0' + records_[index].digest;
    for (const Document& setting : specs[index].settings) {
      if (records_[index].digest.empty()) content += digest_of(setting);
    }
    if (options.on_point) options.on_point(0, specs.size());
  }
  id_ = digest_of(content).substr(0, 16);

  for (const std::size_t index : chosen_) {
    PointRecord& record = records_[index];
    if (reuses_ && !record.digest.empty()) {
      record.result = saved_result(key_of(record.digest), specs[index]);
      if (!record.result) record.failure = journal_.value(limited_key(index));
    }
    finished_ += record.result || !record.failure.empty() ? 1 : 0;
  }
}

void Sweep::check(std::size_t index) {
  if (resolver_.is_costly(specs_[index])) return;
  try {
    records_[index].is_executed = resolver_.resolve(specs_[index]).workload.executed.has_value();
    if (keyed_) records_[index].digest = resolver_.digest(specs_[index]);
  } catch (const Error& error) {
    if (!options_.tolerant) throw;
    records_[index].failure = one_line(error);
  }
}

/// Only a run shows which files a program reads, so the key cannot hold them.
std::optional<Journal::Place> Sweep::saved_result(const std::string& key, const PointSpec& spec) {
  const auto saved = journal_.find(key);
  if (!saved || !resolver_.workload(spec).executed) return saved;
  PointResult point;
  decode(journal_.read(*saved), point);
  const auto is_same = [](const auto& file) { return file_digest(file.first) == file.second; };
  return std::ranges::all_of(point.result.files_read, is_same) ? saved : std::nullopt;
}

std::string Sweep::key_of(const std::string& digest) const { return digest + '-' + sweep_.backend; }

/// A point that passed a limit would pass it again, unless the limit changes. Any other failure
/// may have come from outside, so it is not saved.
std::string Sweep::limited_key(std::size_t index) const {
  const Limits limits = limits_of(index);
  return fmt::format("{}-{}-{}", key_of(records_[index].digest), limits.time_s,
                     limits.memory_bytes);
}

Limits Sweep::limits_of(std::size_t index) const {
  Limits limits;
  const Document* time = specs_[index].find("time_limit");
  const Document* memory = specs_[index].find("memory_limit");
  // A timed backend applies the time limit itself, to each process that it times.
  if (time != nullptr && !options_.timed) limits.time_s = parse_time(time->as_text(), time->where);
  if (memory != nullptr) limits.memory_bytes = parse_size(memory->as_text(), memory->where);
  // An executed program keeps to them by itself, and then says where it was.
  if (records_[index].is_executed) {
    limits.time_s += limits.time_s > 0 ? seconds_to_stop : 0;
    limits.memory_bytes = 0;
  }
  return limits;
}

/// In the point's process. The key is of what that has read, in case a file has changed meanwhile.
std::string Sweep::run_point(std::size_t index) {
  const PointSpec& spec = specs_[index];
  const bool read_here = resolver_.is_costly(spec);
  Point point = resolver_.resolve(spec);
  const std::string key = key_of(keyed_ ? resolver_.digest(spec) : "");
  PointResult outcome = identify(point);
  if (const auto saved = reuses_ && read_here ? saved_result(key, spec) : std::nullopt) {
    decode(journal_.read(*saved), outcome);
  } else {
    if (options_.edit) options_.edit(index, point);
    const auto trace = options_.trace.empty()
                           ? nullptr
                           : open_trace(numbered_trace_path(options_.trace, index, specs_.size()));
    const std::string kept = options_.kept_files.empty() || specs_.size() == 1
                                 ? options_.kept_files
                                 : fmt::format("{}/{}", options_.kept_files, index + 1);
    take_result(point,
                backend_(point, {trace.get(), specs_.size() == 1 ? options_.on_progress : nullptr,
                                 options_.show_output, kept}),
                outcome);
    if (point.settings.learned_threads || (point.settings.all_threads && options_.timed))
      outcome.threads = std::max<int>(1, std::ssize(outcome.result.threads));
  }
  if (options_.describe && read_here) add_inputs(resolver_, spec, outcome);
  return report_of(outcome, key);
}

/// In a process of its own. It gives a line for each point, which is empty if that has no result.
std::string Sweep::run_together(const std::vector<std::size_t>& indices) {
  std::vector<Point> points;
  points.reserve(indices.size());
  for (const std::size_t index : indices) points.push_back(resolver_.resolve(specs_[index]));
  std::string lines;
  for (std::size_t at = 0; std::optional<Result>& result : run_shared(points, options_.describe)) {
    PointResult outcome = identify(points[at]);
    if (result && result->ok) {
      take_result(points[at], std::move(*result), outcome);
      lines += report_of(outcome, key_of(records_[indices[at]].digest));
    }
    lines += '\n';
    ++at;
  }
  return lines;
}

bool Sweep::is_wanted(std::size_t index) const {
  return (!sweep_.shard || sweep_.shard->has(index)) && !records_[index].result &&
         records_[index].failure.empty();
}

/// Results wait in the journal and not in memory, since a small parent forks faster.
void Sweep::save(std::size_t index, std::string_view report) {
  std::optional<Journal::Place>& place = records_[index].result;
  const std::size_t gap = report.find(' ');
  const std::string key(report.substr(0, gap));
  const std::string_view text = report.substr(gap + 1);
  place = journal_.find(key);
  if (!place || journal_.read(*place) != text) place = journal_.append(key, text);
  ++finished_;
}

std::vector<std::size_t> Sweep::finish(const ForkPool::Finished& job) {
  const ForkedResult& outcome = job.result;
  std::vector<std::size_t> left;
  if (job.index >= specs_.size()) {
    const std::vector<std::string_view> lines = split(outcome.value, '\n');
    for (std::size_t at = 0; const std::size_t index : shared_runs_[job.index - specs_.size()]) {
      const std::string_view line = outcome.ok() ? lines[at++] : "";
      if (is_wanted(index)) line.empty() ? left.push_back(index) : save(index, line);
    }
    return left;
  }
  if (outcome.error && specs_.size() == 1 && !options_.tolerant) throw Error(*outcome.error);
  if (outcome.ok()) {
    save(job.index, outcome.value);
    return left;
  }
  PointRecord& record = records_[job.index];
  record.failure = outcome.error ? one_line(*outcome.error) : outcome.failure;
  if (job.passed_limit) journal_.append(limited_key(job.index), record.failure);
  ++finished_;
  return left;
}

void Sweep::run() {
  if (options_.may_share && options_.trace.empty() && options_.kept_files.empty() &&
      !options_.show_output)
    shared_runs_ = find_shared_runs(specs_, resolver_, options_.may_share);
  const Work work{
      id_, options_.jobs, options_.timed,
      [&](ForkPool& pool, std::size_t index) {
        if (index < specs_.size())
          return pool.start(index, [&] { return run_point(index); }, limits_of(index));
        pool.start(index, [&] { return run_together(shared_runs_[index - specs_.size()]); }, {});
      },
      options_.deadline};
  if (sweep_.ranks != nullptr && sweep_.ranks->rank() > 0) return serve(work, *sweep_.ranks);
  std::deque<std::size_t> queue;
  std::vector<bool> is_shared(specs_.size());
  for (std::size_t job = specs_.size(); const std::vector<std::size_t>& indices : shared_runs_) {
    if (std::ranges::any_of(indices, std::bind_front(&Sweep::is_wanted, this)))
      queue.push_back(job);
    for (const std::size_t index : indices) is_shared[index] = true;
    ++job;
  }
  for (const std::size_t index : chosen_) {
    if (is_wanted(index) && !is_shared[index]) queue.push_back(index);
  }
  const std::size_t saved = finished_;
  dispatch(
      work, std::move(queue), sweep_.ranks,
      [&](const ForkPool::Finished& job) {
        std::vector<std::size_t> left = finish(job);
        if (options_.on_point) options_.on_point(finished_ - saved, chosen_.size() - saved);
        return left;
      },
      sweep_.on_idle ? sweep_.on_idle : [] {});
}

std::vector<PointResult> Sweep::results() {
  std::vector<PointResult> points;
  points.reserve(finished_);
  for (const std::size_t index : chosen_) {
    const PointRecord& record = records_[index];
    if (!record.result && record.failure.empty()) continue;
    const PointSpec& spec = specs_[index];
    PointResult& point = points.emplace_back();
    if (record.result) decode(journal_.read(*record.result), point);
    try {
      if (!resolver_.is_costly(spec)) {
        if (!record.result) point = identify(resolver_.resolve(spec));
        if (options_.describe) add_inputs(resolver_, spec, point);
      }
    } catch (const Error&) {
      if (!options_.tolerant) throw;
    }
    point.spec = std::make_shared<const PointSpec>(spec);
    point.index = index;
    if (record.result) continue;
    point.result.ok = false;
    point.result.failure = record.failure;
  }
  return points;
}

std::vector<PointResult> run_points(const std::vector<PointSpec>& specs, const Backend& backend,
                                    const RunOptions& options) {
  const SweepOptions plain;
  Sweep sweep(specs, backend, options, plain);
  sweep.run();
  return sweep.results();
}

}  // namespace loopcast
