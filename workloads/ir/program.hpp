// A C program as loopcast sees it: complete enough to be written out again and compiled.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/error.hpp"
#include "workloads/ir/stmt.hpp"

namespace loopcast::ir {

struct Variable {
  enum class Storage {
    Static,     ///< A global or a static local; zero unless initialized.
    Argument,   ///< What the driver passes to the entry. It lies after the statics. Without an
                ///< initializer or `values`, its content is unknown.
    Parameter,  ///< One declared as an array has pointer type, and `declared_type`.
    Local,
  };

  std::string name;
  TypePtr type;  ///< An Argument array's outermost extent may be unknown until it is inferred.
  TypePtr declared_type;
  Storage storage = Storage::Local;
  int function = -1;  ///< Where it is declared; -1 at file scope.
  Position position;
  bool thread_private = false;
  bool is_const = false;
  bool made_up = false;   ///< The source does not have it.
  bool external = false;  ///< Other files can name it.
  ExprPtr initializer;    ///< Static and Argument.
  /// The elements of an integer array, from a generator or a matrix file.
  std::shared_ptr<const std::vector<std::int64_t>> values;
};

struct Function {
  std::string name;
  TypePtr result;
  std::vector<int> parameters;
  Stmt body;
  Position position;
  /// Why its body could not be read. Nothing that the driver reaches has this.
  std::optional<Error> unsupported;
  std::optional<Error> unread;      ///< Why a statement is missing from its body.
  bool external = false;            ///< Other files can call it.
  bool runs_unasked = false;        ///< It is a constructor or a destructor.
  bool never_inlined = false;       ///< So its compiler does not see what its pointers lead to.
  bool stands_for_library = false;  ///< Our own text for a function such as `rand_r`.
};

struct SourceFile {
  std::string name;    ///< As messages show it.
  std::string text;    ///< Empty for a system header.
  int first_line = 1;  ///< The line of `name` on which `text` starts: code may sit inside YAML.
};

struct Program {
  std::vector<SourceFile> files;  ///< The main file first.
  std::vector<Record> records;
  std::vector<Variable> variables;  ///< Statics are in order of declaration.
  std::vector<Function> functions;  ///< None is recursive.
  int loop_count = 0;
  int entry = -1;
  /// The function, without parameters, that both backends run. It prepares the entry's input and
  /// reaches one Timed statement, which calls the entry.
  int driver = -1;
  bool needs_arguments = false;    ///< A usage check has been passed over.
  bool calls_other_files = false;  ///< It calls a function that no system header declares.
  bool integers_wrap = false;      ///< Under -fwrapv.
  bool types_alias = false;        ///< Under -fno-strict-aliasing.
  /// Why no function can be run as the file means it.
  std::optional<Error> unsupported;
  std::vector<std::string> notes;
  std::vector<std::string> guesses;  ///< See `Result::guesses`.

  /// It becomes a note too.
  void add_guess(const std::string& guess, const std::string& remedy = "") {
    guesses.push_back(guess);
    notes.push_back(remedy.empty() ? guess : guess + "; " + remedy);
  }
  Location locate(const Position& position) const {
    return {files[position.file].name, position.line, position.column};
  }
};

}  // namespace loopcast::ir
