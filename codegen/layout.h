// How C spells and passes each data type. ast/core/layout.h says how it lies in memory.
#pragma once

#include "ast/core/layout.h"
#include "ast/core/program.h"
#include "codegen/options.h"

namespace kc::codegen {

/// The constants for one list of constructors. Types of one module that have the same list, such as
/// the instances of a generic type, share them.
struct TagSet {
  /// The most visible of those types, which gives the set its name and its place.
  const core::DataType *owner;
  /// KaRaMeL shares across modules too, so its clients name the constants of the first module that
  /// has the list. This is that set, where it is another.
  std::optional<uint32_t> namesake;
};

struct TypeForm {
  core::Representation shape = core::Representation::Unknown;
  /// A struct of one field that C spells as that field.
  bool isTransparent = false;
  /// The `typedef` stands apart from the fields, as the type is recursive, abstract or opaque.
  bool declaredFirst = false;
  /// Parameters and results of the type go through pointers.
  bool byReference = false;
  /// Some part of it is defined by the user's C, and may need more alignment than malloc gives.
  bool hasForeignPart = false;
  /// An index in Layouts::tagSets, where it has a tag.
  uint32_t tagSet = 0;

  bool hasTag() const { return core::hasTag(shape); }
  bool isAggregate() const { return shape >= core::Representation::Struct && !isTransparent; }
};

class Layouts {
public:
  Layouts(const core::Program &program, const Options &options);

  const TypeForm &operator[](const core::DataType &data) const { return layouts_[data.id]; }
  /// The type that C sees through any transparent ones.
  const core::Type &underlying(const core::Type &type) const;
  bool isByReference(const core::Type &type) const {
    return type.data && (*this)[*type.data].byReference;
  }
  bool hasForeignPart(const core::Type &type) const;

  std::vector<TagSet> tagSets;

private:
  void shareTags(const core::Program &program);

  std::vector<TypeForm> layouts_;
};

/// Whether it is a lock of the user's C, of which a copy is another lock. KaRaMeL passes these by
/// address; kc copies them like any value, so their C type must be a pointer.
bool isLock(const core::DataType &data);

/// Whether C code other than kc's declares it, so that kc must not.
bool isDeclaredElsewhere(const Declaration &declaration);

} // namespace kc::codegen
