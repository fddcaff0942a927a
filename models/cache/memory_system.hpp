// The caches, TLBs and memory of a node, as a running thread sees them. They count; they do not
// time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/cache/homes.hpp"
#include "models/cache/nest.hpp"
#include "models/cache/request_buffer.hpp"
#include "models/core/update_chains.hpp"
#include "platforms/machine.hpp"

namespace loopcast::cost {

/// What the caches held at some moment, as far as was worth keeping.
struct Mark {
  struct Copy {
    std::uint64_t changes = 0;
    bool saved = false;
    std::vector<std::uint64_t> content;
  };

  bool all_cores = false;
  std::uint64_t coherence_requests = 0;
  std::uint64_t placed_pages = 0;
  std::vector<Copy> copies;
};

/// Takes the memory accesses of a node's threads, and counts their misses and traffic. It knows
/// nothing of time: `MemoryModel` turns the counts into seconds afterwards. `node::Node` makes one,
/// with empty caches, through the functions at the end of this file.
///
/// The threads use it one at a time. A thread's time slice has these steps:
/// 1. `extend` announces the highest address that may be used.
/// 2. `select` names the core, and the counters that the slice adds to.
/// 3. `access`, `walk`, `walk_nest` and `gather` describe the accesses in program order.
/// 4. `finish` simulates the accesses that are still buffered.
///
/// The counters are complete only after `finish`, and must stay in place until then. The contents
/// of the caches carry over from one slice to the next. A caller that hopes to skip repetitions of
/// a loop calls `mark` before one repetition and `repeats` after it.
class MemorySystem {
 public:
  MemorySystem() : accesses_([this](std::span<const Request> requests) { take(requests); }) {}
  MemorySystem(const MemorySystem&) = delete;
  MemorySystem& operator=(const MemorySystem&) = delete;
  virtual ~MemorySystem() = default;

  /// Later accesses are made by this core, and are counted in `tally`. The accesses of the core
  /// before it must have been finished.
  virtual void select(int core, const Tally& tally) = 0;
  void access(Request request) { accesses_.push(request); }
  void access(std::span<const Request> requests) {
    accesses_.drain();
    take(requests);
  }
  /// Sends a line straight to memory, as a non-temporal store does.
  virtual void write_around(Request /*request*/) {}
  /// Notes that a write updates an element whose index came from data, as in `h[key[i]]++`. Updates
  /// of the same element have to wait for each other. The access itself is reported separately.
  virtual void update(Request request) {
    if (updates_ && updates_->lengthens(request >> address_shift))
      ++updates_tally_.of(request)[UpdateLinks];
  }
  /// Forgets the earlier updates, so that later ones do not wait for them.
  void restart_updates() {
    if (updates_) updates_->restart();
  }
  /// Starts to count chains of updates in `tally`. A core without an instruction `window` counts
  /// none.
  void count_updates(int window, const Tally& tally) {
    if (!updates_ && window > 0) updates_.emplace(window);
    updates_tally_ = tally;
  }
  /// `trips` iterations, each of which makes one access of every stream in turn.
  virtual void walk(std::span<const Stream> streams, std::int64_t trips) {
    accesses_.push_iterations(streams, 0, trips);
  }
  virtual void walk_nest(Nest nest);
  /// Like `walk`, but a source may list its addresses one by one. There may be no more accesses in
  /// all than `RequestBuffer::capacity`.
  virtual void gather(std::span<const Source> sources, std::int64_t trips) {
    for (std::int64_t at = 0; at < trips; ++at) {
      for (const Source& source : sources) accesses_.push(source.at(at));
    }
  }
  /// Brings the counters up to date.
  virtual void finish() { accesses_.drain(); }
  /// What simulation has cost the host so far, in about nanoseconds. It is counted and
  /// never timed, so that every host samples alike.
  virtual std::uint64_t effort() const { return 0; }
  /// Says that the threads have synchronized. A line that was written before this and then moves to
  /// another core counts as ordinary sharing, and not as false sharing.
  virtual void new_phase() {}
  /// Addresses below `end` may now be used.
  virtual void extend(std::uint64_t /*end*/) {}

  /// Notes the state of the selected core's caches, or of all. Those that cost more to copy than
  /// `work` accesses cost to simulate are only watched for changes.
  virtual void mark(Mark& /*mark*/, std::uint64_t /*work*/, bool /*all_cores*/) {}
  /// Whether the lines touched since the mark, if touched again in the same order, would give the
  /// same counts and leave the state as it is.
  virtual bool repeats(const Mark& /*mark*/) { return false; }

  /// For each of the selected core's caches and its TLB: how often it could have been filled with
  /// the lines that have come into it.
  virtual std::vector<double> turnover() { return {}; }

 protected:
  virtual void take(std::span<const Request> requests) = 0;

  RequestBuffer accesses_;

 private:
  std::optional<UpdateChains> updates_;
  Tally updates_tally_;
};

/// `several_cores` turns coherence on. `machine` and `homes` must outlive the result.
std::unique_ptr<MemorySystem> make_fast_memory(const Machine& machine, Homes& homes,
                                               bool several_cores);
/// Simulates one access at a time, in the plainest way. Its counts define what is right.
std::unique_ptr<MemorySystem> make_reference_memory(const Machine& machine, Homes& homes,
                                                    bool several_cores);
/// Makes a memory system that has no caches and counts nothing, but gives each page that is touched
/// its NUMA domain.
std::unique_ptr<MemorySystem> make_untimed_memory(Homes& homes);

/// How many levels, from the first, are shared by no more cores than the first is. Coherence acts
/// on the requests that leave them.
int private_levels(const Machine& machine);
/// Whether the placement of pages decides the sets of this one of the machine's caches. The first
/// is indexed by virtual address.
bool is_scattered(const Machine& machine, const CacheLevel& level);
/// The line size of the last cache in bytes, or the size of a word if there is no cache.
int largest_line(const Machine& machine);
/// The line size of the first cache in bytes, or the size of a word if there is no cache.
int first_line(const Machine& machine);
/// The size of one way of the first cache; 0 if that cache has only one set.
std::int64_t way_bytes(const Machine& machine);

}  // namespace loopcast::cost
