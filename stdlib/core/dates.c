/* stdlib/core/dates.c: date(), which reads the usual spellings of a date and never guesses. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "interp/native.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { FIRST_SHORT_YEAR = 69 }; /* as in POSIX: 69 is 1969, and 68 is 2068 */

/* A number, or the name of a month, which has no digits. */
typedef struct {
    int value;
    size_t digits;
    char after;
} Part;

typedef struct {
    int year, month, day;
} Date;

typedef enum { READ, UNREADABLE, AMBIGUOUS, NO_CENTURY } Reading;

/* From 1, of the name that starts with these three or more letters; or else 0. */
static int position_among(const char *const *names, int count, const char *word, size_t length)
{
    for (int i = 0; length >= 3 && i < count; i++)
        if (strncasecmp(word, names[i], length) == 0)
            return i + 1;
    return 0;
}

static int month_named(const char *word, size_t length)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    return position_among(months, COUNT_OF(months), word, length);
}

static const char *skip_weekday(const char *at)
{
    static const char *const days[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};
    at += strspn(at, " \t");
    size_t length = strspn(at, LETTERS);
    return position_among(days, COUNT_OF(days), at, length) ? at + length : at;
}

static const char *skip_any(const char *at, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncasecmp(at, words[i], strlen(words[i])) == 0)
            return at + strlen(words[i]);
    return at;
}

static bool read_part(const char **at, Part *part)
{
    static const char *const endings[] = {"st of ", "nd of ", "rd of ", "th of ", "st", "nd", "rd",
                                          "th",     "年",     "月",     "日",     "년", "월", "일"};
    *at += strspn(*at, " -/.,");
    size_t digits = strspn(*at, DIGITS), length = digits ? digits : strspn(*at, LETTERS);
    if (length == 0 || digits > 8)
        return false;
    int value = digits ? (int)strtol(*at, NULL, 10) : month_named(*at, length);
    *at = skip_any(*at + length, endings, digits ? COUNT_OF(endings) : 0);
    *part = (Part){value, digits, **at};
    return digits || value;
}

/* Nothing may follow a date but a time of day: 10:15, T101500Z or at 3 pm. */
static bool ends_date(const char *at)
{
    bool marked = *at == 'T';
    at += strspn(at, " \t,.:T");
    at += strncmp(at, "at ", 3) == 0 ? 3 : 0;
    size_t hours = strspn(at, DIGITS);
    const char *rest = at + hours + (at[hours] == ' ');
    bool clock = at[hours] == ':' || !strncasecmp(rest, "am", 2) || !strncasecmp(rest, "pm", 2);
    return !*at || (hours > 0 && (marked || (hours <= 2 && clock)));
}

/* The order that the parts show by themselves, or NULL. Points are taken to put the day first. */
static const char *evident_order(const Part parts[3])
{
    if (parts[0].digits == 4)
        return "ymd";
    if (!parts[0].digits)
        return "mdy";
    if (!parts[1].digits || parts[0].value > 12 || parts[0].value == parts[1].value)
        return "dmy";
    return parts[1].value > 12 ? "mdy" : parts[0].after == '.' ? "dmy" : NULL;
}

/* A stated order gives way only to a year of four digits, or a month's name, in another place. */
static Reading read_date(const char *at, const char *stated, Date *date)
{
    Part parts[3];
    at = skip_weekday(at);
    if (!read_part(&at, &parts[0]))
        return UNREADABLE;
    if (parts[0].digits == 8 && ends_date(at)) {
        *date = (Date){parts[0].value / 10000, parts[0].value / 100 % 100, parts[0].value % 100};
        return READ;
    }
    if (!read_part(&at, &parts[1]) || !read_part(&at, &parts[2]) || !ends_date(at))
        return UNREADABLE;
    bool fits = stated && parts[0].digits != 4 && (*stated != 'y' || parts[2].digits != 4) &&
                (*stated == 'm' ? parts[1].digits : parts[0].digits);
    const char *order = fits ? stated : evident_order(parts);
    if (!order)
        return parts[2].digits == 4 || parts[2].digits == 2 ? AMBIGUOUS : UNREADABLE;
    Part year = parts[strcspn(order, "y")], month = parts[strcspn(order, "m")],
         day = parts[strcspn(order, "d")];
    if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || !day.digits || day.digits > 2)
        return UNREADABLE;
    if (year.digits == 2 && !fits)
        return NO_CENTURY;
    int century = year.digits == 4 ? 0 : year.value < FIRST_SHORT_YEAR ? 2000 : 1900;
    *date = (Date){century + year.value, month.value, day.value};
    return READ;
}

static Value refuse(Vm *vm, Reading reading, Value text)
{
    vm_error(vm,
             reading == AMBIGUOUS    ? "day and month cannot be told apart in %s"
             : reading == NO_CENTURY ? "the year cannot be told for certain in %s"
                                     : "%s cannot be read as a date",
             value_phrase(vm, text).chars);
    return reading == UNREADABLE
               ? vm_note(vm, "write it as 2024-03-01, 1.3.2024 or 1 March 2024")
               : vm_note(vm, "add order = \"dmy\", \"mdy\" or \"ymd\"; or write it as 2024-03-01");
}

static Value native_date(Vm *vm, const Value *args)
{
    const Text *text = arg_object(vm, args, 0, &text_type), *order = as_text(args[1]);
    if (!text)
        return FAILED;
    if (!is_nil(args[1]) &&
        !(order && (text_is(order, "dmy") || text_is(order, "mdy") || text_is(order, "ymd"))))
        return arg_error(vm, args, 1, "\"dmy\", \"mdy\" or \"ymd\"");
    Date date;
    Reading reading = read_date(text->chars, order ? order->chars : NULL, &date);
    if (reading != READ)
        return refuse(vm, reading, args[0]);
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
    {"date(text, order = nil)", native_date, NATIVE_PURE,
     .help =
         "A date as {year, month, day, days}, where `days` counts from 1 January 1970. It reads\n"
         "2024-03-01, 20240301, 1.3.2024, 1 March 2024 and Mar 1, 2024, and ignores a time of "
         "day.\n"
         "25/3/2024 and 3/25/2024 are clear; 1/3/2024 is an error without an order: \"dmy\", "
         "\"mdy\"\n"
         "or \"ymd\". So is a year of two digits, which an order puts between 1969 and 2068.\n"
         "    date(\"2024-03-01\").days - date(\"1 Feb 2024\").days"},
    {0},
};
