// OpenMP loops whose iterations are numbered in a roundabout way.
#include "tests/support/catch.hpp"
#include "tests/support/predict.hpp"

using namespace loopcast;
using namespace loopcast::test;
using Counted = std::vector<std::uint64_t>;

namespace {

Counted accesses_by_thread(const std::string& body, int threads) {
  Counted counts;
  for (const ThreadResult& thread :
       predict("double a[100], t[9][9];\nvoid f(void) {\n" + body + "\n}", "generic", threads)
           .threads)
    counts.push_back(thread.counts.accesses);
  return counts;
}

}  // namespace

TEST_CASE("a collapsed triangle is shared out by its elements", "[front][forms]") {
  const std::string shared = "#pragma omp parallel for collapse(2)";
  // 36 elements, of which the first row has none.
  const std::string lower = "\nfor (int i = 0; i < 9; i++) for (int j = 0; j < i; j++) ";
  CHECK(accesses_by_thread(shared + lower + "t[i][j] = 1;", 4) == Counted{9, 9, 9, 9});
  // The diagonal's neighbours are the elements 0, 2, 5, 9, 14, 20, 27 and 35.
  CHECK(accesses_by_thread(shared + lower + "if (j == i - 1) t[i][j] = 1;", 4) ==
        Counted{3, 2, 1, 2});
  CHECK(accesses_by_thread(shared + " schedule(static, 5)" + lower + "t[i][j] = 1;", 2) ==
        Counted{20, 16});
  // Rows of 1, 2, 3, 4 and 5, for i = 8, 6, 4, 2 and 0.
  CHECK(accesses_by_thread(shared + "\nfor (int i = 8; i >= 0; i -= 2) for (int j = i; j <= 8; j "
                                    "+= 2) if (i == 2) t[i][j] = 1;",
                           3) == Counted{0, 4, 0});
}

TEST_CASE("a linear variable has its serial value in each iteration and after", "[front][forms]") {
  const std::string opening =
      GENERATE("#pragma omp parallel for", "#pragma omp parallel\n#pragma omp for");
  // k is 10, 13, ... 43, and ends as 46.
  CHECK(accesses_by_thread("int k = 10;\n" + opening + R"( linear(k: 3)
for (int i = 5; i < 29; i += 2) { if (k >= 31) a[k] = 1; k += 3; }
for (int i = 0; i < k; i++) a[i] = 1;)",
                           3) == Counted{46, 1, 4});
  CHECK(accesses_by_thread("double* p = a + 88; int i;\n" + opening +
                               " linear(p, i)\nfor (i = 0; i < 12; i++) *p++ = 1;",
                           3) == Counted{4, 4, 4});
}
