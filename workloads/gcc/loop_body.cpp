#include "workloads/gcc/loop_body.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "workloads/skeleton/arithmetic.hpp"

namespace loopcast::gcc {
namespace {

using skeleton::Motion;
using skeleton::Op;
using skeleton::Register;
using skeleton::Step;
using Status = Instruction::Status;

/// GCC's limit on the pairs of references whose overlap it tests at run time.
constexpr std::size_t most_overlap_tests = 10;
/// Pairs of references are compared only in bodies up to this size.
constexpr std::size_t most_references = 2000;

bool is_store(const Instruction& one) { return one.step->op == Op::Store; }

/// An atomic update or a call, across which GCC holds no element in a register.
bool clobbers_memory(const Step& step) {
  return !step.costless && (step.op == Op::Atomic || step.op == Op::Call || step.op == Op::Random ||
                            step.op == Op::SeedRandom || step.op == Op::Unknown);
}

bool same_family(const Instruction& a, const Instruction& b) {
  return a.reference->family >= 0 && a.reference->family == b.reference->family;
}

/// How many iterations after `a` touches an element `b` does; empty if it never does.
std::optional<std::int64_t> lag(const Instruction& a, const Instruction& b) {
  const std::int64_t bytes = a.reference->offset - b.reference->offset;
  const std::int64_t stride = a.reference->stride.value_or(0);
  if (stride == 0 ? bytes != 0 : bytes % stride != 0) return {};
  return (stride == 0 ? 0 : bytes / stride) + a.reference->shift - b.reference->shift;
}

class BodyCompiler {
 public:
  BodyCompiler(const Loop& loop, std::span<const Loop> loops, const skeleton::Skeleton& skeleton,
               const Compiler& compiler)
      : loop_(loop), loops_(loops), skeleton_(skeleton), compiler_(compiler) {
    for (int part = 0; part < std::ssize(loop.parts); ++part) {
      for (const Step* step : loop.parts[part].steps) add(*step, part);
    }
  }

  LoopBody run() {
    if (compiler_.level == 0) return std::move(body_);
    if (accesses_.size() <= most_references) {
      for (const int index : accesses_) find_source(index);
      for (const int index : accesses_) keep_in_register(index);
      link_held_variables();
    }
    simplify();
    if (compiler_.fuses) fuse();
    if (loop_.node != nullptr && accesses_.size() <= most_references) vectorize();
    return std::move(body_);
  }

 private:
  void add(const Step& step, int part) {
    Instruction made{.step = &step, .part = part};
    if (skeleton::is_access(step.op)) {
      made.reference = &skeleton_.references[step.detail];
      if (!made.reference->cached || made.reference->repeat) made.status = Status::Eliminated;
      if (made.status == Status::Emitted) accesses_.push_back(static_cast<int>(all_.size()));
    }
    clobbers_memory_ |= clobbers_memory(step);
    skeleton::for_each_operand(step, [&](Register operand) { ++uses_[operand]; });
    if (step.result != skeleton::no_register) makers_[step.result] = static_cast<int>(all_.size());
    all_.push_back(made);
  }

  /// Whether the compiler must allow for an overlap of which it knows nothing more.
  bool may_alias(const Instruction& a, const Instruction& b) const {
    return !same_family(a, b) && may_overlap(*a.step, *b.step, skeleton_);
  }

  void find_source(int index) {
    Instruction& load = all_[index];
    if (is_store(load)) return;
    for (const int other : accesses_) {
      if (!is_store(all_[other]) || !same_family(all_[other], load)) continue;
      auto distance = lag(all_[other], load);
      if (distance == 0 && other > index)
        distance = load.reference->motion == Motion::Invariant ? 1 : -1;
      if (distance >= 0 && (load.source < 0 || distance <= load.distance)) {
        load.source = other;
        load.distance = *distance;
      }
    }
  }

  /// A scalar whose address is taken stays in a register, and still passes its value on.
  void link_held_variables() {
    std::map<std::pair<std::vector<int>, std::int64_t>, int> stores;
    for (const int distance : {0, 1}) {
      for (int index = 0; index < std::ssize(all_); ++index) {
        Instruction& one = all_[index];
        if (one.reference == nullptr || one.reference->cached || one.reference->places.size() != 1)
          continue;
        const std::pair place(one.reference->places, one.reference->offset);
        if (is_store(one)) {
          if (distance == 0) stores[place] = index;
        } else if (one.source < 0 && stores.contains(place)) {
          one.source = stores.at(place);
          one.distance = distance;
        }
      }
    }
  }

  /// Whether `test` holds for an access that may overlap `one`.
  template <class Test>
  bool any_alias(const Instruction& one, Test&& test) const {
    return std::ranges::any_of(
        accesses_, [&](int other) { return test(other) && may_alias(one, all_[other]); });
  }

