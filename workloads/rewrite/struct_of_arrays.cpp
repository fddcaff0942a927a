#include "workloads/rewrite/struct_of_arrays.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "common/text.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::rewrite {
namespace {

/// The text has a use that cannot be rewritten.
struct Unsuited : std::exception {};

void require(bool holds) {
  if (!holds) throw Unsuited();
}

/// As in `double pos[3]`.
struct FieldText {
  std::string name, type, extents;
};

class StructSplitter {
 public:
  StructSplitter(const Editor& editor, int array)
      : editor_(editor),
        program_(editor.program),
        record_(*element_record(program_, program_.variables[array])) {}

  Edits split() {
    // Whatever may be the same array has the same elements, so all such variables change together.
    for (const ir::Variable& variable : program_.variables) {
      if (element_record(program_, variable) != &record_) continue;
      require(variable.storage != ir::Variable::Storage::Argument);
      if (variable.made_up) continue;
      names_.insert(variable.name);
      declarations_[found(editor_.find(variable.position))] = &variable;
    }
    for (const ir::Variable& variable : program_.variables)
      require(!names_.contains(variable.name) || element_record(program_, variable) == &record_);
    read_fields();
    std::set<std::size_t> uses;
    for (const std::string& name : names_) {
      for (const std::size_t token : editor_.mentions(name, 0, editor_.size())) uses.insert(token);
      for (const FieldText& field : fields_)
        require(editor_.mentions(name + '_' + field.name, 0, editor_.size()).empty());
    }
    for (const std::size_t token : uses) {
      if (token < replaced_until_) continue;
      require(!editor_.is_directive(token));
      declarations_.contains(token) ? declare(token) : use(token);
    }
    return edits_;
  }

 private:
  static std::size_t found(const Tokens::Place& place) {
    require(place.has_value());
    return *place;
  }
  std::string_view at(std::size_t token) const { return editor_.at(token); }
  std::string text(std::size_t first, std::size_t after) const {
    return std::string(editor_.between(first, after));
  }
  std::size_t after_subscripts(std::size_t token) const {
    while (at(token) == "[") token = found(editor_.after_brackets(token));
    return token;
  }
  void replace(std::size_t first, std::size_t after, std::string with) {
    edits_.push_back(editor_.replace(first, after, std::move(with)));
    replaced_until_ = after;
  }
  std::string for_each_field(std::string_view separator,
                             const std::function<std::string(const FieldText&)>& write) const {
    std::vector<std::string> parts;
    std::ranges::transform(fields_, std::back_inserter(parts), write);
    return join(parts, separator);
  }

  /// From the struct's own definition, so that typedefs and macros stay as they are.
  void read_fields() {
    for (std::size_t open = 0; open < editor_.size() && fields_.empty(); ++open) {
      if (at(open) != "{" || (at(open - 1) != "struct" && at(open - 2) != "struct")) continue;
      std::vector<FieldText> fields;
      std::string type;
      for (std::size_t token = open + 1; is_word(at(token));) {
        std::size_t name = token;
        while (is_word(at(name + 1))) ++name;
        if (name > token) type = text(token, name);
        const std::size_t after = after_subscripts(name + 1);
        fields.push_back({std::string(at(name)), type, text(name + 1, after)});
        token = at(after) == "," || at(after) == ";" ? after + 1 : after;
      }
      if (std::ranges::equal(fields, record_.fields, {}, &FieldText::name, &ir::Field::name))
        fields_ = std::move(fields);
    }
    std::set<std::string_view> picked;
    for (std::size_t token = 0; token < editor_.size(); ++token) {
      if (at(token - 1) == "." && at(token - 2) == "]") picked.insert(at(token));
    }
    std::erase_if(fields_, [&](const FieldText& field) { return !picked.contains(field.name); });
    require(!fields_.empty());
  }

  /// The number of elements that `[cast] malloc(...)` or `calloc(...)` from `token` to a `;` makes.
  std::string allocated(std::size_t token, std::size_t& after) const {
    if (at(token) == "(") token = found(editor_.after_brackets(token));
    require(at(token) == "malloc" || at(token) == "calloc");
    after = found(editor_.after_brackets(token + 1));
    require(at(after) == ";");
    const std::size_t first = token + 2, close = after - 1;
    const std::vector<std::size_t> sizes = editor_.mentions("sizeof", first, close);
    require(sizes.size() == 1);
    const std::size_t size = sizes[0], past = at(size + 1) == "("
                                                  ? found(editor_.after_brackets(size + 1))
                                                  : size + 3;
    const bool is_last = past == close;
    const std::string_view joint = at(is_last ? size - 1 : past);
    require((is_last || size == first) && joint == (at(token) == "malloc" ? "*" : ","));
    const std::size_t from = is_last ? first : past + 1, to = is_last ? size - 1 : close;
    return to == from + 1 || editor_.after_brackets(from) == to ? text(from, to)
                                                                : '(' + text(from, to) + ')';
  }

