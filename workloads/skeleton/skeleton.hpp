// The program as the simulator runs it: calls inlined, expressions split into steps, and every step
// marked with whether its value matters. Only those that do are computed; all are costed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "workloads/ir/polynomial.hpp"
#include "workloads/ir/program.hpp"
#include "workloads/skeleton/step.hpp"

namespace loopcast::skeleton {

/// A variable that lives in memory, or a call of malloc.
struct Storage {
  enum class Origin { Static, Argument, Local, Heap };

  std::string name;
  Origin origin = Origin::Local;
  int variable = -1;
  bool in_registers = false;  ///< A scalar or plain struct whose address is taken.
  bool zeroed = false;
  bool given = false;      ///< Its content comes from an initializer or from `Variable::values`.
  bool anonymous = false;  ///< The entry's compiler sees only a pointer that may overlap others.
  bool exposed = false;    ///< Such a pointer may lead into it.
  bool tracked = false;    ///< Some of its values are needed.
};

/// One Load or Store.
struct Reference {
  bool write = false;
  bool repeat = false;  ///< Reads again what is still in a register.
  bool counted = true;  ///< It is one of the source's `accesses`.
  bool cached = true;   ///< It goes to the caches.
  bool is_volatile = false;
  std::string array;
  std::vector<int> places;                  ///< Sorted; references overlap only if they share one.
  bool anonymous = false, exposed = false;  ///< See `Storage`.

  // Of its address, in the innermost enclosing loop.
  Motion motion = Motion::Irregular;
  std::optional<std::int64_t> stride;  ///< Bytes an iteration, if a constant.
  int family = -1;                     ///< Addresses of one family differ by their `offset`.
  std::int64_t offset = 0;
  int shift = 0;  ///< And, where the stride is no constant, by so many strides.
  /// The stride in the innermost loop in which it moves; empty if that is no constant.
  std::optional<std::int64_t> moving_stride = 0;
  bool in_tiny_loop = false;  ///< Loops of a few iterations were passed over to find that one.
  bool irregular = false;     ///< It is not affine in that loop.
  bool chained = false;       ///< Its address depends on what an earlier iteration loaded.
};

using Polynomial = BasicPolynomial<Coefficients::Wrapping>;

/// Why a loop's iterations may repeat each other: its counter steers nothing but addresses that
/// move in even steps, and remainders such as t % 2.
struct Repetition {
  struct Mover {
    int reference = -1;
    Polynomial bytes_per_count;  ///< Its symbols are registers.
  };

  std::vector<Mover> movers;
  std::vector<Register> derived;  ///< Needed, written in the loop, and not from the counter.
  int period = 1;                 ///< Of the remainders.
};

struct Loop {
  int id = -1;                       ///< `ir::Loop::id`; -1 for one that lowering adds.
  Register condition = no_register;  ///< If not counted: tested before each iteration.
  Register counter = no_register, limit = no_register, step = no_register;
  Scalar counter_type = long_scalar;
  Scalar compared_as = long_scalar;  ///< The type in which it meets its limit.
  ir::Operator compare = ir::Operator::Less;
  bool simd = false;
  bool library = false;   ///< The inside of memset or memcpy.
  bool costless = false;  ///< It hands out chunks or rows; its body belongs to the enclosing loop.
  bool in_team = false;
  bool shared_out = false;  ///< It runs one chunk of a worksharing loop.

  std::optional<std::int64_t> constant_trips;  ///< As the compiler would know them.
  bool fixed_limit = true;                     ///< The body leaves `limit` alone.
  bool exits = false;                          ///< A break or a return leaves it.
  bool walk = false;                 ///< One block whose addresses all move in even steps.
  std::vector<Register> carried;     ///< Read by one iteration as the last one left them.
  std::vector<Register> inductions;  ///< Those of them that change by a fixed amount.
  std::optional<Repetition> repetition;
  bool endless = false;         ///< Once an iteration has left its condition true, so do all.
  bool carries_values = false;  ///< Other than inductions, and whether needed or not.
  bool skippable = false;  ///< No iteration leaves anything that a later step needs, but the last.
  int period = 1;          ///< Of all the remainders of its counter.
  /// What its iterations do hangs on data, or on branches that its counter steers, so that a few
  /// of them say nothing of the others.
  bool irregular = false;
  /// It only computes, accesses memory and runs its inner loops to their ends, at most 8 deep.
  bool plain = false;
  /// It would be irregular, but that its conditions are linear in its counter. So they cut it into
  /// a few pieces, each of which is regular.
  bool piecewise = false;

  bool counted() const { return counter != no_register; }
  /// Its trips can be counted beforehand.
  bool is_fixed() const { return counted() && fixed_limit; }
  /// It goes round for each chunk, or block of a chunk.
  bool deals() const { return costless && !counted(); }
};

/// What the run as a whole must know of.
enum class Signal {
  Start,
  Stop,  ///< The timed part.
  Enter,
  Leave,      ///< Scope `detail`.
  Fork,       ///< a threads (no_register for the default) if b is not 0.
  Join,       ///< The registers from `detail` on were made inside the region.
  Share,      ///< A loop of a iterations, with schedule `detail` and chunk b (or no_register).
  NextChunk,  ///< Sets a and b to the chunk's first iteration and its end; equal if none is left.
  Barrier,
  Reduce,  ///< Combines `detail` scalars.
  Single,  ///< Sets a in the first thread to arrive.
  Lock,
  Unlock,  ///< Lock number `detail`.
  Host,    ///< Sets a to what host call `detail` gives for `arguments`.
};

struct Node {
  enum class Kind {
    Block,  ///< `steps`
    If,     ///< On register `a`: `body`, else `other`.
    Loop,   ///< `loop` and `body`
    Jump,   ///< Forwards, to the Label with the same `detail`.
    Label,
    Signal,
  };

