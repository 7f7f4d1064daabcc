#include "Records.h"

#include <assert.h>
#include <string.h>

static void append_by_hand(Records_writer *out, const uint8_t *text, uint32_t first, uint32_t n)
{
  for (uint32_t i = first; i < n; i++)
  {
    out->data[out->pos] = (uint8_t)(text[i] + 1);
    out->pos++;
  }
}

/* The text starts `shift` bytes into the data, or else runs over the writer's position. */
static void compare(uint32_t n, uint32_t shift, int over_writer)
{
  static struct { uint8_t before[96]; Records_writer writer; uint8_t data[400]; } memory, expected;
  for (int pass = 0; pass < 2; pass++)
  {
    memset(&memory, 0, sizeof memory);
    for (size_t i = 0; i < sizeof memory.data; i++)
      memory.data[i] = (uint8_t)(7 * i);
    memory.writer.data = memory.data;
    memory.writer.pos = 5;
    const uint8_t *text = over_writer ? (const uint8_t *)&memory + 48 : memory.data + shift;
    if (pass == 0)
    {
      append_by_hand(&memory.writer, text, 2, n);
      memcpy(&expected, &memory, sizeof memory);
    }
    else if (shift >= 200 && n >= 2 && !over_writer)
      Records_append(&memory.writer, text + 2, n - 2);
    else
      Records_append_any(&memory.writer, text, 2, n);
  }
  assert(memory.writer.pos == expected.writer.pos);
  assert(memcmp(memory.data, expected.data, sizeof memory.data) == 0);
}

int main(void)
{
  static const uint32_t shifts[] = { 0, 2, 3, 4, 40, 150, 200 };
  for (uint32_t n = 0; n < 110; n++)
    for (size_t i = 0; i < sizeof shifts / sizeof *shifts; i++)
    {
      compare(n, shifts[i], 0);
      compare(n, shifts[i], 1);
    }
  Records_writer empty = { NULL, 0 };
  Records_append(&empty, NULL, 0);
  Records_append_any(NULL, NULL, 9, 9);
  Records_append_any(NULL, NULL, 9, 3);

  Records_tally tally = { .total = 1 };
  for (uint32_t i = 0; i < 64; i++)
    tally.bins[i] = i;
  Records_add_bins(&tally);
  assert(tally.total == 1 + 63 * 32 && tally.bins[63] == 0);

  /* A store to this would fault. */
  static const Records_tally frozen = { .last = 9 };
  const uint32_t zeros[40] = { 0 };
  uint32_t out[40];
  Records_note_last((Records_tally *)(uintptr_t)&frozen, zeros, out, 40);
  assert(out[39] == 9);
  return 0;
}
