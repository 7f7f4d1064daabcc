/* What generated code may provide or use without a declaration of its own. */
#ifndef KC_KRML_BUILTIN_H
#define KC_KRML_BUILTIN_H

#if defined(_WIN32)
#include <malloc.h>
#elif defined(__linux__) || defined(__APPLE__) || defined(__sun)
#include <alloca.h>
#endif

#ifdef __cplusplus
extern "C"
#endif
/* Assigns the globals that could not be computed at compile time. */
void krmlinit_globals(void);

#endif
