// Classifies each loop from a symbolic iteration of it: what is invariant, what moves in even
// steps, and whether its iterations can repeat each other.
#include <algorithm>
#include <numeric>

#include "workloads/skeleton/iteration.hpp"
#include "workloads/skeleton/passes.hpp"
#include "workloads/skeleton/steering.hpp"

namespace loopcast::skeleton {
namespace {

/// To the hardware, so short a loop is as many streams of the loop around it.
constexpr std::int64_t most_tiny_trips = 8;

/// Calls `visit` with each register that something needed reads.
template <class Visit>
void for_each_use(const std::vector<Node>& nodes, Visit&& visit) {
  for_each_node(nodes, [&](const Node& node) {
    for_each_input(node, visit);
    for (const Step& step : node.steps) {
      if (step.needed) {
        for_each_operand(step, visit);
      } else if (is_access(step.op)) {
        visit(step.a);
      }
    }
  });
}

/// Drops the reloading of a limit that the body cannot change.
void settle_limit(const Skeleton& skeleton, Node& node) {
  Loop& loop = node.loop;
  Iteration iteration(skeleton, node);
  if (iteration.written.contains(loop.limit)) {
    loop.fixed_limit = iteration.summary(iteration.at_end(loop.limit)).invariant;
    if (loop.fixed_limit)
      std::erase_if(node.body.back().steps,
                    [&](const Step& step) { return step.result == loop.limit; });
  }
  if (iteration.written.contains(loop.counter)) loop.fixed_limit = false;
}

class Classifier {
 public:
  Classifier(Skeleton& skeleton, Node& node, const std::vector<bool>& needed,
             const std::vector<int>& uses)
      : skeleton_(skeleton), node_(node), needed_(needed), uses_(uses) {}

  void run() {
    loop_.exits = iteration_.exits;
    const bool regular = loop_.is_fixed();
    if (regular) advances_[loop_.counter] = iteration_.at_head(loop_.step);
    for (const Register carried : iteration_.carried) {
      const Polynomial advance = iteration_.at_end(carried) - iteration_.at_head(carried);
      const bool induction = iteration_.summary(advance).invariant;
      if (induction) advances_[carried] = advance;
      loop_.carries_values |= !induction;
      if (needed_[carried]) loop_.carried.push_back(carried);
      if (needed_[carried] && induction) loop_.inductions.push_back(carried);
    }
    loop_.walk = regular && loop_.carried == loop_.inductions && node_.body.size() <= 1 &&
                 (node_.body.empty() || node_.body[0].kind == Node::Kind::Block);
    for (const auto& visit : iteration_.visits) annotate(visit);
    if (regular) loop_.repetition = repetition();
    loop_.skippable = regular && !loop_.exits && leaves_nothing();
    find_period();
    const bool deals = loop_.deals() && !loop_.exits;
    loop_.plain = is_plain(node_);
    if ((loop_.skippable || deals) && !loop_.repetition && !loop_.walk) {
      const Regularity found = regularity_of(skeleton_, node_);
      const auto runs_pieces = [](const Node& inner) {
        return inner.loop.shared_out && inner.loop.piecewise;
      };
      loop_.piecewise = found == Regularity::Piecewise &&
                        (deals ? std::ranges::any_of(node_.body, runs_pieces) : loop_.plain);
      loop_.irregular = found != Regularity::Regular && !loop_.piecewise;
    }
    const bool stops =
        any_node(node_.body, [](const Node& node) { return node.kind == Node::Kind::Signal; });
    loop_.endless = loop_.condition != no_register && !loop_.exits && !stops &&
                    iteration_.summary(iteration_.at_end(loop_.condition)).invariant;
  }

