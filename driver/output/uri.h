// Paths as URIs (RFC 3986 and 8089), and back.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace kc::driver {

/// A `file:` URI for an absolute path, and a relative reference for any other.
std::string uriOfPath(llvm::StringRef path);

/// Nothing unless `uri` is a `file:` URI of this machine.
std::optional<std::string> pathOfUri(llvm::StringRef uri);

} // namespace kc::driver
