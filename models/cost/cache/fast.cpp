// The fast path. Events pass through the levels in batches, which gives the reference's counts
// because no level depends on a later one.
#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>

#include "models/cost/cache/directory.hpp"
#include "models/cost/cache/gather_stepper.hpp"
#include "models/cost/cache/line_stepper.hpp"
#include "models/cost/cache/memory_system.hpp"
#include "models/cost/cache/run_stepper.hpp"
#include "models/cost/cache/translation.hpp"

namespace loopcast::cost {
namespace {

/// Copying and comparing so many bytes of a cache costs less than simulating one access.
constexpr std::uint64_t kBytesPerAccess = 4;

/// A single access costs a band as much as taking so many lines as runs saves.
constexpr std::int64_t kLinesPerSingle = 2;
/// The caches change their form once it has cost so many times their private lines.
constexpr std::int64_t kPatience = 2;
constexpr std::size_t kRunsInBatch = 256;
/// Bounds the runs that one walk makes.
constexpr std::int64_t kMostTripsInRuns = 1 << 15;

/// None if the caches differ in their lines, have few sets, or pass writes on.
std::optional<Blocks> blocks_of(const Machine& machine) {
  constexpr int kFewestPlaceBits = 3;
  if (machine.caches.empty() || machine.caches.front().victim) return {};
  const int line = machine.caches.front().line_bytes;
  std::uint64_t sizes = 64 | machine.memory.page_bytes / line;
  for (const CacheLevel& level : machine.caches) {
    if (level.line_bytes != line || !level.write_back || !level.write_allocate ||
        level.ways > Band::kMostWays)
      return {};
    sizes |= level.sets();
  }
  if (std::countr_zero(sizes) < kFewestPlaceBits ||
      machine.memory.page_bytes < static_cast<std::uint64_t>(line))
    return {};
  return Blocks{std::countr_zero(static_cast<unsigned>(line)), std::countr_zero(sizes)};
}

class FastMemory final : public MemorySystem {
 public:
  FastMemory(const Machine& machine, Homes& homes, bool several_cores)
      : machine_(machine),
        homes_(homes),
        several_cores_(several_cores),
        levels_(static_cast<int>(machine.caches.size())),
        private_levels_(private_levels(machine)),
        blocks_(blocks_of(machine)),
        lines_([this](std::span<const Event> events) { descend(events); }) {
    if (machine.tlb) translation_.emplace(*machine.tlb);
    if (levels_ == 0) return;
    const CacheLevel& first = machine.caches.front();
    stepper_.emplace(
        Geometry(first.line_bytes, static_cast<std::int64_t>(first.sets()), first.ways),
        first.write_back && first.write_allocate, lines_);
    if (several_cores) {
      directory_.emplace(
          paths_,
          blocks_.value_or(Blocks{std::countr_zero(static_cast<unsigned>(largest_line(machine)))}));
    }
    if (!blocks_) return;
    run_stepper_.emplace(*blocks_, first.ways);
    in_runs_ = true;
    const CacheLevel& last = machine.caches[private_levels_ - 1];
    patience_ = kPatience * static_cast<std::int64_t>(last.sets()) * last.ways;
    balance_ = patience_ / 4;
  }

  void select(int core, const Tally& tally) override {
    if (core >= std::ssize(paths_)) {
      paths_.resize(core + 1);
      own_copies_.resize(core + 1);
    }
    if (own_copies_[core].empty()) build_path(core);
    core_ = core;
    tally_ = tally;
    if (translation_) translation_->select(copies_[own_copies_[core].back()].cache, tally);
  }

  void walk(std::span<const Stream> streams, std::int64_t trips) override {
    if (!stepper_) return MemorySystem::walk(streams, trips);
    accesses_.drain();
    if (translation_) translation_->walk(streams, trips);
    const std::int64_t stride = run_stepper_ ? run_stepper_->common_stride(streams) : 0;
    if (stride == 0) return stepper_->walk(streams, trips);
    if (trips <= kMostTripsInRuns) return walk_in_step(streams, trips, stride);
    std::vector<Stream> rest(streams.begin(), streams.end());
    for (; trips > 0; trips -= kMostTripsInRuns) {
      walk_in_step(rest, std::min(trips, kMostTripsInRuns), stride);
      for (Stream& stream : rest) stream.address = stream.address_at(kMostTripsInRuns);
    }
  }

