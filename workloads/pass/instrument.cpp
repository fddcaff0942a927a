#include "workloads/pass/instrument.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <functional>
#include <list>
#include <map>
#include <tuple>

#include "workloads/pass/counting_copy.hpp"
#include "workloads/pass/emitter.hpp"
#include "workloads/pass/library_passes.hpp"
#include "workloads/probes/protocol.hpp"

namespace loopcast::pass {
namespace {

using probes::Probe;

/// More addresses at a time would not stay in registers until their probe.
constexpr int most_addresses = 12;

bool forks(const llvm::Instruction& instruction) {
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call != nullptr && call->getCalledOperand()->getName() == "__kmpc_fork_call";
}

llvm::StringRef callee_of(const llvm::Instruction& instruction) {
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || call->isIndirectCall()) return "";
  const llvm::StringRef name = call->getCalledOperand()->getName();
  return name.starts_with("__kmpc_fork_") ? call->getArgOperand(2)->getName() : name;
}

/// Emitting splits blocks, which spoils the analyses. So all is first planned, as a list of steps.
class Instrumenter {
 public:
  Instrumenter(llvm::Function& function, const Analyses& analyses,
               const probes::PassOptions& options, Origins& origins)
      : function_(function),
        analyses_(analyses),
        options_(options),
        origins_(origins),
        sites_(lay_out(function, analyses, options, origins, described_)),
        expander_(analyses.evolution, "", false) {
    described_.words = probes::FrameWords;
    for (probes::SiteDescription& site : described_.sites) give_counters(site);
    llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> edges;
    llvm::FindFunctionBackedges(function, edges);
    for (const auto& edge : edges) starts_.insert(edge.second);
    starts_.insert(&function.getEntryBlock());
  }

  probes::Function run(std::uint64_t key,
                       const llvm::SmallPtrSetImpl<llvm::BasicBlock*>& spinning) {
    for (site_ = 0; site_ < std::ssize(sites_); ++site_) {
      if (sites_[site_].streams) continue;
      plan_copy(spinning);
      for (const CountedBlock& counted : sites_[site_].blocks)
        plan_block(counted, !spinning.contains(counted.block));
    }
    for (site_ = 1; site_ < std::ssize(sites_); ++site_) plan_entry(sites_[site_]);
    for (llvm::BasicBlock& block : function_) {
      llvm::Instruction* const end = block.getTerminator();
      if (!described_.calls.empty() && llvm::isa<llvm::ReturnInst>(end) &&
          block.getTerminatingMustTailCall() == nullptr)
        steps_.emplace_back([=](Emitter& out) { out.restore_link(end); });
    }
    expander_.clear();
    Emitter out(function_, key);
    for (CountingCopy& copy : copies_) copy.insert(out);
    for (const auto& step : steps_) step(out);
    for (CountingCopy& copy : copies_) copy.reconnect();
    return std::move(described_);
  }

 private:
  int take_words(int count) { return std::exchange(described_.words, described_.words + count); }
  void give_counters(probes::SiteDescription& site) {
    site.counters = take_words(static_cast<int>(site.parts.size()) + 2);
  }
  llvm::Value* number(std::int64_t value) const {
    return llvm::ConstantInt::get(llvm::Type::getInt64Ty(function_.getContext()), value);
  }

  void count(llvm::Instruction* at, int word, llvm::Value* amount = nullptr) {
    steps_.emplace_back([=](Emitter& out) { out.count(at, word, amount); });
  }

  /// Of the references and the payload that have been gathered since the last.
  void probe(llvm::Instruction* at, Probe made, llvm::Value* work) {
    made.words = words_;
    made.first_reference = first_reference_;
    made.references = static_cast<int>(described_.references.size()) - first_reference_;
    first_reference_ += made.references;
    const int index = static_cast<int>(described_.probes.size());
    if (index == probes::most_probes)
      function_.getContext().emitError("'" + function_.getName() + "' is too long to simulate");
    described_.probes.push_back(made);
    steps_.emplace_back(
        [=, payload = std::move(payload_)](Emitter& out) { out.probe(at, index, payload, work); });
    payload_.clear();
    word_of_.clear();
    words_ = 1;
  }

  int add_to_payload(llvm::Value* value) {
    payload_.push_back(value);
    const auto* const vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
    return std::exchange(
        words_, words_ + (vector != nullptr ? static_cast<int>(vector->getNumElements()) : 1));
  }

  /// Accesses at constant distances from one address share its word.
  void gather(Access access, llvm::Instruction& at) {
    classify(access, function_, sites_[site_].loop,
             std::max(described_.sites[site_].iterations_per_trip, 1), analyses_.evolution);
    probes::Reference& reference = access.reference;
    if (access.gathers()) {
      llvm::IRBuilder<> builder(&at);
      llvm::Value* const none = llvm::Constant::getNullValue(access.address->getType());
      for (reference.word = add_to_payload(builder.CreateSelect(access.mask, access.address, none));
           reference.word < words_; ++reference.word)
        described_.references.push_back(reference);
      return;
    }
    llvm::APInt offset(64, 0);
    llvm::Value* base =
        access.address->stripAndAccumulateConstantOffsets(function_.getDataLayout(), offset, true);
    reference.offset = offset.isSignedIntN(31) ? static_cast<int>(offset.getSExtValue()) : 0;
    if (!offset.isSignedIntN(31)) base = access.address;
    if (!word_of_.contains(base)) word_of_[base] = add_to_payload(base);
    reference.word = word_of_[base];
    described_.references.push_back(reference);
  }

