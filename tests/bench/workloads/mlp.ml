import "timing.ml"

let train = examples(array("X"), array("y"), labels = 0..9)
let test = examples(array("X_test"), array("y_test"), labels = 0..9)
network Wide : real^784 -> 0..9 { input |> dense(256, relu) |> dense(128, relu) |> dense(10) }
report(fn() = adam(Wide, cross_entropy, train, epochs = 2, batch = 128), fn(h) = 1 - risk(h, zero_one, test))
