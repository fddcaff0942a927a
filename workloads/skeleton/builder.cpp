#include "workloads/skeleton/builder.hpp"

#include <cassert>
#include <tuple>
#include <utility>

#include "workloads/skeleton/arithmetic.hpp"

namespace loopcast::skeleton {

Register Builder::temporary() {
  versions_.push_back(0);
  skeleton_.constants.emplace_back();
  return register_count() - 1;
}

Register Builder::variable() {
  const Register fresh = temporary();
  versions_[fresh] = 1;
  return fresh;
}

Register Builder::constant(std::int64_t value) {
  const auto [entry, added] = constants_.try_emplace(value, register_count());
  if (added) skeleton_.constants[temporary()] = value;
  return entry->second;
}

Register Builder::constant(double value, Scalar type) {
  return constant(type.is_floating() ? rounded(value, type) : static_cast<std::int64_t>(value));
}

Node& Builder::append(Node node) {
  constexpr int steps_per_node = 4;
  size_ += steps_per_node;
  node.position = position;
  return nodes_->emplace_back(std::move(node));
}

Register Builder::append(Step step, bool has_result) {
  if (has_result) step.result = temporary();
  if (has_result && !ranges_.empty()) follow_range(step);
  step.position = position;
  step.costless = step.costless || costless;
  step.may_wrap = may_wrap;
  if (nodes_->empty() || nodes_->back().kind != Node::Kind::Block) append(Node());
  nodes_->back().steps.push_back(step);
  ++size_;
  return step.result;
}

void Builder::sweep(Register counter, Range values) {
  is_sure_ = true;
  ranges_[counter] = values;
}

std::optional<Range> Builder::values_of(Register source) const {
  constexpr std::int64_t largest = std::int64_t{1} << 40;  // A double holds their sums exactly.
  if (const auto found = ranges_.find(source); found != ranges_.end()) return found->second;
  const auto value = source == no_register ? 0 : value_of(source);
  if (!value || *value > largest || *value < -largest) return {};
  return Range{static_cast<double>(*value), static_cast<double>(*value)};
}

void Builder::follow_range(const Step& step) {
  if (step.op > Op::Subtract || step.type.is_floating()) return;
  const auto a = values_of(step.a), b = values_of(step.b);
  // Two values that both move may move together.
  if (!a || !b || (a->low < a->high && b->low < b->high)) return;
  ranges_[step.result] = step.op == Op::Subtract ? Range{a->low - b->high, a->high - b->low}
                                                 : Range{a->low + b->low, a->high + b->high};
}

Register Builder::last_assigned(Register target) const {
  if (nodes_->empty() || nodes_->back().steps.empty()) return target;
  const Step& last = nodes_->back().steps.back();
  return last.op == Op::Move && last.result == target ? last.a : target;
}

Register Builder::freeze(Register source) {
  return is_variable(source) ? reuse({.op = Op::Move, .a = source}) : source;
}

void Builder::assign(Register target, Register value, Scalar type) {
  assert(!value_of(target) && "a constant is shared by all its uses");
  append({.op = Op::Move, .type = type, .result = target, .a = value}, false);
  ++versions_[target];
}

Builder::Key Builder::key(const Step& step) const {
  const auto version = [&](Register source) {
    return source == no_register ? 0 : versions_[source];
  };
  const auto code = [](Scalar type) { return static_cast<int>(type.kind) * 64 + type.bytes; };
  // A costless step must not stand in for one that the program pays for.
  const int kind =
      ((static_cast<int>(step.op) * 512 + code(step.type)) * 512 + code(step.from)) * 2;
  return {kind + (costless ? 1 : 0),
          step.a,
          version(step.a),
          step.b,
          version(step.b),
          step.c,
          version(step.c),
          step.detail,
          step.op == Op::Load ? memory_version_ : 0};
}

Register Builder::reuse(const Step& step) {
  const auto [entry, added] = available_.try_emplace(key(step), no_register);
  if (added) entry->second = append(step, true);
  return entry->second;
}

Register Builder::simplify(const Step& step) {
  const auto known = [&](Register source) -> std::optional<std::int64_t> {
    return source == no_register ? 0 : value_of(source);
  };
  const auto a = known(step.a);
  const auto b = known(step.b);
  const auto c = known(step.c);
  const bool computable = step.type.kind != Scalar::Kind::Complex && step.op != Op::Field &&
                          (step.op != Op::Math || math_function(step.detail).compute != nullptr);
  if (a && b && c && computable) {
    Trouble trouble = Trouble::None;
    const std::int64_t value = evaluate(step, *a, *b, *c, trouble);
    if (trouble <= Trouble::Wrapped) return constant(value);
  }
  if (step.op == Op::LessEqual && step.type.kind == Scalar::Kind::Unsigned && a == 0)
    return constant(1);
  if (step.op == Op::Select && a) return freeze(*a != 0 ? step.b : step.c);
  if (!step.type.is_floating()) {
    const bool adds = step.op == Op::Add || step.op == Op::Subtract;
    const bool scales = step.op == Op::Multiply || step.op == Op::Divide;
    if (((adds && b == 0) || (scales && b == 1)) && !is_variable(step.a)) return step.a;
  }
  return reuse(step);
}

Register Builder::compute(Op op, Scalar type, Register a, Register b, Register c, int detail) {
  const bool commutes = (op == Op::Add && type != pointer_scalar) || op == Op::Multiply;
  const auto rank = [&](Register source) {
    return std::pair(value_of(source).has_value(), source);
  };
  if (commutes && rank(b) < rank(a)) std::swap(a, b);
  return simplify({.op = op, .type = type, .a = a, .b = b, .c = c, .detail = detail});
}

Register Builder::convert(Register value, Scalar from, Scalar to) {
  if (from == to) return value;
  if (!from.is_floating() && !to.is_floating()) {
    const bool widens = to.bytes > from.bytes &&
                        (to.kind == Scalar::Kind::Signed || from.kind == Scalar::Kind::Unsigned);
    if (widens || to.bytes >= 8) return value;
  }
  return simplify({.op = Op::Convert, .type = to, .from = from, .a = value});
}

Register Builder::act(Op op, Scalar type, bool has_result, Register a, int detail) {
  return append({.op = op, .type = type, .a = a, .detail = detail}, has_result);
}

int Builder::add_reference(Reference reference) {
  if (costless) reference.counted = reference.cached = false;
  skeleton_.references.push_back(std::move(reference));
  return static_cast<int>(skeleton_.references.size()) - 1;
}

Register Builder::load(Register address, Scalar type, Reference reference) {
  Step step{.op = Op::Load, .type = type, .a = address};
  const auto [entry, added] = available_.try_emplace(key(step), no_register);
  reference.repeat = !added && !reference.is_volatile;
  const bool fresh = !reference.repeat;
  step.detail = add_reference(std::move(reference));
  const Register result = append(step, fresh);
  if (fresh) entry->second = result;
  return entry->second;
}

void Builder::store(Register address, Register value, Scalar type, Reference reference) {
  reference.write = true;
  const int index = add_reference(std::move(reference));
  append({.op = Op::Store, .type = type, .a = address, .b = value, .detail = index}, false);
  ++memory_version_;
}

std::vector<Node> Builder::collect(const Arm& arm) {
  std::vector<Node> nodes;
  if (!arm) return nodes;
  auto* const outer = std::exchange(nodes_, &nodes);
  auto before = std::tuple(available_, ranges_, std::exchange(is_sure_, false));
  arm();
  std::tie(available_, ranges_, is_sure_) = std::move(before);
  nodes_ = outer;
  return nodes;
}

void Builder::branch(Register condition, const Arm& then, const Arm& otherwise) {
  if (const auto known = value_of(condition)) {
    if (const Arm& taken = *known != 0 ? then : otherwise) taken();
    return;
  }
  const ir::Position where = position;
  Node node{
      .kind = Node::Kind::If, .body = collect(then), .other = collect(otherwise), .a = condition};
  position = where;
  append(std::move(node));
}

void Builder::loop(Loop loop, const Arm& body) {
  const ir::Position where = position;
  available_.clear();  // The body may change what they were computed from.
  auto nodes = collect(body);
  position = where;
  if (loop.counted()) ++versions_[loop.counter];
  append({.kind = Node::Kind::Loop, .body = std::move(nodes), .loop = std::move(loop)});
}

void Builder::jump(int label) {
  assert(label >= 0 && label < labels_);
  used_labels_.insert(label);
  append({.kind = Node::Kind::Jump, .detail = label});
}

void Builder::place_label(int label) {
  if (used_labels_.erase(label) == 0) return;
  append({.kind = Node::Kind::Label, .detail = label});
  available_.clear();
}

Node& Builder::signal(Signal signal, int detail, Register a, Register b) {
  available_.clear();  // Other threads may have written.
  is_sure_ &= signal != Signal::Stop;
  return append({.kind = Node::Kind::Signal, .signal = signal, .a = a, .b = b, .detail = detail});
}

}  // namespace loopcast::skeleton
