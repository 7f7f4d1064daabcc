// The answers to the editor's questions, in the protocol's JSON. Offsets are those of Range.
#pragma once

#include "driver/lsp/snapshot.h"

namespace kc::lsp {

constexpr bool namesValue(surface::DeclKind kind) {
  return kind == surface::DeclKind::Global || kind == surface::DeclKind::ExternalValue;
}

/// A Hover, or null.
Json hover(Snapshot &snapshot, uint32_t offset);

/// CompletionItems.
Json completions(Snapshot &snapshot, uint32_t offset);

/// DocumentSymbols.
Json documentSymbols(Snapshot &snapshot, const SourceFile &source);

/// InlayHints for the inferred qualifiers of the variables that are declared in `range`.
Json inlayHints(Snapshot &snapshot, Range range);

Json semanticTokensLegend();
Json semanticTokens(Snapshot &snapshot, const SourceFile &source);

} // namespace kc::lsp
