/* interp/compiler/scope.c: what a name means.
 *
 * Each top-level binding has a Cell of its own, so a later one leaves earlier code as it was. All
 * are made before the file is compiled, and those of one name wait in a chain of neighbours, where
 * a function can find one that is declared further down. */
#include <limits.h>
#include <string.h>

#include "interp/compiler/compiler.h"
#include "interp/library.h"

bool is_declaration(const Ast *ast)
{
    return ast->kind >= AST_DOMAIN && ast->kind != AST_PARAM && ast->kind != AST_BIAS;
}

bool at_top_level(const Compiler *c)
{
    return !c->function->outer && c->function->block_depth == 0;
}

static size_t bucket_of(const char *name)
{
    return hash_bytes(name, strlen(name), 0) % LOCAL_BUCKETS;
}

void declare_local(Compiler *c, Span span, const char *name, int reg, bool variable)
{
    Proto *proto = c->function->proto;
    uint32_t *bucket = &c->function->buckets[bucket_of(name)];
    Local local = {name, reg, variable, proto->locals.count, *bucket};
    LocalName record = {keep_name(c, span, name), reg, next_instruction(c), INT_MAX, variable};
    if (!c->failed && checked(c, span,
                              PUSH(c->vm->cx, &proto->locals, record) &&
                                  PUSH(c->vm->cx, &c->function->locals, local)))
        *bucket = (uint32_t)c->function->locals.count;
}

void forget_locals(Compiler *c, size_t kept)
{
    Function *function = c->function;
    while (function->locals.count > kept) {
        const Local *local = &function->locals.items[--function->locals.count];
        function->proto->locals.items[local->record].to = next_instruction(c);
        function->buckets[bucket_of(local->name)] = (uint32_t)local->before;
    }
}

/* A declaration up to its body, for its help. */
static Span heading_of(const Ast *statement)
{
    return (Span){statement->span.start,
                  statement->body ? statement->body->span.start : statement->span.end};
}

typedef VECTOR(Cell *) Cells;

static void foresee(Compiler *c, Cells *cells, const Ast *ast, const Ast *statement)
{
    if (ast->kind == AST_TUPLE) {
        for (const Ast *item = ast->items; item; item = item->next)
            foresee(c, cells, item, statement);
        return;
    }
    Cell *cell = c->failed ? NULL : global_new(c->vm, ast->text);
    if (checked(c, ast->span, cell && PUSH(c->vm->cx, cells, cell)) && cell) {
        cell->variable = statement->kind == AST_VAR;
        cell->declaration = is_declaration(statement);
        cell->source = hold(c->script->source);
        cell->heading = heading_of(statement);
    }
}

void foresee_globals(Compiler *c, const Ast *statements)
{
    Cells cells = {0};
    for (const Ast *ast = statements; ast; ast = ast->next) {
        if (ast->kind == AST_LET || ast->kind == AST_VAR)
            foresee(c, &cells, ast->left, ast);
        else if (is_declaration(ast))
            foresee(c, &cells, ast, ast);
    }
    while (cells.count > 0 && !c->failed) {
        Cell *cell = cells.items[--cells.count];
        cell->neighbour = names_get(&c->upcoming, cell->name->chars, cell->name->length);
        checked(c, statements->span,
                names_put(c->vm->cx, &c->upcoming, cell->name->chars, cell->name->length, cell));
    }
    mem_free(cells.items);
}

bool bind_global(Vm *vm, Script *script, Cell *cell)
{
    return names_put(vm->cx, &script->names, cell->name->chars, cell->name->length, cell) &&
           PUSH(vm->cx, &script->bound, cell);
}

Cell *declare_global(Compiler *c, Span span, const char *name)
{
    if (c->failed)
        return NULL;
    Cell *cell = names_get(&c->upcoming, name, strlen(name));
    names_put(c->vm->cx, &c->upcoming, cell->name->chars, cell->name->length, cell->neighbour);
    checked(c, span, bind_global(c->vm, c->script, cell));
    return cell;
}

static Cell *library_name(Compiler *c, Span span, LibraryEntry *entry)
{
    Cell *cell = library_cell(c->vm, entry);
    checked(c, span, cell != NULL);
    return cell;
}

/* When a text runs again, its functions mean what it declares further down, and not what the last
 * run left behind. */
static bool is_superseded(const Cell *old, const Cell *later, Span use)
{
    return later && later->heading.start > use.start && old->source &&
           (later->declaration || strcmp(old->source->name, later->source->name) == 0);
}

static Cell *find_global(Compiler *c, Span span, const char *name)
{
    const Script *script = c->script;
    size_t length = strlen(name);
    if (*name == '~') /* the compiler's way to a name of the library, which nothing can shadow */
        return library_name(c, span, library_find(c->vm->hypo->library, name + 1));
    Cell *cell = names_get(&script->names, name, length);
    if (!cell && script->locals)
        cell = names_get(script->locals, name, length);
    if (cell)
        return cell;
    Cell *later = c->function->outer ? names_get(&c->upcoming, name, length) : NULL;
    cell = script->outer ? names_get(script->outer, name, length) : NULL;
    if (cell && !is_superseded(cell, later, span))
        return cell;
    for (cell = later; cell; cell = cell->neighbour)
        if (cell->declaration)
            return cell;
    LibraryEntry *entry = library_find(c->vm->hypo->library, name);
    if (!entry || (*name == '_' && !script->source->in_library && !script->inside_library))
        return later;
    return library_name(c, span, entry);
}

