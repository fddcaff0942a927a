#include "sim/exec/summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "workloads/ir/walk.hpp"

namespace loopcast::exec {
namespace {

struct ArraySum {
  double accesses = 0;
  std::vector<std::uint64_t> counts;
};

/// Of some sites together.
struct Sum {
  std::vector<double> seconds;  ///< As a row of `Books::sites`.
  std::map<std::string, ArraySum> arrays;
};

class Summarizer {
 public:
  Summarizer(const Point& point, const State& state, const Books& books,
             const std::vector<std::string>& causes)
      : point_(point),
        state_(state),
        books_(books),
        causes_(causes),
        threads_(std::max(point.settings.threads, static_cast<int>(state.threads.size()))) {
    for (const auto& [storage, bytes] : state.objects.bytes_by_storage())
      bytes_[state.skeleton.storage[storage].name] += bytes;
  }

  int threads() const { return threads_; }

  void add(Sum& sum, int index) const {
    const cost::Site& site = state_.code.sites[index];
    sum.seconds.resize(Books::FirstCause + causes_.size());
    for (std::size_t column = 0; column < sum.seconds.size(); ++column)
      sum.seconds[column] += books_.sites[index][column];
    for (const cost::Part& part : site.parts) {
      const auto runs = static_cast<double>(*books_.counters[part.counter]);
      for (const skeleton::Step* step : part.steps) {
        if (runs == 0 || !skeleton::is_access(step->op)) continue;
        const skeleton::Reference& reference = state_.skeleton.references[step->detail];
        if (reference.counted) sum.arrays[reference.array].accesses += runs * step->weight;
      }
    }
    for (const int slot : site.slots) {
      const std::span counts(books_.slots[slot], state_.slot_width);
      if (std::ranges::max(counts) == 0) continue;
      auto& totals = sum.arrays[state_.code.arrays[state_.code.slots[slot].array]].counts;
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
                                  field(cost::MemoryWords) * cost::kWordBytes,
                  .remote_bytes = (field(cost::RemoteReads) + field(cost::RemoteWrites)) * line};
    for (int level = 0; level < std::ssize(point_.machine.caches); ++level) {
      counts.misses.push_back(field(cost::field_of(level, cost::Misses)));
      counts.write_backs.push_back(field(cost::field_of(level, cost::WriteBacks)));
    }
    return counts;
  }

  Counts counts_of(const Sum& sum) const {
    ArraySum all{.counts = std::vector<std::uint64_t>(state_.slot_width)};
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
    const double elapsed_s = sum.seconds[Books::Elapsed];
    std::vector<Cause> causes;
    double idle_s = elapsed_s;
    for (std::size_t cause = 0; cause < causes_.size(); ++cause) {
      causes.push_back({causes_[cause], sum.seconds[Books::FirstCause + cause] / threads_});
      idle_s -= causes.back().time_s;
    }
    causes[cost::Serial].time_s += idle_s;
    std::erase_if(causes, [&](const Cause& cause) { return cause.time_s <= 1e-9 * elapsed_s; });
    std::ranges::stable_sort(causes, std::greater(), &Cause::time_s);
    return causes;
  }

  std::vector<LoopResult> loops(const Meter& meter) const {
    const auto& sites = state_.code.sites;
    const auto id_of = [&](int site) { return site > 0 ? sites[site].node->loop.id : -1; };
    std::map<int, LoopResult> loops;
    std::map<int, Sum> sums;
    for (int site = 1; site < std::ssize(sites); ++site) {
      const bool shared = sites[site].node->loop.shared_out;
      const std::uint64_t executions =
          shared ? static_cast<std::uint64_t>(std::round(*books_.shared_executions[site]))
                 : *books_.counters[sites[site].entries];
      if (executions == 0) continue;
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
      loop.parallel |= shared;
      loop.executions += executions;
      loop.iterations += *books_.counters[sites[site].parts.front().counter];
      loop.vector_lanes = std::max(loop.vector_lanes, meter.lanes(site));
    }
    const ir::Program& program = state_.program;
    std::vector<LoopResult> results;
    for (const ir::FoundLoop& found : ir::all_loops(program)) {
      auto entry = loops.extract(found.stmt->loop.id);
      if (entry.empty()) continue;
      LoopResult& loop = results.emplace_back(std::move(entry.mapped()));
      const Sum& sum = sums[loop.id];
      loop.label = found.stmt->loop.label;
      loop.function = program.functions[found.function].name;
      loop.file = program.locate(found.stmt->position).file;
      loop.line = found.stmt->position.line;
      loop.time_s = sum.seconds[Books::Elapsed];
      loop.useful_s = sum.seconds[Books::Useful] / threads_;
      loop.counts = counts_of(sum);
      loop.causes = causes_of(sum);
      loop.arrays = arrays_of(sum);
    }
    return results;
  }

  ThreadResult thread(int number) const {
    if (number >= std::ssize(state_.threads))
      return {.thread = number,
              .core = number % point_.machine.cores,
              .idle_s = books_.clock_s,
              .counts = counts_of(0, {})};
    const double* const row = books_.threads[number];
    const double busy_s = row[Books::Running] + row[Books::Synchronizing] + row[Books::Forking];
    return {.thread = number,
            .core = state_.threads[number].core,
            .useful_s = row[Books::Running],
            .synchronization_s = row[Books::Synchronizing],
            .fork_join_s = row[Books::Forking],
            .idle_s = busy_s > (1 - 1e-9) * books_.clock_s ? 0 : books_.clock_s - busy_s,
            .counts = counts_of(
                *books_.thread_accesses[number],
                {books_.thread_slots[number], static_cast<std::size_t>(state_.slot_width)})};
  }

 private:
  const Point& point_;
  const State& state_;
  const Books& books_;
  const std::vector<std::string>& causes_;
  int threads_;
  std::map<std::string, std::uint64_t> bytes_;
};

}  // namespace

Result summarize(const Point& point, const State& state, const Books& books, const Meter& meter,
                 const Scopes& scopes, const std::vector<std::string>& causes) {
  const Summarizer summarizer(point, state, books, causes);
  Sum all;
  for (int site = 0; site < std::ssize(state.code.sites); ++site) summarizer.add(all, site);
  Result result{.time_s = books.clock_s,
                .counts = summarizer.counts_of(all),
                .causes = summarizer.causes_of(all),
                .loops = summarizer.loops(meter),
                .arrays = summarizer.arrays_of(all)};
  if (result.time_s > 0)
    result.parallel_efficiency =
        std::min(all.seconds[Books::Useful] / summarizer.threads() / result.time_s, 1.0);
  for (const CacheLevel& level : point.machine.caches) result.levels.push_back(level.name);
  for (int number = 0; number < summarizer.threads(); ++number)
    result.threads.push_back(summarizer.thread(number));
  for (std::size_t scope = 0; scope < scopes.list.size(); ++scope) {
    if (*books.scopes[scope] == 0) continue;
    RoutineResult routine{scopes.list[scope].name, *books.scopes[scope],
                          std::vector<double>(summarizer.threads())};
    for (std::size_t number = 0; number < state.threads.size(); ++number)
      routine.useful_s[number] = books.threads[number][Books::FirstScope + scope];
    result.routines.push_back(std::move(routine));
  }
  return result;
}

}  // namespace loopcast::exec
