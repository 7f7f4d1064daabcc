// The pipeline as libFuzzer's target. New inputs come from its own edits of bytes, and in text also
// from edits of phrases.
#include "test/fuzz/phrases.h"
#include "test/fuzz/pipeline.h"

#include <llvm/ADT/Twine.h>
#include <llvm/Support/Endian.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

namespace {

using namespace kc::fuzz;

/// The input's length chooses among these, so that every seed and finding is a plain input file.
constexpr std::array commandLines{
    "kc --emit-c",
    "kc --emit-c -O0",
    "kc --emit-c --runtime-checks",
    "kc --emit-c --dialect checked-c",
    "kc --emit-c --c89 --alloca",
    "kc --emit-c --c++17 --bundle *",
    "kc --explain",
    "kc --explain=M --format=json",
    "kc --suggest-contracts",
    "kc --verify --emit-c --resource-limit 1 --time-limit 1",
    "kc-krml",
    "kc-krml -fnostruct-passing -goto_for_early_return -fmicrosoft -d c-calls",
    "kc-krml -fnocompound-literals -fnoanonymous-unions -static-header * -no-prefix *",
};

/// ir, krml or json.
llvm::StringRef inputFormat() {
  const char *chosen = std::getenv("KC_FUZZ_FORMAT");
  return chosen ? chosen : "ir";
}

llvm::StringRef asText(const uint8_t *data, size_t size) {
  return {reinterpret_cast<const char *>(data), size};
}

size_t store(llvm::StringRef input, uint8_t *data, size_t room) {
  const llvm::StringRef kept = input.take_front(room);
  std::ranges::copy(kept, data);
  return kept.size();
}

/// The reader refuses a Marshal file of another length than its header states.
size_t withTrueLength(uint8_t *data, size_t size) {
  constexpr size_t lengthField = 4;
  constexpr size_t headerBytes = 20;
  if (inputFormat() == "krml" && size >= headerBytes)
    llvm::support::endian::write32be(data + lengthField, size - headerBytes);
  return size;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  compiles(commandLines[size % commandLines.size()], asText(data, size), inputFormat());
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  if (inputFormat() != "krml" && seed % 4 != 0)
    return store(editPhrase(asText(data, size), asText(data, size), seed), data, room);
  size = LLVMFuzzerMutate(data, size, room);
  return seed % 16 == 1 ? size : withTrueLength(data, size);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t firstSize,
                                            const uint8_t *second, size_t secondSize, uint8_t *data,
                                            size_t room, unsigned seed) {
  const llvm::StringRef text = asText(first, firstSize);
  const llvm::StringRef donor = asText(second, secondSize);
  if (inputFormat() != "krml")
    return store(editPhrase(text, donor, seed), data, room);
  std::minstd_rand random(seed);
  const size_t cut = random() % (text.size() + 1);
  const llvm::StringRef piece = donor.substr(random() % (donor.size() + 1), random() % 64);
  const std::string joined =
      (text.take_front(cut) + piece + text.substr(cut + random() % 64)).str();
  return withTrueLength(data, store(joined, data, room));
}
