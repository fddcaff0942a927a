#include "tests/support/paths.hpp"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace loopcast::test {

std::filesystem::path source_dir() { return LOOPCAST_SOURCE_DIR; }
std::filesystem::path program_path() { return LOOPCAST_PROGRAM; }

TempDir::TempDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "loopcast-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::write(const std::string& name, std::string_view text) const {
  const auto file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << text;
  return file;
}

}  // namespace loopcast::test