static const Ast *find_member(const Ast *class, const char *name)
{
    for (const Ast *ast = class ? class->body->items : NULL; ast; ast = ast->next)
        if ((ast->kind == AST_PARAM || ast->kind == AST_BIAS || ast->kind == AST_FN) &&
            strcmp(ast->text, name) == 0)
            return ast;
    return NULL;
}

/* What the name means in the function itself, without looking outwards. */
static Place find_own(const Function *function, const char *name)
{
    const Setting *setting = &function->setting;
    for (size_t at = function->buckets[bucket_of(name)]; at;) {
        const Local *local = &function->locals.items[at - 1];
        if (strcmp(local->name, name) == 0)
            return (Place){LOCAL, local->reg, local->variable, NULL};
        at = local->before;
    }
    const Ast *sibling = setting->group;
    for (size_t i = 0; i < setting->group_size; i++, sibling = sibling->next)
        if (strcmp(sibling->text, name) == 0)
            return (Place){.kind = SIBLING, .index = (int)i};
    return (Place){.kind = find_member(setting->class, name) ? MEMBER : UNKNOWN};
}

static Place capture(Compiler *c, Span span, const char *name)
{
    Captures *captures = c->function->setting.captures;
    size_t index = 0;
    while (index < captures->count && strcmp(captures->items[index], name) != 0)
        index++;
    if (index == captures->count)
        checked(c, span, PUSH(c->vm->cx, captures, name));
    return (Place){.kind = CAPTURED, .index = (int)index};
}

static const char *habit_hint(const char *name)
{
    static const struct {
        const char *names, *hint;
    } habits[] = {
        {" True TRUE ", "write `true`"},
        {" False FALSE ", "write `false`"},
        {" None NULL null ", "write `nil`"},
        {" NA NaN ", "write `nan`"},
        {" Inf ", "write `inf`"},
        {" range seq ", "the numbers from 1 to n are 1..n"},
        {" c list array ", "a list is written [1, 2, 3]"},
        {" length nrow ", "write len(v)"},
        {" str paste ", "text(v) turns a value into a text, and `+` joins texts"},
        {" append ", "write list = push(list, v)"},
        {" np numpy math library require ", "every library name is there without an import"},
        {" self this ", "the functions of a class read its parameters by their own names"},
    };
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(habits); i++)
        for (const char *at = habits[i].names; (at = strstr(at + 1, name));)
            if (at[-1] == ' ' && at[length] == ' ')
                return habits[i].hint;
    return NULL;
}

static void report_unknown(Compiler *c, Span span, const char *name)
{
    if (c->script->tentative)
        compile_error(c, span, "unknown name `%s`", name);
    if (c->failed)
        return;
    c->script->lacks_name = c->function->outer != NULL;
    Suggestion suggestion = {.wanted = name};
    for (const Function *function = c->function; function; function = function->outer) {
        const Ast *class = function->setting.class;
        for (size_t i = 0; i < function->locals.count; i++)
            suggest(&suggestion, function->locals.items[i].name,
                    strlen(function->locals.items[i].name));
        for (const Ast *ast = class ? class->body->items : NULL; ast; ast = ast->next)
            if (ast->kind >= AST_DOMAIN)
                suggest(&suggestion, ast->text, strlen(ast->text));
    }
    suggest_from(&suggestion, &c->script->names);
    if (c->script->locals)
        suggest_from(&suggestion, c->script->locals);
    if (c->script->outer)
        suggest_from(&suggestion, c->script->outer);
    library_suggest(c->vm->hypo->library, &suggestion);
    compile_error(c, span, "unknown name `%s`", name);
    if (names_get(&c->upcoming, name, strlen(name)))
        vm_note(c->vm, "it is declared later; only a function may use a name ahead of that");
    else if (habit_hint(name))
        vm_note(c->vm, "%s", habit_hint(name));
    else if (suggestion.best[0])
        vm_note(c->vm, "did you mean `%s`?", suggestion.best);
}

Place find_name(Compiler *c, Span span, const char *name)
{
    Place place = c->failed ? (Place){0} : find_own(c->function, name);
    if (place.kind != UNKNOWN || c->failed)
        return place;
    bool freezes = c->function->setting.freezes;
    for (const Function *outer = c->function->outer; outer; outer = outer->outer) {
        freezes |= outer->setting.freezes;
        if (find_own(outer, name).kind != UNKNOWN)
            return capture(c, span, name);
    }
    Cell *cell = find_global(c, span, name);
    if (!cell)
        return place;
    if (c->function->outer && !cell->entry && !cell->in_function)
        cell->in_function = true;
    return cell->variable && freezes ? capture(c, span, name)
                                     : (Place){GLOBAL, 0, cell->variable, cell};
}

Place resolve(Compiler *c, Span span, const char *name)
{
    Place place = find_name(c, span, name);
    if (place.kind == UNKNOWN)
        report_unknown(c, span, name);
    if (place.kind == MEMBER && c->function->setting.role != ROLE_METHOD)
        compile_error(c, span,
                      "`%s` belongs to a member of the class, so only its `fn`s can use it", name);
    if (place.kind == GLOBAL)
        constant(c, span, retain(boxed(place.cell)));
    return place;
}

void load_name(Compiler *c, Span span, const char *name, int target)
{
    Place place = resolve(c, span, name);
    Instruction load = {.a = target, .b = place.index};
    switch (place.kind) {
    case LOCAL:
        load.op = OP_MOVE;
        break;
    case SIBLING:
        load.op = OP_SIBLING;
        break;
    case MEMBER:
        load.op = OP_FIELD;
        load.k = name_constant(c, span, name);
        break;
    case CAPTURED:
        load.op = OP_CAPTURED;
        break;
    default:
        load.op = OP_GLOBAL;
        load.cell = place.cell;
    }
    emit(c, span, load);
}
