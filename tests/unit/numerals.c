/* tests/unit/numerals.c: both ways of reading a number give the bits that strtod() does. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/buffer.h"
#include "runtime/data/numeral.h"

/* Gives whether the fast path took it. */
static bool check(const char *numeral)
{
    char padded[400] = {0};
    double wanted = strtod(numeral, NULL), slow, fast;
    unsigned shown;
    const char *end = stpcpy(padded, numeral);
    bool read = numeral_read(slice_of(numeral), &(Notation){.decimal = '.'}, &slow);
    bool scanned = numeral_scan(padded, '.', &fast, &shown) == end;
    if (read != (bool)isfinite(wanted) ||
        (read && (slow != wanted || signbit(slow) != signbit(wanted))) ||
        (scanned && (fast != wanted || signbit(fast) != signbit(wanted))))
        cr_assert_fail("%s is misread", numeral);
    return scanned;
}

Test(numerals, hard_cases_round_correctly)
{
    static const char *const cases[] = {"9007199254740993",
                                        "9007199254740993.0000000000000000001",
                                        "9007199254740995",
                                        "4503599627370496.5",
                                        "4503599627370497.5",
                                        "1e23",
                                        "8.5e-27",
                                        "9999999999999999999",
                                        "18446744073709551616",
                                        "2.2250738585072011e-308",
                                        "4.9e-324",
                                        "2e-324",
                                        "1e-999",
                                        "1.7976931348623157e308",
                                        "1.8e308",
                                        "1e99999999999",
                                        "-0",
                                        "-0.0",
                                        ".591E0",
                                        "760.",
                                        "0.00000000000000000000000012345678901234567",
                                        "0e999"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check(cases[i]);
}

Test(numerals, random_numerals_round_correctly)
{
    enum { TRIALS = 200000 };
    Random random = random_stream(3, 0);
    size_t fast = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        char numeral[100];
        double x = random_normal(&random) * pow(10, (double)random_below(&random, 40) - 25);
        int digits = (int)random_below(&random, 21);
        snprintf(numeral, sizeof numeral,
                 trial % 3 == 0   ? "%.*e"
                 : trial % 3 == 1 ? "%.*g"
                                  : "%.*f",
                 digits, x);
        fast += check(numeral);
    }
    cr_expect_gt(fast, TRIALS / 2);
}

Test(numerals, other_texts_are_no_numbers)
{
    static const char *const cases[] = {"",         "-",    ".",         "e5",  "1e",    "1e+",
                                        "0x10",     "1.7S", "1 2",       "--1", "1.2.3", "12,34.5",
                                        "1,234,56", "1,5",  "1.234.567", "info"};
    double number;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_not(numeral_read(slice_of(cases[i]), &(Notation){.decimal = '.'}, &number), "%s",
                      cases[i]);
}

Test(numerals, numbers_are_written_with_the_fewest_digits_that_read_back)
{
    Random random = random_stream(4, 0);
    for (int trial = 0; trial < 100000; trial++) {
        char wanted[40];
        double x = random_normal(&random) * pow(10, (double)random_below(&random, 21) - 6);
        if (trial % 3 == 0)
            x = round(x * 1e4) / 1e4;
        if (trial < 60)
            x = trial % 2 ? ldexp(1, -trial / 2) : nextafter(pow(10, trial / 2 % 15), 0);
        for (int digits = 15;
             snprintf(wanted, sizeof wanted, "%.*g", digits, x + 0.0) && strtod(wanted, NULL) != x;)
            digits++;
        if (fabs(x) < 1e15 && strcmp(number_text(x).chars, wanted) != 0)
            cr_assert_fail("%s is written as %s", wanted, number_text(x).chars);
    }
}
