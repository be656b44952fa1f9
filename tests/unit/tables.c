/* tests/unit/tables.c: reading tables and LIBSVM files, and writing CSV. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

#include "runtime/data/chunks.h"
#include "runtime/data/table.h"
#include "runtime/data/writer.h"

static Runtime runtime;
static Context cx;
static DataTable table;
static Buffer text;

static void start(void)
{
    runtime_init(&runtime, 3);
    context_init(&cx, &runtime);
    text = (Buffer){.cx = &cx};
}

static void stop(void)
{
    table_free(&table);
    buffer_free(&text);
    runtime_destroy(&runtime);
}

TestSuite(tables, .init = start, .fini = stop);

static const TableRequest everything = {0};
static const ColumnSet reals = {.name = "real"};
static const Slice towns[] = {{"Köln", 5}, {"NA", 2}, {"Oslo", 4}};
static const ColumnSet town_set = {.name = "Town", .texts = towns, .text_count = 3};
static const ColumnRequest declared_columns[] = {
    {ROLE_FEATURE, {"unit_price", 10}, 0, &reals},
    {ROLE_FEATURE, {"town", 4}, 0, &town_set},
};
static const TableRequest declared = {.columns = declared_columns, .column_count = 2};

static bool read_text(const char *source, const TableRequest *request)
{
    DataFile file = file_in_memory("t.csv", slice_of(source));
    table_free(&table);
    recover(&cx);
    return table_read(&cx, &file, request, &table);
}

/* The features as "name name: cell cell; cell cell", or else the error. */
static const char *shown(const char *source, const TableRequest *request)
{
    static char room[2048];
    if (!read_text(source, request))
        return cx.fault.message;
    const TablePart *part = &table.parts[ROLE_FEATURE];
    char *to = room;
    for (size_t i = 0; i < part->width; i++)
        to += snprintf(to, 64, i ? " %s" : "%s", part->columns[i].name.chars);
    for (size_t i = 0; i < table.rows * part->width; i++) {
        const Slice *texts = part->columns[i % part->width].texts;
        double cell = part->cells[i];
        to = stpcpy(to, i == 0 ? ": " : i % part->width ? " " : "; ");
        to += texts && !isnan(cell) ? snprintf(to, 64, "<%s>", texts[(size_t)cell - 1].chars)
                                    : snprintf(to, 64, "%.15g", cell);
    }
    return room;
}

typedef struct {
    const char *source, *wanted;
} Case;

/* What is wanted of an error is how it starts. */
static void check_cases(const Case *cases, size_t count, const TableRequest *request)
{
    for (const Case *c = cases; c < cases + count; c++) {
        const char *got = shown(c->source, request);
        size_t length = strlen(c->wanted) + (cx.fault.status == STATUS_OK);
        cr_expect(strncmp(got, c->wanted, length) == 0, "%s\ngave %s\n not %s", c->source, got,
                  c->wanted);
    }
}

