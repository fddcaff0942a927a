#include "workloads/pass/accesses.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <algorithm>

namespace loopcast::pass {
namespace {

constexpr const char* step_tag = "loopcast.step";
/// The code generator turns a `memcpy` of up to so many bytes into moves.
constexpr std::uint64_t most_moved_bytes = 128;
constexpr int most_copies = 16;
/// In instructions, each of which feeds the next.
constexpr int longest_address = 8;

Access make_access(const llvm::Instruction& at, llvm::Value* address, llvm::Type* type,
                   llvm::MaybeAlign alignment, bool writes) {
  const auto* const vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const bool gathers = address->getType()->isVectorTy();
  const auto bytes = at.getDataLayout().getTypeStoreSize(gathers ? type->getScalarType() : type);
  return {.address = address,
          .reference = {.bytes = static_cast<int>(bytes),
                        .elements = vector != nullptr && !gathers
                                        ? static_cast<int>(vector->getNumElements())
                                        : 1,
                        .writes = writes,
                        .unaligned = !gathers && alignment.valueOrOne().value() < bytes,
                        .special = writes && at.hasMetadata(llvm::LLVMContext::MD_nontemporal)
                                       ? probes::Reference::Special::Nontemporal
                                       : probes::Reference::Special::None},
          .reads = !writes};
}

llvm::SmallVector<Access, 2> moves_of(llvm::MemIntrinsic& call) {
  const auto* const length = llvm::dyn_cast<llvm::ConstantInt>(call.getLength());
  if (length == nullptr || length->isZero() || length->getZExtValue() > most_moved_bytes) return {};
  llvm::Type* const word = llvm::Type::getInt64Ty(call.getContext());
  llvm::Type* const type =
      length->getZExtValue() < 16
          ? llvm::IntegerType::get(call.getContext(), 8 * length->getZExtValue())
          : static_cast<llvm::Type*>(llvm::FixedVectorType::get(word, length->getZExtValue() / 8));
  llvm::SmallVector<Access, 2> moves;
  if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call))
    moves.push_back(make_access(call, copy->getRawSource(), type, copy->getSourceAlign(), false));
  moves.push_back(make_access(call, call.getRawDest(), type, call.getDestAlign(), true));
  return moves;
}

/// Whether `test` holds for anything that the value is computed from within one trip.
template <class Test>
bool comes_from(const llvm::Value* value, const llvm::Loop* loop, Test&& test) {
  constexpr std::size_t most_visited = 64;
  llvm::SmallPtrSet<const llvm::Value*, 16> seen{value};
  llvm::SmallVector<const llvm::Value*> waiting{value};
  while (!waiting.empty() && seen.size() < most_visited) {
    const llvm::Value* const next = waiting.pop_back_val();
    const auto* const one = llvm::dyn_cast<llvm::Instruction>(next);
    if (loop != nullptr && (one == nullptr || !loop->contains(one))) continue;
    if (test(next)) return true;
    if (one == nullptr ||
        (loop != nullptr && llvm::isa<llvm::PHINode>(one) && one->getParent() == loop->getHeader()))
      continue;
    for (const llvm::Value* operand : one->operands()) {
      if (seen.insert(operand).second) waiting.push_back(operand);
    }
  }
  return false;
}

/// Whether `next` is found by loading from an address that hangs on `last`.
bool is_loaded_through(const llvm::Value* next, const llvm::Value* last, const llvm::Loop* loop) {
  return comes_from(next, loop, [&](const llvm::Value* value) {
    const auto* const load = llvm::dyn_cast<llvm::LoadInst>(value);
    return load != nullptr && comes_from(load->getPointerOperand(), loop,
                                         [&](const llvm::Value* other) { return other == last; });
  });
}

/// Whether the value is a link of a chain: the loop or the recursion loads its next from it.
bool is_link(const llvm::Value* value, const llvm::Function& function, const llvm::Loop* loop) {
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(value)) {
    return loop != nullptr && phi->getParent() == loop->getHeader() &&
           loop->getLoopLatch() != nullptr &&
           is_loaded_through(phi->getIncomingValueForBlock(loop->getLoopLatch()), phi, loop);
  }
  const auto* const argument = llvm::dyn_cast<llvm::Argument>(value);
  return argument != nullptr && llvm::any_of(function.users(), [&](const llvm::User* user) {
           const auto* const call = llvm::dyn_cast<llvm::CallBase>(user);
           return call != nullptr && call->getFunction() == &function &&
                  call->getCalledFunction() == &function &&
                  is_loaded_through(call->getArgOperand(argument->getArgNo()), argument, nullptr);
         });
}

