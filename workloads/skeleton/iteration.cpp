#include "workloads/skeleton/iteration.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace loopcast::skeleton {
namespace {

constexpr std::size_t most_terms = 24;
constexpr std::int64_t longest_period = 64;

std::set<Register> written_in(const std::vector<Node>& nodes) {
  std::set<Register> written;
  for_each_node(nodes, [&](const Node& node) {
    for_each_output(node, [&](Register output) { written.insert(output); });
    for (const Step& step : node.steps) {
      if (step.result != no_register) written.insert(step.result);
      if (step.op == Op::Chance) written.insert(step.c);
    }
  });
  return written;
}

/// Makes `whole` depend on all that `part` does.
void absorb(Iteration::Atom& whole, const Iteration::Atom& part) {
  whole.invariant &= part.invariant;
  whole.by_counter |= part.by_counter;
  whole.loaded |= part.loaded;
  whole.heads.insert(part.heads.begin(), part.heads.end());
}

}  // namespace

Iteration::Iteration(const Skeleton& skeleton, Node& loop)
    : written(written_in(loop.body)), skeleton_(skeleton), loop_(loop.loop) {
  for_each_step(loop.body, [&](const Step& step) {
    if (step.op != Op::Store) return;
    const auto& places = skeleton.places_of(step);
    stored_places_.insert(places.begin(), places.end());
  });
  if (loop_.counted()) by_counter.insert(loop_.counter);
  // What depends on the counter can reach the top of an inner loop from its bottom: iterate.
  std::size_t known = 0;
  do {
    known = by_counter.size();
    atoms_.clear();
    heads_.clear();
    bindings_.clear();
    jumps_.clear();
    visits.clear();
    walk(loop.body, true);
  } while (known != by_counter.size());
  exits = !jumps_.empty();
}

Polynomial Iteration::make(Atom atom) {
  atoms_.push_back(std::move(atom));
  return Polynomial::of_symbol(static_cast<int>(atoms_.size()) - 1);
}

Iteration::Atom Iteration::summary(const Polynomial& value) const {
  Atom all{.invariant = true};
  for (const auto& term : value.terms()) {
    for (const int number : term.first) absorb(all, atoms_[number]);
  }
  return all;
}

Polynomial Iteration::at_head(Register source) {
  if (const auto& value = skeleton_.constants[source]) return *value;
  const auto [entry, added] = heads_.try_emplace(source);
  if (!added) return entry->second;
  if (!written.contains(source) && source != loop_.counter)
    return entry->second = make({.holder = source, .invariant = true});
  return entry->second = make({.holder = source,
                               .head = true,
                               .by_counter = by_counter.contains(source),
                               .heads = {source}});
}

Polynomial Iteration::at_end(Register source) {
  const auto binding = bindings_.find(source);
  return binding == bindings_.end() ? at_head(source) : binding->second.value;
}

bool Iteration::always_assigns(Register target) const {
  const auto binding = bindings_.find(target);
  return binding != bindings_.end() && binding->second.certain;
}

Polynomial Iteration::read(Register source) {
  if (source == no_register) return {};
  if (!always_assigns(source) && written.contains(source)) carried.insert(source);
  return at_end(source);
}

void Iteration::write(Register target, const Polynomial& value) {
  if (summary(value).by_counter) by_counter.insert(target);
  bindings_[target] = {value, true};
}

void Iteration::forget(Register target) {
  const auto [entry, added] = bindings_.try_emplace(target, Binding{{}, false});
  Atom unknown = summary(entry->second.value);
  unknown.invariant = false;
  unknown.by_counter = by_counter.contains(target);
  entry->second.value = make(std::move(unknown));
}

void Iteration::join(const Bindings& other) {
  for (auto& [target, binding] : bindings_) {
    const auto theirs = other.find(target);
    binding.certain &= theirs != other.end() && theirs->second.certain;
    if (theirs == other.end() || theirs->second.value != binding.value) forget(target);
  }
  for (const auto& entry : other) {
    if (!bindings_.contains(entry.first)) forget(entry.first);
  }
}

