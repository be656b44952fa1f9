import "timing.ml"

let y = array("y")
let S = examples(array("X"), y)
network Small : real^2 -> real { input |> dense(32, tanh) |> dense(32, tanh) |> dense(1) }
report(fn() = adam(Small, squared, S, epochs = count), fn(h) = 1 - risk(h, squared, S) / mean((y - mean(y))^2))
