// Parses #Paraver (DATE):END[_UNIT]:NODES:APPLICATIONS:TASKS(THREADS:NODE,...)[,COMMUNICATORS].
#include "views/trace/paraver_header.hpp"

#include <charconv>
#include <string>
#include <utility>

#include "common/text.hpp"

namespace loopcast::trace {
namespace {

constexpr std::size_t most_threads = 1 << 20;

class HeaderParser {
 public:
  HeaderParser(std::string_view line, Location where) : rest_(line), where_(std::move(where)) {}

  ParaverHeader parse() {
    check_signature();
    skip_group();  // The date, which holds a colon.
    expect(":");
    const std::int64_t duration = number();
    if (take("_ns")) {
      header_.unit_ns = 1;
    } else if (take("_ms")) {
      header_.unit_ns = 1'000'000;
    } else {
      take("_us");
    }
    if (__builtin_mul_overflow(duration, header_.unit_ns, &header_.duration_ns)) {
      damaged("a length of less than 292 years");
    }
    expect(":");
    number();
    if (rest_.starts_with('(')) skip_group();  // Each node's CPUs.
    expect(":");
    for (std::int64_t left = count(); left > 0; --left) application();
    return std::move(header_);
  }

 private:
  void check_signature() const {
    if (rest_.starts_with("#Paraver")) return;
    throw Error(where_, "this is not a Paraver trace: it does not start with #Paraver",
                "give a .prv or .prv.gz file; `run --trace NAME.prv` writes one");
  }

  void application() {
    if (!take(",")) expect(":");
    auto& tasks = header_.applications.emplace_back();
    const std::int64_t task_count = count();
    for (std::int64_t task = 0; task < task_count; ++task) {
      expect(task == 0 ? "(" : ",");
      const auto threads = static_cast<std::size_t>(count());
      if (threads > most_threads - header_.threads) {
        throw Error(where_, "the trace has more than " + std::to_string(most_threads) + " threads",
                    "cut out some of its tasks with Paraver's cutter");
      }
      tasks.push_back({header_.threads, threads});
      header_.threads += threads;
      expect(":");
      number();
    }
    expect(")");
    // A count of communicators, unless it is the number of the next application's tasks.
    const std::size_t after = rest_.find_first_not_of("0123456789", 1);
    if (rest_.starts_with(',') && (after == std::string_view::npos || rest_[after] != '(')) {
      rest_.remove_prefix(after == std::string_view::npos ? rest_.size() : after);
    }
  }

  [[noreturn]] void damaged(const std::string& expected) const {
    throw Error(where_,
                "the header is cut or damaged: expected " + expected + " at " +
                    (rest_.empty() ? "its end" : in_quotes(rest_)),
                "a header looks like #Paraver (01/01/2026 at 12:00):1000_ns:1(2):1:1(2:1)");
  }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  void expect(const std::string& text) {
    if (!take(text)) damaged("'" + text + "'");
  }

  void skip_group() {
    const std::size_t close = rest_.find(')');
    if (close == std::string_view::npos) damaged("a closing ')'");
    rest_.remove_prefix(close + 1);
  }

  std::int64_t number() {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) damaged("a number");
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  std::int64_t count() {
    const std::int64_t value = number();
    if (value == 0) damaged("a count of at least 1 before the text");
    return value;
  }

  std::string_view rest_;
  Location where_;
  ParaverHeader header_;
};

}  // namespace

ParaverHeader parse_paraver_header(std::string_view line, const Location& where) {
  if (line.starts_with("#Paraver") && line.find('\r') != std::string_view::npos) {
    throw Error(where, "the lines end in CR alone", "save the trace with LF or CRLF line ends");
  }
  return HeaderParser(line, where).parse();
}

}  // namespace loopcast::trace
