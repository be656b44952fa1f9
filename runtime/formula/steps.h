/* runtime/formula/steps.h: the inside of a plan, which plan.c makes and run.c runs.
 *
 * A plan is a list of stages. Each computes what all examples share, and then may pass over the
 * batch, a tile at a time, for totals and outputs. There is a second pass only if something that
 * varies depends on a total. A tile has exactly one lane for each of its examples: the last may be
 * shorter, and none is padded. */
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

typedef enum {
    STEP_APPLY,         /* a primitive */
    STEP_TWINS,         /* two of them; the second result is in `spare` */
    STEP_LOAD,          /* from rows to lanes */
    STEP_DRAW,          /* UNIFORM or NORMAL */
    STEP_ROWS_PRODUCT,  /* MATMUL of something shared and an input's rows */
    STEP_TOTAL,         /* the sum of the outer products of two vectors, weighted in `spare` */
    STEP_TOTAL_SCATTER, /* the sum of a SCATTER, whose items are weighted in `spare` */
    STEP_STORE,         /* from lanes to the rows of a result */
    STEP_CHECK,         /* of the fault */
} StepKind;

typedef struct {
    StepKind kind;
    Evaluator *evaluate;
    size_t arity;
    const Place *in;
    Place out, spare;
    Operation op;
    Twins twins;
    bool symmetric; /* STEP_TOTAL */
    size_t result;  /* STEP_STORE */
    size_t cost;    /* for one example, roughly, in additions */
} Step;

typedef VECTOR(Step) Steps;

typedef struct {
    bool read;
    bool dense; /* it must be widened even if it is stored sparse */
    size_t width;
    size_t products; /* the cost of the steps that read its rows, for each cell */
} Intake;

typedef struct {
    Steps shared, tiled;
    Intake inputs[MAX_INPUTS];
    size_t tile_size;            /* entries in a lane */
    size_t sum_start, sum_count; /* the stretch of IN_SHARED that holds the totals */
    size_t largest_total;
    size_t cost;      /* of all tiled steps */
    size_t rows_cost; /* the part of that which sparse rows would change */
    bool scatters;
} Stage;

/* A shared value that is all or part of a result. */
typedef struct {
    Place place;
    size_t result, offset;
    bool summed; /* it is a total of the last pass that has any */
} Delivery;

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
    Operand *operands;           /* room for the widest step */
    void *spill;  /* room for the largest total, when the sums are wider than the plan */
    double *sums; /* NULL if this is the only tile, and its totals go straight to IN_SHARED */
} Tile;

static inline Operand place_operand(const Tile *tile, const Place *place)
{
    const Kernels *kernels = tile->run->kernels;
    size_t lanes = place->region >= IN_TILE ? tile->lanes : 1;
    const void *base =
        place->region == IN_CONSTANT ? place->constant : tile->regions[place->region];
    void *data = base ? element_at(base, place->offset * lanes, kernels->size) : NULL;
    return (Operand){data, kernels->precision, place->shape, place->count, lanes};
}

/* Whether an input has to be copied into a row buffer. */
bool input_needs_buffer(const Run *run, const Stage *stage, int input);

/* Sets up the rows and weights of the tile's examples, which `following` more come after. */
void tile_load(Tile *tile, size_t following);
bool tile_take_steps(Tile *tile, const Steps *steps);

#endif
