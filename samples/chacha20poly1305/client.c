// Test vectors of RFC 8439, each under its section's number.
#include "../check.h"
#include "Aead.h"
#include "ChaCha20.h"
#include "Poly1305.h"

static void count_from(uint8_t *bytes, unsigned n, unsigned first)
{
  for (unsigned i = 0; i < n; i++)
    bytes[i] = (uint8_t)(first + i);
}

// 2.3.2
static void block_function(void)
{
  static const uint8_t nonce[12] = { 0, 0, 0, 9, 0, 0, 0, 0x4a, 0, 0, 0, 0 };
  uint8_t key[32], stream[64];
  count_from(key, 32, 0);
  ChaCha20_block(stream, key, nonce, 1);
  CHECK(matches_hex(stream, "10f1e7e4d13b5915500fdd1fa32071c4c7d1f4c733c068030422aa9ac3d46c4e"
                            "d2826446079faa0914c2d705d98b02a2b5129cd1de164eb9cbd083e8a2503c4e"));
}

// 2.5.2
static void authenticator(void)
{
  static const uint8_t text[] = "Cryptographic Forum Research Group";
  static const uint8_t key[32] = {
    0x85, 0xd6, 0xbe, 0x78, 0x57, 0x55, 0x6d, 0x33, 0x7f, 0x44, 0x52, 0xfe, 0x42, 0xd5, 0x06, 0xa8,
    0x01, 0x03, 0x80, 0x8a, 0xfb, 0x0d, 0xb2, 0xfd, 0x4a, 0xbf, 0xf6, 0xaf, 0x41, 0x49, 0xf5, 0x1b,
  };
  uint8_t tag[16];
  Poly1305_mac(tag, text, sizeof text - 1, key);
  CHECK(matches_hex(tag, "a8061dc1305136c6c22b8baf0c0127a9"));
}

// A.3, vector 5: the sum ends between the prime and 2^130.
static void final_reduction(void)
{
  static const uint8_t key[32] = { 2 };
  uint8_t text[16], tag[16];
  memset(text, 0xff, sizeof text);
  Poly1305_mac(tag, text, sizeof text, key);
  CHECK(matches_hex(tag, "03000000000000000000000000000000"));
}

// 2.8.2
static void sealed_message(void)
{
  static const uint8_t plain[] = "Ladies and Gentlemen of the class of '99: If I could offer you "
                                 "only one tip for the future, sunscreen would be it.";
  static const uint8_t aad[12] = { 0x50, 0x51, 0x52, 0x53, 0xc0, 0xc1, 0xc2, 0xc3,
                                   0xc4, 0xc5, 0xc6, 0xc7 };
  static const uint8_t nonce[12] = { 7, 0, 0, 0, 0x40, 0x41, 0x42, 0x43, 0x44, 0x45, 0x46, 0x47 };
  enum { length = sizeof plain - 1 };
  uint8_t key[32], message[length], tag[16];
  count_from(key, 32, 0x80);

  Aead_seal(message, tag, plain, length, aad, sizeof aad, key, nonce);
  CHECK(matches_hex(message, "d31a8d34648e60db7b86afbc53ef7ec2a4aded51296e08fea9e2b5a736ee62d6"
                             "3dbea45e8ca9671282fafb69da92728b1a71de0a9e060b2905d6a5b67ecd3b36"
                             "92ddbd7f2d778b8c9803aee328091b58fab324e4fad675945585808b4831d7bc"
                             "3ff4def08e4b7a9de576d26586cec64b6116"));
  CHECK(matches_hex(tag, "1ae10b594f09e26a7e902ecbd0600691"));

  CHECK(!Aead_open(message, message, length, tag, aad, sizeof aad - 1, key, nonce));
  CHECK(Aead_open(message, message, length, tag, aad, sizeof aad, key, nonce));
  CHECK(memcmp(message, plain, length) == 0);
}

int main(void)
{
  block_function();
  authenticator();
  final_reduction();
  sealed_message();
  return 0;
}
