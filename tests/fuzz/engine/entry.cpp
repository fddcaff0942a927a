// Hands libFuzzer's inputs to the target that LOOPCAST_FUZZ_TARGET names; with none, lists them.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "common/suggest.hpp"
#include "tests/fuzz/targets.hpp"

namespace {
const loopcast::test::FuzzTarget* chosen = nullptr;
}

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const auto targets = loopcast::test::fuzz_targets();
  const char* name = std::getenv("LOOPCAST_FUZZ_TARGET");
  if (name == nullptr) {
    for (const auto& target : targets) std::puts(std::string(target.name).c_str());
    std::exit(0);
  }
  chosen = &loopcast::find_named(targets, name, "target", {});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  loopcast::test::is_read(*chosen, std::string(data, data + size));
  return 0;
}
