// Parses three TLS extensions, and every prefix of them.
#include "../check.h"
#include "Parser.h"

enum { supported_groups = 10, extended_master_secret = 23, supported_versions = 43 };

static const uint8_t extensions[] = {
  0, supported_groups, 0, 4, 0, 2, 0, 0x1d,
  0, extended_master_secret, 0, 0,
  0, supported_versions, 0, 3, 2, 3, 4,
};

static void whole_message(void)
{
  const Parser_span message = { .data = extensions, .len = sizeof extensions };
  Parser_span rest = message;
  Parser_field field = { 0 };
  CHECK(Parser_next(&rest, &field) == Parser_Ok);
  CHECK(field.tag == supported_groups && field.value.data == extensions + 4 && field.value.len == 4);
  CHECK(Parser_next(&rest, &field) == Parser_Ok && field.value.len == 0);
  CHECK(Parser_next(&rest, &field) == Parser_Ok && field.tag == supported_versions);
  CHECK(Parser_next(&rest, &field) == Parser_End);

  CHECK(Parser_find(message, extended_master_secret).data == extensions + 12);
  CHECK(Parser_find(message, 99).data == NULL);

  uint8_t value[3];
  CHECK(Parser_extract(value, sizeof value, message, supported_versions) == 3);
  CHECK(matches_hex(value, "020304"));
  CHECK(Parser_extract(value, sizeof value, message, supported_groups) == -1);
}

// Each prefix has an allocation of its own, so that a sanitizer sees any read past its end.
static void prefix(uint32_t len)
{
  uint8_t *copy = malloc(len);
  CHECK(copy != NULL);
  memcpy(copy, extensions, len);
  const int32_t expected = len == 8 ? 1 : len == 12 ? 2 : len == sizeof extensions ? 3 : -1;
  CHECK(Parser_count((Parser_span){ .data = copy, .len = len }) == expected);
  free(copy);
}

int main(void)
{
  whole_message();
  for (uint32_t len = 1; len <= sizeof extensions; len++)
    prefix(len);
  CHECK(Parser_count((Parser_span){ .data = NULL, .len = 0 }) == 0);
  return 0;
}
