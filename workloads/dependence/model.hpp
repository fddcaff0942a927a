// What one function does to memory, with its calls followed: every access, in program order, with
// its address and the condition under which it happens.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "workloads/dependence/symbols.hpp"
#include "workloads/ir/program.hpp"

namespace loopcast::dependence {

using ir::Expr;
using ir::ExprPtr;
using ir::Operator;
using DirectiveKind = ir::Directive::Kind;

/// The name of the Function symbol that stands for omp_get_thread_num().
inline constexpr const char* thread_number = "omp_get_thread_num()";

/// One step from the start of a region towards an element.
struct Step {
  static constexpr int overlaid = -2;

  Poly index;
  Poly stride = 1;             ///< Bytes.
  std::optional<Poly> extent;  ///< How many elements there is room for, where the type says.
  bool declared = false;       ///< A subscript of an array type, which C keeps within `extent`.
  /// The struct whose field at offset `index` this is; -1 for a subscript; `overlaid` for a field
  /// that may share bytes with others.
  int record = -1;

  bool operator==(const Step& other) const = default;
};

struct Address {
  int region = -1;        ///< -1 for a null pointer, or no pointer.
  std::vector<Poly> row;  ///< Loaded regions: the subscripts of the pointers that were followed.
  std::vector<Step> steps;
  int frame = -1;    ///< The call in which the region's variable was named.
  int named_at = 0;  ///< How many accesses had been made by then, or when its pointer was loaded.

  bool operator==(const Address& other) const = default;
};

inline Poly byte_offset(const Address& address) {
  Poly offset;
  for (const Step& step : address.steps) offset = offset + step.index * step.stride;
  return offset;
}

/// All that picks the place within the region: the rows that were followed, and then the offset.
inline std::vector<Poly> coordinates(const Address& address) {
  std::vector<Poly> all = address.row;
  all.push_back(byte_offset(address));
  return all;
}

/// A record and an offset in it; or -1 and a variable that is no struct.
using FieldId = std::pair<int, std::int64_t>;

/// Memory whose addresses can be compared with each other.
struct Region {
  enum class Kind {
    Variable,
    Allocation,
    Outside,   ///< What a pointer that came from unseen code points to.
    Loaded,    ///< What the pointers stored at `cell` point to.
    Choice,    ///< One of `origins`.
    Anything,  ///< A pointer that the analysis lost track of.
  };

  Kind kind = Kind::Variable;
  std::string name;
  int variable = -1;
  int home = -1;                ///< The loop instance in each of whose iterations it is made anew.
  int team = -1;                ///< The parallel region in which each thread makes its own.
  bool made_earlier = false;    ///< An Allocation from before the model starts.
  bool of_unseen_code = false;  ///< It is Anything that has escaped to such code.
  Address cell;
  std::vector<int> origins;
  int family = -1;  ///< Choices of one family all take the origin with the same index.

  /// Whether it is one known object, rather than whatever some pointer leads to.
  bool is_identified() const { return kind <= Kind::Allocation; }
};

/// Bits of `Access::locks`. Each named lock and critical section has one of the others.
inline constexpr std::uint64_t atomic_lock = 1, ordered_lock = 2;

struct Access {
  Address address;
  ir::TypePtr type;
  std::int64_t bytes = 1;
  bool write = false;
  bool certain = true;   ///< A write that happens whenever `guard` holds.
  bool summary = false;  ///< Stands for the writes of both arms of a branch, or for unseen reads.
  std::uint64_t locks = 0;
  /// The innermost construct whose clauses give each thread a copy of the variable; or -1.
  int copied_by = -1;
  int construct = -1;                           ///< The innermost.
  ir::Operator reduction = ir::Operator::None;  ///< It is part of an update of this kind.
  Poly guard = 1;
  int loop = -1;  ///< The innermost instance.
  int frame = -1;
  int stored = -1;  ///< The region of the pointer that it writes.
  int cell = 0;     ///< If negative, the key in `LoopInstance::values` of the memory that it reads.
  Poly value;       ///< The integer that it writes.
  const ir::Expr* expr = nullptr;  ///< Null for the declaration of the region's variable.
  ir::Position position;
};

/// An integer or a pointer, or a struct of them. Floating-point values are not followed.
struct Value {
  /// A field whose value is known.
  struct Part {
    std::int64_t offset = 0;
    ir::TypePtr type;
    FieldId field;
    Poly number;
    Address address;

