/* The externals of world.ir, and a main that prints the trace of each program.
   It is C89 and C++ too, to be compiled like the programs. */
#define KC_NO_ANNOTATIONS
#include "Programs.h"
#include "World.h"
#include "krmlinit.h"

#include <stdio.h>

static uint64_t trace;
static uint8_t *kept;

void World_show(uint64_t value) {
  trace = (trace ^ value) * UINT64_C(0x100000001b3) + 1;
  trace ^= trace >> 29;
}

void World_show_bytes(const uint8_t *bytes, uint32_t n) {
  uint32_t i;
  for (i = 0; i < n; i++)
    World_show(bytes[i]);
}

uint32_t World_input(void) {
  World_show(1);
  return (uint32_t)(trace >> 16);
}

uint32_t World_seven(void) { return 7; }

void World_randomise(uint8_t *bytes, uint32_t n) {
  uint32_t i;
  for (i = 0; i < n; i++)
    bytes[i] = (uint8_t)World_input();
}

void World_scramble(uint32_t *words, uint32_t n) {
  uint32_t i;
  for (i = 0; i < n; i++)
    words[i] += World_input();
}

void World_keep(uint8_t *bytes) { kept = bytes; }

uint32_t World_pokes;

uint32_t World_checksum(const uint8_t *bytes, uint32_t n) {
  uint32_t i, sum = 0;
  for (i = 0; i < n; i++)
    sum = sum * 31 + bytes[i];
  return sum;
}

void World_poke(void) {
  World_pokes++;
  if (kept)
    World_show((*kept)++);
}

static void run(void (*program)(void)) {
  trace = 0;
  kept = NULL;
  World_pokes = 0;
  program();
  printf("%lu\n", (unsigned long)trace);
  fflush(stdout);
}

int main(void) {
#include "calls.h"
  return 0;
}
