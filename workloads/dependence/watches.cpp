#include "workloads/dependence/watches.hpp"

#include <algorithm>

#include "workloads/dependence/analysis.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/print.hpp"

namespace loopcast::dependence {
namespace {

using Rule = Watch::Rule;

/// The leaves of all the subscripts and guards in the loop.
std::set<int> steering_leaves(View& view) {
  std::set<Poly> values;
  for (const auto& entry : view.references) {
    for (const Reference& reference : entry.second) {
      values.insert(reference.guard);
      for (const Poly& part : coordinates(reference.address)) values.insert(part);
    }
  }
  std::set<int> leaves;
  for (const Poly& value : values) leaves.merge(view.symbols.leaves(value, true));
  return leaves;
}

/// Unlike the range of a memset, or a declaration.
bool is_one_element(View& view, const Access& access) {
  return access.expr != nullptr && !access.type->is_array() &&
         !view.symbols.any_leaf(byte_offset(access.address),
                                [](const Symbol& leaf) { return leaf.kind == Symbol::Kind::Span; });
}

/// `g->a` in `g->a[i].x`, and `m` in `m[i][j]`.
ExprPtr base_of(const Expr& reference) {
  ExprPtr base = reference.operands.empty() ? nullptr : reference.operands[0];
  while (base && !base->operands.empty() && base->kind != Expr::Kind::Call &&
         base->kind != Expr::Kind::Conditional &&
         (base->kind != Expr::Kind::Member || !base->type->is_pointer())) {
    base = base->operands[0];
  }
  return base;
}

/// Builds the watches of one assumption at one loop, from each of the loop's instances in turn.
class WatchBuilder {
 public:
  WatchBuilder(const Assumption& assumption, const ir::Stmt& loop, const Judgement& judgement)
      : assumption_(assumption), loop_(loop), judgement_(judgement) {}

  void study(View& view) {
    everywhere_ &= std::ranges::count(view.assumptions, &assumption_) > 0;
    if (!everywhere_) return;
    if (assumption_.kind == AssumptionKind::Condition)
      return study_condition(view, assumption_.condition);
    if (assumption_.is_about_index()) return study_index(view);
    if (assumption_.kind == AssumptionKind::Distinct) return study_pointers(view);
    if (!judgement_.relied_on.contains(&assumption_)) return;
    const Rule rule = assumption_.kind == AssumptionKind::Private  ? Rule::Private
                      : assumption_.kind == AssumptionKind::Shared ? Rule::Unread
                                                                   : Rule::Independent;
    follow(view, rule, [&](int region) {
      return view.is_named(region, assumption_) &&
             (rule == Rule::Private || !is_provided_for(view, region));
    });
  }

  void finish(std::vector<Watch>& watches) {
    if (!everywhere_) return;
    for (auto& entry : conditions_) {
      if (entry.second.condition) watches.push_back(std::move(entry.second));
    }
    for (const Rule rule : needed_) {
      std::map<const Expr*, std::string>& groups = groups_[rule];
      // A write that goes unseen would make an iteration's own value look like another's.
      if (rule == Rule::Private && std::ranges::any_of(own_writes_, [&](const Expr* write) {
            return write == nullptr || groups[write].empty();
          })) {
        continue;
      }
      std::erase_if(groups, [](const auto& entry) { return entry.second.empty(); });
      if (!groups.empty()) watches.push_back({.rule = rule, .loop = &loop_, .references = groups});
    }
  }

 private:
  /// A reference that belongs to different groups at different calls cannot be watched.
  void sort(View& view, Rule rule, const std::function<std::string(const Access&)>& group_of) {
    for (int number = view.instance.begin; number < view.instance.end; ++number) {
      const Access& access = view.model.accesses[number];
      if (access.summary) continue;
      std::string group = group_of(access);
      const bool plain = is_one_element(view, access);
      if (!group.empty() && access.write) own_writes_.insert(plain ? access.expr : nullptr);
      if (!plain) continue;
      const auto [entry, added] = groups_[rule].try_emplace(access.expr, group);
      if (entry->second != group) entry->second.clear();
    }
  }