void note_update(Access& access, const llvm::Loop& loop) {
  using Special = probes::Reference::Special;
  if (llvm::isa<llvm::Constant>(access.address)) return;
  for (const llvm::User* user : access.address->users()) {
    const auto* const store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store == nullptr || store->getPointerOperand() != access.address) continue;
    const bool updates = comes_from(store->getValueOperand(), &loop, [&](const llvm::Value* value) {
      return llvm::getLoadStorePointerOperand(value) == access.address;
    });
    if (updates)
      access.reference.special = store->getValueOperand()->getType()->isFPOrFPVectorTy()
                                     ? Special::UpdatesReal
                                     : Special::UpdatesInteger;
  }
}

std::optional<std::int64_t> constant_of(const llvm::SCEV* value) {
  const auto* const constant = llvm::dyn_cast<llvm::SCEVConstant>(value);
  return constant != nullptr ? constant->getAPInt().trySExtValue() : std::nullopt;
}

/// Of the loop's counters that `wanted` picks.
template <class Wanted>
std::int64_t largest_step(const llvm::Loop& loop, llvm::ScalarEvolution& evolution,
                          Wanted&& wanted) {
  std::int64_t largest = 0;
  for (llvm::PHINode& phi : loop.getHeader()->phis()) {
    if (const auto motion = wanted(phi) ? motion_of(&phi, loop, evolution) : std::nullopt)
      largest = std::max(largest, std::abs(constant_of(motion->stride).value_or(0)));
  }
  return largest;
}

std::optional<std::vector<Stream>> as_copies(std::vector<Stream> streams, int copies,
                                             llvm::ScalarEvolution& evolution) {
  const auto times = [&](const llvm::SCEV* value, std::int64_t factor) {
    return evolution.getMulExpr(value, evolution.getConstant(value->getType(), factor, true));
  };
  std::vector<Stream> merged;
  std::vector<bool> taken(streams.size());
  // The one that is `step` / `copies` of the way from `first` to its next trip.
  const auto find = [&](const Stream& first, int step) -> std::optional<std::size_t> {
    for (std::size_t at = 0; at < streams.size(); ++at) {
      const Stream& other = streams[at];
      if (taken[at] || other.motion.stride != first.motion.stride ||
          other.reference.writes != first.reference.writes ||
          other.reference.bytes != first.reference.bytes)
        continue;
      const llvm::SCEV* gap = evolution.getMinusSCEV(other.motion.start, first.motion.start);
      if (!llvm::isa<llvm::SCEVCouldNotCompute>(gap) &&
          times(gap, copies) == times(first.motion.stride, step))
        return at;
    }
    return {};
  };
  for (std::size_t at = 0; at < streams.size(); ++at) {
    if (taken[at]) continue;
    taken[at] = true;
    Stream first = streams[at];
    const llvm::SCEV* stride = first.motion.stride;
    for (int step = 1; step < copies; ++step) {
      const auto other = find(first, step);
      if (!other && !stride->isZero()) return {};
      if (!other) continue;
      taken[*other] = true;
      if (step == 1)
        stride = evolution.getMinusSCEV(streams[*other].motion.start, first.motion.start);
    }
    first.motion.stride = stride;
    merged.push_back(first);
  }
  return merged;
}

template <class Test>
bool any_instruction(const llvm::Loop& loop, const Test& test) {
  return llvm::any_of(loop.blocks(),
                      [&](llvm::BasicBlock* block) { return llvm::any_of(*block, test); });
}

/// Null unless it is one of the instructions that addresses are made of.
const llvm::Instruction* address_step(const llvm::Value* value, int depth) {
  return depth < longest_address && llvm::isa<llvm::LoadInst, llvm::CastInst,
                                              llvm::GetElementPtrInst, llvm::BinaryOperator>(value)
             ? llvm::cast<llvm::Instruction>(value)
             : nullptr;
}

