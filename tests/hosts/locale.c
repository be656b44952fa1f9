/* Scripts read and print numbers the same under a locale with a decimal comma, on every thread,
 * and the host keeps its own locale. */
#include <hypo.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

static const char script[] =
    "write(\"numbers.csv\", [{x: 1.25}, {x: 2.5e-9}, {x: 0.1 + 0.2}])\n"
    "let lines = repeat(200, fn() = format(\"{} {:.2f} {}\", 1 / 3, number(\"2.5\"), 1.5e-9))\n"
    "text(unique(lines)) + text(read(\"numbers.csv\").x)";
static const char expected[] =
    "[\"0.3333333333333333 2.50 1.5e-09\"][[1.25], [2.5e-09], [0.30000000000000004]]";

int main(void)
{
    if (!setlocale(LC_ALL, "de_DE.UTF-8"))
        return 2;
    Hypo *hypo = hypo_open(NULL);
    HypoValue *value = NULL;
    const char *text = "";
    if (hypo_eval(hypo, "locale", script, &value) != HYPO_OK ||
        hypo_to_text(hypo, value, &text) != HYPO_OK)
        fputs(hypo_error(hypo), stderr);
    char half[8];
    snprintf(half, sizeof half, "%.1f", 0.5);
    int wrong = strcmp(text, expected) != 0 || strcmp(half, "0,5") != 0;
    if (wrong)
        fprintf(stderr, "the script gave %s, and the host prints %s\n", text, half);
    hypo_release(hypo, value);
    hypo_close(hypo);
    return wrong;
}
