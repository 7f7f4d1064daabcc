#include "ast/support/symbol.h"

namespace kc {

SymbolTable::Shard &SymbolTable::shardOf(llvm::StringRef text) {
  return shards_[(text.size() + static_cast<unsigned char>(text.back())) % shards_.size()];
}

bool SymbolTable::contains(llvm::StringRef text) {
  if (text.empty())
    return true;
  Shard &shard = shardOf(text);
  const std::lock_guard lock(shard.mutex);
  return shard.texts.contains(text);
}

Symbol SymbolTable::intern(llvm::StringRef text) {
  if (text.empty())
    return {};
  Shard &shard = shardOf(text);
  const std::lock_guard lock(shard.mutex);
  return Symbol(&*shard.texts.insert(text).first);
}

} // namespace kc