/// Code that is not optimized loads a variable anew wherever the source mentions it.
bool is_computed_alike(const llvm::Value* a, const llvm::Value* b, int depth = 0) {
  const llvm::Instruction *const one = address_step(a, depth), *const other =
                                                                   address_step(b, depth);
  return a == b ||
         (one != nullptr && other != nullptr && one->isSameOperationAs(other) &&
          llvm::all_of(llvm::seq(one->getNumOperands()), [&](unsigned at) {
            return is_computed_alike(one->getOperand(at), other->getOperand(at), depth + 1);
          }));
}

/// Whether each trip has the same value, even if it computes it again from variables in memory.
/// Those are taken to change only where the loop itself assigns to them.
bool stays(const llvm::Value* value, const llvm::Loop& loop, int depth = 0) {
  if (loop.isLoopInvariant(value)) return true;
  const llvm::Instruction* const step = address_step(value, depth);
  if (step == nullptr || !llvm::all_of(step->operand_values(), [&](const llvm::Value* operand) {
        return stays(operand, loop, depth + 1);
      }))
    return false;
  const auto* const load = llvm::dyn_cast<llvm::LoadInst>(step);
  return load == nullptr || !any_instruction(loop, [&](const llvm::Instruction& one) {
           const auto* const store = llvm::dyn_cast<llvm::StoreInst>(&one);
           return store != nullptr &&
                  is_computed_alike(store->getPointerOperand(), load->getPointerOperand());
         });
}

}  // namespace

llvm::SmallVector<Access, 2> accesses_of(llvm::Instruction& instruction) {
  const auto one = [&](llvm::Value* address, llvm::Type* type, llvm::MaybeAlign alignment,
                       bool writes, llvm::Value* mask = nullptr) -> llvm::SmallVector<Access, 2> {
    if (address->getType()->getPointerAddressSpace() != 0) return {};
    Access access = make_access(instruction, address, type, alignment, writes);
    access.reads |= llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction);
    access.mask = mask;
    return {access};
  };
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
    return one(load->getPointerOperand(), load->getType(), load->getAlign(), false);
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return one(store->getPointerOperand(), store->getOperand(0)->getType(), store->getAlign(),
               true);
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
    return one(instruction.getOperand(0), instruction.getOperand(1)->getType(), llvm::Align(16),
               true);
  if (auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) return moves_of(*bulk);
  auto* const call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call == nullptr) return {};
  switch (call->getIntrinsicID()) {
    case llvm::Intrinsic::masked_load:
    case llvm::Intrinsic::masked_expandload:
    case llvm::Intrinsic::masked_gather:
      return one(call->getArgOperand(0), call->getType(), {}, false, call->getArgOperand(1));
    case llvm::Intrinsic::masked_store:
    case llvm::Intrinsic::masked_compressstore:
    case llvm::Intrinsic::masked_scatter:
      return one(call->getArgOperand(1), call->getArgOperand(0)->getType(), {}, true,
                 call->getArgOperand(2));
    default:
      return {};
  }
}

std::optional<Motion> motion_of(llvm::Value* value, const llvm::Loop& loop,
                                llvm::ScalarEvolution& evolution) {
  if (!evolution.isSCEVable(value->getType())) return {};
  const llvm::SCEV* const whole = evolution.getSCEVAtScope(value, &loop);
  if (evolution.isLoopInvariant(whole, &loop))
    return Motion{whole, evolution.getZero(evolution.getEffectiveSCEVType(value->getType()))};
  const auto* moving = llvm::dyn_cast<llvm::SCEVAddRecExpr>(whole);
  if (moving == nullptr && value->getType()->isPointerTy()) {
    // A 32-bit subscript is taken not to wrap round inside the loop, which no array would survive.
    llvm::SmallVector<const llvm::SCEVPredicate*> assumed;
    moving = evolution.convertSCEVToAddRecWithPredicates(whole, &loop, assumed);
    const auto is_about_ints = [](const llvm::SCEVPredicate* predicate) {
      const auto* const wrap = llvm::dyn_cast<llvm::SCEVWrapPredicate>(predicate);
      return wrap != nullptr && wrap->getExpr()->getType()->isIntegerTy(32) &&
             (wrap->getFlags() & llvm::SCEVWrapPredicate::IncrementNSSW) != 0;
    };
    if (!llvm::all_of(assumed, is_about_ints)) return {};
  }
  if (moving == nullptr || moving->getLoop() != &loop || !moving->isAffine()) return {};
  return Motion{moving->getStart(), moving->getStepRecurrence(evolution)};
}

