// The data of a native program that the harness seeds, restores and reports.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::native {

/// A variable, or the blocks that one place in the source allocates.
struct DataObject {
  std::string name;
  std::string function;  ///< Where it is declared or allocated; empty at file scope.
  ir::TypePtr type;      ///< An allocated block is an array of unknown extent.
  bool seeds_floats = false;
  bool seeds_integers = false;
  bool has_values = false;
  bool scratch = false;  ///< Its last value is unspecified, and is not checked.
};

/// A run of like numbers inside one element. A complex number is two of them.
struct Leaf {
  std::int64_t offset = 0, count = 1, bytes = 0;
  bool floating = false;
  bool is_signed = false;
  std::string member;  ///< Such as ".position.x".
};

/// Pointers and the members of unions are left out: they can be neither seeded nor compared.
std::vector<Leaf> leaves_of(const ir::Program& program, const ir::Type& element);

/// "A[2][5]" for the element at this index in memory order.
std::string element_name(const DataObject& object, std::int64_t index);

}  // namespace loopcast::native
