// Writes what stands at file scope: records, variables, functions and the harness's tables.
#include "validation/native/c_program.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/digest.hpp"
#include "common/scratch_folder.hpp"
#include "validation/native/c_profiled.hpp"
#include "validation/native/c_sampled.hpp"
#include "workloads/ir/build.hpp"

namespace loopcast::native {
namespace {

using Storage = ir::Variable::Storage;

/// Free in every 64-bit Linux process, and aligned for any cache or TLB.
constexpr std::uint64_t arena_address = std::uint64_t{1} << 37;

constexpr std::string_view preamble = R"(#define _GNU_SOURCE
#include <complex.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include "harness.h"
#define LC_OWN __attribute__((visibility("hidden")))
)";

std::int64_t alignment_of(const ir::Program& program, const ir::Type& type) {
  if (type.is_array()) return alignment_of(program, *type.element);
  if (type.is_record()) return program.records[type.record].alignment;
  return std::max<std::int64_t>(1, type.bytes / (type.kind == ir::Type::Kind::Complex ? 2 : 1));
}

class ProgramWriter {
 public:
  ProgramWriter(const ir::Program& program, const Settings& settings, std::uint64_t line_bytes,
                Probes probes)
      : program_(program),
        settings_(settings),
        line_bytes_(line_bytes),
        probes_(probes),
        result_{.source = std::string(preamble),
                .facts = gather_facts(program, settings.instrumented)},
        c_(program, result_.facts, result_.objects),
        placer_(settings.placement, line_bytes) {
    statements_ = probes == Probes::Profile   ? make_profiled_writer(c_, settings)
                  : probes == Probes::Samples ? make_sampled_writer(c_, settings)
                                              : std::make_unique<StatementWriter>(c_, settings);
  }

  CProgram write() {
    records();
    variables();
    functions();
    tables();
    return std::move(result_);
  }

 private:
  void line(const std::string& text) { result_.source += text + '\n'; }

  void records() {
    const int count = static_cast<int>(program_.records.size());
    for (int id = 0; id < count; ++id) line(c_.record_name(id) + ";");
    std::vector<bool> done(count);
    for (int id = 0; id < count; ++id) record(id, done);
  }

  /// Padding and packing reproduce the offsets, whatever attributes led to them.
  void record(int id, std::vector<bool>& done) {
    if (done[id]) return;
    done[id] = true;
    const ir::Record& record = program_.records[id];
    if (record.fields.empty()) return;
    std::string fields;
    std::int64_t end = 0;
    bool packed = false;
    for (int at = 0; at < std::ssize(record.fields); ++at) {
      const ir::Field& field = record.fields[at];
      const ir::TypePtr element = ir::innermost_element(field.type);
      if (element->is_record()) this->record(element->record, done);
      const std::int64_t alignment = alignment_of(program_, *field.type);
      packed = packed || field.offset % alignment != 0 || alignment > record.alignment;
      if (field.offset - end >= alignment) {
        fields += fmt::format(" char lc_gap_{}[{}];", at, field.offset - end);
      }
      fields += " " + c_.declare(*field.type, c_.field_name(id, at)) + ";";
      end = field.offset + field.type->bytes;
    }
    line(fmt::format("{} {{{} }} __attribute__(({}aligned({})));", c_.record_name(id), fields,
                     packed ? "packed, " : "", record.alignment));
  }

  void variables() {
    // As the placement says, an array keeps its room even if the run never uses it.
    for (const Storage storage : {Storage::Static, Storage::Argument, Storage::Local}) {
      for (int id = 0; id < std::ssize(program_.variables); ++id) {
        if (program_.variables[id].storage == storage) variable(id);
      }
    }
    const ir::TypePtr& returned = program_.functions[program_.entry].result;
    if (returned->kind != ir::Type::Kind::Void) {
      result_.objects.push_back({.name = "the returned value", .type = returned});
      global(*returned, StatementWriter::record_name(-1), std::ssize(result_.objects) - 1);
    }
  }

  void variable(int id) {
    const ir::Variable& variable = program_.variables[id];
    const VariableFacts& facts = result_.facts.variables[id];
    const ir::Type& type = *variable.type;
    const std::string name = c_.variable_name(id);
    const bool has_room = variable.storage != Storage::Local && type.is_array() && type.bytes >= 0;
    const std::uint64_t offset = has_room ? placer_.place(variable.name, type.bytes) : 0;
    if (facts.recorded) global(type, StatementWriter::record_name(id), c_.object_of(id));
    if (!facts.used || facts.home == Home::Stack || facts.home == Home::Local) return;
    if (type.bytes < 0) {
      throw Error(program_.locate(variable.position),
                  fmt::format("the size of '{}' is not known", variable.name),
                  "declare it with its extents");
    }
    if (facts.home == Home::Constant) {
      return line(fmt::format("static const __typeof__({}) {} = {};", c_.declare(type), name,
                              c_.initializer(variable.initializer)));
    }
    if (variable.thread_private && variable.initializer) {
      line(fmt::format("LC_OWN {} = {};", c_.declare(type, name),
                       c_.initializer(variable.initializer)));
    }
    if (facts.home == Home::Global) {
      global(type, name, c_.object_of(id));
    } else {
      const std::uint64_t address = arena_address + offset;
      line(fmt::format("extern {} __attribute__((aligned({})));", c_.declare(type, name),
                       std::min<std::uint64_t>(address & -address, 32)));
      result_.symbols.push_back(fmt::format("-Wl,--defsym={}={:#x}", name, address));
      enrol(name, c_.object_of(id));
    }
    if (variable.thread_private) line(fmt::format("#pragma omp threadprivate({})", name));
    if (variable.values) result_.values.push_back(variable.values);
    if (variable.initializer && !variable.values) initialize(id);
  }

