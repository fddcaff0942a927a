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

/// A loop instance.
struct Site {
  Context* context = nullptr;
  int loop = -1;
};

/// How much work a question may take before it is given up.
enum class Effort {
  Full,    ///< A second or two.
  Glance,  ///< Some hundredths of a second: the user has not asked it.
};

/// `workload` must outlive it, unchanged.
class Analysis {
 public:
  Analysis(const Workload& workload, Scope scope, Effort effort = Effort::Full);

  const ir::Program& program;
  const std::vector<Assumption> assumptions;

  /// By `ir::Loop::id`. Together they stand for every execution of the loop.
  const std::vector<Site>& sites(int loop) { return sites_[loop]; }
  /// Why nothing can be said of the loop; empty if something can.
  std::string blind_spot(const ir::FoundLoop& found);
  /// Calls `study` with a view of the site, or of all from it to the access `end`. Returns false
  /// if that takes more work than is allowed.
  bool examine(const Site& site, const std::function<void(View&)>& study, int end = -1);
  /// Likewise, for work on a whole model.
  bool examine(Context& context, const std::function<void()>& study);
  std::vector<Context*> contexts() const;
  /// Nothing unless the user has shared the loop out.
  LoopRace race_in(int loop);
  /// Whether the loop is known to have fewer iterations than this, wherever it runs.
  bool is_shorter(int loop, int iterations);
  /// What holds at all the loop's sites.
  Judgement judge_loop(const ir::FoundLoop& found);

 private:
  void add_root(int function);
  void add_roots_for_callees(int function);
  Judgement judge_sites(const std::vector<Site>& sites, const std::set<int>& copied, bool& agreed);

  Survey survey_;
  Knowledge knowledge_;
  std::map<int, std::unique_ptr<Context>> contexts_;  ///< By root; null where it was too complex.
  std::map<int, std::vector<Site>> sites_;
  unsigned long operations_, least_operations_;
};

LoopReport report_on(Analysis& analysis, const ir::FoundLoop& found);

}  // namespace loopcast::dependence
