/* A hash table with linear probing, which is freed whenever it is empty. */
#include "kc_lengths.h"

#include "kc_heap.h"
#include "kc_host.h"

#if defined(__GNUC__) || defined(__clang__)
#define TRY_LOCK(flag) (__sync_lock_test_and_set(flag, 1) == 0)
#define UNLOCK(flag) __sync_lock_release(flag)
#elif defined(_MSC_VER)
#include <intrin.h>
#define TRY_LOCK(flag) (_InterlockedExchange(flag, 1) == 0)
#define UNLOCK(flag) _InterlockedExchange(flag, 0)
#else
/* With no atomic operations, only one thread may use it. */
#define TRY_LOCK(flag) (*(flag) = 1)
#define UNLOCK(flag) (*(flag) = 0)
#endif

typedef struct {
  /* The buffer's address with its bits flipped, so that leak checkers see no pointer. 0 if free. */
  uintptr_t key;
  size_t bytes;
} note;

static volatile long locked;
static note *notes;
static size_t capacity, used;

static void lock(void) {
  while (!TRY_LOCK(&locked)) {
  }
}

static size_t first_place(uintptr_t key) {
  return (size_t)((key >> 4) * 2654435761U >> 8) & (capacity - 1);
}

/* The note with the key, or the free one that would take it. */
static note *find(uintptr_t key) {
  size_t at = first_place(key);
  while (notes[at].key != 0 && notes[at].key != key)
    at = (at + 1) & (capacity - 1);
  return &notes[at];
}

static bool make_room(void) {
  note *const old = notes;
  const size_t old_capacity = capacity;
  note *larger;
  size_t i;
  if (2 * (used + 1) <= capacity)
    return true;
  larger = (note *)kc_calloc(capacity == 0 ? 16 : 2 * capacity, sizeof(note));
  if (larger == NULL)
    return false;
  notes = larger;
  capacity = capacity == 0 ? 16 : 2 * capacity;
  for (i = 0; i < old_capacity; i++)
    if (old[i].key != 0)
      *find(old[i].key) = old[i];
  kc_free(old);
  return true;
}

KC_REPLACEABLE bool kc_add_note(void *buffer, size_t bytes) {
  bool has_room;
  lock();
  has_room = make_room();
  if (has_room) {
    note *const slot = find(~(uintptr_t)buffer);
    used += slot->key == 0;
    slot->key = ~(uintptr_t)buffer;
    slot->bytes = bytes;
  }
  UNLOCK(&locked);
  return has_room;
}

KC_REPLACEABLE void *kc_note_bytes(void *buffer, size_t bytes) {
  if (buffer == NULL || kc_add_note(buffer, bytes))
    return buffer;
  kc_free(buffer);
  return NULL;
}

/* Sets `bytes` and gives true if the buffer has a note. Null has 0 bytes. */
static bool look_up(const void *buffer, size_t *bytes) {
  note found = {0, 0};
  lock();
  if (buffer != NULL && used != 0)
    found = *find(~(uintptr_t)buffer);
  UNLOCK(&locked);
  *bytes = found.bytes;
  return buffer == NULL || found.key != 0;
}

KC_REPLACEABLE size_t kc_noted_bytes(const void *buffer) {
  size_t bytes;
  if (!look_up(buffer, &bytes))
    kc_abort("realloc needs the length of a buffer that C allocated: call kc_note_bytes");
  return bytes;
}

KC_REPLACEABLE size_t kc_noted_bytes_or(const void *buffer, size_t otherwise) {
  size_t bytes;
  return look_up(buffer, &bytes) ? bytes : otherwise;
}

/* Notes that had to pass over the freed one move up, so that searches still reach them. */
static void remove_note(note *slot) {
  size_t at = (size_t)(slot - notes);
  slot->key = 0;
  for (at = (at + 1) & (capacity - 1); notes[at].key != 0; at = (at + 1) & (capacity - 1)) {
    const note moved = notes[at];
    notes[at].key = 0;
    *find(moved.key) = moved;
  }
  if (--used == 0) {
    kc_free(notes);
    notes = NULL;
    capacity = 0;
  }
}

KC_REPLACEABLE const void *kc_forget_bytes(const void *buffer) {
  lock();
  if (used != 0 && find(~(uintptr_t)buffer)->key != 0)
    remove_note(find(~(uintptr_t)buffer));
  UNLOCK(&locked);
  return buffer;
}
