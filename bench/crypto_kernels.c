/* Gives the cryptographic samples the signature that time_kernels.c calls. */
#include "Aead.h"
#include "Crypto_ChaCha20.h"
#include "Crypto_Sha256.h"
#include "Sha256.h"

void Kernels_sample_aead(uint8_t *out, uint8_t *text, uint8_t *key, uint32_t n)
{
  Aead_seal(out + 16, out, text, n, key + 64, 12, key, key + 32);
}

void Kernels_sample_sha256(uint8_t *out, uint8_t *text, uint8_t *key, uint32_t n)
{
  (void)key;
  Sha256_hash(out, text, n);
}

void Kernels_extracted_chacha20(uint8_t *out, uint8_t *text, uint8_t *key, uint32_t n)
{
  Crypto_ChaCha20_encrypt(out, text, n, key, key + 32, 1);
}

void Kernels_extracted_sha256(uint8_t *out, uint8_t *text, uint8_t *key, uint32_t n)
{
  (void)key;
  Crypto_Sha256_hash(out, text, n);
}
