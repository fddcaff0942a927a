// The time that passes while ranks look for messages that have not come.
#pragma once

#include <algorithm>
#include <cstdint>

namespace loopcast::cluster {

/// A rank that does nothing else would poll millions of times in a second. So it is left for a
/// small share of the time that it has waited, as long as another rank may still send it something.
class Polling {
 public:
  /// Of one rank.
  struct Streak {
    double began_s = -1;  ///< Below 0 if its last call was no vain poll.
  };

  /// One poll takes `poll_s`.
  explicit Polling(double poll_s) : poll_s_(poll_s) {}

  /// Whether the rank has only gone round its loop since its last vain poll.
  static bool is_idle(const Streak& streak, std::uint64_t work) {
    return streak.began_s >= 0 && work <= most_idle_work;
  }

  /// Ranks that are computing now.
  int busy = 0;

  /// Something goes on until then.
  void note_progress(double until_s) {
    quiet_from_s_ = std::max(quiet_from_s_, until_s);
    vain_polls_ = 0;
  }

  /// How long a vain poll takes. A rank `may_skip` even where all is quiet, if it cannot be
  /// counting its polls: it is in a call that waits, or it watches the clock.
  double pause_s(Streak& streak, double now_s, bool is_transferring, bool may_skip) {
    if (streak.began_s < 0) streak.began_s = now_s;
    const bool is_quiet = busy == 0 && now_s > quiet_from_s_ && !is_transferring;
    if (is_quiet && !may_skip) ++vain_polls_;
    has_waited_for_ever_ |=
        vain_polls_ > most_vain_polls ||
        (is_quiet && now_s - std::max(quiet_from_s_, streak.began_s) > longest_quiet);
    return is_quiet && !may_skip ? poll_s_
                                 : std::max(poll_s_, skipped_share * (now_s - streak.began_s));
  }
  bool has_waited_for_ever() const { return has_waited_for_ever_; }

 private:
  static constexpr std::uint64_t most_idle_work = 64, most_vain_polls = 500'000;
  static constexpr double skipped_share = 1.0 / 128, longest_quiet = 3600;

  double poll_s_;
  double quiet_from_s_ = 0;
  std::uint64_t vain_polls_ = 0;
  bool has_waited_for_ever_ = false;
};

}  // namespace loopcast::cluster
