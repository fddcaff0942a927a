// The schema of a machine file, from the tables of its fields. Nothing is required, since a file
// may leave anything to what it extends, and null removes.
#include "common/suggest.hpp"
#include "platforms/fields.hpp"
#include "platforms/keys.hpp"
#include "platforms/network_routes.hpp"
#include "platforms/topology.hpp"
#include "studies/schema/rules.hpp"

namespace loopcast::schema {
namespace {

template <class Part>
Json part(std::span<const Field<Part>> fields);

/// A number, then a unit that the regular expression `unit` matches.
Json quantity(const std::string& unit, const char* example) {
  return {{"type", "string"},
          {"pattern", "^\\s*\\+?[0-9.][0-9._]*([eE][-+]?[0-9]+)?\\s*(" + unit + ")\\s*$"},
          {"examples", Json::array({example})}};
}

Json number(const char* type, const std::string& unit, const char* example) {
  return any_of({Json{{"type", type}, {"minimum", 0}}, quantity(unit, example)});
}

Json time() { return quantity("[A-Za-z\u00b5\u03bc]*[sScCdDnNhHeEyY]", "80 ns"); }
Json rate() { return quantity("[A-Za-z]+(\\s*/\\s*[A-Za-z]+|[pP][sS])", "12 GB/s"); }

Json structure(std::string_view name) {
  if (name.ends_with("links")) {
    Json link = list_of(value());
    link["minItems"] = 2;
    link["maxItems"] = 3;
    return list_of(link);
  }
  return mapping(part(size_class_fields()));
}

Json figure(const FieldSpec& field) {
  using enum FieldUnit;
  switch (field.unit) {
    case Text:
      break;
    case Flag:
      return any_of({Json{{"enum", {true, false, 0, 1, "0", "1"}}},
                     choice({"true", "false", "yes", "no", "on", "off"})});
    case Count:
      return number("integer", "|x[0-9a-fA-F]+", "8");
    case Number:
      return number("number", "|/.+", "1/5");
    case Size:
      return number("integer", "([kKmMgGtTpP][iI]?)?\\s*(B|[bB][yY][tT][eE][sS]?|[bB]its)?",
                    "32 KiB");
    case Time:
    case Cycles:
      return time();
    case Rate:
      return rate();
    case Frequency:
      return quantity("[kKmMgG]?[hH][zZ]", "2.4 GHz");
    case Curve:
      return any_of({time(), mapping(or_null(time()))});
    case WritePolicy:
    case Replacement:
      return choice(words_of(field.unit));
    case DomainTopology:
      return choice(names_of(topology_kinds()));
    case NetworkTopology:
      return choice(names_of(network_kinds()));
    case Structure:
      return structure(field.name);
  }
  return value();
}

Json section() {
  Json rule = mapping();
  rule["type"] = Json::array({"object", "null"});
  return rule;
}

void add_field(Json& parent, std::string_view path, const FieldSpec& field) {
  const std::size_t dot = path.find('.');
  Json& rule = parent["properties"][std::string(path.substr(0, dot))];
  if (dot != path.npos) {
    if (rule.is_null()) rule = section();
    return add_field(rule, path.substr(dot + 1), field);
  }
  rule = described(or_null(figure(field)), field.help);
  if (const auto word = word_for_zero(field); !word.empty())
    rule["anyOf"].push_back(choice({word}));
}

template <class Part>
Json part(std::span<const Field<Part>> fields) {
  Json rule = section();
  for (const FieldSpec& field : fields) add_field(rule, field.name, field);
  return rule;
}

Json machine_key_rule(const Key& key) {
  if (key.name == "extends") return any_of({value(), Json{{"type", "object"}}});
  if (key.name == "tlb") return part(tlb_fields());
  if (key.name != "caches") return rule_for(key);
  Json caches = mapping(part(cache_fields()));
  caches["propertyNames"]["pattern"] = "^[A-Za-z][A-Za-z0-9_]*$";
  return caches;
}

}  // namespace

Json machine() {
  Json rule = part(machine_fields());
  rule["type"] = "object";
  for (const Key& key : machine_file_keys)
    rule["properties"][std::string(key.name)] = described(or_null(machine_key_rule(key)), key.help);
  return rule;
}

}  // namespace loopcast::schema