bool rewrites(const Access& access, const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  if (access.reference.writes == 0 || access.gathers()) return false;
  return access.reads || any_instruction(loop, [&](llvm::Instruction& one) {
           auto* const load = llvm::dyn_cast<llvm::LoadInst>(&one);
           return load != nullptr && (evolution.getSCEV(load->getPointerOperand()) ==
                                          evolution.getSCEV(access.address) ||
                                      is_computed_alike(load->getPointerOperand(), access.address));
         });
}

void classify(Access& access, const llvm::Function& function, const llvm::Loop* loop,
              int iterations_per_trip, llvm::ScalarEvolution& evolution) {
  constexpr std::int64_t longest_followed_stride = 128;
  probes::Reference& reference = access.reference;
  if (const auto motion =
          loop != nullptr ? motion_of(access.address, *loop, evolution) : std::nullopt;
      motion && !motion->stride->isZero()) {
    const std::int64_t stride = std::abs(constant_of(motion->stride).value_or(0));
    if (stride <= longest_followed_stride * iterations_per_trip && iterations_per_trip > 1)
      reference.reach = static_cast<int>(stride);
    return;
  }
  reference.in_place = loop != nullptr && reference.writes != 0 && stays(access.address, *loop) &&
                       rewrites(access, *loop, evolution);
  reference.reach = (iterations_per_trip - 1) * reference.bytes;
  const auto chains = [&](const llvm::Value* value) { return is_link(value, function, loop); };
  reference.pattern =
      comes_from(access.address, loop, chains) ? cost::Pattern::Chained : cost::Pattern::Scattered;
  if (reference.writes != 0 && loop != nullptr && !loop->isLoopInvariant(access.address))
    note_update(access, *loop);
}

int merge_copies(std::vector<Stream>& streams, llvm::ScalarEvolution& evolution) {
  const auto moving = std::ranges::count_if(
      streams, [](const Stream& stream) { return !stream.motion.stride->isZero(); });
  for (int copies = std::min(most_copies, static_cast<int>(moving)); copies > 1; --copies) {
    auto merged = moving % copies == 0 ? as_copies(streams, copies, evolution) : std::nullopt;
    if (!merged) continue;
    streams = std::move(*merged);
    return copies;
  }
  return 1;
}

void note_step(llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  const std::int64_t step =
      largest_step(loop, evolution, [](const llvm::PHINode&) { return true; });
  if (step > 0 && step < INT32_MAX) llvm::addStringMetadataToLoop(&loop, step_tag, step);
}

int iterations_per_trip(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  constexpr std::int64_t most = 4096;
  // The vectorizer's own counter, which the exit tests, counts the source's iterations.
  const llvm::ICmpInst* const test = loop.getLatchCmpInst();
  if (test != nullptr && llvm::getBooleanLoopAttribute(&loop, "llvm.loop.isvectorized") &&
      llvm::getBooleanLoopAttribute(&loop, "llvm.loop.unroll.runtime.disable")) {
    const std::int64_t step = largest_step(loop, evolution, [&](const llvm::PHINode& phi) {
      return comes_from(test, &loop, [&](const llvm::Value* value) { return value == &phi; });
    });
    const bool is_remainder = llvm::getOptionalIntLoopAttribute(&loop, step_tag) ==
                              largest_step(loop, evolution, [](auto&) { return true; });
    if (step > 0 && !is_remainder) return static_cast<int>(std::min(step, most));
  }
  const std::int64_t before = llvm::getOptionalIntLoopAttribute(&loop, step_tag).value_or(0);
  const std::int64_t now = largest_step(loop, evolution, [](const llvm::PHINode&) { return true; });
  return before > 0 && now % before == 0
             ? static_cast<int>(std::clamp<std::int64_t>(now / before, 1, most))
             : 1;
}

}  // namespace loopcast::pass
