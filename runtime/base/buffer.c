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

#define TEN_PAIRS(first)                                                                           \
    first "0" first "1" first "2" first "3" first "4" first "5" first "6" first "7" first          \
          "8" first "9"

/* digits / 10^places, in full, for up to 22 places. Copies of a fixed length need no call. */
static NumberText decimal_text(bool negative, uint64_t digits, int places)
{
    enum { LONGEST = 24 };
    static const char pairs[] = TEN_PAIRS("0") TEN_PAIRS("1") TEN_PAIRS("2") TEN_PAIRS("3")
        TEN_PAIRS("4") TEN_PAIRS("5") TEN_PAIRS("6") TEN_PAIRS("7") TEN_PAIRS("8") TEN_PAIRS("9");
    char room[2 * LONGEST] = "000000000000000000000000", *at = room + LONGEST, *point = at - places;
    for (; digits; digits /= 10000) {
        at -= 4;
        memcpy(at, pairs + 2 * (digits % 10000 / 100), 2);
        memcpy(at + 2, pairs + 2 * (digits % 100), 2);
    }
    for (int i = 0; i < 3; i++)
        at += *at == '0';
    at = at < point ? at : point - 1;
    union {
        char roomy[2 * LONGEST + 2];
        NumberText text;
    } out = {"-"};
    char *after = out.roomy + negative + (point - at);
    memcpy(out.roomy + negative, at, LONGEST);
    *after = places ? '.' : '\0';
    memcpy(after + 1, point, LONGEST);
    return out.text;
}

typedef unsigned __int128 Wide;

/* x 10^places, as a whole number and what that is off by. */
typedef struct {
    uint64_t digits;
    bool reads_back; /* it is within half a unit of x's last bit */
} Decimal;

/* Exact for x from 1e-4 to 2^52, where x 10^places is below 2^63 and `places` at most 20. */
static inline Decimal nearest_decimal(double x, int places)
{
    static const uint64_t fives[] = {1,
                                     5,
                                     25,
                                     125,
                                     625,
                                     3125,
                                     15625,
                                     78125,
                                     390625,
                                     1953125,
                                     9765625,
                                     48828125,
                                     244140625,
                                     1220703125,
                                     6103515625,
                                     30517578125,
                                     152587890625,
                                     762939453125,
                                     3814697265625,
                                     19073486328125,
                                     95367431640625};
    const uint64_t leading = (uint64_t)1 << 52;
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    uint64_t five = fives[places];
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

/* For a fraction that %g writes with no exponent, without the cost of asking it. 17 digits always
 * read back, and no two numbers of 15 digits read back as the same. */
static NumberText fraction_text(double x)
{
    static const double tens[] = {1e-4, 1e-3, 1e-2, 1e-1, 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,
                                  1e6,  1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    int decade = (int)(4 + 0.30103 * (ilogb(x) + 1)); /* which may be one too many */
    int places = 19 - decade + (fabs(x) < tens[decade]);
    Decimal sixteen = nearest_decimal(fabs(x), places);
    int step = sixteen.reads_back ? -1 : 1;
    Decimal other = nearest_decimal(fabs(x), places + step);
    Decimal decimal = other.reads_back ? other : sixteen;
    places += other.reads_back ? step : 0;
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
