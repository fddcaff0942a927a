// The fast path: it owns every copy of every cache, and tells when their state repeats.
#include <algorithm>
#include <cassert>
#include <deque>
#include <map>
#include <optional>
#include <utility>

#include "models/cache/memory_system.hpp"
#include "models/cache/nest_stepper.hpp"
#include "models/cache/private_path.hpp"
#include "models/cache/shared_path.hpp"

namespace loopcast::cost {
namespace {

/// Copying and comparing so many bytes of a cache costs less than simulating one access.
constexpr std::uint64_t bytes_per_access = 4;

/// A shorter loop goes to the caches faster as single accesses.
constexpr std::int64_t fewest_stepped_trips = 4;

/// With random replacement, or sets that fill unevenly, it takes about so many times as long to get
/// rid of the old lines.
constexpr double random_fillings = 2, scattered_fillings = 1.4;

/// The lines that coherence acts on; none if it has nothing to do.
std::optional<Blocks> units_of(const Machine& machine, bool several_cores) {
  if (!several_cores || machine.caches.empty()) return {};
  return blocks_of(machine).value_or(
      Blocks{std::countr_zero(static_cast<unsigned>(largest_line(machine)))});
}

/// Whether a write that follows one to the same line can change nothing but the counts of `level`.
bool merges_writes(const CacheLevel& level, const CacheLevel& next) {
  return !level.write_back && !level.write_allocate && next.write_back && next.write_allocate &&
         !next.victim && next.line_bytes >= level.line_bytes;
}

class FastMemory final : public MemorySystem {
 public:
  FastMemory(const Machine& machine, Homes& homes, bool several_cores)
      : machine_(machine),
        homes_(homes),
        several_cores_(several_cores),
        levels_(static_cast<int>(machine.caches.size())),
        private_levels_(several_cores ? private_levels(machine) : levels_),
        blocks_(blocks_of(machine)),
        private_(machine, private_levels_),
        shared_(paths_, private_levels_, units_of(machine, several_cores), homes),
        nest_stepper_(machine, homes.domains(), *this, accesses_) {}

  void select(int core, const Tally& tally) override {
    assert(accesses_.empty());
    if (core >= std::ssize(paths_)) {
      paths_.resize(core + 1);
      private_caches_.resize(core + 1);
      own_copies_.resize(core + 1);
    }
    if (own_copies_[core].empty()) build_path(core);
    core_ = core;
    tally_ = tally;
    shared_.select(core, tally);
    private_.select(private_caches_[core], tally, shared_);
  }

  void walk(std::span<const Stream> streams, std::int64_t trips) override {
    if (levels_ == 0 || trips < fewest_stepped_trips) return MemorySystem::walk(streams, trips);
    accesses_.drain();
    private_.walk(streams, trips);
  }

  void write_around(Request request) override { homes_.serve({&request, 1}, core_, tally_); }
  void walk_nest(Nest nest) override { nest_stepper_.step(nest, tally_); }

  void gather(std::span<const Source> sources, std::int64_t trips) override {
    if (!private_.gathers()) return MemorySystem::gather(sources, trips);
    accesses_.drain();
    private_.gather(sources, trips);
  }

  void finish() override {
    accesses_.drain();
    private_.finish();
  }

  std::uint64_t effort() const override { return private_.effort(); }
  void new_phase() override { shared_.new_phase(); }

  void extend(std::uint64_t end) override {
    if (std::exchange(end_, end) == end) return;
    for (Copy& copy : copies_) copy.cache.extend(end);
  }

  void mark(Mark& mark, std::uint64_t work, bool all_cores) override {
    finish();
    mark.all_cores = all_cores;
    mark.coherence_requests = shared_.coherence_requests();
    mark.placed_pages = homes_.placed_pages();
    const std::vector<int>& watched = all_cores ? all_copies_ : own_copies_[core_];
    mark.copies.resize(watched.size());
    for (std::size_t index = 0; index < watched.size(); ++index) {
      const Copy& copy = copies_[watched[index]];
      Mark::Copy& kept = mark.copies[index];
      kept.changes = copy.cache.changes();
      kept.saved = copy.cache.bytes() * (all_cores ? copies_at_.at(copy.level) : 1) <=
                   work * bytes_per_access;
      if (kept.saved) copy.cache.save(kept.content);
    }
  }