  /// Ends the accesses so far. `decides` is what a branch predictor has to foretell there.
  void flush(llvm::Instruction* at, llvm::Value* decides = nullptr) {
    if (payload_.empty() && decides == nullptr && work_ == nullptr) return;
    Probe made{.site = site_};
    if (decides != nullptr) {
      made.kind = decides->getType()->isIntegerTy(1) ? Probe::Kind::Branch : Probe::Kind::Jump;
      add_to_payload(decides);
      ++described_.sites[site_].parts[part_].branches;
    }
    probe(at, made, std::exchange(work_, nullptr));
  }

  llvm::Value* decision_of(llvm::Instruction& end) const {
    const SiteLayout& site = sites_[site_];
    if (site.trips != nullptr && end.getParent() == site.loop->getLoopLatch()) return nullptr;
    const bool chooses = llvm::isa<llvm::SwitchInst, llvm::IndirectBrInst>(end) ||
                         (llvm::isa<llvm::BranchInst>(end) && end.getNumSuccessors() > 1);
    return chooses ? end.getOperand(0) : nullptr;
  }

  int work_of_trip() const {
    const probes::SiteDescription& site = described_.sites[site_];
    int others = 0;
    for (const probes::Part& part : site.parts) others += part.accesses;
    const int own = site.parts[0].accesses;
    return 1 + own + (site_ == 0 ? std::min(others - own, 64) : others - own) / 2;
  }

  void plan_copy(const llvm::SmallPtrSetImpl<llvm::BasicBlock*>& spinning) {
    const SiteLayout& site = sites_[site_];
    const auto stands_in_the_way = [&](const CountedBlock& counted) {
      return spinning.contains(counted.block) || llvm::any_of(*counted.block, needs_link) ||
             (starts_.contains(counted.block) && counted.block != site.loop->getHeader());
    };
    if (site.loop == nullptr || !CountingCopy::suits(*site.loop) ||
        llvm::any_of(site.blocks, stands_in_the_way))
      return;
    const int counters = described_.sites[site_].counters;
    CountingCopy& copy = copies_.emplace_back(*site.loop, work_of_trip(), counters + 1);
    for (const auto& [block, part] : site.blocks) {
      if (part > 0) copy.count(&*block->getFirstInsertionPt(), counters + 1 + part);
    }
  }

  void plan_block(const CountedBlock& counted, bool probed) {
    llvm::BasicBlock& block = *counted.block;
    part_ = counted.part;
    const probes::SiteDescription& site = described_.sites[site_];
    if (part_ > 0 || &block == sites_[site_].blocks.front().block) {
      llvm::Instruction* const first = block.isEntryBlock() ? &*block.getFirstNonPHIOrDbgOrAlloca()
                                                            : &*block.getFirstInsertionPt();
      count(first, site.counters + 1 + part_);
    }
    // Each way back in the code passes one of these, so that a turn can always end.
    if (probed && starts_.contains(&block)) work_ = number(work_of_trip());
    for (llvm::Instruction* one : llvm::to_vector(llvm::make_pointer_range(block))) {
      if (needs_link(*one)) plan_call(llvm::cast<llvm::CallBase>(*one), probed);
      if (!probed) continue;
      for (const Access& access : accesses_of(*one)) {
        if (words_ > most_addresses) flush(one);
        if (access.reference.writes != 0 && (one->isAtomic() || one->isVolatile()))
          plan_shared_write(*one, access);
        gather(access, *one);
      }
    }
    if (probed && block.getTerminatingMustTailCall() == nullptr)
      flush(block.getTerminator(), decision_of(*block.getTerminator()));
  }

  void plan_shared_write(llvm::Instruction& write, const Access& access) {
    const bool is_flag =
        !llvm::isa<llvm::StoreInst>(write) || !write.getOperand(0)->getType()->isFPOrFPVectorTy();
    if (is_flag) {
      plan_link(write);
      steps_.emplace_back([&write](Emitter& out) { out.publish(&write); });
    }
    if (!access.reads) return;
    const int word = described_.updates.emplace_back(probes::Update{site_, take_words(2)}).word;
    steps_.emplace_back([&write, word, address = access.address](Emitter& out) {
      out.note_update(&write, word, address);
    });
  }

