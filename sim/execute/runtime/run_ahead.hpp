// Lets a thread take many small chunks or locks in one turn, between the windows.
//
// Taking each in the order of the threads' clocks needs a switch for each. Inside the windows that
// is done, and shows what each call costs, waiting included. Between them the calls get that cost,
// and threads change only after many.
#pragma once

#include <cstdint>
#include <vector>

namespace loopcast::executing {

class RunAhead {
 public:
  /// Calls between two changes of thread.
  static constexpr int kCalls = 64;

  /// A call at this site was made in order, in a turn that had done so much work.
  void observe(int site, std::uint64_t work, double seconds) {
    if (--unsettled_ >= 0) return;
    if (site >= std::ssize(calls_)) calls_.resize(site + 1);
    Calls& calls = calls_[site];
    if (calls.count >= kMostRemembered)
      calls = {calls.count / 2, calls.work / 2, calls.seconds / 2};
    calls = {calls.count + 1, calls.work + static_cast<double>(work), calls.seconds + seconds};
  }

  /// Whether the site's calls are well known, and follow each other closely.
  bool suits(int site) const {
    return site < std::ssize(calls_) && calls_[site].count >= kFewestKnown &&
           calls_[site].work < kMostWork * calls_[site].count;
  }
  /// A thread of such a team has run ahead. The next calls in order will find the threads far
  /// apart.
  void disturb(int threads) { unsettled_ = std::int64_t{2} * kCalls * threads; }
  double seconds(int site) const { return calls_[site].seconds / calls_[site].count; }

 private:
  static constexpr double kFewestKnown = 2048, kMostRemembered = 8192, kMostWork = 512;

  struct Calls {
    double count = 0, work = 0, seconds = 0;
  };

  std::int64_t unsettled_ = 0;
  std::vector<Calls> calls_;  ///< By site.
};

}  // namespace loopcast::executing
