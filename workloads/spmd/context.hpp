// What all parts of the transformation share, and the code that finds an element on a rank.
#pragma once

#include <map>

#include "workloads/spmd/arrays.hpp"
#include "workloads/spmd/spmd.hpp"

namespace loopcast::spmd {

using distribution::Axis;

enum class Strategy { Auto, Compiled, Interval, Enumerated, Cyclic, Elementwise };

/// The ranks that own one index of one dimension.
struct Owner {
  int array = 0, dimension = 0;
  Linear subscript;
};
using Owners = std::vector<Owner>;

/// `distribute` writes the ranks' program twice, each time with a new context and a fresh copy of
/// the flat program. Writing widens the arrays' shapes and sets `inspected`, so the first time
/// finds how much room each array needs, and the second allocates that. The settings and `liveness`
/// are filled in before `translate`. `prologue` grows until that returns, and is taken last.
class Context {
 public:
  /// Adds each array's local storage to the program, as large as its shape now says.
  Context(Spmd& out, std::vector<Array>& arrays);

  /// Whether even the reads that are known to be local go through the library.
  bool inspects_all() const { return strategy != Strategy::Auto && strategy != Strategy::Compiled; }

  std::vector<Access> accesses(const ExprPtr& expr) const { return accesses_below({.expr = expr}); }
  /// Those of the statement and of all below it, apart from the tests and advances of loops.
  std::vector<Access> accesses_below(const Stmt& root) const {
    return accesses_in(code.program, arrays, root);
  }
  Uses uses(const Stmt& stmt) const { return uses_of(code.program, stmt); }
  Uses uses(const ExprPtr& expr) const { return uses_of(code.program, expr); }
  bool has_integer(const Variables& variables) const;
  /// Whether writes to these variables leave the value alone, and every rank can work it out.
  bool is_fixed(const Linear& value, const Variables& written) const {
    return is_unchanged(value, written) && !mentions(value, opaque);
  }
  const Axis& axis(int array, int at) const { return arrays[array].shape.layout.axes[at]; }
  const Axis& axis(const Owner& owner) const { return axis(owner.array, owner.dimension); }
  /// One for each dimension that is dealt out.
  Owners owners_of(const Access& access) const;
  /// How far `owner`'s index lies beyond that of `other`, if their dimensions are aligned.
  std::optional<Index> shift(const Owner& owner, const Owner& other) const;
  bool includes(const Owners& owners, const Owner& owner) const;
  bool includes_all(const Owners& owners, const Owners& some) const;

  /// This rank's coordinate along the axis.
  Long coordinate(const Axis& axis);
  Long owner(const Owner& owner);
  /// Whether this rank is all of `owners`; null for none.
  ExprPtr is_among(const Owners& owners);
  /// `owners` must leave just one rank.
  Long rank_of(const Owners& owners);
  /// Of this rank's indices along the owner's dimension, how many lie below `index`.
  Long count_below(const Owner& owner, const Long& index);
  /// The index that is this rank's number `local` along an axis with a table.
  Long member(const Axis& axis, const Long& local);
  /// Where the rank's side of its box has this index.
  Long position(const Owner& index);
  /// `position`, where `known` does not give a cheaper expression.
  Long place(const Access& access, const std::function<ExprPtr(const Owner&)>& known = {});
  /// The element's number in the whole array, in C order.
  Long number(const Access& access) const;
  ExprPtr element(const Access& access, const Long& place) const;

  Spmd& out;
  std::vector<Array>& arrays;
  Code code;
  Strategy strategy = Strategy::Auto;
  Target target = Target::Simulation;
  bool overlaps = false;
  bool takes_shortcuts = false;  ///< It is a simulation, and not the reference one.
  Liveness liveness;
  std::map<int, ir::Directive> parallel;  ///< By loop id.
  std::vector<ExprPtr> storage;           ///< By array.
  Variables opaque;                       ///< The arrays of which a rank has only a part.
  ExprPtr rank;
  Stmts prologue;  ///< Declarations at the top of the entry.

 private:
  Long lookup(const Axis& axis, std::vector<Index> distribution::OwnerTable::* column,
              const Long& index);

  std::map<std::pair<Index, Index>, ExprPtr> coordinates_;
  std::map<const std::vector<Index>*, ExprPtr> tables_;
};

}  // namespace loopcast::spmd
