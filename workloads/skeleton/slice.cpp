// Slices the program down to what steers it: addresses, bounds and the branches that matter.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "workloads/c/library.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/skeleton/exits.hpp"
#include "workloads/skeleton/passes.hpp"

namespace loopcast::skeleton {
namespace {

/// A branch on known array data is merged only if its arms are as small as a minimum's.
constexpr std::size_t most_merged_steps = 6;

class Slicer {
 public:
  Slicer(Skeleton& skeleton, const Knowledge& knowledge, const ir::Program& program,
         const Options& options)
      : skeleton_(skeleton), knowledge_(knowledge), program_(program), options_(options) {
    needed_ = written_ = std::vector<bool>(skeleton.constants.size());
    needed_places_.resize(skeleton.storage_of_place.size());
    for_each_node(skeleton.nodes, [&](const Node& node) {
      if (node.answers()) for_each_output(node, [&](Register output) { written_[output] = true; });
      for (const Step& step : node.steps) {
        if (step.result != no_register) written_[step.result] = true;
        if (is_chance(step)) chances_[step.result] = step;
      }
    });
    for_each_step(skeleton.nodes, [&](const Step& step) {
      if (step.op == Op::Move && chances_.contains(step.a))
        chances_.try_emplace(step.result, chances_[step.a]);
    });
  }

  void run() {
    mark_all();
    check_unset();
    only_bounds_ = false;
    mark_all();
    for (const auto& chance : chances_) {
      if (needed_[chance.first] && !leaves_no_trace(chance.first)) steering_.insert(chance.first);
    }
    rewrite(skeleton_.nodes);
  }

 private:
  bool is_given(const ir::Position& position) const {
    return position.file == 0 && options_.probabilities.contains(position.line);
  }
  double probability(const ir::Position& position) const {
    return is_given(position) ? options_.probabilities.at(position.line) : 0.5;
  }

  bool is_chance(const Step& step) const {
    return is_comparison(step.op) &&
           (knowledge_.unknown[step.a] || knowledge_.unknown[step.b] ||
            (is_given(step.position) && knowledge_.from_memory[step.result]));
  }

  void refuse_input(const Unknown& why) const {
    if (why.input < 0) return;
    const auto [position, variable] = skeleton_.inputs[why.input];
    const std::string name = variable < 0 ? "" : program_.variables[variable].name;
    throw MissingNumber(
        program_.locate(position),
        fmt::format("{} is read at run time, and loop bounds or subscripts depend on it",
                    name.empty() ? "this value" : "'" + name + "'"),
        name.empty()
            ? c::explain_unknown_call("scanf").second
            : fmt::format("give it with --set {}=VALUE, or choose another function with --entry",
                          name));
  }

  /// A static that is 0 for want of a value is usually meant to be set by another file or function.
  void check_unset() {
    const std::vector<int> run = ir::reachable_functions(program_, program_.driver);
    const bool main_runs = std::ranges::count(run, ir::find_function(program_, "main")) > 0;
    for (const auto& [source, id] : skeleton_.unset) {
      if (!needed_[source]) continue;
      const ir::Variable& variable = program_.variables[id];
      const auto sets_it = [&](const ir::Function& function) {
        return ir::effects_of(program_, function.body).may_change(id);
      };
      if (std::ranges::none_of(program_.functions, sets_it)) {
        skeleton_.add_guess(
            fmt::format("bounds or subscripts depend on '{}', which nothing sets, so it is 0",
                        variable.name),
            variable.type->is_integer() ? "give it with --set"
                                        : "set it in a function named by --setup");
      } else if (!main_runs) {
        throw MissingNumber(program_.locate(variable.position),
                            fmt::format("'{}' is set by a function that does not run before {}",
                                        variable.name, program_.functions[program_.entry].name),
                            (variable.type->is_integer()
                                 ? fmt::format("give it with --set {}=VALUE, or ", variable.name)
                                 : "") +
                                "name that function with --setup");
      }
    }
  }

  void need(Register source, const ir::Position& position) {
    if (const Unknown& why = knowledge_.unknown[source]) {
      refuse_input(why);
      throw Error(program_.locate(position), "a subscript, bound or size depends on " + why.source,
                  why.source.ends_with("nothing fills")
                      ? "fill it in a function named by --setup, or give its values under "
                        "`arrays:` in a workload file"
                      : "compute it from integers, take it from an integer array with generated "
                        "values, or give it with --set");
    }
    if (!needed_[source] && !written_[source] && !skeleton_.constants[source]) {
      skeleton_.add_guess(
          to_string(program_.locate(position)) +
          ": a subscript, bound or branch uses a variable that nothing sets; it is taken as 0");
    }
    changed_ |= !needed_[source];
    needed_[source] = true;
  }

  bool is_needed(const Step& step) const {
    switch (step.op) {
      case Op::Declare:
      case Op::Allocate:
      case Op::Free:
      case Op::SetThreadCount:
      case Op::Flush:
        return true;
      case Op::Random:
      case Op::SeedRandom:
        return random_needed_ || (step.result != no_register && needed_[step.result]);
      case Op::Publish:
        return needed_[step.a];
      case Op::Store:
        return std::ranges::any_of(skeleton_.places_of(step),
                                   [&](int place) { return needed_places_[place]; });
      default:
        return step.result != no_register && needed_[step.result];
    }
  }

