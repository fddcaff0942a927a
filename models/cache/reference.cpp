// The definition of every count: one access at a time, one level after another, and every other
// cache searched whenever coherence asks.
#include <algorithm>
#include <map>
#include <unordered_set>

#include "models/cache/memory_system.hpp"

namespace loopcast::cost {
namespace {

struct Line {
  std::uint64_t number = 0;
  bool dirty = false;
};

/// The most recently used line comes first.
using Set = std::vector<Line>;

Set::iterator find(Set& set, std::uint64_t number) {
  return std::ranges::find(set, number, &Line::number);
}

class ReferenceMemory final : public MemorySystem {
 public:
  ReferenceMemory(const Machine& machine, Homes& homes, bool several_cores)
      : machine_(machine),
        homes_(homes),
        several_cores_(several_cores),
        levels_(static_cast<int>(machine.caches.size())),
        private_levels_(private_levels(machine)),
        copies_(levels_) {}

  void select(int core, const Tally& tally) override {
    core_ = core;
    tally_ = tally;
    path_.clear();
    for (int level = 0; level < levels_; ++level) {
      const CacheLevel& shape = machine_.caches[level];
      path_.push_back(
          &copies_[level].try_emplace(core / shape.shared_by, shape.sets()).first->second);
    }
  }

  void write_around(Request request) override { homes_.serve({&request, 1}, core_, tally_); }
  void new_phase() override { written_.clear(); }

 private:
  void take(std::span<const Request> requests) override {
    for (const Request request : requests) {
      slot_ = request & slot_mask;
      counters_ = tally_.of(request);
      if (const auto& tlb = machine_.tlb) {
        translate(*tlb, TlbMisses, request >> address_shift);
        if (tlb->first_entries > 0)
          translate(tlb->first_level(), FirstTlbMisses, request >> address_shift);
      }
      send(0, request & kind_mask, request >> address_shift);
    }
  }

  /// Each level sees every access.
  void translate(const Tlb& shape, Field misses, std::uint64_t address) {
    const std::uint64_t page = address / shape.page_bytes;
    std::vector<Set>& sets =
        tlbs_.try_emplace({core_, misses}, shape.entries / shape.ways).first->second;
    Set& set = sets[page % sets.size()];
    if (const auto found = find(set, page); found != set.end()) {
      set.erase(found);
    } else {
      ++counters_[misses];
      if (std::ssize(set) == shape.ways) set.pop_back();
    }
    set.insert(set.begin(), {page});
  }

  void send(int level, Request kind, std::uint64_t address) {
    if (several_cores_ && levels_ > 0 && level == private_levels_) {
      if (kind == read_kind && snoop(address, false)) {
        ++counters_[Transfers];
        kind = transfer_kind;
      }
      if (kind == write_kind) own(address);
    }
    if (level < levels_) return look_up(level, kind, address);
    Request request = address << address_shift | slot_ | kind;
    homes_.serve({&request, 1}, core_, tally_);
  }

  void pass_on(int level, Request kind, std::uint64_t address) {
    if (kind == read_kind || kind == transfer_kind) ++counters_[field_of(level, Misses)];
    if (kind == write_back_kind) ++counters_[field_of(level, WriteBacks)];
    if (kind == write_kind) ++counters_[field_of(level, Throughs)];
    send(level + 1, kind, address);
  }

  void insert(int level, Set& set, Line line) {
    const CacheLevel& shape = machine_.caches[level];
    set.insert(set.begin(), line);
    if (std::ssize(set) <= shape.ways) return;
    const auto way = shape.lru
                         ? set.end() - 1
                         : set.begin() + 1 + random_way(line.number, set[1].number, shape.ways);
    const Line old = *way;
    set.erase(way);
    const bool to_victim = level + 1 < levels_ && machine_.caches[level + 1].victim;
    if (old.dirty || to_victim)
      pass_on(level, old.dirty ? write_back_kind : evict_kind, old.number * shape.line_bytes);
  }

  void look_up(int level, Request kind, std::uint64_t address) {
    const CacheLevel& shape = machine_.caches[level];
    const std::uint64_t number = address / shape.line_bytes;
    Set& set = (*path_[level])[homes_.frames(level).physical(number) % path_[level]->size()];
    const auto found = find(set, number);
    const bool hit = found != set.end();
    const bool was_dirty = hit && found->dirty;
    const bool dirties = (kind == write_kind || kind == write_back_kind) && shape.write_back;
    bool kept = hit;
    if (kind == write_back_kind && !shape.victim) {  // It neither takes a line nor counts as a use.
      if (hit) found->dirty |= dirties;
    } else if (kind == write_back_kind || kind == evict_kind || hit) {
      if (hit) set.erase(found);
      const bool moves_up = shape.victim && (kind == read_kind || kind == transfer_kind) &&
                            !was_dirty && (!several_cores_ || level < private_levels_);
      if (!moves_up) insert(level, set, {number, was_dirty || dirties});
      kept = true;
    } else if (kind == write_kind && (shape.victim || !shape.write_allocate)) {
      ++counters_[field_of(level, Misses)];
      ++counters_[field_of(level, Posted)];
    } else {
      pass_on(level, kind == write_kind ? read_kind : kind, address);
      if (!shape.victim) insert(level, set, {number, dirties});
      kept = true;
    }
    if (kind != write_kind && kind != write_back_kind) return;
    if (!kept || !shape.write_back) return pass_on(level, kind, address);
    if (kind == write_kind && !was_dirty && several_cores_ && level < private_levels_) own(address);
  }

  void own(std::uint64_t address) {
    const bool again = !written_.insert(address / largest_line(machine_)).second;
    if (!snoop(address, true)) return;
    ++counters_[Invalidations];
    if (again) ++counters_[FalseSharing];
  }

  /// Removes, or else cleans, the largest line around `address` in the caches of other cores.
  /// Returns whether there was anything to do.
  bool snoop(std::uint64_t address, bool remove) {
    const std::uint64_t unit = largest_line(machine_);
    bool acted = false;
    for (int level = 0; level < levels_; ++level) {
      const std::uint64_t lines = unit / machine_.caches[level].line_bytes;
      for (auto& [group, sets] : copies_[level]) {
        for (std::uint64_t part = 0; part < lines && &sets != path_[level]; ++part) {
          Set& set =
              sets[homes_.frames(level).physical(address / unit * lines + part) % sets.size()];
          const auto found = find(set, address / unit * lines + part);
          if (found == set.end()) continue;
          acted |= remove || found->dirty;
          found->dirty = false;
          if (remove) set.erase(found);
        }
      }
    }
    return acted;
  }

  const Machine& machine_;
  Homes& homes_;
  bool several_cores_;
  int levels_;
  int private_levels_;
  std::vector<std::map<int, std::vector<Set>>> copies_;     ///< By level and group of cores.
  std::map<std::pair<int, Field>, std::vector<Set>> tlbs_;  ///< By core and level.
  std::unordered_set<std::uint64_t> written_;               ///< In this phase.

  int core_ = 0;
  Tally tally_;
  std::vector<std::vector<Set>*> path_;

  Request slot_ = 0;
  std::uint64_t* counters_ = nullptr;
};

}  // namespace

std::unique_ptr<MemorySystem> make_reference_memory(const Machine& machine, Homes& homes,
                                                    bool several_cores) {
  return std::make_unique<ReferenceMemory>(machine, homes, several_cores);
}

}  // namespace loopcast::cost