  void keep_in_register(int index) {
    Instruction& one = all_[index];
    const bool invariant = one.reference->motion == Motion::Invariant && loop_.innermost;
    if (one.reference->is_volatile || (invariant && clobbers_memory_)) return;
    if (is_store(one)) {
      if (invariant && one.part == 0 && !any_alias(one, [](int) { return true; }))
        one.status = Status::Hoisted;
    } else if (one.source >= 0) {
      const auto intervenes = [&](int other) {
        return is_store(all_[other]) && (one.distance == 0 ? other > one.source && other < index
                                                           : other > one.source || other < index);
      };
      if (one.distance <= 1 && all_[one.source].part == 0 && loop_.innermost &&
          !any_alias(one, intervenes))
        one.status = Status::Eliminated;
    } else if (invariant && !any_alias(one, [&](int other) { return is_store(all_[other]); })) {
      one.status = Status::Hoisted;
    }
  }

  bool is_still(Register source) const {
    const auto maker = makers_.find(source);
    if (maker == makers_.end()) return true;
    const Instruction& one = all_[maker->second];
    return one.status == Status::Hoisted ||
           (one.status == Status::Eliminated && one.reference == nullptr &&
            one.step->motion == Motion::Invariant);
  }

  /// Hoists what is invariant, and drops the index arithmetic that becomes running pointers.
  void simplify() {
    for (Instruction& one : all_) {
      const Step& step = *one.step;
      if (one.reference != nullptr) continue;
      bool still = step.motion == Motion::Invariant && skeleton::is_pure(step.op);
      skeleton::for_each_operand(step, [&](Register operand) { still &= is_still(operand); });
      if (still) one.status = Status::Hoisted;
      const bool scales = step.op == Op::Multiply && step.motion == Motion::Irregular &&
                          loop_.innermost && skeleton_.constants[step.b].value_or(0) > 8;
      if ((step.costless && !scales) || (step.motion == Motion::Affine && step.needed))
        one.status = Status::Eliminated;
    }
  }

  void fuse() {
    for (Instruction& one : all_) {
      const Step& step = *one.step;
      if (one.status != Status::Emitted || step.type.kind != skeleton::Scalar::Kind::Float ||
          (step.op != Op::Add && step.op != Op::Subtract))
        continue;
      for (const Register operand : {step.b, step.a}) {
        const auto maker = makers_.find(operand);
        if (one.fused || maker == makers_.end() || uses_[operand] != 1) continue;
        Instruction& product = all_[maker->second];
        if (product.step->op != Op::Multiply || product.status != Status::Emitted) continue;
        product.status = Status::Eliminated;
        one.fused = true;
      }
    }
  }

  /// Whether all that passes from one iteration to the next are sums, products or extremes.
  bool only_reduces(bool may_reorder) {
    std::set<Register> tainted;
    std::set<Register> read, written;
    for (const Instruction& one : all_) {
      const Step& step = *one.step;
      skeleton::for_each_operand(step, [&](Register operand) { read.insert(operand); });
      if (written.insert(step.result).second && read.contains(step.result) &&
          step.motion == Motion::Irregular)
        tainted.insert(step.result);
    }
    std::set<Op> kinds;
    for (const Instruction& one : all_) {
      const Step& step = *one.step;
      bool inside =
          one.source >= 0 && one.distance > 0 && one.reference->motion == Motion::Invariant;
      skeleton::for_each_operand(step,
                                 [&](Register operand) { inside |= tainted.contains(operand); });
      if (!inside) continue;
      if (step.result != skeleton::no_register) tainted.insert(step.result);
      if (one.reference != nullptr && one.status == Status::Emitted) return false;
      if (one.reference != nullptr || step.op == Op::Move || step.op == Op::Convert ||
          step.op == Op::Publish)
        continue;
      if (step.type.is_floating() && !may_reorder) return false;
      const bool chooses =
          skeleton::is_comparison(step.op) || step.op == Op::Select || step.op == Op::Math;
      kinds.insert(chooses ? Op::Select : step.op == Op::Subtract ? Op::Add : step.op);
    }
    body_.splits_sums = !kinds.empty();
    return !kinds.contains(Op::Divide) && !kinds.contains(Op::Remainder) &&
           (kinds.size() <= 1 || !(kinds.contains(Op::Multiply) || kinds.contains(Op::ShiftLeft)));
  }

  bool starts_at_constant() const {
    const auto starts = [&](const Step* step) {
      return step->op == Op::Move && step->result == loop_.node->loop.counter &&
             skeleton_.constants[step->a].has_value();
    };
    return std::ranges::any_of(loops_[loop_.parent].parts, [&](const Part& part) {
      return std::ranges::any_of(part.steps, starts);
    });
  }

  /// A loop over a whole row that keeps reading one element of the same array is taken to write
  /// that element too. Its vector form is then compiled, and never runs.
  bool fails_overlap_test(const Instruction& store, const Instruction& other) const {
    return other.reference->motion == Motion::Invariant && other.reference->places.size() == 1 &&
           other.reference->places == store.reference->places && starts_at_constant();
  }

