#include "sim/node/summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace loopcast::node {
namespace {

struct ArraySum {
  double accesses = 0;
  std::vector<std::uint64_t> counts;
};

/// Of some sites together.
struct Sum {
  std::vector<double> seconds;  ///< As a row of `Statistics::sites`.
  std::map<std::string, ArraySum> arrays;
  Operations operations;
};

class Summarizer {
 public:
  Summarizer(const Point& point, Source& source, const Roster& roster, const Statistics& stats,
             const std::vector<std::string>& causes)
      : point_(point),
        source_(source),
        roster_(roster),
        stats_(stats),
        causes_(causes),
        threads_(std::max(point.settings.threads, static_cast<int>(roster.threads.size()))),
        bytes_(source.array_bytes()) {
    for (int site = 0; site < std::ssize(source.sites); ++site)
      tallies_.push_back(source.sites[site].timed ? source.tally(site, stats) : SiteTally{});
    for (int site = 0; site < std::ssize(source.sites); ++site)
      operations_.push_back(operations_at(site));
  }

  int threads() const { return threads_; }

  void add(Sum& sum, int index) const {
    const Site& site = source_.sites[index];
    sum.seconds.resize(Statistics::FirstCause + causes_.size());
    if (!site.timed) return;
    sum.operations.add(operations_[index]);
    for (std::size_t column = 0; column < sum.seconds.size(); ++column)
      sum.seconds[column] += stats_.sites[index][column];
    for (const auto& [array, accesses] : tallies_[index].accesses)
      sum.arrays[array].accesses += accesses;
    for (const int slot : site.slots) {
      const std::span counts(stats_.slots[slot], slot_width(point_.machine));
      if (std::ranges::max(counts) == 0) continue;
      auto& totals = sum.arrays[source_.arrays[source_.slots[slot].array]].counts;
      totals.resize(counts.size());
      std::ranges::transform(totals, counts, totals.begin(), std::plus());
    }
  }

  Counts counts_of(double accesses, std::span<const std::uint64_t> fields) const {
    const auto field = [&](int index) { return fields.empty() ? 0 : fields[index]; };
    const std::uint64_t line = cost::largest_line(point_.machine);
    Counts counts{.accesses = static_cast<std::uint64_t>(std::round(accesses)),
                  .tlb_misses = field(cost::TlbMisses),
                  .invalidations = field(cost::Invalidations),
                  .cache_to_cache = field(cost::Transfers),
                  .false_sharing = field(cost::FalseSharing),
                  .memory_bytes = (field(cost::MemoryReads) + field(cost::MemoryWrites)) * line +
                                  field(cost::MemoryWords) * cost::word_bytes,
                  .remote_bytes = (field(cost::RemoteReads) + field(cost::RemoteWrites)) * line};
    for (int level = 0; level < std::ssize(point_.machine.caches); ++level) {
      counts.misses.push_back(field(cost::field_of(level, cost::Misses)));
      counts.write_backs.push_back(field(cost::field_of(level, cost::WriteBacks)));
    }
    return counts;
  }

  Counts counts_of(const Sum& sum) const {
    ArraySum all{.counts = std::vector<std::uint64_t>(slot_width(point_.machine))};
    for (const auto& [name, array] : sum.arrays) {
      all.accesses += array.accesses;
      std::ranges::transform(array.counts, all.counts, all.counts.begin(), std::plus());
    }
    return counts_of(all.accesses, all.counts);
  }

  /// The worst has the misses that would take longest, one after another.
  std::vector<ArrayResult> arrays_of(const Sum& sum) const {
    std::vector<ArrayResult> arrays;
    for (const auto& [name, array] : sum.arrays) {
      const auto bytes = bytes_.find(name);
      arrays.push_back({name, bytes == bytes_.end() ? 0 : bytes->second,
                        counts_of(array.accesses, array.counts)});
    }
    const Machine& machine = point_.machine;
    const auto badness = [&](const ArrayResult& array) {
      double seconds =
          machine.tlb ? static_cast<double>(array.counts.tlb_misses) * machine.tlb->miss_s : 0;
      for (std::size_t level = 0; level < machine.caches.size(); ++level) {
        const double latency_s = level + 1 < machine.caches.size()
                                     ? machine.caches[level + 1].latency_s
                                     : machine.memory.latency_s;
        seconds += static_cast<double>(array.counts.misses[level]) * latency_s;
      }
      return std::pair(seconds, array.counts.accesses);
    };
    std::ranges::stable_sort(arrays, std::greater(), badness);
    return arrays;
  }

  /// Threads outside the team are idle, which counts as serial time.
  std::vector<Cause> causes_of(const Sum& sum) const {
    const double elapsed_s = sum.seconds[Statistics::Elapsed];
    std::vector<Cause> causes;
    double idle_s = elapsed_s;
    for (std::size_t cause = 0; cause < causes_.size(); ++cause) {
      causes.push_back({causes_[cause], sum.seconds[Statistics::FirstCause + cause] / threads_});
      idle_s -= causes.back().time_s;
    }
    causes[cost::Serial].time_s += idle_s;
    std::erase_if(causes, [&](const Cause& cause) { return cause.time_s <= 1e-9 * elapsed_s; });
    std::ranges::stable_sort(causes, std::greater(), &Cause::time_s);
    return causes;
  }

