// What the rules of `advise` look at.
#pragma once

#include <map>
#include <memory>

#include "studies/advice/losses.hpp"
#include "studies/advice/variant.hpp"
#include "studies/experiment/resolve.hpp"
#include "studies/experiment/runner.hpp"
#include "workloads/dependence/analysis.hpp"
#include "workloads/rewrite/gcc_remarks.hpp"
#include "workloads/rewrite/revision.hpp"

namespace loopcast::advice {

/// One version of the user's program with its result, as the rules of `advise` see it. `advise`
/// makes the first study from the unchanged run, and another for each step of its plan.
///
/// The rules read the study and propose remedies, which `simulate` then tries until the allowance
/// of simulations or the time is used up. Each remedy is simulated only once. The dependence
/// analysis and GCC's remarks are also computed on first use and kept. A study never changes its
/// own program or result, so pointers to the result's loops are valid for as long as it lives. The
/// resolver in its options must outlive it.
class Study {
 public:
  /// `result` is the variant's result, and must be `ok`. `options` must have a resolver.
  Study(Variant variant, Result result, Backend backend, RunOptions options,
        std::size_t most_simulations);

  const Variant& variant() const { return variant_; }
  const PointSpec& spec() const { return variant_.spec; }
  const Point& point() const { return point_; }
  const ir::Program& program() const { return point_.workload.program; }
  const Result& result() const { return results_.at(""); }
  bool is_executed() const { return point_.workload.executed.has_value(); }
  int threads() const { return point_.settings.threads; }
  /// The line size of the outermost cache, which is the unit that threads share.
  int line_bytes() const;

  // For a program that is read.
  /// Null for a loop that the analysis has no report on.
  const dependence::LoopReport* verdict(int loop);
  /// The program as its text has it, before any setting transforms it.
  const Workload& written() const { return options_.resolver->workload(spec()); }
  dependence::Analysis& analysis();
  /// What GCC says of the text, or of an edited one. It compiles each once.
  const std::optional<rewrite::GccRemarks>& by_gcc() { return by_gcc(variant_.revision); }
  const std::optional<rewrite::GccRemarks>& by_gcc(const rewrite::Revision& revision);
  /// Whether the text still compiles after the edits, and its threads keep apart as they did.
  bool is_safe(const rewrite::Edits& edits);

  /// A study of an executed program as it is read instead, for the rules that need the reader. Null
  /// if it cannot be read, or only slowly.
  std::unique_ptr<Study> as_read() const;

  /// A result for each remedy, which is not `ok` if it cannot be applied or compiled, or if the
  /// study has run out of time or simulations before its turn.
  std::vector<Result> simulate(const std::vector<Remedy>& remedies);
  bool has_simulated(const Remedy& remedy) const;
  std::size_t simulations() const { return results_.size() - 1; }

  /// The parallel loops that spend at least `share` of their time on these causes: the costliest
  /// few alone, and then all together.
  std::vector<Loops> losing(Causes causes, double share) const;
  /// Such as "imbalance takes 41% of the loop's 3.2 ms".
  std::string loss_in_words(const std::string& what, const Loops& loops, Causes causes) const;

  std::vector<std::string> notes;

 private:
  Variant variant_;
  Backend backend_;
  RunOptions options_;
  std::size_t most_simulations_;
  Point point_;
  std::optional<std::vector<dependence::LoopReport>> verdicts_;
  std::unique_ptr<dependence::Analysis> analysis_;
  std::map<std::string, std::optional<rewrite::GccRemarks>> by_gcc_;  ///< By text.
  std::map<std::string, Result> results_;
};

}  // namespace loopcast::advice
