// Monomorphic types, interned so that equal types are one pointer. Aliases are expanded.
// Values of `unit` are erased, with every parameter, field and local that would hold one.
#pragma once

#include "ast/common/declaration.h"
#include "ast/common/scalar.h"
#include "ast/core/variable.h"
#include "ast/support/arena.h"

#include <llvm/ADT/DenseSet.h>

#include <array>
#include <mutex>
#include <vector>

namespace kc::core {

struct DataType;

enum class TypeKind : uint8_t {
  Scalar,
  /// Only as a function's result, or as a type argument in a name.
  Unit,
  String,
  /// Only as the element of a pointer.
  Any,
  Pointer,
  Array,
  Function,
  Data,
};

struct Type {
  TypeKind kind = TypeKind::Unit;
  Scalar scalar = Scalar::U32;
  PointerKind pointer = PointerKind::Buffer;
  /// Its nodes, with those of a data type's arguments. Past limits::typeSize, it stops counting.
  uint32_t parts = 1;
  /// An array's elements.
  uint64_t length = 0;
  /// The element of a pointer or array; the result of a function.
  const Type *element = nullptr;
  llvm::ArrayRef<const Type *> parameters;
  DataType *data = nullptr;

  bool is(Scalar s) const { return kind == TypeKind::Scalar && scalar == s; }
  bool isInteger() const { return kind == TypeKind::Scalar && kc::isInteger(scalar); }
  bool isUnit() const { return kind == TypeKind::Unit; }
  bool isPointer() const { return kind == TypeKind::Pointer; }
  bool isArray() const { return kind == TypeKind::Array; }
  bool isRecordOrTuple() const;
  /// A variant with no tag.
  bool isUnion() const;
};

/// Its fields are `fields[firstField, firstField + fieldCount)` of its type.
struct Case {
  Symbol name;
  Range range;
  uint32_t firstField = 0;
  uint32_t fieldCount = 0;
};

enum class DataKind : uint8_t {
  /// One case, with no name, and at least one field.
  Record,
  Tuple,
  /// One case or more. Any of them may have no fields.
  Variant,
  /// `type t`: a struct that is declared and never defined.
  Opaque,
  /// Named by extracted code and declared by nothing: the user's C defines it.
  Foreign,
};

/// A record, tuple or variant, or one instance of a generic one. An instance, or a tuple, has no
/// file until placement gives it one.
struct DataType : Declaration {
  /// Its index in Program::dataTypes.
  uint32_t id = 0;
  DataKind kind = DataKind::Record;
  /// For a tuple, its components. Erased ones are here, though not among the fields.
  llvm::ArrayRef<const Type *> typeArguments;
  std::vector<Case> cases;
  std::vector<Variable> fields;
  const Type *type = nullptr;

  llvm::ArrayRef<Variable> fieldsOf(uint32_t caseIndex) const {
    return llvm::ArrayRef<Variable>(fields).slice(cases[caseIndex].firstField,
                                                  cases[caseIndex].fieldCount);
  }
  uint32_t caseOfField(uint32_t field) const;
};

inline bool Type::isRecordOrTuple() const {
  return data && (data->kind == DataKind::Record || data->kind == DataKind::Tuple);
}
inline bool Type::isUnion() const { return data && data->attributes.has(AttributeKind::Union); }

/// Safe to use from several threads.
class TypeTable {
public:
  TypeTable();

  const Type *scalar(Scalar s) const { return &scalars_[static_cast<unsigned>(s)]; }
  const Type *boolean() const { return scalar(Scalar::Bool); }
  const Type *unit() const { return &unit_; }
  const Type *string() const { return &string_; }
  const Type *any() const { return &any_; }
  const Type *pointer(PointerKind kind, const Type *element);
  const Type *array(const Type *element, uint64_t length);
  const Type *function(llvm::ArrayRef<const Type *> parameters, const Type *result);
  /// Its type arguments must be set.
  const Type *data(DataType &data);

private:
  struct ByStructure : llvm::DenseMapInfo<const Type *> {
    static unsigned getHashValue(const Type *type);
    static bool isEqual(const Type *a, const Type *b);
  };
  const Type *intern(const Type &type);

  std::array<Type, scalarCount> scalars_;
  std::array<std::array<Type, scalarCount>, 4> scalarPointers_;
  Type unit_, string_, any_;
  std::mutex mutex_;
  Arena arena_;
  llvm::DenseSet<const Type *, ByStructure> interned_;
};

/// As `.ir` spells it.
std::string toString(const Type &type);

} // namespace kc::core
