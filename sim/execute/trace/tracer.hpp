// Sends the records of an executed program's probes to the caches and the branch predictors.
#pragma once

#include <memory>

#include "models/core/branch_predictor.hpp"
#include "sim/execute/process/arena.hpp"
#include "sim/execute/trace/call_tree.hpp"

namespace loopcast::executing {

/// A loop of streams that has been counted but not yet run, and can be simulated in pieces.
struct PendingLoop {
  Frame* frame = nullptr;
  const probes::Probe* probe = nullptr;
  std::vector<std::uint64_t> record;
  std::int64_t done = 0, left = 0;  ///< Trips.

  std::uint64_t& counter() const {
    return frame->words[frame->function->sites[probe->site].counters + 1];
  }
};

class Tracer {
 public:
  Tracer(const Machine& machine, CallTree& tree, node::State& state, const Arena& arena,
         cost::Homes& homes);

  void select(int core);
  /// Takes the records from `first` up to `end`, but for a loop of streams that is the last, if
  /// there is a `last` to leave it in. Unless it `traces`, it only looks for that. Returns the
  /// frame of the last record.
  Frame* take(const std::uint64_t* first, const std::uint64_t* end, bool traces, PendingLoop* last);
  /// Simulates so many more of its trips.
  void walk(const PendingLoop& loop, std::int64_t trips) {
    walk(*loop.frame, *loop.probe, loop.record.data(), loop.done, trips);
  }
  /// Whether its streams run far past the program's memory, so that it is bound to crash.
  bool runs_wild(const PendingLoop& loop) const;

  /// With that of the caches: see `cost::MemorySystem::effort`.
  double take_effort() {
    const std::uint64_t all = effort_ + state_.memory->effort();
    return static_cast<double>(
        all - std::min(all, std::exchange(taken_effort_, all)));  // The caches may be new.
  }

 private:
  /// A stream that is `Short` moves through neighbouring lines, but ends before a prefetcher finds
  /// it. An access or a short stream is `Striding` if it leaps just as far as it last did.
  enum Way { Followed, Leaping, Piled, Short, Striding, Nontemporal };

  std::uint64_t offset_of(std::uint64_t address) const {
    return address - Arena::kBase < arena_.size() ? address - Arena::kBase : 0;
  }
  Trail* trails_of(Frame& frame) const;
  cost::Event tag_for(Frame& frame, const probes::Probe& probe, int reference, std::uint64_t offset,
                      Way way, double accesses);
  void access(Frame& frame, const probes::Probe& probe, const std::uint64_t* record);
  bool passes_by(const probes::Reference& reference) const {
    return reference.special == probes::Reference::Special::Nontemporal &&
           machine_.memory.nontemporal_cost > 0;
  }
  /// Sends the lines that so many steps of a stream fill straight to memory.
  void write_around(const cost::Stream& stream, std::int64_t steps, int bytes);
  void predict(Frame& frame, const probes::Probe& probe, const std::uint64_t* record);
  void walk(Frame& frame, const probes::Probe& probe, const std::uint64_t* record,
            std::int64_t first, std::int64_t trips);

  const Machine& machine_;
  cost::Homes& homes_;
  cost::Prefetcher prefetcher_;
  CallTree& tree_;
  node::State& state_;
  const Arena& arena_;
  int line_shift_;
  std::int64_t line_, way_bytes_;
  bool follows_leaps_;
  std::vector<std::unique_ptr<cost::BranchPredictor>> predictors_;  ///< By core.
  cost::BranchPredictor* predictor_ = nullptr;
  std::vector<cost::Stream> streams_;
  std::vector<cost::Event> ends_;
  std::uint64_t effort_ = 0, taken_effort_ = 0;
  int core_ = 0;
  std::int64_t unwritten_bytes_ = 0;  ///< Non-temporal ones, which do not yet fill a line.
};

}  // namespace loopcast::executing