 private:
  /// The change from one iteration to the next, if that is invariant.
  std::optional<Polynomial> advance_of(const Polynomial& value) const {
    Polynomial advance;
    for (const auto& [product, factor] : value.terms()) {
      Polynomial term = factor;
      int moving = 0;
      for (const int number : product) {
        const auto& atom = iteration_.atom(number);
        if (!atom.invariant && (++moving > 1 || !atom.head || !advances_.contains(atom.holder)))
          return {};
        term = term * (atom.invariant ? Polynomial::of_symbol(number) : advances_.at(atom.holder));
      }
      if (moving == 1) advance = advance + term;
    }
    return advance;
  }

  bool is_chained(const Polynomial& address) {
    return std::ranges::any_of(iteration_.summary(address).heads, [&](Register head) {
      return !advances_.contains(head) && iteration_.summary(iteration_.at_end(head)).loaded;
    });
  }

  void annotate(const Iteration::Visit& visit) {
    Step& step = *visit.step;
    const auto advance = advance_of(visit.value);
    Motion motion = Motion::Irregular;
    if (advance) motion = *advance == 0 ? Motion::Invariant : Motion::Affine;
    if (step.needed && (changes_state(step.op) || step.op == Op::Chance)) loop_.walk = false;
    if (!is_access(step.op)) {
      if (visit.direct) step.motion = motion;
      return;
    }
    Reference& reference = skeleton_.references[step.detail];
    if (reference.cached && !advance) loop_.walk = false;
    const bool tiny = (advance || reference.in_tiny_loop) &&
                      loop_.constant_trips.value_or(most_tiny_trips + 1) <= most_tiny_trips;
    if (reference.moving_stride == 0 && motion != Motion::Invariant && tiny) {
      reference.in_tiny_loop = true;
    } else if (reference.moving_stride == 0 && motion != Motion::Invariant && !loop_.costless) {
      reference.moving_stride =
          advance ? advance->constant() : stride_around(visit.value, reference);
      reference.irregular = !advance && !reference.moving_stride;
      reference.chained = !advance && is_chained(visit.value);
    }
    if (!visit.direct) return;
    reference.motion = motion;
    if (advance) reference.stride = advance->constant();
    join_family(reference, visit.value, advance && !reference.stride ? *advance : Polynomial());
  }

  /// The stride of an address that also moves in tiny loops inside this one.
  std::optional<std::int64_t> stride_around(const Polynomial& address,
                                            const Reference& reference) const {
    const auto moves = reference.in_tiny_loop && loop_.counted() ? slope(address) : std::nullopt;
    if (!moves || moves->constant().value_or(0) == 0) return {};
    return moves->constant_term() * skeleton_.constants[loop_.step].value_or(1);
  }

  void join_family(Reference& reference, const Polynomial& address, const Polynomial& stride) {
    for (const int shift : {0, 1, -1, 2, -2, 3, -3, 4, -4}) {
      const Polynomial rest = address - stride * shift;
      const Polynomial family = rest - rest.constant_term();
      if (const auto known = families_.find(family); known != families_.end()) {
        reference.family = known->second;
        reference.offset = rest.constant_term();
        reference.shift = shift;
        return;
      }
      if (stride == 0) break;
    }
    reference.offset = address.constant_term();
    reference.family = static_cast<int>(families_.size());
    families_[address - reference.offset] = reference.family;
  }

  bool leaves_nothing() const {
    std::set<Register> harmless;  // The count of a chance, and the counters of inner loops.
    bool acts = false;
    for_each_node(node_.body, [&](const Node& node) {
      harmless.insert(node.loop.counter);
      acts |= node.is(Signal::Host) || node.is(Signal::Stop);
      for (const Step& step : node.steps) {
        if (step.op == Op::Chance) harmless.insert(step.c);
        acts |= step.needed && (changes_state(step.op) || step.op == Op::Publish);
      }
    });
    std::map<Register, int> inside;
    for_each_use(node_.body, [&](Register source) { ++inside[source]; });
    return !acts && std::ranges::all_of(iteration_.written, [&](Register target) {
      if (!needed_[target] || harmless.contains(target)) return true;
      return !iteration_.carried.contains(target) &&
             (iteration_.always_assigns(target) || inside[target] == uses_[target]);
    });
  }

