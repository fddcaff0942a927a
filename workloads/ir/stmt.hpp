// Statements, loops and OpenMP directives. They are values: copy a program to transform it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workloads/ir/expr.hpp"

namespace loopcast::ir {

/// for (counter = first; counter `compare` limit; counter += step), where the body assigns neither
/// the integer counter nor any variable of `limit` and `step`. It may still `break`. A limit that
/// reads memory, as in k < row[i + 1], is allowed: the body could write there.
struct CountedLoop {
  int counter = -1;
  ExprPtr first;                      ///< The counter itself where the header does not set it.
  Operator compare = Operator::Less;  ///< Less, LessEqual, Greater, GreaterEqual or NotEqual.
  /// `i < a && i < b` gives a Min. The counter is compared in its type, which may be unsigned.
  ExprPtr limit;
  ExprPtr step;  ///< Signed: negative for a falling loop.
};

struct Loop {
  int id = -1;              ///< Unique in the program, below `Program::loop_count`.
  std::string label;        ///< The C label before it, or else "function:line".
  ExprPtr condition;        ///< Null for none.
  ExprPtr advance;          ///< The third slot of a `for`; null for none.
  bool tests_last = false;  ///< do ... while
  int last_line = 0;
  std::optional<CountedLoop> counted;  ///< The same header, where it has this form.
};

struct Reduction {
  Operator op = Operator::Add;
  int variable = -1;
  ExprPtr first, length;  ///< An array section a[first:length]; null for a whole variable.
};

/// An item of a `depend` clause.
struct TaskDependence {
  enum class Kind { In, Out, Exclusive };
  Kind kind = Kind::In;
  ExprPtr place;
};

/// `parallel for` is a Parallel, marked `combined`, around a For that has all the clauses but
/// `if` and `num_threads`. `for simd` is a For with `simd` set. Variables are ids.
struct Directive {
  enum class Kind {
    Parallel,
    For,
    Simd,
    Barrier,
    Single,
    Master,
    Critical,
    Atomic,
    // Only the analysis sees these: a function that holds one is `Function::unsupported`.
    Sections,
    Section,  ///< It repeats the clauses of its Sections.
    Task,     ///< `target` is one too, which is deferred only with `nowait`.
    Taskwait,
    Taskgroup,
    Ordered,
    Other,  ///< `name` says what could not be read.
  };

  Kind kind = Kind::Parallel;
  bool combined = false;
  bool simd = false;
  bool nowait = false;
  int collapse = 1;      ///< So many perfectly nested counted loops.
  std::string schedule;  ///< "static", "dynamic", "guided", "runtime" or "auto"; empty for none.
  ExprPtr chunk, condition, thread_count;
  std::string name;      ///< Critical.
  bool is_lock = false;  ///< Critical: it stands for setting and unsetting the lock `name`.
  std::vector<int> privates, first_privates, last_privates, copy_privates, shareds;
  std::vector<Reduction> reductions;

  std::vector<int> linears;      ///< Of a Simd. A For has them rewritten.
  std::int64_t safe_length = 0;  ///< `safelen`; 0 for no limit.
  // Only the analysis sees these too.
  bool league = false;             ///< Parallel: `teams`, which share no locks.
  bool makes_tasks = false;        ///< For: `taskloop`.
  bool shares_by_default = false;  ///< Task.
  std::vector<TaskDependence> dependences;

  bool takes_loop() const { return kind == Kind::For || kind == Kind::Simd; }
};

struct Stmt {
  enum class Kind {
    Block,       ///< `body` in order.
    Expression,  ///< `expr`
    Declare,     ///< `variable`, set to `expr` if that is not null.
    If,          ///< if (expr) body[0] else body[1]; both are present. A switch becomes these.
    Loop,  ///< body[0] is the first slot of a `for` (an empty Block for none), body[1] the body.
    Break,
    Continue,
    Return,     ///< `expr` may be null.
    Directive,  ///< Applies to body[0], which for For and Simd is a counted Loop.
    Timed,      ///< The run is body[0]: it starts with cold caches, and the program ends with it.
  };

  Kind kind = Kind::Block;
  Position position;
  ExprPtr expr;
  int variable = -1;
  std::vector<Stmt> body;
  Loop loop;
  Directive directive;
};

}  // namespace loopcast::ir