  Kind kind = Kind::Block;
  ir::Position position;
  std::vector<Step> steps;
  std::vector<Node> body, other;
  Loop loop;
  Signal signal = Signal::Start;
  Register a = no_register, b = no_register;
  std::vector<Register> arguments;
  int detail = -1;
  /// Signals: the id of the loop that pays for it; -1 for the enclosing one.
  int charged_loop = -1;
  /// If: it hangs on data that are not computed, or on data that are.
  bool by_chance = false, on_data = false;

  bool is(Signal what) const { return kind == Kind::Signal && signal == what; }
  /// It is a signal that does more than mark a scope.
  bool is_event() const { return kind == Kind::Signal && !is(Signal::Enter) && !is(Signal::Leave); }
  /// It is a signal that writes `a` and `b`, rather than reading them.
  bool answers() const { return is(Signal::NextChunk) || is(Signal::Single) || is(Signal::Host); }
};

struct LockInfo {
  std::string name;
  bool atomic = false;  ///< It stands for atomic updates of one scalar.

  bool operator==(const LockInfo&) const = default;
};

/// A value that a real run would read from its command line or its input.
struct Input {
  ir::Position position;
  int variable = -1;  ///< The one that it goes to as a whole, if any.
};

/// `build` lowers a program to one, and runs the passes of passes.hpp over it, each of which fills
/// in more fields. It never changes afterwards, so others may keep pointers to its nodes and steps.
/// It knows nothing of a machine but its number of cores, and needs the program only for messages.
struct Skeleton {
  std::vector<Node> nodes;
  std::vector<std::optional<std::int64_t>> constants;  ///< By register.
  std::vector<Register> thread_privates;               ///< They keep their values between regions.
  std::map<Register, int> unset;  ///< The statics that nothing gives a first or a later value.
  std::vector<Storage> storage;
  /// A place is a whole storage, or one member of all the structs in it.
  std::vector<int> storage_of_place;
  std::vector<Reference> references;
  std::vector<std::string> schedules;  ///< Of the worksharing loops.
  std::vector<LockInfo> locks;
  std::vector<Input> inputs;
  bool sets_thread_count = false;  ///< By a clause or a call.
  bool forks = false;
  std::vector<std::string> notes;
  std::vector<std::string> guesses;  ///< See `Result::guesses`.

  const Storage& storage_at(int place) const { return storage[storage_of_place[place]]; }
  const std::vector<int>& places_of(const Step& access) const {
    return references[access.detail].places;
  }
  /// Whether it is an access that goes to the caches.
  bool is_cached(const Step& step) const {
    return is_access(step.op) && references[step.detail].cached;
  }
  /// It becomes a note too, and counts only once.
  void add_guess(const std::string& guess, const std::string& remedy = "") {
    if (std::ranges::count(guesses, guess) > 0) return;
    guesses.push_back(guess);
    notes.push_back(remedy.empty() ? guess : guess + "; " + remedy);
  }
  /// The m of a step a % m or a & (m - 1) with a constant m; else 0 or less.
  std::int64_t modulus_of(const Step& step) const {
    if ((step.op != Op::Remainder && step.op != Op::BitAnd) || !constants[step.b]) return 0;
    return *constants[step.b] + (step.op == Op::BitAnd && *constants[step.b] < INT64_MAX ? 1 : 0);
  }
};

struct Options {
  std::vector<int> scope_of_function, scope_of_loop;  ///< -1 or missing for none.
  std::map<int, double> probabilities;                ///< By line.
  int cores = 1;                                      ///< What omp_get_num_procs gives.
};

/// An error in the program itself, as against one that only shows the reader's limits. Executing
/// the program would only hide it.
struct Fault : Error {
  using Error::Error;
};

/// A number that steers the program is left to its input, or to a function that does not run.
struct MissingNumber : Error {
  using Error::Error;
};

/// Throws if an address or a bound hangs on something that simulation cannot know.
Skeleton build(const ir::Program& program, const Options& options);

/// Calls `visit` with every node below `nodes`, parents first.
template <class Nodes, class Visit>
void for_each_node(Nodes& nodes, Visit&& visit) {
  for (auto& node : nodes) {
    visit(node);
    for_each_node(node.body, visit);
    for_each_node(node.other, visit);
  }
}

template <class Nodes, class Visit>
void for_each_step(Nodes& nodes, Visit&& visit) {
  for_each_node(nodes, [&](auto& node) {
    for (auto& step : node.steps) visit(step);
  });
}

template <class Test>
bool any_node(std::span<const Node> nodes, const Test& test) {
  return std::ranges::any_of(nodes, [&](const Node& node) {
    return test(node) || any_node(node.body, test) || any_node(node.other, test);
  });
}

template <class Test>
bool any_step(const std::vector<Node>& nodes, const Test& test) {
  return any_node(nodes, [&](const Node& node) { return std::ranges::any_of(node.steps, test); });
}

/// Calls `visit` with each register that the node itself, apart from its steps, reads.
template <class Visit>
void for_each_input(const Node& node, Visit&& visit) {
  for (const Register argument : node.arguments) visit(argument);
  if (node.answers()) return;
  const Loop& loop = node.loop;
  for (const Register input :
       {node.a, node.b, loop.condition, loop.counter, loop.limit, loop.step}) {
    if (input != no_register) visit(input);
  }
}

/// Calls `visit` with each register that the node itself, apart from its steps, writes.
template <class Visit>
void for_each_output(const Node& node, Visit&& visit) {
  if (node.loop.counted()) visit(node.loop.counter);
  if (node.answers()) visit(node.a);
  if (node.answers() && node.b != no_register) visit(node.b);
}

}  // namespace loopcast::skeleton
