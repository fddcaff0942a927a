#include "workloads/dependence/reordering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "workloads/dependence/coverage.hpp"
#include "workloads/ir/directives.hpp"

namespace loopcast::dependence {
namespace {

/// The statements of a nest of depth d fall into 2d - 1 parts: those before each inner loop, the
/// innermost body, and those after each inner loop. The parts then run one after another, except
/// for those that sink into the tiles.
class Nest {
 public:
  /// With an `order`, the levels are not tiled but permuted, so that it lists them from the
  /// outside.
  Nest(View& view, const std::vector<int>& chain, TilingForm& form, const std::vector<int>& order)
      : view_(view), chain_(chain), form_(form), order_(order) {}

  std::string obstacle() {
    for (const int id : chain_) {
      const LoopInstance& loop = view_.model.loops[id];
      const std::string name = fmt::format("the loop on line {}", loop.stmt->position.line);
      if (!loop.hindrances.empty())
        return fmt::format("in {}, {}", name, loop.hindrances.front().reason);
      if (view_.is_obscure(view_.resolved(loop.first)) ||
          view_.is_obscure(view_.resolved(loop.last))) {
        return fmt::format("the bounds of {} change in ways that cannot be followed", name);
      }
    }
    std::map<int, std::vector<Reference>> references = view_.references;
    for (int number = view_.instance.begin; number < view_.instance.end; ++number) {
      const int region = view_.model.accesses[number].address.region;
      const int home = view_.model.regions[region].home;
      if (!view_.references.contains(region) &&
          std::count(chain_.begin(), chain_.end() - 1, home) > 0) {
        references[region].push_back(view_.reference(number));
      }
    }
    const int counter = view_.model.counter_region(view_.loop);
    if (liveness(view_, counter) == Liveness::Read)
      return fmt::format("{} is read after the nest", view_.name_of(counter));
    for (const auto& [region, list] : references) {
      if (!view_.is_written(region) || is_scratch(region, list)) continue;
      if (form_.may_carry && can_be_carried(region, list)) {
        form_.carried.insert(view_.model.regions[region].variable);
        continue;
      }
      if (std::string why = region_obstacle(region, list); !why.empty()) return why;
    }
    const std::vector<Conflict> aliased = Conflicts(view_).across_regions();
    return aliased.empty() ? "" : aliased.front().text;
  }

 private:
  int part_of(const Reference& reference) const {
    for (int level = 0; level < core_; ++level) {
      const LoopInstance& inner = view_.model.loops[chain_[level + 1]];
      if (reference.number < inner.begin) return level;
      if (reference.number >= inner.end) return 2 * core_ - level;
    }
    return core_;
  }
  int level_of(int part) const { return std::min(part, 2 * core_ - part); }
  bool is_repeated(int part) const { return part < core_ && form_.repeats[part]; }

  /// A use of a counter of the nest inside its own loop, or that loop's header setting it.
  bool is_counting(const Reference& reference) const {
    return std::ranges::any_of(chain_, [&](int id) {
      const LoopInstance& loop = view_.model.loops[id];
      return reference.number >= loop.header && reference.number < loop.end &&
             view_.model.counter_region(id) == reference.region();
    });
  }

  /// Whether each part sets the variable before it reads it, and nothing reads it afterwards.
  bool is_scratch(int region, const std::vector<Reference>& references) {
    if (view_.model.regions[region].kind != Region::Kind::Variable) return false;
    std::set<int> writers;
    bool is_read = references.front().address.steps.empty();
    for (const Reference& reference : references) {
      if (reference.access->write) writers.insert(part_of(reference));
      is_read |= !reference.access->write;
    }
    for (const Reference& read : references) {
      if (read.access->write || is_counting(read)) continue;
      int source = part_of(read);
      if (writers.size() == 1 && is_repeated(*writers.begin()) &&
          (source == core_ || is_repeated(source)))
        source = *writers.begin();
      std::vector<Reference> writes;
      std::ranges::copy_if(references, std::back_inserter(writes), [&](const Reference& write) {
        return part_of(write) == source && !is_counting(write);
      });
      if (exposed_instances(view_, read, writes, chain_[level_of(source)])) return false;
    }
    const bool is_result = !references.front().address.steps.empty() &&
                           view_.program.variables[view_.model.regions[region].variable].storage !=
                               ir::Variable::Storage::Local;
    return is_read && is_dead_afterwards(region) && !is_result;
  }

