// Describes many iterations of a plain loop by running few of them.
//
// It runs an iteration with each value as a `Linear`, and so learns for how many further iterations
// every branch goes the same way and every address moves in even steps. Such a *span* becomes one
// loop of a `cost::Nest`. The loops inside are taken in the same way, so a test for a boundary
// splits each into a few spans. What moves in no even steps makes spans of one iteration.
#pragma once

#include <vector>

#include "sim/read/nests/linear.hpp"
#include "sim/read/program/process.hpp"

namespace loopcast::reading {

/// `Nests` and the sampler each keep one for a whole run. A series begins with `start`. Each
/// `record` that succeeds is then either committed or ends the series, and changes nothing until
/// `commit`. `place_pages` and `piece` end a series too. The recorder reports no fault of the
/// program's, but fails, so that the interpreter meets the fault in its turn.
class Recorder {
 public:
  struct Span {
    std::int64_t iterations = 0;
    double work = 0;         ///< Of one iteration. It is known even if they did not fit.
    double interpreted = 0;  ///< The instructions that the interpreter would have needed.
  };

  explicit Recorder(Process& process);

  /// The thread is at the head of the loop.
  void start(const LoopCode& loop, Thread& thread);
  /// At most so many iterations, which together do less than so much work; none if it fails.
  Span record(std::int64_t most, double room);
  void commit();
  /// Instructions since `start`.
  std::int64_t effort() const { return effort_; }

  /// In place of a series: has up to so many iterations place their pages, and counts nothing.
  /// Returns how many have. The thread stays where it is.
  std::int64_t place_pages(const LoopCode& loop, Thread& thread, std::int64_t most);

  /// Iterations that follow each other.
  struct Piece {
    /// They are alike in all the conditions that only this loop's counter decides.
    std::int64_t iterations = 0;
    std::int64_t even = 0;  ///< Of those, the first so many do the same in even steps.
  };
  /// In place of a series: the piece that starts so many iterations `ahead` of the present one,
  /// from which so many are `left`.
  Piece piece(const LoopCode& loop, Thread& thread, std::int64_t ahead, std::int64_t left);

 private:
  enum class Purpose { Counts, Pages, Pieces };

  /// One execution of a loop.
  struct Execution {
    const LoopCode* loop = nullptr;
    std::int64_t step = 0;
    std::vector<std::int64_t> guesses;  ///< What the next iteration adds to each carried register.
    std::vector<Linear> heads;          ///< Their values as the open iteration began.
  };

  struct Count {
    int counter = 0;
    int site = -1;  ///< The one that it enters, if any.
    std::uint64_t times = 1;
  };

  /// The furthest access to an array that grows as it is used.
  struct Reach {
    Linear pointer;
    const skeleton::Step* step = nullptr;
  };

  /// How far the records had got when an iteration was opened.
  struct Opening {
    std::size_t items = 0, counts = 0, reaches = 0;
    double work = 0, interpreted = 0;
  };

  Linear& at(int number);
  bool run(const LoopCode& loop);
  bool run_period(int level, std::int64_t period);
  bool perform(const Instruction& one);
  bool access(const Instruction& one);
  /// The prefetcher must go on following a reference across this leap, or not.
  void keep_nearness(const Linear& leap);
  bool enter(const LoopCode& loop);
  bool walk(const LoopCode& loop, std::int64_t trips);
  void classify_streams(const LoopCode& loop, const Opening& opening, std::int64_t trips);
  std::int64_t span(int level, std::int64_t most, double room);
  Opening open(int level, std::int64_t further, std::int64_t period);
  bool carries_evenly(int level);
  void close(int level, const Opening& opening, std::int64_t further);
  void begin(const LoopCode& loop, int level);
  void forget();

  Process& process_;
  Thread* thread_ = nullptr;
  Purpose purpose_ = Purpose::Counts;
  bool is_walking_ = false;
  int depth_ = 0;  ///< The next level.
  std::array<Execution, cost::most_nest_levels> executions_;
  Guards guards_;
  std::int64_t effort_ = 0, most_effort_ = 0;

  std::vector<Linear> values_;  ///< By register.
  std::vector<char> is_used_;
  std::vector<int> used_;

  std::vector<cost::NestItem> items_;
  std::vector<Count> counts_;
  std::vector<Reach> reaches_;
  double work_ = 0, interpreted_ = 0;
  double iteration_work_ = 0;  ///< Of the outermost loop.
};

}  // namespace loopcast::reading
