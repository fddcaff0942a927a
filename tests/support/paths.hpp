// Where tests find the checkout and the built program, and a folder for their own files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace loopcast::test {

std::filesystem::path source_dir();
std::filesystem::path program_path();

/// A fresh folder, removed with all it holds at the end of the scope.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// Writes a file below the folder and returns its full path.
  std::string write(const std::string& name, std::string_view text) const;

 private:
  std::filesystem::path path_;
};

}  // namespace loopcast::test
