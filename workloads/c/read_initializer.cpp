// Reads initializers. libclang gives lists as written, so designators and omitted braces are
// resolved here, by the rules of C17 6.7.9.
#include <algorithm>
#include <map>
#include <utility>

#include "workloads/c/reader.hpp"
#include "workloads/c/source_text.hpp"

namespace loopcast::c {

/// An object with either a value of its own or some of its parts set.
struct InitializerNode {
  TypePtr type;
  ExprPtr value;
  std::map<std::int64_t, InitializerNode> parts;
};

namespace {

constexpr std::int64_t most_elements = 1 << 24;

bool is_aggregate(const ir::Type& type) { return type.is_array() || type.is_record(); }

ExprPtr zero_of(const TypePtr& type) {
  return is_aggregate(*type) ? ir::make_expr(Expr::Kind::List, type, {})
                             : ir::make_cast(type, ir::make_integer(0));
}

TypePtr part_type(const ir::Program& program, const ir::Type& type, std::int64_t index) {
  return type.is_array() ? type.element : program.records[type.record].fields[index].type;
}

std::int64_t part_count(const ir::Program& program, const ir::Type& type) {
  if (type.is_array()) return ir::integer_value(type.extent).value_or(0);
  const ir::Record& record = program.records[type.record];
  return std::min<std::int64_t>(std::ssize(record.fields), record.is_union ? 1 : most_elements);
}

ExprPtr to_list(const ir::Program& program, const InitializerNode& node) {
  if (node.parts.empty()) return node.value ? node.value : zero_of(node.type);
  std::vector<ExprPtr> operands;
  for (const auto& [index, inner] : node.parts) {
    while (std::ssize(operands) < index)
      operands.push_back(zero_of(part_type(program, *node.type, std::ssize(operands))));
    operands.push_back(to_list(program, inner));
  }
  return ir::make_expr(Expr::Kind::List, node.type, std::move(operands));
}

ExprPtr characters(CXCursor literal, const TypePtr& array) {
  std::vector<ExprPtr> operands;
  for (const char byte : unquote(name_of(literal))) {
    if (std::ssize(operands) == ir::integer_value(array->extent)) break;
    operands.push_back(ir::make_integer(byte, array->element));
  }
  return ir::make_expr(Expr::Kind::List, array, std::move(operands));
}

/// Whether `value` sets the whole of an object, rather than its first part.
bool sets_whole(CXCursor value, const ir::Type& type) {
  if (!is_aggregate(type) || kind_of(value) == CXCursor_InitListExpr) return true;
  if (type.is_array())
    return type.element->is_integer() && kind_of(unwrapped(value)) == CXCursor_StringLiteral;
  const CXType given = canonical_type(value);
  return given.kind == CXType_Record && clang_Type_getSizeOf(given) == type.bytes;
}

bool holds_range(const std::string& text) {
  for (std::size_t at = 0; at < text.size(); at = piece_end(text, at)) {
    if (text.compare(at, 5, " ... ") == 0) return true;
  }
  return false;
}

bool is_designated(CXCursor item) {
  return kind_of(item) == CXCursor_UnexposedExpr && clang_getCursorType(item).kind == CXType_Void;
}

}  // namespace

// libclang shows the designator [a ... b] just as it shows [a][b].
ExprPtr Reader::first_value(CXCursor declaration, const TypePtr& declared) {
  const CXCursor written = clang_Cursor_getVarDeclInitializer(declaration);
  if (is_null(written)) return nullptr;
  if (kind_of(written) == CXCursor_InitListExpr && holds_range(printed(declaration))) {
    throw error(declaration, "an initializer with a range, [a ... b], cannot be modelled",
                "fill the array in a loop");
  }
  // An array whose extents are hidden still has its elements where the file puts them.
  return initializer(written,
                     declared->is_array() && declared->bytes < 0 ? type_of(declaration) : declared);
}

ExprPtr Reader::initializer(CXCursor cursor, const TypePtr& target) {
  if (kind_of(cursor) != CXCursor_InitListExpr) {
    if (target->is_array() && target->element->bytes != 1)
      throw error(cursor, "a wide string cannot be modelled", "list its characters as numbers");
    return target->is_array() ? characters(unwrapped(cursor), target)
                              : ir::make_cast(target, ir::decay(expression(cursor)));
  }
  const std::vector<CXCursor> items = children(cursor);
  if (items.empty()) return zero_of(target);
  if (!target->is_record() && kind_of(items[0]) != CXCursor_InitListExpr &&
      sets_whole(items[0], *target)) {
    return initializer(items[0], target);  // {1.0} for a scalar, or {"text"}
  }
  InitializerNode root{target};
  if (is_aggregate(*target)) fill(root, cursor);
  return ir::with_position(to_list(program_, root), position(cursor));
}

InitializerNode& Reader::part(InitializerNode& node, std::int64_t index, CXCursor cursor) {
  if (!is_aggregate(*node.type) ||
      index >= std::min(part_count(program_, *node.type), most_elements)) {
    throw error(cursor, "this initializer cannot be modelled",
                "assign ranges, far elements and later members of unions in statements");
  }
  // A later designator changes one part of what an earlier one has set.
  if (const ExprPtr whole = std::exchange(node.value, nullptr)) {
    if (whole->kind != Expr::Kind::List)
      throw error(cursor,
                  "this initializer changes a part of a copied struct, which cannot be modelled",
                  "assign that part in a statement");
    for (std::int64_t at = 0; at < std::ssize(whole->operands); ++at)
      node.parts[at] = {part_type(program_, *node.type, at), whole->operands[at]};
  }
  return node.parts.try_emplace(index, InitializerNode{part_type(program_, *node.type, index)})
      .first->second;
}

void Reader::fill(InitializerNode& node, CXCursor list) {
  struct Level {
    InitializerNode* node;
    std::int64_t index;
  };
  std::vector<Level> path{{&node, 0}};
  const auto current = [&](CXCursor item) {
    return &part(*path.back().node, path.back().index, item);
  };
  for (CXCursor item : children(list)) {
    if (is_designated(item)) {
      const auto inside = [&] { return path.empty() ? &node : current(item); };
      const auto enter = [&](std::int64_t index) { path.push_back({inside(), index}); };
      std::vector<CXCursor> designators = children(item);
      item = designators.back();
      designators.pop_back();
      path.clear();
      for (const CXCursor designator : designators) {
        if (kind_of(designator) != CXCursor_MemberRef) {
          enter(ir::integer_value(constant(designator)).value_or(most_elements));
          continue;
        }
        // A field may lie inside members without a name, which clang lists or not.
        if (!is_identifier(name_of(designator))) continue;
        std::vector<int> fields;
        ExprPtr field = member(zero_of(inside()->type), name_of(designator));
        for (; field && field->kind == Expr::Kind::Member; field = field->operands[0])
          fields.insert(fields.begin(), field->id);
        if (fields.empty()) enter(most_elements);
        for (const int index : fields) enter(index);
      }
    }
    while (path.back().index >= part_count(program_, *path.back().node->type) && path.size() > 1 &&
           !path.back().node->parts.empty()) {
      path.pop_back();
      ++path.back().index;
    }
    if (node.type->is_array() && path[0].index >= part_count(program_, *node.type)) break;
    while (!sets_whole(item, *current(item)->type)) path.push_back({current(item), 0});
    InitializerNode& target = *current(item);
    target.parts.clear();
    target.value = initializer(item, target.type);
    ++path.back().index;
  }
}

ExprPtr Reader::string_variable(CXCursor literal) {
  const TypePtr array = type_of(literal);
  const int id = add_temporary("string", array, literal);
  program_.variables[id].storage = ir::Variable::Storage::Static;
  program_.variables[id].initializer = initializer(literal, array);
  return variable(id);
}

ExprPtr Reader::compound_literal(CXCursor cursor) {
  const TypePtr made = type_of(cursor);
  if (made->is_array() && function_ >= 0 &&
      holds_range(take(clang_getCursorPrettyPrinted(definitions_[function_], nullptr))))
    throw error(cursor, "a literal beside a range, a ... b, cannot be modelled",
                "declare a variable for it");
  const ExprPtr value = initializer(children(cursor).back(), made);
  if (conditional_depth_ > 0 || function_ < 0)
    throw error(cursor, "a compound literal cannot be modelled here", "declare a variable for it");
  const int id = add_temporary("literal", made, cursor);
  hoisted_.push_back(ir::make_declare(id, value, position(cursor)));
  return variable(id);
}

}  // namespace loopcast::c
