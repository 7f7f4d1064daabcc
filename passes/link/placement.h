// Decides which declarations are emitted, in which file, and which header shows them.
//
// Afterwards, `needed` is set on what an exported declaration or `main` reaches. A declaration
// that another file or a header's code names is at least Internal, and so is an external, which C
// code must define, unless it is a function that bundling or F* has made private. A type is as
// visible as anything that shows it, and at least Internal if an external does.
//
// Tuples, instances of generic types, and the private functions that have no file keep none: the
// back end repeats them wherever they are used, which adds no symbol and no include.
#pragma once

#include "ast/core/program.h"

namespace kc {

/// May run again after a pass has added or removed uses.
void placeDeclarations(core::Program &program);

/// Whether a public or internal header has the type's fields, so that C code may touch them. Those
/// of an `@abstract` type are in the internal one.
inline bool showsFields(const core::DataType &data) {
  return data.placement.visibility != Visibility::Private;
}

/// C's `main`, which is exported whatever it is marked.
inline bool isMain(const core::Function &function) {
  return function.kind == core::FunctionKind::Defined && function.isNamedMain() &&
         function.typeArguments.empty() && !function.generated;
}

} // namespace kc
