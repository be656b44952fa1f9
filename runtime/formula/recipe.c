/* runtime/formula/recipe.c: the patterns of nodes that run as one step, or as none. */
#include "runtime/formula/recipe.h"

static NodeId unshaped(const Graph *graph, NodeId id)
{
    return graph_prim(graph, id) == PRIM_RESHAPE ? graph_arg(graph, id, 0) : id;
}

static bool is_stored(const Graph *graph, NodeId id)
{
    return graph_prim(graph, unshaped(graph, id)) == PRIM_EXAMPLE && graph_count(graph, id) > 1;
}

static void set_args(Recipe *recipe, NodeId a, NodeId b)
{
    recipe->own_args[0] = a;
    recipe->own_args[1] = b;
    recipe->args = recipe->own_args;
    recipe->arity = 2;
}

static void read_rows(const Graph *graph, Recipe *recipe, int i)
{
    recipe->by_rows[i] = true;
    recipe->own_args[i] = unshaped(graph, recipe->own_args[i]);
}

static bool is_times(const Node *node)
{
    return node->op.prim == PRIM_MUL || node->op.prim == PRIM_SCALE;
}

/* Whether `multiple` is `vector` times one number. */
static bool is_multiple(const Graph *graph, NodeId multiple, NodeId vector)
{
    const Node *node = graph_node(graph, multiple);
    for (int i = 0; is_times(node) && i < 2; i++)
        if (node->args[i] == vector && graph_count(graph, node->args[1 - i]) == 1)
            return true;
    return multiple == vector;
}

static bool is_outer_product(const Graph *graph, const Node *node)
{
    if (node->op.prim != PRIM_OUTER && !is_times(node))
        return false;
    NodeId a = node->args[0];
    NodeId b = node->args[1];
    return graph_node(graph, a)->varying && graph_node(graph, b)->varying &&
           (node->op.prim == PRIM_OUTER || graph_count(graph, a) == 1 ||
            graph_count(graph, b) == 1);
}

static void total_recipe(const Graph *graph, NodeId term, Recipe *recipe)
{
    const Node *node = graph_node(graph, term);
    recipe->kind = STEP_TOTAL;
    if (node->op.prim == PRIM_SCATTER) {
        recipe->kind = STEP_TOTAL_SCATTER;
        set_args(recipe, node->args[0], node->args[1]);
    } else if (is_outer_product(graph, node)) {
        NodeId a = node->args[0];
        NodeId b = node->args[1];
        set_args(recipe, a, b);
        recipe->absorbing = node->op.absorbing || node->op.prim == PRIM_SCALE;
        recipe->symmetric =
            node->op.prim == PRIM_OUTER && (is_multiple(graph, a, b) || is_multiple(graph, b, a));
        if (is_stored(graph, b))
            read_rows(graph, recipe, 1);
        else if (is_stored(graph, a) && !recipe->symmetric)
            read_rows(graph, recipe, 0);
    } else if (is_stored(graph, term)) {
        set_args(recipe, term, term);
        recipe->arity = 1;
        read_rows(graph, recipe, 0);
    } else if (!node->varying) {
        recipe->arity = 0;
    }
}

static void product_recipe(const Graph *graph, const Node *node, Recipe *recipe)
{
    for (int i = 0; i < 2; i++)
        if (is_stored(graph, node->args[i]) && graph_shape(graph, node->args[i]).rank == 1 &&
            !graph_node(graph, node->args[1 - i])->varying) {
            recipe->kind = STEP_ROWS_PRODUCT;
            set_args(recipe, node->args[0], node->args[1]);
            read_rows(graph, recipe, i);
        }
}

void recipe_for(const Graph *graph, NodeId id, Recipe *recipe)
{
    const Node *node = graph_node(graph, id);
    *recipe = (Recipe){.arity = node->arity, .args = node->args, .absorbing = node->op.absorbing};
    if (node->op.prim == PRIM_RESHAPE) {
        recipe->alias = true;
    } else if (node->op.prim == PRIM_SLICE) {
        AxisView view = axis_view(&graph_node(graph, node->args[0])->shape, node->op.axis);
        recipe->alias = view.outer == 1;
        recipe->offset = node->op.start * view.inner;
    } else if (node->op.prim == PRIM_EXAMPLE) {
        recipe->kind = STEP_LOAD;
    } else if (node->op.prim == PRIM_UNIFORM || node->op.prim == PRIM_NORMAL) {
        recipe->kind = STEP_DRAW;
    } else if (node->op.prim == PRIM_TOTAL) {
        total_recipe(graph, node->args[0], recipe);
    } else if (node->op.prim == PRIM_MATMUL) {
        product_recipe(graph, node, recipe);
    }
}

NodeId recipe_twin(const Graph *graph, NodeId id, Twins *twins, bool *is_first)
{
    static const Prim pairs[TWINS_COUNT][2] = {
        [TWINS_SIN_COS] = {PRIM_SIN, PRIM_COS},
        [TWINS_SOFTPLUS_SIGMOID] = {PRIM_SOFTPLUS, PRIM_SIGMOID},
    };
    for (*twins = 0; *twins < TWINS_COUNT; ++*twins)
        for (int i = 0; i < 2; i++)
            if (graph_prim(graph, id) == pairs[*twins][i]) {
                *is_first = i == 0;
                return graph_find(graph, pairs[*twins][1 - i], graph_arg(graph, id, 0));
            }
    return NO_NODE;
}

size_t step_cost(const Step *step)
{
    enum { FUNCTION = 16, ONE_BY_ONE = 32, FACTORISATION = 512 };
    size_t count = most_of(step->out.count, step->arity ? step->in[0].count : 0);
    Prim prim = step->op.prim;
    if (step->kind == STEP_DRAW || prim == PRIM_TAKE || prim == PRIM_SCATTER)
        return ONE_BY_ONE *
               (step->kind == STEP_TOTAL_SCATTER ? step->in[0].count : step->out.count);
    if (prim == PRIM_CHOLESKY || prim == PRIM_SOLVE || prim == PRIM_DET || prim == PRIM_SPECIAL)
        return FACTORISATION * count;
    if (prim == PRIM_MATMUL)
        return pieces_of(step->out.count, 2) * step->in[1].shape->dims[0];
    bool function = (prim >= PRIM_SQRT && prim <= PRIM_SOFTPLUS) || prim == PRIM_POW ||
                    prim == PRIM_MOD || prim == PRIM_POLYGAMMA || prim == PRIM_LOGSUMEXP;
    return function ? FUNCTION * count : count;
}
