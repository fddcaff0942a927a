// Races between the constructs of a parallel region, such as a wrong `nowait` leaves.
#include <fmt/core.h>

#include <algorithm>

#include "workloads/dependence/analysis.hpp"
#include "workloads/dependence/team.hpp"
#include "workloads/ir/build.hpp"

namespace loopcast::dependence {
namespace {

/// As in `Conflicts`: a race that only short loops escape counts.
constexpr int long_loop = 1 << 20;

/// Parallel stands for code that every thread runs.
DirectiveKind kind_of(const Touch& touch) {
  return touch.construct != nullptr ? touch.construct->directive().kind : DirectiveKind::Parallel;
}

/// Compilers take a loop without a schedule as static.
bool in_static_loop(const Touch& touch) {
  if (kind_of(touch) != DirectiveKind::For) return false;
  const std::string& schedule = touch.construct->directive().schedule;
  return schedule.empty() || schedule == "static" || schedule == "auto" || schedule == "runtime";
}

class Finder {
 public:
  Finder(Context& context, const Construct& region) : context_(context), region_(region) {}

  void run(const std::vector<Assumption>& assumptions, std::vector<Race>& races) {
    for (const auto& [region, touches] : team_.touches) {
      const std::string& name = model_.regions[region].name;
      const bool excused = std::ranges::any_of(assumptions, [&](const Assumption& each) {
        return each.kind == AssumptionKind::Shared && each.covers(name);
      });
      if (auto race = excused ? std::nullopt : first_race(touches))
        races.push_back(std::move(*race));
    }
  }

 private:
  std::optional<Race> first_race(const std::vector<Touch>& touches) {
    for (const Touch& a : touches) {
      for (const Touch& b : touches) {
        if ((!a.writes && !b.writes) || (a.locks & b.locks) != 0 ||
            (a.selective && b.selective && !(a.by_number && b.by_number)))
          continue;
        const bool one_construct = a.construct != nullptr && a.construct == b.construct;
        if (&a <= &b && a.phase == b.phase && a.waits == b.waits && !one_construct &&
            collide(a, b, -1))
          return report(a, b, false);
        for (int loop = model_.common_loop(around(a), around(b)); loop >= region_.first_loop;
             loop = model_.loops[loop].parent) {
          if (team_.meet_round(loop, a, b) && collide(a, b, loop)) return report(a, b, true);
        }
      }
    }
    return std::nullopt;
  }

  /// The innermost loop instance that all the threads that reach it run in full.
  static int around(const Touch& touch) {
    return touch.construct != nullptr ? touch.construct->loop : touch.reference.access->loop;
  }

  /// For each collapsed level: how far the iteration is from the first, and how far the last is.
  std::vector<Poly> position(const Touch& touch, bool of_last) {
    std::vector<Poly> distances;
    for (int level = 0; level < touch.construct->directive().collapse; ++level) {
      const LoopInstance& loop = model_.loops.at(touch.construct->first_loop + level);
      const std::int64_t step = std::abs(loop.step.constant().value_or(0));
      if (loop.counter < 0 || step == 0) throw TooComplex();
      const Poly reached = of_last ? loop.last : Poly::of_symbol(loop.counter);
      distances.push_back(symbols_.floor(team_.resolved(reached - loop.first) * loop.sign(), step));
    }
    return distances;
  }

  /// Where `touch` is known to be made by thread 0.
  Poly on_master(const Touch& touch) {
    const DirectiveKind kind = kind_of(touch);
    if (kind == DirectiveKind::Master || (kind == DirectiveKind::Parallel && touch.selective))
      return 1;
    if (!in_static_loop(touch) || touch.locks != 0) return 0;
    return symbols_.equal(position(touch, false)[0], 0);
  }

  /// Static loops with as many iterations and one chunk size give each thread the same iterations.
  Poly on_one_thread(const Touch& a, const Touch& b, Substitution& later) {
    Poly both_first = symbols_.both(on_master(a), later(on_master(b)));
    if (!in_static_loop(a) || !in_static_loop(b)) return both_first;
    const ir::Directive& x = a.construct->directive();
    const ir::Directive& y = b.construct->directive();
    if (x.collapse != y.collapse || !x.chunk != !y.chunk ||
        ir::integer_value(x.chunk) != ir::integer_value(y.chunk)) {
      return both_first;
    }
    Poly same = 1;
    for (int level = 0; level < x.collapse; ++level) {
      const Poly longer = position(a, true)[level] - later(position(b, true)[level]);
      if (longer.constant().value_or(0) != 0 && !x.chunk) return both_first;
      same = symbols_.both(
          same, symbols_.equal(position(a, false)[level], later(position(b, false)[level])));
    }
    return same;
  }

