// The flags that commands share, and what they mean.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "common/deadline.hpp"
#include "studies/experiment/experiment.hpp"
#include "studies/experiment/method.hpp"
#include "views/table/table.hpp"

namespace loopcast::cli {

/// For a command that only analyses one C file. It accepts the command line of `run`, so that one
/// can be reused, but its help leaves out what only linking and executing need.
Operand c_file_operand();
std::vector<Flag> c_file_flags();

Operand input_operand();
std::vector<Flag> program_flags();     ///< --set, -D, -I, --entry, --setup, --assume
std::vector<Flag> experiment_flags();  ///< Those, and --machine, --sweep, --jobs and so on
std::vector<Flag> output_flags();      ///< --format, -o
std::vector<Flag> join(std::initializer_list<std::vector<Flag>> groups);

/// The operand, with whichever of the experiment flags were given.
ExperimentRequest request_from(const Arguments& arguments);
Experiment experiment_as_written(const Arguments& arguments);
/// The same, with its method chosen.
Experiment experiment_from(const Arguments& arguments, MethodWishes wishes = {});
/// The program of the experiment's first point, with its assumptions. It need not be able to run.
Workload workload_from(const Arguments& arguments);
/// The flag's value; throws unless it is a whole number in the range.
std::int64_t integer_from(const Arguments& arguments, const std::string& flag, std::int64_t least,
                          std::int64_t most, std::int64_t otherwise);
/// --jobs, or else the number of cores.
int jobs_from(const Arguments& arguments);

/// --format, or else what the extension of -o says, or else Table. Call it before any long work:
/// it also throws if -o cannot be written.
Format format_from(const Arguments& arguments);
/// Finds now what would lose the file that `flag` names after a long run, or lose an input.
void check_output(const Arguments& arguments, const std::string& flag);
/// The same, if `flag` is given; and without --force, a file there must be our own, of this `kind`.
void check_replaceable(const Arguments& arguments, const std::string& flag, std::string_view kind);
Flag force_flag();
Flag quick_flag();  ///< For a report.
Flag time_budget_flag();
/// The end of --time-budget, counted from now.
Deadline deadline_from(const Arguments& arguments);
/// Replaces the file of -o, or else prints to standard output.
void write_output(const Arguments& arguments, std::string_view text);
/// To standard error, each note once.
void print_notes(const std::vector<std::string>& notes);

}  // namespace loopcast::cli
