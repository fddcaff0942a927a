#include "workloads/c/cursor.hpp"

#include <memory>

namespace loopcast::c {

std::string take(CXString text) {
  const char* characters = clang_getCString(text);
  std::string copy = characters != nullptr ? characters : "";
  clang_disposeString(text);
  return copy;
}

std::string name_of(CXCursor cursor) { return take(clang_getCursorSpelling(cursor)); }

bool is_in_system_header(CXCursor cursor) {
  return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) != 0;
}

void for_each_below(CXCursor root, std::function<bool(CXCursor)> visit) {
  clang_visitChildren(
      root,
      [](CXCursor child, CXCursor, CXClientData data) {
        return (*static_cast<decltype(visit)*>(data))(child) ? CXChildVisit_Recurse
                                                             : CXChildVisit_Continue;
      },
      &visit);
}

bool any_part(CXCursor root, const std::function<bool(CXCursor)>& test) {
  bool found = test(root);
  for_each_below(root, [&](CXCursor part) { return !(found = found || test(part)); });
  return found;
}

std::vector<CXCursor> children(CXCursor cursor) {
  std::vector<CXCursor> found;
  for_each_below(cursor, [&](CXCursor child) {
    found.push_back(child);
    return false;
  });
  return found;
}

std::vector<CXCursor> child_expressions(CXCursor cursor) {
  std::vector<CXCursor> found = children(cursor);
  std::erase_if(found, [](CXCursor child) { return clang_isExpression(kind_of(child)) == 0; });
  return found;
}

CXCursor unwrapped(CXCursor cursor) {
  while (kind_of(cursor) == CXCursor_ParenExpr || kind_of(cursor) == CXCursor_UnexposedExpr) {
    const std::vector<CXCursor> inner = children(cursor);
    if (inner.size() != 1) break;
    cursor = inner[0];
  }
  return cursor;
}

bool assigns(CXCursor cursor) {
  const CXUnaryOperatorKind unary = clang_getCursorUnaryOperatorKind(cursor);
  return kind_of(cursor) == CXCursor_CompoundAssignOperator ||
         (kind_of(cursor) == CXCursor_BinaryOperator &&
          clang_getCursorBinaryOperatorKind(cursor) == CXBinaryOperator_Assign) ||
         (unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_PreDec);
}

CXCursor named_by(CXCursor expression) {
  expression = unwrapped(expression);
  if (kind_of(expression) != CXCursor_DeclRefExpr) return clang_getNullCursor();
  return clang_getCanonicalCursor(clang_getCursorReferenced(expression));
}

bool may_change(CXCursor root, CXCursor variable) {
  return any_part(root, [&](CXCursor part) {
    return (assigns(part) || clang_getCursorUnaryOperatorKind(part) == CXUnaryOperator_AddrOf) &&
           CursorEqual()(named_by(children(part)[0]), variable);
  });
}

std::string printed(CXCursor declaration) {
  const std::unique_ptr<void, void (*)(CXPrintingPolicy)> policy(
      clang_getCursorPrintingPolicy(declaration), clang_PrintingPolicy_dispose);
  clang_PrintingPolicy_setProperty(policy.get(), CXPrintingPolicy_TerseOutput, 1);
  return take(clang_getCursorPrettyPrinted(declaration, policy.get()));
}

bool has_attribute(CXCursor declaration, const std::string& name) {
  return clang_Cursor_hasAttrs(declaration) != 0 &&
         printed(declaration).find("__attribute__((" + name) != std::string::npos;
}

FilePlace place_of(CXSourceLocation location) {
  FilePlace place;
  clang_getFileLocation(location, &place.file, &place.line, &place.column, &place.offset);
  return place;
}

}  // namespace loopcast::c
