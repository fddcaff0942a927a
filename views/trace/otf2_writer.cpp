// OTF2, through libotf2: the anchor NAME.otf2, definitions in NAME.def and events in NAME/.
#include <otf2/otf2.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <numeric>
#include <utility>

#include "common/digest.hpp"
#include "common/text_file.hpp"
#include "views/trace/slices.hpp"
#include "views/trace/text_numbers.hpp"
#include "views/trace/writers.hpp"

namespace loopcast::trace {
namespace {

namespace fs = std::filesystem;
using Role = SliceKind::Role;

/// The library prints its errors, and returns success after some. This keeps the first instead.
class Errors {
 public:
  explicit Errors(std::string trace_path)
      : trace_path_(std::move(trace_path)), previous_(OTF2_Error_RegisterCallback(keep, this)) {}
  ~Errors() { OTF2_Error_RegisterCallback(previous_, nullptr); }
  Errors(const Errors&) = delete;
  Errors& operator=(const Errors&) = delete;

  bool any() const { return first_ > OTF2_SUCCESS; }

  void check(OTF2_ErrorCode code) {
    if (!any()) first_ = code;
    if (any()) throw cannot_write(trace_path_, OTF2_Error_GetDescription(first_));
  }

  template <class Handle>
  Handle* check(Handle* handle) {
    check(handle == nullptr ? OTF2_ERROR_INVALID : OTF2_SUCCESS);
    return handle;
  }

 private:
  static OTF2_ErrorCode keep(void* self, const char*, std::uint64_t, const char*,
                             OTF2_ErrorCode code, const char*, va_list) {
    auto& errors = *static_cast<Errors*>(self);
    if (!errors.any()) errors.first_ = code;
    return code;
  }

  std::string trace_path_;
  OTF2_ErrorCode first_ = OTF2_SUCCESS;
  OTF2_ErrorCallback previous_;
};

constexpr OTF2_FlushCallbacks always_flush{[](void*, OTF2_FileType, OTF2_LocationRef, void*,
                                              bool) -> OTF2_FlushType { return OTF2_FLUSH; },
                                           nullptr};

/// Refusing a second chunk makes the library flush the first; left alone it holds 128 MiB.
constexpr OTF2_MemoryCallbacks one_chunk{
    [](void*, OTF2_FileType, OTF2_LocationRef, void** chunk, std::uint64_t bytes) -> void* {
      return *chunk != nullptr ? nullptr : (*chunk = std::calloc(1, bytes));
    },
    [](void*, OTF2_FileType, OTF2_LocationRef, void** chunk, bool) {
      std::free(std::exchange(*chunk, nullptr));
    }};

std::pair<OTF2_RegionRole, OTF2_Paradigm> region_role(Role role) {
  switch (role) {
    case Role::Routine:
      return {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER};
    case Role::SerialLoop:
      return {OTF2_REGION_ROLE_LOOP, OTF2_PARADIGM_USER};
    case Role::ParallelLoop:
      return {OTF2_REGION_ROLE_LOOP, OTF2_PARADIGM_OPENMP};
    case Role::Synchronizing:
      return {OTF2_REGION_ROLE_BARRIER, OTF2_PARADIGM_OPENMP};
    case Role::ForkJoin:
      return {OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_OPENMP};
    case Role::Message:
      return {OTF2_REGION_ROLE_POINT2POINT, OTF2_PARADIGM_MPI};
    case Role::Running:
      break;
  }
  return {OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER};
}

/// There is one each of system node, metric class and parameter, all numbered 0.
class Archive : public SliceSink {
 public:
  Archive(const Staging& staging, const std::string& stem, Errors& errors)
      : errors_(errors),
        archive_(errors.check(OTF2_Archive_Open(
            staging.folder().c_str(), stem.c_str(), OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
            OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE))) {}

  ~Archive() override {
    // After a failed write, closing makes the library free its file buffer a second time.
    if (archive_ != nullptr && !errors_.any()) OTF2_Archive_Close(archive_);
  }
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;

