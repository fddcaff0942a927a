// A team's worksharing loops, whose chunks come from the schedules in models/policy, and its
// `single` constructs and reductions.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "models/policy/schedule.hpp"
#include "sim/node/rounds.hpp"
#include "sim/node/team.hpp"

namespace loopcast::node {

/// A worksharing loop, as the program has it.
struct SharedLoop {
  int loop = -1;  ///< Its id.
  std::string_view schedule;
  std::int64_t chunk = 0;  ///< 0 for none.
  std::int64_t iterations = 0;
  bool may_sample = false;  ///< The source can skip rounds of its chunks.
  bool fixed = false;       ///< No setting changes its schedule.
};

/// One execution of a worksharing loop.
struct Sharing {
  int loop = 0;
  std::unique_ptr<policy::Schedule> schedule;
  std::int64_t chunk = 0;
  std::int64_t iterations = 0, dealt = 0, settle_at = 0;
  std::int64_t even_chunk = 0;  ///< The size of all its chunks, if they have one.
  int unfinished = 0;
  int last_taker = -1;
  double started_s = 0;
  std::optional<Rounds> rounds;  ///< If they may be sampled.
};

/// None of these makes a thread wait. Those that threads race for are called in order of time.
class Worksharing {
 public:
  Worksharing(const Point& point, Extrapolation& extrapolation, Statistics& stats, Clocks& clocks,
              Team& team)
      : point_(point), extrapolation_(extrapolation), stats_(stats), clocks_(clocks), team_(team) {}

  /// If set, it makes the schedule of a loop, by id, or gives null to leave that to the settings.
  std::function<std::unique_ptr<policy::Schedule>(int)> own_schedule;

  /// Each thread of the team comes to the loop, and then asks until it gets an empty chunk.
  void share(Thread& thread, const SharedLoop& loop, int site);
  policy::Chunk next_chunk(Thread& thread, int site, std::optional<double> cost_s = {});
  /// Whether the thread's next chunk depends on what the others have done.
  bool chunks_are_shared(const Thread& thread) const;
  /// Whether the thread's loop deals chunks of one size, and has so many more for each thread.
  bool has_rounds_left(const Thread& thread, std::int64_t rounds) const;
  /// Of the loop that the thread is in; null if they cannot be sampled.
  Rounds* rounds(const Thread& thread);

  /// Whether the thread is the first to come.
  bool single(Thread& thread, int site);
  void reduce(const Thread& thread, int variables, int site);

  /// Drops what the schedules have learned.
  void forget() { schedules_.clear(); }
  /// Executions of schedules that select among the others.
  std::uint64_t selections() const { return selections_; }

 private:
  Sharing start(const Thread& thread, const SharedLoop& loop, int site);

  const Point& point_;
  Extrapolation& extrapolation_;
  Statistics& stats_;
  Clocks& clocks_;
  Team& team_;

  std::uint64_t selections_ = 0;
  /// Those under way, by their team and their number in its region.
  std::map<std::pair<const Group*, std::size_t>, Sharing> sharings_;
  /// Those at rest, by loop and chunk.
  std::map<std::pair<int, std::int64_t>, std::unique_ptr<policy::Schedule>> schedules_;
};

}  // namespace loopcast::node
