// The schema of a machine file, from the tables of its fields. Nothing is required, since a file
// may leave anything to what it extends, and null removes.
#include "common/suggest.hpp"
#include "platforms/fields.hpp"
#include "platforms/network_routes.hpp"
#include "platforms/topology.hpp"
#include "sim/schema/rules.hpp"

namespace loopcast::schema {
namespace {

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
  Json costs = mapping();
  costs["properties"] = {{"latency", time()}, {"hop_latency", time()}, {"bandwidth", rate()}};
  return mapping(costs);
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
      return choice({"back", "through"});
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
  for (const auto& [bit, word] :
       {std::pair{OrUnlimited, "unlimited"}, {OrAll, "all"}, {OrFull, "full"}}) {
    if ((field.rules & bit) != 0) rule["anyOf"].push_back(choice({word}));
  }
}

template <class Part>
Json part(std::span<const Field<Part>> fields) {
  Json rule = section();
  for (const FieldSpec& field : fields) add_field(rule, field.name, field);
  return rule;
}

}  // namespace

Json machine() {
  Json rule = part(machine_fields());
  rule["type"] = "object";
  Json caches = mapping(part(cache_fields()));
  caches["propertyNames"]["pattern"] = "^[A-Za-z][A-Za-z0-9_]*$";
  Json& keys = rule["properties"];
  keys["caches"] = described(or_null(caches), "the levels, by names such as L1");
  keys["tlb"] = described(part(tlb_fields()), "the last level of the TLB");
  keys["format"] = described({{"enum", {1, "1"}}}, "the version of the file format");
  keys["name"] = described(or_null(value()), "for the results");
  keys["description"] = described(or_null(value()), "for the reader");
  keys["extends"] = described(any_of({value(), Json{{"type", "object"}}}),
                              "the catalog machine or file into which this one merges");
  keys["sources"] = described(mapping(value()), "by path, where the figures come from");
  return rule;
}

}  // namespace loopcast::schema
