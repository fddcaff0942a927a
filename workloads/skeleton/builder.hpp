// Appends steps and nodes to a skeleton, folding constants and reusing values as a compiler would.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "workloads/ir/range.hpp"
#include "workloads/skeleton/skeleton.hpp"

namespace loopcast::skeleton {

using ir::Range;

/// A `Lowering` has one for its whole life. Each call appends to the innermost arm or loop body
/// that is being built. A step's result may be an earlier step's, or even its own operand, so only
/// a `variable` may be assigned. Jumps go forwards: a label is placed once, after all jumps to it.
class Builder {
 public:
  explicit Builder(Skeleton& skeleton) : skeleton_(skeleton), nodes_(&skeleton.nodes) {}

  // Whatever is appended takes these.
  ir::Position position;
  bool costless = false;  ///< See `Step`. Such loads do not count as accesses either.
  bool may_wrap = false;  ///< See `Step`.

  Register constant(std::int64_t value);
  Register constant(double value, Scalar type);
  std::optional<std::int64_t> value_of(Register source) const {
    return skeleton_.constants[source];
  }
  /// A register that may be assigned more than once.
  Register variable();
  int register_count() const { return static_cast<int>(versions_.size()); }
  /// The present value of `source`, safe from later assignments.
  Register freeze(Register source);
  void assign(Register target, Register value, Scalar type = long_scalar);

  Register compute(Op op, Scalar type, Register a, Register b = no_register,
                   Register c = no_register, int detail = -1);
  Register compute_long(Op op, Register a, Register b) { return compute(op, long_scalar, a, b); }
  Register trips(Register first, Register limit, Register step, ir::Operator compare) {
    return compute(Op::Trips, long_scalar, first, limit, step, static_cast<int>(compare));
  }
  Register convert(Register value, Scalar from, Scalar to);
  /// A step with an effect; it returns a register if `has_result`.
  Register act(Op op, Scalar type, bool has_result, Register a = no_register, int detail = -1);
  Register load(Register address, Scalar type, Reference reference = {});
  void store(Register address, Register value, Scalar type, Reference reference = {});

  using Arm = std::function<void()>;
  void branch(Register condition, const Arm& then, const Arm& otherwise = {});
  void loop(Loop loop, const Arm& body);
  int new_label() { return labels_++; }
  void jump(int label);
  /// Appends nothing if no jump leads here.
  void place_label(int label);
  Node& signal(Signal signal, int detail = -1, Register a = no_register, Register b = no_register);

  /// Whether every run gets here: no branch or jump goes round it, and each loop around is swept.
  bool is_sure() const { return is_sure_ && used_labels_.empty(); }
  /// At the top of the body of a loop that is sure to run: its counter takes all these values.
  void sweep(Register counter, Range values);
  /// Values that `source` is sure to take: those of a constant, a swept counter, or their sum.
  std::optional<Range> values_of(Register source) const;
  /// What the last step has assigned to `target`; or else `target` itself.
  Register last_assigned(Register target) const;

  std::size_t size() const { return size_; }

 private:
  using Key = std::array<int, 9>;

  bool is_variable(Register source) const { return versions_[source] > 0; }
  Register temporary();
  Register append(Step step, bool has_result);
  Node& append(Node node);
  std::vector<Node> collect(const Arm& arm);
  void follow_range(const Step& step);
  Register simplify(const Step& step);
  Register reuse(const Step& step);
  Key key(const Step& step) const;
  int add_reference(Reference reference);

  Skeleton& skeleton_;
  std::vector<Node>* nodes_;
  std::vector<int> versions_;  ///< 0 for constants and temporaries; each assignment adds 1.
  std::map<std::int64_t, Register> constants_;
  std::map<Key, Register> available_;  ///< Values computed on every path to here.
  int memory_version_ = 0;
  int labels_ = 0;
  std::set<int> used_labels_;  ///< Jumps lead to them, and they are yet to be placed.
  bool is_sure_ = true;
  std::map<Register, Range> ranges_;
  std::size_t size_ = 0;
};

}  // namespace loopcast::skeleton
