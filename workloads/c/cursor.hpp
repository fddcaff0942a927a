// Small conveniences over libclang's cursors.
#pragma once

#include <clang-c/Index.h>

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

namespace loopcast::c {

/// Disposes of `text`.
std::string take(CXString text);
std::string name_of(CXCursor cursor);
inline CXCursorKind kind_of(CXCursor cursor) { return clang_getCursorKind(cursor); }
inline bool is_null(CXCursor cursor) { return clang_Cursor_isNull(cursor) != 0; }
bool is_in_system_header(CXCursor cursor);
inline CXType canonical_type(CXCursor cursor) {
  return clang_getCanonicalType(clang_getCursorType(cursor));
}

std::vector<CXCursor> children(CXCursor cursor);
std::vector<CXCursor> child_expressions(CXCursor cursor);
/// Parents first. `visit` returns whether to go below the cursor.
void for_each_below(CXCursor root, std::function<bool(CXCursor)> visit);
/// Whether `test` holds for `root` or for anything below it.
bool any_part(CXCursor root, const std::function<bool(CXCursor)>& test);
/// What is below parentheses and implicit casts.
CXCursor unwrapped(CXCursor cursor);

/// The first declaration of the variable or constant that an expression is; else a null cursor.
CXCursor named_by(CXCursor expression);
/// Whether it is an assignment or a step.
bool assigns(CXCursor cursor);
/// Whether the code below `root` assigns the variable or takes its address.
bool may_change(CXCursor root, CXCursor variable);
/// Whether the declaration has the GNU attribute of this name.
bool has_attribute(CXCursor declaration, const std::string& name);
/// A declaration as clang prints it, with macros expanded, and for a function without its body.
std::string printed(CXCursor declaration);

/// Where a token was written; for one in a macro's body, where the macro was used.
struct FilePlace {
  CXFile file = nullptr;
  unsigned line = 0;
  unsigned column = 0;
  unsigned offset = 0;

  std::string path() const { return take(clang_getFileName(file)); }
};
FilePlace place_of(CXSourceLocation location);
inline FilePlace place_of(CXCursor cursor) { return place_of(clang_getCursorLocation(cursor)); }

struct CursorHash {
  std::size_t operator()(const CXCursor& cursor) const { return clang_hashCursor(cursor); }
};
struct CursorEqual {
  bool operator()(const CXCursor& a, const CXCursor& b) const {
    return clang_equalCursors(a, b) != 0;
  }
};
template <class Value>
using CursorMap = std::unordered_map<CXCursor, Value, CursorHash, CursorEqual>;

}  // namespace loopcast::c
