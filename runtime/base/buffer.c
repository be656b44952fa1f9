/* runtime/base/buffer.c: text building and hashing. The printf family follows the thread's locale,
 * which the entry points of hypo.h set to "C". */
#include "runtime/base/buffer.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(Buffer *buffer, size_t more)
{
    size_t total = buffer->length + more + 1;
    if (!buffer->failed && total > buffer->capacity)
        buffer->failed = !mem_grow(buffer->cx, &buffer->chars, &buffer->capacity, total, 1);
    return !buffer->failed;
}

void buffer_add(Buffer *buffer, const char *chars, size_t length)
{
    if (!make_room(buffer, length))
        return;
    memcpy(buffer->chars + buffer->length, chars, length);
    buffer->length += length;
    buffer->chars[buffer->length] = '\0';
}

void buffer_puts(Buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, args);
    va_end(args);
    if (!make_room(buffer, length))
        return;
    va_start(args, format);
    vsnprintf(buffer->chars + buffer->length, length + 1, format, args);
    va_end(args);
    buffer->length += length;
}

const char *buffer_text(const Buffer *buffer)
{
    return buffer->length ? buffer->chars : "";
}

void buffer_free(Buffer *buffer)
{
    mem_free(buffer->chars);
    *buffer = (Buffer){.cx = buffer->cx};
}

/* digits / 10^places, in full. */
static NumberText decimal_text(bool negative, uint64_t digits, int places)
{
    NumberText text = {{0}};
    char room[sizeof text.chars], *end = room + sizeof room, *at = end;
    for (int place = 0; digits || place <= places; place++, digits /= 10) {
        if (place == places && places)
            *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    if (negative)
        *--at = '-';
    memcpy(text.chars, at, (size_t)(end - at));
    return text;
}

/* For a fraction that %g writes with no exponent, without the cost of asking it. With
 * |x| 10^places = scaled / 2^shift, places are added until the nearest whole number is within half
 * a unit of x's last bit, which in the same scale is `five` / 2. */
static NumberText fraction_text(double x)
{
    int exponent;
    unsigned __int128 scaled = (uint64_t)(frexp(fabs(x), &exponent) * 0x1p53);
    uint64_t five = 1;
    for (int places = 1, shift = 52 - exponent;; places++, shift--) {
        scaled *= 5;
        five *= 5;
        unsigned __int128 unit = (unsigned __int128)1 << shift, rest = scaled & (unit - 1);
        uint64_t digits = (uint64_t)(scaled >> shift);
        bool up = 2 * rest + digits % 2 > unit; /* a tie goes to the even digit */
        if (2 * (up ? unit - rest : rest) < five)
            return decimal_text(x < 0, digits + up, places);
    }
}

/* %g drops trailing zeros, so starting at the digits that always survive gives the shortest. */
static NumberText shortest_text(double x, bool single)
{
    NumberText text = {"nan"};
    if (fabs(x) < 1e16 && x == floor(x))
        return decimal_text(x < 0, (uint64_t)fabs(x), 0);
    if (!single && fabs(x) >= 1e-4 && fabs(x) < 1e15)
        return fraction_text(x);
    /* The product of a float and up to 10^12 is exact in a double. */
    for (int64_t places = 1, scale = 10;
         single && fabs(x) >= 1.1e-4 && fabs(x) < 1e7 && places <= 12; places++, scale *= 10) {
        double nearest = rint(fabs(x) * (double)scale);
        if ((float)(nearest / (double)scale) == fabs(x))
            return decimal_text(x < 0, (uint64_t)nearest, (int)places);
    }
    int digits = single ? 6 : 15;
    if (single ? !isnormal((float)x) : !isnormal(x))
        digits = 1;
    for (; digits <= 17 && !isnan(x); digits++) {
        snprintf(text.chars, sizeof text.chars, "%.*g", digits, x);
        if ((single ? strtof(text.chars, NULL) : strtod(text.chars, NULL)) == x)
            break;
    }
    return text;
}

NumberText number_text(double x)
{
    return shortest_text(x, false);
}

NumberText single_text(float x)
{
    return shortest_text(x, true);
}

/* Four independent lanes keep up with memory. Row histories hold these hashes, so a change here
 * makes old rows look new. */
uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed)
{
    const char *at = bytes;
    uint64_t hash = mix_bits(seed + length + 1);
    uint64_t word;
    if (length >= 32) {
        uint64_t lanes[4] = {hash, hash + 1, hash + 2, hash + 3};
        for (; length >= 32; length -= 32)
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++, at += 8) {
                memcpy(&word, at, 8);
                lanes[i] =
                    rotate_bits(lanes[i] + word * 0xbf58476d1ce4e5b9, 31) * 0x94d049bb133111eb;
            }
        for (int i = 0; i < 4; i++)
            hash = mix_bits(hash ^ lanes[i]);
    }
    for (; length >= 8; length -= 8, at += 8) {
        memcpy(&word, at, 8);
        hash = mix_bits(hash ^ word);
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | (unsigned char)*at++;
    return mix_bits(hash ^ word);
}
