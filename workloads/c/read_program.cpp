// Reads the declarations of a file: its functions and variables.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <utility>

#include "workloads/c/counted.hpp"
#include "workloads/c/reader.hpp"
#include "workloads/ir/effects.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::c {
namespace {

using Storage = ir::Variable::Storage;

enum class Visit { Never, Open, Done };

/// Marks each function that closes a cycle of calls, and takes that call out.
void cut_recursion(ir::Program& program, int function, std::vector<Visit>& visits) {
  if (visits[function] == Visit::Done) return;
  visits[function] = Visit::Open;
  ir::Function& caller = program.functions[function];
  ir::rewrite(caller.body, [&](const ExprPtr& expr) {
    if (expr->kind != Expr::Kind::Call) return expr;
    if (visits[expr->id] != Visit::Open) {
      cut_recursion(program, expr->id, visits);
      return expr;
    }
    const std::string& name = program.functions[expr->id].name;
    caller.unsupported =
        Error(program.locate(expr->position),
              fmt::format("this call of '{}' is recursive, and recursion cannot be modelled", name),
              "write it as a loop, or choose a function below the recursion with --entry");
    return ir::with_position(
        ir::make_builtin(ir::Builtin::Skipped, name, expr->type, expr->operands), expr->position);
  });
  visits[function] = Visit::Done;
}

bool is_external(CXCursor declaration) {
  return clang_getCursorLinkage(declaration) == CXLinkage_External;
}

bool runs_unasked(CXCursor function) {
  return std::ranges::any_of(
      std::array{function, clang_getCanonicalCursor(function)}, [](CXCursor each) {
        return has_attribute(each, "constructor") || has_attribute(each, "destructor");
      });
}

/// A parameter's extents are those that it has at the call.
void refuse_changing_extents(ir::Program& program) {
  for (ir::Function& function : program.functions) {
    for (const int id : function.parameters) {
      const ir::Variable& parameter = program.variables[id];
      for (TypePtr row = parameter.type; row && !function.unsupported; row = row->element) {
        if (!row->extent || ir::is_literal(row->extent)) continue;
        const ir::Effects read = effects_of(program, row->extent);
        const ir::Effects done = effects_of(program, function.body);
        const auto is_assigned = [&](int used) { return done.assigned.contains(used); };
        if (read.is_pure && std::ranges::none_of(read.mentioned, is_assigned)) continue;
        function.unsupported = function.unread =
            Error(program.locate(parameter.position),
                  fmt::format("an extent of '{}' changes while {} runs, which cannot be modelled",
                              parameter.name, function.name),
                  "pass the extent as a parameter of its own");
      }
    }
  }
}

bool is_plain_constant(CXCursor declaration) {
  const CXType type = canonical_type(declaration);
  return clang_isConstQualifiedType(type) != 0 && clang_isVolatileQualifiedType(type) == 0;
}

}  // namespace

Translation read_c(const Source& source) {
  const Unit unit(source);
  return Reader(unit, source).read();
}

Translation Reader::read() {
  assert(program_.files.empty() && "a Reader reads once");
  program_.files.push_back(source_.file);
  for (const auto& [name, text] : unit_.headers()) program_.files.push_back({name, text});
  program_.notes = unit_.overflows();
  program_.integers_wrap = std::ranges::count(source_.flags, "-fwrapv") > 0;
  program_.types_alias = std::ranges::count(source_.flags, "-fno-strict-aliasing") > 0;
  std::vector<Stmt> nothing;
  for (const CXCursor declaration : unit_.declarations()) {
    if (kind_of(declaration) != CXCursor_FunctionDecl) {
      read_declaration(declaration, nothing);
    } else if (clang_isCursorDefinition(declaration) != 0) {
      const bool has_scop = unit_.holds_scop(declaration);
      if (has_scop || runs_unasked(declaration) || place_of(declaration).path() == source_.path)
        function_id(declaration);
      if (has_scop && result_.scop_function < 0) result_.scop_function = function_id(declaration);
    }
  }
  // A call of a function in a header adds it to the list.
  for (int id = 0; id < std::ssize(definitions_); ++id) read_function(id);

  assert(depth_ == 0 && constructs_.empty() && "each statement restores these, also if it throws");
  std::vector visits(program_.functions.size(), Visit::Never);
  for (int id = 0; id < std::ssize(visits); ++id) cut_recursion(program_, id, visits);
  find_counted_loops(program_);
  finish_linears(program_, linears_);
  refuse_changing_extents(program_);
  if (source_.any_input) list_declarations();
  return std::move(result_);
}

