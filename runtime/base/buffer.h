/* runtime/base/buffer.h: text that grows, and numbers as text in any locale. */
#ifndef HYPO_BUFFER_H
#define HYPO_BUFFER_H

#include "runtime/base/memory.h"

/* Start with {.cx = cx}. After one failure `failed` stays set and additions do nothing, so a run
 * of them needs one check. */
typedef struct {
    Context *cx;
    char *chars;
    size_t length, capacity;
    bool failed;
} Buffer;

void buffer_add(Buffer *buffer, const char *chars, size_t length);
void buffer_puts(Buffer *buffer, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/* As number_text(x). */
void buffer_add_number(Buffer *buffer, double x);
/* As printf's "%.*f" of a number that is not negative. */
void buffer_add_decimals(Buffer *buffer, double x, int places);
/* The text so far, ended by a zero; never NULL. */
const char *buffer_text(const Buffer *buffer);
void buffer_free(Buffer *buffer);

/* Returned by value, so that number_text(x).chars can be an argument of fail(). */
typedef struct {
    char chars[40];
} NumberText;

/* The shortest form that reads back as x; whole numbers below 1e16 have no point or exponent. */
NumberText number_text(double x);
NumberText single_text(float x);

uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed);

#endif
