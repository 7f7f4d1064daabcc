// Input past these limits is refused with error[limit]. docs/limits.md explains each.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kc::limits {

constexpr size_t totalInputBytes = size_t{1} << 30;

/// Depth of an expression, pattern or type. Chains of `let`, `;`, `elif` and `case` do not nest.
constexpr unsigned nesting = 10'000;
/// The stack of every thread that walks a tree, which `nesting` levels must fit.
constexpr unsigned stackBytes = 256U << 20;

/// Nodes in the type arguments of one generic instance, and instances in one program.
constexpr unsigned typeSize = 4'000;
constexpr unsigned instances = 500'000;
/// Calls that are substituted into one function.
constexpr unsigned substitutions = 200'000;
/// Nodes that expanding `spec`s and `let`s adds to the formulas of one function.
constexpr size_t expandedFormulas = 2'000'000;

/// Elements in an `array` type, a static buffer, or a stack buffer of a constant length.
constexpr uint64_t arrayLength = uint64_t{1} << 28;
/// Numbers and pointers in one value. With their padding, they stay within what C compilers accept.
constexpr uint64_t scalarsInType = uint64_t{1} << 56;

/// Elements in an array that is copied by naming each of them.
constexpr uint64_t listedElements = uint64_t{1} << 16;

/// The text of one initialiser that repeats a value.
constexpr size_t initializerBytes = size_t{1} << 28;

/// Compile-time evaluation, over a whole program: steps, nested calls, blocks and expressions, and
/// memory.
constexpr uint64_t evaluationSteps = 100'000'000;
constexpr unsigned evaluationDepth = 100'000;
constexpr uint64_t evaluationBytes = uint64_t{1} << 28;

} // namespace kc::limits
