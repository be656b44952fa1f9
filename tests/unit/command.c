/* The command line, and the REPL on input that is not a terminal. */
#include "tests/unit/command.h"

#include "interp/hypo.h"

TestSuite(command, .init = enter_scratch, .fini = leave_scratch);

static void check_session(const char *input, int status, const char *out, const char *error)
{
    write_file("input", input);
    check_run("hypo <input", status, out, error);
}

Test(command, exit_statuses)
{
    write_file("good.ml", "print(args)\nprint(3)\n");
    check_run("hypo good.ml a --seed", 0, "[\"a\", \"--seed\"]\n3\n", "");
    check_run("hypo -e '1 + 1'", 0, "", "");
    check_run("hypo -e 'print(1); error(\"no\")'", 1, "1\n", "-e:1:11: error: no\n");
    check_run("hypo -e 'exit(7)'", 7, "", "");
    check_run("hypo absent.ml", 1, "", "cannot read absent.ml");
}

Test(command, options)
{
    check_run("hypo --version", 0, "Hypo " HYPO_VERSION "\n", "");
    check_run("hypo --help | grep -c -e --step -e 'hypo check'", 0, "2\n", "");
    check_run("for how in '--seed 5' '--seed 5 --threads 1' '--seed 6'; do"
              " hypo $how -e 'print(shuffle(1..20))'; done | uniq | wc -l",
              0, "2\n", "");
    check_run("hypo --seed -1 -e 1", 2, "", "the seed must be a whole number");
    check_run("hypo --threads 0 -e 1", 2, "", "1 to 256 threads");
    check_run("hypo --fast", 2, "", "unknown option --fast");
    check_run("hypo -e", 2, "", "a value must follow -e");
    check_run("hypo --step", 2, "", "name a script");
    check_run("hypo check", 2, "", "expected FILE.ml");
}

Test(command, check_runs_nothing)
{
    write_file("good.ml", "print(1)\n");
    write_file("bad.ml", "print(1)\nprint(lenn([]))\n");
    check_run("hypo check good.ml", 0, "", "");
    check_run("hypo check good.ml bad.ml", 1, "", "bad.ml:2:7: error: unknown name `lenn`");
}

Test(command, doc)
{
    write_file("own.ml",
               "print(\"ran\")\n"
               "## The rate.\nlet rate = 0.1\n"
               "fn bare() = 1\n"
               "## Inputs.\ndomain X = {a: real}\n"
               "## Capped.\r\n##     capped\r\nloss capped(h, x, y, cap = max(1, 2)) = cap\n"
               "## Flat.\nhypothesis Flat : {a: real} -> {0, 1} { fn predict(x) = 0 }");
    check_run("hypo doc own.ml", 0,
              "rate = 0.1\nThe rate.\n\ndomain X = {a: real}\nInputs.\n\n"
              "loss capped(h, x, y, cap = max(1, 2))\nCapped.\n    capped\n\n"
              "hypothesis Flat : {a: real} -> {0, 1}\nFlat.\n",
              "");
    check_run("hypo doc own.ml bare", 0, "bare()\n", "");
    check_run("hypo doc own.ml cappd", 1, "", "did you mean `capped`?");
    check_run("hypo doc gradient | head -n 1", 0, "gradient(h, L, S)\n", "");
    check_run("hypo doc | grep -x -e erm -e _erm", 0, "erm\n", "");
    check_run("hypo doc gradeint", 1, "", "did you mean `gradient`?");
    check_run("hypo doc rosenblatt", 1, "", "it is in the help of `perceptron`\n");
    check_run("hypo doc entrop", 1, "", "`cross_entropy`");
    check_run("for word in let var fn if for while domain labels distribution hypothesis param "
              "bias layer "
              "network loss algorithm yield; do code=$(hypo doc $word | sed -n 's/^    //p'); "
              "test -n \"$code\" && hypo -e \"$code\" || exit; done",
              0, "", "");
}

