/* Pictures as a host sees them: colour and size, files, texts that look like commands, and a
 * gnuplot that is missing, fails, dies or hangs. Each test works in a folder of its own. */
#include <errno.h>
#include <signal.h>
#include <sys/stat.h>

#include "interp/hypo.h"
#include "tests/unit/command.h"

static char printed[1 << 18], contents[1 << 21];
static HypoScreen screen;
static Hypo *hypo;

static int keep_printed(void *host, const char *text, size_t length)
{
    (void)host;
    size_t used = strlen(printed);
    snprintf(printed + used, sizeof printed - used, "%.*s", (int)length, text);
    return 0;
}

static HypoScreen give_screen(void *host)
{
    (void)host;
    return screen;
}

static void set_up(void)
{
    enter_scratch();
    hypo = hypo_open(&(HypoOptions){.write = keep_printed, .screen = give_screen});
}

static void tear_down(void)
{
    hypo_close(hypo);
    setenv("PATH", "/usr/bin:/bin", 1);
    signal(SIGCHLD, SIG_DFL);
    leave_scratch();
}

TestSuite(pictures, .init = set_up, .fini = tear_down);

static void run(const char *source)
{
    printed[0] = '\0';
    cr_assert_eq(hypo_eval(hypo, "test", source, NULL), HYPO_OK, "%s", hypo_error(hypo));
}

static void refuse(const char *source, const char *complaint)
{
    cr_assert_eq(hypo_eval(hypo, "test", source, NULL), HYPO_ERROR);
    cr_assert_not_null(strstr(hypo_error(hypo), complaint), "%s", hypo_error(hypo));
}

static size_t load(const char *path)
{
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "%s", path);
    size_t size = fread(contents, 1, sizeof contents - 1, file);
    contents[size] = '\0';
    fclose(file);
    return size;
}

