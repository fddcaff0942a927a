// What the pass says of a unit's optimized code. It holds no figure of any machine.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "models/memory/pattern.hpp"

namespace loopcast::probes {

/// Names are indices into `Unit::texts`, of which the first is empty.
struct Place {
  int file = 0, line = 0, function = 0;
};

/// A loop of the source, of which the optimizer may have made several, or none.
struct Loop {
  Place place;
  int label = 0;
  int shared_out = 0;  ///< Not 0 if a worksharing or `taskloop` directive stands before it.
  int why_scalar = 0;
};

enum class OperationKind : std::uint16_t {
  Free,  ///< It only passes its operands on.
  Integer,
  IntegerMultiply,
  IntegerDivide,
  Add,  ///< Or whatever else takes the floating-point adders for as long.
  Multiply,
  MultiplyAdd,
  Divide,
  SquareRoot,
  Logic,  ///< One cycle in the vector units.
  Load,
  Store,
  Atomic,
  Math,      ///< A function of libm, which `name` names.
  Library,   ///< `count` instructions inside a library.
  Surprise,  ///< `count` mispredicted branches there.
  Convert,   ///< From or to a real.
  Branch,    ///< A conditional one.
  Draw,      ///< A call of `rand`.
  Allocate,  ///< A call that takes a block from the heap, in `count` instructions.
  Release,   ///< One that gives a block back.
};

struct Input {
  int operation = -1;         ///< In the same site.
  std::int16_t distance = 0;  ///< It comes from so many trips before.
  std::int16_t stored = 0;    ///< Not 0 if it is a store, whose value this load reads.
};

struct Operation {
  OperationKind kind = OperationKind::Free;
  std::uint16_t bytes = 8;  ///< Of one element.
  std::uint16_t lanes = 1;
  std::uint16_t serial = 0;  ///< Not 0 if its `count` instructions each wait for the last.
  float count = 1;
  int part = 0;
  int name = 0;
  std::array<Input, 3> inputs;
};

/// Blocks that run equally often.
struct Part {
  int accesses = 0;  ///< Elements.
  int flops = 0;
  int branches = 0;  ///< Those whose outcomes are traced.
};

/// A loop without the loops inside it; or, the first of a function, its code outside loops; or a
/// call of a library function whose work grows with its arguments.
struct SiteDescription {
  int parent = -1;
  int loop = -1;  ///< In `Unit::loops`.
  Place place;
  /// The frame's word that counts its executions. One for each part follows, and then one for
  /// mispredicted branches.
  int counters = 0;
  int iterations_per_trip = 1;  ///< 0 if it does not count the loop's iterations.
  int lanes = 1;
  int vector_bytes = 0;    ///< Of the widest instruction that it may use.
  bool countable = false;  ///< Its trips are known as it starts.
  bool innermost = true;
  std::vector<Part> parts;  ///< The first runs once a trip.
  std::vector<Operation> operations;

  void fields(auto& field) {
    field(parent, loop, place, counters, iterations_per_trip, lanes, vector_bytes, countable,
          innermost, parts, operations);
  }
};

struct Reference {
  /// Its address is this word of the record, plus `offset`. A stream's stride is the next word.
  int word = 0;
  int offset = 0;
  int bytes = 8;
  int elements = 1;
  int reach = 0;  ///< Bytes by which it moves because its loop is unrolled or vectorized.
  cost::Pattern pattern = cost::Pattern::Strided;  ///< Unless a prefetcher follows it.
  std::uint8_t writes = 0;
  std::uint8_t in_place = 0;  ///< Its loop keeps reading and writing this one element.
  std::uint8_t unaligned = 0;
  enum class Special : std::uint8_t {
    None,
    UpdatesInteger,  ///< A store that updates, in place, an element that data have picked.
    UpdatesReal,
    Nontemporal,
  } special = Special::None;
};

struct Probe {
  enum class Kind {
    Accesses,
    Branch,  ///< Accesses, and then in the last word 1 if a branch is taken.
    Jump,    ///< Accesses, and then in the last word where an indirect branch or call goes.
    Loop,    ///< Before a countable loop: its trips. Its references, if any, are all its streams.
  };

  Kind kind = Kind::Accesses;
  int site = 0;
  int words = 1;  ///< Of its record, the first included.
  int first_reference = 0, references = 0;
  /// A loop of streams takes so much off the budget for each trip, and counts all its trips at
  /// once.
  int work = 0;
  int copies = 1;  ///< Each of its trips stands for so many steps of its streams.
};

struct Call {
  int word = 0;  ///< Of its link.
  int site = 0;
  int loop = -1;  ///< That of the OpenMP directive which it belongs to.
  Place place;
  int callee = 0;  ///< Its symbol; for a parallel region, that of the function which the team runs.
  int forks = 0;   ///< Not 0 if it starts a parallel region.
  Place caller;    ///< The nearest outside system headers and allocators; line 0 if there is none.
};

/// An atomic update. The frame has its last address, and then how often that was also the one
/// before.
struct Update {
  int site = 0;
  int word = 0;
};

struct Function {
  int words = 0;  ///< Of its frame.
  std::vector<SiteDescription> sites;
  std::vector<Reference> references;
  std::vector<Probe> probes;
  std::vector<Call> calls;
  std::vector<Update> updates;

  void fields(auto& field) { field(words, sites, references, probes, calls, updates); }
};

struct Unit {
  struct Entry {
    std::string symbol;
    int name = 0;
    bool outlined = false;  ///< The compiler has made it from an OpenMP construct.
    bool is_entry = false;  ///< `PassOptions::entry` names it.
    std::string packed;     ///< A `Function`. Most never run, and are never unpacked.

    void fields(auto& field) { field(symbol, name, outlined, is_entry, packed); }
  };

  std::uint32_t number = 0;
  std::vector<std::string> texts;
  std::vector<Loop> loops;
  std::vector<Entry> functions;

  void fields(auto& field) { field(number, texts, loops, functions); }
};

}  // namespace loopcast::probes
