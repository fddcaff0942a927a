// Compiles a skeleton's control flow, and lays out its sites and counters.
#include "sim/read/program/code.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "sim/read/program/batches.hpp"
#include "sim/read/program/step_compiler.hpp"
#include "workloads/skeleton/steering.hpp"

namespace loopcast::reading {
namespace {

using skeleton::Motion;
using skeleton::Node;
using skeleton::Op;
using skeleton::Register;
using skeleton::Signal;
using skeleton::Step;

bool is_signal(const Node& node) { return node.kind == Node::Kind::Signal; }

/// What follows it may run another number of times than what came before, or on another thread.
bool ends_part(const Node& root) {
  return any_node(std::span(&root, 1), [](const Node& node) {
    return is_signal(node) || node.kind == Node::Kind::Jump || node.kind == Node::Kind::Label;
  });
}

/// Whether nothing that the loop computes comes from its counter, but for remainders.
bool ends_alike(const Node& loop) {
  const skeleton::Repetition& repetition = *loop.loop.repetition;
  return !loop.loop.exits && !any_step(loop.body, [&](const Step& step) {
    return step.needed && step.result != skeleton::no_register &&
           std::ranges::count(repetition.derived, step.result) == 0;
  });
}

/// An even chance comes out alike every other time.
std::int64_t period_of(const Node& loop) {
  const int period = loop.loop.period <= skeleton::longest_short_period ? loop.loop.period : 1;
  const auto is_chance = [](const Step& step) { return step.op == Op::Chance; };
  return any_step(loop.body, is_chance) ? std::lcm(period, 2) : period;
}

class Compiler {
 public:
  Compiler(const skeleton::Skeleton& skeleton, const ir::Program& program, const Machine& machine)
      : skeleton_(skeleton), out_(skeleton, program, machine, code_) {}

  Code run() {
    code_.sites.push_back({.entries = code_.counters++, .innermost = false});
    code_.loop_of_site.push_back(-1);
    open_part();
    nodes(skeleton_.nodes, -1);
    return std::move(code_);
  }

 private:
  gcc::Part& part() {
    if (part_ < 0) open_part();
    return code_.sites[out_.site].parts[part_];
  }

  int open_part() {
    auto& parts = code_.sites[out_.site].parts;
    part_ = static_cast<int>(parts.size());
    parts.push_back({.counter = code_.counters++});
    count_ = out_.emit({.op = Opcode::Count, .target = parts.back().counter, .immediate = 1});
    return parts.back().counter;
  }

  void block(const Node& node) {
    for (const Step& step : node.steps) {
      part().steps.push_back(&step);
      if (skeleton_.is_cached(step)) ++code_.instructions[count_].immediate;
      out_.compile(step);
    }
  }

  void branch(const Node& node) {
    ++part().branches;
    const auto outer = std::pair(part_, count_);
    int& mispredictions = code_.sites[out_.site].mispredictions;
    if (node.on_data && mispredictions < 0) mispredictions = code_.counters++;
    const int test = out_.emit(
        {.op = Opcode::Branch, .a = out_.number(node.a), .b = node.on_data ? mispredictions : 0});
    const int arm = open_part();
    nodes(node.body, -1);
    const int skip = node.other.empty() ? -1 : out_.emit({.op = Opcode::Jump});
    code_.instructions[test].target = out_.here();
    part_ = -1;
    nodes(node.other, -1);
    if (skip >= 0) code_.instructions[skip].target = out_.here();
    std::tie(part_, count_) = outer;
    if (node.by_chance) part().uncertain_arms.push_back(arm);
  }

  void signal(const Node& node, int repeated_loop) {
    const int index = static_cast<int>(code_.signals.size());
    SignalCode made{
        .node = &node, .site = out_.site, .a = out_.number(node.a), .b = out_.number(node.b)};
    for (const Register argument : node.arguments) made.registers.push_back(out_.number(argument));
    if (node.signal == Signal::Barrier) made.repeated_loop = repeated_loop;
    const bool before_loop = node.signal == Signal::Fork || node.signal == Signal::Share;
    if (before_loop) shared_sites_.erase(node.charged_loop);
    if (const auto site = shared_sites_.find(node.charged_loop); site != shared_sites_.end()) {
      made.site = site->second;
    } else if (node.charged_loop >= 0) {
      unplaced_.push_back(index);
    }
    code_.signals.push_back(std::move(made));
    out_.emit({.op = Opcode::Signal, .target = index});
    if (node.signal == Signal::Fork) {
      fork_ = index;
      out_.named.clear();
    }
    if (node.signal != Signal::Join) return;
    // The workers need the registers that the region names, and that are older than it.
    for (const Register shared : out_.named) {
      if (shared < node.detail && !skeleton_.constants[shared] &&
          std::ranges::count(skeleton_.thread_privates, shared) == 0)
        code_.signals[fork_].registers.push_back(out_.number(shared));
    }
  }

