// Each thread's time.
#pragma once

#include <cassert>
#include <cstdint>
#include <span>
#include <vector>

#include "common/timeline.hpp"
#include "models/memory/sharing.hpp"
#include "sim/node/meter.hpp"
#include "sim/node/statistics.hpp"

namespace loopcast::node {

/// Threads first `run` as if each had the machine to itself. `settle` then lets the memory traffic
/// of all that time compete, delays the threads accordingly, and reports to the timeline. A barrier
/// ends a *phase*: the team settles the clocks and calls `restart`. Times count from the start of
/// the phase, so that a phase that repeats orders its threads in exactly the same way.
class Clocks {
 public:
  Clocks(const Machine& machine, const cost::Homes& homes, Source& source, const Roster& roster,
         const Extrapolation& extrapolation, Statistics& stats, Waivers& waivers, bool use_engine);

  Timeline* timeline = nullptr;
  int routine = -1;  ///< The scope of the innermost one, unless the sites say.
  /// In a shorter phase, bandwidth is shared by formula, which costs far less than the engine.
  double shortest_played_s = 0;
  bool shared_by_formula = false;  ///< That has held some thread up.

  void grow(int threads) { tracks_.resize(std::max<std::size_t>(tracks_.size(), threads)); }
  double now(int thread) const { return tracks_[thread].now_s; }
  void run(int thread, const Segment& segment, std::span<std::uint64_t> domain_bytes);
  /// Time that is not the program's own work.
  void spend(int thread, double seconds, int site, int cause, ThreadState state);
  void cross(int thread, int scope, bool enters);
  /// The thread leaves the scopes that its sites have put it in.
  void leave_scopes(int thread) { move_to(thread, {}); }
  /// The thread starts on other work, whose traffic must not be averaged with the last.
  void new_flow(int thread) { tracks_[thread].open = false; }

  /// Whether so much waits for the timeline that it is time to settle.
  bool overdue() const { return waiting_items_ > most_waiting_items; }
  void settle();
  /// Moves a settled clock. Nothing is recorded.
  void set(int thread, double now_s) {
    assert(tracks_[thread].pieces.empty());
    tracks_[thread].now_s = tracks_[thread].settled_s = now_s;
  }
  /// A thread that was idle starts at this time. The team must be settled.
  void start(int thread, double now_s) {
    set(thread, now_s);
    tracks_[thread].reported_s = now_s;
  }
  /// How long the thread has run without learning what the others' traffic has cost it.
  double unsettled_s(int thread) const { return now(thread) - tracks_[thread].settled_s; }
  /// Starts a new phase. The team must be settled, and all at one time.
  void restart();

 private:
  static constexpr std::size_t most_waiting_items = 1 << 16;

  /// What makes one `cost::Flow`.
  struct Piece {
    double seconds = 0, running_s = 0;
    cost::Needs needs;
    std::vector<Segment::Share> shares;
  };

  /// For the timeline: a state, or else the entry or exit of `scope`.
  struct Item {
    std::size_t piece = 0;
    double seconds = 0;
    ThreadState state = ThreadState::Idle;
    std::vector<std::uint64_t> misses;
    int scope = -1;
    bool enters = false;
  };

  struct Track {
    double now_s = 0;
    double settled_s = 0;   ///< When its first piece begins.
    double reported_s = 0;  ///< When its first item begins.
    std::vector<Piece> pieces;
    bool open = false;
    std::vector<Item> items;
    std::vector<int> scopes;  ///< Those that its sites have put it in.
  };

  Piece& piece(int thread, std::size_t domain_counters);
  void record_thread(int thread, double seconds, ThreadState state, int site);
  void record_site(int thread, int site, int cause, double seconds, ThreadState state);
  void move_to(int thread, std::span<const int> scopes);
  void show(int thread, const Segment& segment);
  void add_item(int thread, Item item);
  void delay(int thread, const Piece& piece, const cost::Flow& flow);
  std::vector<cost::Lane> compete();
  void report(int thread, const cost::Lane* lane);

  const Machine& machine_;
  cost::Resources resources_;
  Source& source_;
  const Roster& roster_;
  const Extrapolation& extrapolation_;
  Statistics& stats_;
  Waivers& waivers_;
  bool use_engine_;
  std::vector<Track> tracks_;
  std::size_t waiting_items_ = 0;
};

}  // namespace loopcast::node
