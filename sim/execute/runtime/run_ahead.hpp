// Lets a thread take many small chunks or locks in one turn, between the windows.
//
// Taking each in the order of the threads' clocks needs a switch for each. Inside the windows that
// is done, and shows what each call costs, waiting included. Between them the calls get that cost,
// and threads change only after many.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace loopcast::executing {

class RunAhead {
 public:
  /// Calls between two changes of thread.
  static constexpr int calls_per_check = 64;

  /// A call of this kind was made in order at that time, in a turn that had done so much work.
  void observe(int kind, double at_s, std::uint64_t work, double seconds) {
    if (at_s < settled_s_ || --unsettled_ >= 0) return;
    if (kind >= std::ssize(calls_)) calls_.resize(kind + 1);
    Calls& calls = calls_[kind];
    if (calls.count >= most_remembered)
      calls = {calls.count / 2, calls.work / 2, calls.seconds / 2};
    calls = {calls.count + 1, calls.work + static_cast<double>(work), calls.seconds + seconds};
  }

  /// Whether such calls are well known, and follow each other closely.
  bool suits(int kind) const {
    return kind < std::ssize(calls_) && calls_[kind].count >= fewest_known &&
           calls_[kind].work < most_work * calls_[kind].count;
  }
  /// A thread of such a team has run ahead, to that time. Calls in order will find the threads far
  /// apart, and so meet no queue, until the others have caught up.
  void disturb(int threads, double until_s) {
    unsettled_ = std::int64_t{2} * calls_per_check * threads;
    settled_s_ = std::max(settled_s_, until_s);
  }
  double seconds(int kind) const { return calls_[kind].seconds / calls_[kind].count; }

 private:
  static constexpr double fewest_known = 2048, most_remembered = 8192, most_work = 512;

  struct Calls {
    double count = 0, work = 0, seconds = 0;
  };

  std::int64_t unsettled_ = 0;
  double settled_s_ = 0;
  std::vector<Calls> calls_;  ///< By kind.
};

}  // namespace loopcast::executing