  void open_site(const Node& node, LoopCode& loop, int index) {
    code_.sites[out_.site].innermost = false;
    loop.entries = code_.counters++;
    code_.sites.push_back({.node = &node, .parent = out_.site, .entries = loop.entries});
    code_.loop_of_site.push_back(index);
    loop.site = out_.site = static_cast<int>(code_.sites.size()) - 1;
    if (!node.loop.shared_out) return;
    shared_sites_[node.loop.id] = loop.site;
    for (const int waiting : std::exchange(unplaced_, {})) code_.signals[waiting].site = loop.site;
  }

  void sample(const LoopCode& loop, int index) {
    if (loop.sampled)
      out_.emit({.op = Opcode::Sample, .a = loop.left, .b = loop.window, .target = index});
  }

  /// The first and the last iteration, computed only for their addresses and what they leave.
  void walk(const Node& node, LoopCode& loop, int index) {
    const std::vector<Step> none;
    const std::vector<Step>& steps = node.body.empty() ? none : node.body.front().steps;
    loop.walk_start = out_.here();
    loop.known_strides = true;
    sample(loop, index);
    out_.emit({.op = Opcode::WalkFirst, .target = index});
    for (const Step& step : steps) {
      out_.compute(step);
      const bool may_wrap =
          step.op == Op::Convert || step.type.kind == skeleton::Scalar::Kind::Unsigned;
      if (step.needed && step.motion != Motion::Invariant &&
          (step.op == Op::Move || may_wrap || !skeleton::is_pure(step.op)))
        loop.known_strides = false;
      if (!skeleton_.is_cached(step)) continue;
      out_.emit({.op = Opcode::Probe,
                 .a = out_.number(step.a),
                 .target = static_cast<int>(loop.references.size())});
      const auto& stride = skeleton_.references[step.detail].stride;
      loop.references.push_back(out_.reference(step));
      loop.references.back().stride = stride.value_or(0);
      loop.known_strides &= stride.has_value();
    }
    loop.work = std::ssize(loop.references) + 1;
    loop.known_strides &= loop.inductions.empty();
    if (!loop.known_strides) {
      out_.emit({.op = Opcode::WalkLast, .target = index});
      int probe = static_cast<int>(loop.references.size());
      for (const Step& step : steps) {
        // A product may have been folded into the first iteration's address.
        if (step.motion != Motion::Invariant || step.op == Op::Move || step.op == Op::Multiply)
          out_.compute(step);
        if (skeleton_.is_cached(step))
          out_.emit({.op = Opcode::Probe, .a = out_.number(step.a), .target = probe++});
      }
    }
    out_.emit({.op = Opcode::WalkEnd, .target = index});
  }

  void find_state(const skeleton::Loop& source, LoopCode& loop, std::size_t first_trail) {
    const auto trails = std::span(out_.trails).subspan(first_trail);
    for (const Register one : source.carried) loop.carried.push_back(out_.number(one));
    loop.first_trail = loop.carried.size();
    loop.carried.insert(loop.carried.end(), trails.begin(), trails.end());
    for (const Register one : source.repetition ? source.repetition->derived : source.carried)
      loop.state.push_back(out_.number(one));
    if (!source.repetition) return;
    loop.state.insert(loop.state.end(), trails.begin(), trails.end());
    for (const auto& [reference, bytes] : source.repetition->movers) {
      skeleton::Polynomial& own =
          loop.movers.emplace_back(skeleton::Repetition::Mover{reference}).bytes_per_count;
      for (const auto& [registers, factor] : bytes.terms()) {
        skeleton::Polynomial term = factor;
        for (const Register one : registers)
          term = term * skeleton::Polynomial::of_symbol(out_.number(one));
        own = own + term;
      }
    }
  }

