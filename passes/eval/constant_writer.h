// Turns a value of the evaluator into an expression that C accepts as a static initialiser. Each
// buffer that the value points to becomes an array global.
#pragma once

#include "ast/core/builder.h"
#include "ast/support/context.h"
#include "passes/eval/evaluator.h"

namespace kc::eval {

class ConstantWriter {
public:
  ConstantWriter(core::Program &program, Context &context, core::Builder &builder,
                 Evaluator &evaluator)
      : program_(program), context_(context), builder_(builder), evaluator_(evaluator) {}

  // These two throw a Fault, and change nothing, where the value is no constant.

  /// New buffers are named after `owner`.
  core::Expr *write(const Value &value, const core::Type &type, const Declaration &owner);
  /// Sets the value of `global`, which is itself the array where it can be.
  void define(core::Global &global, const Value &value);

  /// A private array global beside `owner`, with no value yet.
  core::Global &addBuffer(const Declaration &owner, const core::Type *pointerType);

private:
  struct Buffer {
    Pointer start;
    core::Global *global;
  };

  core::Expr *finish(llvm::function_ref<core::Expr *()> writeRoot, const Declaration &owner);
  void commit(const Buffer &buffer, core::Expr *contents);
  core::Expr *constant(const Value &value, const core::Type &type);
  core::Expr *number(const Value &value, const core::Type &type);
  core::Expr *data(const Value &value, const core::Type &type);
  core::Expr *array(const Bytes &bytes, const core::Type &element);
  core::Expr *address(Pointer pointer, const core::Type &type);
  core::Expr *addressWithin(core::Expr *place, uint32_t offset, const core::Type &type);
  core::Expr *asIndex(uint32_t count);
  core::Expr *offsetBy(core::Expr *pointer, uint32_t count);
  core::Global &globalOf(Pointer pointer);
  [[noreturn]] void refuse(const char *reason) const;

  core::Program &program_;
  Context &context_;
  core::Builder &builder_;
  Evaluator &evaluator_;
  llvm::DenseMap<const Declaration *, unsigned> buffersNamed_;

  // Of the value that is being written.
  const Declaration *owner_ = nullptr;
  Range range_;
  std::vector<Buffer> buffers_;
  llvm::DenseMap<uint32_t, core::Global *> globalBySerial_;
};

/// Whether the global can be the array that its initialiser makes, rather than point to it. `made`
/// is the type of the pointer that the allocation gives.
bool canBeArray(const core::Global &global, const core::Type &made);

} // namespace kc::eval