static void stand_in_for_gnuplot(const char *script)
{
    write_file("gnuplot", script);
    cr_assert(chmod("gnuplot", 0700) == 0 && setenv("PATH", scratch, 1) == 0);
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* The column of the screen in which `part` starts, at the given one of its appearances. */
static int column_of(const char *part, int appearance)
{
    const char *at = printed;
    for (int i = 0; i < appearance; i++)
        cr_assert_not_null(at = strstr(at + (i > 0), part), "%s in\n%s", part, printed);
    int column = 0;
    while (at > printed && *--at != '\n')
        column += (*at & 0xc0) != 0x80;
    return column;
}

Test(pictures, a_boundary_and_a_spike_stand_over_their_numbers)
{
    run("plot(fn(x) = x[1] > 27, x_range = [20, 30], y_range = [0, 1])");
    cr_assert_leq(abs(2 * column_of("░", 1) - column_of("26", 1) - column_of("28", 1) - 2), 4);
    run("plot((vector(1..50000) == 20000) + 0)");
    const char *spike = strstr(printed, "⡇") ? "⡇" : "⢸";
    cr_assert_leq(abs(column_of(spike, 1) - column_of("20000", 1) - 2), 1);
}

Test(pictures, a_power_law_is_straight_on_logarithmic_axes)
{
    run("plot([{m: 10^i, gap: 10^-i} for i in 0..2], log = \"xy\")");
    cr_assert_leq(abs(2 * column_of("●", 2) - column_of("●", 1) - column_of("●", 3)), 1);
}

Test(pictures, bars_follow_weights_and_leaves_follow_merges)
{
    run("plot(weighted(examples([1, 2]), [1, 3]), y_range = [0, 1], x_range = [0.5, 1.5])");
    int quarter = count_of(printed, "▒");
    run("plot(weighted(examples([1, 2]), [1, 3]), y_range = [0, 1], x_range = [1.5, 2.5])");
    cr_assert_float_eq((double)count_of(printed, "▒") / quarter, 3, 0.6);
    run("plot({heights: [1, 4], merges: [(1, 3), (2, 4)]}, x = [\"A\", \"B\", \"C\"])");
    cr_assert(column_of("B", 1) < column_of("A", 1) && column_of("A", 1) < column_of("C", 1));
}

Test(pictures, a_matrix_has_square_cells_and_two_rows_to_a_line)
{
    run("plot([[(i + j) % 2 for j in 1..60] for i in 1..20])");
    cr_assert(count_of(printed, "▀") == 300 && count_of(printed, "▄") == 300, "%s", printed);
    cr_assert_eq(column_of("▄", 1) + 1, column_of("▀", 1));
}

Test(pictures, to_scale_makes_a_square_twice_as_many_columns_wide_as_rows_high)
{
    run("plot(examples([[0, 0], [1, 1]]), to_scale = true)");
    int rows = count_of(printed, "│") + count_of(printed, "┤");
    cr_assert_eq(count_of(printed, "─") + count_of(printed, "┬"), 2 * rows, "%s", printed);
    refuse("plot(exp, log = \"y\", to_scale = true)", "logarithmic");
}

Test(pictures, curves_differ_by_their_glyphs_where_there_is_no_colour)
{
    run("plot(sin, cos)");
    cr_assert_gt(count_of(printed, "*"), 60);
    screen.colour = 1;
    run("plot(sin, cos)");
    cr_assert_eq(count_of(printed, "*"), 0);
}

Test(pictures, fit_the_screen)
{
    screen = (HypoScreen){.columns = 50, .rows = 18};
    run("plot(sin, cos, title = \"Waves\")");
    cr_assert_null(strchr(printed, '\033'));
    cr_assert_leq(count_of(printed, "\n"), 18);
    size_t widest = 0, width = 0;
    for (const char *at = printed; *at; at++) {
        width = *at == '\n' ? 0 : width + ((*at & 0xc0) != 0x80);
        widest = width > widest ? width : widest;
    }
    cr_assert(widest > 40 && widest < 50, "%zu", widest);
}

Test(pictures, the_legend_has_the_colours_of_the_points)
{
    screen.colour = 1;
    run("plot(examples([[i, i] for i in 1..7], 1..7, labels = 1..7))");
    cr_assert_null(strchr(printed, '\f'));
    const char *glyphs[] = {"●", "▲", "■", "◆", "▼", "★", "×"};
    for (size_t i = 0; i < sizeof glyphs / sizeof *glyphs; i++) {
        const char *glyph = strstr(printed, glyphs[i]), *code = glyph;
        cr_assert_not_null(glyph);
        while (*code != '\033')
            code--;
        char painted[40];
        snprintf(painted, sizeof painted, "%.*s%s", (int)(glyph - code), code, glyphs[i]);
        cr_assert_eq(count_of(printed, painted), 2, "%s", glyphs[i]);
    }
}

Test(pictures, files_are_whole_and_small_however_many_points)
{
    run("let points = examples(draw(normal(0, 1), [200000, 2]))\n"
        "for end in [\"png\", \"SVG\", \"pdf\"] { plot(points, to = \"p.\" + end) }\n"
        "plot(points.x[:, 1], to = \"line.svg\")");
    size_t size = load("p.png");
    cr_assert(!memcmp(contents, "\x89PNG", 4) && !memcmp(contents + size - 8, "IEND", 4));
    size = load("p.pdf");
    cr_assert(!memcmp(contents, "%PDF", 4) && strstr(contents + size - 8, "%%EOF"));
    cr_assert(size < 500000);
    cr_assert(load("p.SVG") < 500000 && strstr(contents, "</svg>"));
    cr_assert(load("line.svg") < 500000 && strstr(contents, "</svg>"));
    cr_assert_str_empty(printed);
}

Test(pictures, no_text_is_a_command_or_markup)
{
    run("let texts = [\"`touch ran`\", \"'; !touch ran\", \"\\\"; system(\\\"touch ran\\\") #\",\n"
        "  \"a\\n!touch ran\\n\", \"|touch ran\", \"<touch ran\", \"@x \\\\\", \"%s%n%d\",\n"
        "  \"a_b^{c}\", \"<i>&#x41;\"]\n"
        "for i in 1..len(texts) {\n"
        "  let t = texts[i]\n"
        "  let S = examples([0, 1], [t, \"other\"])\n"
        "  for to in [nil, format(\"{}.svg\", i), t + \".png\"] {\n"
        "    plot(S, sin, title = t, names = [t, t], x = t, y = t, to = to)\n"
        "  }\n"
        "}");
    cr_assert_neq(access("ran", F_OK), 0);
    cr_assert(load("|touch ran.png") && load("<touch ran.png") && load("`touch ran`.png"));
    /* It is the title, both axes, a tic and a line of the legend. */
    const char *shown[][2] = {{"1.svg", ">`touch ran`<"},
                              {"2.svg", ">'; !touch ran<"},
                              {"7.svg", ">@x \\<"},
                              {"8.svg", ">%s%n%d<"},
                              {"9.svg", ">a_b^{c}<"}};
    for (size_t i = 0; i < sizeof shown / sizeof *shown; i++) {
        load(shown[i][0]);
        cr_assert_geq(count_of(contents, shown[i][1]), 5, "%s", shown[i][1]);
    }
    load("10.svg");
    cr_assert(strstr(contents, "&lt;i") && !strstr(contents, "<i>") && !strstr(contents, "&#x41"));
    run("plot(sin, title = \"a\033[2Jb\")");
    cr_assert_null(strchr(printed, '\033'));
}

Test(pictures, a_failing_gnuplot_is_an_error_and_leaves_the_old_file)
{
    const char *plot = "plot([1, 2], to = \"old.png\")";
    write_file("old.png", "old");
    setenv("PATH", scratch, 1);
    refuse(plot, "apt install gnuplot-nox");
    stand_in_for_gnuplot("#!/bin/sh\necho half; echo '  no such terminal' >&2; exit 1\n");
    refuse(plot, "it said: no such terminal");
    stand_in_for_gnuplot("#!/bin/sh\nkill -KILL $$\n");
    refuse(plot, "gnuplot died");
    stand_in_for_gnuplot("#!/bin/sh\n");
    refuse(plot, "gnuplot stopped");
    write_file("gnuplot",
               "#!/bin/sh\nPATH=/usr/bin:/bin\nsed 's/^plot /plot unheard_of(x), /' >changed\n"
               "exec gnuplot \"$@\" <changed\n");
    refuse(plot, "undefined function: unheard_of");
    cr_assert_eq(chmod("gnuplot", 0600), 0);
    refuse(plot, "cannot run gnuplot: Permission denied");
    load("old.png");
    cr_assert_str_eq(contents, "old");
}

/* The stand-in cuts lines where gnuplot 6.0.5 does. Each byte of the title takes four to write. */
Test(pictures, no_line_is_too_long_for_a_later_gnuplot)
{
    stand_in_for_gnuplot("#!/bin/sh\nPATH=/usr/bin:/bin\nfold -b -w 1023 >cut\n"
                         "exec gnuplot \"$@\" <cut\n");
    run("plot(sin)\n"
        "plot(sin, title = join([\"語\" for _ in 1..80], \"\"), to = \"long.svg\")");
    load("long.svg");
    cr_assert_eq(count_of(contents, "語"), 80);
}

static void interrupt(int signal_number)
{
    (void)signal_number;
    hypo_interrupt(hypo); // NOLINT(bugprone-signal-handler,cert-sig30-c)
}

Test(pictures, an_interrupt_ends_a_gnuplot_that_hangs)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = interrupt}, NULL);
    const char *hangers[] = {
        "#!/bin/sh\nkill -USR1 $PPID; exec /bin/sleep 1000\n",
        "#!/bin/sh\nexec >&-; /bin/sleep 0.05; kill -USR1 $PPID; exec /bin/sleep 1000\n"};
    for (size_t i = 0; i < sizeof hangers / sizeof *hangers; i++) {
        stand_in_for_gnuplot(hangers[i]);
        cr_assert_eq(hypo_eval(hypo, "test", "attempt(fn() = plot(sin))", NULL), HYPO_INTERRUPTED);
        cr_assert(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
    }
}

Test(pictures, a_host_may_ignore_its_children_or_forbid_them)
{
    signal(SIGCHLD, SIG_IGN);
    run("plot(sin)");
    hypo_close(hypo);
    hypo = hypo_open(&(HypoOptions){.no_files = 1});
    refuse("plot(sin)", "allows no other programs");
}

static void plot_on_a_terminal(void)
{
    start_terminal("hypo -e 'plot(sin, cos)'");
    cr_assert_eq(await_exit(), 0);
}

Test(pictures, the_command_fills_its_terminal_and_colours_it_unless_told_not_to)
{
    plot_on_a_terminal();
    cr_assert_gt(count_of(terminal.text, "─") + count_of(terminal.text, "┬"), 80);
    cr_assert_null(strchr(terminal.text, '\033'));
    unsetenv("NO_COLOR");
    plot_on_a_terminal();
    cr_assert_not_null(strstr(terminal.text, "\033[38;5;"));
    check_run("hypo -e 'plot(sin, cos)' >picture", 0, "", "");
    cr_assert_null(strchr(read_file("picture"), '\033'));
}