Test(tables, every_way_of_saving_reads_the_same)
{
    static const char *const sources[] = {
        "a,b,c\n1.5,x,-2\n1250.25,y,3\n",
        "a,b,c\r\n1.5,x,-2\r\n1250.25,y,3",
        "a,b,c\r1.5,x,-2\r1250.25,y,3\r",
        "\ufeff\"a\",\"b\",\"c\"\n\"1.5\",\"x\",\"-2\"\n\"1,250.25\",\"y\",\"3\"\n",
        "a;b;c\n1,5;x;-2\n1.250,25;y;3\n",
        "a;b;c\n1.5;x;-2\n1'250.25;y;+3\n",
        "a,b,c\n\"1,5\",x,-2\n\"1 250,25\",y,3\n",
        "a\tb\tc\n1,5\tx\t\u22122\n1250,25\ty\t3.\n",
        "a|b|c\n15e-1|x|-2\n1.25025E+3|y|3\n",
        "  a   b  c\n  1.5 x -2 \n1250.25\ty  3\n",
        "a, b, c\n1.5 , \"x\" ,\u00a0-2\n1250.25, y, 3\n",
        "sep=;\na;b;c\n1.5;x;-2\n1250.25;y;3\n",
        "Sales, by month\nPrinted:,today\n\na,b,c\n1.5,x,-2\n1250.25,y,3\n",
        "a,b,c\n\n1.5,x,-2\n,,\n  \n1250.25,y,3\n\"\",\"\",\"\"\n",
        "Sales,,\n,,\na,b,c\n1.5,x,-2\n1250.25,y,3\n",
        "Sales,of,May\n\na,b,c\n1.5,x,-2\n1250.25,y,3\n",
        "a,b,c,\n1.5,x,-2,\n1250.25,y,3,\n",
        "a,b,c\n1.5,x,-2,\n1250.25,y,3,\n",
        "a,b,c,\n1.5,x,-2\n1250.25,y,3\n",
        ",a,b,c\n0,1.5,x,-2\n1,1250.25,y,3\n",
        "\"a\",\"b\",\"c\"\n\"r1\",1.5,x,-2\n\"r2\",1250.25,y,3\n",
        "a,,b,c\n1.5,,x,-2\n1250.25,,y,3\n",
        "Unnamed: 0,a,b,c\n0,1.5,x,-2\n1,1250.25,y,3\n",
        "\"a\" \"b\" \"c\"\n\"1\" 1.5 \"x\" -2\n\"2\" 1250.25 \"y\" 3\n",
        "        a  b  c\n0    1.50  x -2\n1 1250.25  y  3\n",
        "# made today\n# a b c\n1.5D+00 x -2\n1.25025D+03 y 3\n",
        "a,b,c\n$1.50,x,($2)\n\"$1,250.25\",y,$3\n",
        "a;b;c\n1,50 €;x;-200%\n1.250,25\u00a0€;y;300 %\n",
        "a,b,c\n-,,-\n1.5,x,-2\n1250.25,y,3\n",
        "a,b,c\nkg,,[m/s²]\n1.5,x,-2\n1250.25,y,3\n",
        "a,b,c\n1.5,x,-2\n1250.25,y,3\n\nFigures for May\n\n\"Printed by: A, B\",,\n",
        "a,b,c\n1.5,x,-2\n1250.25,y,3\nSource: the census,,\n",
        "a,b,c\n1.5,x,-2\n# checked\n1250.25,y,3\r\n\x1a",
        "\ufeffa,b,c\n1.5,x,-2\n\ufeffa,b,c\n1250.25\u200b,y,3\n",
        " a | b | c\n---+---+---\n 1.5 | x | -2\n 1250.25 | y | 3\n(2 rows)\n\n",
        "+---+\n| a | b | c |\n+---+---+\n| 1.5 | x | -2 |\n| 1250.25 | y | 3 |\n+---+\n",
        "```\n| a | b | c |\n|--:|---|---|\n| 1.5 | x | -2 |\n| 1250.25 | y | 3 |\n```\n",
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        check_cases(&(Case){sources[i], "a b c: 1.5 <x> -2; 1250.25 <y> 3"}, 1, &everything);
}

Test(tables, headers_and_kinds_are_inferred)
{
    static const Case cases[] = {
        {"1,2,x\n3,4,y\n", "x1 x2 x3: 1 2 <x>; 3 4 <y>"},
        {"1,2\n", "x1 x2: 1 2"},
        {"1,,\n3,4,5\n", "x1 x2 x3: 1 nan nan; 3 4 5"},
        {"# made by a program\n1,2\n3,4\n", "x1 x2: 1 2; 3 4"},
        {"a,b\nBP,1\nEni,2\nTotal,4\n", "a b: <BP> 1; <Eni> 2; <Total> 4"},
        {"u,v\nw,x\n", "u v: <w> <x>"},
        {"\"2020\",\"2021\"\n1,2\n", "2020 2021: 1 2"},
        {",0,1\n0,5,6\n1,7,8\n", "0 1: 5 6; 7 8"},
        {"unit price\n1\n2\n", "unit price: 1; 2"},
        {"name\nAda Lovelace\nEmmy Noether\n", "name: <Ada Lovelace>; <Emmy Noether>"},
        {"a,b\n007,NA\nx,\"NA\"\n,?\n", "a b: <007> nan; <x> <NA>; nan nan"},
        {"a,b\n1,n/a\nnull,\"NA\"\n2,3\n", "a b: 1 nan; nan nan; 2 3"},
        {"a,b\n\"say \"\"x\"\"\",\"1\n2\"\n5\" nail,\" \"\n",
         "a b: <say \"x\"> <1\n2>; <5\" nail> < >"},
        {"a;b\n1,250;2\n", "a b: 1.25 2"},
        {"a\tb\n1.250\t2\n", "a b: 1.25 2"},
        {"a;b\n1.250;2\n1.250.000;3\n", "a b: 1250 2; 1250000 3"},
        {"a,b\n\"1,23,456.5\",2\n", "a b: 123456.5 2"},
        {"a,b\n12.3%,$-\n0,5\n", "a b: 0.123 0; 0 5"},
        {"a,b\n\\N,NULL\nNone,None\n.,<NA>\n1,x\n", "a b: nan nan; nan <None>; nan nan; 1 <x>"},
        {"\"a\",\"b\"\n\"1\",\"NA\"\n\"2\",\"x\"\n", "a b: 1 nan; 2 <x>"},
        {"land,2020,2021\nx,1.5,2\n", "land 2020 2021: <x> 1.5 2"},
        {"2020,2021\n1999,2003\n", "x1 x2: 2020 2021; 1999 2003"},
        {"0,1,2\n0.5,1.0,2.0\n3.5,4.0,5.0\n", "0 1 2: 0.5 1 2; 3.5 4 5"},
        {"0,1,2\n3,4,5\n6,7,8\n", "x1 x2 x3: 0 1 2; 3 4 5; 6 7 8"},
        {"u,v\nu,v\nu,v\nw,x\nu,v\n", "x1 x2: <u> <v>; <u> <v>; <u> <v>; <w> <x>; <u> <v>"},
        {"a b c d\nu v w 1\nx y z 2\n", "a b c d: <u> <v> <w> 1; <x> <y> <z> 2"},
        {"a,b\nAl,1\n\nAda Lovelace,\n", "a b: <Al> 1; <Ada Lovelace> nan"},
        {"a,b\n1,\"x\n\nNote: y\"\n", "a b: 1 <x\n\nNote: y>"},
        {"7 12:30\n8 13:00:05\n", "x1 x2: 7 <12:30>; 8 <13:00:05>"},
        {"a;b\n1.250;2,5\n", "a b: 1250 2.5"},
        {"a,b\n\"1,250\",2\n", "a b: 1250 2"},
        {"a,b\n10.0.0.1,2\n192.168.100.200,3\n", "a b: <10.0.0.1> 2; <192.168.100.200> 3"},
        {"7\t12:30\train\n8\t13:00\tsun\n", "x1 x2 x3: 7 <12:30> <rain>; 8 <13:00> <sun>"},
    };
    check_cases(cases, COUNT_OF(cases), &everything);
}

Test(tables, faults_are_named_with_their_place)
{
    static const Case cases[] = {
        {"", "t.csv has no rows of data"},
        {"a,b\n", "t.csv has no rows of data"},
        {"a,b,c\n1,2\n", "t.csv:2:4: this row has 2 cells, but the header has 3"},
        {"a,b\n1,2,3\n", "t.csv:2:5: this row has 3 cells, but the header has 2"},
        {"a,b\n1,5,2,5\n3,5,4,5\n", "t.csv:2:5: this row has 4 cells, but the header has 2"},
        {"a\n1,5\n2,5\n", "t.csv:2:3: this row has 2 cells, but the header has 1"},
        {"a,b\n\"é\né\",1\nx,2\nx,3\n\"é\né\",4O\n",
         "t.csv:7:4: \"4O\" in column \"b\" is not a number"},
        {"a,b\n1,2\n3,\"x\n4,5\n", "t.csv:3:3: the quote that opens this cell is never closed"},
        {"a,b\n1,2\n3,\"x\"y\n", "t.csv:3:3: the cell \"x\" goes on after its closing quote"},
        {"a,b\n1,K\xf6ln\n", "t.csv:2:3: the cell \"K\\xf6ln\" is not UTF-8 text"},
        {"a,b\n1,inf\n", "t.csv:2:3: \"inf\" in column \"b\" is not a finite number"},
        {"a\tb\n1\t1,250\n", "t.csv:2:3: \"1,250\" in column \"b\" can be read in two ways"},
        {"a;b\n1.5;2,5\n1;1.250\n", "t.csv:3:3: \"1.250\" in column \"b\" can be read in two ways"},
        {"a,b\n1,(2.5)\n2,3\n3,4-\n", "t.csv:2:3: \"(2.5)\" in column \"b\" is not a number"},
        {"a,b\n1,2\n2,#DIV/0!\n", "t.csv:3:3: \"#DIV/0!\" in column \"b\" is not a number"},
        {"a,b\nyes,1\nno,2\n\nYes,3\n", "t.csv:5: column \"a\" has both \"Yes\" and \"yes\""},
        {"a,b\n1,KÖLN\n2,Köln\n", "t.csv:3: column \"b\" has both \"KÖLN\" and \"Köln\""},
        {"a,b\nx,1\ny,2\nTotal,3\n", "t.csv:4:1: the last row holds totals"},
        {"a;b\nx;1\ny;2\nGesamt;3\n\nAlle Angaben: EUR\n", "t.csv:4:1: the last row holds totals"},
        {"a,b\nx,1\ny,2\nz,2\n\"Average\",1.67\n", "t.csv:5:1: the last row holds means"},
        {"a,b,c\nx,1,2\ny,2,3\n,3,5\n", "t.csv:4:1: the last row holds totals"},
        {"a;b\n1.250;2\n", "t.csv:2:1: \"1.250\" in column \"a\" can be read in two ways"},
        {"a,b\n1,$2\n2,€3\n", "t.csv:3:3: \"€3\" in column \"b\" has another sign"},
        {"a,b\n1,2%\n2,3\n", "t.csv:3:3: \"3\" in column \"b\" has no percent sign"},
        {"a,b\n1,2\n2,-\n3,-\n", "t.csv:3:3: \"-\" in column \"b\" is not a number"},
        {"a,b\n1,2\n2,<0.1\n3,<0.1\n", "t.csv:3:3: \"<0.1\" in column \"b\" is not a number"},
        {"a,b\nlow,high\n1,2\n", "t.csv:2:1: this row has texts where those below have numbers"},
        {"a,b,c\nx,1,2\nStar Wars", "t.csv:3:10: this row has 1 cell"},
        {"\"a,b\"\n\"1,x\"\n\"2,y\"\n", "t.csv:1:1: each row is one cell in quotes"},
        {"[\n  {\"a\": 1}\n]\n", "t.csv is JSON"},
        {"% by hand\n@RELATION w\n", "t.csv is an ARFF file"},
        {"a,a\n1,2\n", "t.csv has more than one column called \"a\""},
        {"PK\3\4....", "t.csv is a workbook"},
        {"\xff\xfe", "t.csv is UTF-16"},
    };
    check_cases(cases, COUNT_OF(cases), &everything);
}

Test(tables, declared_columns_match_loosely)
{
    static const Case cases[] = {
        {"TOWN,x, Unit Price\nKÖLN,u,1\nNA,v,\n\" oslo\",w,true\n,x,2\n",
         "Unit Price TOWN: 1 1; nan 2; 1 3; 2 nan"},
        {"Shop,of,May\nunit_price,town,n\n1,Oslo,2\n", "unit_price town: 1 3"},
        {"# unit_price,town\n5%,\"null\"\n", "# unit_price town: 0.05 nan"},
        {"1,Oslo\n2,NA\n", "x1 x2: 1 3; 2 2"},
        {"unit_price,town\n1,Bonn\n", "t.csv:2:3: \"Bonn\" in column \"town\" is not in Town"},
        {"unit_price,town\n1,Ko\u0308ln\n", "t.csv:2:3: \"Ko\u0308ln\" in column \"town\" is not "
                                            "in Town\nnote: here or in the set, an accent"},
        {"unit_price,town\nx,Oslo\n", "t.csv:2:1: \"x\" in column \"unit_price\" is not a number"},
        {"price,town\n1,Oslo\n",
         "t.csv has no column \"unit_price\"\nnote: its columns are \"price\", \"town\""},
        {"unit_price,Town,TOWN\n1,Oslo,Oslo\n", "t.csv has more than one column called \"town\""},
    };
    check_cases(cases, COUNT_OF(cases), &declared);
    TableRequest lenient = declared;
    lenient.unknown_is_missing = true;
    check_cases(&(Case){"unit_price,town\n1,Bonn\n", "unit_price town: 1 nan"}, 1, &lenient);
    cr_expect(table.parts[ROLE_FEATURE].has_missing);
    static const Case words[] = {
        {"unit_price,town\nunknown,Oslo\n", "unit_price town: nan 3"},
        {"unit_price,town\n1.7S,Oslo\n", "t.csv:2:1: \"1.7S\" in column \"unit_price\" is not a"},
    };
    check_cases(words, COUNT_OF(words), &lenient);
}

Test(tables, words_among_many_numbers_are_refused_or_missing)
{
    for (int i = 0; i < 40; i++)
        buffer_printf(&text, "# line %d\n# and more\n", i);
    buffer_puts(&text, "size;n\n1.250;0\n");
    for (int i = 1; i < 100; i++)
        buffer_printf(&text, i % 3 ? "%d.5;0\n" : "unknown;%d\n", i);
    check_cases(&(Case){text.chars, "t.csv:85:1: \"unknown\" in column \"size\" is not a number"},
                1, &everything);
    cr_assert(read_text(text.chars, &(TableRequest){.unknown_is_missing = true}), "%s",
              cx.fault.message);
    const double *cells = table.parts[ROLE_FEATURE].cells;
    cr_expect(cells[0] == 1.25 && cells[2] == 1.5 && isnan(cells[6]));
}

Test(tables, late_rows_correct_early_guesses)
{
    buffer_puts(&text, "code;size\n");
    for (int i = 0; i < 200; i++)
        buffer_puts(&text, i < 100 ? "007;1.250\n" : i < 199 ? "x;1\n" : "x;2,5\n");
    cr_assert(read_text(text.chars, &everything), "%s", cx.fault.message);
    const TablePart *part = &table.parts[ROLE_FEATURE];
    cr_assert_eq(part->columns[0].text_count, 2);
    cr_expect_str_eq(part->columns[0].texts[0].chars, "007");
    cr_expect(part->cells[1] == 1250 && part->cells[399] == 2.5);
}

/* Texts that are hard to tell from the table around them. */
static Slice awkward_text(size_t row, char room[200])
{
    static const char *const pieces[] = {"\"", "\n", "\r\n", "\r", ",", ";",     " ", "=",
                                         "'",  "-",  "é",    "NA", "1", "\",\"", "\t"};
    Random random = random_stream(1, row);
    char *end = room;
    for (uint64_t count = random_below(&random, 30); count > 0; count--)
        end = stpcpy(end, pieces[random_below(&random, COUNT_OF(pieces))]);
    return (Slice){room, (size_t)(end - room)};
}

enum { AWKWARD_ROWS = 30000 };
static const ColumnRequest awkward_columns[] = {
    {ROLE_KEPT, {"note", 4}, 0, NULL},
    {ROLE_FEATURE, {"n", 1}, 0, &reals},
};
static const TableRequest awkward = {.columns = awkward_columns, .column_count = 2};

/* Fills `text`, and gives the line of each row. */
static size_t *write_awkward_table(size_t rows)
{
    CsvWriter writer = {.text = text, .separator = ','};
    size_t *lines = NEW(&cx, size_t, rows), line = 1, counted = 0;
    char room[200];
    buffer_puts(&writer.text, "note,n,size\n");
    for (size_t row = 0; row < rows; row++) {
        for (const char *chars = writer.text.chars; counted < writer.text.length; counted++)
            line +=
                chars[counted] == '\n' || (chars[counted] == '\r' && chars[counted + 1] != '\n');
        lines[row] = line;
        csv_add_text(&writer, awkward_text(row, room));
        csv_add_number(&writer, (double)row / 7);
        buffer_puts(&writer.text, row % 3 ? ",5\" nail" : ",");
        csv_end_row(&writer);
        if (row % 1000 == 0)
            buffer_puts(&writer.text, "\r\n");
    }
    text = writer.text;
    return lines;
}

static void check_awkward_rows(size_t first, const size_t *lines)
{
    char room[200];
    size_t row = 0;
    while (row < table.rows && table.parts[ROLE_FEATURE].cells[row] == (double)(first + row) / 7 &&
           slice_equal(table_kept(&table, row, 0), awkward_text(first + row, room)) &&
           line_of_row(&table.lines, row) == lines[first + row])
        row++;
    cr_assert_eq(row, table.rows, "row %zu differs", first + row);
}

Test(tables, quotes_and_line_breaks_cross_chunks)
{
    size_t *lines = write_awkward_table(AWKWARD_ROWS);
    cr_assert_gt(text.length, (size_t)5 * CHUNK_BYTES);
    cr_assert(read_text(text.chars, &awkward), "%s", cx.fault.message);
    cr_assert_eq(table.rows, AWKWARD_ROWS);
    check_awkward_rows(0, lines);
    mem_free(lines);
}

Test(tables, a_chunk_may_start_at_any_byte_of_a_row)
{
    const char *row = " \"a\"\"\r\n,\" ,7,b\"\r\n";
    for (size_t shift = 0; shift <= strlen(row); shift++) {
        text.length = 0;
        buffer_printf(&text, "note,n,size\nx,1,%*s\n%s%s", (int)(CHUNK_BYTES - 17 - shift), "y",
                      row, row);
        cr_assert(read_text(text.chars, &awkward), "%s", cx.fault.message);
        cr_assert_eq(table.rows, 3);
        cr_expect(slice_equal(table_kept(&table, 1, 0), slice_of("a\"\r\n,")));
        cr_expect_eq(line_of_row(&table.lines, 2), 5);
    }
}

Test(tables, a_stream_gives_the_same_rows_in_bounded_memory)
{
    enum { ROWS = 8 * AWKWARD_ROWS };
    size_t *lines = write_awkward_table(ROWS), first = 0, pieces = 0;
    char path[32];
    FILE *file = tmpfile();
    cr_assert(file && fwrite(text.chars, text.length, 1, file) == 1 && fflush(file) == 0);
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    Feed feed;
    cr_assert(feed_open(&cx, &feed, path, NULL));
    TableStream *stream = table_stream_open(&cx, &feed, &awkward);
    cr_assert(stream, "%s", cx.fault.message);
    for (; table_stream_next(&cx, stream, &table) && table.rows; pieces++) {
        check_awkward_rows(first, lines);
        first += table.rows;
        table_free(&table);
    }
    cr_expect(first == ROWS && pieces >= 3, "%zu rows: %s", first, cx.fault.message);
    table_stream_close(stream);
    feed_close(&feed);
    fclose(file);
    mem_free(lines);
}

Test(tables, results_and_hash_depend_on_the_bytes_alone)
{
    buffer_puts(&text, "word,n\n");
    for (size_t row = 0; row < 100000; row++)
        buffer_printf(&text, "w%05zu,%zu\n", row * 7919 % 50000, row);
    cr_assert(read_text(text.chars, &everything));
    uint64_t hash = table.hash;
    size_t wrong = 0;
    for (size_t row = 0; row < table.rows; row++)
        wrong += table.parts[ROLE_FEATURE].cells[2 * row] != (double)(row * 7919 % 50000 + 1);
    cr_expect(table.rows == 100000 && !wrong);
    cx.in_job = true; /* which leaves one thread */
    cr_assert(read_text(text.chars,
                        &(TableRequest){.columns = &(ColumnRequest){ROLE_LABEL, .position = 1},
                                        .column_count = 1}));
    cr_expect_eq(table.hash, hash);
    text.chars[text.length - 2] = '0';
    cr_assert(read_text(text.chars, &everything));
    cr_expect_neq(table.hash, hash);
}

Test(tables, written_texts_cannot_run_as_formulas)
{
    static const char *const texts[] = {"=1+1", "+x", "-x", "@x", "\t=x", "'=x", "-5", "plain"};
    CsvWriter writer = {.text = text, .separator = ','};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        csv_add_text(&writer, slice_of(texts[i]));
    csv_end_row(&writer);
    csv_add_number(&writer, NAN);
    csv_end_row(&writer);
    text = writer.text;
    cr_expect_str_eq(text.chars,
                     "\"'=1+1\",\"'+x\",\"'-x\",\"'@x\",\"'\t=x\",\"''=x\",\"-5\",plain\nNA\n");
}

Test(tables, libsvm_is_sparse_where_that_is_smaller)
{
    cr_assert(read_text("# note\n-1\n+1 qid:4 2:0.5 90:-1e2 # note\r\n\n3 1:7 5:0 \n", &everything),
              "%s", cx.fault.message);
    cr_assert(table.rows == 3 && table.parts[ROLE_FEATURE].width == 90 && table.row_starts);
    cr_expect_arr_eq(table.row_starts, ((size_t[]){0, 0, 2, 3}), 4 * sizeof(size_t));
    cr_expect_arr_eq(table.sparse_columns, ((uint32_t[]){1, 89, 0}), 3 * sizeof(uint32_t));
    cr_expect_arr_eq(table.parts[ROLE_FEATURE].cells, ((double[]){0.5, -100, 7}),
                     3 * sizeof(double));
    cr_expect_arr_eq(table.parts[ROLE_LABEL].cells, ((double[]){-1, 1, 3}), 3 * sizeof(double));
    cr_expect_eq(line_of_row(&table.lines, 2), 5);

    cr_assert(read_text("1 0:4 1:5\n0 1:6\n", &everything));
    cr_assert(table.parts[ROLE_FEATURE].width == 2 && !table.row_starts);
    cr_expect_arr_eq(table.parts[ROLE_FEATURE].cells, ((double[]){4, 5, 0, 6}), 4 * sizeof(double));
}

Test(tables, libsvm_faults_are_named)
{
    static const Case cases[] = {
        {"1 1:2\n1 3:1 2:1\n", "t.csv:2:7: index 2 follows 3"},
        {"1 1:2\n1 3:x\n", "t.csv:2:3: \"3:x\" is not of the form index:number"},
        {"1,2 1:2\n", "t.csv:1:1: a LIBSVM line starts with one number"},
        {"spam 1:2 3:4\n", "t.csv:1:1: a LIBSVM line starts with one number"},
        {"1 99999999999999999999999:2\n", "t.csv:1:3: the index of"},
        {"1 1:2\n1 6:2\n", "t.csv:2: there is an index 6 here, but the domain has 5"},
    };
    check_cases(cases, COUNT_OF(cases), &(TableRequest){.sparse_width = 5});
}

Test(tables, damaged_tables_are_read_or_refused_by_name)
{
    static const char *const sources[] = {
        "T\n\na;b;\"c\"\r\n1,5;\"x\"\"\n\";NA\n1.250;y;-2e3\n7;;\n",
        "# a b\n(m) -\n---\n$1 2%\n# a b\n($3) 4%\n(2 rows)\n\nNote: x\n",
        "a,b,c\nkg,,\n1,2,x\na,b,c\n3,4,y\n,4,6\n\n\"Source: y\",,\n",
        "+1 1:0.5 30:2 # c\n-1 qid:1 2:1e3\n"};
    Random random = random_stream(2, 0);
    size_t unnamed = 0;
    for (int trial = 0; trial < 20000; trial++) {
        static const char bytes[] = "\"\n\r,;\t |.:#e-019x$%(\xc3";
        char damaged[80];
        size_t length = (size_t)(stpcpy(damaged, sources[trial % COUNT_OF(sources)]) - damaged);
        for (int i = 0; i <= trial % 13; i++)
            damaged[random_below(&random, length)] = bytes[random_below(&random, sizeof bytes)];
        unnamed += !read_text(damaged, &everything) && strncmp(cx.fault.message, "t.csv", 5) != 0;
        unnamed += strstr(cx.fault.message, "changed while") != NULL;
    }
    cr_expect_eq(unnamed, 0);
}

Test(tables, any_allocation_may_fail)
{
    static const char *const sources[] = {"note,n,w\nx,1,a\n\ny,2,b\n", "1 1:2\n0 50:3\n"};
    const TableRequest kept = {.columns = awkward_columns, .column_count = 1};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        for (long doomed = 1;; doomed++) {
            runtime.doomed_in = doomed;
            cx.fault.status = STATUS_OK;
            bool ok = read_text(sources[i], i ? &everything : &kept);
            cr_assert_eq(ok, runtime.doomed_in > 0);
            if (ok)
                break;
            cr_assert_eq(cx.fault.status, STATUS_NO_MEMORY);
        }
}
