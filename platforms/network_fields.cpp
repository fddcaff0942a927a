#include "platforms/network_fields.hpp"

#include <algorithm>

#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "platforms/fields.hpp"

namespace loopcast {
namespace {

const Field<SizeClass> size_fields[] = {
    {{"latency", FieldUnit::Time, 0, "an empty message, one way"},
     [](SizeClass& part) -> FieldSlot { return &part.latency_s; }},
    {{"hop_latency", FieldUnit::Time, 0, "added for each further switch"},
     [](SizeClass& part) -> FieldSlot { return &part.hop_latency_s; }},
    {{"bandwidth", FieldUnit::Rate, 0, "one link, each way"},
     [](SizeClass& part) -> FieldSlot { return &part.bytes_per_s; }},
};
const FieldSpec& link_bandwidth = size_fields[2];

}  // namespace

std::span<const Field<SizeClass>> size_class_fields() { return size_fields; }

void read_structure(const Document& value, const std::string& path, double clock_hz,
                    std::vector<SizeClass>& sizes) {
  for (const Document& entry : value.as_map()) {
    entry.allow_keys(names_of(size_fields));
    SizeClass& size = sizes.emplace_back();
    size.from_bytes = parse_size(entry.key, entry.where);
    for (const auto& field : size_fields) {
      if (const Document* figure = entry.find(field.name)) {
        read_field(field, *figure, path + "." + figure->key, clock_hz, field.slot(size));
      }
    }
  }
  std::ranges::stable_sort(sizes, {}, &SizeClass::from_bytes);
}

void read_structure(const Document& value, const std::string& path, double clock_hz,
                    std::vector<GraphLink>& links) {
  for (const Document& entry : value.as_list()) {
    const auto& parts = entry.items;
    if (entry.kind != Document::Kind::List || parts.size() < 2 || parts.size() > 3) {
      throw Error(entry.where, "a link needs two ends",
                  "write [0, a] for node 0 and switch a, or [a, b, 1 GB/s]");
    }
    links.push_back({parts[0].as_text(), parts[1].as_text()});
    if (parts.size() == 3) {
      read_field(link_bandwidth, parts[2], path, clock_hz, &links.back().bytes_per_s);
    }
  }
}

Document write_structure(const std::vector<SizeClass>& sizes, double clock_hz) {
  Document mapping;
  for (SizeClass size : sizes) {
    Document& entry = mapping.set(format_exact_size(size.from_bytes), Document::map());
    for (const auto& field : size_fields) {
      const FieldSlot slot = field.slot(size);
      if (*std::get<double*>(slot) > 0) entry.set(field.name, write_field(field, clock_hz, slot));
    }
  }
  return mapping;
}

Document write_structure(const std::vector<GraphLink>& links, double clock_hz) {
  Document list = links.empty() ? Document{} : Document::list();
  for (GraphLink link : links) {
    Document& entry = list.items.emplace_back(Document::list());
    entry.items = {Document::scalar(link.from), Document::scalar(link.to)};
    if (link.bytes_per_s > 0) {
      entry.items.push_back(write_field(link_bandwidth, clock_hz, &link.bytes_per_s));
    }
  }
  return list;
}

}  // namespace loopcast
