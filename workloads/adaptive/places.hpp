// Names for what expressions read and write, coarse enough to hold through any pointer.
#pragma once

#include <compare>
#include <optional>
#include <set>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::adaptive {

/// A scalar variable, or all the elements of one sort that a family of arrays and pointers holds.
struct Place {
  enum class Sort { Scalar, Integers, Floats, Pointers, Anything };

  Sort sort = Sort::Scalar;
  int id = -1;  ///< The variable, or one that stands for the family; -1 for any family.

  bool is_memory() const { return sort != Sort::Scalar; }
  auto operator<=>(const Place&) const = default;
};

using PlaceSet = std::set<Place>;

bool overlaps(const Place& place, const PlaceSet& others);

/// Arrays and pointers are one family if an assignment or a call passes an address between them.
class Places {
 public:
  explicit Places(const ir::Program& program);

  Place of(const ir::Expr& lvalue) const;
  int family_of(int variable) const;
  /// What evaluating `expr` may read, in the functions that it calls too.
  PlaceSet read_by(const ir::ExprPtr& expr) const;
  /// What `part` itself writes, apart from its operands and from any function that it calls.
  std::optional<Place> written_by(const ir::Expr& part) const;

 private:
  /// Whatever `pointer` leads to.
  Place behind(const ir::Expr& pointer) const;
  void add_roots(const ir::Expr& expr, std::vector<int>& roots) const;
  void join(const ir::Type& type, int variable, const ir::ExprPtr& value);

  const ir::Program& program_;
  std::vector<int> parents_;
};

/// The variable that an lvalue is or lies inside; -1 if it is reached through a pointer.
int holder_of(const ir::Expr& lvalue);

}  // namespace loopcast::adaptive
