// A C file parsed by libclang, with OpenMP markers in place and parameters applied.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "workloads/c/cursor.hpp"
#include "workloads/c/front_end.hpp"
#include "workloads/c/source_text.hpp"

namespace loopcast::c {

/// The constructor does all the work. It parses the file again after each change to what clang is
/// given, since only a parse shows the headers, the declarations and the text of a `_Pragma`. From
/// then on it is only read. The `Source` must outlive it, and its cursors are valid while it lives.
class Unit {
 public:
  /// Throws at the first error that clang finds.
  explicit Unit(const Source& source);

  /// The declarations at file scope outside system headers, in order.
  const std::vector<CXCursor>& declarations() const { return declarations_; }
  /// What the text alone shows: its macros, and the parameters that have been applied to it.
  const Translation& found() const { return found_; }
  /// The text of each included file that is not a system header, by its name.
  const std::map<std::string, std::string>& headers() const { return headers_; }
  /// A note for each constant that overflows. clang wraps those in extents and enumerators itself.
  std::vector<std::string> overflows() const;
  /// The hidden macro or enumerator that `cursor` is a use of; or empty.
  std::string hidden_name(CXCursor cursor) const;
  bool holds_scop(CXCursor function) const;
  /// Inside a workload file, the line is that file's.
  Location locate(CXSourceLocation location) const;

 private:
  void parse();
  void collect_declarations();
  void note_macro(CXCursor definition);
  std::string macro_value(CXCursor definition) const;
  // Each of these returns whether it changed what clang is given.
  bool prepare_headers();
  bool define_undeclared_params();
  bool expand_pragma_operators();
  bool replace_constants();

  const Source& source_;
  std::map<std::string, PreparedText> files_;  ///< The user's, by clang's name for them.
  std::map<std::string, std::string> headers_;
  std::map<std::string, std::string> defined_params_;
  std::string pragma_definitions_;
  Translation found_;
  std::vector<CXCursor> hidden_macros_;
  std::vector<CXCursor> declarations_;
  std::unique_ptr<void, void (*)(CXIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit_;
};

}  // namespace loopcast::c
