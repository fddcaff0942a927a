// Which loops of a program can run in parallel, and why the others cannot.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/workload.hpp"

namespace loopcast::dependence {

/// From best to worst.
enum class Verdict { Parallel, Reduction, Unknown, Serial };

/// "parallel", "reduction", "unknown" or "serial".
std::string_view to_string(Verdict verdict);

struct LoopReport {
  int loop = -1;  ///< `ir::Loop::id`
  int function = -1;
  ir::Position position;
  std::string label;

  Verdict verdict = Verdict::Unknown;
  std::string reason;  ///< In plain words. For an unknown loop it starts with `question`.
  /// Such as "parallel if n > 5"; empty if there is none to ask. A reduction may have one too.
  std::string question;
  std::vector<std::string> answers;  ///< Together they settle the question, each as for --assume.

  /// The `omp for` that it needs, which holds for an unknown loop too once the question is settled.
  /// The loop's own counter is left out unless it is lastprivate.
  ir::Directive scoping{ir::Directive::Kind::For};
  /// Why `scoping` is not enough to make a parallel loop an OpenMP loop; empty if it is.
  std::string obstacle;

  /// The statements, such as h[index[i]] += 1, that remove the obstacle if they are made atomic.
  std::vector<ir::Position> atomics;
  bool scatters = false;  ///< They go through index arrays, so threads will seldom meet in them.

  /// It has under two iterations, or has a handful and lies inside another loop.
  bool too_short = false;

  bool marked = false;  ///< The source has `omp for` on it.
  std::string race;     ///< Of a marked loop, with the clauses that it has; empty for none.

  /// Whether it writes through index arrays, and is parallel, with `scoping`, whenever a test at
  /// run time finds no conflict among those writes.
  bool testable = false;

  // Only for `Scope::AnyCaller`.
  /// What a parallel verdict takes on trust from the extents of parameters, as a question.
  std::string proviso;
  std::vector<std::string> proviso_answers;
  /// The terms of an `if` clause that settles that and the question. There is none if it is empty.
  std::optional<std::vector<std::string>> guard;
  std::vector<std::string> macro_conditions;  ///< For `#if`: its copies then fit the stack.

  std::int64_t stack_bytes = 0;
  /// An estimate of its share of the program's accesses, from the loops' bounds where they are
  /// known.
  double share = 0;
};

enum class Scope {
  /// Like File, but other files may set its globals and call its functions, with any arrays.
  AnyCaller,
  File,  ///< Every call that the file shows, and any call of a function that it does not call.
  Run,   ///< Only the run, with all its values: `unknown` is ignored, and made-up arrays are
         ///< distinct.
};

/// One report for each loop, in the order of `ir::all_loops`. It heeds `assume` and `unknown` in
/// `workload.resolved`.
std::vector<LoopReport> analyze_loops(const Workload& workload, Scope scope = Scope::File);

/// Two threads of the user's OpenMP that may touch one place at once, one of them writing.
struct Race {
  ir::Position position;
  int loop = -1;  ///< The `ir::Loop::id` of a shared-out loop that takes part; -1 if none does.
  std::string text;
  bool of_task = false;
};

/// Those of the run that show within some hundredths of a second.
std::vector<Race> find_races(const Workload& workload);

/// Such as "a.c:7: this OpenMP loop has a race: ...".
std::string warning_for(const ir::Program& program, const Race& race);

/// Adds one assumption, or a list of them, to those of `workload`. Then it checks them.
void add_assumptions(Workload& workload, const Document& assumptions);

/// Throws if an assumption is malformed, or if the values of the run contradict it.
void check_assumptions(const Workload& workload);

}  // namespace loopcast::dependence
