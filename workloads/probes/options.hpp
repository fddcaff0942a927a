// What the pass is asked to do, and what it leaves in a program that the wrappers build.
#pragma once

#include <array>
#include <cstdint>
#include <iomanip>
#include <sstream>
#include <string>

namespace loopcast::probes {

struct PassOptions {
  /// For the wrappers: only keep the unit's code, with `flags`, inside an ordinary object.
  bool keep = false;
  std::string flags;
  /// A source that calls MPI is compiled twice, since the native code and the kept code have
  /// different headers. The first run `writes_twin` into this folder, and the second keeps that.
  std::string twin_folder;
  bool writes_twin = false;
  /// With `keep`: the code is native, but asks loopcast's policies for its teams and chunks.
  bool steers = false;

  std::uint32_t unit = 0;
  int vector_bytes = 0;   ///< What the compiler may use on the simulated machine.
  bool fuses = false;     ///< Whether the compiler may fuse multiplications with additions.
  int library_bytes = 8;  ///< What `memcpy` and its kin move at a time there.
  // For a kept unit, what its front end would have done under other flags.
  bool relaxes_math = false, allows_optimization = false;
  std::string entry;  ///< A function that must keep a body of its own.
  std::string description_path;

  std::string to_text() const {
    std::ostringstream text;
    text << keep << ' ' << std::quoted(flags) << ' ' << unit << ' ' << vector_bytes << ' ' << fuses
         << ' ' << library_bytes << ' ' << relaxes_math << ' ' << allows_optimization << ' '
         << std::quoted(entry) << ' ' << std::quoted(description_path) << ' '
         << std::quoted(twin_folder) << ' ' << writes_twin << ' ' << steers;
    return text.str();
  }

  static PassOptions from_text(const std::string& text) {
    PassOptions options;
    std::istringstream(text) >> options.keep >> std::quoted(options.flags) >> options.unit >>
        options.vector_bytes >> options.fuses >> options.library_bytes >> options.relaxes_math >>
        options.allows_optimization >> std::quoted(options.entry) >>
        std::quoted(options.description_path) >> std::quoted(options.twin_folder) >>
        options.writes_twin >> options.steers;
    return options;
  }
};

/// One source file before optimization, so that it can still be optimized for any machine. Users
/// keep programs that hold these, so a change of layout needs a new `mark`.
struct KeptUnit {
  static constexpr std::array<char, 8> format_mark{'l', 'c', '-', 'u', 'n', 'i', 't', '1'};

  std::array<char, 8> mark = format_mark;
  std::string source;  ///< Its name.
  std::string flags;   ///< Those that bear on optimization.
  std::string bitcode;

  void fields(auto& field) { field(mark, source, flags, bitcode); }
};

}  // namespace loopcast::probes
