// Runs the crypto samples on secrets that valgrind takes for uninitialised memory, so that it
// reports any branch or address that depends on them. With an argument it leaks one on purpose.
#include "Aead.h"
#include "Bytes.h"
#include "Sha256.h"

#include <valgrind/memcheck.h>

enum { longest = 300 };
static uint8_t key[32], nonce[12], text[longest], aad[longest];
static uint8_t sealed[longest], tag[16], digest[32];

int main(int argc, char **argv)
{
  (void)argv;
  VALGRIND_MAKE_MEM_UNDEFINED(key, sizeof key);
  VALGRIND_MAKE_MEM_UNDEFINED(text, sizeof text);

  // The lengths are public. These reach whole blocks, tails and the vectorised loops.
  static const uint32_t lengths[] = { 0, 1, 15, 16, 55, 56, 64, 65, 129, longest };
  for (unsigned i = 0; i < sizeof lengths / sizeof *lengths; i++) {
    Aead_seal(sealed, tag, text, lengths[i], aad, lengths[i], key, nonce);
    Aead_seal(sealed, tag, sealed, lengths[i], aad, 0, key, nonce);
    if (!Sha256_hash(digest, text, lengths[i]))
      return 1;
  }
  // Aead_open branches on this verdict, which is public, and otherwise does what Aead_seal does.
  volatile bool same = Bytes_equal(tag, digest, sizeof tag);
  (void)same;

  if (argc > 1) {
    volatile uint8_t leaked = ((volatile uint8_t *)aad)[tag[0]];
    (void)leaked;
  }
  return 0;
}
