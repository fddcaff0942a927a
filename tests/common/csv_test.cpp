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

TEST_CASE("a title above the header is skipped, with a note", "[csv]") {
  const std::string text =
      GENERATE(as<std::string>{}, "Runs\n\na,b,c\n1.5,x,2\n", "Runs,,\n,,\na,b,c\n1.5,x,2\n",
               "Runs of May, by Zoë\n\na;b;c\n1,5;x;2\n", "Host,node7\nCores,8\na,b,c\n1.5,x,2\n",
               "Runs; all\nSettings\t\tFigures\na\tb\tc\n1.5\tx\t2\n");
  CAPTURE(text);
  const CsvFile file = parse_csv_file(text, "t.csv");
  CHECK(file.header == Texts{"a", "b", "c"});
  REQUIRE(file.rows.size() == 1);
  CHECK(file.rows[0].cells == Texts{"1.5", "x", "2"});
  CHECK_THAT(file.notes.at(0), Contains("t.csv:3 is taken for the header"));
}

TEST_CASE("a header is not mistaken for a title", "[csv]") {
  CHECK(parse_csv_file(",a,b\nx,y,z\nu,v,1\n", "t.csv").header == Texts{"column 1", "a", "b"});
  CHECK(parse_csv_file("a,b\n1,x;y\n2,z;w\n", "t.csv").header == Texts{"a", "b"});
  CHECK(parse_csv_file("a,b\nx;y,z\nu;v,w\n", "t.csv").header == Texts{"a", "b"});
  CHECK(parse_csv_file("a,b\n-,s\n1,2\n", "t.csv").rows.size() == 2);
  CHECK(parse_csv_file("n;time, s\n1;2,5\n", "t.csv").header == Texts{"n", "time, s"});
}

TEST_CASE("a number's marks mean what its column, or else its file, shows", "[csv]") {
  const auto first = [](const std::string& text) {
    return parse_csv_file(text, "t.csv").rows.at(0).cells.at(0);
  };
  CHECK(first("a;b\n1,500;x\n") == "1.500");
  CHECK(first("a;b\n1.500;x\n") == "1.500");
  CHECK(first("a;b\n2.000,5;x\n") == "2000.5");
  CHECK(first("a;b\n-1 500,25 ms;x\n") == "-1500.25 ms");
  CHECK(first("a;b\n1,5E-03;x\n") == "1.5E-03");
  CHECK(first("a\tb\n1,5\tx\n") == "1.5");
  CHECK(first("a,b\n1.500,\"1,0\"\n") == "1.500");
  CHECK(first("a,b\n\"1,234,567\",x\n") == "1234567");
  CHECK(first("a,b\n\"1,0\",x\n") == "1,0");
  CHECK(first("a;b\n25.12.2025;0,5\n") == "25.12.2025");
  for (const char* text : {"N;t\n1.000;0,5\n", "N\tt\n1,000\t2\n", "N;t\n1,000;0.5\n",
                           "N,t\n\"1,000\",2\n", "N,t\n\"1,500\",0.5\n", "N;t\n1.500;2.000,5\n"})
    CHECK_THROWS_WITH(first(text), Contains("t.csv:2: the separator in '1"));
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
