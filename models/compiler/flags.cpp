#include "models/compiler/flags.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "common/text.hpp"

namespace loopcast::cost {
namespace {

/// SSE2 and NEON, which need no flag.
constexpr int baseline_vector_bytes = 16;
constexpr int default_unroll = 4;

struct Processor {
  std::string_view names;  ///< With a space before and after each.
  int widest_bytes, preferred_bytes;
  bool fuses;
};

/// As GCC 12 knows and tunes for them. Any other name stands for the machine's own.
constexpr Processor processors[] = {
    {" x86-64 x86-64-v2 nocona core2 nehalem corei7 westmere atom bonnell silvermont goldmont "
     "tremont k8 opteron athlon64 amdfam10 barcelona ",
     16, 16, false},
    {" sandybridge corei7-avx ivybridge core-avx-i ", 32, 32, false},
    {" bdver1 bdver2 bdver3 bdver4 znver1 ", 32, 16, true},
    {" x86-64-v3 haswell core-avx2 broadwell skylake alderlake raptorlake znver2 znver3 ", 32, 32,
     true},
    {" skylake-avx512 cannonlake cascadelake cooperlake icelake-client icelake-server tigerlake "
     "rocketlake sapphirerapids ",
     64, 32, true},
    {" armv8-a armv8.1-a armv8.2-a neoverse-n1 ", 16, 16, true},
};

Processor processor_named(std::string_view name, const Core& core) {
  for (const Processor& known : processors) {
    if (known.names.find(' ' + std::string(name) + ' ') != std::string_view::npos) return known;
  }
  return {"", core.vector_bytes, core.vector_bytes, true};
}

int level_of(std::string_view name) {
  if (name == "fast") return 3;
  if (name == "s" || name == "z") return 2;
  return name.size() == 1 && name[0] >= '0' && name[0] <= '9' ? std::min(name[0] - '0', 3) : 1;
}

}  // namespace

Compiler read_compiler_flags(std::string_view flags, const Core& core) {
  Compiler compiler{.level = 0};
  int vector_bytes = baseline_vector_bytes;
  std::optional<int> preferred_bytes;
  int tuned_bytes = 0;
  std::optional<bool> vectorize;
  bool may_fuse = core.vector_bytes == 0;  // Where there are no vectors, it is no extension.
  bool contracts = true;
  for (const std::string_view flag : split(flags, ' ')) {
    if (flag.starts_with("-O")) compiler.level = level_of(flag.substr(2));
    if (flag == "-Ofast" || flag == "-ffast-math" || flag == "-funsafe-math-optimizations" ||
        flag == "-fassociative-math")
      compiler.fast_math = true;
    if (flag == "-fno-fast-math") compiler.fast_math = false;
    if (flag == "-fno-math-errno") compiler.sets_errno = false;
    if (flag == "-ftree-vectorize" || flag == "-ftree-loop-vectorize") vectorize = true;
    if (flag == "-fno-tree-vectorize" || flag == "-fno-tree-loop-vectorize") vectorize = false;
    if (flag == "-funroll-loops" || flag == "-funroll-all-loops") compiler.unroll = default_unroll;
    if (flag == "-ffp-contract=off" || flag == "-mno-fma") contracts = false;
    if (flag == "-mfma") may_fuse = true;
    if (flag == "-mavx" || flag == "-mavx2") vector_bytes = std::max(vector_bytes, 32);
    if (flag == "-mprefer-vector-width=128") preferred_bytes = 16;
    if (flag == "-mprefer-vector-width=256") preferred_bytes = 32;
    if (flag == "-mprefer-vector-width=512") preferred_bytes = 64;
    if (flag.starts_with("-mavx512")) {
      vector_bytes = core.vector_bytes;
      may_fuse = true;
    }
    if (flag.starts_with("-march=") || flag.starts_with("-mcpu=")) {
      const Processor processor = processor_named(flag.substr(flag.find('=') + 1), core);
      vector_bytes = std::max(vector_bytes, processor.widest_bytes);
      tuned_bytes =
          processor.preferred_bytes < processor.widest_bytes ? processor.preferred_bytes : 0;
      may_fuse |= processor.fuses;
    }
  }
  if (tuned_bytes > 0 && !preferred_bytes) preferred_bytes = tuned_bytes;
  using Vectorizes = Compiler::Vectorizes;
  compiler.vectorizes = compiler.level == 2 ? Vectorizes::WhenFree : Vectorizes::WhenAsked;
  if (compiler.level > 0 && vectorize.value_or(compiler.level == 3))
    compiler.vectorizes = Vectorizes::WhenFaster;
  if (vectorize == false) compiler.vectorizes = Vectorizes::WhenAsked;
  compiler.vector_bytes =
      std::min({vector_bytes, preferred_bytes.value_or(vector_bytes), core.vector_bytes});
  compiler.fuses = core.fused_multiply_add && may_fuse && contracts && compiler.level >= 2;
  compiler.sets_errno &= !compiler.fast_math;
  return compiler;
}

}  // namespace loopcast::cost
