#include "workloads/pass/operations.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

#include "workloads/pass/accesses.hpp"
#include "workloads/pass/instructions.hpp"

namespace loopcast::pass {
namespace {

using Kind = probes::OperationKind;

/// A store is too long ago to hold up a load so many trips later.
constexpr int farthest_store = 4;

class Lister {
 public:
  Lister(probes::SiteDescription& site, const llvm::Loop* loop, llvm::ScalarEvolution& evolution,
         const probes::PassOptions& options, Origins& origins)
      : site_(site), loop_(loop), evolution_(evolution), options_(options), origins_(origins) {}

  void list(std::span<const CountedBlock> blocks) {
    for (const CountedBlock& counted : llvm::reverse(blocks)) find_running(*counted.block);
    for (const CountedBlock& counted : blocks) {
      part_ = counted.part;
      for (llvm::Instruction& one : *counted.block) add(one);
    }
    if (loop_ != nullptr) close_loop();
    link_stores();
  }

 private:
  struct Move {
    int operation = 0;
    Motion motion;
    const llvm::Value* object = nullptr;
  };

  /// The code generator turns subscripts that move evenly into running pointers.
  void find_running(llvm::BasicBlock& block) {
    if (loop_ == nullptr) return;
    for (llvm::Instruction& one : llvm::reverse(block)) {
      const auto only_moves = [&](llvm::User* user) {
        auto* const use = llvm::cast<llvm::Instruction>(user);
        const auto accesses = accesses_of(*use);
        return running_.contains(use) || !loop_->contains(use) ||
               (llvm::isa<llvm::PHINode>(use) && use->getParent() == loop_->getHeader()) ||
               use == loop_->getLatchCmpInst() ||
               (accesses.size() == 1 && accesses[0].address == &one);
      };
      if (!one.mayReadOrWriteMemory() && llvm::all_of(one.users(), only_moves) &&
          motion_of(&one, *loop_, evolution_))
        running_.insert(&one);
    }
  }

  int append(probes::Operation operation, llvm::ArrayRef<int> inputs) {
    operation.part = part_;
    std::size_t count = 0;
    for (const int input : inputs) {
      if (input >= 0 && count < operation.inputs.size()) operation.inputs[count++] = {input};
    }
    site_.operations.push_back(operation);
    return static_cast<int>(site_.operations.size()) - 1;
  }

  int result_of(const llvm::Value* value) const {
    const auto found = results_.find(value);
    return found == results_.end() ? -1 : found->second;
  }

  /// A gather takes its elements one by one, and puts them into a vector.
  int add_move(const llvm::Instruction& one, const Access& access, int last) {
    const probes::Reference& reference = access.reference;
    const int lanes = operation_on(access.address->getType(), Kind::Free).lanes;
    probes::Operation move{
        .kind = reference.writes != 0 ? Kind::Store : Kind::Load,
        .bytes = static_cast<std::uint16_t>(reference.bytes / reference.elements),
        .lanes = static_cast<std::uint16_t>(reference.elements),
        .count = static_cast<float>(lanes)};
    site_.parts[part_].accesses += lanes * reference.elements;
    if (!llvm::isa<llvm::MemIntrinsic>(one))
      site_.lanes = std::max(site_.lanes, lanes * reference.elements);
    const int stored = reference.writes != 0 ? result_of(one.getOperand(0)) : -1;
    const int made = append(move, {result_of(access.address), stored, last});
    if (access.gathers())
      return append({.kind = Kind::Logic, .count = static_cast<float>(lanes) / 2}, {made});
    const llvm::SCEV* const address = evolution_.getSCEV(access.address);
    const auto motion =
        loop_ != nullptr ? motion_of(access.address, *loop_, evolution_) : std::nullopt;
    if (motion && !motion->stride->isZero()) strides_.insert(motion->stride);
    (reference.writes != 0 ? stores_ : loads_)
        .push_back({made, motion.value_or(Motion{address, nullptr}),
                    llvm::getUnderlyingObject(access.address)});
    return made;
  }

