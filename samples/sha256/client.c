// The example messages of FIPS 180-2, appendix B, whole and in pieces.
#include "../check.h"
#include "Sha256.h"

static const uint8_t two_blocks[] = "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq";

int main(void)
{
  uint8_t digest[32];
  CHECK(Sha256_hash(digest, (const uint8_t *)"abc", 3));
  CHECK(matches_hex(digest, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"));

  Sha256_state *state = Sha256_make();
  CHECK(state != NULL);
  for (uint32_t cut = 0; cut <= 56; cut++) {
    CHECK(Sha256_update(state, two_blocks, cut));
    CHECK(Sha256_update(state, two_blocks + cut, 56 - cut));
    Sha256_finish(state, digest);
    CHECK(matches_hex(digest, "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"));
  }

  uint8_t letters[1000];
  memset(letters, 'a', sizeof letters);
  for (int i = 0; i < 1000; i++)
    CHECK(Sha256_update(state, letters, sizeof letters));
  Sha256_finish(state, digest);
  CHECK(matches_hex(digest, "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"));

  Sha256_release(state);
  return 0;
}