  void mark(Step& step) {
    if (skeleton_.is_cached(step)) need(step.a, step.position);
    // A generator seeded from the clock may as well keep its default seed.
    if (step.op == Op::SeedRandom && (only_bounds_ || knowledge_.unknown[step.a])) return;
    if (step.op == Op::Free && knowledge_.unknown[step.a]) return;
    if (!is_needed(step)) return;
    changed_ |= !step.needed;
    step.needed = true;
    if (is_chance(step)) return;
    for_each_operand(step, [&](Register operand) { need(operand, step.position); });
    if (step.op == Op::Random) random_needed_ = true;
    if (step.op != Op::Load) return;
    for (const int place : skeleton_.places_of(step)) {
      needed_places_[place] = true;
      skeleton_.storage[skeleton_.storage_of_place[place]].tracked = true;
    }
  }

  /// None unless it is a branch that can be costed by weighting its arms, and never be decided.
  std::optional<std::size_t> merged_steps(const Node& branch) const {
    const bool by_chance = chances_.contains(branch.a);
    if (branch.kind != Node::Kind::If || (!by_chance && !knowledge_.from_memory[branch.a]))
      return {};
    std::size_t steps = 0;
    for (const auto* arm : {&branch.body, &branch.other}) {
      for (const Node& node : *arm) {
        const auto inner = node.kind == Node::Kind::Block ? std::size_t{0} : merged_steps(node);
        if (!inner) return {};
        steps += *inner;
        for (const Step& step : node.steps) {
          if ((skeleton_.is_cached(step) && !skeleton_.references[step.detail].repeat) ||
              (step.needed && (!is_pure(step.op) || step.op == Op::Move || !step.costless)))
            return {};
          if (!step.costless && !is_access(step.op))
            steps += step.op == Op::Math || step.op == Op::Divide ? most_merged_steps : 1;
        }
      }
    }
    return by_chance || steps <= most_merged_steps ? std::optional(steps) : std::nullopt;
  }

  void mark_all() {
    do {
      changed_ = false;
      mark(skeleton_.nodes);
    } while (changed_);
  }

  void mark(std::vector<Node>& nodes) {
    for (Node& node : std::views::reverse(nodes)) {
      for (Step& step : std::views::reverse(node.steps)) mark(step);
      mark(node.body);
      mark(node.other);
      if (only_bounds_ && (node.kind == Node::Kind::If || node.is(Signal::Fork))) continue;
      if (merged_steps(node)) continue;
      for_each_input(node, [&](Register input) { need(input, node.position); });
    }
  }

  /// Whether the outcome of a chance only decides what the branch on it costs.
  bool leaves_no_trace(Register outcome) const {
    const auto reads_it = [&](const Step& step) {
      return (step.needed || is_access(step.op)) &&
             (step.a == outcome || step.b == outcome || step.c == outcome);
    };
    const auto lasts = [](const Step& step) {
      return step.needed && step.op != Op::Load && (!is_pure(step.op) || step.op == Op::Move);
    };
    const auto acts = [&](const Node& node) {
      return node.kind == Node::Kind::Jump || std::ranges::any_of(node.steps, lasts);
    };
    return !any_step(skeleton_.nodes, reads_it) &&
           !any_node(skeleton_.nodes, [&](const Node& node) {
             return node.kind == Node::Kind::If && node.a == outcome &&
                    (any_node(node.body, acts) || any_node(node.other, acts));
           });
  }

  /// `share` is how often it holds. In the set-up, only a branch that `steers` matters.
  void note(const ir::Position& position, double share, bool steers = false) {
    if (!(timed_ || steers) || !noted_.insert({position.file, position.line, share}).second) return;
    if (!is_given(position)) {
      skeleton_.guesses.push_back(fmt::format("{}: a condition on data holds with probability {}",
                                              to_string(program_.locate(position)), share));
    }
    skeleton_.notes.push_back(fmt::format(
        "{}: a branch depends on data that are not simulated; it holds with probability {}{}",
        to_string(program_.locate(position)), share,
        is_given(position)
            ? ""
            : fmt::format("{} (change it with --set probability.{}=P)",
                          share == 0.5 ? "" : ", so that nothing ends early", position.line)));
  }

  Register new_register(std::optional<std::int64_t> value) {
    skeleton_.constants.push_back(value);
    return static_cast<Register>(skeleton_.constants.size()) - 1;
  }

  void add_step(Step step, std::vector<Node>& to) {
    if (to.empty() || to.back().kind != Node::Kind::Block) to.emplace_back();
    to.back().steps.push_back(step);
  }

