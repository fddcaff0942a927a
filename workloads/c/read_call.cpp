// Reads calls: of the program's own functions, of the library, and those that are skipped.
#include <fmt/core.h>

#include <utility>

#include "workloads/c/library.hpp"
#include "workloads/c/reader.hpp"

namespace loopcast::c {
namespace {

/// Null for a call through a pointer.
CXCursor callee_of(CXCursor call) {
  const CXCursor callee = clang_getCursorReferenced(unwrapped(children(call)[0]));
  return kind_of(callee) == CXCursor_FunctionDecl ? callee : clang_getNullCursor();
}

/// Null unless the user wrote the function's body.
CXCursor own_definition(CXCursor callee) {
  const CXCursor definition = clang_getCursorDefinition(callee);
  return is_null(definition) || is_in_system_header(definition) ? clang_getNullCursor()
                                                                : definition;
}

std::vector<CXCursor> arguments_of(CXCursor call) {
  std::vector<CXCursor> arguments = children(call);
  arguments.erase(arguments.begin());
  return arguments;
}

}  // namespace

bool Reader::is_skipped_call(CXCursor cursor) const {
  const CXCursor callee = callee_of(cursor);
  const std::string name = name_of(callee);
  return source_.skip.contains(name) ||
         (is_skipped_function(name) && is_null(own_definition(callee)));
}

ExprPtr Reader::call(CXCursor cursor) {
  const CXCursor callee = callee_of(cursor);
  const std::string name = name_of(callee);
  if (is_skipped_call(cursor)) return skipped_call(cursor, name);
  if (name == "scanf" || name == "sscanf") return scan_call(cursor, name);
  if (name.starts_with("__builtin_") && !mentions_hidden(cursor)) {
    if (ExprPtr value = constant(cursor)) return value;  // INFINITY, NAN
  }
  std::vector<ExprPtr> arguments;
  for (const CXCursor argument : arguments_of(cursor)) arguments.push_back(expression(argument));
  const CXCursor definition = own_definition(callee);
  if (!is_null(definition)) return own_call(definition, std::move(arguments), cursor);
  if (source_.any_input && is_input(name))
    return ir::make_builtin(ir::Builtin::Skipped, name, type_of(cursor), std::move(arguments));
  for (const CXCursor supplied : unit_.declarations()) {
    if (name_of(supplied) == "__loopcast_" + name)
      return own_call(supplied, std::move(arguments), cursor);
  }
  if (is_null(callee)) {
    defer(error(cursor, "a call through a function pointer cannot be modelled",
                "call the function by its name"));
  } else if (ExprPtr known = library_call(name, type_of(cursor), arguments)) {
    return known;
  } else {
    program_.calls_other_files |= !is_in_system_header(clang_getCanonicalCursor(callee));
    auto [cause, remedy] = explain_unknown_call(name);
    defer(error(cursor, std::move(cause), std::move(remedy)));
  }
  return ir::make_builtin(ir::Builtin::Skipped, name.empty() ? "a function pointer" : name,
                          type_of(cursor), std::move(arguments));
}

ExprPtr Reader::own_call(CXCursor definition, std::vector<ExprPtr> arguments, CXCursor cursor) {
  const int count = clang_Cursor_getNumArguments(definition);
  if (std::ssize(arguments) < count) {
    throw error(cursor, fmt::format("'{}' takes {} arguments", name_of(definition), count),
                "pass them all");
  }
  arguments.resize(count);  // A function that reads further ones is itself unsupported.
  for (int index = 0; index < count; ++index) {
    const CXType wanted = clang_getCursorType(clang_Cursor_getArgument(definition, index));
    // A variable extent is in terms of the callee's parameters, which mean nothing here.
    if (has_variable_extent(wanted) || has_variable_rows(*arguments[index]->type)) continue;
    const TypePtr declared = type(wanted, cursor);
    arguments[index] = ir::make_cast(
        declared->is_array() ? ir::pointer_to(declared->element) : declared, arguments[index]);
  }
  const TypePtr result = type(clang_getCursorResultType(definition), cursor);
  const ExprPtr made = ir::make_expr(Expr::Kind::Call, result, std::move(arguments));
  return copy_with(made, &Expr::id, function_id(definition));
}

ExprPtr Reader::skipped_call(CXCursor cursor, const std::string& name) {
  Expr skipped = *ir::make_builtin(ir::Builtin::Skipped, name, type_of(cursor));
  skipped.position = position(cursor);
  pass_over_hidden(cursor);
  for_each_below(cursor, [&](CXCursor part) {
    if (kind_of(part) != CXCursor_DeclRefExpr) return kind_of(part) != CXCursor_UnaryExpr;
    const auto found = variables_.find(named_by(part));
    if (found != variables_.end()) skipped.mentions.push_back(found->second);
    return false;
  });
  const auto has_effect = [&](CXCursor part) {
    return assigns(part) ||
           (kind_of(part) == CXCursor_CallExpr && !is_skipped_call(part) &&
            (!is_null(own_definition(callee_of(part))) || changes_state(name_of(part))));
  };
  for (const CXCursor argument : arguments_of(cursor)) {
    if (any_part(argument, has_effect)) skipped.operands.push_back(expression(argument));
  }
  if (writes_text(name) && skipped.operands.empty() && !arguments_of(cursor).empty()) {
    const ExprPtr buffer = expression(arguments_of(cursor).at(0));
    const ExprPtr first = dereference(ir::make_cast(ir::pointer_to(ir::integer_type(1)), buffer));
    if (!is_skipped(first) && ir::root_variable(buffer) >= 0)
      skipped.operands.push_back(ir::make_assign(first, ir::make_skipped(name, first->type)));
  }
  const ExprPtr call = std::make_shared<const Expr>(std::move(skipped));
  return source_.any_input ? call : with_success(call);
}

// scanf("%d", &n) becomes (n = <input>, 1), so that a parameter can take the place of the input.
ExprPtr Reader::scan_call(CXCursor cursor, const std::string& name) {
  const std::vector<CXCursor> arguments = arguments_of(cursor);
  const int first = name == "scanf" ? 1 : 2;
  ExprPtr value = source_.any_input ? ir::make_skipped(name, ir::integer_type())
                                    : ir::make_integer(std::ssize(arguments) - first);
  for (int index = static_cast<int>(arguments.size()) - 1; index >= first; --index) {
    const ExprPtr address = expression(arguments[index]);
    if (!address->type->is_pointer()) continue;
    const ExprPtr target = dereference(address);
    const ExprPtr input = ir::make_skipped(name, target->type, position(cursor));
    value = ir::make_binary(Operator::Comma, ir::make_assign(target, input), value);
  }
  return value;
}

}  // namespace loopcast::c
