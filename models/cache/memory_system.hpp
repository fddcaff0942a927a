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

class MemorySystem {
 public:
  MemorySystem() : accesses_([this](std::span<const Request> requests) { take(requests); }) {}
  MemorySystem(const MemorySystem&) = delete;
  MemorySystem& operator=(const MemorySystem&) = delete;
  virtual ~MemorySystem() = default;

  /// Later accesses are this core's. Nothing may be waiting: see `finish`.
  virtual void select(int core, const Tally& tally) = 0;
  void access(Request request) { accesses_.push(request); }
  void access(std::span<const Request> requests) {
    accesses_.drain();
    take(requests);
  }
  /// Sends a line straight to memory.
  virtual void write_around(Request /*request*/) {}
  /// Besides its accesses: this write updates, in place, an element that data have picked.
  virtual void update(Request request) {
    if (updates_ && updates_->lengthens(request >> address_shift))
      ++updates_tally_.of(request)[UpdateLinks];
  }
  /// Later updates count as they would whatever came before.
  void restart_updates() {
    if (updates_) updates_->restart();
  }
  /// Until this is called, and on a core without a window, updates count for nothing.
  void count_updates(int window, const Tally& tally) {
    if (!updates_ && window > 0) updates_.emplace(window);
    updates_tally_ = tally;
  }
  /// `trips` iterations, each of which makes one access of every stream in turn.
  virtual void walk(std::span<const Stream> streams, std::int64_t trips) {
    accesses_.push_iterations(streams, 0, trips);
  }
  virtual void walk_nest(Nest nest);
  /// As `walk`. There may be no more accesses in all than `RequestBuffer::capacity`.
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
  /// The threads have synchronized: a line that changes hands from here on does so anew.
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
/// One access at a time, in the plainest way. It defines the right counts.
std::unique_ptr<MemorySystem> make_reference_memory(const Machine& machine, Homes& homes,
                                                    bool several_cores);
/// It has no caches and counts nothing, but places the pages that are touched.
std::unique_ptr<MemorySystem> make_untimed_memory(Homes& homes);

/// The first levels, which are shared no more widely than the first. Coherence acts below them.
int private_levels(const Machine& machine);
/// Whether the placement of pages decides the sets of this one of the machine's caches. The first
/// is indexed by virtual address.
bool is_scattered(const Machine& machine, const CacheLevel& level);
/// Of the last cache, or a word if there is none.
int largest_line(const Machine& machine);
/// Of the first cache, or a word if there is none.
int first_line(const Machine& machine);
/// Of the first cache; 0 if it has one set.
std::int64_t way_bytes(const Machine& machine);

}  // namespace loopcast::cost
