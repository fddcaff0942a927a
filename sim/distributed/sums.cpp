#include "sim/distributed/sums.hpp"

#include <algorithm>
#include <functional>

#include "common/counters.hpp"

namespace loopcast::distributed {
namespace {

class Adder {
 public:
  Adder(double weight, double time_share)
      : counts_(static_cast<std::uint64_t>(static_cast<std::int64_t>(weight))),
        times_(weight * time_share) {}

  void add(Result& sum, const Result& part) const {
    sum.time_s += times_ * part.time_s;
    add(sum.counts, part.counts);
    sum.flops += weight() * part.flops;
    if (sum.guesses.empty()) sum.guesses = part.guesses;
    add_each(sum.causes, part.causes, &Cause::name);
    add_each(sum.loops, part.loops, &LoopResult::id);
    add_each(sum.arrays, part.arrays, &ArrayResult::name);
    add_each(sum.threads, part.threads, &ThreadResult::thread);
    add_each(sum.tasks, part.tasks, &TaskResult::line);
  }

 private:
  double weight() const { return static_cast<double>(static_cast<std::int64_t>(counts_)); }

  template <class Row, class Key>
  void add_each(std::vector<Row>& sums, const std::vector<Row>& parts, Key Row::* key) const {
    for (const Row& part : parts) {
      auto sum = std::ranges::find(sums, part.*key, key);
      if (sum == sums.end()) {
        sum = sums.insert(sum, part);
        Adder(-1, 1).add(*sum, part);  // Only what names it is left.
      }
      add(*sum, part);
    }
  }

  void add(Counts& sum, const Counts& part) const {
    sum.accesses += counts_ * part.accesses;
    for (const auto levels : {&Counts::misses, &Counts::write_backs}) {
      (sum.*levels).resize(std::max((sum.*levels).size(), (part.*levels).size()));
      for (std::size_t at = 0; at < (part.*levels).size(); ++at) {
        (sum.*levels)[at] += counts_ * (part.*levels)[at];
      }
    }
    for (const Counter& counter : counters) sum.*counter.member += counts_ * part.*counter.member;
  }

  void add(Cause& sum, const Cause& part) const { sum.time_s += times_ * part.time_s; }
  void add(ArrayResult& sum, const ArrayResult& part) const { add(sum.counts, part.counts); }
  void add(TaskResult& sum, const TaskResult& part) const { sum.tasks += counts_ * part.tasks; }

  void add(LoopResult& sum, const LoopResult& part) const {
    sum.operations.add(part.operations, weight());
    sum.executions += counts_ * part.executions;
    sum.iterations += counts_ * part.iterations;
    sum.time_s += times_ * part.time_s;
    sum.useful_s += times_ * part.useful_s;
    add(sum.counts, part.counts);
    add_each(sum.causes, part.causes, &Cause::name);
    add_each(sum.arrays, part.arrays, &ArrayResult::name);
  }

  void add(ThreadResult& sum, const ThreadResult& part) const {
    for (const auto time : {&ThreadResult::useful_s, &ThreadResult::synchronization_s,
                            &ThreadResult::fork_join_s, &ThreadResult::idle_s}) {
      sum.*time += times_ * part.*time;
    }
    add(sum.counts, part.counts);
  }

  std::uint64_t counts_;  ///< Negative modulo 2^64, which still adds up.
  double times_;
};

void sort_rows(std::vector<Cause>& causes, std::vector<ArrayResult>& arrays, double time_s) {
  std::erase_if(causes, [&](const Cause& cause) { return cause.time_s <= 1e-12 * time_s; });
  std::ranges::stable_sort(causes, std::greater(), &Cause::time_s);
  std::ranges::stable_sort(arrays, std::greater(), [](const ArrayResult& array) {
    return std::vector(array.counts.misses.rbegin(), array.counts.misses.rend());
  });
}

}  // namespace

void add_result(Result& sum, const Result& part, double weight, double time_share) {
  Adder(weight, time_share).add(sum, part);
}

void sort_result(Result& result) {
  sort_rows(result.causes, result.arrays, result.time_s);
  for (LoopResult& loop : result.loops) sort_rows(loop.causes, loop.arrays, loop.time_s);
}

}  // namespace loopcast::distributed
