// Edits each file again and again, and keeps an edit only if the file still compiles. libFuzzer's
// corpus drifts towards errors, whereas this goes ever further among programs that reach the C.
// usage: kc_wander SEED EDITS OUTPUT_FOLDER FILE...    the files are .ir, or .krml in JSON
#include "ast/support/parallel.h"
#include "test/fuzz/phrases.h"
#include "test/fuzz/pipeline.h"

#include <fmt/format.h>
#include <fmt/os.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <random>

namespace {

using namespace kc;

/// Each attempt is saved first, so that a crash leaves its input behind.
void wander(llvm::StringRef path, const std::string &output, unsigned seed, unsigned long edits) {
  const llvm::ExitOnError orExit(path.str() + ": ");
  const auto file = orExit(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)));
  const auto save = [&](const std::string &text) { fmt::output_file(output).print("{}", text); };
  std::minstd_rand random(seed);
  std::string text = file->getBuffer().str();
  for (unsigned long i = 0; i < edits; ++i) {
    std::string edited = fuzz::editPhrase(text, file->getBuffer(), random());
    save(edited);
    if (fuzz::compiles("kc --emit-c", edited, llvm::sys::path::extension(path).drop_front()))
      text = std::move(edited);
  }
  save(text);
}

} // namespace

int main(int argc, char **argv) {
  if (argc < 5) {
    fmt::print(stderr, "usage: kc_wander SEED EDITS OUTPUT_FOLDER FILE...\n");
    return 2;
  }
  const auto seed = static_cast<unsigned>(std::stoul(argv[1]));
  runOnLargeStack([&] {
    for (int i = 4; i < argc; ++i)
      wander(argv[i],
             fmt::format("{}/{}-{}-{}", argv[3], seed, i, llvm::sys::path::filename(argv[i]).str()),
             seed + i, std::stoul(argv[2]));
  });
}
