// Values that move in even steps with the loops around them, and how far those loops may go before
// any comparison of them comes out otherwise.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/cache/nest.hpp"
#include "workloads/skeleton/arithmetic.hpp"

namespace loopcast::reading {

/// Its arithmetic wraps round, as that of pointers does.
struct Linear {
  std::int64_t value = 0;  ///< In the present iteration of every loop.
  cost::ByLevel slopes{};  ///< What each further one adds.

  bool moves() const {
    std::int64_t any = 0;
    for (const std::int64_t slope : slopes) any |= slope;
    return any != 0;
  }
  Linear plus(const Linear& other, std::int64_t times = 1) const {
    Linear sum{skeleton::plus_times(value, other.value, times)};
    for (int at = 0; at < cost::most_nest_levels; ++at)
      sum.slopes[at] = skeleton::plus_times(slopes[at], other.slopes[at], times);
    return sum;
  }
  Linear minus(const Linear& other) const { return plus(other, -1); }
  /// Goes on by so many iterations of a loop, which it then no longer moves with.
  void advance(int level, std::int64_t iterations) {
    value = skeleton::plus_times(value, slopes[level], iterations);
    slopes[level] = 0;
  }
};

/// One iteration of each loop is *open*, from the outermost in. While they run, this gathers the
/// inequalities that must go on holding for later iterations to do the same. An iteration is closed
/// together with as many later ones as these allow, and they then bind the loops around it.
class Guards {
 public:
  /// At most so many `further` iterations could follow it.
  void open(int level, std::int64_t further);
  /// How many further iterations would do the same as the innermost open one.
  std::int64_t alike(int level) const { return pinned_[level] ? 0 : alike(level, false); }
  /// As `alike`, but only by the conditions that no loop inside that one has a say in.
  std::int64_t alike_in_own_conditions(int level) const { return alike(level, true); }
  void close(int level, std::int64_t further);
  void clear() { guards_.clear(); }

  /// It must stay as it is.
  void pin(const Linear& value);
  /// It is within these bounds, and must stay there.
  void bound(const Linear& value, std::int64_t lowest, std::int64_t highest);
  /// It must stay below 0, or not.
  void keep_sign(const Linear& value, bool is_condition = false);
  /// It must stay below 0, at 0 or above 0.
  void keep_order(const Linear& value, bool is_condition = false);

  /// A step that is a function of its operands. None if that gives any trouble.
  std::optional<Linear> evaluate(const skeleton::Step& step, const Linear& a, const Linear& b,
                                 const Linear& c);

 private:
  struct Guard {
    Linear slack;    ///< It must not fall below 0.
    int owner = -1;  ///< Of a condition: the innermost level that it moved with at first.
  };

  void require(const Linear& slack, bool is_condition = false);
  std::int64_t alike(int level, bool only_own) const;
  std::optional<Linear> multiply(Linear a, Linear b);
  Linear divide(const Linear& a, std::int64_t divisor, bool gives_remainder);
  std::optional<Linear> slopes_of(const skeleton::Step& step, const Linear& a, const Linear& b);

  std::vector<Guard> guards_;
  std::array<std::size_t, cost::most_nest_levels> firsts_{};  ///< Of each open iteration's guards.
  std::array<double, cost::most_nest_levels> further_{};
  std::array<bool, cost::most_nest_levels> pinned_{};
};

}  // namespace loopcast::reading
