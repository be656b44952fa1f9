/* runtime/data/numeral.h: numbers as files spell them, each rounded to the nearest double. */
#ifndef HYPO_NUMERAL_H
#define HYPO_NUMERAL_H

#include "runtime/data/slice.h"

/* What numerals have shown of a file's decimal mark. 1.234 and 1,234 are open: either mark may
 * stand between thousands. */
enum { SAW_POINT = 1, SAW_COMMA = 2, SAW_OPEN_POINT = 4, SAW_OPEN_COMMA = 8 };

typedef struct {
    char decimal;   /* '.' or ','; 0 where that is not known, which leaves open numerals unread */
    bool both;      /* the other mark is a decimal mark too, where it can be nothing else */
    unsigned shown; /* gathers SAW_ flags, from the numerals that were refused too */
} Notation;

/* The whole of `text` as a number: with an exponent, thousands set apart, or "inf". */
bool numeral_read(Slice text, Notation *notation, double *number);

/* The same for a number with a percent or currency sign, such as 12.5%, -$3, ($3) or 3 €. Gives
 * the sign, always at the same address, or NULL if `text` is no such thing. 12.5% is 0.125. */
const char *amount_read(Slice text, Notation *notation, double *number);
extern const char percent_sign[];

/* digits x 10^exponent, for at most 19 digits. */
double numeral_value(uint64_t digits, int exponent);

enum { MAX_SHORT_DIGITS = 19, MAX_EXACT_POWER = 22 };
extern const double powers_of_ten[MAX_EXACT_POWER + 1];

static inline bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

/* Of eight digits, one to a byte, the lowest byte leading. */
static inline uint64_t value_of_digits(uint64_t word)
{
    word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    return word * (10000ULL << 32 | 1) >> 32;
}

/* Appends a run of digits to `*digits`, eight at a time and with no branch on how many. */
static inline const char *scan_digits(const char *at, uint64_t *digits)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    static const uint32_t scale[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    for (;; at += 8) {
        uint64_t word;
        memcpy(&word, at, 8);
        word ^= 0x3030303030303030;
        uint64_t others = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
        if (others) {
            unsigned count = (unsigned)__builtin_ctzll(others) >> 3;
            *digits = *digits * scale[count] + value_of_digits(word << 8 << (56 - 8 * count));
            return at + count;
        }
        *digits = *digits * scale[8] + value_of_digits(word);
    }
#else
    for (; is_digit(*at); at++)
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at;
#endif
}

/* An exponent of up to three digits, if there is one. */
static inline const char *scan_exponent(const char *at, int *exponent)
{
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit))
        return at;
    int size = 0;
    for (int i = 0; i < 3 && is_digit(*digit); i++)
        size = size * 10 + (*digit++ - '0');
    *exponent += at[1] == '-' ? -size : size;
    return digit;
}

/* The fast path, for a FileView: a finite number as programs write it. Gives where it ends, or
 * NULL if numeral_read() must judge. `*shown` is set as if `decimal` were a point. */
static inline __attribute__((always_inline)) const char *
numeral_scan(const char *at, char decimal, double *number, unsigned *shown)
{
    static const double signs[] = {1, -1}; /* too random for a branch */
    uint64_t negative = *at == '-', digits = 0;
    const char *first = at += negative;
    for (; is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    ptrdiff_t whole = at - first, fraction = 0;
    *shown = 0;
    if (__builtin_expect(*at == decimal, 1)) {
        const char *stop = scan_digits(at + 1, &digits);
        fraction = stop - at - 1;
        at = stop;
        *shown = SAW_POINT;
        if (__builtin_expect(fraction == 3, 0) && whole >= 1 && whole <= 3 && *first != '0')
            *shown = SAW_OPEN_POINT;
    }
    if (__builtin_expect((size_t)(whole + fraction - 1) >= MAX_SHORT_DIGITS, 0)) {
        ptrdiff_t zeros = whole == 1 && *first == '0' ? 1 + (ptrdiff_t)strspn(first + 2, "0") : 0;
        if (!zeros || fraction > 300 || whole + fraction - zeros > MAX_SHORT_DIGITS)
            return NULL;
    }
    int exponent = (int)-fraction;
    if (__builtin_expect((*at | 0x20) == 'e', 0))
        at = scan_exponent(at, &exponent);
    double size;
    if (digits >> 53 == 0 && (unsigned)-exponent <= MAX_EXACT_POWER)
        size = (double)(int64_t)digits / powers_of_ten[-exponent]; /* both exact: one rounding */
    else if (exponent > 280)
        return NULL;
    else
        size = numeral_value(digits, exponent);
    *number = size * signs[negative];
    return at;
}

#endif
