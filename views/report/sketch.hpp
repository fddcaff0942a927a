// A run's timeline in bounded memory, for the report to draw.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/timeline.hpp"

namespace loopcast::report {

/// The `Timeline` behind a report's chart. The report makes one and runs a point again into it. The
/// run either ends, or is abandoned once the sketch `has_seen` enough, and then `cut_short` takes
/// the place of `end`. After either, `json` gives the data for the page.
///
/// It keeps every interval until there are too many. From then on it keeps only each state's share
/// of equal slices of time.
class Sketch : public Timeline {
 public:
  static constexpr std::size_t most_intervals = 60'000;
  static constexpr int most_lanes = 128;

  void begin(const TimelineHeader& header) override;
  void state(int thread, double begin_s, double end_s, ThreadState state,
             std::span<const std::uint64_t> misses) override;
  void enter(int thread, double time_s, int scope) override;
  void leave(int thread, double time_s, int scope) override;
  void decision(int /*thread*/, double /*time_s*/, const std::string& /*text*/) override {}
  void advance(double /*time_s*/) override {}
  void end(double time_s) override { end_s_ = time_s; }

  /// Whether it has seen so many changes of state.
  bool has_seen(std::size_t changes) const { return intervals_ >= changes; }
  /// Ends it where the run has got to, and marks it as `partial`.
  void cut_short();

  /// `lanes` holds, for each thread, the begin, end and state of one interval after another.
  /// `slice_s` is 0 if they are exact. `scopes` are the first thread's, in order of entry.
  std::string json() const;

 private:
  struct Interval {
    double begin_s = 0, end_s = 0;
    int what = 0;  ///< A state or a scope.
  };
  using Slice = std::array<double, 4>;  ///< Seconds by state.

  void add_to_slices(int thread, const Interval& interval);
  std::vector<Interval> sliced(int thread) const;

  TimelineHeader header_;
  std::vector<std::vector<Interval>> lanes_;
  std::size_t intervals_ = 0;
  std::vector<std::vector<Slice>> slices_;
  double slice_s_ = 1e-9;
  std::vector<Interval> scopes_;
  std::vector<std::size_t> open_scopes_;
  double end_s_ = 0;
  bool partial_ = false;
};

}  // namespace loopcast::report
