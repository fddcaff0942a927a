// loopcast analyze: correlates and clusters a set of runs, and predicts untried ones.
#include "cli/flags.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"
#include "studies/analysis/analysis_output.hpp"
#include "views/results/saved.hpp"

namespace loopcast::cli {
namespace {

constexpr int max_clusters = 100;

std::vector<std::string> names_in(const Arguments& arguments, const std::string& flag) {
  std::vector<std::string> names;
  for (const std::string& list : arguments.values(flag)) {
    for (const std::string_view name : split(list, ',')) names.emplace_back(trim(name));
  }
  return names;
}

analysis::Options options_from(const Arguments& arguments) {
  analysis::Options options{.columns = names_in(arguments, "--columns")};
  options.clusters = static_cast<int>(integer_from(arguments, "--clusters", 1, max_clusters, 0));
  options.seed = integer_from(arguments, "--seed", 0, INT64_MAX, 1);
  if (arguments.has("--threshold")) {
    options.threshold = parse_number(arguments.value("--threshold")).value_or(0);
    if (options.threshold <= 0) {
      throw Error({"--threshold"},
                  in_quotes(arguments.value("--threshold")) + " is not a correlation",
                  "give a number such as 0.9; anything above 1 keeps every column");
    }
  }
  return options;
}

int analyze(const Arguments& arguments) {
  const Format format = format_from(arguments);
  const analysis::Options options = options_from(arguments);
  const analysis::Dataset data = analysis::make_dataset(read_saved(arguments.operand).cells,
                                                        names_in(arguments, "--settings"));
  const analysis::Characterization found = characterize(data, options);
  std::vector<analysis::Prediction> predictions;
  std::vector<std::string> notes = found.notes;
  for (const std::string& text : arguments.values("--predict")) {
    const analysis::Prediction& prediction = predictions.emplace_back(predict(data, found, text));
    notes.insert(notes.end(), prediction.notes.begin(), prediction.notes.end());
  }
  if (format == Format::Csv) {
    write_output(arguments, to_csv(analysis_table(data, found, predictions)));
  } else {
    write_output(arguments, format == Format::Json ? analysis_json(data, found, predictions)
                                                   : analysis_text(data, found, predictions));
  }
  print_notes(notes);
  return exit_done;
}

}  // namespace

Command analyze_command() {
  return {.name = "analyze",
          .summary = "Correlate and cluster a set of runs, and predict an untried one",
          .operand = {"FILE", "Results as CSV or JSON, or any CSV of measurements"},
          .flags = join({{{"--columns", "A,B,C", "Use only these columns", true},
                          {"--settings", "A,B,C",
                           "The columns that hold settings, as opposed to results", true},
                          {"--clusters", "K",
                           "The number of clusters (default: the one with the best silhouette)"},
                          {"--threshold", "R",
                           "Of columns that correlate this strongly, keep one (default: 0.95)"},
                          {"--predict", "KEY=VALUE,...",
                           "Predict the results of a run with these settings", true},
                          {"--seed", "N", "The random seed for k-means clustering (default: 1)"}},
                         output_flags()}),
          .examples = {"loopcast analyze results.csv",
                       "loopcast analyze results.csv --predict threads=12,N=500"},
          .run = analyze};
}

}  // namespace loopcast::cli
