/* runtime/formula/recipe.c: the patterns of nodes that run as one step, or as none. */
#include "runtime/formula/recipe.h"

static NodeId unshaped(const Graph *graph, NodeId id)
{
    return graph_prim(graph, id) == PRIM_RESHAPE ? graph_arg(graph, id, 0) : id;
}

/* Shorter rows would leave vectors half empty, so they are turned into lanes. */
static bool is_stored(const Graph *graph, NodeId id)
{
    enum { SHORTEST_ROW = 8 };
    return graph_prim(graph, unshaped(graph, id)) == PRIM_EXAMPLE &&
           graph_count(graph, id) >= SHORTEST_ROW;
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

static int add_arg(Recipe *recipe, NodeId arg)
{
    recipe->own_args[recipe->arity] = arg;
    return recipe->arity++;
}

static bool varies(const Graph *graph, NodeId id)
{
    return graph_node(graph, id)->varying;
}

static bool is_varying_matrix(const Graph *graph, NodeId id)
{
    return varies(graph, id) && graph_shape(graph, id).rank == 2 && graph_count(graph, id) > 0;
}

static bool is_flipped(const Graph *graph, NodeId id)
{
    return graph_prim(graph, id) == PRIM_TRANSPOSE && graph_node(graph, id)->op.shape.dims[0] == 1;
}

/* If the first operand is a matrix of windows, reads their vector instead. */
static bool read_windows(const Graph *graph, Recipe *recipe)
{
    NodeId matrix = recipe->own_args[0];
    const Node *take = graph_node(graph, unshaped(graph, matrix));
    if (take->op.prim != PRIM_TAKE || !is_varying_matrix(graph, matrix) ||
        varies(graph, take->args[1]) || graph_shape(graph, take->args[0]).rank != 1)
        return false;
    recipe->window = graph_shape(graph, matrix).dims[1];
    recipe->own_args[0] = take->args[0];
    recipe->positions = add_arg(recipe, take->args[1]);
    return true;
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

static void total_of_matrices(const Graph *graph, const Node *product, Recipe *recipe)
{
    NodeId a = product->args[0];
    NodeId b = product->args[1];
    if (!is_varying_matrix(graph, a) || !is_varying_matrix(graph, b) ||
        !(is_flipped(graph, a) || is_flipped(graph, b)))
        return;
    recipe->terms = graph_shape(graph, b).dims[0];
    recipe->absorbing = product->op.absorbing;
    if (is_flipped(graph, b)) {
        set_args(recipe, a, graph_arg(graph, b, 0));
        return;
    }
    recipe->kind = STEP_TOTAL_ROWS;
    set_args(recipe, graph_arg(graph, a, 0), b);
    read_windows(graph, recipe);
}

static void total_recipe(const Graph *graph, NodeId term, Recipe *recipe)
{
    const Node *node = graph_node(graph, term);
    recipe->kind = STEP_TOTAL;
    if (node->op.prim == PRIM_SCATTER) {
        recipe->kind = STEP_TOTAL_SCATTER;
        recipe->lead = term;
        recipe->prim = PRIM_SCATTER;
        set_args(recipe, node->args[0], node->args[1]);
    } else if (node->op.prim == PRIM_MATMUL) {
        total_of_matrices(graph, node, recipe);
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

/* A product with a matrix turns rows into lanes for itself. Where several would do so to short
 * rows, it is better done once. A gradient's total is one more reader. */
static bool suits_lanes(const Graph *graph, const int *readers, NodeId product, NodeId example)
{
    enum { SHORT_ROW = 128 };
    return readers[example] > 2 && graph_count(graph, product) > 2 &&
           graph_count(graph, example) <= SHORT_ROW;
}

/* Gives false, and leaves the recipe, if the product is an ordinary step. */
static bool product_recipe(const Graph *graph, const int *readers, NodeId id, Recipe *recipe)
{
    const Node *node = graph_node(graph, id);
    int side = varies(graph, node->args[1]);
    NodeId own = node->args[side];
    if (!node->varying || varies(graph, node->args[1 - side]) || graph_count(graph, own) <= 1)
        return false;
    Recipe made = {
        .kind = STEP_PRODUCT, .lead = id, .prim = PRIM_MATMUL, .absorbing = node->op.absorbing};
    set_args(&made, node->args[0], node->args[1]);
    if (graph_shape(graph, own).rank > 1) {
        made.kind = STEP_WINDOWS;
        if (!read_windows(graph, &made))
            return false;
    } else if (is_stored(graph, own) && !suits_lanes(graph, readers, id, own)) {
        read_rows(graph, &made, side);
    }
    *recipe = made;
    recipe->args = recipe->own_args;
    return true;
}

/* Operand i of a sum is a product, and the other has a number for each line of its shared factor.
 */
static void offset_recipe(const Graph *graph, const int *readers, NodeId sum, int i, Recipe *recipe)
{
    NodeId id = graph_arg(graph, sum, i);
    const Node *product = graph_node(graph, id);
    const Node *offsets = graph_node(graph, graph_arg(graph, sum, 1 - i));
    if (product->op.prim != PRIM_MATMUL || readers[id] > 1 || offsets->varying)
        return;
    Shape lines = graph_shape(graph, product->args[varies(graph, product->args[0])]);
    lines = lines.rank == 1 ? SCALAR : VECTOR_OF(product->shape.dims[product->shape.rank - 1]);
    if (shape_equal(&offsets->shape, &lines) && product_recipe(graph, readers, id, recipe))
        recipe->offsets = add_arg(recipe, graph_arg(graph, sum, 1 - i));
}

/* Operand i of a sum is an elementwise product that nothing else reads. */
static void multiply_add_recipe(const Graph *graph, const int *readers, NodeId sum, int i,
                                Recipe *recipe)
{
    NodeId id = graph_arg(graph, sum, i);
    const Node *product = graph_node(graph, id);
    if (!is_times(product) || readers[id] > 1 || !product->varying ||
        graph_count(graph, id) != graph_count(graph, sum))
        return;
    recipe->prim = product->op.prim == PRIM_MUL ? PRIM_MUL_ADD : PRIM_SCALE_ADD;
    set_args(recipe, product->args[0], product->args[1]);
    add_arg(recipe, graph_arg(graph, sum, 1 - i));
}

static void scatter_recipe(const Graph *graph, const int *readers, const Node *node, Recipe *recipe)
{
    NodeId items = unshaped(graph, node->args[0]);
    const Node *product = graph_node(graph, items);
    if (product->op.prim != PRIM_MATMUL || readers[items] > 1 || node->shape.rank != 1 ||
        varies(graph, node->args[1]) || !is_varying_matrix(graph, items) ||
        varies(graph, product->args[1]) || graph_count(graph, product->args[0]) == 0)
        return;
    recipe->kind = STEP_WINDOWS_BACK;
    recipe->absorbing = product->op.absorbing;
    recipe->window = product->shape.dims[1];
    set_args(recipe, product->args[0], product->args[1]);
    recipe->positions = add_arg(recipe, node->args[1]);
}

void recipe_for(const Graph *graph, const int *readers, NodeId id, Recipe *recipe)
{
    const Node *node = graph_node(graph, id);
    *recipe = (Recipe){.lead = id,
                       .prim = node->op.prim,
                       .arity = node->arity,
                       .args = node->args,
                       .terms = 1,
                       .absorbing = node->op.absorbing};
    if (node->op.prim == PRIM_RESHAPE) {
        recipe->alias = true;
    } else if (node->op.prim == PRIM_SLICE) {
        AxisView view = axis_view(&graph_node(graph, node->args[0])->shape, node->op.axis);
        recipe->alias = view.outer == 1;
        recipe->offset = node->op.start * view.inner;
    } else if (node->op.prim == PRIM_EXAMPLE) {
        recipe->kind = STEP_LOAD;
    } else if (node->op.prim == PRIM_UNIFORM) {
        recipe->kind = STEP_DRAW;
    } else if (node->op.prim == PRIM_TOTAL) {
        total_recipe(graph, node->args[0], recipe);
    } else if (node->op.prim == PRIM_MATMUL) {
        product_recipe(graph, readers, id, recipe);
    } else if (node->op.prim == PRIM_ADD) {
        for (int i = 0; i < 2 && recipe->kind == STEP_APPLY; i++)
            offset_recipe(graph, readers, id, i, recipe);
        for (int i = 1; i >= 0 && recipe->prim == PRIM_ADD; i--)
            multiply_add_recipe(graph, readers, id, i, recipe);
    } else if (node->op.prim == PRIM_SCATTER) {
        scatter_recipe(graph, readers, node, recipe);
    }
}

bool recipe_is_large_total(const Graph *graph, const Recipe *recipe)
{
    enum { LARGE = 1 << 11, THIN = 4 };
    if (recipe->kind != STEP_TOTAL || recipe->arity < 2 || recipe->terms > 1 || recipe->symmetric)
        return false;
    size_t rows = graph_count(graph, recipe->args[0]);
    size_t columns = graph_count(graph, recipe->args[1]);
    return rows * columns >= LARGE && least_of(rows, columns) > THIN;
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
    enum { FUNCTION = 16, PICK = 12, ONE_BY_ONE = 32, FACTORISATION = 512 };
    size_t count = most_of(step->out.count, step->arity ? step->in[0].count : 0);
    Prim prim = step->op.prim;
    if (step->kind == STEP_TOTAL || step->kind == STEP_TOTAL_ROWS)
        return most_of(step->in[0].count, pieces_of(step->out.count * step->terms, 2));
    if (step->kind == STEP_WINDOWS_BACK)
        return step->in[0].count * step->window.count;
    if (step->kind == STEP_DRAW)
        return ONE_BY_ONE * count;
    if (prim == PRIM_TAKE || prim == PRIM_SCATTER)
        return PICK * (step->kind == STEP_TOTAL_SCATTER ? step->in[0].count : step->out.count);
    if (prim == PRIM_CHOLESKY || prim == PRIM_SOLVE || prim == PRIM_DET || prim == PRIM_SPECIAL)
        return FACTORISATION * count;
    if (prim == PRIM_DESCEND)
        return FUNCTION * ONE_BY_ONE;
    if (prim == PRIM_MATMUL)
        return pieces_of(step->out.count, 2) * step->in[1].shape->dims[0];
    bool function = (prim >= PRIM_SQRT && prim <= PRIM_SOFTPLUS) || prim == PRIM_POW ||
                    prim == PRIM_MOD || prim == PRIM_POLYGAMMA || prim == PRIM_LOGSUMEXP;
    return function ? FUNCTION * count : count;
}
