// A program compiled with the pass for one machine, with all that the pass said of it.
#pragma once

#include <memory>

#include "workloads/build/link.hpp"
#include "workloads/probes/description.hpp"

namespace loopcast::build {

/// A loop of the source, which several units may have from one header.
struct SourceLoop {
  std::string label;  ///< The C label or the construct's name, or else function:line.
  std::string function, file;
  int line = 0;
  bool shared_out = false;
  std::string why_scalar;
};

/// A program that is ready to be executed. `build_program` compiles and links it through the cache,
/// when a point is resolved. It never changes afterwards, so points with the same program and flags
/// share it, and their forked processes inherit it. It holds only descriptions and paths: the code
/// stays in the cache folder until a `Loader` loads it.
struct Build {
  std::string runtime;  ///< See `runtime_library`.
  Linked linked;
  /// Files have the names under which the user knows them, and `SiteDescription::loop` and
  /// `Call::loop` go through `loop_ids`.
  std::vector<probes::Unit> units;
  std::vector<std::vector<int>> loop_ids;  ///< By unit and its own number: an index into `loops`.
  std::vector<SourceLoop> loops;
  std::map<std::string, std::string> shown;  ///< See `Recipe::shown`.
  bool fortran = false, fast_math = false;
  std::string digest;  ///< Of the content that went into it, wherever that lay.
  std::vector<std::string> notes;

  /// A path as messages and results give it.
  std::string name_of(const std::string& path) const;
  /// Whether any of its units names a function, or anything else, so.
  bool mentions(std::string_view name) const;
  bool calls_mpi() const;
  /// Null if the program defines no such symbol.
  const Symbol* find(std::string_view name) const;
};

struct BuildOptions {
  std::optional<std::string> cflags;
  Words runtime_names;  ///< The functions that the simulator provides.
  int jobs = 1;
};

/// Throws Error if it does not compile or link, or lacks `main` or its entry.
std::shared_ptr<const Build> build_program(const ExecutedProgram& program, const Core& core,
                                           const BuildOptions& options);

/// The path of an ordinary program for this host, from the same sources and compilers. With the
/// objects and libraries of a `steering` runtime, it asks that for its teams and chunks.
std::string build_natively(const ExecutedProgram& program, const Core& core,
                           const std::string& cflags, bool with_mpi, const Words& steering = {});

}  // namespace loopcast::build
