/* runtime/formula/steps.h: the inside of a plan, which plan.c makes and run.c runs.
 *
 * A plan is a list of stages. Each computes what all examples share, and then may pass over the
 * batch, a tile at a time, for totals and outputs. There is a second pass only if something that
 * varies depends on a total. A tile has exactly one lane for each of its examples: the last of a
 * chunk may be shorter, and none is padded. */
#ifndef HYPO_STEPS_H
#define HYPO_STEPS_H

#include "runtime/array/primitive.h"
#include "runtime/formula/plan.h"

typedef enum {
    IN_CONSTANT,
    IN_PARAMETERS,
    IN_SHARED, /* what is computed once in a run */
    IN_TILE,   /* one lane for each example; entry 0 holds their weights */
    IN_ROWS,   /* and on, one for each input: the tile's examples row by row, as if stored */
    REGION_COUNT = IN_ROWS + MAX_INPUTS
} Region;

/* Where a value lies: `offset` entries into a region. */
typedef struct {
    const Shape *shape;
    size_t count, offset;
    Region region;
    const void *constant;
} Place;

/* Rows of one number are lanes as well. */
static inline bool lies_in_rows(const Place *place)
{
    return place->region >= IN_ROWS && place->count > 1;
}

/* `Windows` are the rows of a matrix that is a TAKE from a vector at shared positions. A step that
 * reads them has the vector for an operand, and gathers one at a time into `window`. */
typedef enum {
    STEP_APPLY,         /* a primitive */
    STEP_RUN,           /* an elementwise one, whose operands are like its result or one number */
    STEP_TWINS,         /* two of them; the second result is in `spare` */
    STEP_LOAD,          /* from rows to lanes */
    STEP_DRAW,          /* UNIFORM */
    STEP_PRODUCT,       /* MATMUL of something shared and a vector, in lanes or in rows */
    STEP_WINDOWS,       /* MATMUL of windows and something shared */
    STEP_WINDOWS_BACK,  /* SCATTER of the rows of a MATMUL, as windows */
    STEP_TOTAL,         /* the sum of a @ transpose(b), or of an OUTER, weighted in `spare` */
    STEP_TOTAL_ROWS,    /* the sum of transpose(a) @ b, likewise; a may be windows */
    STEP_TOTAL_SCATTER, /* the sum of a SCATTER, whose items are weighted in `spare` */
    STEP_STORE,         /* from lanes to the rows of a result */
    STEP_CHECK,         /* of the fault */
} StepKind;

/* A shared value that is all or part of a result. */
typedef struct {
    Place place;
    size_t result, offset;
    bool summed;    /* it is a total of the last pass that has any */
    bool exclusive; /* and a large one, which nothing else reads */
} Delivery;

typedef struct {
    StepKind kind;
    Evaluator *evaluate;
    size_t arity;
    const Place *in;
    int positions, offsets; /* the operands that place windows, and are added to a product; or 0 */
    Place out, spare, window;
    Operation op;
    Twins twins;
    size_t terms;             /* the inner length of one example's product in a total */
    bool symmetric;           /* STEP_TOTAL */
    bool large;               /* a STEP_TOTAL that may be put off: see late.c */
    size_t stash;             /* where its operands then wait, in entries for each example */
    const Delivery *delivery; /* its exclusive one, or NULL */
    size_t result;            /* STEP_STORE */
    size_t cost;              /* for one example, roughly, in additions */
} Step;

/* The operand of a total that the weights are multiplied into. */
static inline int weighted_side(const Step *step)
{
    return step->kind == STEP_TOTAL_ROWS || lies_in_rows(&step->in[0]);
}

typedef VECTOR(Step) Steps;

typedef struct {
    bool read;
    bool dense; /* it must be widened even if it is stored sparse */
    size_t width;
    size_t stash;    /* where a large total wants its rows, if not 0 */
    size_t products; /* the cost of the steps that read its rows, for each cell */
} Intake;

