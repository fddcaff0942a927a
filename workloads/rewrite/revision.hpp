// Edits to the text of a main file, and the file as it is after some of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workloads/ir/program.hpp"

namespace loopcast::rewrite {

/// Replaces the text from one offset up to another.
struct Edit {
  std::size_t begin = 0, end = 0;
  std::string text;

  bool operator==(const Edit& other) const = default;
};

/// They do not overlap. Insertions at one offset keep their order.
using Edits = std::vector<Edit>;

/// It starts as the user's file, and remembers through any number of edits where each line was.
/// Lines are numbered as in messages. Each call of `apply` takes edits of the text as it then is,
/// so edits that were made for an earlier text are void.
class Revision {
 public:
  explicit Revision(const ir::SourceFile& file);

  const std::string& text() const { return text_; }
  /// In the user's file. For a new line, that at which it was put in.
  int original_line(int line) const;
  /// The number that a line of the present text would have after the edits.
  int moved_line(int line, const Edits& edits) const;
  void apply(Edits edits);

  /// The bytes that the user's file would have, in its own encoding and with its own line ends.
  /// None if the text has no such file.
  std::optional<std::string> as_saved() const;
  /// The whole change as a unified diff against that file. Throws Error if there is none.
  std::string patch() const;

 private:
  ir::SourceFile original_;
  std::string text_;
  std::vector<int> origins_;  ///< By line, both counted from 0.
};

}  // namespace loopcast::rewrite
