// Sends the records of an executed program's probes to the caches and the branch predictors.
#pragma once

#include <memory>

#include "models/core/branch_predictor.hpp"
#include "sim/execute/trace/references.hpp"

namespace loopcast::executing {

/// A loop of streams that has been counted but not yet run, and can be simulated in pieces.
struct PendingLoop {
  Frame* frame = nullptr;
  const probes::Probe* probe = nullptr;
  std::vector<std::uint64_t> record;
  std::int64_t done = 0, left = 0;  ///< Trips.

  Record as_record() const { return {frame, probe, record.data()}; }
  std::uint64_t& counter() const {
    return frame->words[frame->function->sites[probe->site].counters + 1];
  }
};

/// Decodes the records that an executed program's probes write into a buffer. The `Scheduler` owns
/// one for the whole run.
///
/// At the start of each turn, the scheduler calls `select`. It calls `take` whenever the buffer
/// fills and when the turn ends, and may then reuse the buffer. A loop with regular strides is a
/// single record, which may stand for more work than fits in a turn. `take` can leave such a loop
/// in a `PendingLoop`, which the scheduler then simulates in pieces with `walk`.
class Tracer {
 public:
  /// `followers` are the points that are timed beside this one.
  Tracer(const Point& point, std::span<const Point> followers, CallTree& tree, const Arena& arena);

  /// Later records come from this core. Their accesses go to `memory`, which is null if the turn is
  /// not traced.
  void select(int core, cost::MemorySystem* memory);
  /// Takes the records from `first` up to `end`, but for a loop of streams that is the last, if
  /// there is a `last` to leave it in. Unless it `traces`, it only looks for that. Returns the
  /// frame of the last record.
  Frame* take(const std::uint64_t* first, const std::uint64_t* end, bool traces, PendingLoop* last);
  /// Simulates the next `trips` iterations of the loop. The caller advances `loop.done`.
  void walk(const PendingLoop& loop, std::int64_t trips) {
    walk(loop.as_record(), loop.done, trips);
  }
  /// Whether the loop's streams run far past the program's memory, so that it is bound to crash.
  bool runs_wild(const PendingLoop& loop) const;

  /// What tracing has cost the host since the last call, apart from the caches. The unit is that of
  /// `cost::MemorySystem::effort`.
  std::uint64_t take_effort() { return std::exchange(effort_, 0); }

 private:
  static const std::uint64_t* frame_words(std::uint64_t heading) {
    return pointer_to<std::uint64_t>(heading & ((std::uint64_t{1} << probes::frame_bits) - 1));
  }
  void access(const Record& record, Trail* trails);
  void access_rarely(const probes::Reference& reference, std::uint64_t offset, cost::Request tag);
  /// Sends the lines that so many steps of a stream fill straight to memory.
  void write_around(const cost::Stream& stream, std::int64_t steps, int bytes);
  /// Returns whether the predictor was wrong.
  bool predict(const Record& record);
  void add_streams(const probes::Reference& reference, const References::Walk& walk);
  void walk(const Record& record, std::int64_t first, std::int64_t trips);

  // repetitions.cpp
  /// The two periods before `first` must have been taken. Returns the words that it takes, if any.
  std::int64_t take_periods(const std::uint64_t* first, const std::uint64_t* end,
                            std::int64_t period);
  bool repeats_evenly(const Record& record, std::int64_t period, std::int64_t periods) const;
  std::int64_t read_period(const std::uint64_t* first, std::int64_t period, std::int64_t periods);
  void add_accesses(const Record& record, std::int64_t period, std::int64_t periods);
  void add_loop(const Record& record, std::int64_t period, std::int64_t periods);
  void predict_periods(std::int64_t periods);

  const Machine& machine_;
  CallTree& tree_;
  cost::MemorySystem* memory_ = nullptr;
  const Arena& arena_;
  References references_;
  std::int64_t line_;
  bool finds_periods_;
  std::uint32_t place_ = 0;  ///< See `Recurrence`.
  std::vector<Record> period_;
  std::vector<cost::NestItem> nest_, last_items_;
  std::vector<std::unique_ptr<cost::BranchPredictor>> predictors_;  ///< By core.
  cost::BranchPredictor* predictor_ = nullptr;
  std::vector<cost::Stream> streams_, updates_;
  std::vector<cost::Request> ends_;
  std::uint64_t effort_ = 0;
  int core_ = 0;
  std::int64_t unwritten_bytes_ = 0;  ///< Non-temporal ones, which do not yet fill a line.
};

}  // namespace loopcast::executing