typedef struct {
    Steps shared, tiled;
    Intake inputs[MAX_INPUTS];
    size_t tile_size;            /* entries in a lane */
    size_t sum_start, sum_count; /* the stretch of IN_SHARED that holds the totals */
    size_t small_sum_count;      /* the part of it before the large ones */
    size_t stash_size;           /* entries of their operands, for one example */
    size_t largest_total;
    size_t cost;      /* of all tiled steps */
    size_t rows_cost; /* the part of that which sparse rows would change */
    bool scatters;
    bool searches; /* it prepares a search for each tile, so tiles had best be large */
} Stage;

struct Plan {
    Precision precision;
    Arena arena;
    Stage *stages;
    size_t stage_count;
    VECTOR(Delivery) deliveries;
    size_t shared_size, parameter_count, widest_step;
};

/* As plan_run, with the results that do not vary divided by `divisor`. */
bool plan_run_divided(Context *cx, const Plan *plan, const Tensor *parameters, const Batch *batch,
                      uint64_t key, double divisor, const Tensor *results);

/* What one run of a plan is given. */
typedef struct {
    const Plan *plan;
    const Kernels *kernels;
    const Batch *batch;
    uint64_t key;
    const Tensor *results;
    double divisor;
} Run;

/* What one thread needs to take steps. The shared steps see a tile of one lane. */
typedef struct {
    Context *cx;
    const Run *run;
    const Stage *stage;
    size_t first, lanes; /* the positions in the batch */
    char *regions[REGION_COUNT];
    char *row_buffers[MAX_INPUTS];
    Lookahead ahead[MAX_INPUTS]; /* the stored rows of the next tile */
    double pace[MAX_INPUTS];     /* the bytes of them to fetch for each unit of cost */
    size_t unpaid, instalment;   /* the cost since the last fetch, and what is worth one; or 0 */
    Operand *operands;           /* room for the widest step */
    void *spill;  /* room for the largest total, when the sums are wider than the plan */
    double *sums; /* NULL if this is the only tile, and its totals go straight to IN_SHARED */
    char *stash;  /* NULL unless the large totals are put off */
} Tile;

static inline Operand place_operand(const Tile *tile, const Place *place)
{
    const Kernels *kernels = tile->run->kernels;
    size_t lanes = place->region >= IN_TILE ? tile->lanes : 1;
    const void *base =
        place->region == IN_CONSTANT ? place->constant : tile->regions[place->region];
    /* A region may have no memory, and a null pointer takes no offset. */
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void *data = (void *)((uintptr_t)base + place->offset * lanes * kernels->size);
    return (Operand){data, kernels->precision, place->shape, place->count, lanes};
}

/* `step` is from one row to the next, on both sides. */
static inline void divide_rows(const Kernels *kernels, void *out, const void *in, size_t rows,
                               size_t length, size_t step, double divisor)
{
    float narrow = (float)divisor;
    const void *by = kernels->precision == SINGLE ? (void *)&narrow : &divisor;
    kernels->map[PRIM_DIV](&(Sweep){rows, length, out, step, {in, by}, {step}, {false, true}});
}

/* Whether an input has to be copied into a row buffer. */
bool input_needs_buffer(const Run *run, const Stage *stage, int input);

/* For a caller that keeps one tile of a stage with no totals. It sets the most lanes, hands out the
 * parts of `memory` unless that is NULL, and returns its size. */
size_t tile_furnish_alone(Tile *tile, char *memory);

/* Sets up the rows and weights of the tile's examples, which `following` more come after. */
void tile_load(Tile *tile, size_t following);
bool tile_take_steps(Tile *tile, const Steps *steps);

/* windows.c. The last adds up `product`, which lacks only its factors, over the operands' rows. */
void windows_product(const Tile *tile, const Step *step, const Call *call);
void windows_back(const Tile *tile, const Step *step, const Call *call);
void total_of_rows(const Tile *tile, const Step *step, Product product);

/* late.c. The first keeps tile->operands, and the second is for when all tiles have done so. */
void late_stash(const Tile *tile, const Step *step);
bool late_totals(const Tile *model);
/* Whether late_totals puts a total straight into its result. */
bool late_delivers(const Run *run, const Delivery *delivery);

#endif