ir::Position Reader::position(CXCursor cursor) {
  const Location where = locate(cursor);
  auto& files = program_.files;
  const auto file = std::ranges::find(files, where.file, &ir::SourceFile::name);
  const int index = static_cast<int>(file - files.begin());
  if (file == files.end()) files.push_back({.name = where.file});
  return {index, where.line, where.column};
}

void Reader::defer(const Error& problem) {
  if (function_ < 0) throw Error(problem);
  std::optional<Error>& first = program_.functions[function_].unsupported;
  if (!first) first = problem;
}

int Reader::function_id(CXCursor definition) {
  const auto [found, is_new] = functions_.emplace(definition, definitions_.size());
  if (is_new) {
    definitions_.push_back(definition);
    program_.functions.push_back(
        {.name = name_of(definition),
         .result = ir::void_type(),
         .position = position(definition),
         .external = is_external(definition),
         .runs_unasked = runs_unasked(definition),
         .never_inlined = is_external(definition) && has_attribute(definition, "noinline"),
         .stands_for_library = name_of(definition).starts_with("__loopcast_")});
  }
  return found->second;
}

void Reader::read_function(int id) {
  const CXCursor definition = definitions_[id];
  const std::size_t outer_scope = scope_.size();
  function_ = id;
  try {
    program_.functions[id].result = type(clang_getCursorResultType(definition), definition);
    for (int index = 0; index < clang_Cursor_getNumArguments(definition); ++index) {
      const CXCursor parameter = clang_Cursor_getArgument(definition, index);
      const CXType written = clang_getCursorType(parameter);
      const TypePtr declared = written_type(parameter, written);
      TypePtr passed = declared;
      if (declared->is_array()) {
        auto pointer = std::make_shared<ir::Type>(*ir::pointer_to(declared->element));
        const std::string spelling = take(clang_getTypeSpelling(written));
        pointer->is_restrict = spelling.find("restrict", spelling.find('[')) != std::string::npos;
        passed = pointer;
      }
      const int added = add_variable(parameter, passed, Storage::Parameter);
      program_.variables[added].declared_type = declared;
      program_.functions[id].parameters.push_back(added);
      if (program_.functions[id].name == "main" && !source_.any_input) {
        known_values_[parameter] =
            index == 0 ? ir::make_integer(1) : ir::make_skipped("argv", passed);
      }
    }
    std::vector<Stmt> copies;
    keep_parameter_extents(definition, copies);
    Stmt body = statement(children(definition).back());
    body.body.insert(body.body.begin(), copies.begin(), copies.end());
    program_.functions[id].body = std::move(body);
  } catch (const Error& problem) {
    program_.functions[id].unread = problem;
    defer(problem);
  }
  scope_.resize(outer_scope);
}

void Reader::keep_parameter_extents(CXCursor definition, std::vector<Stmt>& copies) {
  std::set<int> in_extents;
  const std::vector<int> parameters = program_.functions[function_].parameters;
  for (const int id : parameters) {
    for (TypePtr row = program_.variables[id].type; row; row = row->element) {
      ir::for_each_expr(row->extent, [&](const Expr& part) {
        if (part.kind == Expr::Kind::Variable) in_extents.insert(part.id);
      });
    }
  }
  for (int index = 0; index < std::ssize(parameters); ++index) {
    const CXCursor parameter = clang_Cursor_getArgument(definition, index);
    const int id = parameters[index];
    if (!in_extents.contains(id) || !may_change(definition, parameter)) continue;
    const int copy = add_variable(parameter, program_.variables[id].type, Storage::Local);
    copies.push_back(ir::make_declare(copy, variable(id), position(parameter)));
  }
}

