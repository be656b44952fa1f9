/* runtime/data/columns.c: matches the columns that were asked for with those that the file has. */
#include "runtime/data/reader.h"

enum { LISTED_NAMES = 12, LONGEST_LIST = 500 };

typedef struct {
    Context *cx;
    TableReader *reader;
    const char *file;
    Matcher names;
    bool *taken;
    size_t unplaced; /* features that take the columns that are left */
} Assignment;

static bool is_left(const Assignment *job, size_t column)
{
    ColumnKind kind = job->reader->columns[column].kind;
    return !job->taken[column] && kind != KIND_SKIPPED && kind != KIND_EMPTY;
}

/* Adds a note that lists the columns to the failure just recorded. */
static bool note_columns(const Assignment *job, bool only_left)
{
    Buffer note = {.cx = job->cx};
    size_t listed = 0;
    buffer_puts(&note, job->cx->fault.message);
    buffer_puts(&note,
                job->reader->has_header ? "\nnote: " : "\nnote: the file has no header, so ");
    buffer_puts(&note, only_left ? "the columns left are" : "its columns are");
    for (size_t i = 0; i < job->reader->width; i++) {
        if (only_left && !is_left(job, i))
            continue;
        if (listed == LISTED_NAMES || note.length > LONGEST_LIST) {
            buffer_puts(&note, ", ...");
            break;
        }
        buffer_printf(&note, "%s %s", listed++ ? "," : "", slice_text(job->reader->names[i]).chars);
    }
    if (!note.failed && listed)
        fail(job->cx, "%s", note.chars);
    buffer_free(&note);
    return false;
}

static bool fail_same_name(const Assignment *job, Slice name)
{
    return fail(job->cx,
                "%s has more than one column called %s\nnote: rename one, or name it by "
                "its position, as in drop = [2]",
                job->file, slice_text(name).chars);
}

static bool find_column(Assignment *job, const ColumnRequest *request, size_t *column)
{
    const TableReader *reader = job->reader;
    if (request->position) {
        *column = request->position - 1;
        return *column < reader->width || fail(job->cx, "%s has no column %zu, only %zu", job->file,
                                               request->position, reader->width);
    }
    if (!job->names.positions.count &&
        !matcher_init(job->cx, &job->names, reader->names, reader->width))
        return false;
    *column = matcher_find(&job->names, request->name);
    if (*column == AMBIGUOUS)
        return fail_same_name(job, request->name);
    if (*column != NOT_FOUND)
        return true;
    fail(job->cx, "%s has no column %s", job->file, slice_text(request->name).chars);
    return note_columns(job, false);
}

static bool declare(Assignment *job, Column *column, const ColumnSet *set)
{
    TableReader *reader = job->reader;
    column->set = set;
    column->kind = set->texts ? KIND_MEMBERS : KIND_NUMBERS;
    if (!set->texts)
        return true;
    /* The columns of a power of a set share one matcher. */
    if (column > reader->columns && column[-1].set == set) {
        column->members = column[-1].members;
        return true;
    }
    Matcher *matcher = &reader->matchers[reader->matcher_count++];
    column->members = matcher;
    return matcher_init(job->cx, matcher, set->texts, set->text_count);
}

static bool place(Assignment *job, size_t position, const ColumnRequest *request, size_t slot)
{
    Column *column = &job->reader->columns[position];
    bool twice = request->role == ROLE_KEPT      ? column->kept_slot
                 : request->role == ROLE_DROPPED ? false
                                                 : column->role != ROLE_DROPPED;
    if (twice)
        return fail(job->cx, "the column %s of %s is asked for twice",
                    slice_text(job->reader->names[position]).chars, job->file);
    job->taken[position] = true;
    if (request->role == ROLE_KEPT)
        column->kept_slot = (uint32_t)slot + 1;
    if (request->role >= ROLE_KEPT)
        return true;
    column->role = request->role;
    column->slot = (uint32_t)slot;
    if (column->kind == KIND_SKIPPED || column->kind == KIND_EMPTY)
        column->kind = KIND_GUESSED_NUMBERS;
    return !request->set || declare(job, column, request->set);
}

