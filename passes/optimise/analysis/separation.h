// Whether two parts of the memory that a loop touches are apart: by the pointer analysis, by their
// places in one buffer or record, or by a test at run time.
#pragma once

#include "passes/optimise/analysis/loop_summary.h"

namespace kc::optimisation {

/// What some accesses touch over all the iterations of a loop.
struct Region {
  /// Its offset, if there is one, is that of the lowest element.
  Address start;
  /// The elements from there on. Meaningless without an offset.
  Linear count;
  bool isWritten = false;
  /// Its first and last elements are touched whenever the loop is entered, so that code before the
  /// loop may compute their addresses.
  bool isCertain = false;

  /// Over the iterations from `from` up to `to`, which must be at least one.
  static Region of(const Access &access, const std::optional<Linear> &from,
                   const std::optional<Linear> &to);

  /// Grows to cover `other` too, if their ends differ by constants.
  bool absorb(const Region &other);
  core::Expr *buildStart(core::Builder &builder, Range range) const;
};

enum class Separation : uint8_t {
  /// Apart or both unwritten, in a way that a C compiler can see.
  Evident,
  Proved,
  /// buildOverlapTest can tell.
  Testable,
  Unknown,
};

Separation separation(const Region &a, const Region &b, Editor &editor);

/// Whether the contract says that the regions start at one address or else are apart.
bool areEqualOrApart(const Region &a, const Region &b, Editor &editor);

/// Holds if the regions are apart. It compares addresses that the loop is about to use, so it
/// depends on no data that the source does not index by.
core::Expr *buildOverlapTest(const Region &a, const Region &b, Editor &editor, Range range);

} // namespace kc::optimisation
