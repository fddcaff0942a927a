#include "workloads/pass/library_passes.hpp"

#include "workloads/pass/rewrites.hpp"

namespace loopcast::pass {
namespace {

using Length = Pass::Length;

/// From this size on, glibc maps a block by itself.
constexpr std::uint64_t fresh_bytes = 128 << 10;

bool is_fortran(const Pass& pass) { return pass.length >= Length::Elements; }

llvm::Value* steps_of(llvm::IRBuilder<>& builder, llvm::CallBase& call, const Pass& pass,
                      int bytes) {
  llvm::Type* const word = builder.getInt64Ty();
  llvm::Value* const first = call.getArgOperand(pass.amount);
  const auto number = [&](int next) {
    return builder.CreateZExtOrTrunc(call.getArgOperand(pass.amount + next), word);
  };
  const auto covering = [&](llvm::Value* length) {
    return builder.CreateUDiv(builder.CreateAdd(length, builder.getInt64(bytes - 1)),
                              builder.getInt64(bytes));
  };
  switch (pass.length) {
    case Length::Bytes:
      return covering(number(0));
    case Length::Items:
      return covering(builder.CreateMul(number(0), number(1)));
    case Length::Text:
      return covering(
          builder.CreateAdd(call_hook(builder, "strlen", {first}, word), builder.getInt64(1)));
    case Length::Zeroed: {
      llvm::Value* const length = builder.CreateMul(number(0), number(1));
      return builder.CreateSelect(builder.CreateICmpULT(length, builder.getInt64(fresh_bytes)),
                                  covering(length), builder.getInt64(0));
    }
    case Length::Sorted: {
      llvm::Value* const zeros =
          builder.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, number(0), builder.getFalse());
      return builder.CreateMul(number(0), builder.CreateSub(builder.getInt64(63), zeros));
    }
    case Length::Elements:
      return call_hook(builder, "__loopcast_elements", {first}, word);
    case Length::Product:
      return call_hook(builder, "__loopcast_products", {first, call.getArgOperand(pass.amount + 1)},
                       word);
  }
  return nullptr;
}

}  // namespace

int step_bytes(const Pass& pass, int library_bytes) { return is_fortran(pass) ? 8 : library_bytes; }

std::vector<llvm::Value*> pass_payload(llvm::IRBuilder<>& builder, llvm::CallBase& call,
                                       const Pass& pass, int library_bytes,
                                       std::vector<probes::Reference>& references) {
  const int bytes = step_bytes(pass, library_bytes);
  std::vector<llvm::Value*> payload{steps_of(builder, call, pass, bytes)};
  const auto add = [&](int argument, bool writes) {
    if (argument == Pass::no_argument) return;
    references.push_back({.word = static_cast<int>(payload.size()) + 1,
                          .bytes = is_fortran(pass) ? 1 : bytes,
                          .elements = std::max(bytes / 8, 1),
                          .writes = writes});
    llvm::Value* const pointer = argument == Pass::result ? &call : call.getArgOperand(argument);
    if (!is_fortran(pass))
      return static_cast<void>(payload.insert(payload.end(), {pointer, builder.getInt64(bytes)}));
    // A descriptor starts with the array's address and the size of an element.
    payload.push_back(builder.CreateLoad(builder.getPtrTy(), pointer));
    payload.push_back(
        builder.CreateLoad(builder.getInt64Ty(),
                           builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), pointer, 1)));
  };
  add(pass.reads, false);
  add(pass.also_reads, false);
  add(pass.writes, true);
  return payload;
}

}  // namespace loopcast::pass
