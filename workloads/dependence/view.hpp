// A stretch of a model as one loop sees it: its references, their names and what is assumed there.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "workloads/dependence/aliasing.hpp"
#include "workloads/dependence/assumptions.hpp"
#include "workloads/dependence/overlap.hpp"
#include "workloads/dependence/overruns.hpp"
#include "workloads/dependence/solver.hpp"

namespace loopcast::dependence {

/// A model, with what it takes to ask questions of it.
struct Context {
  Context(const Survey& source, std::unique_ptr<Model> built)
      : survey(source), model(std::move(built)), aliasing(source, *model), solver(model->symbols) {}

  const Survey& survey;
  std::unique_ptr<Model> model;
  Aliasing aliasing;
  Solver solver;
  std::vector<Overrun> overruns;
};

/// `Analysis::examine` makes one for a single question, and drops it when that is answered. The
/// constructor gathers the references, and works out which assumptions hold and what they say.
/// Conflicts point into `references`, so they are valid only as long as the view is.
class View {
 public:
  /// Of the iterations of the instance `loop`, or else of all from its header to the access `end`.
  View(Context& source, int id, const std::vector<Assumption>& given, int end = -1);
  View(const View&) = delete;
  View& operator=(const View&) = delete;

  Context& context;
  Model& model = *context.model;
  Symbols& symbols = model.symbols;
  const ir::Program& program = context.survey.program;
  const int loop;
  const LoopInstance& instance = model.loops[loop];
  std::vector<const Assumption*> assumptions;  ///< Those that hold here.
  /// By region, in program order. Variables and memory that each iteration makes anew are left out.
  std::map<int, std::vector<Reference>> references;
  Poly facts = 1;  ///< What the assumed conditions say.

  /// With induction variables in terms of counters, and with memory that the stretch leaves alone
  /// as a function of its address.
  Poly resolved(const Poly& value) { return resolve_(value); }
  Reference reference(int number) { return reference_to(model, number).with(resolve_); }
  /// A part of an assumed condition, as the loop starts. None if it names something with no bearing
  /// here.
  std::optional<Poly> evaluate(const ir::Expr& condition);
  /// An assumed condition, less the terms of its && that name something with no bearing here.
  Poly assumed(const ir::Expr& condition);
  /// Where `condition` and all that is assumed hold.
  Set where(const Poly& condition);
  bool possible(const Poly& condition) { return condition != 0 && !where(condition).empty(); }
  /// Whether the loop may be reached with a value below zero.
  bool may_start_negative(const Poly& value);
  /// Whether two references to one region may touch one place where `order` holds.
  bool may_meet(const Reference& a, const Reference& b, const Poly& order = 1);
  /// The one whose text holds the loop.
  int function() const { return model.frames[instance.frame].function; }

  /// Whether it can differ between iterations in a way that the analysis does not follow.
  bool is_obscure(const Symbol& leaf) const { return leaf.is_opaque() && leaf.home >= loop; }
  bool is_obscure(const Poly& value);
  /// Whether the region's start can differ between iterations.
  bool wanders(int region) const;
  bool is_written(int region) const { return writes_.contains(region); }
  /// Whether a write to either could change what the other holds. They are different regions.
  bool may_alias(int a, int b, bool trusts_extents = true);
  /// Whether one of the accesses can see what the other writes, by their types.
  bool types_meet(const Access& a, const Access& b) const;

  /// The variable that is the region or points to it, as the loop's function sees it; or -1.
  int variable_of(int region) const;
  std::string name_of(int region) const;
  bool is_named(int region, const Assumption& assumption) const;
  /// The assumption of this kind that names the region, or null.
  const Assumption* declared(AssumptionKind kind, int region) const;
  /// Whether every reference to the region names it in the loop's own text, as a private copy
  /// needs.
  bool is_named_inside(int region) const;
  /// The followed variable that this name means here, or -1.
  int find_variable(const std::string& name) const;
  /// The region whose elements a Function symbol reads, or -1.
  int region_read_by(const Symbol& symbol) const;
  /// The source text, such as "grid->n", of a value that the loop takes from memory; or empty.
  std::string source_of(int leaf) const;
  /// Such as "a[i - 1] on line 7".
  std::string describe(const Reference& reference) const;

 private:
  void name_cells();
  bool holds_here(const Assumption& assumption) const;
  std::optional<Poly> resolve(int symbol);
  bool is_steady(const Access& load);
  Poly index_facts(const Poly& condition);

  int begin_, end_;
  std::map<int, std::vector<const Access*>> writes_;   ///< By region.
  std::map<std::string, Poly> loaded_;                 ///< Values in memory, by their source text.
  std::map<int, std::vector<std::string>> spellings_;  ///< By region: fields that point to it.
  Substitution resolve_{symbols, [this](int symbol) { return resolve(symbol); }};
};

/// Such as "writes a[i - 1] on line 7".
std::string describe_deed(const Context& context, const Access& access, bool writes);

/// `references` without those that repeat an earlier one, and without summaries.
std::vector<const Reference*> distinct_references(const std::vector<Reference>& references);

}  // namespace loopcast::dependence