void Reader::read_declaration(CXCursor declaration, std::vector<Stmt>& out) {
  const CXCursorKind kind = kind_of(declaration);
  if (kind == CXCursor_StaticAssert) {
    read_declarative(declaration);
  } else if (kind == CXCursor_EnumDecl) {
    for (const CXCursor item : children(declaration)) {
      if (kind_of(item) != CXCursor_EnumConstantDecl) continue;
      result_.constants[name_of(item)] = std::to_string(clang_getEnumConstantDeclValue(item));
    }
  } else if (kind == CXCursor_TypedefDecl) {
    const CXType named = clang_getTypedefDeclUnderlyingType(declaration);
    if (has_variable_extent(named) || names_variable_typedef(named) ||
        (named.kind == CXType_ConstantArray && mentions_hidden(declaration))) {
      variable_length_typedefs_[declaration] = written_type(declaration, named);
    }
  } else if (kind == CXCursor_VarDecl && clang_Cursor_hasVarDeclGlobalStorage(declaration) != 0) {
    try {
      read_static(declaration);
    } catch (const Error& problem) {
      initializing_ = -1;
      unreadable_.emplace(clang_getCanonicalCursor(declaration), problem);
    }
  } else if (kind == CXCursor_VarDecl) {
    if (has_attribute(declaration, "cleanup"))
      throw error(declaration, "the attribute `cleanup` cannot be modelled",
                  "call the function yourself");
    const TypePtr declared = written_type(declaration, clang_getCursorType(declaration));
    const int id = add_variable(declaration, declared, Storage::Local);
    const ExprPtr value = first_value(declaration, declared);
    if (ir::is_literal(value) && is_plain_constant(declaration) &&
        !source_.hidden.contains(name_of(declaration)))
      known_values_[declaration] = value;
    // A later declarator's needs may depend on this one.
    out.insert(out.end(), hoisted_.begin(), hoisted_.end());
    hoisted_.clear();
    out.push_back(ir::make_declare(id, value, position(declaration)));
  }
}

void Reader::read_static(CXCursor declaration) {
  const CXCursor first = clang_getCanonicalCursor(declaration);
  TypePtr declared = written_type(declaration, clang_getCursorType(declaration));
  if (!variables_.contains(first)) add_variable(declaration, declared, Storage::Static);
  const int id = variables_.at(first);
  if (has_attribute(declaration, "alias"))
    throw error(declaration, "the attribute `alias` cannot be modelled",
                "use the variable's own name");
  ir::Variable& known = program_.variables[id];  // Until the first value adds variables.
  known.external = is_external(declaration);
  known.is_const = is_plain_constant(declaration) && !has_attribute(declaration, "weak");
  if (declared->bytes >= 0 || declared->extent) known.type = known.declared_type = declared;
  known.thread_private |= clang_getCursorTLSKind(declaration) != CXTLS_None;
  initializing_ = id;
  const ExprPtr value = first_value(declaration, declared);
  initializing_ = -1;
  if (!value) return;
  program_.variables[id].initializer = value;
  const std::string name = name_of(declaration);
  const bool is_hidden = source_.hidden.contains(name) || result_.also_hidden.contains(name);
  if (ir::is_literal(value) && program_.variables[id].is_const && !is_hidden)
    known_values_[first] = value;
}

int Reader::add_variable(CXCursor declaration, TypePtr type, Storage storage) {
  const int id = add_temporary(name_of(declaration), std::move(type), declaration);
  program_.variables[id].storage = storage;
  program_.variables[id].made_up = false;
  variables_[clang_getCanonicalCursor(declaration)] = id;
  scope_.push_back(id);
  return id;
}

int Reader::add_temporary(const std::string& name, TypePtr type, CXCursor cursor) {
  const ir::Variable made{.name = name,
                          .type = std::move(type),
                          .function = function_,
                          .position = position(cursor),
                          .made_up = true};
  return ir::append_variable(program_, made)->id;
}

}  // namespace loopcast::c
