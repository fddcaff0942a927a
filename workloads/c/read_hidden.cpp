// Reads hidden macros as variables, and finds where their values are used all the same.
#include "workloads/c/reader.hpp"

namespace loopcast::c {
namespace {

/// One for each expansion of a macro. Cursors differ with the way in which they were reached.
unsigned token_of(CXCursor cursor) { return clang_getCursorLocation(cursor).int_data; }

}  // namespace

ExprPtr Reader::hidden_constant(CXCursor cursor) {
  const std::string name = unit_.hidden_name(cursor);
  if (name.empty()) return nullptr;
  // A static's first value has to stay a constant, so the static is hidden in its turn.
  if (initializing_ >= 0) {
    const ir::Variable& set = program_.variables[initializing_];
    result_.also_hidden.insert(set.name);
    if (set.type->is_floating() || (set.type->is_integer() && !set.is_const))
      followed_.insert(token_of(cursor));
    return nullptr;
  }
  const ExprPtr value = constant(cursor);
  if (!hidden_.contains(name)) {
    const ir::Variable global{.name = name,
                              .type = value->type,
                              .storage = ir::Variable::Storage::Static,
                              .is_const = true,
                              .initializer = value};
    hidden_[name] = ir::append_variable(program_, global)->id;
  }
  // A macro that is defined twice keeps its later values in the open.
  if (program_.variables[hidden_[name]].initializer->integer != value->integer) return nullptr;
  followed_.insert(token_of(cursor));
  return variable(hidden_[name]);
}

bool Reader::mentions_hidden(CXCursor cursor) const {
  return source_.any_input && !source_.hidden.empty() &&
         any_part(cursor, [&](CXCursor part) { return !unit_.hidden_name(part).empty(); });
}

void Reader::pass_over_hidden(CXCursor cursor) {
  if (!mentions_hidden(cursor)) return;
  for_each_below(cursor, [&](CXCursor part) {
    followed_.insert(token_of(part));
    return true;
  });
}

void Reader::list_declarations() {
  for (const CXCursor cursor : unit_.declarations()) {
    if (name_of(cursor).starts_with("__loopcast")) continue;
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    Declaration found{.names = {name_of(cursor)},
                      .file = position(cursor).file,
                      .first_line = static_cast<int>(place_of(clang_getRangeStart(extent)).line),
                      .last_line = static_cast<int>(place_of(clang_getRangeEnd(extent)).line)};
    if (kind_of(cursor) == CXCursor_StaticAssert) continue;
    if (kind_of(cursor) == CXCursor_FunctionDecl && !functions_.contains(cursor)) continue;
    for_each_below(cursor, [&](CXCursor part) {
      if (kind_of(part) == CXCursor_EnumConstantDecl) found.names.push_back(name_of(part));
      const std::string name = unit_.hidden_name(part);
      if (!name.empty() && !followed_.contains(token_of(part))) result_.folded.insert(name);
      return true;
    });
    result_.declarations.push_back(std::move(found));
  }
}

}  // namespace loopcast::c
