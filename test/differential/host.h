/* Included before all C that the harness compiles: the types that only C defines, and a hook that
   lets a run go on to the next program after an abort. */
typedef struct {
  unsigned char *bytes;
} Host_handle;

typedef struct {
  unsigned char bytes[64];
} __attribute__((aligned(64))) Host_wide;

#define WORLD_WIDE_SEVEN 7
#define WORLD_NARROW_SEVEN 7

__attribute__((noreturn)) void Host_abort(const char *message);
#define KC_ABORT(message) Host_abort(message)
