/* runtime/probability/gibbs.c: Geman and Geman 1984. Each table remembers its current case, so an
 * update reads only the tables of its variable. */
#include "runtime/probability/gibbs.h"

#include <math.h>

/* Stands for an infinite energy, so that a forbidden state still leads to less forbidden ones. */
#define FORBIDDEN 1e12

/* A variable's part in one table. */
typedef struct {
    size_t table, stride;
} Bond;

typedef struct {
    const GibbsModel *model;
    size_t *state, *cases, *first_bond;
    Bond *bonds;
    double *weights;
} Chain;

static bool start_chain(Context *cx, Arena *arena, Chain *chain)
{
    const GibbsModel *model = chain->model;
    size_t count = model->variable_count, bond_count = 0, widest = 0;
    size_t *first = chain->first_bond = ARENA_NEW(cx, arena, size_t, count + 2);
    chain->state = ARENA_NEW(cx, arena, size_t, count);
    chain->cases = ARENA_NEW(cx, arena, size_t, model->table_count);
    if (arena->failed)
        return false;
    for (size_t t = 0; t < model->table_count; bond_count += model->tables[t++].arity)
        for (size_t i = 0; i < model->tables[t].arity; i++)
            first[(size_t)model->tables[t].variables[i] + 1]++;
    for (size_t v = 0; v < count; v++) {
        size_t size = (size_t)model->sizes[v];
        first[v + 2] += first[v + 1];
        chain->state[v] = random_below(&cx->random, size);
        widest = size > widest ? size : widest;
    }
    chain->bonds = ARENA_NEW(cx, arena, Bond, bond_count);
    chain->weights = ARENA_NEW(cx, arena, double, widest);
    for (size_t t = 0; !arena->failed && t < model->table_count; t++) {
        for (size_t i = model->tables[t].arity, stride = 1; i-- > 0;) {
            size_t v = (size_t)model->tables[t].variables[i] - 1;
            chain->bonds[first[v + 1]++] = (Bond){t, stride};
            chain->cases[t] += chain->state[v] * stride;
            stride *= (size_t)model->sizes[v];
        }
    }
    return !arena->failed;
}

static void update(Chain *chain, Random *random, size_t v, double coldness)
{
    const Bond *first = chain->bonds + chain->first_bond[v],
               *end = chain->bonds + chain->first_bond[v + 1];
    size_t size = (size_t)chain->model->sizes[v], old = chain->state[v], new = 0;
    double *weights = chain->weights, least = INFINITY, total = 0;
    for (size_t value = 0; value < size; value++) {
        double energy = 0;
        for (const Bond *bond = first; bond < end; bond++) {
            size_t at = chain->cases[bond->table] + (value - old) * bond->stride;
            double own = chain->model->tables[bond->table].energies[at];
            energy += own < INFINITY ? own : FORBIDDEN;
        }
        weights[value] = energy;
        least = energy < least ? energy : least;
    }
    for (size_t value = 0; value < size; value++)
        weights[value] = total +=
            weights[value] == least ? 1 : exp(coldness * (least - weights[value]));
    for (double target = total * random_uniform(random); new + 1 < size &&weights[new] < target;)
        new ++;
    for (const Bond *bond = first; bond < end; bond++)
        chain->cases[bond->table] += (new - old) * bond->stride;
    chain->state[v] = new;
}

static bool keep_state(Context *cx, const Chain *chain, double *state)
{
    const GibbsModel *model = chain->model;
    for (size_t t = 0; t < model->table_count; t++)
        if (model->tables[t].energies[chain->cases[t]] == INFINITY)
            return fail(cx, "Gibbs sampling has found no state that is not forbidden\n"
                            "note: give it more `sweeps`, or large energies in the place of inf");
    for (size_t v = 0; v < model->variable_count; v++)
        state[v] = (double)chain->state[v] + 1;
    return true;
}

bool gibbs_chain(Context *cx, const GibbsModel *model, const GibbsSchedule *schedule,
                 double *states)
{
    Arena arena = {0};
    Chain chain = {.model = model};
    bool ok = start_chain(cx, &arena, &chain);
    for (size_t sweep = 0; ok && sweep < schedule->sweeps; sweep++) {
        for (size_t v = 0; v < model->variable_count; v++)
            if (model->sizes[v] > 1)
                update(&chain, &cx->random, v, schedule->coldness[sweep]);
        size_t left = schedule->sweeps - 1 - sweep, from_end = left / schedule->apart;
        if (left % schedule->apart == 0 && from_end < schedule->kept)
            ok = keep_state(cx, &chain,
                            states + (schedule->kept - 1 - from_end) * model->variable_count);
        ok = ok && keep_going(cx);
    }
    arena_free(&arena);
    return ok;
}