  /// The comparison stays, for its cost, and a Chance gives its result.
  void add_chance(Step comparison, std::vector<Node>& to) {
    // A test for convergence or for an error is taken never to end the run.
    const auto stays = staying_.find(comparison.result);
    double holds = probability(comparison.position);
    if (stays != staying_.end() && !is_given(comparison.position)) holds = stays->second ? 1 : 0;
    note(comparison.position, holds, steering_.contains(comparison.result));
    const Register share = new_register(std::llround(holds * certain));
    const Step chance{.op = Op::Chance,
                      .type = int_scalar,
                      .result = comparison.result,
                      .b = share,
                      .c = new_register({}),
                      .position = comparison.position,
                      .costless = true,
                      .needed = true};
    comparison.result = new_register({});
    comparison.needed = false;
    add_step(comparison, to);
    add_step(chance, to);
  }

  /// What an arm assigns becomes a choice between the old value and the new, as in compiled code.
  void merge(Node& branch, std::vector<Node>& to) {
    const ir::Position position =
        chances_.contains(branch.a) ? chances_[branch.a].position : branch.position;
    note(position, probability(position));
    std::set<Register> assigned_later;
    for_each_step(branch.other, [&](const Step& step) { assigned_later.insert(step.result); });
    for (auto* arm : {&branch.body, &branch.other}) {
      const double share = arm == &branch.body ? probability(position) : 1 - probability(position);
      for_each_step(*arm, [&](Step step) {
        step.weight *= static_cast<float>(share);
        if (step.op == Op::Load) skeleton_.references[step.detail].cached = false;
        if (step.op == Op::Move &&
            (arm == &branch.other || !assigned_later.contains(step.result))) {
          step = {.op = Op::Select,
                  .type = step.type,
                  .result = step.result,
                  .a = branch.a,
                  .b = step.a,
                  .c = step.result,
                  .position = step.position};
        }
        add_step(step, to);
      });
    }
  }

  /// A loop without a counter needs some way to end that simulation can know.
  void check_ending(const Node& node) const {
    const Register condition = node.loop.condition;
    if (condition == no_register) return;
    std::optional<Step> guess;
    bool ends = leaves(node.body, node.body);
    const auto consider = [&](Register test) {
      const auto chance = chances_.find(test);
      ends |= chance == chances_.end() || is_given(chance->second.position);
      if (chance != chances_.end()) guess = chance->second;
    };
    for_each_node(node.body, [&](const Node& inner) {
      for (const Step& step : inner.steps) {
        if (step.result != condition || skeleton_.constants[step.a].value_or(0) != 0) continue;
        ends |= !compares_.contains(step.a);
        consider(step.a);
      }
      if (inner.kind == Node::Kind::If &&
          (leaves(inner.body, node.body) || leaves(inner.other, node.body)))
        consider(inner.a);
    });
    if (ends || !guess) return;
    if (!guess->type.is_floating())
      for_each_operand(*guess,
                       [&](Register operand) { refuse_input(knowledge_.unknown[operand]); });
    throw Error(
        program_.locate(guess->position),
        "how often this loop runs depends only on data that are not simulated",
        fmt::format(
            "bound it with an integer counter, or give the chance that this test holds: with "
            "--set probability.{0}=0.99 it holds 99 times in 100",
            guess->position.line));
  }

  void rewrite(std::vector<Node>& nodes) {
    std::vector<Node> kept;
    for (Node& node : nodes) {
      if (node.is(Signal::Start)) timed_ = true;
      const bool merges = merged_steps(node).has_value();
      rewrite(node.body);
      rewrite(node.other);
      check_ending(node);
      for (const Step& step : node.steps) {
        if (step.needed && is_chance(step)) {
          compares_.insert(step.result);
          add_chance(step, kept);
        } else {
          add_step(step, kept);
        }
      }
      if (merges) {
        merge(node, kept);
      } else if (node.kind != Node::Kind::Block) {
        node.by_chance = node.kind == Node::Kind::If && chances_.contains(node.a);
        node.on_data =
            node.kind == Node::Kind::If && !node.by_chance && knowledge_.from_memory[node.a];
        kept.push_back(std::move(node));
      }
    }
    nodes = std::move(kept);
  }

  Skeleton& skeleton_;
  const Knowledge& knowledge_;
  const ir::Program& program_;
  const Options& options_;
  std::vector<bool> needed_, needed_places_;
  std::map<Register, bool> staying_ = find_staying_values(skeleton_);
  std::vector<bool> written_;
  std::map<Register, Step> chances_;  ///< The comparison whose outcome a register holds by chance.
  std::set<Register> compares_;       ///< Those that a Chance step writes.
  std::set<Register> steering_;       ///< Those whose outcome lasts beyond its branch.
  std::set<std::tuple<int, int, double>> noted_;
  bool only_bounds_ = true;  ///< And addresses. Branches, teams and seeds are marked afterwards.
  bool random_needed_ = false;
  bool changed_ = false;
  bool timed_ = false;
};

}  // namespace

void slice(Skeleton& skeleton, const Knowledge& knowledge, const ir::Program& program,
           const Options& options) {
  Slicer(skeleton, knowledge, program, options).run();
}

}  // namespace loopcast::skeleton
