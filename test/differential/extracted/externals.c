/* The module Ext, which generated programs assume. The class Externals in oracle.py does the same. */
#include "externals.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct Ext_token_s Ext_token;

static uint32_t inputs;
static uint32_t *kept;
static uint32_t (*subscriber)(uint32_t);

void Ext_show(uint64_t value) { printf("%llu\n", (unsigned long long)value); }
uint32_t Ext_input(void) { return ++inputs * 2654435761u >> 7; }
uint32_t Ext_mix(uint32_t value) { return value * 5 + 1; }

uint32_t Ext_sum(const uint8_t *bytes, uint32_t count) {
  uint32_t sum = 0;
  for (uint32_t i = 0; i < count; i++)
    sum = sum * 31 + bytes[i];
  return sum;
}

void Ext_scramble(uint8_t *bytes, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    bytes[i] = (uint8_t)(bytes[i] + i + 1);
}

uint32_t *Ext_same(uint32_t *word) { return word; }
void Ext_keep(uint32_t *word) { kept = word; }
uint32_t *Ext_kept(void) { return kept; }
uint32_t Ext_poke(void) { return kept ? ++*kept : 0; }

Ext_handle Ext_handle_of(uint32_t *word) {
  const Ext_handle handle = {word};
  return handle;
}
uint32_t *Ext_handle_word(Ext_handle handle) { return handle.word; }
uint32_t Ext_handle_poke(Ext_handle handle) { return ++*handle.word; }
Ext_token *Ext_token_of(uint32_t *word) { return (Ext_token *)word; }
uint32_t *Ext_token_word(Ext_token *token) { return (uint32_t *)token; }
uint32_t Ext_token_poke(Ext_token *token) { return ++*(uint32_t *)token; }

void Ext_visit(void (*visitor)(uint32_t *), uint32_t *word) { visitor(word); }
void Ext_subscribe(uint32_t (*function)(uint32_t)) { subscriber = function; }

/* A subscriber is called once, so that it cannot call itself for ever. */
uint32_t Ext_notify(uint32_t value) {
  uint32_t (*function)(uint32_t) = subscriber;
  subscriber = NULL;
  return function ? function(value) : value;
}

/* These exist only under their macro, so a reference outside its #if fails to link. */
#ifdef EXT_FAST
uint32_t Ext_fast_mix(uint32_t value) { return Ext_mix(value); }
void Ext_fast_scramble(uint8_t *bytes, uint32_t count) { Ext_scramble(bytes, count); }
#endif
#ifdef EXT_WIDE
uint32_t Ext_wide_mix(uint32_t value) { return Ext_mix(value); }
void Ext_wide_scramble(uint8_t *bytes, uint32_t count) { Ext_scramble(bytes, count); }
#endif
