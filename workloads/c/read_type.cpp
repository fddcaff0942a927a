// Reads types. libclang gives a variable extent only as a child of the cursor that spells it.
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "workloads/c/reader.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::c {
namespace {

using TypeKind = ir::Type::Kind;

bool is_array(CXType type) {
  return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
         type.kind == CXType_VariableArray;
}

/// What is left of a type without the pointers and arrays that are spelled out, and how many of
/// those arrays have an extent.
std::pair<CXType, int> below_declarators(CXType type) {
  int extents = 0;
  while (type.kind == CXType_Pointer || type.kind == CXType_Elaborated || is_array(type)) {
    extents += is_array(type) && type.kind != CXType_IncompleteArray ? 1 : 0;
    type = is_array(type)                ? clang_getArrayElementType(type)
           : type.kind == CXType_Pointer ? clang_getPointeeType(type)
                                         : clang_Type_getNamedType(type);
  }
  return {type, extents};
}

/// Functions, FILE and structs without a definition are only ever pointed at.
bool is_opaque(CXType type) {
  if (type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto) return true;
  return type.kind == CXType_Record &&
         (clang_Type_getSizeOf(type) < 0 || name_of(clang_getTypeDeclaration(type)) == "_IO_FILE");
}

TypePtr qualified(ir::Type type, CXType from) {
  type.is_volatile = clang_isVolatileQualifiedType(from) != 0;
  type.is_restrict = clang_isRestrictQualifiedType(from) != 0;
  return std::make_shared<const ir::Type>(std::move(type));
}

/// Clang's canonical types have the elements' qualifiers on the array.
TypePtr array_as(CXType from, TypePtr element, ExprPtr extent) {
  if (clang_isVolatileQualifiedType(from) != 0) element = ir::as_volatile(*element);
  return ir::array_of(std::move(element), std::move(extent));
}

std::vector<CXCursor> fields_of(CXType record) {
  std::vector<CXCursor> fields;
  clang_Type_visitFields(
      record,
      [](CXCursor field, CXClientData data) {
        static_cast<std::vector<CXCursor>*>(data)->push_back(field);
        return CXVisit_Continue;
      },
      &fields);
  return fields;
}

}  // namespace

bool Reader::has_variable_extent(CXType from) {
  from = clang_getCanonicalType(from);
  if (from.kind == CXType_VariableArray) return true;
  if (from.kind == CXType_Pointer) return has_variable_extent(clang_getPointeeType(from));
  return is_array(from) && has_variable_extent(clang_getArrayElementType(from));
}

TypePtr Reader::type(CXType from, CXCursor user) {
  from = clang_getCanonicalType(from);
  const auto scalar = [&](TypeKind kind, bool is_signed = false) {
    return qualified({.kind = kind, .bytes = clang_Type_getSizeOf(from), .is_signed = is_signed},
                     from);
  };
  if (from.kind >= CXType_Char_U && from.kind <= CXType_ULongLong) return scalar(TypeKind::Integer);
  if (from.kind >= CXType_Char_S && from.kind <= CXType_LongLong)
    return scalar(TypeKind::Integer, true);
  switch (from.kind) {
    case CXType_Void:
      return ir::void_type();
    case CXType_Bool:
      return scalar(TypeKind::Bool);
    case CXType_Float16:
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble:
    case CXType_Float128:
      return scalar(TypeKind::Float);
    case CXType_Complex:
      return scalar(TypeKind::Complex);
    case CXType_Enum: {
      ir::Type integer = *type(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(from)), user);
      integer.is_enum = true;
      return qualified(std::move(integer), from);
    }
    case CXType_Pointer: {
      const CXType pointee = clang_getPointeeType(from);
      return qualified(*ir::pointer_to(is_opaque(pointee) ? ir::void_type() : type(pointee, user)),
                       from);
    }
    case CXType_IncompleteArray:
      return array_as(from, type(clang_getArrayElementType(from), user), nullptr);
    case CXType_ConstantArray: {
      TypePtr array = array_as(from, type(clang_getArrayElementType(from), user),
                               ir::make_integer(clang_getArraySize(from), ir::long_type()));
      if (array->bytes <= ir::largest_array_bytes) return array;
      throw error(user, "this array is larger than 64 TiB",
                  "keep each array below the limit of 4 TiB");
    }
    case CXType_Record:
      return qualified({.kind = TypeKind::Record,
                        .bytes = clang_Type_getSizeOf(from),
                        .record = record_id(from, user)},
                       from);
    default:
      throw error(
          user, fmt::format("the type '{}' cannot be modelled", take(clang_getTypeSpelling(from))),
          "use integers of up to 64 bits, floating-point numbers, arrays and structs; write "
          "vector code as a plain loop");
  }
}

bool Reader::has_variable_rows(const ir::Type& type) {
  return type.is_pointer() && type.element->is_array() && type.element->bytes < 0 &&
         type.element->extent;
}

bool Reader::names_variable_typedef(CXType from) const {
  from = below_declarators(from).first;
  return from.kind == CXType_Typedef &&
         variable_length_typedefs_.contains(clang_getTypeDeclaration(from));
}

