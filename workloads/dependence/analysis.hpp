// The models of a program, and the places in them where each loop runs.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "workloads/dependence/judge.hpp"
#include "workloads/dependence/races.hpp"
#include "workloads/dependence/walker.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::dependence {

/// A loop instance, with the model that holds it.
struct Instance {
  Context* context = nullptr;
  int loop = -1;

  const LoopInstance& facts() const { return context->model->loops[loop]; }
};

/// The work that is left, in isl's operations: at first a second or two for each question, and some
/// seconds for all together. Several analyses of one command can share it.
struct Allowance {
  unsigned long for_each = 2'000'000;  ///< Question. It halves whenever one runs out.
  unsigned long least = 40'000;        ///< A question gets so much, however little is left.
  unsigned long left = 6'000'000;
};

inline constexpr const char* out_of_work = "the analysis reached its limit of work";

/// A command or a pass makes one for a workload, which must outlive it unchanged: after any
/// transformation, a new one is needed. The constructor builds all the models. Questions may then
/// come in any order, but they draw on one allowance of work, so an earlier one can leave a later
/// one unanswered. Each goes through `examine`, one at a time, and no `View` or `Set` may be kept
/// after that returns. Reports hold only ids and text, and outlive the analysis.
class Analysis {
 public:
  /// With `root`, only that function is studied, for any arguments and globals.
  Analysis(const Workload& workload, Scope scope,
           std::shared_ptr<Allowance> allowance = std::make_shared<Allowance>(), int root = -1);

  const ir::Program& program;
  const std::vector<Assumption> assumptions;
  /// Where the search for races has reached its limit of work.
  std::set<int> unchecked_loops;
  std::set<const ir::Stmt*> unchecked_regions;

  /// By `ir::Loop::id`. Together they stand for every execution of the loop.
  const std::vector<Instance>& instances(int loop) { return instances_[loop]; }
  /// Calls `study` with a view of the instance, or of all from it to the access `end`. Returns
  /// false if that takes more work than is allowed.
  bool examine(const Instance& place, const std::function<void(View&)>& study, int end = -1);
  /// Calls `study`, which works on a whole model. Returns false if that takes more work than is
  /// allowed.
  bool examine(Context& context, const std::function<void()>& study);
  std::vector<Context*> contexts() const;
  /// Whether the loop is known to have fewer iterations than this, wherever it runs.
  bool is_shorter(int loop, int iterations);
  /// See `LoopReport::share`.
  double share_of(int loop);

  /// What holds at all the loop's instances.
  Judgement judge_loop(const ir::FoundLoop& found);

 private:
  void add_root(int function);
  void add_roots(Scope scope);
  void add_roots_for_callees(int function);
  /// Why nothing can be said of the loop; empty if something can.
  std::string blind_spot(const ir::FoundLoop& found);

  Survey survey_;
  Knowledge knowledge_;
  std::map<int, std::unique_ptr<Context>> contexts_;  ///< By root; null where it was too complex.
  std::map<int, std::vector<Instance>> instances_;
  std::shared_ptr<Allowance> allowance_;
  std::map<int, double> shares_;
};

/// Without its races.
LoopReport report_on(Analysis& analysis, const ir::FoundLoop& found);
/// In the order of `ir::all_loops`.
std::vector<LoopReport> report_on_all(Analysis& analysis);

}  // namespace loopcast::dependence
