/* runtime/solve/retries/rotation.c: Gram-Schmidt, and then one-sided Jacobi rotations, which keep
 * the digits of columns of any sizes (Demmel and Veselic 1992).
 *
 * Any T of the right form gives the same minimum, so a part of the examples is enough to find a
 * good one. Only a feature that is dropped is checked on all of them. */
#include "runtime/solve/retries/rotation.h"

#include <math.h>

#include "runtime/array/kernels.h"
#include "runtime/solve/smooth/descent.h"
#include "runtime/solve/structure/design.h"

#define ORTHOGONAL 1e-12 /* a cosine */
#define APART 0.01       /* the share of each feature that the others leave */
#define STANDS_OUT 100
#define SQUARABLE 1e135

enum { SPARE_ROWS = 256, ROWS_PER_FEATURE = 4, MOST_SWEEPS = 30, FEW_ROWS = 16 };

static Role role_of(const Problem *problem, const Rotation *rotation, size_t feature)
{
    Role role = ROLE_KEPT;
    for (size_t j = 0; j < problem->space.count; j += rotation->width) {
        const Block *block = space_block(&problem->space, rotation->places[j + feature]);
        Role own = block->penalized ? ROLE_TURNED : ROLE_BIAS;
        if (!block_is_free(block) || (block->penalized && problem->l1 > 0) || (j && own != role))
            return ROLE_KEPT;
        role = own;
    }
    return role;
}

static double length_of(const double *v, size_t count)
{
    return sqrt(dense_dot(v, v, count));
}

/* Takes the unit vectors that are `done` out of the next. Its coordinates go to `column`. */
static bool orthonormalise(Rotation *rotation, size_t f, double *vectors, size_t done, size_t rows)
{
    double *own = vectors + done * rows, *column = rotation->columns + f * rotation->width;
    double size = rotation->sizes[f] = length_of(own, rows), left = size;
    for (int round = 0; round < 2 && (round == 0 || left < 1e-3 * size); round++) {
        for (size_t i = 0; i < done; i++) {
            double along = dense_dot(vectors + i * rows, own, rows);
            dense_add(own, -along, vectors + i * rows, rows);
            column[i] += along;
        }
        left = length_of(own, rows);
    }
    if (!(left > rotation->noise * size)) {
        rotation->spanned |= size > 0;
        return false;
    }
    for (size_t i = 0; i < rows; i++)
        own[i] /= left;
    column[done] = left;
    rotation->faintest = fmin(rotation->faintest, left / size);
    return true;
}

/* `rows` has room for a further number for each. */
static bool read_rows(Context *cx, const Problem *problem, const Rotation *rotation,
                      const Batch *part, double *rows)
{
    double *offsets = rows + part->count * rotation->depth * rotation->width;
    return rotation->depth > 1 ? design_rows(cx, problem->loss, part, rows, offsets)
                               : design_features(cx, problem->loss, part, rows);
}

static bool open_rotation(Context *cx, Arena *arena, const Problem *problem,
                          const Structure *structure, Rotation *rotation)
{
    bool shared = structure->features != NO_NODE;
    size_t width = shared ? structure->width : problem->space.count;
    size_t *in_order = ARENA_NEW(cx, arena, size_t, width);
    *rotation = (Rotation){width,
                           shared ? structure->places : in_order,
                           shared ? 1 : structure->score_count,
                           ARENA_NEW(cx, arena, Role, width),
                           ARENA_NEW(cx, arena, double, (width * width)),
                           ARENA_NEW(cx, arena, double, width),
                           .faintest = 1};
    for (size_t f = 0; !arena->failed && f < width; f++) {
        in_order[f] = f;
        rotation->roles[f] = role_of(problem, rotation, f);
    }
    return !arena->failed;
}

/* The usual case, which one matrix product shows. */
static bool are_apart(const Context *cx, const Rotation *rotation, const double *features,
                      size_t rows)
{
    size_t n = rotation->width;
    double *gram = rotation->columns;
    Factor columns = {features, n, 1, n};
    kernels_for(cx, DOUBLE)->multiply(&(Product){columns, columns, rows, gram, n, .lower = true});
    for (size_t f = 0; f < n; f++)
        gram[f * n + f] += gram[f * n + f] == 0;
    return dense_factor(cx, gram, n, APART * APART);
}

