#include "driver/output/uri.h"

#include "ast/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace kc::driver {

std::string uriOfPath(llvm::StringRef path) {
  std::string uri = startsWith(path, "/") ? "file://" : "";
  for (const char byte : path)
    if (llvm::isAlnum(byte) || llvm::StringRef("/-._~").contains(byte))
      uri += byte;
    else
      uri += "%" + llvm::toHex(llvm::StringRef(&byte, 1));
  return uri;
}

std::optional<std::string> pathOfUri(llvm::StringRef uri) {
  if (!uri.consume_front_insensitive("file:"))
    return std::nullopt;
  if (uri.consume_front("//"))
    uri.consume_front("localhost");
  if (!startsWith(uri, "/"))
    return std::nullopt;
  std::string path;
  while (!uri.empty()) {
    uint8_t byte = uri.front();
    const bool escaped =
        byte == '%' && uri.size() > 2 && llvm::tryGetHexFromNibbles(uri[1], uri[2], byte);
    path += static_cast<char>(byte);
    uri = uri.drop_front(escaped ? 3 : 1);
  }
  return path;
}

} // namespace kc::driver
