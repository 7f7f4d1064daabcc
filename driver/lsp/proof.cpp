#include "driver/lsp/proof.h"

#include "ast/support/parallel.h"

namespace kc::lsp {

Proof::Proof(std::string path, Files files, driver::CompileOptions options, EventQueue &events)
    : path(std::move(path)), files(std::move(files)) {
  thread_ = std::thread([this, options = std::move(options), &events] {
    runOnLargeStack([&] { run(options); });
    ended_ = true;
    events.push({Event::Kind::ProofEnded});
  });
}

Proof::~Proof() {
  cancel();
  thread_.join();
}

void Proof::run(driver::CompileOptions options) {
  if (!options.verify)
    options.verify.emplace();
  outcome = std::make_shared<Snapshot>(files, std::move(options));
  driver::Compilation &compilation = outcome->compilation;
  if (!compilation.canProve()) {
    summary = "nothing was proved, as there are errors";
    return;
  }
  const SourceFile *source = outcome->sourceAt(path);
  compilation.options.verify->cancelled = &cancelled_;
  compilation.options.verify->only = [this, source](const core::Function &function) {
    return outcome->sources().fileOf(function.nameRange) == source;
  };
  const std::string verdicts = compilation.prove();
  const llvm::StringRef lines = llvm::StringRef(verdicts).rtrim();
  summary = lines.substr(lines.rfind('\n') + 1).str();
  outcome->takeDiagnostics();
}

} // namespace kc::lsp
