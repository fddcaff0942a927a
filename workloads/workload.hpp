// A program, with its parameters bound and ready to run.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/document.hpp"
#include "workloads/executed.hpp"
#include "workloads/ir/program.hpp"

namespace loopcast {

enum class Method { Auto, Read, Execute };

/// What the command line and the experiment say about the program.
struct WorkloadOptions {
  std::vector<Document> params;      ///< Scalars; `key` names a macro or an argument of the entry.
  std::vector<std::string> defines;  ///< NAME or NAME=VALUE
  std::vector<std::string> include_dirs;
  std::vector<std::string> compiler_flags;  ///< Those that the reader heeds.
  std::string entry;
  std::string setup;
  std::uint64_t seed = 1;
  /// If false, a program that cannot be run is still returned, with -1 for its `driver` and
  /// perhaps its `entry`: its loops can be listed.
  bool must_run = true;
  std::vector<std::string> link;
  std::optional<std::vector<std::string>> arguments;
  std::string input;  ///< The file for an executed program that has no `stdin`.
  Method method = Method::Auto;
  /// What `Auto` means for a single C file, and a note that says why. See `choose_method`.
  Method automatic = Method::Read;
  std::string method_note;
  /// For a program that is read: text that stands in for that of its main file.
  std::optional<std::string> edited_text;
  bool may_execute = true;  ///< Whether `Auto` may run the user's code at all.
};

struct Workload {
  std::string name;
  std::string description;
  ir::Program program;  ///< If it is executed, this has only its `notes` and its main file.
  std::map<std::string, std::string> params;     ///< Every parameter's value, as used.
  std::map<std::string, std::string> constants;  ///< Macros and enumerators, as C text.

  std::map<int, double> probabilities;  ///< By line: how often a condition on unknown data holds.
  Document resolved;                    ///< A workload file that gives the same program.
  std::optional<ExecutedProgram> executed;  ///< None if it is read.
  std::vector<std::string> compiler_flags;  ///< It was read with these.
};

}  // namespace loopcast
