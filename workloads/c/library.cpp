#include "workloads/c/library.hpp"

#include <fmt/core.h>

#include <array>
#include <limits>
#include <string_view>

#include "workloads/c/front_end.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/fold.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::c {
namespace {

using ir::Builtin;
using ir::ExprPtr;
using ir::Operator;

// Each list of names has a space before and after every name.
constexpr std::string_view skipped_functions =
    " printf fprintf sprintf snprintf dprintf vprintf vfprintf puts fputs putchar putc fputc "
    "perror "
    "fflush fwrite fopen fclose setbuf setvbuf setlocale strerror assert clock time difftime ctime "
    "localtime strftime times gettimeofday clock_gettime clock_getres timespec_get getrusage "
    "__rdtsc _rdtsc __builtin_ia32_rdtsc omp_get_wtime omp_get_wtick omp_set_dynamic "
    "omp_init_lock omp_destroy_lock omp_init_nest_lock omp_destroy_nest_lock "
    "__builtin_prefetch __builtin_assume __builtin_unreachable "
    "getpid gethostname sched_getcpu ";

/// They work on text, which only the command line supplies.
constexpr std::string_view text_functions =
    " atoi atol atoll atof strtol strtoll strtoul strtoull strtod strtof strcmp strncmp "
    "strcasecmp ";

constexpr std::string_view reading_functions =
    " scanf fscanf sscanf fread fgets gets getchar getc fgetc getline read mmap ";

/// Each also with the suffixes f and l.
constexpr std::string_view math_functions =
    " sqrt cbrt exp exp2 exp10 expm1 log log2 log10 log1p logb ilogb pow sin cos tan asin acos "
    "atan "
    "atan2 sinh cosh tanh asinh acosh atanh erf erfc tgamma lgamma hypot fabs fmin fmax fdim fma "
    "fmod remainder floor ceil trunc round lround llround rint lrint llrint nearbyint copysign "
    "ldexp scalbn nextafter j0 j1 jn y0 y1 yn isnan isinf isfinite isnormal signbit creal cimag "
    "cabs carg conj cexp clog cpow csqrt csin ccos ctan csinh ccosh ctanh abs labs llabs "
    "__builtin_complex __builtin_popcount __builtin_popcountl __builtin_clz __builtin_clzl "
    "__builtin_ctz __builtin_ctzl __builtin_popcountll __builtin_clzll __builtin_ctzll ";

bool is_listed(std::string_view list, std::string_view name) {
  return list.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

struct PlainCall {
  std::string_view names;
  Builtin builtin;
  std::size_t first_argument;
  std::size_t argument_count;
};

constexpr std::array<PlainCall, 13> plain_calls{{
    {" malloc valloc alloca _mm_malloc ", Builtin::Allocate, 0, 1},
    {" aligned_alloc memalign ", Builtin::Allocate, 1, 1},
    {" free _mm_free ", Builtin::Free, 0, 1},
    {" memset ", Builtin::Fill, 0, 3},
    {" memcpy memmove ", Builtin::Copy, 0, 3},
    {" rand random lrand48 drand48 ", Builtin::Random, 0, 0},
    {" srand srandom srand48 ", Builtin::SeedRandom, 0, 1},
    {" omp_get_thread_num ", Builtin::ThreadNumber, 0, 0},
    {" omp_get_num_threads ", Builtin::ThreadCount, 0, 0},
    {" omp_in_parallel ", Builtin::InParallel, 0, 0},
    {" omp_get_max_threads omp_get_num_procs ", Builtin::MaxThreads, 0, 0},
    {" omp_set_num_threads ", Builtin::SetThreadCount, 0, 1},
    {" exit _exit _Exit abort ", Builtin::Exit, 0, 0},
}};

/// Without the prefix that the system's headers and tgmath.h put before it.
std::string plain_name(const std::string& name) {
  if (name == "__builtin_isinf_sign") return "isinf";
  for (const std::string_view prefix : {"__builtin_", "__tg_"}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name;
}

bool is_math(std::string_view name) {
  return is_listed(math_functions, name) ||
         ((name.ends_with('f') || name.ends_with('l')) &&
          is_listed(math_functions, name.substr(0, name.size() - 1)));
}

ExprPtr allocation(Builtin builtin, const std::string& name, const ExprPtr& bytes) {
  return ir::make_builtin(builtin, name, ir::pointer_to(ir::void_type()),
                          {ir::make_cast(ir::size_type(), bytes)});
}

/// *pointer = value, where the pointer may have been cast to void **.
ExprPtr store(const ExprPtr& pointer, const ExprPtr& value) {
  const ExprPtr& address = ir::without_casts(pointer);
  const ExprPtr target =
      address->kind == ir::Expr::Kind::AddressOf
          ? address->operands[0]
          : ir::make_expr(ir::Expr::Kind::Dereference, pointer->type->element, {pointer});
  return ir::make_assign(target, ir::make_cast(target->type, value));
}

/// The functions that are written in terms of others.
ExprPtr composed_call(const std::string& name, const ir::TypePtr& result,
                      const std::vector<ExprPtr>& arguments) {
  const std::size_t count = arguments.size();
  if (name == "calloc" && count == 2) {
    return allocation(
        Builtin::AllocateZeroed, name,
        ir::make_converted(Operator::Multiply, ir::make_cast(ir::size_type(), arguments[0]),
                           arguments[1]));
  }
  if (name == "posix_memalign" && count == 3 && arguments[0]->type->is_pointer()) {
    return ir::make_binary(Operator::Comma,
                           store(arguments[0], allocation(Builtin::Allocate, name, arguments[2])),
                           ir::make_integer(0));
  }
  if (name == "omp_get_thread_limit") return ir::make_integer(std::numeric_limits<int>::max());
  if (is_listed(" omp_set_nested omp_set_max_active_levels ", name) && count == 1) {
    const bool turns_off =
        ir::integer_value(arguments[0]).value_or(2) <= (name == "omp_set_nested" ? 0 : 1);
    return turns_off ? ir::make_integer(0)
                     : ir::make_builtin(Builtin::Skipped, ir::allows_nesting, result, arguments);
  }
  if (is_listed(" expect assume_aligned ", name) && count > 0)
    return ir::make_cast(result, arguments[0]);
  // The program runs with no arguments and an empty environment.
  if (is_listed(" getopt getopt_long ", name)) return ir::make_integer(-1);
  if (name == "getenv") return ir::make_cast(result, ir::make_integer(0));
  if (name == "__errno_location") return ir::make_skipped("errno", result);
  return nullptr;
}

}  // namespace

bool is_skipped_function(const std::string& name) {
  return is_listed(skipped_functions, name) || is_listed(text_functions, name);
}

bool changes_state(const std::string& name) {
  return is_listed(" rand random lrand48 drand48 rand_r erand48 ", name) ||
         is_listed(" posix_memalign malloc calloc memset memcpy memmove ", name) ||
         is_listed(reading_functions, name);
}

bool writes_text(const std::string& name) {
  return is_listed(" sprintf snprintf strftime gethostname ", name);
}

ExprPtr with_success(const ExprPtr& skipped) {
  const bool opens = skipped->name == "fopen";
  if (!opens && !is_listed(" gettimeofday clock_gettime clock_getres getrusage fclose fflush ",
                           skipped->name)) {
    return skipped;
  }
  return ir::make_binary(Operator::Comma, skipped,
                         ir::make_cast(skipped->type, ir::make_integer(opens ? 1 : 0)));
}

bool is_input(const std::string& name) {
  return is_listed(" argv getopt getopt_long getenv ", name) || is_listed(text_functions, name) ||
         is_listed(reading_functions, name);
}

ExprPtr library_call(const std::string& name, const ir::TypePtr& result,
                     const std::vector<ExprPtr>& arguments) {
  const std::string plain = plain_name(name);
  if (is_math(plain)) return ir::make_builtin(Builtin::Math, plain, result, arguments);
  if (is_math(name)) return ir::make_builtin(Builtin::Math, name, result, arguments);
  for (const PlainCall& row : plain_calls) {
    if (!is_listed(row.names, plain) || arguments.size() < row.first_argument + row.argument_count)
      continue;
    const ExprPtr* first = arguments.data() + row.first_argument;
    std::vector<ExprPtr> operands(first, first + row.argument_count);
    if (row.builtin == Builtin::Allocate) return allocation(row.builtin, plain, operands[0]);
    // srand(time(0)) must not make every later number unknown.
    const auto is_unknown = [](const ir::Expr& part) { return is_builtin(part, Builtin::Skipped); };
    if (row.builtin == Builtin::SeedRandom && ir::any_expr(operands[0], is_unknown))
      operands[0] = ir::make_integer(1, operands[0]->type);
    return ir::make_builtin(row.builtin, plain, result, std::move(operands));
  }
  return composed_call(plain, result, arguments);
}

std::pair<std::string, std::string> explain_unknown_call(const std::string& name) {
  if (is_listed(reading_functions, name)) {
    return {fmt::format("'{}' reads input at run time, which cannot be modelled", name),
            "choose the function that does the work with --entry, give its sizes with --set, and "
            "its index arrays under `arrays` or `matrix` in a workload file"};
  }
  if (name.starts_with("omp_") && name.ends_with("_lock")) {
    return {"this use of an OpenMP lock cannot be modelled",
            "set and unset one lock in the same block, or use `omp critical` or `omp atomic`"};
  }
  if (is_listed(" strlen bzero sincos sincosf modf ", name)) {
    return {fmt::format("the library's '{}' cannot be read", name),
            "have the program executed; or write a number for strlen, memset for bzero, sin and "
            "cos for sincos, and trunc for modf"};
  }
  const std::string refusal = fmt::format("'{}' cannot be modelled", name);
  if (name == "omp_set_schedule") return {refusal, "use a schedule clause, or --set schedule=KIND"};
  if (name.starts_with("omp_")) {
    return {"OpenMP's " + refusal,
            "use omp_get_thread_num, omp_get_num_threads or omp_get_max_threads"};
  }
  if (name.starts_with("__builtin_")) return {refusal, "write it in plain C"};
  if (name == "realloc") return {refusal, "allocate the final size at once"};
  if (name.starts_with("pthread_") || name.starts_with("MPI_")) {
    return {refusal,
            "write the loops with OpenMP, or choose the function that holds them with --entry"};
  }
  return {fmt::format("'{}' is called, but its body is not in this file", name),
          fmt::format("include its definition, leave the call out with `skip: [{}]` in a workload "
                      "file, or choose another function with --entry",
                      name)};
}

}  // namespace loopcast::c