TypePtr Reader::written_type(CXCursor cursor, CXType from) {
  const bool varies = has_variable_extent(from) || names_variable_typedef(from);
  if (!varies && !mentions_hidden(cursor)) return type(from, cursor);
  std::vector<CXCursor> extents = child_expressions(cursor);
  const bool ends_in_value =
      kind_of(cursor) == CXCursor_CStyleCastExpr ||
      (kind_of(cursor) == CXCursor_VarDecl && !is_null(clang_Cursor_getVarDeclInitializer(cursor)));
  if (ends_in_value) extents.pop_back();
  // An initializer may have given an extent that is not written.
  if (!has_variable_extent(from) && std::ssize(extents) != below_declarators(from).second)
    return type(from, cursor);
  return variable_length_type(from, extents, cursor);
}

ExprPtr Reader::fixed_extent(CXCursor written, CXCursor user) {
  ExprPtr extent = expression(written);
  if (ir::is_literal(extent) || function_ < 0 || kind_of(user) == CXCursor_ParmDecl) return extent;
  bool steady = !ir::any_expr(extent, [&](const Expr& part) {
    if (part.kind != Expr::Kind::Variable)
      return part.kind >= Expr::Kind::Index || part.kind == Expr::Kind::Assign;
    return program_.variables[part.id].function < 0 && !program_.variables[part.id].is_const;
  });
  steady &= !any_part(written, [&](CXCursor part) {
    return kind_of(part) == CXCursor_DeclRefExpr &&
           may_change(definitions_[function_], named_by(part));
  });
  const bool declares = kind_of(user) == CXCursor_VarDecl || kind_of(user) == CXCursor_TypedefDecl;
  if (!declares && ir::has_side_effects(extent))
    throw error(user, "this extent has side effects, which cannot be modelled",
                "compute it in a variable first");
  if (steady || !declares) return extent;
  const int id = add_temporary("extent", extent->type, user);
  hoisted_.push_back(ir::make_declare(id, std::move(extent), position(user)));
  return variable(id);
}

// The outermost extent is the last.
TypePtr Reader::variable_length_type(CXType from, std::vector<CXCursor>& extents, CXCursor user) {
  const auto is_hidden = [&](CXCursor extent) { return mentions_hidden(extent); };
  if (!has_variable_extent(from) && !names_variable_typedef(from) &&
      std::ranges::none_of(extents, is_hidden))
    return type(from, user);
  if (from.kind == CXType_Elaborated) from = clang_Type_getNamedType(from);
  if (from.kind == CXType_Typedef) {
    const auto found = variable_length_typedefs_.find(clang_getTypeDeclaration(from));
    if (found != variable_length_typedefs_.end()) return found->second;
  }
  const auto inner = [&](CXType part) { return variable_length_type(part, extents, user); };
  if (from.kind == CXType_Pointer)
    return qualified(*ir::pointer_to(inner(clang_getPointeeType(from))), from);
  if (from.kind == CXType_IncompleteArray)
    return array_as(from, inner(clang_getArrayElementType(from)), nullptr);
  if (extents.empty()) {
    throw error(user, "cannot tell the extents of this variable-length array",
                "write them in the declaration itself");
  }
  if (!is_array(from)) {  // typeof, of an expression or of a type
    return has_variable_extent(clang_getCursorType(extents.back()))
               ? expression(extents.back())->type
               : inner(clang_getCanonicalType(from));
  }
  ExprPtr extent = fixed_extent(extents.back(), user);
  extents.pop_back();
  return array_as(from, inner(clang_getArrayElementType(from)), std::move(extent));
}

int Reader::record_id(CXType from, CXCursor user) {
  const CXCursor declaration = clang_getTypeDeclaration(from);
  if (unreadable_.contains(declaration)) throw Error(unreadable_.at(declaration));
  const int id = static_cast<int>(program_.records.size());
  if (const auto [found, is_new] = records_.emplace(declaration, id); !is_new) return found->second;
  const auto name_or_number = [](CXCursor named, std::size_t number) {
    return is_identifier(name_of(named)) ? name_of(named) : fmt::format("unnamed_{}", number);
  };
  program_.records.push_back({.name = name_or_number(declaration, id),
                              .is_union = kind_of(declaration) == CXCursor_UnionDecl,
                              .bytes = clang_Type_getSizeOf(from),
                              .alignment = clang_Type_getAlignOf(from)});
  try {
    for (const CXCursor field : fields_of(from)) {
      if (clang_Cursor_isBitField(field) != 0) {
        throw error(field, "bit-fields cannot be modelled",
                    "use whole integers, with masks and shifts");
      }
      ir::Field read{name_or_number(field, program_.records[id].fields.size()),
                     type(clang_getCursorType(field), user),
                     clang_Cursor_getOffsetOfField(field) / 8};
      program_.records[id].fields.push_back(std::move(read));
    }
  } catch (const Error& problem) {
    unreadable_.emplace(declaration, problem);
    throw;
  }
  return id;
}

}  // namespace loopcast::c
