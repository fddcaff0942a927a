#include "common/scratch_folder.hpp"

#include <chrono>
#include <cstdlib>

#include "common/digest.hpp"
#include "common/error.hpp"

namespace loopcast {

namespace fs = std::filesystem;

std::filesystem::path cached_folder(std::string_view part, const std::string& key,
                                    const std::function<void(const ScratchFolder&)>& fill) {
  constexpr int hours_kept = 24 * 30;
  const std::filesystem::path parent = cache_folder(part);
  std::filesystem::path folder = parent / digest_of(key);
  std::error_code problem;
  std::filesystem::last_write_time(folder, std::filesystem::file_time_type::clock::now(), problem);
  if (!problem) return folder;
  remove_older(parent, hours_kept);
  const ScratchFolder scratch;
  fill(scratch);
  std::filesystem::rename(scratch.path(), folder, problem);  // Another run may have been faster.
  return folder;
}

void remove_older(const fs::path& folder, int hours) {
  const auto oldest = fs::file_time_type::clock::now() - std::chrono::hours(hours);
  std::error_code ignored;  // Another run may be removing the same files.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.last_write_time(ignored) < oldest) fs::remove_all(entry.path(), ignored);
  }
}

ScratchFolder::ScratchFolder() {
  const fs::path parent = cache_folder("scratch");
  remove_older(parent, 24);  // What interrupted runs left behind.
  std::string name = parent / "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Error({parent}, "cannot make a folder here", "free some space, or set XDG_CACHE_HOME");
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace loopcast