  void find_period() {
    constexpr std::int64_t longest = 1024;
    for (const auto& visit : iteration_.visits) {
      if (!visit.step->needed || visit.step->a != loop_.counter) continue;
      const std::int64_t length = skeleton_.modulus_of(*visit.step);
      if (length > 0 && length <= longest && std::lcm(length, loop_.period) <= longest)
        loop_.period = static_cast<int>(std::lcm(length, loop_.period));
    }
    loop_.period = std::lcm(loop_.period, iteration_.period);
  }

  /// Bytes that the address moves for each unit of the counter, in registers; empty if that varies.
  std::optional<Polynomial> slope(const Polynomial& address) const {
    Polynomial bytes;
    for (const auto& [product, factor] : address.terms()) {
      Polynomial term = factor;
      int counters = 0;
      bool fixed = true;
      for (const int number : product) {
        const auto& atom = iteration_.atom(number);
        const bool is_counter = atom.head && atom.holder == loop_.counter;
        if (atom.by_counter && !is_counter) return {};
        counters += is_counter ? 1 : 0;
        if (!is_counter) term = term * Polynomial::of_symbol(atom.holder);
        fixed &= is_counter || atom.invariant;
      }
      if (counters > 1 || (counters == 1 && !fixed)) return {};
      if (counters == 1) bytes = bytes + term;
    }
    return bytes;
  }

  std::optional<Repetition> repetition() const {
    const auto by_counter = [&](Register source) { return iteration_.by_counter.contains(source); };
    if (iteration_.counter_steers || !loop_.inductions.empty() ||
        std::ranges::any_of(loop_.carried, by_counter))
      return {};
    Repetition found{.period = iteration_.period};
    for (const auto& visit : iteration_.visits) {
      if (!skeleton_.is_cached(*visit.step)) continue;
      const auto bytes = slope(visit.value);
      if (!bytes) return {};
      if (*bytes != 0) found.movers.push_back({visit.step->detail, *bytes});
    }
    if (found.period > 1 && !found.movers.empty()) return {};
    for (const Register target : iteration_.written) {
      if (needed_[target] && !by_counter(target)) found.derived.push_back(target);
    }
    return found;
  }

  Skeleton& skeleton_;
  Node& node_;
  Loop& loop_ = node_.loop;
  const std::vector<bool>& needed_;
  const std::vector<int>& uses_;
  Iteration iteration_{skeleton_, node_};
  std::map<Register, Polynomial> advances_;  ///< Of the counter and the other inductions.
  std::map<Polynomial, int> families_;
};

void classify(Skeleton& skeleton, std::vector<Node>& nodes, const std::vector<bool>& needed,
              const std::vector<int>& uses) {
  for (Node& node : nodes) {
    classify(skeleton, node.body, needed, uses);
    classify(skeleton, node.other, needed, uses);
    if (node.kind == Node::Kind::Loop) Classifier(skeleton, node, needed, uses).run();
  }
}

}  // namespace

void find_motion(Skeleton& skeleton) {
  for_each_node(skeleton.nodes, [&](Node& node) {
    if (node.loop.counted()) settle_limit(skeleton, node);
  });
  std::vector<bool> needed(skeleton.constants.size());
  for_each_node(skeleton.nodes, [&](const Node& node) {
    for_each_input(node, [&](Register input) { needed[input] = true; });
    for (const Step& step : node.steps) {
      if (step.needed && step.result != no_register) needed[step.result] = true;
      if (step.op == Op::Chance) needed[step.c] = true;
    }
  });
  std::vector<int> uses(skeleton.constants.size());
  for_each_use(skeleton.nodes, [&](Register source) { ++uses[source]; });
  classify(skeleton, skeleton.nodes, needed, uses);
}

}  // namespace loopcast::skeleton