  void loop(const Node& node) {
    const skeleton::Loop& source = node.loop;
    const int index = static_cast<int>(code_.loops.size());
    code_.loops.emplace_back();
    const auto outer = std::tuple(out_.site, part_, count_);
    const std::size_t first_trail = out_.trails.size();
    LoopCode loop{.node = &node, .site = out_.site, .has_site = !source.costless};
    loop.counters.begin = code_.counters;
    loop.slots.begin = static_cast<int>(code_.slots.size());
    loop.counter = out_.number(source.counter);
    loop.limit = out_.number(source.limit);
    loop.step = out_.number(source.step);
    loop.condition = out_.number(source.condition);
    for (int* own :
         {&loop.trips, &loop.left, &loop.entered, &loop.check, &loop.window, &loop.floor})
      *own = out_.new_register();
    for (const Register induction : source.inductions)
      loop.inductions.push_back(out_.number(induction));
    loop.fixed = source.is_fixed();
    loop.signals = any_node(node.body, is_signal);
    loop.sampled = source.skippable && !source.irregular;
    const bool repeats = source.repetition && !source.walk && source.repetition->movers.empty();

    out_.emit({.op = Opcode::Enter, .target = index});
    if (loop.has_site) open_site(node, loop, index);
    if (source.walk) walk(node, loop, index);
    loop.head = out_.here();
    if (!loop.fixed) out_.emit({.op = Opcode::Test, .target = index});
    sample(loop, index);
    if (repeats)
      out_.emit({.op = Opcode::Repeat, .a = loop.left, .b = loop.check, .target = index});
    if (source.plain && loop.fixed && !source.walk && !repeats)
      out_.emit({.op = Opcode::Nest, .target = index});
    const bool may_batch = loop.fixed && !source.walk && !repeats && source.carried.empty() &&
                           node.body.size() == 1 && node.body.front().kind == Node::Kind::Block;
    if (may_batch) out_.emit({.op = Opcode::Batch, .target = index});
    loop.body = out_.here();
    loop.period = period_of(node);
    loop.iterations = open_part();
    const int body = out_.here();
    nodes(node.body, repeats ? index : -1);
    if (may_batch && suits_batches(std::span(code_.instructions).subspan(body))) {
      loop.batch = {body, out_.here()};
      loop.work = code_.instructions[body - 1].immediate;
    }
    loop.ends_alike = repeats && ends_alike(node);
    out_.emit({.op = loop.fixed ? Opcode::Next : Opcode::Again,
               .result = loop.counter,
               .a = loop.left,
               .b = loop.step,
               .c = loop.head,
               .target = index});
    loop.end = out_.here();
    if (source.irregular) out_.emit({.op = Opcode::Leave, .target = index});
    loop.counters.end = code_.counters;
    loop.slots.end = static_cast<int>(code_.slots.size());
    find_state(source, loop, first_trail);
    code_.loops[index] = std::move(loop);
    std::tie(out_.site, part_, count_) = outer;
  }

  /// `repeated_loop` is the loop whose body this is, if its iterations may repeat.
  void nodes(const std::vector<Node>& list, int repeated_loop) {
    for (const Node& node : list) {
      switch (node.kind) {
        case Node::Kind::Block:
          block(node);
          break;
        case Node::Kind::If:
          branch(node);
          break;
        case Node::Kind::Loop:
          loop(node);
          break;
        case Node::Kind::Jump:
          jumps_.emplace(node.detail, out_.emit({.op = Opcode::Jump}));
          break;
        case Node::Kind::Label:
          for (auto [jump, last] = jumps_.equal_range(node.detail); jump != last; ++jump)
            code_.instructions[jump->second].target = out_.here();
          break;
        case Node::Kind::Signal:
          signal(node, repeated_loop);
          if (node.signal == Signal::Barrier) repeated_loop = -1;
      }
      if (ends_part(node)) part_ = -1;
    }
  }

  const skeleton::Skeleton& skeleton_;
  Code code_;
  StepCompiler out_;
  int part_ = -1;                    ///< Of the present site; -1 if the next step needs a new one.
  int count_ = 0;                    ///< Its Count instruction.
  std::multimap<int, int> jumps_;    ///< By label.
  std::map<int, int> shared_sites_;  ///< By the id of a worksharing loop.
  std::vector<int> unplaced_;        ///< Signals that a loop still to come pays for.
  int fork_ = 0;                     ///< The signal that began the present region.
};

}  // namespace

Code compile(const skeleton::Skeleton& skeleton, const ir::Program& program,
             const Machine& machine) {
  return Compiler(skeleton, program, machine).run();
}

}  // namespace loopcast::reading