  /// Levels that are back in their old state send the next level the same requests again. Levels
  /// that kept all their lines hit again, and under LRU end up in the same order.
  bool repeats(const Mark& mark) override {
    finish();
    const std::vector<int>& watched = mark.all_cores ? all_copies_ : own_copies_[core_];
    const bool shared = shared_.coherence_requests() != mark.coherence_requests;
    if (watched.size() != mark.copies.size() || homes_.placed_pages() != mark.placed_pages ||
        (shared && !mark.all_cores))
      return false;
    int deepest = shared ? levels_ - 1 : -1;
    const auto changed = [&](std::size_t index) {
      return copies_[watched[index]].cache.changes() != mark.copies[index].changes;
    };
    for (std::size_t index = 0; index < watched.size(); ++index) {
      const int level = copies_[watched[index]].level;
      if (level >= 0 && changed(index)) deepest = std::max(deepest, level);
    }
    for (std::size_t index = 0; index < watched.size(); ++index) {
      const Copy& copy = copies_[watched[index]];
      if (copy.level < 0 ? !changed(index) : copy.level > deepest) continue;
      const Mark::Copy& kept = mark.copies[index];
      if (!kept.saved || !copy.cache.matches(kept.content)) return false;
    }
    return true;
  }

  std::vector<double> turnover() override {
    finish();
    std::vector<double> times;
    for (const int index : own_copies_[core_]) {
      const auto& [cache, level] = copies_[index];
      if (level == first_tlb_level) continue;
      auto lines = static_cast<double>(cache.lines());
      // Old lines stay within reach until they have left the copies above a victim cache too.
      if (level > 0 && machine_.caches[level].victim)
        lines += static_cast<double>(copies_[own_copies_[core_][level - 1]].cache.lines() *
                                     copies_at_[level - 1]) /
                 static_cast<double>(copies_at_[level]);
      if (level > 0 && !machine_.caches[level].lru) lines *= random_fillings;
      if (level > 0 && homes_.frames(level).key != 0) lines *= scattered_fillings;
      times.push_back(static_cast<double>(cache.changes()) / lines);
    }
    return times;
  }

 private:
  static constexpr int tlb_level = -1, first_tlb_level = -2;

  struct Copy {
    Cache cache;
    int level = 0;
  };

  Stage stage_of(int level) const {
    if (level == tlb_level) return Translation::stage(*machine_.tlb, TlbMisses);
    if (level == first_tlb_level)
      return Translation::stage(machine_.tlb->first_level(), FirstTlbMisses);
    const CacheLevel& shape = machine_.caches[level];
    return {
        .sets = shape.sets(),
        .ways = shape.ways,
        .line_shift = std::countr_zero(static_cast<unsigned>(shape.line_bytes)),
        .frames = homes_.frames(level),
        .lru = shape.lru,
        .write_back = shape.write_back,
        .write_allocate = shape.write_allocate,
        .victim = shape.victim,
        .hands_up = shape.victim && (!several_cores_ || level < private_levels_),
        .evicts_clean = level + 1 < levels_ && machine_.caches[level + 1].victim,
        .merges_writes = level + 1 < levels_ && merges_writes(shape, machine_.caches[level + 1]),
        .reports_own = several_cores_ && level < private_levels_,
        .first_field = field_of(level, Misses)};
  }

  int copy_for(int level, int group) {
    const auto [entry, added] =
        numbers_.try_emplace({level, group}, static_cast<int>(copies_.size()));
    if (added) {
      copies_.push_back({Cache(stage_of(level), level < 0 ? std::nullopt : blocks_), level});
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
    private_caches_[core].assign(paths_[core].begin(), paths_[core].begin() + private_levels_);
    if (!machine_.tlb) return;
    for (const int level : {tlb_level, first_tlb_level}) {
      if (level == first_tlb_level && machine_.tlb->first_entries == 0) return;
      own_copies_[core].push_back(copy_for(level, core));
      private_caches_[core].push_back(&copies_[own_copies_[core].back()].cache);
    }
  }

  void take(std::span<const Request> requests) override { private_.take(requests); }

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
  std::vector<std::vector<Cache*>> private_caches_;  ///< By core, as `PrivatePath` takes them.

  PrivatePath private_;
  SharedPath shared_;
  NestStepper nest_stepper_;
  int core_ = 0;
  Tally tally_;
};

}  // namespace

std::unique_ptr<MemorySystem> make_fast_memory(const Machine& machine, Homes& homes,
                                               bool several_cores) {
  return std::make_unique<FastMemory>(machine, homes, several_cores);
}

}  // namespace loopcast::cost