  bool is_dead_afterwards(int region) {
    return !view_.references.contains(region) || liveness(view_, region) == Liveness::Dead;
  }

  /// Whether it is a number that lives within one iteration of the loop around the innermost.
  bool can_be_carried(int region, const std::vector<Reference>& references) {
    if (view_.model.regions[region].kind != Region::Kind::Variable) return false;
    const ir::Variable& variable = view_.program.variables[view_.model.regions[region].variable];
    if ((!variable.type->is_integer() && !variable.type->is_floating()) ||
        variable.function != view_.function())
      return false;
    std::vector<Reference> writes;
    for (const Reference& reference : references) {
      if (level_of(part_of(reference)) < core_ - 1 || is_counting(reference)) return false;
      if (reference.access->write) writes.push_back(reference);
    }
    const auto is_exposed = [&](const Reference& read) {
      return !read.access->write && exposed_instances(view_, read, writes, chain_[core_ - 1]);
    };
    return std::ranges::none_of(references, is_exposed) && is_dead_afterwards(region);
  }

  /// By level: the counters' values that decide which tile runs the core, or a part that sinks.
  std::vector<Poly> place_of(int part) {
    std::vector<Poly> place;
    std::map<int, Poly> ended;  // By counter.
    for (int level = 0; level <= core_; ++level) {
      const LoopInstance& loop = view_.model.loops[chain_[level]];
      if (level <= level_of(part)) {
        place.push_back(Poly::of_symbol(loop.counter));
        continue;
      }
      Substitution at_the_end(symbols_, ended);
      place.push_back(at_the_end(view_.resolved(loop.last)) + 1);
      ended.emplace(loop.counter, place.back());
    }
    return place;
  }

  /// Where the twin iteration comes later (`sign` 1) or earlier (-1), if the loops are nested as
  /// `levels` lists them. `equal` becomes where it is the same.
  Poly twin_follows(const std::vector<int>& levels, int sign, Poly& equal) {
    Poly follows = 0;
    equal = 1;
    for (const int level : levels) {
      const LoopInstance& loop = view_.model.loops[chain_[level]];
      const Poly distance = (symbols_.twin(loop.counter) - Poly::of_symbol(loop.counter)) *
                            (loop.rising ? sign : -sign);
      follows = symbols_.either(follows, symbols_.both(equal, symbols_.at_least(distance, 1)));
      equal = symbols_.both(equal, symbols_.equal(distance, 0));
    }
    return follows;
  }

  /// Where `a` runs before the twin of `b` as written, but would not once reordered.
  Poly reversed(int a, int b) {
    std::vector<int> common(std::min(level_of(a), level_of(b)) + 1);
    std::iota(common.begin(), common.end(), 0);
    Poly equal;
    const Poly ahead = twin_follows(common, 1, equal);
    const auto is_tiled = [&](int part) { return part == core_ || (form_.sinks && part > core_); };
    if (!is_tiled(a) || !is_tiled(b)) return a > b ? ahead : 0;
    if (!order_.empty()) return symbols_.both(ahead, twin_follows(order_, -1, equal));
    const std::vector<Poly> from = place_of(a);
    const std::vector<Poly> to = place_of(b);
    Poly behind = 0;
    for (int level = 0; level <= core_; ++level) {
      const int sign = view_.model.loops[chain_[level]].sign();
      behind =
          symbols_.either(behind, symbols_.at_least(-1, (other_(to[level]) - from[level]) * sign));
    }
    return symbols_.both(a < b ? symbols_.either(ahead, equal) : ahead, behind);
  }

