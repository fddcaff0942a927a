// Gives each access of an executed program its slot, by the array that it falls into and by how a
// prefetcher sees it move.
#pragma once

#include "models/cache/memory_system.hpp"
#include "sim/execute/process/arena.hpp"
#include "sim/execute/trace/call_tree.hpp"

namespace loopcast::executing {

/// One record of a probe.
struct Record {
  Frame* frame = nullptr;
  const probes::Probe* probe = nullptr;
  const std::uint64_t* words = nullptr;

  bool is_loop() const { return probe->kind == probes::Probe::Kind::Loop; }
  std::span<const probes::Reference> references() const {
    return std::span(frame->function->references)
        .subspan(probe->first_reference, probe->references);
  }
};

class References {
 public:
  /// What a reference does in some trips of a loop.
  struct Walk {
    cost::Stream stream;
    std::uint64_t highest = 0;  ///< Its address.
  };

  /// `way_bytes` are the least that the first cache has, on all the machines that are timed.
  References(const Machine& machine, std::int64_t way_bytes, CallTree& tree, const Arena& arena)
      : machine_(machine),
        tree_(tree),
        arena_(arena),
        prefetcher_(machine.core.prefetch_reach, machine.core.prefetch_training,
                    cost::first_line(machine)),
        way_bytes_(way_bytes),
        follows_leaps_(machine.core.prefetch_leaps > 0) {}

  /// In the arena; 0 for an address outside it.
  std::uint64_t offset_of(std::uint64_t address) const {
    return address - Arena::base < arena_.size() ? address - Arena::base : 0;
  }
  int array_at(std::uint64_t offset) const { return tree_.array_map.at(offset); }
  bool passes_by(const probes::Reference& reference) const {
    return reference.special == probes::Reference::Special::Nontemporal &&
           machine_.memory.nontemporal_cost > 0;
  }

  /// Those of the frame's references on one core.
  static Trail* trails_of(Frame& frame, int core) {
    if (core >= std::ssize(frame.trails)) [[unlikely]]
      frame.trails.resize(core + 1);
    std::vector<Trail>& own = frame.trails[core];
    if (own.empty()) [[unlikely]]
      own.resize(frame.references.size());
    return own.data();
  }

  /// The tag of one access of the frame's reference `index`, which is made so many `times`.
  [[gnu::always_inline]] cost::Request single(const Record& record,
                                              const probes::Reference& reference, int index,
                                              Trail& trail, std::uint64_t offset,
                                              std::uint64_t times = 1) {
    const std::int64_t leap = std::abs(static_cast<std::int64_t>(offset - trail.last));
    const bool repeats = trail.move_to(offset);
    Way way = Followed;
    if (!prefetcher_.is_near(leap) && !prefetcher_.is_near(leap - reference.reach))
      way = repeats && follows_leaps_ && reference.pattern == cost::Pattern::Scattered ? Striding
                                                                                       : Leaping;
    if (passes_by(reference)) [[unlikely]]
      way = Nontemporal;
    return tag_for(record, reference, index, offset, way, times);
  }

  /// So many steps of a stream from its `first`, which are taken so many `times`.
  Walk walk(const Record& record, int index, Trail& trail, std::int64_t first, std::int64_t steps,
            std::uint64_t times = 1);

 private:
  /// A stream that is `Short` moves through neighbouring lines, but ends before a prefetcher finds
  /// it. An access or a short stream is `Striding` if it leaps just as far as it last did.
  enum Way { Followed, Leaping, Piled, Short, Striding, Nontemporal };

  [[gnu::always_inline]] cost::Request tag_for(const Record& record,
                                               const probes::Reference& reference, int index,
                                               std::uint64_t offset, Way way,
                                               std::uint64_t accesses) {
    ReferenceState& state = record.frame->references[index];
    const int array = array_at(offset);
    int slot = state.slots[way];
    if (array != state.array || slot < 0) [[unlikely]]
      slot = find_slot(record, index, array, way);
    tree_.slot_accesses[slot] += accesses * reference.elements;
    return slot * cost::next_slot | reference.writes;
  }
  int find_slot(const Record& record, int index, int array, Way way);

  const Machine& machine_;
  CallTree& tree_;
  const Arena& arena_;
  cost::Prefetcher prefetcher_;
  std::int64_t way_bytes_;
  std::int64_t pile_bytes_ = 0;  ///< Of the stream in hand; see `cost::Slot`.
  bool follows_leaps_;
};

inline bool updates(const probes::Reference& reference) {
  using Special = probes::Reference::Special;
  return reference.special == Special::UpdatesInteger || reference.special == Special::UpdatesReal;
}

}  // namespace loopcast::executing
