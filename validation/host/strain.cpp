#include "validation/host/strain.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "common/cache.hpp"
#include "common/digest.hpp"
#include "common/text_file.hpp"
#include "validation/host/host.hpp"

namespace loopcast {

double least_strain(const std::vector<int>& places, double strain) {
  std::string team = this_host().identity;
  for (const int processor : processors_at(this_host(), places))
    team += fmt::format(" {}", processor);
  const std::string path = cache_folder("strains") / digest_of(team);
  double least = 0;
  if (std::ifstream(path) >> least && least > 0 && least <= strain) return least;
  write_file(path, fmt::format("{}\n", strain));
  return strain;
}

void forget_strains() {
  std::error_code ignored;
  std::filesystem::remove_all(cache_folder("strains"), ignored);
}

}  // namespace loopcast