  std::vector<LoopResult> loops() const {
    const auto& sites = source_.sites;
    const auto id_of = [&](int site) { return sites[site].loop; };
    std::map<int, LoopResult> loops;
    std::map<int, Sum> sums;
    for (int site = 1; site < std::ssize(sites); ++site) {
      const SiteTally& tally = tallies_[site];
      if (!tally.ran) continue;
      std::set<int> around;
      int parent = -1;
      for (int outer = site; outer > 0; outer = sites[outer].parent) {
        if (id_of(outer) >= 0 && around.insert(id_of(outer)).second) add(sums[id_of(outer)], site);
        if (parent < 0 && id_of(outer) != id_of(site)) parent = id_of(outer);
      }
      if (id_of(site) < 0) continue;
      LoopResult& loop =
          loops.try_emplace(id_of(site), LoopResult{.id = id_of(site), .parent = parent})
              .first->second;
      for (const int outer : around) {
        if (outer != loop.id && std::ranges::count(loop.outer_loops, outer) == 0)
          loop.outer_loops.push_back(outer);
      }
      loop.parallel |= tally.parallel;
      loop.executions += tally.executions;
      loop.iterations += tally.iterations;
      loop.vector_lanes = std::max(loop.vector_lanes, tally.lanes);
    }
    std::vector<LoopResult> results;
    for (const SourceLoop& found : source_.loops()) {
      auto entry = loops.extract(found.id);
      if (entry.empty()) continue;
      LoopResult& loop = results.emplace_back(std::move(entry.mapped()));
      const Sum& sum = sums[loop.id];
      loop.label = found.label;
      loop.function = found.function;
      loop.file = found.file;
      loop.line = found.line;
      loop.time_s = sum.seconds[Statistics::Elapsed];
      loop.useful_s = sum.seconds[Statistics::Useful] / threads_;
      loop.counts = counts_of(sum);
      loop.causes = causes_of(sum);
      loop.arrays = arrays_of(sum);
      loop.operations = sum.operations;
      if (loop.vector_lanes == 1) loop.why_scalar = found.why_scalar;
    }
    return results;
  }

  ThreadResult thread(int number, double time_s) const {
    if (number >= std::ssize(roster_.threads))
      return {.thread = number,
              .core = number % point_.machine.cores,
              .idle_s = time_s,
              .counts = counts_of(0, {})};
    const double* const row = stats_.threads[number];
    const double busy_s =
        row[Statistics::Running] + row[Statistics::Synchronizing] + row[Statistics::Forking];
    return {.thread = number,
            .core = roster_.threads[number]->core,
            .useful_s = row[Statistics::Running],
            .synchronization_s = row[Statistics::Synchronizing],
            .fork_join_s = row[Statistics::Forking],
            .idle_s = busy_s > (1 - 1e-9) * time_s ? 0 : time_s - busy_s,
            .counts = counts_of(*stats_.thread_accesses[number],
                                {stats_.thread_slots[number],
                                 static_cast<std::size_t>(slot_width(point_.machine))})};
  }

 private:
  Operations operations_at(int index) const {
    const Site& site = source_.sites[index];
    if (!site.timed || !tallies_[index].has_cost) return {.flops = tallies_[index].flops};
    std::vector<std::uint64_t> runs{*stats_.counters[site.entries]};
    for (const Part& part : site.parts) runs.push_back(*stats_.counters[part.counter]);
    if (std::ranges::max(runs) == 0) return {};
    const Machine& machine = point_.machine;
    const cost::CoreTime core = cost::core_time(source_.cost(index, machine), machine.core, runs);
    Operations done{tallies_[index].flops, core.divider_s, core.mispredictions, core.draws,
                    core.allocations,      core.frees};
    for (const int slot : site.slots) {
      if (!machine.caches.empty() && cost::has_long_stride(source_.slots[slot].pattern))
        done.strided_misses +=
            static_cast<double>(stats_.slots[slot][cost::field_of(0, cost::Misses)]);
    }
    return done;
  }

  const Point& point_;
  Source& source_;
  const Roster& roster_;
  const Statistics& stats_;
  const std::vector<std::string>& causes_;
  int threads_;
  std::map<std::string, std::uint64_t> bytes_;
  std::vector<SiteTally> tallies_;      ///< By site.
  std::vector<Operations> operations_;  ///< By site.
};

}  // namespace

Result summarize(const Point& point, Source& source, const Roster& roster, const Statistics& stats,
                 const std::vector<std::string>& causes) {
  const Summarizer summarizer(point, source, roster, stats, causes);
  Sum all;
  for (int site = 0; site < std::ssize(source.sites); ++site) summarizer.add(all, site);
  const bool all_timed = std::ranges::all_of(source.sites, &Site::timed);
  Result result{.time_s = all_timed ? stats.clock_s : all.seconds[Statistics::Elapsed],
                .counts = summarizer.counts_of(all),
                .flops = std::round(all.operations.flops),
                .causes = summarizer.causes_of(all),
                .loops = summarizer.loops(),
                .arrays = summarizer.arrays_of(all)};
  if (result.time_s > 0)
    result.parallel_efficiency =
        std::min(all.seconds[Statistics::Useful] / summarizer.threads() / result.time_s, 1.0);
  for (const CacheLevel& level : point.machine.caches) result.levels.push_back(level.name);
  for (int number = 0; number < summarizer.threads(); ++number)
    result.threads.push_back(summarizer.thread(number, result.time_s));
  for (std::size_t scope = 0; scope < source.scopes.size(); ++scope) {
    if (*stats.scopes[scope] == 0) continue;
    RoutineResult routine{source.scopes[scope].name, *stats.scopes[scope],
                          std::vector<double>(summarizer.threads())};
    for (std::size_t number = 0; number < roster.threads.size(); ++number)
      routine.useful_s[number] = stats.threads[number][Statistics::FirstScope + scope];
    result.routines.push_back(std::move(routine));
  }
  return result;
}

}  // namespace loopcast::node