  void global(const ir::Type& type, const std::string& name, std::int64_t object) {
    line(fmt::format("LC_OWN {};", c_.declare(type, name)));
    enrol(name, object);
  }

  void enrol(const std::string& name, std::int64_t object) {
    initialization_ += fmt::format("  lc_register({0}, (void *)&{1}, sizeof {1});\n", object, name);
  }

  void initialize(int id) {
    const ir::Variable& variable = program_.variables[id];
    const std::string name = c_.variable_name(id);
    const ir::ExprPtr& value = variable.initializer;
    if (!variable.type->is_array()) {
      initialization_ += fmt::format("  {} = {};\n", name, c_.text(value));
    } else if (value->kind == ir::Expr::Kind::List && !value->operands.empty()) {
      // Only the leading elements: the rest are zero already, and may be very many.
      initialization_ += fmt::format(
          "  {{ static {0} = {1}; memcpy((void *){2}, (void *)lc_value, sizeof lc_value); }}\n",
          c_.declare(*variable.type->element, "lc_value[]"), c_.initializer(value), name);
    }
  }

  std::string heading(int id) {
    const ir::Function& function = program_.functions[id];
    c_.enter(id);
    std::string parameters;
    for (const int parameter : function.parameters) {
      if (!parameters.empty()) parameters += ", ";
      parameters += c_.declare(*program_.variables[parameter].type, c_.variable_name(parameter));
    }
    const std::string declarator =
        fmt::format("{}({})", c_.function_name(id), parameters.empty() ? "void" : parameters);
    return (id == program_.entry ? "LC_OWN LC_ENTRY " : "static ") +
           c_.declare(*function.result, declarator);
  }

  void functions() {
    for (const int id : result_.facts.functions) line(heading(id) + ";");
    for (const int id : result_.facts.functions) {
      line(statements_->line_of(program_.functions[id].position) + heading(id));
      // Under its new name, main no longer returns 0 by running off its end.
      const ir::Function& function = program_.functions[id];
      const bool is_main = function.name == "main" && function.result->is_integer();
      result_.source +=
          is_main ? "{" + statements_->body_of(id) + "return 0; }\n" : statements_->body_of(id);
    }
    line("#line 1 \"loopcast's driver\"");
    line(fmt::format("void lc_initialize(void) {{\n{}}}", initialization_));
    line(fmt::format("void lc_drive(void) {{ {}(); }}", c_.function_name(program_.driver)));
  }

  std::string object_row(const DataObject& object) const {
    const ir::TypePtr element = ir::innermost_element(object.type);
    const ir::Type* row = object.type.get();
    while (row->is_array() && row->element->is_array()) row = row->element.get();
    const std::int64_t columns =
        row == object.type.get() ? 0 : ir::integer_value(row->extent).value_or(0);
    const auto offset = settings_.placement.offset_bytes.find(object.name);
    const std::vector<Leaf> leaves = leaves_of(program_, *element);
    std::string runs;
    for (const Leaf& leaf : leaves) {
      runs +=
          fmt::format("{{{}, {}, {}, {:d}}}, ", leaf.offset, leaf.count, leaf.bytes, leaf.floating);
    }
    return fmt::format("  {{{}, {}, {}, {}u, {}{}{}0, {}, (const struct lc_leaf[]){{{}{{0}}}}}},",
                       std::max<std::int64_t>(element->bytes, 1), columns,
                       offset == settings_.placement.offset_bytes.end() ? 0 : offset->second,
                       short_digest_of(object.name), object.seeds_floats ? "LC_SEED_FLOATS | " : "",
                       object.seeds_integers ? "LC_SEED_INTEGERS | " : "",
                       object.has_values ? "LC_HAS_VALUES | " : "", leaves.size(), runs);
  }

  void tables() {
    line("const struct lc_object lc_objects[] = {");
    for (const DataObject& object : result_.objects) line(object_row(object));
    line("  {0}};");
    line(fmt::format("const struct lc_arena lc_arena = {{{:#x}, {}, {}, {}}};", arena_address,
                     placer_.end(), line_bytes_, settings_.placement.padding_bytes));
    line(fmt::format("const int lc_object_count = {}, lc_loop_count = {}, lc_scope_count = {};",
                     result_.objects.size(), program_.loop_count,
                     probes_ == Probes::Profile ? result_.facts.scopes.list.size() : 0));
    line(fmt::format("long lc_until[{}];", program_.loop_count + 1));
  }

  const ir::Program& program_;
  const Settings& settings_;
  std::uint64_t line_bytes_;
  Probes probes_;
  CProgram result_;
  ExpressionWriter c_;
  ArrayPlacer placer_;
  std::unique_ptr<StatementWriter> statements_;
  std::string initialization_;
};

}  // namespace

CProgram write_c(const ir::Program& program, const Settings& settings, std::uint64_t line_bytes,
                 Probes probes) {
  return ProgramWriter(program, settings, line_bytes, probes).write();
}

}  // namespace loopcast::native