    bool operator==(const Part& other) const = default;
  };

  Poly number;
  Address address;
  std::vector<Part> parts;

  bool operator==(const Value& other) const = default;
};

/// Something other than a dependence that keeps iterations in order.
struct Hindrance {
  std::string reason;
  bool certain = true;
};

/// A loop at one place in the tree of calls.
struct LoopInstance {
  const ir::Stmt* stmt = nullptr;
  int parent = -1;
  int frame = -1;
  int team = -1;
  /// Its accesses: `header` to `begin` set the counter, and `begin` to `end` are its iterations'.
  int header = 0, begin = 0, end = 0;
  int counter = -1;  ///< A symbol; -1 unless it is counted.
  bool rising = true;
  bool exact = false;  ///< It runs for exactly the values that `bounds` allows.
  Poly first, last, step;
  Poly reached;  ///< The condition under which it starts.
  Poly bounds = 1;
  std::map<int, Value> values;  ///< As it starts: by variable, and under negative keys in memory.
  std::vector<Hindrance> hindrances;
  /// The user's directives, if they share out its iterations.
  std::vector<const ir::Directive*> directives;
  const ir::Directive* simd = nullptr;  ///< If it runs in the lanes of a vector.
  int construct = -1;                   ///< The innermost around it.

  int sign() const { return rising ? 1 : -1; }
  /// How far `last` lies ahead of `first`; below zero if there is no iteration.
  Poly span() const { return (last - first) * sign(); }
};

/// One of the user's directives.
struct Construct {
  const ir::Stmt* stmt = nullptr;
  int parent = -1;
  int team = -1;
  int loop = -1;           ///< The instance around it.
  int begin = 0, end = 0;  ///< Its accesses.
  int first_loop = 0;      ///< The number of the next instance to start, and of the next symbol.
  int first_symbol = 0;
  Poly reached;
  std::vector<int> reduced;     ///< The regions that its `reduction` clauses name.
  std::vector<Address> places;  ///< By `ir::Directive::dependences`.
  bool deferred = false;        ///< A task that may run after its creator has gone on.
  /// Why threads may meet in it in ways that the analysis cannot see; empty if they cannot.
  std::string obscurity;

  const ir::Directive& directive() const { return stmt->directive; }
};

struct Frame {
  int function = -1;
  int parent = -1;
  std::vector<int> promised;      ///< Regions passed as `restrict`.
  std::vector<int> with_extents;  ///< Those passed with an extent, which are meant to be apart.
};

/// `build_model` makes one for each function that `Analysis` takes as a root, and its `Context`
/// owns it from then on. The regions, accesses, loops and constructs refer to each other by their
/// numbers, and are complete once the walk has ended; only `find_overruns` and the search for races
/// amend them. `symbols` goes on growing with every question, and never changes a symbol's number.
/// A model points into the program, which must outlive it unchanged.
struct Model {
  Symbols symbols;
  std::vector<Region> regions;
  std::vector<Access> accesses;
  std::vector<LoopInstance> loops;
  std::vector<Construct> constructs;  ///< In the order in which they start.
  std::vector<Frame> frames;
  /// The regions that unseen code is given, or that become integers; -1 stands for all.
  std::set<int> handed;
  bool whole_program = false;   ///< It is of `main`: nothing in the file runs before or after.
  bool any_caller = false;      ///< See `Knowledge`.
  std::vector<int> unfollowed;  ///< Functions that were called past the limit on the model's size.

  /// That of the counter of a counted instance, which is the last thing that its header sets.
  int counter_region(int loop) const { return accesses[loops[loop].begin - 1].address.region; }
  /// The innermost instance that holds both, or -1.
  int common_loop(int a, int b) const {
    while (a != b) (a > b ? a : b) = loops[a > b ? a : b].parent;
    return a;
  }
};

}  // namespace loopcast::dependence
