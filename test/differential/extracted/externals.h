/* The opaque types of the module Ext, which generated programs assume. */
#ifndef EXTERNALS_H
#define EXTERNALS_H

#include <stdint.h>

typedef struct {
  uint32_t *word;
} Ext_handle;

#endif
