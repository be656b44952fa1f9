/* stdlib/dates.c: date(), which reads the usual spellings of a date and never guesses. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "interp/native.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* A number, or the name of a month, which has no digits. */
typedef struct {
    int value;
    size_t digits;
    char after;
} Part;

typedef struct {
    int year, month, day;
} Date;

typedef enum { READ, UNREADABLE, AMBIGUOUS } Reading;

static int month_named(const char *name, size_t length)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    for (int month = 0; length >= 3 && month < 12; month++)
        if (strncasecmp(name, months[month], length) == 0)
            return month + 1;
    return 0;
}

static bool read_part(const char **at, Part *part)
{
    *at += strspn(*at, " -/.,");
    size_t digits = strspn(*at, DIGITS), length = digits ? digits : strspn(*at, LETTERS);
    if (length == 0 || digits > 8)
        return false;
    int value = digits ? (int)strtol(*at, NULL, 10) : month_named(*at, length);
    *at += length;
    for (const char *ending = "stndrdth"; digits && *ending; ending += 2)
        if (strncmp(*at, ending, 2) == 0)
            *at += 2;
    *part = (Part){value, digits, **at};
    return digits || value;
}

/* Nothing may follow a date but a time of day. */
static bool ends_date(const char *at)
{
    at += strspn(at, " ,T");
    size_t hours = strspn(at, DIGITS);
    return !*at || (hours > 0 && hours <= 2 && at[hours] == ':');
}

static Reading read_date(const char *at, Date *date)
{
    Part a, b, c;
    if (!read_part(&at, &a))
        return UNREADABLE;
    if (a.digits == 8 && ends_date(at)) {
        *date = (Date){a.value / 10000, a.value / 100 % 100, a.value % 100};
        return READ;
    }
    if (!read_part(&at, &b) || !read_part(&at, &c) || !ends_date(at) || b.digits > 2)
        return UNREADABLE;
    if (a.digits == 4 && c.digits >= 1 && c.digits <= 2) {
        *date = (Date){a.value, b.value, c.value};
        return READ;
    }
    if (c.digits != 4 || a.digits > 2 || (!a.digits && !b.digits))
        return UNREADABLE;
    bool named = !a.digits || !b.digits, dotted = a.after == '.' && !named;
    if (!named && !dotted && a.value <= 12 && b.value <= 12 && a.value != b.value)
        return AMBIGUOUS;
    bool day_first = named ? !b.digits : dotted || a.value > 12;
    *date = day_first ? (Date){c.value, b.value, a.value} : (Date){c.value, a.value, b.value};
    return READ;
}

static Value native_date(Vm *vm, const Value *args)
{
    const Text *text = arg_object(vm, args, 0, &text_type);
    if (!text)
        return FAILED;
    Date date;
    Reading reading = read_date(text->chars, &date);
    if (reading != READ) {
        vm_error(vm,
                 reading == AMBIGUOUS ? "day and month cannot be told apart in %s"
                                      : "%s cannot be read as a date",
                 value_phrase(vm, args[0]).chars);
        return vm_note(vm, "write it as 2024-03-01, 1.3.2024 or 1 March 2024");
    }
    struct tm day = {.tm_year = date.year - 1900, .tm_mon = date.month - 1, .tm_mday = date.day};
    double seconds = (double)timegm(&day); /* which moves 30 February into March */
    if (day.tm_mon != date.month - 1 || day.tm_mday != date.day)
        return vm_error(vm, "the calendar has no %s", value_phrase(vm, args[0]).chars);
    const Field fields[] = {{"year", number(date.year)},
                            {"month", number(date.month)},
                            {"day", number(date.day)},
                            {"days", number(seconds / 86400)}};
    return record_of(vm, fields, COUNT_OF(fields));
}

const Native dates_natives[] = {
    {"date(text)", native_date, NATIVE_PURE,
     .help =
         "A date as {year, month, day, days}, where `days` counts from 1 January 1970. It reads\n"
         "2024-03-01, 20240301, 1.3.2024, 1 March 2024 and Mar 1, 2024, and ignores a time of "
         "day.\n"
         "25/3/2024 and 3/25/2024 are clear; 1/3/2024 is not, and is an error.\n"
         "    date(\"2024-03-01\").days - date(\"1 Feb 2024\").days"},
    {0},
};
