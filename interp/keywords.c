/* interp/keywords.c: the help of the words that start a statement. */
#include "interp/help.h"

const Keyword keywords[] = {
    {"let", "let NAME = VALUE\n"
            "Binds a name for good. A tuple can be taken apart.\n"
            "    let (low, high) = (0, 1)"},
    {"var",
     "var NAME = VALUE\n"
     "Binds a name that may be assigned with =, +=, -=, *= and /=, also in an item or a field.\n"
     "    var w = [0, 0]; w[2] += 1"},
    {"fn", "fn NAME(PARAMETERS) = VALUE, or fn NAME(PARAMETERS) { ... }\n"
           "Declares a function, or without a name makes one. Parameters may have defaults.\n"
           "    fn scale(x, by = 2) = by * x"},
    {"if", "if CONDITION { ... } else { ... }\n"
           "An expression, whose value is that of the block that runs.\n"
           "    let side = if 3 > 0 { 1 } else { -1 }"},
    {"for",
     "for NAME in ITEMS { ... }\n"
     "Runs over a list, a finite set, a finite class or a sample. In brackets it makes a list.\n"
     "    [i^2 for i in 1..9 if i != 2]"},
    {"while", "while CONDITION { ... }\n"
              "Repeats a block. `break` leaves a loop, and `continue` starts its next turn.\n"
              "    var n = 1; while n < 100 { n *= 2 }"},
    {"import",
     "import \"FILE.ml\"\n"
     "Runs a file once, found beside the importing one, and brings in its top-level names."},
    {"domain", "domain NAME = SET\n"
               "Names the set that inputs come from.\n"
               "    domain Visitor = {age: 18..99, city: {\"Kiel\", \"Hanoi\"}}"},
    {"labels", "labels NAME = SET\n"
               "Names the set that outputs come from.\n"
               "    labels Mail = {\"ham\", \"spam\"}"},
    {"distribution", "distribution NAME { ... }\n"
                     "Declares how examples arise. `~` draws, and the last value is the example.\n"
                     "    distribution Line { x ~ uniform(0, 1); (x, 2 * x) }"},
    {"hypothesis",
     "hypothesis NAME(PARAMETERS) : DOMAIN -> LABELS { ... }\n"
     "Declares a class by its `param`s and a function `predict` or `score`.\n"
     "    hypothesis Slope : real -> real { param a in real; fn predict(x) = a * x }"},
    {"param", "param NAME in SET = START\n"
              "Declares a parameter of a class or a layer. The start may be left out.\n"
              "    hypothesis Decay : real -> real { param k in positive = 1; fn predict(x) = "
              "exp(-k * x) }"},
    {"bias", "bias NAME in SET = START\n"
             "Declares a parameter that penalties skip, and that starts at 0.\n"
             "    hypothesis Level : real -> real { bias b in real; fn predict(x) = b }"},
    {"layer", "layer NAME(x, SETTINGS) { ... }\n"
              "Declares a function whose `param`s are new at each call in a class.\n"
              "    layer gain(x) { param g in real = 1; g * x }"},
    {"network", "network NAME : DOMAIN -> LABELS { ... }\n"
                "Declares the class whose score is its body, a formula of `input` and layers.\n"
                "    network Net : real^2 -> {0, 1} { input |> dense(8) |> relu() |> dense(1) }"},
    {"loss", "loss NAME(h, x, y, SETTINGS) in RANGE = VALUE\n"
             "Declares how one hypothesis is judged on one example. The range may be left out.\n"
             "    loss capped(h, x, y, cap = 1) = min(abs(h(x) - y), cap)"},
    {"algorithm",
     "algorithm NAME(PARAMETERS) { ... }\n"
     "Declares a function that learns. With one argument left out, it gives a learner.\n"
     "    algorithm least_squares(H, S) { erm(H, squared, S) }"},
    {"yield", "yield VALUE\n"
              "Reports an iterate of an algorithm, for `iterates` and `:iterate`, and goes on.\n"
              "    algorithm count_up(S) { for i in 1..len(S) { yield i } }"},
    {0},
};
