// A workload's parameters, and the expressions of them that its file may hold.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/document.hpp"
#include "workloads/ir/expr.hpp"

namespace loopcast {

class Params {
 public:
  /// Adds the parameter `setting.key`, or replaces its value.
  void set(Document setting);
  /// A name that expressions may use but that is no parameter, such as a macro.
  void add_constant(const std::string& name, std::string text);

  const std::vector<Document>& given() const { return given_.items; }
  /// Null if it is not given.
  const Document* find(const std::string& name) const { return given_.find(name); }
  /// Each value as it can stand in C: 1e6 as 1000000, and a sum in parentheses.
  std::map<std::string, std::string> as_c_text() const;

  /// The value of a scalar that holds a number or an expression, as a literal.
  ir::ExprPtr evaluate(const Document& scalar) const;
  std::int64_t integer(const Document& scalar) const;
  /// An integer from `least` to `most`.
  std::int64_t integer(const Document& scalar, std::int64_t least, std::int64_t most) const;
  /// The value for a C variable. It throws if `type` cannot hold it.
  ir::ExprPtr value_for(const Document& scalar, const ir::TypePtr& type) const;

 private:
  ir::ExprPtr evaluate(const std::string& text, const Location& where,
                       std::vector<std::string>& open) const;

  Document given_ = Document::map();
  std::map<std::string, std::string> constants_;
};

/// Whether a scalar anywhere below `node` has `name` as one of its words.
bool mentions(const Document& node, const std::string& name);

}  // namespace loopcast
