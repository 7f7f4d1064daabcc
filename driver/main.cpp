// The entry of kc and kc-krml, which are one program under two names.
#include "ast/support/heap.h"
#include "ast/support/parallel.h"
#include "driver/command/command_line.h"
#include "driver/run.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/FileSystem.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>

using namespace kc::driver;

namespace {

[[noreturn]] void giveUp(const char *reason) {
  std::fprintf(stderr, "kc: error: %s [limit]\n", reason);
  std::_Exit(InputError);
}

/// Running out of memory, threads or disk quota is an error with a message, not a crash.
void handleExhaustion() {
  std::set_new_handler([] { giveUp("out of memory"); });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { giveUp("out of memory"); });
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) { giveUp(reason); });
#ifdef SIGXFSZ
  std::signal(SIGXFSZ, SIG_IGN);
#endif
}

} // namespace

int main(int argc, char **argv) {
  handleExhaustion();
  kc::keepFreedMemory();
  const char *name = argc > 0 ? argv[0] : "kc";
  const std::vector<llvm::StringRef> words(argv + std::min(argc, 1), argv + argc);
  Invocation invocation = parseCommandLine(commandNamed(name), words);
  if (invocation.command == Command::Karamel)
    invocation.program = llvm::sys::fs::getMainExecutable(name, reinterpret_cast<void *>(&giveUp));
  int status = Success;
  kc::runOnLargeStack([&] { status = run(invocation); });
  return status;
}
