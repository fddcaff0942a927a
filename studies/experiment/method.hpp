// What `method=auto` does with a single C file.
#pragma once

#include <string>

#include "studies/experiment/experiment.hpp"

namespace loopcast {

struct MethodWishes {
  std::string to_execute;  ///< A reason, in words that follow "since".
  bool rewrites = false;   ///< The caller tries changes that only the reader can make.
  /// It can also read a program by itself, so it loses nothing if a guess has that executed.
  bool rereads = false;
  bool is_native = false;  ///< An executed program is then timed whole.
};

/// Decides once for the whole experiment, and leaves the decision in its `program`. It is executed
/// if the reader refuses, guesses or would be slow at any point, but only if all points can be.
/// Nothing of the program's is run, and errors are left for the run.
void choose_method(Experiment& experiment, const MethodWishes& wishes = {});

}  // namespace loopcast
