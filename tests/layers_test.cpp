// The rules on who may include what, checked on the sources.
#include <map>

#include "common/text.hpp"
#include "common/text_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"

namespace loopcast {
namespace {

namespace fs = std::filesystem;

const std::map<std::string_view, int> rows{{"common", 0}, {"platforms", 1}, {"workloads", 1},
                                           {"models", 2}, {"sim", 3},       {"validation", 4},
                                           {"cli", 5}};

bool is_portable(std::string_view path) {
  return path.starts_with("models/policy/") || path.starts_with("models/distribution/");
}

/// Whether `file` may have this line.
bool allows(std::string_view file, std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#') || !trim(line.substr(1)).starts_with("include")) return true;
  const auto open = line.find_first_of("<\"");
  if (open == std::string_view::npos) return false;
  const auto header = line.substr(open + 1, line.find_first_of(">\"", open + 1) - open - 1);
  const auto folder = split(header, '/').front();
  const auto own_folder = split(file, '/').front();

  if (is_portable(file))
    return is_portable(header) || header.find_first_of("./") == std::string_view::npos;
  if (folder == "simgrid" || folder == "xbt" || folder == "smpi" || header == "xbt.h")
    return file.starts_with("sim/engine/");
  if (!rows.contains(folder)) return folder != ".." && folder != "tests";
  return folder == own_folder || rows.at(folder) < rows.at(own_folder);
}

TEST_CASE("The include rules tell good lines from bad", "[layers]") {
  CHECK(allows("sim/a.cpp", "#include \"models/cost/core.hpp\""));
  CHECK(allows("sim/engine/a.cpp", "#include <simgrid/s4u.hpp>"));
  CHECK(allows("models/policy/a.cpp", "#include <vector>"));
  CHECK_FALSE(allows("models/a.cpp", "# include \"sim/point.hpp\""));
  CHECK_FALSE(allows("workloads/a.cpp", "#include \"platforms/machine.hpp\""));
  CHECK_FALSE(allows("sim/exec/a.cpp", "#include <simgrid/s4u.hpp>"));
  CHECK_FALSE(allows("models/policy/a.cpp", "#include \"common/error.hpp\""));
  CHECK_FALSE(allows("models/distribution/a.cpp", "#include <fmt/core.h>"));
}

TEST_CASE("Each folder includes only what its layer may", "[layers]") {
  int files = 0;
  for (const auto& row : rows) {
    if (!fs::exists(test::source_dir() / row.first)) continue;
    for (const auto& entry : fs::recursive_directory_iterator(test::source_dir() / row.first)) {
      if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
      ++files;
      const std::string file = entry.path().lexically_relative(test::source_dir());
      const std::string text = read_text_file(entry.path());
      for (const std::string_view line : split(text, '\n'))
        if (!allows(file, line)) FAIL_CHECK(file << " has " << line);
    }
  }
  CHECK(files > 20);
}

}  // namespace
}  // namespace loopcast