bool Iteration::is_periodic(const Step& step, const Polynomial& a, const Polynomial& b) {
  if ((step.op != Op::Remainder && step.op != Op::BitAnd) || !loop_.counted() || !b.constant())
    return false;
  if (*b.constant() > longest_period) return false;
  const std::int64_t length = *b.constant() + (step.op == Op::BitAnd ? 1 : 0);
  if (length < 1 || std::lcm(period, length) > longest_period) return false;
  if (step.op == Op::BitAnd && !std::has_single_bit(static_cast<std::uint64_t>(length)))
    return false;
  // Only a rising dividend keeps its sign, once the run has seen that it is not negative.
  const bool rises = skeleton_.constants[loop_.step].value_or(0) > 0;
  if (!rises || summary(a - at_head(loop_.counter)).by_counter) return false;
  period = static_cast<int>(std::lcm(period, length));
  return true;
}

Polynomial Iteration::result_of(const Step& step) {
  Polynomial a = read(step.a);
  const Polynomial b = read(step.b);
  const Polynomial c = read(step.c);
  if (step.op == Op::Move) return a;
  if (!step.type.is_floating() && a.terms().size() * b.terms().size() <= most_terms) {
    switch (step.op) {
      case Op::Add:
      case Op::Field:
        return a + b;
      case Op::Subtract:
        return a - b;
      case Op::Multiply:
        return a * b;
      case Op::Negate:
        return -a;
      case Op::ShiftLeft:
        if (const auto bits = b.constant()) return a * (std::int64_t{1} << (*bits & 63));
        break;
      case Op::Convert:
        if (!step.from.is_floating() && step.type.bytes >= 4) return a;
        break;
      default:
        break;
    }
  }
  Atom made = summary(a);
  absorb(made, summary(b));
  absorb(made, summary(c));
  made.holder = step.result;
  if (made.by_counter && step.needed && is_periodic(step, a, b)) made.by_counter = false;
  if (step.op == Op::Load) {
    const Reference& reference = skeleton_.references[step.detail];
    made.invariant &=
        !reference.is_volatile && std::ranges::none_of(reference.places, [&](int place) {
          return stored_places_.contains(place);
        });
    made.loaded |= !made.invariant && reference.cached;
  } else if (step.op == Op::Chance || step.op == Op::Random || step.op == Op::Allocate ||
             step.op == Op::Unknown || step.op == Op::MaxThreads) {
    made.invariant = false;
  }
  return make(std::move(made));
}

void Iteration::walk(std::vector<Node>& nodes, bool direct) {
  const auto steer = [&](Register source) { counter_steers |= summary(read(source)).by_counter; };
  for (Node& node : nodes) {
    for_each_input(node, steer);
    for (Step& step : node.steps) {
      if (step.needed && !is_pure(step.op) && step.op != Op::Load && step.op != Op::Publish)
        for_each_operand(step, steer);
      const Polynomial result = result_of(step);
      visits.push_back({&step, is_access(step.op) ? read(step.a) : result, direct});
      if (step.result != no_register) write(step.result, result);
      if (step.op == Op::Chance) forget(step.c);
    }
    if (node.kind == Node::Kind::If) {
      Bindings before = bindings_;
      walk(node.body, direct);
      std::swap(before, bindings_);
      walk(node.other, direct);
      join(before);
    } else if (node.kind == Node::Kind::Loop) {
      std::set<Register> changed = written_in(node.body);
      if (node.loop.counted()) changed.insert(node.loop.counter);
      for (const Register target : changed) forget(target);
      const Bindings before = bindings_;
      walk(node.body, false);
      for_each_input(node, steer);
      bindings_ = before;
      for (const Register target : changed) forget(target);
    } else if (node.kind == Node::Kind::Jump) {
      jumps_.emplace(node.detail, bindings_);
    } else if (node.kind == Node::Kind::Label) {
      const auto [first, last] = jumps_.equal_range(node.detail);
      for (auto jump = first; jump != last; ++jump) join(jump->second);
      jumps_.erase(node.detail);
    } else {
      for_each_output(node, [&](Register output) { write(output, make({})); });
    }
  }
}

}  // namespace loopcast::skeleton