bool rotation_measure(Context *cx, Arena *arena, const Problem *problem, const Structure *structure,
                      double noise, Rotation *rotation)
{
    if (!open_rotation(cx, arena, problem, structure, rotation))
        return false;
    rotation->noise = noise;
    size_t width = rotation->width;
    size_t count =
        least_of(problem->batch.count, SPARE_ROWS / rotation->depth + ROWS_PER_FEATURE * width);
    size_t rows = count * rotation->depth;
    uint32_t *picks = ARENA_NEW(cx, arena, uint32_t, count);
    double *features = ARENA_NEW(cx, arena, double, (rows * (width + 1)));
    double *vectors = ARENA_NEW(cx, arena, double, (rows * width));
    if (arena->failed)
        return false;
    Batch part = rotation->part = batch_spread(&problem->batch, count, picks);
    if (!read_rows(cx, problem, rotation, &part, features))
        return false;
    double total = batch_weight(&part);
    for (size_t i = 0; part.weights && i < rows * width; i++)
        features[i] *= sqrt(example_weight(&part, i / width / rotation->depth) / total);
    if (are_apart(cx, rotation, features, rows))
        return true;
    dense_clear(rotation->columns, width * width);
    size_t done = 0;
    for (Role role = ROLE_BIAS; role <= ROLE_KEPT; role++)
        for (size_t f = 0; f < width; f++) {
            if (rotation->roles[f] != role)
                continue;
            double largest = 0;
            for (size_t i = 0; i < rows; i++)
                largest = fmax(largest, fabs(vectors[done * rows + i] = features[i * width + f]));
            rotation->extreme |= largest > SQUARABLE || (largest > 0 && largest < 1 / SQUARABLE);
            done += orthonormalise(rotation, f, vectors, done, rows);
        }
    return keep_going(cx);
}

static double *column_of(const Rotation *rotation, size_t f)
{
    return rotation->columns + f * rotation->width;
}

static double *direction_of(const Rotation *rotation, size_t f)
{
    return rotation->directions + f * rotation->width;
}

/* Rounding must not be mixed into a feature that is really as small. */
static bool is_rounding(const Rotation *rotation, size_t f)
{
    return !(length_of(column_of(rotation, f), rotation->width) > rotation->floors[f]);
}

/* From the size that the new feature would have if its terms did not cancel. */
static void find_floor(Rotation *rotation, size_t f)
{
    const double *direction = direction_of(rotation, f);
    double squares = 0;
    for (size_t g = 0; g < rotation->width; g++)
        squares += (direction[g] * rotation->sizes[g]) * (direction[g] * rotation->sizes[g]);
    rotation->floors[f] = rotation->noise * sqrt(squares);
}

static void take_out_bias(Rotation *rotation, size_t bias)
{
    size_t n = rotation->width;
    const double *own = column_of(rotation, bias);
    for (size_t f = 0; f < n; f++) {
        if (rotation->roles[f] == ROLE_BIAS && f <= bias)
            continue;
        double share = dense_dot(own, column_of(rotation, f), n) / dense_dot(own, own, n);
        dense_add(column_of(rotation, f), -share, own, n);
        dense_add(direction_of(rotation, f), -share, direction_of(rotation, bias), n);
        find_floor(rotation, f);
    }
}

static void turn(double *a, double *b, size_t count, double cosine, double sine)
{
    for (size_t i = 0; i < count; i++) {
        double x = a[i], y = b[i];
        a[i] = cosine * x - sine * y;
        b[i] = sine * x + cosine * y;
    }
}

/* Makes two features orthogonal, and tells whether they were not. */
static bool turn_pair(Rotation *rotation, size_t f, size_t g)
{
    size_t n = rotation->width;
    double *a = column_of(rotation, f), *b = column_of(rotation, g);
    double first = length_of(a, n), second = length_of(b, n), both = dense_dot(a, b, n);
    if (!(first > rotation->floors[f] && second > rotation->floors[g] &&
          fabs(both) > ORTHOGONAL * first * second))
        return false;
    double ratio = (second - first) * (second + first) / (2 * both);
    double tangent = copysign(1, ratio) / (fabs(ratio) + hypot(1, ratio));
    double cosine = 1 / hypot(1, tangent), sine = cosine * tangent;
    turn(a, b, n, cosine, sine);
    turn(direction_of(rotation, f), direction_of(rotation, g), n, cosine, sine);
    find_floor(rotation, f);
    find_floor(rotation, g);
    return true;
}

static bool sweep(Rotation *rotation)
{
    bool turned = false;
    for (size_t f = 0; f < rotation->width; f++)
        for (size_t g = 0; rotation->roles[f] == ROLE_TURNED && g < f; g++)
            turned |= rotation->roles[g] == ROLE_TURNED && turn_pair(rotation, f, g);
    return turned;
}

/* A bias's entries may be huge, and rotations that cancel leave their rounding behind. `centred`
 * holds the directions from before the rotations. */
