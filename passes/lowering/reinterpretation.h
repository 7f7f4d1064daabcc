// What reading memory as another type can do to the pointers in it.
//
// A cast that plainly makes an `ibuf`, or a writable pointer from a read-only one, is an error. One
// that goes through `any` or bytes cannot be told from the round trip of a callback's context, so
// it is allowed, and the program's `ibuf` types then promise no more than `cbuf` does.
#pragma once

#include "ast/core/program.h"

#include <llvm/ADT/DenseMap.h>

namespace kc::lowering {

/// For each data type, a bit for each kind of pointer that it holds in its own bytes.
using PointerKinds = llvm::DenseMap<const core::DataType *, unsigned>;

bool holdsPointers(const core::Type &type, PointerKinds &known);

/// Whether reading one type as another gives an `ibuf`, or a writable pointer, that was not there.
/// With `isWritten`, values go the other way too.
bool forgesPointers(const core::Type &from, const core::Type &to, bool isWritten,
                    PointerKinds &known);

/// Whether one of the types is an `ibuf`, or leads to one through pointers, fields or signatures.
bool reachesImmutable(std::vector<const core::Type *> types);

} // namespace kc::lowering