  /// The copies that unrolling has made of a call share a link, and so their callee's frame.
  int plan_link(llvm::Instruction& at) {
    const llvm::DILocation* const location = at.getDebugLoc();
    const auto [entry, added] =
        links_.try_emplace({site_, location, callee_of(at)}, described_.words);
    const int word = entry->second;
    steps_.emplace_back([&at, word](Emitter& out) { out.link(&at, word); });
    if (!added) return word;
    take_words(probes::LinkWords);
    described_.calls.push_back({.word = word,
                                .site = site_,
                                .loop = origins_.loop_under(location),
                                .place = origins_.place(location),
                                .callee = origins_.text(callee_of(at)),
                                .forks = forks(at) ? 1 : 0,
                                .caller = origins_.caller(location)});
    return word;
  }

  void plan_call(llvm::CallBase& call, bool probed) {
    if (probed) flush(&call, call.isIndirectCall() ? call.getCalledOperand() : nullptr);
    const std::optional<Pass> pass = pass_of(call);
    // What a call allocates can be passed over only once it is there.
    const bool after = pass && !call.isTerminator() && !call.isMustTailCall() &&
                       (pass->writes == Pass::result || pass->length == Pass::Length::Elements);
    if (pass && !after && pass->writes != Pass::result) plan_pass(call, *pass, &call);
    const int word = plan_link(call);
    if (after) plan_pass(call, *pass, call.getNextNode());
    const auto* const callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
    if ((callee == nullptr || callee->isDeclarationForLinker()) && !call.isMustTailCall() &&
        callee_cost(call).kind == CalleeCost::Kind::Unknown &&
        !llvm::isa<llvm::IntrinsicInst>(call))
      steps_.emplace_back([&call, word](Emitter& out) { out.time_if_foreign(call, word); });
  }

  /// The optimizer turns some loops into such calls, which then stand for them.
  void plan_pass(llvm::CallBase& call, const Pass& pass, llvm::Instruction* at) {
    const int around = origins_.loop_around(call.getDebugLoc());
    probes::SiteDescription site{.parent = site_,
                                 .loop = around == described_.sites[site_].loop ? -1 : around,
                                 .place = origins_.place(call.getDebugLoc()),
                                 .iterations_per_trip = 0,
                                 .countable = true};
    describe_step(site, pass, step_bytes(pass, options_.library_bytes));
    give_counters(site);
    llvm::IRBuilder<> builder(at);
    for (llvm::Value* value :
         pass_payload(builder, call, pass, options_.library_bytes, described_.references))
      add_to_payload(value);
    described_.sites.push_back(std::move(site));
    count(at, described_.sites.back().counters);
    probe_streams(at, static_cast<int>(described_.sites.size()) - 1, 1);
  }

  /// The payload starts with the trips.
  void probe_streams(llvm::Instruction* at, int site, int copies) {
    const int work =
        1 + (static_cast<int>(described_.references.size()) - first_reference_) * copies;
    llvm::Value* const trips = payload_.front();
    count(at, described_.sites[site].counters + 1, trips);
    probe(at, {.kind = Probe::Kind::Loop, .site = site, .work = work, .copies = copies},
          llvm::IRBuilder<>(at).CreateMul(trips, number(work)));
  }

  void plan_entry(const SiteLayout& site) {
    if (site.loop->getLoopPreheader() == nullptr) return;
    llvm::Instruction* const at = site.loop->getLoopPreheader()->getTerminator();
    const auto compute = [&](const llvm::SCEV* value) {
      return add_to_payload(expander_.expandCodeFor(value, value->getType(), at));
    };
    count(at, described_.sites[site_].counters);
    if (site.trips == nullptr) return;
    compute(site.trips);
    if (!site.streams) return probe(at, {.kind = Probe::Kind::Loop, .site = site_}, nullptr);
    for (Stream stream : *site.streams) {
      stream.reference.word = compute(stream.motion.start);
      compute(stream.motion.stride);
      described_.references.push_back(stream.reference);
    }
    probe_streams(at, site_, site.copies);
  }

  llvm::Function& function_;
  const Analyses& analyses_;
  const probes::PassOptions& options_;
  Origins& origins_;
  probes::Function described_;
  std::vector<SiteLayout> sites_;
  llvm::SCEVExpander expander_;
  llvm::DenseSet<const llvm::BasicBlock*> starts_;
  std::map<std::tuple<int, const llvm::DILocation*, llvm::StringRef>, int> links_;
  std::vector<std::function<void(Emitter&)>> steps_;
  std::list<CountingCopy> copies_;

  // Of the probe that is being gathered.
  int site_ = 0, part_ = 0;
  int first_reference_ = 0, words_ = 1;
  std::vector<llvm::Value*> payload_;
  llvm::DenseMap<const llvm::Value*, int> word_of_;
  llvm::Value* work_ = nullptr;
};

}  // namespace

probes::Function instrument(llvm::Function& function, std::uint64_t key, const Analyses& analyses,
                            const llvm::SmallPtrSetImpl<llvm::BasicBlock*>& spinning,
                            const probes::PassOptions& options, Origins& origins) {
  return Instrumenter(function, analyses, options, origins).run(key, spinning);
}

}  // namespace loopcast::pass