  void follow(View& view, Rule rule, const std::function<bool(int region)>& wanted) {
    std::set<int> regions;
    for (const auto& entry : view.references) {
      if (!view.wanders(entry.first) && wanted(entry.first)) regions.insert(entry.first);
    }
    if (!regions.empty()) needed_.insert(rule);
    sort(view, rule, [&](const Access& access) -> std::string {
      return regions.contains(access.address.region) ? "watched" : "";
    });
  }

  /// Whether a clause, or `atomic`, lets the iterations meet in the region.
  bool is_provided_for(const View& view, int region) const {
    const int variable = view.model.regions[region].variable;
    const ir::Directive& scoping = judgement_.scoping;
    return privatizes(scoping, variable) || reduces(scoping, view.variable_of(region)) ||
           (!view.is_written(region) && view.context.survey.tracks(variable)) ||
           (view.declared(AssumptionKind::Shared, region) != nullptr &&
            assumption_.kind != AssumptionKind::Shared) ||
           std::ranges::any_of(view.references.at(region), [&](const Reference& reference) {
             return judgement_.atomics.contains(reference.access->expr);
           });
  }

  void study_index(View& view) {
    std::set<int> steering;
    for (const int leaf : steering_leaves(view)) {
      if (view.symbols[leaf].home >= view.loop)
        steering.insert(view.region_read_by(view.symbols[leaf]));
    }
    const bool unique = assumption_.kind == AssumptionKind::Unique;
    follow(view, unique ? Rule::Unique : Rule::Increasing, [&](int region) {
      const auto is_other = [&](const Reference& reference) {
        // The rows of a table lie in no known order.
        return !reference.access->type->is_integer() ||
               (!unique && reference.address.row != view.references.at(region)[0].address.row);
      };
      return steering.contains(region) && view.is_named(region, assumption_) &&
             std::ranges::none_of(view.references.at(region), is_other) && !is_given(view, region);
    });
  }

  /// Such an array has been checked in full already.
  static bool is_given(const View& view, int region) {
    const int variable = view.model.regions[region].variable;
    return variable >= 0 && view.program.variables[variable].values &&
           std::ranges::none_of(view.model.accesses, [&](const Access& access) {
             return access.write &&
                    view.context.aliasing.may_overlap(access.address.region, region, -1);
           });
  }

  void study_pointers(View& view) {
    Aliasing& aliasing = view.context.aliasing;
    const auto is_loaded = [&](int region) {
      return view.model.regions[region].kind == Region::Kind::Loaded;
    };
    std::set<std::pair<std::string, int>> named;
    sort(view, Rule::Apart, [&](const Access& access) -> std::string {
      const int region = access.address.region;
      const ExprPtr base = access.expr != nullptr ? base_of(*access.expr) : nullptr;
      const int root = base ? ir::root_variable(base) : -1;
      if (root < 0 || access.frame != view.instance.frame || view.wanders(region) ||
          (is_loaded(region) &&
           aliasing.is_set_between(region, view.instance.begin, view.instance.end - 1))) {
        return "";
      }
      std::string text = ir::to_text(view.program, *base);
      if (!assumption_.covers(text) && !assumption_.covers(view.program.variables[root].name))
        return "";
      named.emplace(text, region);
      return text;
    });
    for (const auto& [first, a] : named) {
      for (const auto& [second, b] : named) {
        if (first < second && aliasing.may_overlap(a, b, view.loop)) needed_.insert(Rule::Apart);
      }
    }
    // Rows that overlap show as iterations that meet.
    if (judgement_.verdict > Verdict::Reduction) return;
    follow(view, Rule::Independent, [&](int region) {
      return is_loaded(region) && view.is_written(region) && view.is_named(region, assumption_) &&
             !aliasing.has_separate_rows(region) && !is_provided_for(view, region);
    });
  }

  void study_condition(View& view, const ExprPtr& term) {
    if (term->kind == Expr::Kind::Binary && term->op == ir::Operator::And) {
      for (const ExprPtr& side : term->operands) study_condition(view, ir::without_casts(side));
      return;
    }
    const std::set<int> leaves = view.symbols.leaves(view.assumed(*term), true);
    const auto is_open = [&](int leaf) { return view.symbols[leaf].is_opaque(); };
    if (std::ranges::none_of(leaves, is_open)) return;
    const std::set<int> steering = steering_leaves(view);
    const auto steers = [&](int leaf) { return is_open(leaf) && steering.contains(leaf); };
    if (std::ranges::none_of(leaves, steers)) return;
    Watch watch{.loop = &loop_};
    watch.condition = rebound(view, term, watch.terms);
    const auto [entry, added] = conditions_.try_emplace(ir::to_text(view.program, *term), watch);
    const auto text = [&](const Watch& each) {
      return each.condition ? ir::to_text(view.program, *each.condition) : "";
    };
    if (text(entry->second) != text(watch)) entry->second.condition = nullptr;
  }

