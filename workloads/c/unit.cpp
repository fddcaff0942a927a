#include "workloads/c/unit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/text_file.hpp"
#include "workloads/c/headers.hpp"

namespace loopcast::c {
namespace {

struct Diagnostic {
  std::string text;
  CXSourceLocation location;
  bool is_error = false;
  std::string option;  ///< The flag that asks for a warning.
};

std::vector<Diagnostic> diagnostics(CXTranslationUnit unit) {
  std::vector<Diagnostic> found;
  for (unsigned index = 0; index < clang_getNumDiagnostics(unit); ++index) {
    CXDiagnostic diagnostic = clang_getDiagnostic(unit, index);
    found.push_back({take(clang_getDiagnosticSpelling(diagnostic)),
                     clang_getDiagnosticLocation(diagnostic),
                     clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error,
                     take(clang_getDiagnosticOption(diagnostic, nullptr))});
    clang_disposeDiagnostic(diagnostic);
  }
  return found;
}

std::string remedy_for(const std::string& cause) {
  if (cause.find("file not found") != std::string::npos)
    return "name the folder that holds it with -I, or under `include` in the workload";
  if (cause.starts_with("bracket nesting level")) return "this limit is fixed; use fewer levels";
  if (cause.starts_with("#include nested too deeply"))
    return "the limit is fixed at 200 files; look for one that includes itself";
  if (cause.starts_with("use of undeclared identifier"))
    return "declare it, or give it a value with --set NAME=VALUE or -D";
  return "loopcast reads C17 with GNU extensions: check that a C compiler takes the file, with the "
         "same -D, -I and parameter values";
}

bool is_constant(CXCursor declaration) {
  if (kind_of(declaration) == CXCursor_EnumConstantDecl) return true;
  const CXType type = canonical_type(declaration);
  return kind_of(declaration) == CXCursor_VarDecl && clang_isConstQualifiedType(type) != 0 &&
         type.kind >= CXType_Bool && type.kind <= CXType_LongDouble &&
         !is_null(clang_Cursor_getVarDeclInitializer(declaration));
}

/// Whatever is declared with `name`, at any depth.
std::vector<CXCursor> declarations_of(const std::string& name, const std::vector<CXCursor>& roots) {
  std::vector<CXCursor> found;
  const auto visit = [&](CXCursor cursor) {
    const CXCursorKind kind = kind_of(cursor);
    if (clang_isDeclaration(kind) != 0 && name_of(cursor) == name) found.push_back(cursor);
    return clang_isExpression(kind) == 0;
  };
  for (const CXCursor root : roots) {
    visit(root);
    for_each_below(root, visit);
  }
  return found;
}

bool has_constant_value(CXCursor declaration) {
  CXEvalResult value = clang_Cursor_Evaluate(declaration);
  if (value != nullptr) clang_EvalResult_dispose(value);
  return value != nullptr;
}

}  // namespace

Unit::Unit(const Source& source)
    : source_(source),
      index_(clang_createIndex(0, 0), clang_disposeIndex),
      unit_(nullptr, clang_disposeTranslationUnit) {
  files_[source.path] = prepare_text(source.file.text, source.params);
  for (const std::string& define : source.defines) {
    const auto param = source.params.find(define.substr(0, define.find('=')));
    if (param != source.params.end()) defined_params_.insert(*param);
  }
  do {
    parse();
  } while (prepare_headers() || define_undeclared_params() || expand_pragma_operators() ||
           (!source.only_macros && replace_constants()));
  for (const Diagnostic& each : diagnostics(unit_.get())) {
    if (each.is_error) throw Error(locate(each.location), each.text, remedy_for(each.text));
  }
}

void Unit::parse() {
  std::string first_lines(prelude);
  first_lines += pragma_definitions_.empty()
                     ? "#define _PragmL(text) __loopcast_report(__COUNTER__, text)\n"
                     : "#define _PragmL(text) __loopcast_pragma(__COUNTER__)\n";
  first_lines += pragma_definitions_;
  for (const auto& [name, value] : defined_params_)
    first_lines += fmt::format("#undef {0}\n#define {0} {1}\n", name, value);
  const std::string own_dir(own_include_dir);
  const std::string prelude_path = own_dir + "/prelude.h";
  std::map<std::string, std::string_view> texts{{prelude_path, first_lines},
                                                {own_dir + "/omp.h", omp_header},
                                                {own_dir + "/assert.h", assert_header}};
  for (const auto& [path, file] : files_) texts[path] = file.text;
  std::vector<CXUnsavedFile> unsaved;
  unsaved.reserve(texts.size());
  for (const auto& [path, text] : texts)
    unsaved.push_back({path.c_str(), text.data(), text.size()});

  // Without warnings clang takes implicit declarations and the like, as GCC 12 does.
  std::vector<const char*> flags{"-xc", "-std=gnu17", "-D_OPENMP=201511"};
  flags.insert(flags.end(), {"-Wno-everything", "-W#pragma-messages", "-Winteger-overflow",
                             "-Wshift-count-overflow", "-Wconstant-conversion"});
  flags.insert(flags.end(), {"-ferror-limit=0", "-fno-spell-checking"});
  flags.insert(flags.end(), {"-isystem", own_dir.c_str(), "-include", prelude_path.c_str()});
  for (const std::string& flag : source_.flags) flags.push_back(flag.c_str());
  for (const std::string& define : source_.defines)
    flags.insert(flags.end(), {"-D", define.c_str()});
  for (const std::string& folder : source_.include_dirs)
    flags.insert(flags.end(), {"-I", folder.c_str()});

  unit_.reset(clang_parseTranslationUnit(
      index_.get(), source_.path.c_str(), flags.data(), static_cast<int>(flags.size()),
      unsaved.data(), unsaved.size(), CXTranslationUnit_DetailedPreprocessingRecord));
  if (!unit_) throw Error({source_.file.name}, "clang could not read this file", remedy_for(""));
  collect_declarations();
}

void Unit::collect_declarations() {
  declarations_.clear();
  hidden_macros_.clear();
  found_ = {.applied_params = std::move(found_.applied_params)};
  for (const CXCursor cursor : children(clang_getTranslationUnitCursor(unit_.get()))) {
    if (kind_of(cursor) == CXCursor_MacroDefinition) note_macro(cursor);
    if (clang_isDeclaration(kind_of(cursor)) != 0 && !is_in_system_header(cursor))
      declarations_.push_back(cursor);
  }
}

void Unit::note_macro(CXCursor definition) {
  const std::string name = name_of(definition);
  const bool takes_arguments = clang_Cursor_isMacroFunctionLike(definition) != 0;
  if (source_.any_input) {
    const std::string file = place_of(definition).path();
    if (takes_arguments) found_.function_macros.insert(name);
    if (file.empty() || file == std::string(own_include_dir) + "/prelude.h")
      found_.initial_macros[name] = macro_value(definition);
  }
  if (takes_arguments || is_in_system_header(definition)) return;
  if (source_.hidden.contains(name)) hidden_macros_.push_back(definition);
  if (!name.starts_with('_') || source_.params.contains(name))
    found_.constants[name] = macro_value(definition);
}

std::string Unit::macro_value(CXCursor definition) const {
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang_tokenize(unit_.get(), clang_getCursorExtent(definition), &tokens, &count);
  std::string value;
  for (unsigned index = 1; index < count; ++index) {
    if (clang_getTokenKind(tokens[index]) == CXToken_Comment) continue;
    value += (value.empty() ? "" : " ") + take(clang_getTokenSpelling(unit_.get(), tokens[index]));
  }
  clang_disposeTokens(unit_.get(), tokens, count);
  return value;
}

bool Unit::prepare_headers() {
  std::vector<CXFile> included;
  clang_getInclusions(
      unit_.get(),
      [](CXFile file, CXSourceLocation*, unsigned, CXClientData data) {
        static_cast<std::vector<CXFile>*>(data)->push_back(file);
      },
      &included);
  bool changed = false;
  for (CXFile file : included) {
    const std::string path = take(clang_getFileName(file));
    if (files_.contains(path) || path.starts_with(own_include_dir) ||
        clang_Location_isInSystemHeader(clang_getLocationForOffset(unit_.get(), file, 0)) != 0) {
      continue;
    }
    std::size_t size = 0;
    const char* bytes = clang_getFileContents(unit_.get(), file, &size);
    const std::string text = bytes != nullptr ? std::string(bytes, size) : "";
    files_[path] = prepare_text(headers_[path] = read_text_file(path), source_.params);
    changed |= files_[path].text != text;
  }
  return changed;
}

bool Unit::define_undeclared_params() {
  bool changed = false;
  for (const auto& param : source_.params) {
    const std::string& name = param.first;
    const auto mentions = [&](const auto& file) { return file.second.identifiers.contains(name); };
    if (found_.constants.contains(name) || defined_params_.contains(name)) {
      found_.applied_params.insert(name);
    } else if (std::ranges::any_of(files_, mentions) &&
               declarations_of(name, declarations_).empty()) {
      defined_params_.insert(param);
      changed = true;
    }
  }
  return changed;
}

// The text of a _Pragma is known only after expansion. A first parse reports each by its number.
bool Unit::expand_pragma_operators() {
  if (!pragma_definitions_.empty()) return false;
  for (const Diagnostic& diagnostic : diagnostics(unit_.get())) {
    if (!diagnostic.text.starts_with("__loopcast_pragma_")) continue;
    const std::size_t gap = std::min(diagnostic.text.find(' '), diagnostic.text.size());
    pragma_definitions_ += fmt::format("#define {} {}\n", diagnostic.text.substr(0, gap),
                                       pragma_marker(diagnostic.text.substr(gap)));
  }
  return !pragma_definitions_.empty();
}

// clang folds constants into array extents and other constants, so these change in the text.
bool Unit::replace_constants() {
  std::map<std::pair<std::string, unsigned>, std::string, std::greater<>> edits;
  for (const auto& [name, value] : source_.params) {
    if (found_.applied_params.contains(name)) continue;
    const std::vector<CXCursor> found = declarations_of(name, declarations_);
    const bool only_constants = std::ranges::all_of(found, is_constant);
    for (const CXCursor declaration : found) {
      if (!is_constant(declaration)) continue;
      const CXCursor scope = clang_getCursorSemanticParent(declaration);
      const bool in_helper = kind_of(scope) == CXCursor_FunctionDecl && name_of(scope) != "main";
      if (in_helper && !(only_constants && has_constant_value(declaration))) continue;
      const FilePlace place = place_of(declaration);
      const auto file = files_.find(place.path());
      if (file == files_.end() || file->second.text.compare(place.offset, name.size(), name) != 0)
        continue;
      edits[{file->first, place.offset}] = value;
      found_.applied_params.insert(name);
    }
  }
  for (const auto& [place, value] : edits)
    replace_initializer(files_[place.first].text, place.second, value);
  return !edits.empty();
}

std::vector<std::string> Unit::overflows() const {
  constexpr std::size_t most_listed = 5;
  std::vector<std::string> notes;
  for (const Diagnostic& diagnostic : diagnostics(unit_.get())) {
    if (diagnostic.option == "-W#pragma-messages" || notes.size() == most_listed) continue;
    const std::string note = fmt::format("{}: a constant does not fit its type: {}",
                                         to_string(locate(diagnostic.location)), diagnostic.text);
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  }
  return notes;
}

Location Unit::locate(CXSourceLocation location) const {
  const FilePlace place = place_of(location);
  const int line = static_cast<int>(place.line);
  const int column = static_cast<int>(place.column);
  const std::string path = place.path();
  if (place.file == nullptr || path.starts_with(own_include_dir)) return {source_.file.name};
  if (path != source_.path) return {path, line, column};
  return {source_.file.name, line + source_.file.first_line - 1, column};
}

std::string Unit::hidden_name(CXCursor cursor) const {
  if (source_.hidden.empty()) return "";
  if (kind_of(cursor) == CXCursor_DeclRefExpr) {
    const bool is_enumerator =
        kind_of(clang_getCursorReferenced(cursor)) == CXCursor_EnumConstantDecl;
    return is_enumerator && source_.hidden.contains(name_of(cursor)) ? name_of(cursor) : "";
  }
  if (kind_of(cursor) != CXCursor_IntegerLiteral) return "";
  const auto spelled = [](CXSourceLocation location) {
    FilePlace place;
    clang_getSpellingLocation(location, &place.file, nullptr, nullptr, &place.offset);
    return place;
  };
  const FilePlace place = spelled(clang_getCursorLocation(cursor));
  for (const CXCursor definition : hidden_macros_) {
    const FilePlace start = spelled(clang_getRangeStart(clang_getCursorExtent(definition)));
    const FilePlace end = spelled(clang_getRangeEnd(clang_getCursorExtent(definition)));
    if (place.file == start.file && place.offset >= start.offset && place.offset < end.offset)
      return name_of(definition);
  }
  return "";
}

bool Unit::holds_scop(CXCursor function) const {
  const CXSourceRange extent = clang_getCursorExtent(function);
  const FilePlace start = place_of(clang_getRangeStart(extent));
  const unsigned last_line = place_of(clang_getRangeEnd(extent)).line;
  const auto is_inside = [&](unsigned line) { return line >= start.line && line <= last_line; };
  const auto file = files_.find(start.path());
  return file != files_.end() && std::ranges::any_of(file->second.scop_lines, is_inside);
}

}  // namespace loopcast::c
