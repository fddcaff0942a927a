#include "workloads/pass/instructions.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Regex.h>

#include "workloads/pass/library.hpp"

namespace loopcast::pass {
namespace {

using Kind = probes::OperationKind;
using List = llvm::SmallVector<Lowered, 2>;
using Opcode = llvm::Instruction;

/// The call and the return, and saving and restoring a few registers.
constexpr float call_instructions = 6;

List single(const llvm::Type* type, Kind kind, float count = 1, int flops_per_lane = 0) {
  const probes::Operation operation = operation_on(type, kind, count);
  return {{operation, "", flops_per_lane * operation.lanes}};
}

/// Integer work, which for vectors is done in the floating-point units.
List plain(const llvm::Type* type, float count = 1, bool serial = false) {
  List list = single(
      type, type->isVectorTy() || type->isFloatingPointTy() ? Kind::Logic : Kind::Integer, count);
  list[0].operation.serial = serial ? 1 : 0;
  return list;
}

List free_of_charge(const llvm::Instruction& one) { return single(one.getType(), Kind::Free); }

List followed_by(List first, const List& second) {
  first.append(second);
  return first;
}

bool is_fusable_product(const llvm::Value* value) {
  const auto* const product = llvm::dyn_cast<llvm::Instruction>(value);
  if (product == nullptr || product->getOpcode() != Opcode::FMul || !product->hasOneUse())
    return false;
  const auto* const sum = llvm::cast<llvm::Instruction>(product->user_back());
  return (sum->getOpcode() == Opcode::FAdd || sum->getOpcode() == Opcode::FSub) &&
         sum->hasAllowContract() && sum->getParent() == product->getParent() &&
         (sum->getOperand(0) == product || !is_fusable_product(sum->getOperand(0)));
}

/// Where multiplications are not fused, as in plain x86-64, rounding is taken to be a call too.
List math(const llvm::Type* type, llvm::StringRef name, bool fuses) {
  constexpr float rounding_instructions = 8;
  if (!fuses && llvm::is_contained({"floor", "ceil", "trunc", "round"}, name))
    return followed_by(single(type, Kind::Convert),
                       single(type->getScalarType(), Kind::Library, rounding_instructions));
  if (name == "sqrt") return single(type, Kind::SquareRoot);
  if (llvm::is_contained({"floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven",
                          "lrint", "llrint", "lround", "llround", "fmin", "fmax", "minnum",
                          "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"},
                         name))
    return single(type, Kind::Add);
  if (name == "fabs" || name == "copysign") return plain(type);
  List list = single(type, Kind::Math, name == "sincos" ? 1.5F : 1, 1);
  list[0].math = name == "sincos" ? "sin" : name.str();
  return list;
}

List reduction(const llvm::IntrinsicInst& call) {
  const llvm::Type* const vector = call.getArgOperand(call.arg_size() - 1)->getType();
  const int lanes = operation_on(vector, Kind::Free).lanes;
  const bool real = vector->isFPOrFPVectorTy();
  const bool in_order = real && call.arg_size() == 2 && !call.hasAllowReassoc();
  const auto steps = static_cast<float>(in_order ? lanes : llvm::Log2_32_Ceil(lanes));
  List list = followed_by(single(call.getType(), Kind::Logic, steps),
                          single(call.getType(), real ? Kind::Add : Kind::Logic, steps));
  list[1].operation.serial = 1;
  list[1].flops = in_order ? lanes : 0;
  return list;
}

List intrinsic(const llvm::IntrinsicInst& call, bool fuses) {
  const llvm::Type* const type = call.getType();
  const llvm::StringRef name = call.getCalledFunction()->getName().drop_front(5);
  if (call.isAssumeLikeIntrinsic() || call.mayReadOrWriteMemory() || call.arg_empty())
    return free_of_charge(call);
  if (name.starts_with("fmuladd") || name.starts_with("fma.")) {
    return fuses ? single(type, Kind::MultiplyAdd, 1, 2)
                 : followed_by(single(type, Kind::Multiply, 1, 1), single(type, Kind::Add, 1, 1));
  }
  if (name.starts_with("vector.reduce")) return reduction(call);
  if (name.starts_with("powi")) return single(type, Kind::Library, 25, 1);
  const llvm::Type* const operand = call.getArgOperand(0)->getType();
  if (name.starts_with("x86"))
    return single(type, operand->isFPOrFPVectorTy() ? Kind::Add : Kind::Logic);
  if (operand->isFPOrFPVectorTy() && !name.starts_with("is.") && !name.starts_with("fpto"))
    return math(operand, name.split('.').first, fuses);
  if (name.contains("mul.")) return single(operand, Kind::IntegerMultiply);
  const bool compares = llvm::isa<llvm::MinMaxIntrinsic>(call) || name.starts_with("abs");
  return plain(operand, compares && !operand->isVectorTy() ? 2 : 1, true);
}

Kind kind_of_library_call(const llvm::CallBase& call) {
  static const llvm::Regex takes(
      "^([mcv]alloc|realloc|aligned_alloc|(posix_)?memalign|_Zn[wa]m.*|"
      "_FortranA(Allocatable|Pointer)Allocate)$");
  static const llvm::Regex gives("^(free|_Zd[la]Pv.*|_FortranA(Allocatable|Pointer)Deallocate)$");
  const llvm::StringRef name = call.getCalledOperand()->getName();
  return takes.match(name) ? Kind::Allocate : gives.match(name) ? Kind::Release : Kind::Library;
}

List call_of(const llvm::CallBase& call, bool fuses) {
  const llvm::Type* const word = llvm::Type::getInt64Ty(call.getContext());
  if (call.isInlineAsm()) return plain(word);
  const auto* const known = llvm::dyn_cast<llvm::IntrinsicInst>(&call);
  if (known != nullptr && !llvm::isa<llvm::MemIntrinsic>(call)) return intrinsic(*known, fuses);
  const CalleeCost cost = callee_cost(call);
  const auto passing = static_cast<float>(call.arg_size()) / 2;
  switch (cost.kind) {
    case CalleeCost::Kind::Math:
      return math(call.getType()->isFloatingPointTy() ? call.getType() : word, cost.math, fuses);
    case CalleeCost::Kind::Library:
      if (llvm::is_contained({"rand", "random"}, call.getCalledOperand()->getName()))
        return single(word, Kind::Draw);
      return single(word, kind_of_library_call(call), cost.instructions + passing);
    case CalleeCost::Kind::Runtime:
      return call.getCalledFunction()->getName().starts_with("__loopcast_")
                 ? free_of_charge(call)
                 : plain(word, 2 + passing);
    default:
      return plain(word, call_instructions + passing);
  }
}

/// A base, an index of a small scale and a constant make one address.
List address(const llvm::GetElementPtrInst& one) {
  float steps = 0;
  int indices = 0;
  for (auto at = llvm::gep_type_begin(one); at != llvm::gep_type_end(one); ++at) {
    if (llvm::isa<llvm::Constant>(at.getOperand())) continue;
    const std::uint64_t scale = at.getSequentialElementStride(one.getDataLayout());
    steps +=
        (scale > 8 || !llvm::isPowerOf2_64(scale) ? 1.0F : 0.0F) + (indices++ > 0 ? 1.0F : 0.0F);
  }
  const bool only_accessed = llvm::all_of(one.users(), [&](const llvm::User* user) {
    return llvm::getLoadStorePointerOperand(user) == &one ||
           llvm::isa<llvm::GetElementPtrInst>(user);
  });
  if (one.getType()->isVectorTy()) return free_of_charge(one);
  if (!only_accessed) steps = std::max(steps, 1.0F);
  return steps == 0 ? free_of_charge(one) : plain(one.getType(), steps, true);
}

List division(const llvm::Instruction& one) {
  namespace match = llvm::PatternMatch;
  const bool is_signed = one.getOpcode() == Opcode::SDiv || one.getOpcode() == Opcode::SRem;
  const bool remainder = one.getOpcode() == Opcode::URem || one.getOpcode() == Opcode::SRem;
  const llvm::Type* const type = one.getType();
  if (!llvm::isa<llvm::Constant>(one.getOperand(1))) return single(type, Kind::IntegerDivide);
  if (match::match(one.getOperand(1), match::m_Power2()))
    return plain(type, is_signed && !one.isExact() ? 4 : 1, true);
  List list = followed_by(single(type, Kind::IntegerMultiply, remainder ? 2 : 1),
                          plain(type, (is_signed ? 3.0F : 1.0F) + (remainder ? 1.0F : 0.0F), true));
  list[0].operation.serial = 1;
  return list;
}

List lane_move(const llvm::Instruction& one) {
  const auto* const lane =
      llvm::dyn_cast<llvm::ConstantInt>(one.getOperand(one.getNumOperands() - 1));
  const llvm::Type* const element = one.getType()->getScalarType();
  const bool in_place = lane != nullptr && lane->isZero() && element->isFloatingPointTy();
  return in_place ? free_of_charge(one) : single(element, Kind::Logic);
}

}  // namespace

probes::Operation operation_on(const llvm::Type* type, Kind kind, float count) {
  const auto* const vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const unsigned bits = type->getScalarSizeInBits();
  return {.kind = kind,
          .bytes = static_cast<std::uint16_t>(bits == 0 ? 8 : std::max(bits / 8, 1U)),
          .lanes = static_cast<std::uint16_t>(vector != nullptr ? vector->getNumElements() : 1),
          .count = count};
}

List lower(const llvm::Instruction& one, bool fuses) {
  const llvm::Type* const type = one.getType();
  const llvm::Type* const operand = one.getNumOperands() > 0 ? one.getOperand(0)->getType() : type;
  const llvm::Type* const word = llvm::Type::getInt64Ty(one.getContext());
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&one)) return call_of(*call, fuses);
  switch (one.getOpcode()) {
    case Opcode::FAdd:
    case Opcode::FSub:
      return fuses && llvm::any_of(one.operand_values(), is_fusable_product)
                 ? single(type, Kind::MultiplyAdd, 1, 2)
                 : single(type, Kind::Add, 1, 1);
    case Opcode::FMul:
      return fuses && is_fusable_product(&one) ? free_of_charge(one)
                                               : single(type, Kind::Multiply, 1, 1);
    case Opcode::FDiv:
      return single(type, Kind::Divide, 1, 1);
    case Opcode::FRem:
      return math(type, "fmod", fuses);
    case Opcode::FNeg:
      return plain(type, 0.5F);  // It often folds into the next instruction.
    case Opcode::FCmp:
      return single(operand, Kind::Add);
    case Opcode::FPToSI:
    case Opcode::FPToUI:
    case Opcode::FPTrunc:
      return single(operand, Kind::Convert);
    case Opcode::SIToFP:
    case Opcode::UIToFP:
    case Opcode::FPExt:
      return single(type, Kind::Convert);
    case Opcode::Mul:
      return single(type, Kind::IntegerMultiply);
    case Opcode::SDiv:
    case Opcode::UDiv:
    case Opcode::SRem:
    case Opcode::URem:
      return division(one);
    case Opcode::ICmp:  // With its branch, it makes one instruction.
      return one.hasOneUse() && llvm::isa<llvm::BranchInst>(one.user_back()) ? free_of_charge(one)
                                                                             : plain(operand);
    case Opcode::Select:  // Of reals, it is mostly part of a minimum or a maximum.
      return plain(type, type->isFPOrFPVectorTy() ? 0.5F : 1);
    case Opcode::Br:
      return one.getNumOperands() > 1 ? single(word, Kind::Branch) : free_of_charge(one);
    case Opcode::Switch:
    case Opcode::IndirectBr:
      return plain(word, 4);
    case Opcode::GetElementPtr:
      return address(llvm::cast<llvm::GetElementPtrInst>(one));
    case Opcode::SExt:
    case Opcode::ZExt:
      return llvm::isa<llvm::LoadInst>(one.getOperand(0)) ||
                     (one.getOpcode() == Opcode::ZExt && type->isIntegerTy(64))
                 ? free_of_charge(one)
                 : plain(type);
    case Opcode::Trunc:
      return type->isVectorTy() ? plain(operand) : free_of_charge(one);
    case Opcode::ExtractElement:
    case Opcode::InsertElement:
      return lane_move(one);
    case Opcode::ShuffleVector: {  // A load can fill all lanes by itself.
      const llvm::Value* const splat = llvm::getSplatValue(&one);
      return splat != nullptr && llvm::isa<llvm::LoadInst>(splat) ? free_of_charge(one)
                                                                  : plain(type);
    }
    case Opcode::AtomicRMW:
    case Opcode::AtomicCmpXchg:
    case Opcode::Fence:
      return single(word, Kind::Atomic);
    default:
      return one.isBinaryOp() ? plain(type) : free_of_charge(one);
  }
}

}  // namespace loopcast::pass
