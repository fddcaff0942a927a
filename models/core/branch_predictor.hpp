// One core's branch predictor, which learns from a program's real outcomes.
#pragma once

#include <array>
#include <cstdint>
#include <vector>
#include "platforms/machine.hpp"

namespace loopcast::cost {

/// A small TAGE predictor (Seznec and Michaud, "A case for (partially) TAgged GEometric history
/// length branch prediction"). It has a counter for each branch, which is overruled by tagged
/// counters for longer and longer histories. Those are made only where the shorter ones fail.
///
/// The tracer of an executed program keeps one for each core, for the whole run. Each call predicts
/// an outcome, learns the real one, and returns whether the prediction was wrong. Calls must
/// therefore come in program order.
class BranchPredictor {
 public:
  explicit BranchPredictor(const Core& core);

  bool branch(std::uint32_t address, bool taken);
  /// Predicts a jump's target or a short loop's trip count, from the last few such values.
  bool value(std::uint32_t address, std::uint64_t actual);

 private:
  static constexpr std::size_t tables = 3;

  struct Entry {
    std::uint16_t tag = 0;
    std::int8_t counter = 0;  ///< From -4 to 3; taken from 0 up.
    bool useful = false;
  };

  struct Guess {
    std::uint64_t value = 0;
    std::uint32_t owner = 0;
    bool confirmed = false;
  };

  std::size_t index_of(std::uint64_t hash) const { return hash >> 40 & (last_values_.size() - 1); }

  std::array<std::uint64_t, tables> history_masks_{};  ///< From the shortest up.
  std::vector<std::int8_t> counters_;
  std::array<std::vector<Entry>, tables> tables_;
  std::vector<Guess> last_values_, next_values_;
  std::uint64_t history_ = 0, value_history_ = 0;
};

}  // namespace loopcast::cost
