// Loads a program beside the simulator, in a namespace of its own. It so has its own C library,
// with its own heap, streams, environment and exit handlers, and the simulator's functions stand in
// front of that library for the program and for all that it links.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace loopcast::executing {

/// A function that the simulator provides.
struct Hook {
  std::string name;
  void* function = nullptr;
  void* by_reference = nullptr;  ///< The same, for Fortran without an interface.
};

/// Loads one program into this process. `run_process` makes it, which loads a fresh C library and
/// installs the hooks. `library` works from then on, so the caller can set up the environment and
/// the streams before any of the program's code runs.
///
/// The first simulated thread then calls `load` once, and finds `main` with `symbol`. Nothing is
/// ever unloaded, so all addresses stay valid until the process ends.
class Loader {
 public:
  /// `runtime` is the `build::runtime_library` for the names of `hooks`.
  Loader(const std::string& runtime, std::span<const Hook> hooks);

  /// Loads the program, and runs its constructors.
  void load(const std::string& program);

  /// Finds a symbol in the program's C library.
  template <class T>
  T* library(const char* name) const {
    return reinterpret_cast<T*>(dlsym(library_, name));
  }
  /// Finds a symbol in the program or in anything that it links; null if there is none.
  template <class T>
  T* symbol(const char* name) const {
    return reinterpret_cast<T*>(dlsym(program_, name));
  }
  /// Where the code of its C library begins and ends.
  std::pair<std::uint64_t, std::uint64_t> library_range() const;

 private:
  Lmid_t space_ = 0;
  void* library_ = nullptr;
  void* program_ = nullptr;
  void* by_reference = nullptr;  ///< The same, for Fortran without an interface.
};

}  // namespace loopcast::executing
