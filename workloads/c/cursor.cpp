#include "workloads/c/cursor.hpp"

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

FilePlace place_of(CXSourceLocation location) {
  FilePlace place;
  clang_getFileLocation(location, &place.file, &place.line, &place.column, &place.offset);
  return place;
}

}  // namespace loopcast::c