  void write(Recording& recording) {
    errors_.check(OTF2_Archive_SetFlushCallbacks(archive_, &always_flush, nullptr));
    errors_.check(OTF2_Archive_SetMemoryCallbacks(archive_, &one_chunk, nullptr));
    errors_.check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_));
    errors_.check(OTF2_Archive_SetCreator(archive_, "loopcast " LOOPCAST_VERSION));
    errors_.check(OTF2_Archive_OpenEvtFiles(archive_));
    errors_.check(OTF2_Archive_OpenDefFiles(archive_));
    definitions_ = errors_.check(OTF2_Archive_GetGlobalDefWriter(archive_));
    define_run(recording);
    define_counters(recording.header().counters);
    play_slices(recording, *this);
    finish_thread();
    if (ranks_) define_ranks(recording.header().threads);
    errors_.check(OTF2_Archive_CloseEvtFiles(archive_));
    errors_.check(OTF2_Archive_CloseDefFiles(archive_));
    errors_.check(OTF2_Archive_Close(std::exchange(archive_, nullptr)));
  }

 private:
  void start_thread(int thread) override {
    finish_thread();
    thread_ = thread;
    events_ = errors_.check(OTF2_Archive_GetEvtWriter(archive_, thread));
    totals_.assign(types_.size(), OTF2_MetricValue{.unsigned_int = 0});
  }

  void open(std::int64_t time_ns, int kind) override {
    read_counters(time_ns);
    errors_.check(OTF2_EvtWriter_Enter(events_, nullptr, time_ns, kind));
  }

  void close(std::int64_t time_ns, int kind, std::span<const std::uint64_t> misses) override {
    for (std::size_t i = 0; i < misses.size(); ++i) totals_[i].unsigned_int += misses[i];
    read_counters(time_ns);
    errors_.check(OTF2_EvtWriter_Leave(events_, nullptr, time_ns, kind));
  }

  void decision(std::int64_t time_ns, std::string_view text) override {
    errors_.check(OTF2_EvtWriter_ParameterString(events_, nullptr, time_ns, 0, string(text)));
  }

  void message(const Message& message, bool sends) override {
    errors_.check(sends ? OTF2_EvtWriter_MpiSend(events_, nullptr, message.sent_ns, message.to, 0,
                                                 0, message.bytes)
                        : OTF2_EvtWriter_MpiRecv(events_, nullptr, message.received_ns,
                                                 message.from, 0, 0, message.bytes));
  }

  /// Communicator 0, in which rank i is location i.
  void define_ranks(int ranks) {
    std::vector<std::uint64_t> members(ranks);
    std::iota(members.begin(), members.end(), 0);
    const OTF2_StringRef name = string("MPI_COMM_WORLD");
    for (const OTF2_GroupRef group : {0, 1}) {
      errors_.check(OTF2_GlobalDefWriter_WriteGroup(
          definitions_, group, name,
          group == 0 ? OTF2_GROUP_TYPE_COMM_LOCATIONS : OTF2_GROUP_TYPE_COMM_GROUP,
          OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, ranks, members.data()));
    }
    errors_.check(OTF2_GlobalDefWriter_WriteComm(definitions_, 0, name, 1, OTF2_UNDEFINED_COMM,
                                                 OTF2_COMM_FLAG_NONE));
  }

  /// Tools that sum counters by region need a reading at every entry and exit.
  void read_counters(std::int64_t time_ns) {
    if (types_.empty()) return;
    errors_.check(OTF2_EvtWriter_Metric(events_, nullptr, time_ns, 0, types_.size(), types_.data(),
                                        totals_.data()));
  }

  void finish_thread() {
    if (events_ == nullptr) return;
    std::uint64_t count = 0;
    errors_.check(OTF2_EvtWriter_GetNumberOfEvents(events_, &count));
    errors_.check(OTF2_Archive_CloseEvtWriter(archive_, std::exchange(events_, nullptr)));
    // Readers expect each location's own definitions, even if there are none.
    errors_.check(OTF2_Archive_CloseDefWriter(
        archive_, errors_.check(OTF2_Archive_GetDefWriter(archive_, thread_))));
    errors_.check(OTF2_GlobalDefWriter_WriteLocation(
        definitions_, thread_, string("thread " + std::to_string(thread_ + 1)),
        OTF2_LOCATION_TYPE_CPU_THREAD, count, ranks_ ? thread_ : 0));
  }

  OTF2_StringRef string(std::string_view text) {
    return strings_.number(text, [&](std::uint32_t number) {
      errors_.check(
          OTF2_GlobalDefWriter_WriteString(definitions_, number, std::string(text).c_str()));
    });
  }

