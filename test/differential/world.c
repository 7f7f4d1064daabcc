/* The externals of world.ir, and a main that prints the trace of each program.
   It is C89 and C++ too, to be compiled like the programs. */
#ifndef _XOPEN_SOURCE
#define _XOPEN_SOURCE 600
#endif
#define KC_NO_ANNOTATIONS
#include "Programs.h"
#include "World.h"
#include "krmlinit.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

static uint64_t trace;
static uint8_t *kept;
static void (*poked)(uint8_t *);

void World_show(uint64_t value) {
  trace = (trace ^ value) * UINT64_C(0x100000001b3) + 1;
  trace ^= trace >> 29;
}

static void require(int holds, const char *failure) {
  if (!holds) {
    puts(failure);
    exit(1);
  }
}

void World_expect(bool holds) { require(holds, "what was expected is false"); }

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

static void pokeByte(uint8_t *byte) { World_show((*byte)++); }

void World_poke(void) {
  World_pokes++;
  if (kept)
    pokeByte(kept);
  if (kept && poked)
    poked(kept);
}

uint8_t *World_kept(void) { return kept; }
void World_on_poke(void (*hook)(uint8_t *)) { poked = hook; }
void World_call_with(void (*visit)(uint8_t *), uint8_t *bytes) { visit(bytes); }

const uint8_t *World_find(const uint8_t *bytes, uint32_t n) { return bytes + n; }
uint8_t *World_advance(uint8_t *bytes, uint32_t n) { return bytes + n; }
void World_advance_into(uint8_t **out, uint8_t *bytes, uint32_t n) { *out = bytes + n; }
uint8_t *World_allocate(uint32_t n) { return (uint8_t *)calloc(n + !n, 1); }

uint16_t *World_to_halves(uint64_t *words) { return (uint16_t *)words; }
uint8_t *World_to_bytes(uint8_t **rows) { return (uint8_t *)rows; }
void *World_to_untyped(uint64_t *words) { return words; }
void World_keep_view(const uint8_t *bytes) { kept = (uint8_t *)(uintptr_t)bytes; }
void World_vouch(const uint8_t *bytes, uint32_t n) { require(bytes || !n, "null is not valid"); }

World_box *World_to_box(uint8_t *bytes) { return (World_box *)bytes; }
uint8_t *World_from_box(World_box *box) { return (uint8_t *)box; }
void World_poke_box(World_box *box) { pokeByte((uint8_t *)box); }

Host_handle World_to_handle(const uint8_t *bytes) {
  Host_handle handle;
  handle.bytes = (uint8_t *)(uintptr_t)bytes;
  return handle;
}
uint8_t *World_from_handle(Host_handle handle) { return handle.bytes; }
void World_poke_handle(Host_handle handle) { pokeByte(handle.bytes); }

void World_check_wide(Host_wide *vectors) {
  require(vectors && (uintptr_t)vectors % sizeof(Host_wide) == 0,
          "a buffer of vectors is null or misaligned");
}

/* What ends a program early is added to its trace, as in world.h. */
enum { ABORTED = 2, ENDLESS = 3 };

static void printTrace(void) {
  printf("%lu\n", (unsigned long)trace);
  fflush(stdout);
}

#ifdef WORLD_HAS_MAIN

__attribute__((destructor)) static void finish(void) { printTrace(); }

void Host_abort(const char *message) {
  (void)message;
  World_show(ABORTED);
  exit(0);
}

#else

static sigjmp_buf stopped;

void Host_abort(const char *message) {
  (void)message;
  siglongjmp(stopped, ABORTED);
}

static void interrupt(int number) {
  (void)number;
  siglongjmp(stopped, ENDLESS);
}

/* It counts processor time, so a busy machine does not make a program seem endless. */
static void setTimer(long milliseconds) {
  static struct itimerval timer;
  timer.it_value.tv_sec = milliseconds / 1000;
  timer.it_value.tv_usec = milliseconds % 1000 * 1000;
  signal(SIGVTALRM, interrupt);
  setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

static void run(void (*program)(void), long milliseconds) {
  trace = 0;
  kept = NULL;
  poked = NULL;
  World_pokes = 0;
  switch (sigsetjmp(stopped, 1)) {
  case ABORTED: World_show(ABORTED); break;
  case ENDLESS: World_show(ENDLESS); break;
  default: setTimer(milliseconds); program();
  }
  setTimer(0);
  printTrace();
}

int main(void) {
#include "calls.h"
  return 0;
}

#endif
