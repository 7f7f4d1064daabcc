#include "GivenToCallback.h"

void GivenToCallback_apply(const uint8_t *p, void (*f)(uint8_t *)) { f((uint8_t *)(uintptr_t)p); }
void GivenToCallback_accept(const void *p, GivenToCallback_visitor v) { v.visit((void *)(uintptr_t)p); }
void GivenToCallback_show(const uint8_t *p, void (*f)(const uint8_t *)) { f(p); }

int main(void) { return GivenToCallback_run(); }