  /// With `round`, `b` is made in the next iteration of that loop instance.
  bool collide(const Touch& a, const Touch& b, int round) {
    // A thread's own share of the work often matches a static loop's.
    for (const auto& [one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
      if (one->selective && kind_of(*one) == DirectiveKind::Parallel &&
          kind_of(*other) == DirectiveKind::For &&
          symbols_.home(byte_offset(one->reference.address)) >= region_.first_loop) {
        return false;
      }
    }
    Substitution later = other_iteration(symbols_, round < 0 ? std::ssize(model_.loops) : round);
    Reference second = b.reference.with(later);
    const bool by_numbers = a.by_number && b.by_number;
    Poly two_threads = 1;
    if (by_numbers) {
      const Poly own = symbols_.function(thread_number, {}, region_.team, {.low = 0});
      const Poly other = symbols_.fresh(Symbol::Kind::Counter, "", region_.first_loop);
      Substitution as_other(symbols_, std::map<int, Poly>{{own.symbol(), other}});
      second = second.with(as_other);
      const Poly size = ir::integer_value(region_.directive().thread_count).value_or(long_loop);
      two_threads = symbols_.all({symbols_.within(own, size), symbols_.within(other, size),
                                  1 - symbols_.equal(own, other)});
    }
    const Poly place = same_place(symbols_, a.reference, second, Bound::Must);
    if (place == 0) return false;
    Poly run = symbols_.all({a.reference.guard, second.guard, two_threads});
    if (round >= 0 && model_.loops[round].counter >= 0) {
      const Poly counter = Poly::of_symbol(model_.loops[round].counter);
      run = symbols_.both(
          run, symbols_.equal(later(counter), counter + team_.resolved(model_.loops[round].step)));
    } else if (round >= 0 && symbols_.home(byte_offset(b.reference.address)) == round) {
      return false;
    }
    const Poly apart = by_numbers ? 1 : 1 - on_one_thread(a, b, later);
    const Set meeting = context_.solver.where(symbols_.all({place, apart, run}));
    if (meeting.empty()) return false;
    for (const Touch* touch : {&a, &b}) {
      for (int id = touch->reference.access->loop; id >= region_.first_loop;
           id = model_.loops[id].parent) {
        const Poly span = team_.resolved(model_.loops[id].span());
        const Poly trial = symbols_.both(run, symbols_.at_least(span, long_loop));
        if (context_.solver.possible(trial)) run = trial;
      }
    }
    const auto varies = [&](int leaf) {
      const Symbol& symbol = symbols_[leaf];
      return !symbol.is_opaque() || symbol.home >= region_.first_loop ||
             symbol.name == thread_number;
    };
    return (context_.solver.where(run).without(varies) - meeting.without(varies)).empty();
  }

  std::string deed(const Touch& touch) const {
    return describe_deed(context_, *touch.reference.access, touch.writes);
  }

  std::string remedy(const Touch& a, const Touch& b) const {
    if (a.locks != 0 && b.locks != 0) return "protect both in the same way";
    if (kind_of(a) == DirectiveKind::Section && kind_of(b) == DirectiveKind::Section)
      return "make it private, or put both under one critical section";
    if (region_.directive().league)
      return "teams share no barriers or locks, so use atomic or a reduction";
    if (kind_of(a) != DirectiveKind::Section && a.construct != nullptr &&
        a.construct->directive().nowait)
      return fmt::format("remove the nowait on line {}", a.construct->stmt->position.line);
    if (a.construct == nullptr && b.construct == nullptr && !a.selective && !b.selective)
      return "make it private, or put the statement under single, critical or atomic";
    return "add a barrier between them";
  }

  Race report(const Touch& a, const Touch& b, bool next_round) const {
    Race race{
        .position = region_.stmt->position,
        .text = fmt::format("one thread {} while another{} {}; {}", deed(a),
                            next_round ? ", an iteration ahead," : "", deed(b), remedy(a, b))};
    for (const Touch* touch : {&b, &a}) {
      if (kind_of(*touch) != DirectiveKind::For) continue;
      const ir::Stmt& loop = *model_.loops[touch->construct->first_loop].stmt;
      race.position = loop.position;
      race.loop = loop.loop.id;
    }
    return race;
  }

  Context& context_;
  Model& model_ = *context_.model;
  Symbols& symbols_ = model_.symbols;
  const Construct& region_;
  Team team_{context_, region_};
};

}  // namespace

std::vector<Race> races_between_constructs(Analysis& analysis) {
  std::vector<Race> found;
  for (Context* context : analysis.contexts()) {
    const std::vector<Construct>& constructs = context->model->constructs;
    const auto add_tasks = [&](int region) {
      for (Race& race : races_between_tasks(*context, region)) found.push_back(std::move(race));
    };
    if (!context->model->whole_program && !constructs.empty())
      analysis.examine(*context, [&] { add_tasks(-1); });
    for (const Construct& region : constructs) {
      const ir::Directive& directive = region.directive();
      if (directive.kind != DirectiveKind::Parallel ||
          ir::integer_value(directive.thread_count) == 1 || region.reached == 0 ||
          !region.obscurity.empty()) {
        continue;
      }
      const bool is_done = analysis.examine(*context, [&] {
        if (!directive.combined) Finder(*context, region).run(analysis.assumptions, found);
        add_tasks(static_cast<int>(&region - constructs.data()));
      });
      if (!is_done) analysis.unchecked_regions.insert(region.stmt);
    }
  }
  // A function's region is met once for each call.
  std::set<std::string> seen;
  std::erase_if(found, [&](const Race& race) { return !seen.insert(race.text).second; });
  return found;
}

}  // namespace loopcast::dependence
