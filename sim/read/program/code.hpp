// A skeleton compiled for the interpreter: the steps that are needed, and counters for all the
// rest.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "models/cache/request.hpp"
#include "models/memory/pattern.hpp"
#include "platforms/machine.hpp"
#include "workloads/gcc/loop_tree.hpp"
#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::reading {

enum class Opcode : std::uint8_t {
  // result = op(a, b, c). `Int` and `Long` forms are signed, and check for overflow.
  Move,
  Offset,  ///< A pointer plus bytes.
  Index,   ///< a + b * immediate
  AddInt,
  AddLong,
  SubtractInt,
  SubtractLong,
  MultiplyInt,
  MultiplyLong,
  Less,
  LessEqual,
  Equal,
  NotEqual,
  Min,
  Max,
  BitAnd,
  Select,
  Evaluate,  ///< Any other pure step.
  Chance,
  Effect,  ///< Any other step that is no access.

  Access,  ///< Sends address a, of `target` bytes, to the caches with tag `immediate`.
  Follow,  ///< An Access, in the next slot unless it is near the last, which c keeps.
  Load,
  Store,  ///< The values of memory that is tracked.

  Count,   ///< Adds 1 to counter `target`, and `immediate` to the work.
  Branch,  ///< To `target` unless a.
  Jump,

  // For these, `target` is an index into `Code::loops`.
  Enter,
  Next,   ///< Ends an iteration of a loop whose trips were counted beforehand.
  Test,   ///< Starts an iteration of any other loop.
  Again,  ///< Ends one.
  Repeat,
  Sample,
  Leave,  ///< After an irregular loop.
  Nest,
  Batch,
  WalkFirst,
  WalkLast,
  WalkEnd,
  Probe,  ///< Keeps address a as number `target` of the walk.

  Signal,  ///< `target` indexes `Code::signals`.
};

struct Instruction {
  Opcode op = Opcode::Move;
  int result = 0, a = 0, b = 0, c = 0;
  int target = 0;
  std::int64_t immediate = 0;
  const skeleton::Step* step = nullptr;
};

/// A reference of a loop that is walked: its addresses are found from the first and last
/// iterations.
struct WalkReference {
  const skeleton::Step* step = nullptr;
  cost::Request tag = 0;
  int piled_slot = -1;      ///< For a stride of whole ways.
  int trail = -1;           ///< The register that `Follow` keeps, if it has one.
  std::int64_t stride = 0;  ///< If the loop has `known_strides`.

  /// `way_bytes` are the first cache's.
  cost::Request tag_for(std::int64_t bytes, std::int64_t way_bytes) const {
    if (piled_slot < 0 || !cost::is_piled(bytes, way_bytes)) return tag;
    return piled_slot * cost::next_slot | (tag & cost::write_kind);
  }
};

/// From `begin` up to, but without, `end`.
struct Indices {
  int begin = 0, end = 0;

  int size() const { return end - begin; }
  /// Those rows of a table that has so many cells in each.
  auto of(auto& cells, std::size_t width = 1) const {
    return std::span(cells).subspan(begin * width, size() * width);
  }
};

struct LoopCode {
  const skeleton::Node* node = nullptr;
  int site = 0;
  bool has_site = true;             ///< Otherwise `site` is the enclosing loop's.
  int entries = 0, iterations = 0;  ///< Counters.
  int walk_start = -1, head = 0, body = 0, end = 0;

  // Registers.
  int counter = 0, limit = 0, step = 0, condition = -1;
  int trips = 0, left = 0;
  int entered = 0;  ///< The thread's work when the loop was entered.
  int check = 0;    ///< `Repeat` acts once no more than so many iterations are left.
  int window = 0;   ///< `Sample` acts once no more than so many are left.
  int floor = 0;    ///< In a window, the iterations left at its end, where skipping stops; else 0.
  std::vector<int> inductions;
  std::vector<int> state;  ///< All that can make one iteration differ from the next.
  /// What an iteration takes from the last. From `first_trail` on, they are those of `Follow`.
  std::vector<int> carried;
  std::size_t first_trail = 0;
  std::int64_t period = 1;  ///< A nest takes so many iterations for one.

  bool fixed = false;    ///< Its trips are counted beforehand.
  bool sampled = false;  ///< Its iterations may be skipped, and estimated from others.
  bool known_strides = false;
  std::int64_t work = 1;  ///< Of one iteration in a walk or a batch.
  std::vector<WalkReference> references;
  Indices batch;  ///< The instructions that `Batches` may run for many iterations at once.

  bool signals = false;     ///< There is a signal inside it.
  bool ends_alike = false;  ///< Iterations that repeat leave the same values behind.
  std::vector<skeleton::Repetition::Mover> movers;  ///< With this code's registers.
  Indices counters, slots;                          ///< Its own and those of all loops inside.
};

struct SignalCode {
  const skeleton::Node* node = nullptr;
  int site = 0;  ///< The one that pays for it.
  int a = -1, b = -1;
  std::vector<int> registers;  ///< Fork: what the workers get from the master. Host: arguments.
  int repeated_loop = -1;      ///< Barrier: the loop whose iterations it tells apart.
};

/// `compile` makes one for each run of a node, and all its threads share it. It never changes
/// afterwards: what does is in each thread's copy of `registers`, and in its counters. It points
/// into the skeleton, which must outlive it, and its slots suit only the machine that it was made
/// for.
struct Code {
  std::vector<Instruction> instructions;
  std::vector<int> site_of;             ///< By instruction.
  std::vector<std::int64_t> registers;  ///< As every thread starts with them.
  std::vector<LoopCode> loops;
  std::vector<SignalCode> signals;
  std::vector<gcc::Loop> sites;  ///< Parents first; the first is the code outside all loops.
  std::vector<int> loop_of_site;
  std::vector<cost::Slot> slots;
  std::vector<std::string> arrays;
  int counters = 0;

  const LoopCode& loop_at(int site) const { return loops[loop_of_site[site]]; }
};

Code compile(const skeleton::Skeleton& skeleton, const ir::Program& program,
             const Machine& machine);

}  // namespace loopcast::reading
