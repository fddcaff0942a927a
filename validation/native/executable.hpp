// One native build of a point, and what a process of it reports.
#pragma once

#include <string>
#include <vector>

#include "common/scratch_folder.hpp"
#include "validation/host/mpi_toolchain.hpp"
#include "validation/native/c_program.hpp"

namespace loopcast::native {

/// What programs are built with unless the `cflags` setting says otherwise.
constexpr const char* default_cflags = "-O2";

struct Launch {
  bool serial = false;        ///< One thread, whatever the settings and the program ask for.
  bool small_values = false;  ///< The second kind of seeded values.
  bool rounds_up = false;     ///< The timed part rounds upward.
  bool fresh_pages = false;   ///< As when `main` starts: nothing is seeded or touched first.
  double budget_s = 0;        ///< Repeat for so long; with 0, run once.
  std::string output;         ///< A file for all the data at the end; empty for none.
  std::string events;         ///< The start of the name of each thread's file of events.
};

/// The harness's lines, each split into a word and numbers.
struct Report {
  struct Line {
    std::string word;
    std::vector<double> numbers;
  };
  std::vector<Line> lines;

  /// The numbers of each line that starts with `word`.
  std::vector<std::vector<double>> all(std::string_view word) const;
  /// Just the first number of each.
  std::vector<double> firsts(std::string_view word) const;
};

Report parse_report(std::string_view text);

/// The largest team that the settings ask for.
int largest_team(const Settings& settings);

/// What a program that runs on ranks needs besides.
struct Ranks {
  std::string declarations;
  std::vector<std::string> libraries;
  mpi::Launcher launcher;
};

/// The constructor writes the program as C and builds it. `run` may then be called any number of
/// times, and starts a new process each time. Its scratch files last as long as it does.
class Executable {
 public:
  /// `point` and `ranks` must outlive this. Throws NativeFailure if the compiler fails.
  Executable(const Point& point, Probes probes, const Ranks* ranks = nullptr);

  const CProgram& code() const { return code_; }
  const Point& point() const { return point_; }
  /// Throws NativeFailure if the program crashes or runs out of time.
  Report run(const Launch& launch) const;

 private:
  const Point& point_;
  const Ranks* ranks_;
  CProgram code_;
  std::string path_;
  ScratchFolder scratch_;
};

}  // namespace loopcast::native
