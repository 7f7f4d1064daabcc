// What shapes the C. Where a field answers to a flag of KaRaMeL's, its comment names the flag.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kc::core {
struct Type;
} // namespace kc::core

namespace kc::codegen {

enum class Dialect : uint8_t { C, CheckedC };

/// One `#include` line of the user's.
struct ExtraInclude {
  enum class Place : uint8_t { EveryHeader, PublicHeader, InternalHeader, Source };
  /// -add-very-early-include, -add-early-include (both before krmllib.h), and -add-include.
  enum class Time : uint8_t { VeryEarly, Early, Late };

  Place place = Place::EveryHeader;
  Time time = Time::Late;
  /// The file's name after bundling, without an extension. Unused for EveryHeader.
  std::string file;
  /// With its quotes or angle brackets.
  std::string header;
};

/// Where KaRaMeL's runtime headers come from. kc's own, `kc*.h`, are always among the output.
enum class KrmlHeaders : uint8_t {
  /// Those that the code needs are included, and are among the output.
  Copied,
  /// Every header includes krmllib.h. The include path has it, perhaps as a vendored copy.
  OnIncludePath,
  /// -minimal: none is included but by the user.
  Minimal,
};

struct Options {
  Dialect dialect = Dialect::C;
  /// Marks functions `pure` and `const` for the C compiler. Off at -O0.
  bool purityAttributes = true;
  /// Proofs have taken sizes and layouts to be those of a 64-bit target, so the C refuses any
  /// other.
  bool assumes64Bits = false;
  /// Proofs have used the sizes of these, which flags and the form of u128 may still change.
  std::vector<const core::Type *> measuredTypes;

  // Files.
  /// -header: the text that opens each file. A `%s` in it receives the default banner's words.
  std::optional<std::string> banner;
  std::vector<ExtraInclude> includes;
  KrmlHeaders krmlHeaders = KrmlHeaders::Copied;
  /// -add-include-tmh
  bool includeTraceHeader = false;
  /// `libX`, for a file libX.def that lists the exported functions. Empty for none.
  std::string exportList;
  /// -record-renamings: writes clients/krmlrenamings.h.
  bool recordRenamings = false;

  // Names.
  /// Private declarations lose their prefix, as in KaRaMeL without -fnoshort-names.
  bool shortStaticNames = false;
  /// -fmicrosoft
  bool microsoftNames = false;
  /// -flinux-ints: `u32` for `uint32_t`, and so on.
  bool linuxIntegers = false;

  // The binary interface.
  /// Off for -fnoshort-enums.
  bool shortEnums = true;
  /// Off for -fnoanonymous-unions and -fc89.
  bool anonymousUnions = true;
  /// Off for -fnostruct-passing.
  bool passStructs = true;
  /// -by-ref: types, as `A.B.t`.
  std::vector<std::string> byReference;

  // The language of function bodies.
  /// Off for -fnocompound-literals and -fc89.
  bool compoundLiterals = true;
  /// -fhoist-locals, -fc89-scope and -fc89: every local is declared at the top of its function.
  bool hoistLocals = false;
  /// -fc89, with the three fields that name it: no designators, `restrict` or `inline` either.
  bool c89 = false;
  /// -fc++-compat: the code is also C++20.
  bool cxxCompatible = false;
  /// -fc++17-compat: the code is C++17, and need not be C.
  bool cxx17 = false;
  /// -fcast-allocations
  bool castAllocations = false;
  /// -falloca. C89 and C++ imply it, as they have no arrays of variable length.
  bool useAlloca = false;
  /// -fbuiltin-uint128: operators instead of calls, for compilers that have `__int128`.
  bool builtinU128 = false;
  /// -finitialize-locals
  bool initializeLocals = false;
  /// -goto_for_early_return: each function has one `return`.
  bool singleReturn = false;
  /// -fline-comments
  bool lineComments = false;

  bool isCxx() const { return cxxCompatible || cxx17; }
};

} // namespace kc::codegen
