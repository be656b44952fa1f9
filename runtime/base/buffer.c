/* runtime/base/buffer.c: text building and hashing. The printf family follows the thread's locale,
 * which the entry points of hypo.h set to "C". */
#include "runtime/base/buffer.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline bool make_room(Buffer *buffer, size_t more)
{
    enum { FIRST_ROOM = 128 };
    size_t total = buffer->length + more + 1;
    if (!buffer->failed && total > buffer->capacity)
        buffer->failed = !mem_grow(buffer->cx, &buffer->chars, &buffer->capacity,
                                   total > FIRST_ROOM ? total : FIRST_ROOM, 1);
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

/* It prints again only if the room that it had was too small. */
void buffer_printf(Buffer *buffer, const char *format, ...)
{
    for (size_t length = 0; make_room(buffer, length);) {
        size_t room = buffer->capacity - buffer->length;
        va_list args;
        va_start(args, format);
        length = (size_t)vsnprintf(buffer->chars + buffer->length, room, format, args);
        va_end(args);
        buffer->length += length < room ? length : 0;
        buffer->chars[buffer->length] = '\0';
        if (length < room)
            return;
    }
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
    NumberText text = {"-"};
    char room[2 * sizeof text.chars] = {0}, *end = room + sizeof text.chars, *at = end;
    for (int place = 0; digits || place <= places; place++, digits /= 10) {
        if (place == places && places)
            *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    memcpy(text.chars + negative, at, sizeof text.chars - 1);
    return text;
}

typedef unsigned __int128 Wide;

/* x 10^places, as a whole number and what that is off by. */
typedef struct {
    uint64_t digits;
    bool reads_back; /* it is within half a unit of x's last bit */
} Decimal;

/* Exact for x from 1e-4 to 2^52, where x 10^places is below 2^63 and `places` at most 22. */
static Decimal nearest_decimal(double x, int places)
{
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const uint64_t leading = (uint64_t)1 << 52;
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    uint64_t five = (uint64_t)(int64_t)(tens[places] / (1 << places));
    Wide scaled = (Wide)(leading | bits % leading) * five;
    int shift = 1075 - (int)(bits >> 52) - places;
    if (shift <= 0)
        return (Decimal){(uint64_t)scaled << -shift, true};
    Wide unit = (Wide)1 << shift, rest = scaled & (unit - 1);
    uint64_t digits = (uint64_t)(scaled >> shift);
    bool up = 2 * rest + digits % 2 > unit; /* a tie goes to the even digit */
    return (Decimal){digits + up, 2 * (up ? unit - rest : rest) < five};
}

void buffer_add_decimals(Buffer *buffer, double x, int places)
{
    if (x >= 1e-4 && x < 1e9 && places <= 9)
        buffer_puts(buffer, decimal_text(false, nearest_decimal(x, places).digits, places).chars);
    else
        buffer_printf(buffer, "%.*f", places, x);
}

/* For a fraction that %g writes with no exponent, without the cost of asking it. No two numbers of
 * 15 digits read back as the same, so the search starts there, or one short of it. */
static NumberText fraction_text(double x)
{
    int places = 14 - (int)floor(0.30103 * (ilogb(x) + 1));
    places = places > 1 ? places : 1;
    Decimal decimal;
    while (!(decimal = nearest_decimal(fabs(x), places)).reads_back)
        places++;
    for (; decimal.digits % 10 == 0; places--)
        decimal.digits /= 10;
    return decimal_text(x < 0, decimal.digits, places);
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
