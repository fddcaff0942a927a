// The text of the OpenMP directives for a parallelization, and of the checks that go with them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "workloads/rewrite/editor.hpp"
#include "workloads/transform/every_build.hpp"
#include "workloads/transform/parallelize.hpp"

namespace loopcast::transform {

/// `annotate` makes one for the file, asks it for the `obstacle` of each proof, and adds the
/// regions that have none. Only then does `edits` give all that the file gains, since the lines at
/// its top depend on what the regions test.
class Directives {
 public:
  /// Both must outlive it.
  Directives(const Workload& workload, const Builds& builds);

  /// Why the loop's clauses cannot be written; empty if they can.
  std::string obstacle(const Proof& proof) const;
  /// The ids in `region` are those of `program`.
  void add(const ir::Program& program, const ParallelRegion& region,
           const BuildConditions& conditions);

  /// `first_lines` go before all else. With `keep_numbers`, #line directives give the file's own
  /// lines the numbers that they had.
  rewrite::Edits edits(std::vector<std::string> first_lines, bool keep_numbers) const;

 private:
  std::vector<std::string> preamble() const;
  /// In pieces, between which a line may end.
  std::vector<std::string> clauses(const ir::Program& program,
                                   const dependence::LoopReport& report) const;
  std::string length(const ir::Program& program, const ir::Reduction& reduction) const;
  std::string test_for(const BuildConditions& conditions);
  /// `lines` go before `offset`, if `test` holds, with no macro for any of OpenMP's words.
  void insert(std::size_t offset, const std::vector<std::string>& lines, const std::string& test);

  const Workload& workload_;
  const Builds& builds_;
  rewrite::Editor editor_;
  std::map<std::size_t, std::vector<std::string>> insertions_;  ///< Lines, by offset in the text.
  c::Words taken_words_;  ///< Those of OpenMP that the file has macros for.
  std::string prefix_ = "LOOPCAST_";
  std::vector<c::Words> checked_builds_;
  std::map<std::string, std::string> checked_texts_;
};

}  // namespace loopcast::transform
