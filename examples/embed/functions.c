/* A script calls a function of the host, prints through it, and is called by it in turn.
 *
 *     cc functions.c $(pkg-config --cflags --libs hypo) */
#include <hypo.h>
#include <stdio.h>

static const char script[] =
    "let speeds = vector(1..30)\n"
    "let h = erm(Polynomial(2), squared, examples(speeds, map(stopping_distance, speeds)))\n"
    "print(format(\"reaction time {:.2f} s, braking {:.2f} m/s^2\", h.w[2], 1 / (2 * h.w[3])))\n"
    "h";

typedef struct {
    double reaction_time, braking;
} Car;

static HypoStatus stopping_distance(Hypo *hypo, void *data, HypoValue *const *args, size_t count,
                                    HypoValue **result)
{
    (void)count;
    const Car *car = data;
    double speed;
    HypoStatus status = hypo_to_number(hypo, args[0], &speed);
    if (status != HYPO_OK)
        return status;
    if (speed < 0)
        return hypo_fail(hypo, "a speed cannot be negative");
    return hypo_new_number(hypo, speed * car->reaction_time + speed * speed / (2 * car->braking),
                           result);
}

static int write_output(void *file, const char *text, size_t length)
{
    fwrite(text, 1, length, file);
    return 0;
}

int main(void)
{
    Car car = {1.2, 8};
    HypoOptions options = {.write = write_output, .host = stdout, .no_files = 1, .time_limit = 10};
    HypoValue *h = NULL, *speed = NULL, *distance = NULL;
    double metres;

    Hypo *hypo = hypo_open(&options);
    if (!hypo)
        return 1;
    int failed = hypo_register(hypo, "stopping_distance", 1, stopping_distance, &car) ||
                 hypo_eval(hypo, "braking", script, &h) || hypo_new_number(hypo, 40, &speed) ||
                 hypo_call(hypo, h, &speed, 1, &distance) ||
                 hypo_to_number(hypo, distance, &metres);
    if (failed)
        fputs(hypo_error(hypo), stderr);
    else
        printf("%.0f m to stop from 40 m/s\n", metres);
    hypo_release(hypo, h);
    hypo_release(hypo, speed);
    hypo_release(hypo, distance);
    hypo_close(hypo);
    return failed;
}
