// Where builds and calibrations are kept between runs, and room for a run's own files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace loopcast {

/// `part` below $XDG_CACHE_HOME/loopcast or ~/.cache/loopcast, created if need be.
std::filesystem::path cache_folder(std::string_view part);

/// The same on every host and in every version.
std::uint64_t content_hash(std::string_view text);

/// A fresh folder in the cache, removed with its contents at the end of the scope.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string file(std::string_view name) const { return path_ / name; }
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Removes what has not been written or touched for so many hours.
void remove_older(const std::filesystem::path& folder, int hours);

}  // namespace loopcast
