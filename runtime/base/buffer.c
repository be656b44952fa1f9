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

/* What writing a number may touch, which is more than its text. */
enum { NUMBER_ROOM = sizeof(NumberText) };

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

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's lowest byte is written first");

/* The last `count` of eight digits. A word is split in halves, these in halves, and those again. */
static inline char *write_word(char *to, uint64_t digits, int count)
{
    uint64_t high = digits / 10000, word = high | (digits - high * 10000) << 32;
    high = (word * 10486 >> 20) & 0x7f0000007f; /* a hundredth of each */
    word = high | (word - high * 100) << 16;
    high = (word * 103 >> 10) & 0x000f000f000f000f; /* a tenth */
    word = (high | (word - high * 10) << 8 | 0x3030303030303030) >> (8 * (8 - count) & 63);
    memcpy(to, &word, sizeof word);
    return to + count;
}

/* Up to 24, with leading zeros. Whether a fraction has 16 or 17 is too random for a branch. */
static inline char *write_digits(char *to, uint64_t digits, int count)
{
    const uint64_t eight = 100000000;
    if (count <= 8)
        return write_word(to, digits, count);
    int leading = count > 16 ? count - 16 : 0;
    to = write_word(to, digits / eight / eight, leading);
    to = write_word(to, digits / eight % eight, count - 8 - leading);
    return write_word(to, digits % eight, 8);
}

/* Writes digits / 10^places in full, for up to 20 places, and gives its length. */
static size_t write_decimal(char *to, bool negative, uint64_t digits, int places)
{
    uint64_t unit = places < 20 ? fives[places] << places : UINT64_MAX, whole = digits / unit;
    int count = (64 - __builtin_clzll(whole | 1)) * 1233 >> 12; /* log10(2) is 1233 / 4096 */
    count += (whole | 1) >= fives[count] << count;
    *to = '-';
    char *end = write_digits(to + negative, whole, count);
    if (places) {
        *end = '.';
        end = write_digits(end + 1, digits % unit, places);
    }
    *end = '\0';
    return (size_t)(end - to);
}

/* x 10^places is exactly whole + rest / 2^shift. The last bit of x is worth gap / 2^shift. */
typedef struct {
    uint64_t whole, rest, gap;
    int shift;
} Scaled;

static inline uint64_t bits_of(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* For a positive x whose last bit is worth from 2^-(places + 1) down to 2^-(places + 62). */
static inline Scaled times_power_of_ten(double x, int places)
{
    const uint64_t leading = (uint64_t)1 << 52;
    unsigned __int128 product = (unsigned __int128)(leading | bits_of(x) % leading) * fives[places];
    int shift = (1075 - (int)(bits_of(x) >> 52) - places) & 63;
    return (Scaled){(uint64_t)(product >> shift), (uint64_t)product & (((uint64_t)1 << shift) - 1),
                    fives[places], shift};
}

typedef struct {
    uint64_t digits;
    bool reads_back; /* it is within half a unit of x's last bit */
} Decimal;

/* How many times `step` comes nearest. A tie goes to the even number. */
static inline Decimal rounded(Scaled x, uint64_t step)
{
    uint64_t digits = x.whole / step, below = x.whole % step << x.shift | x.rest;
    uint64_t above = (step << x.shift) - below;
    return (Decimal){digits + (below + digits % 2 > above),
                     2 * (above < below ? above : below) < x.gap};
}

void buffer_add_decimals(Buffer *buffer, double x, int places)
{
    if (!(x >= 1e-3 && x < 1e9 && places <= 9))
        buffer_printf(buffer, "%.*f", places, x);
    else if (make_room(buffer, NUMBER_ROOM))
        buffer->length += write_decimal(buffer->chars + buffer->length, false,
                                        rounded(times_power_of_ten(x, places), 1).digits, places);
}

/* For a fraction that %g writes with no exponent, without the cost of asking it. 17 digits always
 * read back, and no two numbers of 15 digits read back as the same. */
static size_t write_fraction(char *to, double x)
{
    static const double tens[] = {1e-4, 1e-3, 1e-2, 1e-1, 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,
                                  1e6,  1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    int exponent = (int)(bits_of(fabs(x)) >> 52) - 1022;
    int decade = (4 * 4096 + 1233 * exponent) >> 12; /* which may be one too many */
    int places = 20 - decade + (fabs(x) < tens[decade]);
    Scaled scaled = times_power_of_ten(fabs(x), places);
    Decimal fifteen = rounded(scaled, 100);
    if (!fifteen.reads_back) {
        Decimal both[] = {rounded(scaled, 1), rounded(scaled, 10)};
        bool shorter = both[1].reads_back;
        return write_decimal(to, x < 0, both[shorter].digits, places - shorter);
    }
    places -= 2;
    for (; fifteen.digits % 10000 == 0; places -= 4)
        fifteen.digits /= 10000;
    for (; fifteen.digits % 10 == 0; places--)
        fifteen.digits /= 10;
    return write_decimal(to, x < 0, fifteen.digits, places);
}

/* %g drops trailing zeros, so starting at the digits that always survive gives the shortest. */
static size_t write_shortest(char *to, double x, bool single)
{
    if (fabs(x) < 1e16 && x == (double)(int64_t)x)
        return write_decimal(to, x < 0, (uint64_t)fabs(x), 0);
    if (!single && fabs(x) >= 1e-4 && fabs(x) < 1e15)
        return write_fraction(to, x);
    /* The product of a float and up to 10^12 is exact in a double. */
    for (int64_t places = 1, scale = 10;
         single && fabs(x) >= 1.1e-4 && fabs(x) < 1e7 && places <= 12; places++, scale *= 10) {
        double nearest = rint(fabs(x) * (double)scale);
        if ((float)(nearest / (double)scale) == fabs(x))
            return write_decimal(to, x < 0, (uint64_t)nearest, (int)places);
    }
    int digits = single ? 6 : 15;
    if (single ? !isnormal((float)x) : !isnormal(x))
        digits = 1;
    memcpy(to, "nan", sizeof "nan");
    for (; digits <= 17 && !isnan(x); digits++) {
        snprintf(to, NUMBER_ROOM, "%.*g", digits, x);
        if ((single ? strtof(to, NULL) : strtod(to, NULL)) == x)
            break;
    }
    return strlen(to);
}

void buffer_add_number(Buffer *buffer, double x)
{
    if (make_room(buffer, NUMBER_ROOM))
        buffer->length += write_shortest(buffer->chars + buffer->length, x, false);
}

NumberText number_text(double x)
{
    NumberText text;
    write_shortest(text.chars, x, false);
    return text;
}

NumberText single_text(float x)
{
    NumberText text;
    write_shortest(text.chars, x, true);
    return text;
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
