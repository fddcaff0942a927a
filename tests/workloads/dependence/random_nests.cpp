#include <fmt/core.h>

#include <random>
#include <vector>

#include "tests/workloads/dependence/brute_force.hpp"

namespace loopcast::test {
namespace {

// Every draw is a statement of its own, so that the text does not depend on the compiler.
class Writer {
 public:
  explicit Writer(unsigned seed) : random_(seed) {}

  std::string function(int number) {
    std::string text =
        fmt::format("void f{}(int n) {{\nint i, j, k;\nlong x = 1, t[64];\n", number);
    for (int nests = 1 + draw(2); nests > 0; --nests) text += loop(0, 1 + draw(3));
    if (draw(4) == 0) text += "s = s * 3 + x;\n";
    return text + "}\n";
  }

 private:
  int draw(int choices) { return static_cast<int>(random_() % choices); }
  std::string pick(const std::vector<std::string>& choices) {
    return choices[draw(choices.size())];
  }
  static std::string name(int level) { return {"ijk"[level]}; }
  std::string counter(int depth) { return name(draw(depth)); }

  std::string subscript(int depth) {
    const std::string a = counter(depth);
    const std::string b = counter(depth);
    const std::string term =
        pick({a, a, a, a, name(depth - 1), name(depth - 1), "2 * " + a, a + " + " + b,
              a + " - " + b, "-" + a, a + " + n", a + " / 2", "0"});
    return term + pick({" + 24", " + 24", " + 24", " + 23", " + 25"});
  }

  std::string element(int depth) {
    const std::string a = subscript(depth);
    const std::string b = subscript(depth);
    const std::string own = fmt::format("{} + 24][{} + 24", name(0), name(depth - 1));
    const std::string flat = name(0) + " * n + " + counter(depth) + " + 24";
    return pick({"A[" + a + "]", "B[" + a + "]", "C[" + a + "][" + b + "]", "C[" + own + "]",
                 "D[" + own + "]", "D[" + own + " - 1]", "F[" + flat + "]", "t[" + a + "]",
                 "t[" + name(depth - 1) + " + 24]", "x"});
  }

  std::string statement(int depth) {
    const std::string a = counter(depth);
    const std::string b = counter(depth);
    const std::string guard = draw(5) > 0 ? ""
                                          : "if (" +
                                                pick({a + " % 2", a + " > " + b, a + " == 2",
                                                      a + " < n", "E[" + a + " + 24] % 2"}) +
                                                ") ";
    const std::string target =
        draw(8) > 0 ? element(depth) : pick({"s", "A[E[" + a + " + 24] % 8 + 24]"});
    const std::string source = draw(2) == 0 ? element(depth) : "E[" + subscript(depth) + "]";
    return guard + target + pick({" = 3 * ", " = 3 * ", " += "}) + source + " + " + b + ";\n";
  }

  std::string loop(int level, int depth) {
    const std::string own = name(level);
    const std::string outer = level > 0 ? counter(level) : "4";
    const std::string low = pick({"0", "0", "0", "1", level > 0 ? outer : "0"});
    const std::string high = pick({"4", "6", "n", "n", outer});
    const std::string step = pick({"1", "1", "1", "2"});
    std::string text =
        draw(5) > 0
            ? fmt::format("for ({0} = {1}; {0} < {2}; {0} += {3}) {{\n", own, low, high, step)
            : fmt::format("for ({0} = {2}; {0} >= {1}; {0} -= {3}) {{\n", own, low, high, step);
    const bool innermost = level + 1 == depth;
    if (draw(innermost ? 2 : 4) == 0) text += statement(level + 1);
    if (!innermost && draw(5) == 0) text += loop(level + 1, level + 2);
    text += innermost ? statement(level + 1) : loop(level + 1, depth);
    if (!innermost && draw(5) == 0) text += statement(level + 1);
    return text + "}\n";
  }

  std::mt19937 random_;
};

}  // namespace

std::string random_nests(unsigned seed, int functions) {
  Writer writer(seed);
  std::string text = "long A[64], B[64], C[64][64], D[64][64], E[64], F[128], s;\n";
  for (int number = 0; number < functions; ++number) text += writer.function(number);
  return text;
}

}  // namespace loopcast::test
