# Two spirals, and a small network that learns to part them. The picture goes to the terminal, or
# to the file that is named: hypo examples/6_networks/boundary.ml boundary.png

distribution Spirals {
  arm ~ uniform({"first arm", "second arm"})
  turn ~ uniform(0.1, 1)
  noise ~ normal([0, 0], 0.035)
  let angle = 2.6 * pi * turn + if arm == "first arm" { 0 } else { pi }
  (turn * [cos(angle), sin(angle)] + noise, arm)
}

hypothesis Network : real^2 -> {"first arm", "second arm"} {
  fn score(x) = x |> dense(24, tanh) |> dense(12, tanh) |> dense(1)
}

let S = sample(Spirals, 400)
let h = erm(Network, cross_entropy, S, l2 = 0.00003, iterations = 1500, restarts = 1)
plot(S, h, title = "A small network parts two spirals", to = if len(args) > 0 { args[1] })