  std::string allocation(std::size_t token, const std::string& count,
                         const std::string& name) const {
    const bool zeroes =
        at(at(token) == "(" ? found(editor_.after_brackets(token)) : token) == "calloc";
    return (zeroes ? "calloc(" + count + ", " : "malloc(" + count + " * ") + "sizeof *" + name +
           ')';
  }

  void declare(std::size_t name) {
    const ir::Variable& variable = *declarations_.at(name);
    const bool is_parameter = variable.storage == ir::Variable::Storage::Parameter;
    std::size_t first = name;
    while (is_word(at(first - 1)) || at(first - 1) == "*") --first;
    require(first < name && (is_parameter || (at(first - 1) != "," && at(first) != "*")));
    std::string qualifiers, star;
    for (std::size_t token = first; token < name; ++token) {
      if (at(token) == "*" || !star.empty()) {
        star += std::string(at(token)) + (is_word(at(token)) ? " " : "");
      } else if (at(token) == "static" || at(token) == "const" || at(token) == "volatile") {
        qualifiers += std::string(at(token)) + ' ';
      }
    }
    std::size_t after = after_subscripts(name + 1);
    const std::size_t value = after + 1;
    const std::string extents = text(name + 1, after);
    const std::string count = at(after) == "=" ? allocated(value, after) : "";
    require(is_parameter || at(after) == ";");
    const std::string separator = is_parameter ? ", " : ';' + editor_.new_line(first);
    replace(first, after, for_each_field(separator, [&](const FieldText& field) {
              const std::string own = variable.name + '_' + field.name;
              const bool nests = !star.empty() && !field.extents.empty();
              return qualifiers + field.type + ' ' +
                     (nests ? '(' + star + own + ')' : star + own + extents) + field.extents +
                     (count.empty() ? "" : " = " + allocation(value, count, own));
            }));
  }

  void use(std::size_t token) {
    const std::string name(at(token));
    const auto own = [&](const FieldText& field) { return name + '_' + field.name; };
    const std::string next_statement = ';' + editor_.new_line(token);
    if (at(token + 1) == "[") {
      const std::size_t dot = after_subscripts(token + 1);
      require(at(dot) == "." && (at(token - 1) != "&" || at(token - 2) == "&"));
      edits_.push_back(editor_.replace(token, token + 1, name + '_' + std::string(at(dot + 1))));
      edits_.push_back(editor_.replace(dot, dot + 2, ""));
    } else if (at(token + 1) == "=" && editor_.starts_statement(token)) {
      std::size_t after = 0;
      const std::string count = allocated(token + 2, after);
      replace(token, after, for_each_field(next_statement, [&](const FieldText& field) {
                return own(field) + " = " + allocation(token + 2, count, own(field));
              }));
    } else if (at(token - 2) == "free" && at(token + 2) == ";" &&
               editor_.starts_statement(token - 2)) {
      replace(token - 2, token + 2, for_each_field(next_statement, [&](const FieldText& field) {
                return "free(" + own(field) + ')';
              }));
    } else if (at(token - 1) == "!") {
      replace(token, token + 1, '(' + for_each_field(" && ", own) + ')');
    } else {
      require(is_passed(token));
      replace(token, token + 1, for_each_field(", ", own));
    }
  }

  /// Whether it is a whole argument of one of the file's functions, for a parameter that changes.
  bool is_passed(std::size_t token) const {
    const auto passes_it = [&](const ir::Expr& call) {
      if (call.kind != ir::Expr::Kind::Call) return false;
      const std::vector<int>& parameters = program_.functions[call.id].parameters;
      for (std::size_t at = 0; at < std::min(call.operands.size(), parameters.size()); ++at) {
        const ir::ExprPtr& argument = ir::without_casts(call.operands[at]);
        if (argument->kind == ir::Expr::Kind::Variable && editor_.find(argument->position) == token)
          return element_record(program_, program_.variables[parameters[at]]) == &record_;
      }
      return false;
    };
    return std::ranges::any_of(program_.functions, [&](const ir::Function& function) {
      return ir::any_expr(function.body, passes_it);
    });
  }

  const Editor& editor_;
  const ir::Program& program_;
  const ir::Record& record_;
  std::set<std::string> names_;
  std::map<std::size_t, const ir::Variable*> declarations_;  ///< By the token of the name.
  std::vector<FieldText> fields_;                            ///< Those that are used.
  Edits edits_;
  std::size_t replaced_until_ = 0;
};

}  // namespace

const ir::Record* element_record(const ir::Program& program, const ir::Variable& variable) {
  if (!variable.type->element) return nullptr;
  const ir::TypePtr element = ir::innermost_element(variable.type->element);
  if (!element->is_record() || program.records[element->record].is_union) return nullptr;
  return &program.records[element->record];
}

Edits struct_of_arrays(const Editor& editor, int array) try {
  return StructSplitter(editor, array).split();
} catch (const Unsuited&) {
  return {};
}

}  // namespace loopcast::rewrite