  /// Floating-point updates may change their order only where the user's clause allows it.
  bool may_commute(const Reference& a, const Reference& b) const {
    bool allowed = a.access->type->is_integer();
    for (const ir::Directive* directive : view_.instance.directives)
      allowed |= reduces(*directive, view_.variable_of(a.region()));
    return allowed && commute(a, b);
  }

  std::string region_obstacle(int region, const std::vector<Reference>& references) {
    const std::string name = view_.name_of(region);
    const auto is_tied = [&](const Reference& each) {
      return is_repeated(part_of(each)) || is_counting(each);
    };
    if (!view_.references.contains(region) || std::ranges::any_of(references, is_tied)) {
      return fmt::format("{} carries a value from one level of the nest to another, or out of it",
                         name);
    }
    if (is_incomparable(view_, region))
      return fmt::format("the pointers behind {} may overlap", name);
    for (const Reference& a : references) {
      for (const Reference& b : references) {
        if ((!a.access->write && !b.access->write) || a.access->summary || b.access->summary ||
            may_commute(a, b))
          continue;
        const Poly order = reversed(part_of(a), part_of(b));
        if (order == 0 || !view_.may_meet(a, b.with(other_), order)) continue;
        return fmt::format("{} must stay before {} of a later iteration", view_.describe(a),
                           view_.describe(b));
      }
    }
    return "";
  }

  View& view_;
  Symbols& symbols_ = view_.symbols;
  const std::vector<int>& chain_;
  TilingForm& form_;
  const std::vector<int>& order_;
  int core_ = static_cast<int>(chain_.size()) - 1;
  Substitution other_ = other_iteration(symbols_, view_.loop);
};

std::string reordering_obstacle(Analysis& analysis, const std::vector<int>& loops, TilingForm& form,
                                const std::vector<int>& order) {
  if (analysis.instances(loops[0]).empty()) return "the run does not reach it";
  for (const Instance& place : analysis.instances(loops[0])) {
    std::vector<int> chain{place.loop};
    for (std::size_t level = 1; level < loops.size(); ++level) {
      chain.push_back(
          next_instance(*place.context->model, chain.back(), chain.back(), loops[level]));
      if (chain.back() < 0) return "the run does not reach its inner loops";
    }
    std::string obstacle = out_of_work;
    analysis.examine(place,
                     [&](View& view) { obstacle = Nest(view, chain, form, order).obstacle(); });
    if (!obstacle.empty()) return obstacle;
  }
  return "";
}

}  // namespace

int next_instance(const Model& model, int from, int parent, int id) {
  for (int at = from + 1; at < std::ssize(model.loops); ++at) {
    const LoopInstance& loop = model.loops[at];
    if (loop.stmt->loop.id == id && loop.parent == parent && loop.frame == model.loops[from].frame)
      return at;
  }
  return -1;
}

bool is_incomparable(View& view, int region) {
  if (view.wanders(region)) return true;
  if (view.model.regions[region].kind != Region::Kind::Loaded) return false;
  const std::vector<Reference>& references = view.references.at(region);
  int first = references.front().number;
  for (const Reference& reference : references) first = std::min(first, reference.address.named_at);
  Aliasing& aliasing = view.context.aliasing;
  if (aliasing.is_set_between(region, first, references.back().number)) return true;
  const auto in_first_row = [&](const Reference& reference) {
    const std::vector<Poly>& row = reference.address.row;
    return row == references.front().address.row &&
           std::ranges::all_of(
               row, [&](const Poly& index) { return view.symbols.home(index) < view.loop; });
  };
  return !aliasing.has_separate_rows(region) &&
         view.declared(AssumptionKind::Distinct, region) == nullptr &&
         !std::ranges::all_of(references, in_first_row);
}

std::string tiling_obstacle(Analysis& analysis, const std::vector<int>& loops, TilingForm& form) {
  return reordering_obstacle(analysis, loops, form, {});
}

bool may_interchange(Analysis& analysis, const std::vector<int>& loops) {
  std::vector<int> order(loops.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order.front(), order.back());
  TilingForm form{std::vector<bool>(loops.size() - 1)};
  return reordering_obstacle(analysis, loops, form, order).empty();
}

}  // namespace loopcast::dependence
