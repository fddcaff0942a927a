// The few accesses that can stand for a stretch of many, wherever in memory it is repeated.
//
// If the lines of a stretch fit the sets of an LRU cache, none is evicted before the stretch ends.
// Only the first access and the first write to each line can then count for anything, and all that
// is left to get right is the order in which the lines were last used. The same goes for its pages
// and a TLB. Accesses come in *groups*, each of which may be moved by whole lines by itself.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/cache/request_buffer.hpp"

namespace loopcast::cost {

/// The first cache, or a TLB.
struct Holder {
  int shift = 0;  ///< Of a line or a page.
  std::int64_t sets = 1;
  int ways = 1;
};

class Footprint {
 public:
  /// `bases` has the address of a line for each group.
  bool fits(std::span<const std::uint64_t> bases) const;
  void play(std::span<const std::uint64_t> bases, RequestBuffer& out) const;
  std::size_t bytes() const;

 private:
  friend class FootprintMaker;

  /// A holder whose sets the groups may overfill between them.
  struct Doubt {
    Holder holder;
    /// For each group, how many ways it takes in each set from that of its base on, twice over.
    std::vector<std::uint8_t> loads;
  };

  std::vector<Request> requests_;  ///< Their addresses count from their groups' bases.
  std::vector<std::uint8_t> groups_;
  std::vector<Doubt> doubts_;
  bool overflows_ = false;
};

/// Is given the accesses of a stretch in order, and then gives its footprint and starts afresh.
class FootprintMaker {
 public:
  static constexpr int most_groups = 96, most_sets = 1024;

  /// The first is the cache. No other has smaller lines.
  explicit FootprintMaker(std::vector<Holder> holders);

  /// `offset` counts from the group's base.
  void add(int group, std::int64_t offset, Request tag);
  /// Further accesses cannot make it fit.
  bool overflows() const { return lines_.size() > most_lines_; }
  Footprint finish(int groups);

 private:
  struct Line {
    std::int64_t number = 0;
    int group = 0;
    std::uint32_t place = 0;  ///< In `table_`.
    std::size_t kept = 0;     ///< Its last request so far.
    std::uint64_t used = 0;   ///< When it last was.
    bool written = false;
  };

  Line& line_of(int group, std::int64_t number);
  void weigh(const Holder& holder, int groups, Footprint& made) const;
  void restore_order(Footprint& made);

  std::vector<Holder> holders_;
  std::size_t most_lines_;
  std::vector<std::uint32_t> table_;  ///< A hash table of 1 more than the indices of lines.
  std::vector<Line> lines_;
  std::vector<Request> requests_;
  std::vector<std::uint8_t> groups_;
  std::uint64_t clock_ = 0;
};

}  // namespace loopcast::cost
