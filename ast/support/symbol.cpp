#include "ast/support/symbol.h"

namespace kc {

Symbol SymbolTable::intern(llvm::StringRef text) {
  if (text.empty())
    return {};
  Shard &shard = shards_[(text.size() + static_cast<unsigned char>(text.back())) % shards_.size()];
  const std::lock_guard lock(shard.mutex);
  return Symbol(&*shard.texts.insert(text).first);
}

} // namespace kc
