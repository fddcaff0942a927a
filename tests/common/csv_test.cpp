// CSV as spreadsheets and people write it.
#include "common/csv.hpp"

#include "tests/support/catch.hpp"

using namespace loopcast;
using Catch::Matchers::Contains;
using Texts = std::vector<std::string>;

TEST_CASE("every usual way to save a table gives the same cells", "[csv]") {
  const std::string text = GENERATE(as<std::string>{}, "a,b\n1.5,-O2\n", "a;b\n1,5;'-O2",
                                    "a\tb\n1.5\t-O2\n\n", "sep=;\na;b;;\n1,5;-O2;;\n;;;\n",
                                    "# Made by us, today\n\n a , \"b\"\n\"1.5\" , -O2,\n");
  const CsvFile file = parse_csv_file(text, "t.csv");
  CHECK(file.header == Texts{"a", "b"});
  REQUIRE(file.rows.size() == 1);
  CHECK(file.rows[0].cells == Texts{"1.5", "-O2"});
}

TEST_CASE("quoted cells keep their separators, quotes and lines", "[csv]") {
  const CsvFile file = parse_csv_file("#n,b\n\"x,\"\"y\"\"\nz\",\n1,2\n", "t.csv");
  CHECK(file.column("#n") == 0);
  CHECK(file.rows.at(0).cells == Texts{"x,\"y\"\nz", ""});
  CHECK(file.rows.at(1).line == 4);
}

TEST_CASE("a faulty table is refused at its line", "[csv]") {
  CHECK_THROWS_WITH(parse_csv_file("\n", "t.csv"), Contains("empty"));
  CHECK_THROWS_WITH(parse_csv_file("a,a\n", "t.csv"), Contains("t.csv:1: two columns"));
  CHECK_THROWS_WITH(parse_csv_file("a,b\n1,2\n3\n", "t.csv"), Contains("t.csv:3: this row has 1"));
  CHECK_THROWS_WITH(parse_csv_file("a,b\n1,\"2\n", "t.csv"), Contains("t.csv:2: this quotation"));
}
