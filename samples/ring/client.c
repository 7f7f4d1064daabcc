// Sends a numbered stream through queues of several sizes, in pieces of every length.
#include "../check.h"
#include "Ring.h"

static void stream_through(uint32_t capacity)
{
  uint8_t *storage = calloc(capacity, 1);
  CHECK(storage != NULL);
  Ring_t ring = Ring_over(storage, capacity);
  uint32_t sent = 0, received = 0;
  for (uint32_t turn = 0; turn < 500; turn++) {
    uint8_t piece[11];
    for (uint32_t i = 0; i < sizeof piece; i++)
      piece[i] = (uint8_t)(sent + i);
    sent += Ring_write(&ring, piece, turn % 11);
    if (Ring_push(&ring, (uint8_t)sent))
      sent++;
    else
      CHECK(ring.count == capacity);

    CHECK(Ring_peek(&ring, ring.count - 1) == (uint8_t)(sent - 1));
    CHECK(Ring_pop(&ring) == (uint8_t)received++);
    const uint32_t count = Ring_read(&ring, piece, turn % 7);
    for (uint32_t i = 0; i < count; i++)
      CHECK(piece[i] == (uint8_t)received++);
    CHECK(ring.count == sent - received);
  }
  CHECK(received >= 500);
  free(storage);
}

int main(void)
{
  for (uint32_t capacity = 1; capacity < 20; capacity++)
    stream_through(capacity);
  return 0;
}
