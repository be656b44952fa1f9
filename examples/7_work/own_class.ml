# Your own class is a formula with named parameters, and the sets that they lie in.
#
# A chemist knows that an enzyme's rate levels off as top * c / (half + c), where c is the
# concentration and both constants are positive. Declaring that is all the work: Hypo differentiates
# the formula and picks the solver. A class that holds such knowledge also predicts beyond the data,
# which a polynomial that fits them nearly as well does not.

domain Concentration = interval(0, 30)
labels Rate = real

hypothesis Saturation : Concentration -> Rate {
  param top in positive
  param half in positive
  fn predict(c) = top * c / (half + c)
}

let truth = member(Saturation, top = 12, half = 2.5)

distribution Measurement {
  c ~ uniform(0, 10)
  noise ~ normal(0, 0.25)
  (c, truth(c) + noise)
}

let S = sample(Measurement, 60)
let h = erm(Saturation, squared, S)
let cubic = erm(Polynomial(3), squared, S)

print("erm chose the solver", h.fit.solver, "(`explain` tells why).")
print(format("It finds top = {:.2f} and half = {:.2f}; the data were made with 12 and 2.5.",
  h.top, h.half))
print(table([
  {model: name, "training risk": risk(g, squared, S), "rate at 25": g(25)}
  for (name, g) in [("truth", truth), ("saturation", h), ("cubic", cubic)]
], digits = 3))
plot(S, h, cubic, names = ["measurements", "saturation", "cubic"], x = "concentration", y = "rate",
  x_range = [0, 20], y_range = [0, 16], title = "Two fits agree on the data, and part beyond them")

assert(risk(h, squared, S) <= risk(truth, squared, S))
assert(abs(h(25) - truth(25)) < 0.5 and abs(cubic(25) - truth(25)) > 5)
