// What an array's entry under a workload's `distribute` may hold.
#pragma once

#include <string_view>

namespace loopcast::spmd {

/// Each is also the setting distribute.ARRAY.NAME.
struct ArrayKey {
  std::string_view name, values, help;
};

inline constexpr ArrayKey array_keys[] = {
    {"layout", "BLOCK, CYCLIC, CYCLIC(k) or * for each dimension; or replicated",
     "Which rank owns each element"},
    {"align", "an array", "Another array whose layout this one copies"},
    {"shape", "sides, such as N,N", "The dimensions that a flat array stands for"},
    {"grid", "sides, such as 4x2", "The number of ranks along each divided dimension"},
    {"blocks", "sides, such as 16x16",
     "In place of a layout, the shape of blocks to cut the array into"},
    {"deal", "contiguous, cyclic", "How the blocks of `blocks` are assigned to ranks"},
    {"order", "dimensions from 0, the slowest first",
     "The order in which the blocks of `blocks` are numbered"},
    {"owners", "a file", "In place of a layout, a list of the rank of each element or row"},
    {"mode", "in, out, inout, none",
     "Whether the array is loaded from a front-end computer, and returned to it"},
};

}  // namespace loopcast::spmd
