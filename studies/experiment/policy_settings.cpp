#include "studies/experiment/policy_settings.hpp"

#include "common/suggest.hpp"
#include "common/text.hpp"
#include "models/policy/schedule.hpp"
#include "platforms/machine_file.hpp"
#include "studies/experiment/knowledge_file.hpp"
#include "studies/experiment/loop_label.hpp"

namespace loopcast {
namespace {

using Name = const std::string&;
using Value = const Document&;

/// For the loop `label`, or with none for all loops.
LoopSettings& settings_for(Point& point, Name label, Value value) {
  if (label.empty()) return point.settings.all_loops;
  return point.settings.loops[labelled_loop(point, label, value.where).id];
}

void set_serialize(Point& point, Name label, Value value) {
  const std::vector<std::string_view> modes{"never", "profile", "dynamic", "guarded"};
  settings_for(point, label, value).serialize = modes[choice_of(value, "serialize", modes)];
}

void set_dependence_test(Point& point, Name label, Value value) {
  const std::vector<std::string_view> modes{"none", "always", "reuse"};
  settings_for(point, label, value).dependence_test =
      modes[choice_of(value, "dependence_test", modes)];
}

void set_base_machine(Point& point, Name /*name*/, Value value) {
  point.settings.base_machine =
      std::make_shared<const Machine>(read_machine(resolve_machine(value)));
}

void set_knowledge(Point& point, Name /*name*/, Value value) {
  adaptive::read_knowledge(point.settings.knowledge = value.as_path(), value.where);
}

}  // namespace

std::vector<SettingKind> with_policy_settings(std::vector<SettingKind> kinds) {
  const std::vector<SettingKind> own{
      {"serialize", "never, profile, dynamic, guarded",
       "The policy that runs a parallel loop serially where that is faster", Stage::Run,
       set_serialize, "never"},
      {"loops.LABEL.serialize", "as serialize",
       "The serialization policy of the parallel region around one loop", Stage::Run,
       set_serialize},
      {"base_machine", "as machine",
       "The machine on which `serialize` profiles the serial times, if not the simulated one",
       Stage::Run, set_base_machine},
      {"dependence_test", "none, always, reuse",
       "The run-time test that lets loops which write through an index array run in parallel",
       Stage::Run, set_dependence_test},
      {"loops.LABEL.dependence_test", "as dependence_test",
       "The run-time dependence test of one loop", Stage::Run, set_dependence_test},
      {"knowledge", "a file from `loopcast learn`",
       "The examples from which threads=learned chooses; without them it trains on the catalog",
       Stage::Run, set_knowledge},
  };
  kinds.insert(kinds.end(), own.begin(), own.end());
  return kinds;
}

std::string_view schedule_names() {
  static const std::string names = join(names_of(policy::schedule_kinds()), ", ");
  return names;
}

}  // namespace loopcast