  void gather(std::span<const Source> sources, std::int64_t trips) override {
    if (!stepper_ || !stepper_->keeps_writes()) return MemorySystem::gather(sources, trips);
    accesses_.drain();
    if (translation_) translation_->gather(sources, trips);
    step_gather(sources, trips, stepper_->geometry(), lines_);
  }

  void finish() override {
    accesses_.drain();
    lines_.drain();
    descend_runs();
    if (translation_) translation_->finish();
  }

  void new_phase() override {
    if (directory_) directory_->new_phase();
  }

  void extend(std::uint64_t end) override {
    if (std::exchange(end_, end) == end) return;
    for (Copy& copy : copies_) copy.cache.extend(end);
  }

  void mark(Mark& mark, std::uint64_t work, bool all_cores) override {
    finish();
    mark.all_cores = all_cores;
    mark.coherence_events = coherence_events();
    mark.placed_pages = homes_.placed_pages();
    const std::vector<int>& watched = all_cores ? all_copies_ : own_copies_[core_];
    mark.copies.resize(watched.size());
    for (std::size_t index = 0; index < watched.size(); ++index) {
      const Copy& copy = copies_[watched[index]];
      Mark::Copy& kept = mark.copies[index];
      kept.changes = copy.cache.changes();
      kept.saved = copy.cache.bytes() * (all_cores ? copies_at_.at(copy.level) : 1) <=
                   work * kBytesPerAccess;
      if (kept.saved) copy.cache.save(kept.content);
    }
  }

  /// Levels that are back in their old state send the next level the same events again. Levels
  /// that kept all their lines hit again, and under LRU end up in the same order.
  bool repeats(const Mark& mark) override {
    finish();
    const std::vector<int>& watched = mark.all_cores ? all_copies_ : own_copies_[core_];
    const bool shared = coherence_events() != mark.coherence_events;
    if (watched.size() != mark.copies.size() || homes_.placed_pages() != mark.placed_pages ||
        (shared && !mark.all_cores))
      return false;
    int deepest = shared ? levels_ - 1 : -1;
    const auto changed = [&](std::size_t index) {
      return copies_[watched[index]].cache.changes() != mark.copies[index].changes;
    };
    for (std::size_t index = 0; index < watched.size(); ++index) {
      const int level = copies_[watched[index]].level;
      if (level != kTlb && changed(index)) deepest = std::max(deepest, level);
    }
    for (std::size_t index = 0; index < watched.size(); ++index) {
      const Copy& copy = copies_[watched[index]];
      if (copy.level == kTlb ? !changed(index) : copy.level > deepest) continue;
      const Mark::Copy& kept = mark.copies[index];
      if (!kept.saved || !copy.cache.matches(kept.content)) return false;
    }
    return true;
  }

  std::vector<double> turnover() override {
    finish();
    std::vector<double> times;
    for (const int index : own_copies_[core_]) {
      const Cache& cache = copies_[index].cache;
      times.push_back(static_cast<double>(cache.changes()) / static_cast<double>(cache.lines()));
    }
    return times;
  }

 private:
  static constexpr int kTlb = -1;

  struct Copy {
    Cache cache;
    int level = 0;
  };

  std::uint64_t coherence_events() const { return directory_ ? directory_->events() : 0; }

  Stage stage_of(int level) const {
    if (level == kTlb) return translation_->stage();
    const CacheLevel& shape = machine_.caches[level];
    return {.sets = shape.sets(),
            .ways = shape.ways,
            .line_shift = std::countr_zero(static_cast<unsigned>(shape.line_bytes)),
            .write_back = shape.write_back,
            .write_allocate = shape.write_allocate,
            .victim = shape.victim,
            .hands_up = shape.victim && (!several_cores_ || level < private_levels_),
            .evicts_clean = level + 1 < levels_ && machine_.caches[level + 1].victim,
            .reports_own = several_cores_ && level < private_levels_,
            .first_field = field_of(level, Misses)};
  }

  int copy_for(int level, int group) {
    const auto [entry, added] =
        numbers_.try_emplace({level, group}, static_cast<int>(copies_.size()));
    if (added) {
      copies_.push_back({Cache(stage_of(level), level == kTlb ? std::nullopt : blocks_), level});
      copies_.back().cache.extend(end_);
      all_copies_.push_back(entry->second);
      ++copies_at_[level];
    }
    return entry->second;
  }

