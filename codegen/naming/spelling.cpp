#include "codegen/naming/spelling.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace kc::codegen {
namespace {

using namespace core;

constexpr llvm::StringLiteral tupleName = "K_";

llvm::StringRef spellScalar(Scalar scalar) {
  constexpr llvm::StringLiteral names[scalarCount] = {
      "uint8_t", "uint16_t", "uint32_t", "uint64_t",  "FStar_UInt128_uint128", "size_t", "int8_t",
      "int16_t", "int32_t",  "int64_t",  "ptrdiff_t", "krml_checked_int_t",    "int",    "float",
      "double",  "bool"};
  return names[static_cast<unsigned>(scalar)];
}

std::string withModule(const Declaration &declaration, llvm::StringRef name) {
  const llvm::StringRef module = declaration.name.module.str();
  return module.empty() ? name.str() : (module + "_" + name).str();
}

/// Nested instances would otherwise have names whose total length is quadratic, or worse.
std::string shortened(std::string text) {
  constexpr size_t longest = 1024;
  constexpr size_t kept = 64;
  if (text.size() <= longest)
    return text;
  return fmt::format("{}_{:016x}", text.substr(0, kept), llvm::xxHash64(text));
}

} // namespace

std::string prefixedName(Symbol prefix, llvm::StringRef name) {
  std::string joined(prefix.view());
  if (!prefix.empty())
    joined += '_';
  return joined += name;
}

std::string InstanceSpeller::nameOf(const DataType &data) const {
  const llvm::StringRef base =
      data.kind == DataKind::Tuple ? llvm::StringRef(tupleName) : data.name.name.str();
  if (data.typeArguments.empty())
    return base.str();
  return base.str() + "__" + spell(data.typeArguments, "_", Generic::AsInstance);
}

std::string InstanceSpeller::nameOf(const Declaration &value,
                                    llvm::ArrayRef<const Type *> arguments) const {
  const llvm::StringRef base = value.name.name.str();
  if (arguments.empty())
    return base.str();
  // KaRaMeL makes an equality last, when its type is an instance already.
  return base.str() + "__" +
         spell(arguments, "_", isEquality(value) ? Generic::AsInstance : Generic::AsApplication);
}

std::string InstanceSpeller::spell(const Type &type, Generic generic) const {
  switch (type.kind) {
  case TypeKind::Scalar: return spellScalar(type.scalar).str();
  case TypeKind::Unit: return "()";
  case TypeKind::String: return "Prims_string";
  case TypeKind::Any: return "any";
  case TypeKind::Pointer:
    return fmt::format("{} {}*", isWritable(type.pointer) ? "" : "const",
                       spell(*type.element, generic));
  case TypeKind::Array: return fmt::format("{}[{}]", spell(*type.element, generic), type.length);
  case TypeKind::Function:
    return fmt::format("{} -> {}",
                       type.parameters.empty() ? "()" : spell(type.parameters, " -> ", generic),
                       spell(*type.element, generic));
  case TypeKind::Data: break;
  }
  return spell(*type.data, generic);
}

const std::string &InstanceSpeller::spell(const DataType &data, Generic generic) const {
  std::string &known = spelt_[data.id][static_cast<size_t>(generic)];
  if (known.empty())
    known = spellAnew(data, generic);
  return known;
}

std::string InstanceSpeller::spellAnew(const DataType &data, Generic generic) const {
  const bool isTuple = data.kind == DataKind::Tuple;
  if (generic == Generic::AsApplication && !data.typeArguments.empty())
    return isTuple ? "(" + spell(data.typeArguments, " * ", generic) + ")"
                   : withModule(data, data.name.name.str()) + " " +
                         spell(data.typeArguments, " ", generic);
  if (const Alias *alias = namedBy_[data.id])
    return withModule(*alias, alias->name.name.str());
  return isTuple ? nameOf(data) : withModule(data, nameOf(data));
}

std::string InstanceSpeller::spell(llvm::ArrayRef<const Type *> types, llvm::StringRef separator,
                                   Generic generic) const {
  std::vector<std::string> each;
  for (const Type *type : types)
    each.push_back(spell(*type, generic));
  return shortened(llvm::join(each, separator));
}

std::string toPascalCase(llvm::StringRef name) {
  const bool hasWords = name.contains('_');
  std::string joined;
  for (const llvm::StringRef word : llvm::split(name, '_'))
    for (size_t i = 0; i < word.size(); ++i) {
      // Within a word, a run of capitals keeps only its first.
      const bool followsCapital = hasWords && i > 0 && llvm::toUpper(word[i - 1]) == word[i - 1];
      if (i == 0)
        joined += llvm::toUpper(word[i]);
      else
        joined += followsCapital ? llvm::toLower(word[i]) : word[i];
    }
  return joined;
}

} // namespace kc::codegen
