#include "workloads/pass/library.hpp"

#include <dlfcn.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

#include <map>

namespace loopcast::pass {
namespace {

using Length = Pass::Length;
constexpr int no_argument = Pass::no_argument;

struct Row {
  const char* names;  ///< A regular expression for the whole name.
  float instructions;
  std::optional<Pass> pass;
  float per_integer = 0, per_real = 0;  ///< For each argument that is formatted or scanned.
};

constexpr float other_instructions = 40;

/// The first row that fits counts. Instructions were counted by Callgrind in glibc 2.36, libstdc++
/// 12 and flang 22's runtime; those of related functions, and of the steps of `mem*` and `str*`,
/// are estimates.
constexpr Row rows[] = {
    {"llvm\\.mem(cpy|move).*|(__)?mem(p?cpy|move)(_chk)?", 10,
     Pass{Length::Bytes, 2, 1, no_argument, 0}},
    {"llvm\\.memset.*|(__)?memset(_chk)?", 10, Pass{Length::Bytes, 2, no_argument, no_argument, 0}},
    {"bzero", 10, Pass{Length::Bytes, 1, no_argument, no_argument, 0}},
    {"memcmp|bcmp", 15, Pass{Length::Bytes, 2, 0, 1, no_argument, 3}},
    {"strlen|strr?chr|strdup", 15, Pass{Length::Text, 0, 0, no_argument, no_argument, 3}},
    {"strcmp|strcasecmp", 20, Pass{Length::Text, 0, 0, 1, no_argument, 5}},
    {"(__)?st[rp]cpy(_chk)?", 20, Pass{Length::Text, 1, 1, no_argument, 0, 3}},
    {"calloc", 150, Pass{Length::Zeroed, 0, no_argument, no_argument, Pass::result}},
    {"malloc|_Zn[wa]m.*", 75},
    {"free|_Zd[la]Pv.*", 60},
    {"realloc|aligned_alloc|posix_memalign|memalign|valloc", 400},
    {"rand|random", 55},
    {"rand_r", 20},
    {"[delmnj]rand48", 60},
    {"qsort(_r)?", 200, Pass{Length::Sorted, 1, no_argument, no_argument, no_argument, 23, 0.45F}},
    {"fread(_unlocked)?", 130, Pass{Length::Items, 1, no_argument, no_argument, 0}},
    {"fwrite(_unlocked)?", 130, Pass{Length::Items, 1, 0}},
    {"(__)?(f|s|sn|d)?printf(_chk)?", 245, {}, 345, 2500},
    {"(__isoc[0-9]+_)?[fs]?scanf", 600, {}, 700, 700},
    {"f?puts|fgets|getline", 135},
    {"f?(put|get)c(har)?(_unlocked)?", 20},
    {"ato(i|l|ll)|(__isoc[0-9]+_)?strto(u?ll?)", 185},
    {"atof|strto(f|d|ld)", 850},
    {"fopen(64)?|fclose", 425},
    {"__errno_location|__ctype_.*_loc|to(lower|upper)", 5},
    {"__(mul|div)[sdx]c3", 25},
    {"__cxa_throw|__cxa_rethrow", 8900},
    {"_ZNSo(9_M_insertI|lsE)[def].*", 3000},
    {"_ZNSo(9_M_insertI|lsE).*", 360},
    {"_ZNSi(10_M_extractI|rsE).*", 1700},
    {"_ZSt16__ostream_insert.*", 170},
    {"_ZSt18_Rb_tree_(in|de)crement.*", 12},
    {"unformatted _FortranAio(Out|In)putDescriptor", 400,
     Pass{Length::Elements, 1, 1, no_argument, no_argument, 2}},
    {"_FortranAio(Out|In)put(Real|Complex).*", 4500},
    {"_FortranAio(Out|In)putDescriptor", 400,
     Pass{Length::Elements, 1, 1, no_argument, no_argument, 400}},
    {"_FortranAio.*", 400},
    {"_FortranA(Assign.*|Copy(In|Out)Assign|ShallowCopy.*)", 600,
     Pass{Length::Elements, 1, 1, no_argument, 0, 1}},
    {"_FortranARandomNumber", 100, Pass{Length::Elements, 0, no_argument, no_argument, 0, 140}},
    {"_FortranADotProduct.*", 100, Pass{Length::Elements, 0, 0, 1, no_argument, 4}},
    {"_FortranA(Sum|Product|Maxval|Minval|Norm2_|Count|All|Any)((Real|Integer|Complex)?[0-9]*)",
     100, Pass{Length::Elements, 0, 0, no_argument, no_argument, 44}},
    {"_FortranAMatmul.*", 300, Pass{Length::Product, 1, no_argument, no_argument, no_argument, 2}},
    {"_FortranA(Pack|Unpack|Reshape|Spread|Cshift.*|Eoshift.*|Transpose)", 300,
     Pass{Length::Elements, 1, 1, no_argument, 0, 185}},
    {"_FortranA(M(ax|in)loc.*|Findloc.*|.*Dim)", 300,
     Pass{Length::Elements, 1, 1, no_argument, no_argument, 44}},
    {"_FortranA(Allocatable|Pointer)(Allocate|Deallocate)", 200},
    {"(getarg|iargc|getlog|fdate|flush|etime|hostnm|get[ug]id|sleep|signal|[is]?rand|time|d?secnds|"
     "access|chdir|ierrno|perror)_",
     100},
    // The policies are loopcast's own, as timed in tests/bench/policy_bench.cpp.
    {"loopcast_.*|_ZNK?8loopcast6policy.*", 90},
    {"_Fortran.*|__cxa_.*|_Unwind_.*|_Z(St|NK?(S[tsodia]|9__gnu_cxx)).*", other_instructions},
};

const Row* row_for(llvm::StringRef name) {
  static std::map<std::string, const Row*> known;
  const auto [entry, added] = known.try_emplace(name.str());
  if (!added) return entry->second;
  static const std::vector<llvm::Regex> patterns = [] {
    std::vector<llvm::Regex> all;
    for (const Row& row : rows) all.emplace_back("^(" + std::string(row.names) + ")$");
    return all;
  }();
  for (std::size_t index = 0; index < patterns.size() && entry->second == nullptr; ++index) {
    if (patterns[index].match(name)) entry->second = &rows[index];
  }
  return entry->second;
}

bool is_in(const char* library, llvm::StringRef name) {
  void* const symbol = dlsym(dlopen(library, RTLD_LAZY), name.str().c_str());
  Dl_info found{};
  return symbol != nullptr && dladdr(symbol, &found) != 0 &&
         llvm::StringRef(found.dli_fname).ends_with(library);
}

/// Old C may declare a function of the library in any way, or use its name for something else.
bool fits(const llvm::CallBase& call, const Pass& pass) {
  const auto is = [&](int argument, bool pointer) {
    return argument < 0 || (argument < static_cast<int>(call.arg_size()) &&
                            (pointer ? call.getArgOperand(argument)->getType()->isPointerTy()
                                     : call.getArgOperand(argument)->getType()->isIntegerTy()));
  };
  const bool points = pass.length == Length::Text || pass.length >= Length::Elements;
  const bool pair = pass.length == Length::Items || pass.length == Length::Zeroed ||
                    pass.length == Length::Product;
  return is(pass.amount, points) && (!pair || is(pass.amount + 1, points)) &&
         is(pass.reads, true) && is(pass.also_reads, true) && is(pass.writes, true) &&
         (pass.writes != Pass::result || call.getType()->isPointerTy());
}

}  // namespace

CalleeCost callee_cost(const llvm::CallBase& call) {
  using Kind = CalleeCost::Kind;
  const auto* const callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
  if (callee == nullptr || !callee->isDeclaration()) return {};
  const llvm::StringRef name = callee->getName();
  if (name.starts_with("__kmpc_") || name.starts_with("omp_") || name.starts_with("__loopcast_"))
    return {Kind::Runtime};
  const auto* const opening = name.ends_with("putDescriptor")
                                  ? llvm::dyn_cast<llvm::CallBase>(call.getArgOperand(0))
                                  : nullptr;
  const bool unformatted =
      opening != nullptr && opening->getCalledOperand()->getName().contains("Unformatted");
  if (const Row* row = row_for((unformatted ? "unformatted " : "") + name.str())) {
    CalleeCost cost{Kind::Library, "", row->instructions, row->pass};
    if (cost.pass && !fits(call, *cost.pass)) cost.pass.reset();
    for (unsigned at = call.getFunctionType()->getNumParams(); at < call.arg_size(); ++at) {
      cost.instructions +=
          call.getArgOperand(at)->getType()->isFloatingPointTy() ? row->per_real : row->per_integer;
    }
    return cost;
  }
  if (is_in("libm.so.6", name) && !name.starts_with("fe")) {
    const bool single = name.ends_with("f") && call.getType()->isFloatTy();
    return {Kind::Math, name.drop_back(single ? 1 : 0).str()};
  }
  // The clocks are chosen as the library is loaded, and may lie in the kernel's page.
  const bool in_c = is_in("libc.so.6", name) || name == "gettimeofday" || name == "time";
  return in_c ? CalleeCost{Kind::Library, "", other_instructions} : CalleeCost{};
}

}  // namespace loopcast::pass
