// A sweep's output file, with the journal that lies beside it.
#pragma once

#include <string>
#include <string_view>

#include "studies/experiment/journal.hpp"

namespace loopcast {

/// As a kind of output file.
inline constexpr std::string_view results_kind = "results";

/// The file that `loopcast run -o` writes. It is opened before the `Sweep` is made, which borrows
/// its `journal`, and so must outlive that sweep. `begin` follows once the sweep's id is known.
/// `write` may then be called many times with the rows so far, and is called last with `complete`
/// set.
class ResultsFile {
 public:
  /// Unless `force`, throws if the file holds anything but what a sweep left in it. If finished
  /// results have been deleted since, their saved points are dropped too.
  ResultsFile(const std::string& path, bool force);

  Journal& journal() { return journal_; }
  /// Notes in the journal that this sweep has started. Returns whether the file holds the results
  /// of another sweep.
  bool begin(const std::string& sweep_id);
  /// Replaces the file: with the rows so far, or with all of them if `complete`.
  void write(std::string_view text, bool complete);

 private:
  std::string path_;
  Journal journal_;
};

}  // namespace loopcast
