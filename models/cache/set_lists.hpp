// A loop's accesses, sorted by the set of the first cache that each falls into. The lists are kept
// for the next execution, which often touches the same lines: those of the next column, say.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "models/cache/geometry.hpp"
#include "models/cache/set_pass.hpp"

namespace loopcast::cost {

class SetLists {
 public:
  struct List {
    std::vector<Request> requests;
    bool changed = false;  ///< It is among `changed`.
  };

  /// The sets must be a power of two, and the ways no fewer than any loop's streams.
  explicit SetLists(const Geometry& geometry);

  /// Whether two executions of a loop start with the same lines, in the same order.
  bool start_alike(std::span<const Stream> one, std::span<const Stream> other) const;
  /// Starts on another loop, with no iteration listed.
  void start(std::span<const Stream> streams);
  /// Lists the iterations up to `trips`. Returns whether there were any.
  bool extend(std::int64_t trips);
  void forget() { streams_.clear(); }
  bool empty() const { return streams_.empty(); }

  int set_of(Request request) const {
    return static_cast<int>(request >> request_shift_ & set_mask_);
  }
  const List& operator[](int set) const { return lists_[set]; }
  void note_change(int set) {
    if (!std::exchange(lists_[set].changed, true)) changed_.push_back(set);
  }
  void note_change_in_all();
  /// The sets whose lists have changed since the last call, or that were noted. Some may be empty.
  void take_changed(std::vector<int>& sets);

  /// At least the most lines that the loop has in one of so many sets.
  std::int64_t most_lines_in_a_set(std::int64_t sets) const;

 private:
  struct Walker {
    Stream stream;
    Request marks = 0;      ///< Its tag and number.
    bool has_twin = false;  ///< An earlier stream touches the same lines.
    bool rests = false;     ///< It stays in each line for some iterations.
  };

  Request request_of(const Walker& walker, std::int64_t at) const;
  void append(Request request);
  std::int64_t add_in_full(std::int64_t at);
  template <int fixed_leapers>
  std::int64_t add_leaps(std::int64_t at, std::int64_t end, std::int64_t trips);
  std::int64_t add_moves(std::int64_t at, std::int64_t end);
  std::uint64_t bit_of(Request request) const { return std::uint64_t{1} << (set_of(request) & 63); }

  const Geometry& geometry_;
  int request_shift_;
  std::uint64_t set_mask_;
  std::vector<Walker> streams_;
  std::vector<Walker> moving_;   ///< Those that do not rest.
  bool all_leap_ = false;        ///< Each of those takes a new line in every iteration.
  Walker row_;                   ///< One that rests but is not still.
  std::int64_t row_period_ = 0;  ///< Its iterations in each line, if it is the only one; else 0.
  std::uint64_t still_sets_ = 0, row_sets_ = 0;  ///< Where those that rest are, as bits.
  std::int64_t trips_ = 0;
  std::vector<List> lists_;
  std::vector<int> changed_;
};

}  // namespace loopcast::cost
