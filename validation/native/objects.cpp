// Lays an element out as runs of numbers, and names elements.
#include "validation/native/objects.hpp"

#include <fmt/core.h>

#include "workloads/ir/build.hpp"

namespace loopcast::native {
namespace {

void add_leaves(const ir::Program& program, const ir::Type& type, std::int64_t offset,
                const std::string& member, std::vector<Leaf>& leaves) {
  if (type.is_integer() || type.is_floating()) {
    const int parts = type.kind == ir::Type::Kind::Complex ? 2 : 1;
    leaves.push_back(
        {offset, parts, type.bytes / parts, type.is_floating(), type.is_signed, member});
  } else if (type.is_record() && !program.records[type.record].is_union) {
    for (const ir::Field& field : program.records[type.record].fields) {
      add_leaves(program, *field.type, offset + field.offset, member + "." + field.name, leaves);
    }
  } else if (type.is_array() && type.bytes > 0) {
    const ir::TypePtr element = ir::innermost_element(type.element);
    const std::int64_t count = type.bytes / element->bytes;
    if (element->is_record()) {
      for (std::int64_t at = 0; at < count; ++at) {
        add_leaves(program, *element, offset + at * element->bytes,
                   fmt::format("{}[{}]", member, at), leaves);
      }
    } else if (!element->is_pointer()) {
      add_leaves(program, *element, offset, member, leaves);
      leaves.back().count *= count;
    }
  }
}

}  // namespace

std::vector<Leaf> leaves_of(const ir::Program& program, const ir::Type& element) {
  std::vector<Leaf> leaves;
  add_leaves(program, element, 0, "", leaves);
  return leaves;
}

std::string element_name(const DataObject& object, std::int64_t index) {
  const std::int64_t element_bytes = ir::innermost_element(object.type)->bytes;
  std::string name = object.name;
  for (const ir::Type* type = object.type.get(); type->is_array(); type = type->element.get()) {
    // Rows of variable length are not known here, so the index stays flat.
    if (type->element->bytes <= 0) return fmt::format("element {} of {}", index, object.name);
    const std::int64_t row = type->element->bytes / element_bytes;
    name += fmt::format("[{}]", index / row);
    index %= row;
  }
  return name;
}

}  // namespace loopcast::native