static void renew_bias_entries(Rotation *rotation, size_t bias, const double *centred)
{
    size_t n = rotation->width;
    for (size_t f = 0; f < n; f++) {
        double *direction = direction_of(rotation, f), sum = 0;
        if (rotation->roles[f] != ROLE_TURNED)
            continue;
        for (size_t g = 0; g < n; g++)
            sum += rotation->roles[g] == ROLE_TURNED ? direction[g] * centred[g * n + bias] : 0;
        direction[bias] = sum;
    }
}

/* The largest value of each doubted new feature. */
static bool find_largest(Context *cx, const Problem *problem, const Rotation *rotation,
                         const Batch *batch, const bool *doubted, double *rows, double *largest)
{
    size_t n = rotation->width;
    for (size_t at = 0; at < batch->count; at += SPARE_ROWS) {
        Batch part = batch_part(batch, at, least_of(SPARE_ROWS, batch->count - at));
        if (!read_rows(cx, problem, rotation, &part, rows))
            return false;
        for (const double *row = rows; row < rows + part.count * rotation->depth * n; row += n)
            for (size_t f = 0; f < n; f++)
                if (doubted[f])
                    largest[f] =
                        fmax(largest[f], fabs(dense_dot(row, direction_of(rotation, f), n)));
    }
    return true;
}

/* What is rounding on the measured examples is dropped, unless it stands out on some other. */
static bool drop_rounding(Context *cx, Arena *arena, const Problem *problem, Rotation *rotation)
{
    size_t n = rotation->width;
    bool *doubted = ARENA_NEW(cx, arena, bool, n), any = false;
    double *rows = ARENA_NEW(cx, arena, double, (SPARE_ROWS * rotation->depth * (n + 1)));
    double *measured = ARENA_NEW(cx, arena, double, n), *all = ARENA_NEW(cx, arena, double, n);
    if (arena->failed)
        return false;
    for (size_t f = 0; f < n; f++)
        any |= doubted[f] = is_rounding(rotation, f);
    if (any && !(find_largest(cx, problem, rotation, &rotation->part, doubted, rows, measured) &&
                 find_largest(cx, problem, rotation, &problem->batch, doubted, rows, all)))
        return false;
    for (size_t f = 0; f < n; f++)
        if (doubted[f] && rotation->floors[f] > 0 &&
            all[f] <= STANDS_OUT * measured[f] + rotation->floors[f]) {
            rotation->spanned = true;
            dense_clear(direction_of(rotation, f), n);
        }
    return true;
}

bool rotation_find(Context *cx, Arena *arena, const Problem *problem, Rotation *rotation)
{
    size_t n = rotation->width;
    rotation->directions = ARENA_NEW(cx, arena, double, (n * n));
    double *centred = ARENA_NEW(cx, arena, double, (n * n));
    rotation->floors = ARENA_NEW(cx, arena, double, n);
    if (arena->failed)
        return false;
    for (size_t f = 0; f < n; f++) {
        direction_of(rotation, f)[f] = 1;
        find_floor(rotation, f);
    }
    for (size_t f = 0; f < n; f++)
        if (rotation->roles[f] == ROLE_BIAS && !is_rounding(rotation, f))
            take_out_bias(rotation, f);
    dense_copy(centred, rotation->directions, n * n);
    for (int sweeps = 0; sweeps < MOST_SWEEPS && sweep(rotation); sweeps++)
        if (!keep_going(cx))
            return false;
    for (size_t f = 0; f < n; f++)
        if (rotation->roles[f] == ROLE_BIAS)
            renew_bias_entries(rotation, f, centred);
    return drop_rounding(cx, arena, problem, rotation);
}

bool rotation_centre(Context *cx, Arena *arena, const Problem *problem, const Structure *structure,
                     Rotation *rotation)
{
    size_t width = structure->width;
    *rotation = (Rotation){width, structure->places, 1, .faintest = 1};
    Centring *centring = &rotation->centring;
    Objective objective;
    double *spreads = ARENA_NEW(cx, arena, double, problem->space.count);
    double *shift = ARENA_NEW(cx, arena, double, width);
    bool ok = objective_init(cx, &objective, problem, structure, DOUBLE) && !arena->failed &&
              centring_find(cx, &objective, centring) &&
              (!centring->shift || find_spreads(cx, &objective, centring, FEW_ROWS, spreads));
    for (size_t f = 0; ok && centring->shift && f < width; f++) {
        shift[f] = centring->shift[f];
        double spread = spreads[structure->places[f]] / spreads[structure->places[centring->pivot]];
        if (spread > 0)
            rotation->faintest = fmin(rotation->faintest, sqrt(spread) / fabs(shift[f]));
    }
    *centring = (Centring){structure, centring->pivot, shift, NULL};
    arena_free(&objective.arena);
    return ok;
}
