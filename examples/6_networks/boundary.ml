# A small network learns a boundary that no line could draw.
#
# Two spirals wind around each other. Each hidden layer bends the plane, until a line in the last
# one parts the arms. The picture goes to the terminal, or to the file that is named:
# hypo boundary.ml boundary.png

labels Arm = {"first arm", "second arm"}

distribution Spirals {
  arm ~ uniform(Arm)
  turn ~ uniform(0.1, 1)
  noise ~ normal([0, 0], 0.035)
  let angle = 2.6 * pi * turn + if arm == "first arm" { 0 } else { pi }
  (turn * [cos(angle), sin(angle)] + noise, arm)
}

network Net : real^2 -> Arm { input |> dense(24, tanh) |> dense(12, tanh) |> dense(1) }

let (S, test) = (sample(Spirals, 400), sample(Spirals, 2000))
let h = erm(Net, cross_entropy, S, l2 = 0.00003, iterations = 1500, restarts = 1)
let line = erm(Linear, cross_entropy, S)

print(format("On new points the network makes {:.1%} mistakes, and a line {:.1%}.",
  risk(h, zero_one, test), risk(line, zero_one, test)))
plot(S, h, title = "A small network parts two spirals", to = if len(args) > 0 { args[1] })

assert(risk(h, zero_one, test) < 0.05 and risk(line, zero_one, test) > 0.25)
