// A user of release 0.1's interface, who names all of it. Add to this file, and change nothing.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <loopcast/simulator.hpp>

namespace lc = loopcast::simulator;

namespace {

void expect(bool holds, const char* what) {
  if (holds) return;
  std::printf("not so: %s\n", what);
  std::exit(1);
}

}  // namespace

int main() {
  int team = 0;
#pragma omp parallel num_threads(2) reduction(+ : team)
  team += 1;
  expect(team == 2, "the caller has OpenMP threads of its own");

  std::ofstream("size.h") << "#define ROOM 800000\n";
  std::ofstream("fill.c") << "#include <size.h>\n"
                             "TYPE a[ROOM];\n"
                             "void touch(void) { a[0] = 1; }\n"
                             "void fill(int n) {\n"
                             "#pragma omp parallel for\n"
                             "  for (int i = 0; i < n; i++) a[i] = i;\n"
                             "}\n";
  lc::Request request;
  request.input = "fill.c";
  request.machine = "generic";
  request.set = {"threads=16", "fidelity=exact"};
  request.sweep = {"n=1280,640000,900000"};
  request.defines = {"TYPE=double"};
  request.include_folders = {"."};
  request.entry = "fill";
  request.setup = "touch";
  request.jobs = 2;
  const std::vector<lc::Prediction> points = lc::predict(request);
  expect(points.size() == 3, "a prediction for each point");

  const lc::Prediction& large = points[1];
  expect(large.ok && large.fidelity == "exact" && large.settings.at("n") == "640000", "it ran");
  expect(large.figures.at("L1_misses") == 80000, "one miss for eight doubles");
  expect(large.figures.at("time_s") == large.time_s && large.time_s > points[0].time_s, "times");
  double sum_s = 0;
  for (const lc::Cause& cause : large.causes) sum_s += cause.name.empty() ? 0 : cause.time_s;
  expect(std::abs(sum_s / large.time_s - 1) < 1e-6, "the causes add up");
  const lc::Loop& loop = large.loops.at(0);
  expect(loop.function == "fill" && loop.file == "fill.c" && loop.line == 6 && loop.parallel &&
             loop.time_s > 0 && !loop.causes.empty(),
         "the loop is described");
  expect(!points[2].ok && points[2].failure.find("bounds") != std::string::npos, "one point fails");

  request.sweep = {};
  request.set = {"n=900000"};
  try {
    lc::predict(request);
    expect(false, "a lone point's fault is thrown");
  } catch (const lc::BadInput& error) {
    expect(error.file == "fill.c" && error.line == 6, "the fault is located");
  }

  const lc::Prediction ranks = lc::predict({"jacobi", "hdr-cluster", {"ranks=4", "N=64"}}).at(0);
  expect(ranks.figures.at("messages") > 0, "ranks send messages");
  expect(!lc::predict({"fill.c", "", {"threads=2"}, {}, {"TYPE=int"}, {"."}, "touch"})
              .at(0)
              .notes.empty(),
         "a serial program on two threads has a note");
  expect(lc::predict_json({"matmul", "", {"N=8"}}).find("\"by_loop\"") != std::string::npos,
         "JSON");
  std::printf("simulated with %s\n", lc::version().c_str());
}