static bool takes_what_is_left(const TableReader *reader, const ColumnRequest *request)
{
    return request->role == ROLE_FEATURE && !request->position &&
           (!request->name.chars || !reader->has_header);
}

static bool place_named(Assignment *job)
{
    TableReader *reader = job->reader;
    for (size_t i = 0; i < reader->request->column_count; i++) {
        const ColumnRequest *request = &reader->request->columns[i];
        size_t column, slot = request->role == ROLE_DROPPED ? 0 : reader->widths[request->role]++;
        if (takes_what_is_left(reader, request))
            job->unplaced++;
        else if (!find_column(job, request, &column) || !place(job, column, request, slot))
            return false;
    }
    return true;
}

static bool place_in_order(Assignment *job)
{
    const TableReader *reader = job->reader;
    size_t left = 0;
    for (size_t column = 0; column < reader->width; column++)
        left += is_left(job, column);
    if (job->unplaced > MAX_COLUMNS)
        return fail(job->cx, "the domain takes more than the %d columns that a table may have",
                    MAX_COLUMNS);
    if (left != job->unplaced) {
        fail(job->cx, "the domain takes %zu column%s, but %s has %zu left for it", job->unplaced,
             job->unplaced == 1 ? "" : "s", job->file, left);
        return note_columns(job, true);
    }
    for (size_t i = 0, column = 0, slot = 0; i < reader->request->column_count; i++) {
        const ColumnRequest *request = &reader->request->columns[i];
        if (takes_what_is_left(reader, request)) {
            while (!is_left(job, column))
                column++;
            if (!place(job, column, request, slot))
                return false;
        }
        slot += request->role == ROLE_FEATURE;
    }
    return true;
}

/* Their names become the fields of a record, so they must differ. */
static bool place_all_left(Assignment *job)
{
    TableReader *reader = job->reader;
    const ColumnRequest feature = {.role = ROLE_FEATURE};
    Dictionary names = {0};
    bool ok = true;
    for (size_t column = 0; ok && column < reader->width; column++) {
        if (!is_left(job, column))
            continue;
        size_t slot = reader->widths[ROLE_FEATURE]++;
        size_t number = dictionary_add(job->cx, &names, 0, reader->names[column]);
        ok = number != NOT_FOUND &&
             (number == slot || fail_same_name(job, reader->names[column])) &&
             place(job, column, &feature, slot);
    }
    dictionary_free(&names);
    return ok;
}

static size_t count_sets_of_texts(const TableRequest *request)
{
    size_t count = 0;
    for (size_t i = 0; i < request->column_count; i++)
        count += request->columns[i].set && request->columns[i].set->texts;
    return count;
}

bool assign_columns(Context *cx, TableReader *reader, const char *name)
{
    Assignment job = {.cx = cx, .reader = reader, .file = name};
    job.taken = ARENA_NEW(cx, &reader->arena, bool, reader->width);
    reader->matchers = ARENA_NEW(cx, &reader->arena, Matcher, count_sets_of_texts(reader->request));
    for (size_t i = 0; i < reader->width; i++)
        reader->columns[i].role = ROLE_DROPPED;
    bool ok = !reader->arena.failed && place_named(&job);
    if (ok && job.unplaced)
        ok = place_in_order(&job);
    else if (ok && !reader->widths[ROLE_FEATURE])
        ok = place_all_left(&job);
    for (size_t i = 0; ok && i < reader->width; i++) {
        Column *column = &reader->columns[i];
        if (column->role == ROLE_DROPPED && (column->kind != KIND_EMPTY || job.taken[i]))
            column->kind = KIND_SKIPPED;
    }
    matcher_free(&job.names);
    return ok;
}