  /// With its names meaning what they do where the loop starts; null if one means nothing there.
  ExprPtr rebound(View& view, const ExprPtr& part, std::map<std::string, ExprPtr>& terms) const {
    if (part->kind == Expr::Kind::Integer) return part;
    if (part->kind == Expr::Kind::Unary || part->kind == Expr::Kind::Binary ||
        part->kind == Expr::Kind::Cast) {
      std::vector<ExprPtr> operands = part->operands;
      for (ExprPtr& operand : operands) operand = rebound(view, operand, terms);
      return std::ranges::count(operands, nullptr) > 0 ? nullptr : with_operands(part, operands);
    }
    const std::string text = ir::to_text(view.program, *part);
    const ExprPtr value = value_named(view, text);
    if (value) terms[text] = value;
    return value ? ir::make_cast(part->type, value) : nullptr;
  }

  ExprPtr value_named(View& view, const std::string& text) const {
    const auto is_visible = [&](int id) {
      const ir::Variable& variable = view.program.variables[id];
      return variable.function == view.function() || variable.function < 0;
    };
    // A caller's variable may have come here under another name.
    if (const int named = view.find_variable(text); named >= 0) {
      for (const auto& [id, value] : view.instance.values) {
        if (id >= 0 && is_visible(id) && view.program.variables[id].type->is_integer() &&
            (is_visible(named) ? id == named : value == view.instance.values.at(named))) {
          return ir::make_variable(id, view.program.variables[id].type);
        }
      }
      return nullptr;
    }
    for (int number = view.instance.end - 1; number >= 0; --number) {
      const Access& access = view.model.accesses[number];
      if (access.frame != view.instance.frame || access.expr == nullptr ||
          ir::to_text(view.program, *access.expr) != text) {
        continue;
      }
      ExprPtr found = std::make_shared<const Expr>(*access.expr);
      return mentions(found, declared_in(loop_)) ? nullptr : found;
    }
    return nullptr;
  }

  const Assumption& assumption_;
  const ir::Stmt& loop_;
  const Judgement& judgement_;
  bool everywhere_ = true;  ///< The assumption holds at every instance.
  std::map<std::string, Watch> conditions_;
  std::map<Rule, std::map<const Expr*, std::string>> groups_;
  std::set<Rule> needed_;
  std::set<const Expr*> own_writes_;
};

}  // namespace

std::vector<Watched> watches_for(const Workload& workload) {
  std::vector<Watched> all;
  if (workload.resolved.find("assume") == nullptr || workload.program.driver < 0) return all;
  Analysis run(workload, Scope::Run);
  bool needs_verdicts = false;
  for (const Assumption& assumption : run.assumptions) {
    all.push_back({assumption});
    needs_verdicts |=
        assumption.is_about_iterations() || assumption.kind == AssumptionKind::Distinct;
  }
  for (const ir::FoundLoop& found : ir::all_loops(workload.program)) {
    const Judgement judgement = needs_verdicts ? run.judge_loop(found) : Judgement{};
    for (std::size_t index = 0; index < all.size(); ++index) {
      const Assumption& assumption = run.assumptions[index];
      bool whole = found.stmt->loop.counted.has_value() &&
                   (judgement.verdict != Verdict::Serial || !assumption.is_about_iterations());
      WatchBuilder builder(assumption, *found.stmt, judgement);
      for (const Instance& place : run.instances(found.stmt->loop.id)) {
        const auto& hindrances = place.facts().hindrances;
        whole = whole && std::ranges::none_of(hindrances, &Hindrance::certain) &&
                run.examine(place, [&](View& view) { builder.study(view); });
      }
      if (whole) builder.finish(all[index].watches);
    }
  }
  std::erase_if(all, [](const Watched& each) { return each.watches.empty(); });
  return all;
}

}  // namespace loopcast::dependence
