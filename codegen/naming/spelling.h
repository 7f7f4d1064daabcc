// The name that KaRaMeL's rules give a declaration, before any clash is resolved.
#pragma once

#include "ast/core/program.h"

#include <array>

namespace kc::codegen {

/// `prefix_name`
std::string prefixedName(Symbol prefix, llvm::StringRef name);

/// Whether it is the `==` that kc has made for a type.
inline bool isEquality(const Declaration &value) {
  return value.name.module.empty() && value.name.name.str() == "__eq";
}

/// Spells the type arguments that follow the name of a generic instance.
class InstanceSpeller {
public:
  /// `namedBy` has, for each data type, the alias whose name it takes, or null.
  explicit InstanceSpeller(llvm::ArrayRef<const core::Alias *> namedBy)
      : namedBy_(namedBy), spelt_(namedBy.size()) {}

  /// Each is without the module's prefix.
  std::string nameOf(const core::DataType &data) const;
  std::string nameOf(const Declaration &value, llvm::ArrayRef<const core::Type *> arguments) const;

private:
  /// KaRaMeL makes instances of functions before those of types, so it spells a generic type as an
  /// application in the name of a function, and as its instance in the name of a type.
  enum class Generic : uint8_t { AsInstance, AsApplication };
  std::string spell(const core::Type &type, Generic generic) const;
  const std::string &spell(const core::DataType &data, Generic generic) const;
  std::string spellAnew(const core::DataType &data, Generic generic) const;
  std::string spell(llvm::ArrayRef<const core::Type *> types, llvm::StringRef separator,
                    Generic generic) const;

  llvm::ArrayRef<const core::Alias *> namedBy_;
  /// By data type, then by Generic. Empty until first needed.
  mutable std::vector<std::array<std::string, 2>> spelt_;
};

/// For -flinux-ints, by Scalar. Empty where the usual name stays.
constexpr llvm::StringLiteral linuxIntegerNames[scalarCount] = {
    "u8", "u16", "u32", "u64", "", "", "s8", "s16", "s32", "s64", "", "", "", "", "", ""};

/// For -fmicrosoft.
std::string toPascalCase(llvm::StringRef name);

} // namespace kc::codegen
