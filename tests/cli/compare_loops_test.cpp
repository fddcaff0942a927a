// loopcast compare finds each loop of a program again after an edit.
#include <set>

#include "studies/comparison/loop_text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/project.hpp"

namespace loopcast::test {
namespace {

/// Each is "OLD>NEW", of the loops' lines, with nothing for the side that lacks the loop.
using Pairs = std::set<std::string>;

const std::string arrays = "double a[64], b[64], c[64], d[64], m[8][8];\n";
const std::string fill_a = "for (int i = 0; i < 64; i++) a[i] = i;\n";
const std::string fill_b = "for (int i = 0; i < 64; i++) b[i] = i;\n";
const std::string scale_c = "for (int i = 0; i < 64; i++) c[i] = 2 * d[i];\n";

/// The body starts on line 3.
std::string kernel(const std::string& body) {
  return arrays + "void kernel(void) {\n" + body + "}\n";
}

struct Edit : Project {
  /// The two programs are in files of different names.
  Pairs pairs(const std::string& before, const std::string& after, bool has_sources = true) const {
    for (const auto& [name, code] : {std::pair{"old", before}, {"new", after}}) {
      const std::string source = write(name + std::string("/k_") + name + ".c", code);
      Json results = Json::parse(must("loopcast run --format json --entry kernel " + source));
      if (!has_sources) results.erase("sources");
      write(name + std::string(".json"), results.dump());
    }
    const Json found = Json::parse(must("loopcast compare old.json new.json --format json"));
    const auto text = [](const Json& line) { return line.is_null() ? "" : line.dump(); };
    Pairs all;
    for (const Json& loop : found["points"][0]["by_loop"])
      all.insert(text(loop["old_line"]) + '>' + text(loop["new_line"]));
    return all;
  }
};

TEST_CASE_METHOD(Edit, "Loops match when moved, reordered and laid out anew", "[compare]") {
  CHECK(pairs(kernel(fill_a + fill_b + scale_c),
              kernel(scale_c + "// for (;;) {\n" + fill_b +
                     "#pragma omp parallel for\nfor(int i=0;i<64;i++) /* all */\n a[i]=i;\n")) ==
        Pairs{"3>7", "4>5", "5>3"});
}

TEST_CASE_METHOD(Edit, "A new loop on an old one's line is not taken for it", "[compare]") {
  CHECK(pairs(kernel(fill_a + fill_b), kernel(scale_c + fill_a + fill_b)) ==
        Pairs{">3", "3>4", "4>5"});
  CHECK(pairs(kernel(fill_a + fill_b), kernel(scale_c + fill_b)) == Pairs{"3>", ">3", "4>4"});
}

TEST_CASE_METHOD(Edit, "An edited loop is known by its arrays, or by its label", "[compare]") {
  CHECK(pairs(kernel(fill_a + scale_c),
              kernel("for (int k = 1; k < 60; k++) c[k] = d[k] / b[k];\n" + fill_b +
                     "for (int i = 0; i < 32; i++) a[2 * i] = 1;\n")) == Pairs{"4>3", ">4", "3>5"});
  CHECK(pairs(kernel("hot: " + fill_a + fill_b), kernel(fill_a + fill_b + "hot: " + scale_c)) ==
        Pairs{">3", "4>4", "3>5"});
}

TEST_CASE_METHOD(Edit, "The outer loop of an interchanged nest stays the outer", "[compare]") {
  const std::string rows = "for (int i = 0; i < 8; i++)\n", body = "m[i][j] += 1;\n";
  const std::string columns = "for (int j = 0; j < 8; j++)\n";
  CHECK(pairs(kernel(columns + rows + body), kernel(fill_a + rows + columns + body)) ==
        Pairs{">3", "3>4", "4>5"});
}

TEST_CASE_METHOD(Edit, "Loops with the same text are told apart by what is around them",
                 "[compare]") {
  const std::string first = "for (int t = 0; t < 2; t++) { b[t] = 1;\n" + fill_a + "}\n";
  const std::string second = "for (int t = 0; t < 2; t++) { c[t] = d[t];\n" + fill_a + "}\n";
  CHECK(pairs(kernel(first + second), kernel(second + first)) == Pairs{"3>6", "4>7", "6>3", "7>4"});
  CHECK(pairs(kernel(fill_a + fill_b + fill_a + scale_c), kernel(fill_b + fill_a + scale_c)) ==
        Pairs{"3>", "4>3", "5>4", "6>5"});
}

TEST_CASE_METHOD(Edit, "Loops match in a function that is new or renamed", "[compare]") {
  const auto calling = [](const std::string& name, const std::string& body) {
    return arrays + "static void " + name + "(void) {\n" + body + "}\nvoid kernel(void) { " + name +
           "(); }\n";
  };
  CHECK(pairs(kernel(fill_a + fill_b), calling("part", fill_b + fill_a)) == Pairs{"3>4", "4>3"});
  CHECK(pairs(calling("part", scale_c),
              calling("piece", fill_a + "for (int i = 0; i < 9; i++) c[i] = d[i];\n")) ==
        Pairs{">3", "3>4"});
}

TEST_CASE_METHOD(Edit, "Without their text, loops match by their counts and order", "[compare]") {
  const std::string few = "for (int i = 0; i < 9; i++) d[i] = i;\n";
  CHECK(pairs(kernel(fill_a + fill_b), kernel(few + fill_a + fill_b), false) ==
        Pairs{">3", "3>4", "4>5"});
  CHECK(pairs(kernel(fill_a + fill_b), kernel("\n" + fill_a + few), false) == Pairs{"3>4", "4>5"});
}

TEST_CASE("A loop's text ends where the loop does", "[compare]") {
  const auto statement = [](const char* file, const char* source, int lines_above) {
    return comparison::loop_text(file, source, lines_above).value().statement;
  };
  CHECK(statement("a.cpp", "x;\nfor (e : v) if (e) f(\"}\"); else { g(); } // }\ny;", 1) ==
        "for ( e : v ) if ( e ) f ( \"}\" ) ; else { g ( ) ; } ");
  const char* free_form = "DO j = 1, n ! do\n do i = 1, n\n  A(i) = b\n enddo\nEnd Do\nx = 0\n";
  CHECK(statement("a.f90", free_form, 0) ==
        "do j = 1 , n ; do i = 1 , n ; a ( i ) = b ; enddo ; end do ; ");
  CHECK(statement("a.f90", free_form, 5) == "x = 0 ; ");
  CHECK(statement("a.f", "      DO 10 I=1,N\nC do it\n   10 A(I)=0\n      X=1\n", 0) ==
        "do 10 i = 1 , n ; 10 a ( i ) = 0 ; ");
  CHECK(comparison::loop_text("a.f90", free_form, 0)->names == std::set<std::string>{"a", "b"});
  CHECK_FALSE(comparison::loop_text("a.c", "x;\n", 7));
}

}  // namespace
}  // namespace loopcast::test