Test(command, predict_and_export)
{
    write_file("fit.ml", "domain X = {a: real, c: {\"p\", \"é\"}}\n"
                         "save(member(Linear(X), w = [2, 10, 20], b = 1), \"model\")\n");
    write_file("plain", "id,c,a\nx,p,1.5\n");
    write_file("odd", "7\t1,5\t\xe9\n");
    write_file("new", "a,c\n1,z\n");
    check_run("hypo fit.ml && hypo predict model plain --keep id", 0, "id,prediction\nx,14\n", "");
    check_run("hypo predict model odd --header false --separator tab --decimal , --drop x1"
              " --encoding latin1",
              0, "prediction\n24\n", "");
    check_run("hypo predict model new --unknown error >partial", 1, "", "\"z\"");
    check_run("hypo predict model plain --header maybe", 2, "", "true or false, not maybe");
    check_run("hypo predict model plain --separator ab", 2, "", "one character, not ab");
    check_run("hypo predict model plain --keep", 2, "", "a value must follow --keep");
    check_run("hypo predict model --keep id", 2, "", "expected MODEL DATA");
    check_run("hypo export model line.c && test -s line.c", 0, "", "");
    check_run("hypo export model a b", 2, "", "expected MODEL OUT.c");
    check_run("hypo export model a --keep", 2, "", "unknown option --keep");
    check_run("hypo -i export model a", 2, "", "go with a script");
    check_run("hypo predict model plain --probabilities", 1, "", "a finite set of labels");
    check_run("hypo predict --help | grep -c probabilities", 0, "2\n", "");
}

Test(command, probabilities_and_densities)
{
    write_file("fit.ml", "save(member(Linear(real, {\"no\", \"yes\"}), w = [0], b = 0), \"even\")\n"
                         "hypothesis Waits : positive { fn distribution() = exponential(1) }\n"
                         "save(member(Waits), \"waits\")\n");
    write_file("new", "id,x\na,2\n");
    check_run("hypo fit.ml && hypo predict even new --keep id --probabilities", 0,
              "id,probability_no,probability_yes\na,0.5,0.5\n", "");
    check_run("hypo predict waits new --drop id", 0, "log_density\n-2\n", "");
    check_run("hypo export even a.c --probabilities && grep -c probability_yes a.c", 0, "1\n", "");
    check_run("hypo export waits b.c && grep -c log_density b.c", 0, "1\n", "");
}

Test(command, habits_from_other_prompts)
{
    check_run("echo 'help(erm)' | hypo", 1, "", ":help NAME explains a name");
    check_run("echo quit | hypo", 1, "", ":quit or Ctrl-D leaves");
}

Test(command, help_and_points_at_the_prompt)
{
    check_run("echo :help | hypo | grep -c -e '^  :save FILE' -e '^In a pause'", 0, "2\n", "");
    check_run("echo ':help :step' | hypo | cut -c 1-12", 0, "  :step EXPR\n  :step     \n", "");
    check_run("echo ':help library' | hypo | grep -c -w erm", 0, "1\n", "");
    check_run("echo ':time 6 * 7' | hypo | sed 's/took [0-9.e+-]* m*s/took/'", 0, "42\ntook\n", "");
    check_session("fn f() = 1\nfn g() = 2\n:break f\n:break g\n:delete f\n:break\n:delete f\n", 1,
                  "breakpoint 1: f\nbreakpoint 2: g\nbreakpoint 2: g\n", "or watch `f`");
    check_session(":quit now\n", 1, "", ":quit takes nothing after it");
}

Test(command, piped_lines_run_without_prompts)
{
    check_session("", 0, "", "");
    check_session("1 +\r\n  2\r\nlet a = _\r\nnil\r\nlet a = a * _\r\na", 0, "3\n9\n", "");
    check_session("let a = 1\nb\na\n", 1, "1\n", "<2>:1:1: error: unknown name `b`");
    check_session("fn f() = g()\n5\n", 1, "5\n", "unknown name `g`");
    check_session("fn f() {\n  1 + * 2\n  3\n}\n:list\n", 1, "", "<1>:2:7: error");
    check_session("[1,\n", 1, "", "never closed");
    check_session("1\nexit(4)\n2\n", 4, "1\n", "");
    check_session("1\n:quit\n2\n", 0, "1\n", "");
    check_session(":step print(1)\n", 0, "<1>:1\n    1 | print(1)\n", "");
    check_session(":step 1\nexit(3)\n2\n", 3, "<1>:1\n    1 | 1\n", "");
    check_run("printf 'print(1)\\0\\n' | hypo", 1, "", "error");
}

