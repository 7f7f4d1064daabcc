// The names that C, C++, the standard headers and kc's runtime have taken.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace kc::codegen {

enum class Reserved : uint8_t {
  No,
  /// A function of the C library. A variable or a field may hide it, but nothing at file scope.
  LibraryFunction,
  /// One that the emitted code calls, so that no variable may hide it.
  CalledFunction,
  /// A keyword, macro or type.
  Always,
};

Reserved reservationOf(llvm::StringRef identifier);

/// Whether every name that starts this way is taken, so that no counter at its end can free it.
bool hasReservedPrefix(llvm::StringRef identifier);

/// Whether `name.h` in the output folder would hide a standard header.
bool isStandardHeader(llvm::StringRef name);

} // namespace kc::codegen