  void define_run(const Recording& recording) {
    errors_.check(OTF2_GlobalDefWriter_WriteClockProperties(
        definitions_, 1'000'000'000, 0, recording.duration_ns(), OTF2_UNDEFINED_TIMESTAMP));
    const OTF2_StringRef nothing = string("");
    const OTF2_StringRef node = string("node");
    errors_.check(OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions_, 0, node, node,
                                                           OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    ranks_ = recording.header().ranks;
    for (int process = 0; process < (ranks_ ? recording.header().threads : 1); ++process) {
      errors_.check(OTF2_GlobalDefWriter_WriteLocationGroup(
          definitions_, process, string(ranks_ ? "rank " + std::to_string(process) : "loopcast"),
          OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, OTF2_UNDEFINED_LOCATION_GROUP));
    }
    errors_.check(OTF2_GlobalDefWriter_WriteParameter(definitions_, 0, string("Policy decision"),
                                                      OTF2_PARAMETER_TYPE_STRING));
    OTF2_RegionRef region = 0;
    for (const SliceKind& kind : slice_kinds(recording.header())) {
      const auto [role, paradigm] = region_role(kind.role);
      const OTF2_StringRef name = string(kind.name);
      errors_.check(OTF2_GlobalDefWriter_WriteRegion(definitions_, region++, name, name, nothing,
                                                     role, paradigm, OTF2_REGION_FLAG_NONE,
                                                     string(kind.file), kind.line, kind.line));
    }
  }

  void define_counters(const std::vector<std::string>& caches) {
    if (caches.empty()) return;
    const OTF2_StringRef unit = string("#");
    std::vector<OTF2_MetricMemberRef> members;
    for (const std::string& cache : caches) {
      const OTF2_StringRef name = string(cache + "_misses");
      members.push_back(members.size());
      errors_.check(OTF2_GlobalDefWriter_WriteMetricMember(
          definitions_, members.back(), name, name, OTF2_METRIC_TYPE_OTHER,
          OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0, unit));
    }
    errors_.check(OTF2_GlobalDefWriter_WriteMetricClass(
        definitions_, 0, members.size(), members.data(), OTF2_METRIC_SYNCHRONOUS_STRICT,
        OTF2_RECORDER_KIND_CPU));
    types_.assign(caches.size(), OTF2_TYPE_UINT64);
  }

  Errors& errors_;
  OTF2_Archive* archive_;
  OTF2_GlobalDefWriter* definitions_ = nullptr;
  OTF2_EvtWriter* events_ = nullptr;
  int thread_ = 0;
  bool ranks_ = false;
  TextNumbers strings_{0};
  std::vector<OTF2_Type> types_;
  std::vector<OTF2_MetricValue> totals_;
};

/// The library puts a random identifier in the anchor and has no call to set it. A hash of the
/// definitions takes its place, so that the same run gives the same bytes.
void fix_identifier(const fs::path& stem_path, Errors& errors) {
  const std::string anchor = stem_path.string() + ".otf2";
  const std::unique_ptr<OTF2_Reader, decltype(&OTF2_Reader_Close)> reader(
      errors.check(OTF2_Reader_Open(anchor.c_str())), OTF2_Reader_Close);
  std::uint64_t random = 0;
  errors.check(OTF2_Reader_GetTraceId(reader.get(), &random));

  const std::uint64_t hash = short_digest_of(read_file(stem_path.string() + ".def"));
  std::string bytes = read_file(anchor);
  const std::size_t at = bytes.find(reinterpret_cast<const char*>(&random), 0, sizeof random);
  if (at == std::string::npos) return;
  std::memcpy(bytes.data() + at, &hash, sizeof hash);
  write_file(anchor, bytes);
}

bool holds_only_events(const fs::path& folder) {
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const std::string number = entry.path().stem();
    if (!entry.is_regular_file() || number.find_first_not_of("0123456789") != std::string::npos ||
        (entry.path().extension() != ".evt" && entry.path().extension() != ".def")) {
      return false;
    }
  }
  return !error;
}

}  // namespace

void write_otf2(Recording& recording, const Staging& staging, const std::string& stem) {
  Errors errors(staging.trace_path());
  Archive(staging, stem, errors).write(recording);
  fix_identifier(staging.folder() / stem, errors);
}

void check_otf2_folder(const std::string& trace_path, const std::string& folder) {
  const fs::path stem = fs::path(folder).filename();
  if (!trace_path.ends_with(".otf2") || stem == "." || stem == "..") {
    throw Error({trace_path}, "OTF2 tools cannot open a trace of this name",
                "give a name such as run.otf2, with the extension in lower case");
  }
  std::error_code ignored;
  if (!fs::exists(folder, ignored) || holds_only_events(folder)) return;
  throw Error({trace_path}, "the trace would replace " + folder + ", which is not part of one",
              "give the trace another name: NAME.otf2 comes with NAME.def and a folder NAME");
}

}  // namespace loopcast::trace