Test(command, mistaken_commands_say_what_is_wrong)
{
    check_session(":frob\n", 1, "", "there is no command `:frob`");
    check_session(":next\n", 1, "", ":next needs a pause");
    check_session(":l\n", 1, "", "could be :list or :load");
    check_session(":time\n", 1, "", "write :time EXPR");
    check_session(":break sum\n", 1, "", "written in C");
    check_session(":break input:9\n", 1, "", "no statement starts on line 9 of input");
    check_session(":watch 1 +\n", 1, "", "<watch>:1:");
    check_session(":delete 3\n", 1, "", "no breakpoint or watch 3");
    check_session(":save no/where.ml\n", 1, "", "cannot write no/where.ml");
    check_session(":step nonsense\n:trace nonsense\n1 + 1\n", 1, "2\n", "unknown name");
}

Test(command, staying_after_a_script)
{
    write_file("half.ml", "let a = len(args)\nerror(\"stop\")\n");
    check_run("echo a | hypo -i half.ml x y", 1, "2\n", "error: stop");
    check_run("echo a | hypo -i -e 'let a = 3'", 0, "3\n", "");
    check_run("echo 1 | hypo --step absent.ml", 1, "1\n", "cannot read");
}

Test(command, a_saved_session_prints_the_same)
{
    write_file("part.ml", "let base = 10\n");
    check_session(":load part.ml\n(base + 1) # eleven\n_ * 2\nwrong\nlet a = 1; (a + _)\n"
                  "## Twice.\nfn f(x) = 2 * x\nif a > 1 { 0 }\nelse { f(4) }\n:save saved.ml\n",
                  1, "11\n22\n23\n8\nsaved 6 statements to saved.ml\n", "wrong");
    check_run("hypo saved.ml", 0, "11\n22\n23\n8\n", "");
    check_run("hypo doc saved.ml f", 0, "f(x)\nTwice.\n", "");
}

Test(command, a_session_goes_on_after_it_is_saved)
{
    check_session(":save none.ml\n1\n:save no/where.ml\n_ + 1\n:save two.ml\n", 1,
                  "saved 0 statements to none.ml\n1\n2\nsaved 2 statements to two.ml\n",
                  "cannot write");
    check_run("hypo none.ml && hypo two.ml", 0, "1\n2\n", "");
}

Test(command, loading_again_forgets_what_the_file_declared_further_down)
{
    write_file("input", ":load work.ml\nf()\n:load later/work.ml\nf()\n");
    write_file("work.ml", "fn f() = g()\nfn g() = 1\n");
    check_run("mkdir later && sed s/1/2/ work.ml >later/work.ml && hypo <input", 0, "1\n2\n", "");
    write_file("work.ml", "fn f() = k\nlet k = len(log)\n");
    check_session("let log = [1]\n:load work.ml\nlet log = [1, 2]\n:load work.ml\nf()\n", 0, "2\n",
                  "");
}

Test(command, a_trace_works_a_formula_out)
{
    check_session(
        "fn f(x) = if 0 < x < 9 { (x + 1)^2 } else { 0 }\n:trace f(1 + 1)\n", 0,
        "1 + 1 => 2\nin f\n| x => 2\n| 0 < x => true\n| x < 9 => true\n| 0 < x < 9 => true\n"
        "| x + 1 => 3\n| (x + 1)^2 => 9\nf(1 + 1) => 9\n9\n",
        "");
    check_run("echo ':trace sum(2 * ones(5000) + 1)' | hypo | cut -c 1-26 | sed -n '2p;$p'", 0,
              "2 * ones(5000) => [2, 2, 2\n15000\n", "");
    check_run("echo ':trace len([i + 1 for i in 1..1000])' | hypo | tail -n 2", 0,
              "the trace ends here, after 300 lines\n1000\n", "");
}

/* Each step takes w half of the way to the one label, 8. */
Test(command, iterates_come_with_their_risk)
{
    write_file("input", "algorithm halve(H, L, S) {\n  var w = 0\n  for i in 1..3 { w += (8 - w) / "
                        "2; yield H[[w]] }\n}\n"
                        ":iterate halve(Polynomial(0), squared, examples([0], [8]))\n"
                        "_.w\n_.w * 10\n\n:continue\n:continue\n");
    check_run("hypo <input | grep -e ^iterate -e '^\\['", 0,
              "iterate 1: squared risk 16\n[4]\n[40]\niterate 2: squared risk 4\niterate 3: "
              "squared risk 1\n",
              "");
}
