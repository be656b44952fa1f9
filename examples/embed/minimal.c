/* The least host: it hands over two arrays, fits a line and reads its slope.
 *
 *     cc minimal.c $(pkg-config --cflags --libs hypo) */
#include <hypo.h>
#include <stdio.h>

int main(void)
{
    const double hours[] = {1, 2, 3, 4}, marks[] = {52, 55, 61, 64};
    const size_t count = 4;
    HypoValue *value = NULL;
    double slope;

    Hypo *hypo = hypo_open(NULL);
    if (!hypo)
        return 1;
    int failed =
        hypo_set_array(hypo, "hours", hours, 1, &count) ||
        hypo_set_array(hypo, "marks", marks, 1, &count) ||
        hypo_eval(hypo, "fit", "erm(Linear, squared, examples(hours, marks)).w[1]", &value) ||
        hypo_to_number(hypo, value, &slope);
    if (failed)
        fputs(hypo_error(hypo), stderr);
    else
        printf("%.1f marks an hour\n", slope);
    hypo_release(hypo, value);
    hypo_close(hypo);
    return failed;
}
