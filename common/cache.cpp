// Follows the XDG base directory specification.
#include "common/cache.hpp"

#include <unistd.h>

#include <cstdlib>

#include "common/error.hpp"

namespace loopcast {

namespace fs = std::filesystem;

fs::path cache_folder(std::string_view part) {
  const char* given = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const fs::path base = given != nullptr && *given == '/' ? fs::path(given)
                        : home != nullptr                 ? fs::path(home) / ".cache"
                                                          : fs::path();
  fs::path folder = base / "loopcast" / part;
  std::error_code problem;
  if (!base.empty()) fs::create_directories(folder, problem);
  if (base.empty() || problem || access(folder.c_str(), W_OK) != 0) {
    throw Error({folder}, "cannot write in the cache folder",
                "set XDG_CACHE_HOME to a folder that you may write in");
  }
  return folder;
}

}  // namespace loopcast