  /// How many pairs of references need a test at run time; empty if iterations surely conflict.
  std::optional<std::size_t> overlap_tests(int lanes) const {
    std::set<std::pair<int, int>> pairs;
    for (const int writer : accesses_) {
      const Instruction& store = all_[writer];
      if (!is_store(store) || store.status != Status::Emitted) continue;
      if (store.reference->motion != Motion::Affine) return {};
      for (const int index : accesses_) {
        const Instruction& other = all_[index];
        if (may_alias(store, other)) {
          if (other.reference->motion == Motion::Irregular || fails_overlap_test(store, other))
            return {};
          pairs.insert(std::minmax(store.reference->family, other.reference->family));
        } else if (same_family(store, other)) {
          const std::int64_t distance = lag(store, other).value_or(0);
          if (distance != 0 && std::abs(distance) < lanes && (distance > 0) == (index < writer))
            return {};
        }
      }
    }
    return pairs.size();
  }

  /// GCC takes a constant step of a power of two for a group of interleaved elements, and gives up
  /// on one that is wider than a vector.
  bool walks_a_column() const {
    return std::ranges::any_of(accesses_, [&](int index) {
      const auto stride =
          static_cast<std::uint64_t>(std::abs(all_[index].reference->stride.value_or(0)));
      return all_[index].status == Status::Emitted && std::has_single_bit(stride) &&
             std::cmp_greater(stride, 2 * compiler_.vector_bytes);
    });
  }

  void vectorize() {
    using Vectorizes = Compiler::Vectorizes;
    const skeleton::Loop& header = loop_.node->loop;
    if (!loop_.innermost || !loop_.is_straight()) return;
    for (const Instruction& one : all_) {
      if (one.status != Status::Emitted) continue;
      if (!has_vector_form(*one.step, skeleton_, compiler_) ||
          (one.reference != nullptr && one.reference->is_volatile))
        return;
      if (one.reference != nullptr)
        body_.narrowest_bytes = std::min<int>(body_.narrowest_bytes, one.step->type.bytes);
    }
    const bool reduces = only_reduces(compiler_.fast_math || header.simd);
    body_.splits_sums &= reduces;
    int lanes = compiler_.vector_bytes / body_.narrowest_bytes;
    if (lanes < 2 || !reduces || (!header.simd && walks_a_column())) return;
    // A dependence that spans half a vector still allows vectors of half the width.
    if (!header.simd && !overlap_tests(lanes) && compiler_.vector_bytes > 16) lanes /= 2;
    const auto tests = overlap_tests(lanes);
    bool allowed = header.simd || header.library;
    if (compiler_.vectorizes == Vectorizes::WhenFaster)
      allowed |= tests && *tests <= most_overlap_tests;
    if (compiler_.vectorizes == Vectorizes::WhenFree)
      allowed |= tests == 0U && header.constant_trips && *header.constant_trips % lanes == 0;
    if (allowed) body_.lanes = lanes;
  }

  const Loop& loop_;
  std::span<const Loop> loops_;
  const skeleton::Skeleton& skeleton_;
  const Compiler& compiler_;
  LoopBody body_;
  std::vector<Instruction>& all_ = body_.instructions;
  std::vector<int> accesses_;  ///< The loads and stores that reach memory in the source.
  std::map<Register, int> uses_, makers_;
  bool clobbers_memory_ = false;
};

}  // namespace

bool has_vector_form(const Step& step, const skeleton::Skeleton& skeleton,
                     const Compiler& compiler) {
  using Cost = skeleton::MathFunction::Cost;
  if (step.op == Op::Math) {
    const Cost cost = skeleton::math_function(step.detail).cost;
    return cost == Cost::Simple || compiler.fast_math ||
           (cost == Cost::SquareRoot && !compiler.sets_errno);
  }
  if ((step.op == Op::Divide || step.op == Op::Remainder) && !step.type.is_floating())
    return skeleton.constants[step.b].has_value();
  return skeleton::is_pure(step.op) || skeleton::is_access(step.op) || step.op == Op::Publish;
}

bool may_overlap(const Step& a, const Step& b, const skeleton::Skeleton& skeleton) {
  const skeleton::Reference& x = skeleton.references[a.detail];
  const skeleton::Reference& y = skeleton.references[b.detail];
  if (std::ranges::find_first_of(x.places, y.places) != x.places.end()) return true;
  const bool compatible =
      a.type.bytes == 1 || b.type.bytes == 1 ||
      (a.type.bytes == b.type.bytes && a.type.is_floating() == b.type.is_floating());
  return compatible && ((x.anonymous && y.exposed) || (y.anonymous && x.exposed));
}

LoopBody compile_body(const Loop& loop, std::span<const Loop> loops,
                      const skeleton::Skeleton& skeleton, const Compiler& compiler) {
  return BodyCompiler(loop, loops, skeleton, compiler).run();
}

}  // namespace loopcast::gcc
