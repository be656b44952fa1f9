/* runtime/data/numeral.c: the numerals that the fast path leaves. strtod() is only ever given
 * digits and an exponent, which read the same in every locale. */
#include "runtime/data/numeral.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { LONGEST_NUMERAL = 1100, MAX_POWER_OF_FIVE = 27, HUGE_EXPONENT = 100000 };

const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* 10^n is 5^n 2^n, and 5^27 fits 63 bits. */
static uint64_t power_of_five(int n)
{
    static const uint32_t small[] = {1,       5,        25,        125,       625,
                                     3125,    15625,    78125,     390625,    1953125,
                                     9765625, 48828125, 244140625, 1220703125};
    return (uint64_t)small[n / 2] * small[n / 2] * small[n % 2];
}

static double power_of_two(int n)
{
    uint64_t bits = (uint64_t)(1023 + n) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

double numeral_value(uint64_t digits, int exponent)
{
    if (digits == 0)
        return 0;
    if (abs(exponent) > MAX_POWER_OF_FIVE) {
        char text[40];
        snprintf(text, sizeof text, "%llue%d", (unsigned long long)digits, exponent);
        return strtod(text, NULL);
    }
    uint64_t five = power_of_five(abs(exponent));
    if (exponent >= 0)
        return (double)((unsigned __int128)digits * five) * power_of_two(exponent);
    /* A quotient of 62 bits or more, made odd if there is a remainder, rounds as the true one. */
    int up = __builtin_clzll(digits), down = __builtin_clzll(five);
    unsigned __int128 dividend = (unsigned __int128)(digits << up) << 62;
    uint64_t divisor = five << down, quotient = (uint64_t)(dividend / divisor);
    quotient |= quotient * divisor != (uint64_t)dividend;
    return (double)(int64_t)quotient * power_of_two(down - up - 62 + exponent);
}

/* A numeral taken apart: runs of digits with marks between them, then an exponent. */
typedef struct {
    char digits[LONGEST_NUMERAL + 16];
    int count;
    int marks;
    int first_run, last_run;
    char first_mark, last_mark; /* ' ' stands for every mark that only sets thousands apart */
    bool regular;               /* all runs but the outer two are thousands, or India's hundreds */
    bool has_exponent;
    int exponent;
} Numeral;

static bool take(Slice *text, const char *prefix)
{
    Slice wanted = slice_of(prefix);
    if (!slice_starts(*text, wanted))
        return false;
    *text = (Slice){text->chars + wanted.length, text->length - wanted.length};
    return true;
}

static bool take_minus(Slice *text)
{
    return !take(text, "+") && (take(text, "-") || take(text, "\u2212"));
}

static int take_run(Slice *text, Numeral *numeral)
{
    int run = 0;
    for (; text->length && is_digit(*text->chars); text->length--, run++)
        numeral->digits[numeral->count++] = *text->chars++;
    return run;
}

static char take_mark(Slice *text)
{
    if (take(text, "."))
        return '.';
    if (take(text, ","))
        return ',';
    bool space = take(text, " ") || take(text, "\u00a0") || take(text, "\u202f") ||
                 take(text, "'") || take(text, "\u2019");
    return space ? ' ' : 0;
}

static bool is_fortran_exponent(Slice text)
{
    return text.length == 4 &&
           (slice_starts(text, slice_of("D+")) || slice_starts(text, slice_of("D-")));
}

static bool take_apart(Slice text, Numeral *numeral)
{
    numeral->count = numeral->marks = numeral->exponent = 0;
    numeral->first_mark = numeral->last_mark = 0;
    numeral->regular = true;
    numeral->first_run = numeral->last_run = take_run(&text, numeral);
    for (char mark; (mark = take_mark(&text)); numeral->marks++) {
        if (numeral->marks == 0)
            numeral->first_mark = mark;
        else if (numeral->last_mark != numeral->first_mark ||
                 (numeral->last_run != 3 &&
                  !(numeral->last_run == 2 && mark == ',' && numeral->last_mark == ',')))
            numeral->regular = false;
        numeral->last_mark = mark;
        numeral->last_run = take_run(&text, numeral);
    }
    numeral->has_exponent =
        take(&text, "e") || take(&text, "E") || (is_fortran_exponent(text) && take(&text, "D"));
    if (numeral->has_exponent) {
        int sign = take_minus(&text) ? -1 : 1, size = 0;
        if (!text.length)
            return false;
        for (; text.length && is_digit(*text.chars); text.length--, text.chars++)
            size = size < HUGE_EXPONENT ? size * 10 + (*text.chars - '0') : size;
        numeral->exponent = sign * size;
    }
    return numeral->count > 0 && text.length == 0 && numeral->regular;
}

/* How many digits follow the decimal mark, or -1 if the marks make no number. */
static int count_fraction(const Numeral *numeral, Notation *notation)
{
    if (numeral->marks == 0)
        return 0;
    char mark = numeral->last_mark;
    bool leads_thousands =
        numeral->first_run >= 1 && numeral->first_run <= 3 && numeral->digits[0] != '0';
    bool all_thousands = leads_thousands && numeral->last_run == 3 && mark == numeral->first_mark &&
                         !numeral->has_exponent;
    /* Millions show the decimal mark to be the other; four runs may be a computer's address. */
    if (all_thousands && numeral->marks == 2 && mark != ' ' && notation->both) {
        notation->shown |= mark == '.' ? SAW_COMMA : SAW_POINT;
        return 0;
    }
    if (all_thousands && (numeral->marks > 1 || mark == ' '))
        return mark == notation->decimal ? -1 : 0;
    if (all_thousands) {
        notation->shown |= mark == '.' ? SAW_OPEN_POINT : SAW_OPEN_COMMA;
        return !notation->decimal ? -1 : mark == notation->decimal ? 3 : 0;
    }
    if (mark == ' ' || (numeral->marks > 1 && (!leads_thousands || mark == numeral->first_mark)))
        return -1;
    notation->shown |= mark == '.' ? SAW_POINT : SAW_COMMA;
    return mark == notation->decimal || notation->both ? numeral->last_run : -1;
}

static bool is_infinity(Slice text)
{
    return (text.length == 3 || text.length == 8) &&
           !strncasecmp(text.chars, "infinity", text.length);
}

static double round_digits(Numeral *numeral, int exponent)
{
    if (numeral->count > MAX_SHORT_DIGITS) {
        snprintf(numeral->digits + numeral->count, 16, "e%d", exponent);
        return strtod(numeral->digits, NULL);
    }
    uint64_t digits = 0;
    for (int i = 0; i < numeral->count; i++)
        digits = digits * 10 + (uint64_t)(numeral->digits[i] - '0');
    return numeral_value(digits, exponent);
}

/* The number times 10^power. */
static bool read_scaled(Slice text, int power, Notation *notation, double *number)
{
    if (text.length == 0 || text.length > LONGEST_NUMERAL)
        return false;
    double sign = take_minus(&text) ? -1 : 1;
    if (text.length && !is_digit(*text.chars) && *text.chars != '.' && *text.chars != ',') {
        *number = sign * INFINITY;
        return is_infinity(text);
    }
    Numeral numeral;
    int fraction = take_apart(text, &numeral) ? count_fraction(&numeral, notation) : -1;
    if (fraction < 0)
        return false;
    *number = sign * round_digits(&numeral, numeral.exponent - fraction + power);
    return isfinite(*number);
}

bool numeral_read(Slice text, Notation *notation, double *number)
{
    return read_scaled(text, 0, notation, number);
}

const char percent_sign[] = "%";

static bool take_last(Slice *text, const char *suffix)
{
    size_t length = strlen(suffix);
    if (text->length < length || memcmp(text->chars + text->length - length, suffix, length) != 0)
        return false;
    text->length -= length;
    return true;
}

static const char *take_sign(Slice *text)
{
    static const char *const signs[] = {percent_sign, "R$",  "US$", "$", "€", "£",  "¥", "₹",
                                        "₩",          "₽", "₺",   "₫", "₪", "zł", "Kč"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (take_last(text, signs[i]) || take(text, signs[i]))
            return signs[i];
    return NULL;
}

/* Accountants put a debt in brackets, and write a dash for nothing. */
const char *amount_read(Slice text, Notation *notation, double *number)
{
    bool bracketed = take(&text, "(");
    if (bracketed && !take_last(&text, ")"))
        return NULL;
    bool negative = take_minus(&text);
    const char *sign = take_sign(&text);
    if (!sign)
        return NULL;
    text = slice_trim(text);
    if (!bracketed && take(&text, "(") && !(bracketed = take_last(&text, ")")))
        return NULL;
    *number = 0;
    if (sign != percent_sign && !negative && slice_equal(text, slice_of("-")))
        return sign;
    if (!read_scaled(text, sign == percent_sign ? -2 : 0, notation, number) || !isfinite(*number) ||
        bracketed + negative + (signbit(*number) != 0) > 1)
        return NULL;
    *number = bracketed || negative ? -*number : *number;
    return sign;
}