  void build_path(int core) {
    for (int level = 0; level < levels_; ++level) {
      own_copies_[core].push_back(copy_for(level, core / machine_.caches[level].shared_by));
      paths_[core].push_back(&copies_[own_copies_[core].back()].cache);
    }
    if (translation_) own_copies_[core].push_back(copy_for(kTlb, core));
  }

  void take(std::span<const Event> events) override {
    if (translation_) translation_->take(events);
    if (lines_.empty() && (in_runs_ || 2 * std::ssize(events) > EventBuffer::kCapacity))
      return descend(events);
    std::ranges::copy(events, lines_.reserve(std::ssize(events)));
    lines_.commit(std::ssize(events));
  }

  /// Notes what runs save, in lines, or what single accesses would cost the bands.
  void weigh(std::int64_t gain) {
    balance_ = std::clamp(balance_ + gain, -patience_, patience_);
    if (balance_ == patience_) in_runs_ = true;
    if (balance_ == -patience_) in_runs_ = false;
  }

  void walk_in_step(std::span<const Stream> streams, std::int64_t trips, std::int64_t stride) {
    const std::int64_t lines = trips * std::abs(stride) >> blocks_->line_shift;
    const std::int64_t gain = (lines - 1) * std::ssize(streams);
    if (in_runs_) lines_.drain();
    if (!in_runs_ || !run_stepper_->walk(streams, trips, stride, runs_)) {
      if (!in_runs_) weigh((1 + kLinesPerSingle) * gain);  // They are about to count as singles.
      return stepper_->walk(streams, trips);
    }
    weigh(gain);
    if (runs_.size() >= kRunsInBatch) descend_runs();
  }

  void descend_runs() {
    if (runs_.size() == 0) return;
    if (directory_) directory_->tidy();
    RunList* from = &runs_;
    RunList* to = &onward_runs_;
    const auto pass = [&](auto&& take) {
      take(from->all(), *to);
      from->clear();
      std::swap(from, to);
    };
    for (int level = 0; level < levels_; ++level) {
      pass([&](auto runs, RunList& out) { paths_[core_][level]->take(runs, out, tally_); });
      if (directory_ && level + 1 == private_levels_)
        pass([&](auto runs, RunList& out) { directory_->take(runs, out, core_, tally_); });
    }
    homes_.serve(from->all(), core_, tally_);
    from->clear();
  }

  void descend(std::span<const Event> events) {
    if (blocks_) weigh(-kLinesPerSingle * std::ssize(events));
    if (in_runs_) {
      Run* out = runs_.reserve(events.size());
      for (const Event event : events) *out++ = blocks_->run_of(event);
      runs_.commit(out);
      if (runs_.size() >= kRunsInBatch) descend_runs();
      return;
    }
    descend_runs();
    if (directory_) directory_->tidy();
    const Tally tally = tally_;
    for (int level = 0; level < levels_ && !events.empty(); ++level) {
      std::span<Event> onward = paths_[core_][level]->take(events, onward_[level % 2], tally);

      if (directory_ && level + 1 == private_levels_)
        onward = directory_->take(onward, core_, tally);
      events = onward;
    }
    homes_.serve(events, core_, tally);
  }

  const Machine& machine_;
  Homes& homes_;
  bool several_cores_;
  int levels_;
  int private_levels_;
  std::optional<Blocks> blocks_;
  std::uint64_t end_ = 0;

  std::deque<Copy> copies_;
  std::map<std::pair<int, int>, int> numbers_;  ///< Of the copies, by level and group of cores.
  std::map<int, std::size_t> copies_at_;        ///< By level.
  std::vector<int> all_copies_;
  std::vector<std::vector<int>> own_copies_;  ///< By core: its caches, and then its TLB.
  std::vector<std::vector<Cache*>> paths_;

  EventBuffer lines_;
  std::array<std::vector<Event>, 2> onward_;
  std::optional<LineStepper> stepper_;
  RunList runs_, onward_runs_;  ///< Waiting runs come before waiting lines.
  std::optional<RunStepper> run_stepper_;
  bool in_runs_ = false;
  std::int64_t balance_ = 0, patience_ = 0;
  std::optional<Translation> translation_;
  std::optional<Directory> directory_;
  int core_ = 0;
  Tally tally_;
};

}  // namespace

std::unique_ptr<MemorySystem> make_fast_memory(const Machine& machine, Homes& homes,
                                               bool several_cores) {
  return std::make_unique<FastMemory>(machine, homes, several_cores);
}

}  // namespace loopcast::cost
