// What a distributed program tells its run-time library, in both backends.
#pragma once

#include <array>
#include <vector>

#include "models/distribution/storage.hpp"

namespace loopcast::distribution {

/// A constant, plus one of the exchange's arguments if `argument` is not -1.
struct Term {
  Index constant = 0;
  int argument = -1;
};

/// The values from `first` to `last` in steps of `step`, which may be negative.
struct Triplet {
  static constexpr Index unbounded = Index{1} << 40;

  Term first{-unbounded}, last{unbounded};
  Index step = 1;
};

/// scale * variable + offset, modulo `modulus` if that is not 0.
struct Subscript {
  int variable = -1;  ///< Indexes `Section::ranges`; -1 for none.
  Index scale = 0;
  Term offset;
  Index modulus = 0;
};

/// Only the ranks that own this index of this dimension run the iteration.
struct Tie {
  int array = 0, dimension = 0;
  Subscript subscript;
};

/// What one regular reference reads in a whole loop nest.
struct Section {
  int array = 0;
  std::vector<Triplet> ranges;
  std::vector<Tie> ties;
  std::vector<Subscript> subscripts;  ///< No two have the same variable.
  int statement = 0;                  ///< Sections of one statement are neighbours.
  bool exact = true;                  ///< The ranges are just those of the enclosing loops.
  bool local = false;                 ///< It is known never to leave the rank.
};

struct Exchange {
  int nest = 0;
  std::vector<Section> sections;
  std::vector<int> inspected;  ///< It also moves what the nest's inspector found of these arrays.
  int arguments = 0;
  Form form = Form::Interval;
  /// Ranks work out each other's needs, as compiled code does, and send no requests.
  bool compiled = false;
};

/// A reference whose elements an inspector meets one by one.
struct Probe {
  int array = 0;
  bool starts_statement = false;
};

struct Reduction {
  enum class Operation { Sum, Product, Least, Greatest, BitAnd, BitOr, BitXor };
  enum class Number { Signed, Unsigned, Float };

  Operation operation = Operation::Sum;
  Number number = Number::Float;
  Index element_bytes = 8, count = 1;
};

enum class Collective { Broadcast, Reduce, AllReduce, AllGather };

struct Communication {
  int ranks = 1;
  int nests = 0;
  std::vector<ArrayShape> arrays;
  std::vector<Exchange> exchanges;
  std::vector<Probe> probes;
  std::vector<Reduction> reductions;
  std::array<int, 4> algorithms{};  ///< By Collective: a row of `algorithms_of`.
};

/// What the program calls, with the arguments. Every rank makes the same calls in the same order,
/// apart from Touch, MetRemote, CountBelow, Send and Receive.
enum class Call {
  Rank,        ///< Gives the caller's number.
  Bind,        ///< (array, its local storage, the whole array or null); native runs only.
  Begin,       ///< The arrays are dealt out.
  End,         ///< They are gathered.
  Enter,       ///< (nest)
  Leave,       ///< (nest)
  Argument,    ///< (index, value) for the next Start.
  Start,       ///< (exchange)
  Finish,      ///< (exchange)
  Inspect,     ///< (nest): its inspector starts.
  Reserve,     ///< (entries) that a table of the inspector is about to get.
  Touch,       ///< (probe, element): gives the element's place.
  MetRemote,   ///< Gives 1 if an element touched since the last such call was another rank's.
  Inspected,   ///< (nest)
  CountBelow,  ///< (array, dimension, index): `Axis::count_below` for the caller.
  Send,        ///< (array, place, rank)
  Receive,     ///< (array, place, rank, whether it is its statement's first)
  Broadcast,   ///< (array, the caller's place for the element, the owner)
  Reduce,      ///< (reduction, its buffer): every rank gets the result.
  Step,        ///< (loop, iterations left): gives 1 to pass over them. Simulation only.
};

std::vector<Index> encode(const Communication& communication);
Communication decode_plan(const Index* words);

}  // namespace loopcast::distribution
