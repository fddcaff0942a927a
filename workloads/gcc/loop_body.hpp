// What an optimizing compiler makes of a loop's steps: which it hoists, keeps in registers or
// fuses, and whether it can vectorize them.
#pragma once

#include <span>
#include <vector>

#include "workloads/gcc/loop_tree.hpp"

namespace loopcast::gcc {

struct Instruction {
  enum class Status {
    Emitted,
    Hoisted,     ///< It runs once for each execution of the loop.
    Eliminated,  ///< A register, an addressing mode or a fused instruction does its work.
  };

  const skeleton::Step* step = nullptr;
  const skeleton::Reference* reference = nullptr;  ///< Of a load or a store.
  int part = 0;
  Status status = Status::Emitted;
  bool fused = false;  ///< An addition that also does its operand's multiplication.
  int source = -1;     ///< Of a load: the store whose value it reads, `distance` iterations on.
  std::int64_t distance = 0;
};

struct LoopBody {
  std::vector<Instruction> instructions;  ///< In the order of the source.
  int lanes = 1;                          ///< Iterations in one vector, if it may be vectorized.
  int narrowest_bytes = 8;                ///< Of the elements that move.
  bool splits_sums = false;               ///< Unrolling gives its reductions several accumulators.
};

/// At -O3, GCC unrolls completely a loop of at most so many iterations.
inline constexpr std::int64_t most_flattened_trips = 16;

/// Whether two accesses may touch the same array, as far as the compiler can tell.
bool may_overlap(const skeleton::Step& a, const skeleton::Step& b,
                 const skeleton::Skeleton& skeleton);
bool has_vector_form(const skeleton::Step& step, const skeleton::Skeleton& skeleton,
                     const Compiler& compiler);

/// `loop` is one of the `loops`.
LoopBody compile_body(const Loop& loop, std::span<const Loop> loops,
                      const skeleton::Skeleton& skeleton, const Compiler& compiler);

}  // namespace loopcast::gcc