  void add(llvm::Instruction& one) {
    if (running_.contains(&one)) return;
    llvm::SmallVector<int> inputs;
    for (const llvm::Value* operand : one.operand_values()) inputs.push_back(result_of(operand));
    const auto accesses = accesses_of(one);
    int last = -1;
    for (const Access& access : accesses) last = add_move(one, access, last);
    if (accesses.empty() || llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(one)) {
      const auto lowered = lower(one, options_.fuses);
      const bool multiplies_first =
          lowered[0].operation.kind == Kind::Multiply && lowered.size() > 1;
      const int addend = multiplies_first ? std::exchange(inputs[2], -1) : -1;
      for (Lowered piece : lowered) {
        piece.operation.name = origins_.text(piece.math);
        site_.parts[part_].flops += piece.flops;
        last = last < 0 ? append(piece.operation, inputs) : append(piece.operation, {last, addend});
      }
    }
    // What a call gives comes from code that is timed by itself.
    if (site_.operations[last].kind != Kind::Integer || !llvm::isa<llvm::CallBase>(one) ||
        llvm::isa<llvm::IntrinsicInst>(one))
      results_[&one] = last;
  }

  void close_loop() {
    for (const llvm::PHINode& phi : loop_->getHeader()->phis()) {
      const llvm::BasicBlock* const latch = loop_->getLoopLatch();
      const int next = latch != nullptr ? result_of(phi.getIncomingValueForBlock(latch)) : -1;
      if (result_of(&phi) >= 0) site_.operations[result_of(&phi)].inputs[0] = {next, 1};
    }
    part_ = 0;
    append({.kind = Kind::Integer, .count = static_cast<float>(std::max(strides_.size(), 1U))}, {});
    site_.lanes = std::min(site_.lanes, std::max(site_.iterations_per_trip, 1));
  }

  /// Lets each load wait for the store whose value it reads. Outside loops, a function that updates
  /// one or two numbers in place, as a generator does its seed, waits for its last call.
  void link_stores() {
    std::map<std::pair<const llvm::SCEV*, const llvm::SCEV*>, std::vector<int>> stores;
    for (const Move& store : stores_)
      stores[{store.motion.start, store.motion.stride}].push_back(store.operation);
    for (const Move& load : loads_) {
      const auto [start, stride] = load.motion;
      probes::Input& input = site_.operations[load.operation].inputs.back();
      if (const auto same = stores.find({start, stride}); same != stores.end()) {
        const auto later = llvm::lower_bound(same->second, load.operation);
        const bool stays = loop_ != nullptr
                               ? stride != nullptr && stride->isZero()
                               : stores.size() <= 2 &&
                                     llvm::isa<llvm::Argument, llvm::GlobalVariable>(load.object);
        if (stays) input = {same->second.back(), 1, 1};
        if (later != same->second.begin()) input = {later[-1], 0, 1};
      }
      const llvm::SCEV* ahead = start;
      for (std::int16_t distance = 1;
           stride != nullptr && input.operation < 0 && distance <= farthest_store; ++distance) {
        ahead = evolution_.getAddExpr(ahead, stride);
        if (const auto found = stores.find({ahead, stride});
            found != stores.end() && !stride->isZero())
          input = {found->second.back(), distance, 1};
      }
    }
  }

  probes::SiteDescription& site_;
  const llvm::Loop* loop_;
  llvm::ScalarEvolution& evolution_;
  const probes::PassOptions& options_;
  Origins& origins_;

  int part_ = 0;
  llvm::DenseSet<const llvm::Value*> running_;
  llvm::DenseMap<const llvm::Value*, int> results_;
  llvm::SmallPtrSet<const llvm::SCEV*, 4> strides_;
  std::vector<Move> loads_, stores_;
};

}  // namespace

void describe_operations(probes::SiteDescription& site, std::span<const CountedBlock> blocks,
                         const llvm::Loop* loop, llvm::ScalarEvolution& evolution,
                         const probes::PassOptions& options, Origins& origins) {
  site.vector_bytes = options.vector_bytes;
  Lister(site, loop, evolution, options, origins).list(blocks);
}

void describe_step(probes::SiteDescription& site, const Pass& pass, int bytes) {
  const auto words = static_cast<std::uint16_t>(std::max(bytes / 8, 1));
  probes::Part& part = site.parts.emplace_back();
  for (const int argument : {pass.reads, pass.also_reads}) {
    if (argument != Pass::no_argument)
      site.operations.push_back({.kind = Kind::Load, .lanes = words});
  }
  if (pass.writes != Pass::no_argument)
    site.operations.push_back({.kind = Kind::Store, .lanes = words});
  part.accesses = static_cast<int>(site.operations.size()) * words;
  part.flops = pass.length == Pass::Length::Product ? 2 : 0;
  site.operations.push_back({.kind = Kind::Library, .count = pass.instructions});
  site.operations.push_back({.kind = Kind::Surprise, .count = pass.surprises});
  site.lanes = words;
  site.vector_bytes = bytes;
}

}  // namespace loopcast::pass
