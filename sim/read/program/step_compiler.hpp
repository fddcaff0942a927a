// Compiles straight-line steps, and hands out the registers and slots that they need.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "sim/read/program/code.hpp"

namespace loopcast::reading {

class StepCompiler {
 public:
  StepCompiler(const skeleton::Skeleton& skeleton, const ir::Program& program,
               const Machine& machine, Code& code);

  int site = 0;                        ///< Of what is being compiled.
  std::vector<int> trails;             ///< Every register that keeps a reference's last address.
  std::set<skeleton::Register> named;  ///< All that `number` was asked for since this was cleared.

  /// The code's number for a register of the skeleton; -1 for none.
  int number(skeleton::Register source);
  int new_register();
  int here() const { return static_cast<int>(code_.instructions.size()); }
  /// Gives its index.
  int emit(const Instruction& instruction);

  /// Its computation, if it is needed, and its access to the caches.
  void compile(const skeleton::Step& step);
  /// Only its computation.
  void compute(const skeleton::Step& step);
  /// The same each time that it is asked for one step.
  WalkReference reference(const skeleton::Step& step);

 private:
  int slot(const skeleton::Step& step, cost::Pattern pattern);
  bool fuse_index(const skeleton::Step& step);

  const skeleton::Skeleton& skeleton_;
  const ir::Program& program_;
  const Machine& machine_;
  std::set<skeleton::Register> gathered_;  ///< The addresses of the irregular loads so far.
  Code& code_;
  std::vector<int> numbers_, uses_;  ///< By register of the skeleton.
  std::map<std::string, int> arrays_;
  std::map<std::tuple<int, int, cost::Pattern>, int> slots_;
  std::map<int, WalkReference> references_;
};

}  // namespace loopcast::reading
