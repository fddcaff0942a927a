// Runs many iterations of an indirect loop at once, one instruction at a time.
//
// A loop qualifies if its body is one block that only computes, loads and accesses, and no
// iteration needs a value from another. What moves in even steps is then kept as a start and a
// stride, and only the rest is computed for every iteration.
#pragma once

#include <span>
#include <vector>

#include "sim/read/program/process.hpp"

namespace loopcast::reading {

class Batches {
 public:
  explicit Batches(Process& process);

  /// At the head of the loop's body. Returns how many iterations it has run, of which it leaves
  /// only the end of the last undone. It runs none where anything is amiss, such as a subscript,
  /// and leaves that to the interpreter.
  std::int64_t run(const LoopCode& loop, Thread& thread);

 private:
  /// A register in each iteration.
  struct Values {
    std::int64_t first = 0, stride = 0;
    const std::int64_t* list = nullptr;  ///< If set, it has them all.

    std::int64_t operator[](std::int64_t at) const {
      return list != nullptr ? list[at] : first + stride * at;
    }
  };

  Values values_of(int number) const {
    if (stamps_[number] != stamp_) return {registers_[number]};
    const Values& kept = values_[number];
    return {kept.first, kept.stride, kept.list};  // One wide load would wait for the narrow stores.
  }
  bool set(int number, const Values& values);
  std::int64_t* new_list();
  template <class Compute>
  bool fill(const Instruction& one, Compute&& compute);
  bool perform(const Instruction& one);
  bool scale(const Instruction& one, std::int64_t factor);
  bool evaluate_quickly(const Instruction& one, const Values& a, const Values& b);
  bool evaluate(const Instruction& one);
  bool load(const Instruction& one);
  bool access(const Instruction& one);

  Process& process_;
  std::int64_t resting_ = 0;  ///< Chances to pass up, after a batch has failed.

  const std::int64_t* registers_ = nullptr;
  std::int64_t trips_ = 0;
  std::uint64_t stamp_ = 0;
  std::vector<std::uint64_t> stamps_;  ///< By register: the last batch that wrote it.
  std::vector<Values> values_;
  std::vector<std::int64_t> lists_;
  std::int64_t* free_list_ = nullptr;
  std::vector<cost::Source> sources_;
  std::vector<std::size_t> updates_;  ///< Those among them that update in place.
};

/// Whether the instructions of a loop's body suit a batch.
bool suits_batches(std::span<const Instruction> body);

}  // namespace loopcast::reading
